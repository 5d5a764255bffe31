//! A timeline of labels for a long recording.

use crate::{input::Input, model::Model};
use serde::Serialize;
use sonodict_core::{Clips, Context, DMatrix, Result, check};
use sonodict_pipeline::most_probable;

sonodict_core::parameters! {
    /// Settings of [`Model::detect`].
    ///
    /// A window slides along the recording, and each step gets the mean probabilities of the windows
    /// that cover it. The model knows only its classes, so a step stays unlabelled when it is quiet or
    /// no class is probable enough. Train a background class if the background is loud.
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
    }
}

/// A stretch of time with one label.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Event {
    /// When it starts.
    pub onset_seconds: f64,
    /// When it ends.
    pub offset_seconds: f64,
    /// Its class.
    pub label: String,
    /// The highest probability that the class reached.
    pub confidence: f32,
}

/// The sums over windows for each step of a recording.
struct Timeline<'a> {
    model: &'a Model,
    /// Values in a step, and steps in a window.
    step: usize,
    span: usize,
    /// The frames from step `next` on, which is where the next window starts.
    waiting: Vec<f32>,
    next: usize,
    frames: usize,
    power: Vec<f64>,
    votes: Vec<Vec<f32>>,
}

impl Model {
    /// The events in `input`, in order. They do not overlap.
    pub fn detect(&self, input: &Input, settings: &Detection, ctx: &Context) -> Result<Vec<Event>> {
        let (axes, bands) = (&self.footprint.axes, self.footprint.bands);
        let trained_seconds = self.footprint.window_frames as f64 * axes.hop_seconds;
        let window_seconds = settings.window_seconds.unwrap_or(trained_seconds.min(2.0));
        let step_seconds = settings.step_seconds.unwrap_or(window_seconds / 4.0);
        check::within("window-seconds", window_seconds, 1e-6..=3600.0)?;
        check::within("step-seconds", step_seconds, window_seconds / 1000.0..=window_seconds)?;
        check::within("threshold", settings.threshold, 0.0..=1.0)?;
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
        let (waiting, power, votes) = Default::default();
        let mut timeline = Timeline {
            model: self,
            step: step_frames * bands,
            span,
            waiting,
            next: 0,
            frames: 0,
            power,
            votes,
        };
        self.for_each_block(input, ctx, &mut |block| timeline.push(block, false))?;
        timeline.push(&[], true).map_err(|error| input.blame(error))?;

        let floor =
            timeline.power.iter().copied().fold(0.0, f64::max) * 10f64.powf(-settings.silence_db / 10.0);
        let time = |step: usize| (step * step_frames).min(timeline.frames) as f64 * axes.hop_seconds;
        let mut events: Vec<Event> = Vec::new();
        for (step, (votes, &power)) in timeline.votes.iter().zip(&timeline.power).enumerate() {
            let best = most_probable(votes);
            let (label, confidence) = (&self.classes[best], votes[best] / votes.iter().sum::<f32>());
            if power <= floor || f64::from(confidence) < settings.threshold {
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
        Ok(events)
    }
}

impl Timeline<'_> {
    /// Classifies the windows that `frames` completes. At the `end`, one more covers what is left.
    fn push(&mut self, frames: &[f32], end: bool) -> Result<()> {
        /// Windows classified together, so that all threads have work.
        const BATCH: usize = 64;
        let (bands, window) = (self.model.footprint.bands, self.span * self.step);
        for frame in frames.chunks(bands) {
            self.power.resize(self.frames * bands / self.step + 1, 0.0);
            self.power[self.frames * bands / self.step] +=
                frame.iter().map(|&x| f64::from(x).powi(2)).sum::<f64>();
            self.frames += 1;
        }
        self.waiting.extend_from_slice(frames);
        let count = match end {
            true if self.votes.len() < self.power.len() => 1,
            _ => (self.waiting.len() / self.step + 1).saturating_sub(self.span),
        };
        let starts: Vec<usize> = (0..count).map(|index| index * self.step).collect();
        for starts in starts.chunks(BATCH) {
            let cut = |&start: &usize| {
                let values = &self.waiting[start..self.waiting.len().min(start + window)];
                DMatrix::from_column_slice(bands, values.len() / bands, values)
            };
            let windows: Vec<_> = starts.iter().map(cut).collect();
            let windows = Clips::from_matrices(&windows, self.model.footprint.axes.clone())?;
            for probabilities in self.model.classify(&windows)?.column_iter() {
                let covered = self.power.len().min(self.next + self.span);
                self.votes.resize(covered, vec![0.0; probabilities.len()]);
                for votes in &mut self.votes[self.next..] {
                    votes.iter_mut().zip(&probabilities).for_each(|(vote, probability)| *vote += probability);
                }
                self.next += 1;
            }
        }
        self.waiting.drain(..self.waiting.len().min(count * self.step));
        Ok(())
    }
}
