//! Finding the events in a whole recording.

use crate::detector::{Boundaries, BoundaryStream, Candidate};
use crate::event::{Detection, Event};
use crate::scorer::{Found, Scorer, stream::ScoreStream};
use crate::{input::Input, model::Model, timeline::Timeline};
use sonodict_core::{Context, Error, Result, check};
use sonodict_supervised::windows::sigmoid;

impl Model {
    /// The events in `input`, by onset. Those of different classes may overlap. Of the settings, a model with a
    /// [scorer](Self::scorer) or a [detector](Self::is_detector) takes only the threshold.
    pub fn detect(&self, input: &Input, settings: &Detection, ctx: &Context) -> Result<Vec<Event>> {
        let mut events = match (&self.scorer, &self.stored_detector) {
            (Some(scorer), _) => self.detect_by_scores(scorer, input, only_threshold(settings, ctx)?, ctx)?,
            (None, Some(boundaries)) => {
                only_threshold(settings, ctx)?;
                let candidates = self.candidates(boundaries, input, ctx)?;
                candidates.iter().map(|candidate| self.event_of_candidate(boundaries, candidate)).collect()
            }
            (None, None) => self.detect_by_timeline(input, settings, ctx)?,
        };
        self.keep_confident(&mut events, settings.threshold);
        Ok(events)
    }

    fn detect_by_timeline(&self, input: &Input, settings: &Detection, ctx: &Context) -> Result<Vec<Event>> {
        let mut timeline = Timeline::new(self, settings, false, ctx)?;
        let mut monitor = self.monitor();
        self.for_each_block(input, ctx, &mut |block| {
            monitor.push(&self.spec, block);
            timeline.push(self, block, false)
        })?;
        timeline.push(self, &[], true).map_err(|error| input.blame(error))?;
        self.warn_of(monitor, input, ctx);
        let events = timeline.take(self, true);
        if events.is_empty() && timeline.has_novel_steps {
            let unknown = Error::data(
                "its sound is unlike the training clips, so none of it is labelled",
                "train a class for its background, or raise `most-novelty`",
            );
            ctx.warn(input.blame(unknown).to_string());
        }
        Ok(events)
    }

    fn detect_by_scores(
        &self,
        scorer: &Scorer,
        input: &Input,
        threshold: f64,
        ctx: &Context,
    ) -> Result<Vec<Event>> {
        let (mut stream, mut monitor, mut events) =
            (ScoreStream::new(scorer, threshold), self.monitor(), Vec::new());
        if let Some((boundaries, _)) = &scorer.boundaries {
            stream.decoder.propose(self.candidates(boundaries, input, ctx)?);
        }
        let mut push = |frames: &[f32], last: bool| {
            let found = stream.push(scorer, frames, last)?.into_iter();
            let likely = found.filter(|found| f64::from(sigmoid(found.log_odds)) >= threshold);
            events.extend(likely.map(|found| self.event(found)));
            Ok::<_, Error>(())
        };
        self.for_each_block(input, ctx, &mut |block| {
            monitor.push(&self.spec, block);
            push(block, false)
        })?;
        push(&[], true).map_err(|error| input.blame(error))?;
        self.warn_of(monitor, input, ctx);
        Ok(events)
    }

    fn candidates(&self, boundaries: &Boundaries, input: &Input, ctx: &Context) -> Result<Vec<Candidate>> {
        if input.is_array()? {
            return Err(input
                .blame(Error::data("it is an array, and this detector takes audio", "give the recording")));
        }
        let (mut stream, mut found) = (BoundaryStream::new(boundaries), Vec::new());
        let mut monitor = self.scorer.is_none().then(|| self.monitor());
        self.reader.beside(&self.boundary_reader).for_each_block(input, ctx, &mut |block| {
            monitor.iter_mut().for_each(|monitor| monitor.push(&self.spec, block.as_slice()));
            found.extend(stream.push(boundaries, block.as_slice(), false)?);
            ctx.check_cancelled()
        })?;
        found.extend(stream.push(boundaries, &[], true)?);
        monitor.into_iter().for_each(|monitor| _ = self.warn_of(monitor, input, ctx));
        Ok(found)
    }

    /// What its scorer has `found`, with the label and the band of the class.
    pub fn event(&self, found: Found) -> Event {
        let event = Event::new(found.span, self.classes[found.class].clone(), sigmoid(found.log_odds));
        event.with_band_hz(self.band_hz(found.class))
    }

    pub(crate) fn event_of_candidate(&self, boundaries: &Boundaries, candidate: &Candidate) -> Event {
        Event::new(candidate.span, self.classes[boundaries.classes_of(candidate)[0]].clone(), candidate.score)
    }

    /// Keeps the events that reach `threshold` and that of their class, by onset and then by label.
    pub fn keep_confident(&self, events: &mut Vec<Event>, threshold: f64) {
        let own = |event: &Event| self.thresholds.iter().zip(&self.classes).find(|own| *own.1 == event.label);
        events.retain(|it| {
            f64::from(it.confidence) >= threshold && own(it).is_none_or(|own| it.confidence >= *own.0)
        });
        events
            .sort_by(|a, b| a.onset_seconds.total_cmp(&b.onset_seconds).then_with(|| a.label.cmp(&b.label)));
    }
}

/// The one setting that a detector takes. It warns of the others.
pub(crate) fn only_threshold(settings: &Detection, ctx: &Context) -> Result<f64> {
    check::within("threshold", settings.threshold, 0.0..=1.0)?;
    if *settings != Detection::default().threshold(settings.threshold) {
        ctx.warn("a detector has fitted its own time scale and levels, and takes no setting but `threshold`");
    }
    Ok(settings.threshold)
}
