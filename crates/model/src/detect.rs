//! A timeline of labels for a long recording.

use crate::{input::Input, model::Model};
use serde::Serialize;
use sonodict_core::{Clips, Context, DMatrix, Error, Result, check};
use sonodict_pipeline::{most_probable, safeguards::survey::frame_levels};

sonodict_core::parameters! {
    /// Settings of [`Model::detect`].
    ///
    /// A window slides along the recording, and each step gets the mean probabilities of the windows
    /// that cover it. The model knows only its classes, so a step stays unlabelled when it is quiet,
    /// novel, or no class is probable enough. Train a background class if the background is loud.
    ///
    /// ```
    /// let cautious = sonodict_model::Detection::default().threshold(0.8);
    /// ```
    pub struct Detection {
        /// The length of the window. By default 2 s, or the training clips' length if that is less.
        window_seconds: Option<f64> = None,
        /// The resolution of the timeline. By default a quarter of the window.
        step_seconds: Option<f64> = None,
        /// The least probability that earns a label.
        threshold: f64 = 0.3,
        /// How far below the loudest step a step counts as silence.
        silence_db: f64 = 50.0,
        /// The highest [novelty](crate::Prediction::novelty) that earns a label.
        most_novelty: f64 = 1.0,
    }
}

/// A stretch of time with one label.
#[derive(Clone, Debug, PartialEq, Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// When it starts.
    pub onset_seconds: f64,
    /// When it ends.
    pub offset_seconds: f64,
    /// Its class.
    pub label: String,
    /// The highest probability that the class reached, or a detector's mean score in the event.
    pub confidence: f32,
}

impl Event {
    #[doc(hidden)]
    pub fn new(onset_seconds: f64, offset_seconds: f64, label: String, confidence: f32) -> Self {
        Self { onset_seconds, offset_seconds, label, confidence }
    }
}

/// What is known of one step of a recording.
#[derive(Clone, Default)]
struct Step {
    power: f64,
    /// The level of its loudest frame.
    peak: f64,
    /// Over the windows that cover it and have sound: the summed probabilities, and then the summed novelty.
    votes: Vec<f32>,
}

/// The steps of a recording, as its frames arrive.
struct Timeline<'a> {
    model: &'a Model,
    /// Told of each batch of windows.
    watch: &'a dyn Fn(&Clips),
    /// Values in a step, and steps in a window.
    step: usize,
    span: usize,
    /// The frames from step `next` on, which is where the next window starts.
    waiting: Vec<f32>,
    next: usize,
    frames: usize,
    steps: Vec<Step>,
}

impl Model {
    /// The events in `input`, by onset. Those of a clip model do not overlap. Those of a
    /// [detector](Self::is_detector) may, and of the settings it takes only the threshold.
    pub fn detect(&self, input: &Input, settings: &Detection, ctx: &Context) -> Result<Vec<Event>> {
        if self.is_detector() {
            return self.detect_events(input, settings, ctx);
        }
        let (axes, bands) = (&self.footprint.axes, self.footprint.bands);
        let trained_seconds = self.footprint.window_frames as f64 * axes.hop_seconds;
        let window_seconds = settings.window_seconds.unwrap_or(trained_seconds.min(2.0));
        let step_seconds = settings.step_seconds.unwrap_or(window_seconds / 4.0);
        check::within("window-seconds", window_seconds, 1e-6..=3600.0)?;
        check::within("step-seconds", step_seconds, window_seconds / 1000.0..=window_seconds)?;
        check::within("threshold", settings.threshold, 0.0..=1.0)?;
        check::positive("most-novelty", settings.most_novelty)?;
        check::positive("silence-db", settings.silence_db)?;

        for (key, seconds) in
            [("window-seconds", settings.window_seconds), ("step-seconds", settings.step_seconds)]
        {
            if let Some(seconds) = seconds.filter(|&seconds| seconds < axes.hop_seconds) {
                let hop = axes.hop_seconds;
                ctx.warn(format!("`{key}`: {seconds} s is finer than the model's hop of {hop} s, which is used instead; train with a shorter `hop-seconds` for a finer timeline"));
            }
        }

        let step_frames = axes.frames(step_seconds);
        check::size(bands, axes.frames(window_seconds))?;
        let span = (axes.frames(window_seconds) as f64 / step_frames as f64).round().max(1.0) as usize;
        let watch = &|windows: &Clips| self.check_bandwidth(windows, input, ctx);
        let (step, waiting, steps) = (step_frames * bands, Vec::new(), Vec::new());
        let mut timeline = Timeline { model: self, watch, step, span, waiting, next: 0, frames: 0, steps };
        self.for_each_block(input, ctx, &mut |block| timeline.push(block, false))?;
        timeline.push(&[], true).map_err(|error| input.blame(error))?;

        let floor = timeline.steps.iter().map(|step| step.power).fold(0.0, f64::max)
            * 10f64.powf(-settings.silence_db / 10.0);
        // One loud bang must not silence sounds as loud as the training clips, unless the user narrowed the range.
        let usual =
            self.safeguards.as_ref().filter(|_| settings.silence_db >= Detection::default().silence_db);
        let surely_sound =
            usual.map(|safeguards| safeguards.usual.surely_sound()).filter(|&level| level > 0.0);
        let is_silent = |step: &Step| {
            step.peak <= self.silence(0.0)
                || (step.power <= floor && surely_sound.is_none_or(|level| step.peak < level))
        };
        let time = |step: usize| (step * step_frames).min(timeline.frames) as f64 * axes.hop_seconds;
        let (mut events, mut has_novel_steps): (Vec<Event>, _) = (Vec::new(), false);
        for (step, known) in timeline.steps.iter().enumerate().filter(|(_, step)| !is_silent(step)) {
            let Some((novelty, votes)) = known.votes.split_last() else { continue };
            let (best, windows) = (most_probable(votes), votes.iter().sum::<f32>());
            let (label, confidence) = (&self.classes[best], votes[best] / windows);
            let is_novel = f64::from(novelty / windows) > settings.most_novelty;
            has_novel_steps |= is_novel;
            if is_novel || f64::from(confidence) < settings.threshold {
                continue;
            }
            let (onset_seconds, offset_seconds) = (time(step), time(step + 1));
            match events
                .last_mut()
                .filter(|last| last.label == *label && last.offset_seconds == onset_seconds)
            {
                Some(last) => {
                    (last.offset_seconds, last.confidence) = (offset_seconds, last.confidence.max(confidence))
                }
                None => {
                    events.push(Event { onset_seconds, offset_seconds, label: label.clone(), confidence })
                }
            }
        }
        if events.is_empty() && has_novel_steps {
            let unknown = Error::data(
                "its sound is unlike the training clips, so none of it is labelled",
                "train a class for its background, or raise `most-novelty`",
            );
            ctx.warn(input.blame(unknown).to_string());
        }
        Ok(events)
    }
}

impl Timeline<'_> {
    /// Classifies the windows that `frames` completes. At the `end`, one more covers what is left.
    fn push(&mut self, frames: &[f32], end: bool) -> Result<()> {
        /// Windows classified together, so that all threads have work.
        const BATCH: usize = 64;
        let (bands, window) = (self.model.footprint.bands, self.span * self.step);
        for level in frame_levels(frames, bands) {
            let at = self.frames * bands / self.step;
            self.steps.resize(at + 1, Step::default());
            self.steps[at].power += level * level;
            self.steps[at].peak = self.steps[at].peak.max(level);
            self.frames += 1;
        }
        self.waiting.extend_from_slice(frames);
        let count = match end {
            true if self.next == 0 || self.next - 1 + self.span < self.steps.len() => 1,
            _ => (self.waiting.len() / self.step + 1).saturating_sub(self.span),
        };
        for batch in Vec::from_iter(0..count).chunks(BATCH) {
            let sound = |&index: &usize| {
                let start = index * self.step;
                let values =
                    self.model.trimmed(&self.waiting[start..self.waiting.len().min(start + window)], 0.0)?;
                Some((self.next + index, DMatrix::from_column_slice(bands, values.len() / bands, values)))
            };
            let (firsts, windows): (Vec<usize>, Vec<_>) = batch.iter().filter_map(sound).unzip();
            if windows.is_empty() {
                continue;
            }
            let windows = Clips::from_matrices(&windows, self.model.footprint.axes.clone())?;
            (self.watch)(&windows);
            for (first, column) in firsts.into_iter().zip(self.model.classify(&windows)?.column_iter()) {
                for step in self.steps.iter_mut().skip(first).take(self.span) {
                    step.votes.resize(column.len(), 0.0);
                    step.votes.iter_mut().zip(&column).for_each(|(vote, value)| *vote += value);
                }
            }
        }
        self.next += count;
        self.waiting.drain(..self.waiting.len().min(count * self.step));
        Ok(())
    }
}
