//! The events of a clip model, from windows that slide along a stream of frames.

use crate::event::{Detection, Event};
use crate::model::Model;
use rayon::prelude::*;
use sonodict_core::{Context, DMatrix, Result, Span, check};
use sonodict_kernels::peak;
use sonodict_pipeline::{most_probable, safeguards::frame_levels};
use std::ops::Range;

/// The most lengths of a window whose windows share one encoding.
const SHARED_LENGTHS: usize = 5;
/// How far the peaks of such windows may differ, since compression is relative to the peak: 6 dB.
const SHARED_RANGE: f32 = 2.0;

/// What is known of one step of a recording.
#[derive(Clone, Default)]
struct Step {
    power: f64,
    /// The level of its loudest frame.
    peak: f64,
    /// Over the windows that cover it and have sound: the summed probabilities, and then the summed novelty.
    votes: Vec<f32>,
}

/// The part of a window that has sound.
struct Window {
    /// The window's first step, counted in `Timeline::waiting`.
    step: usize,
    /// The frames that have sound, counted there too.
    frames: Range<usize>,
    peak: f32,
}

pub(crate) struct Timeline {
    settings: Detection,
    /// Frames in a step, and steps in a window.
    step: usize,
    span: usize,
    /// How many windows are classified together. It is fixed, so no result depends on how the frames arrive.
    run: usize,
    /// The frames from step `next` on, which is where the next window starts.
    waiting: Vec<f32>,
    next: usize,
    frames: usize,
    /// The steps from number `labelled` on.
    steps: Vec<Step>,
    labelled: usize,
    /// The power of the loudest step.
    loudest: f64,
    /// The event that the last labelled step belongs to.
    open: Option<Event>,
    pub has_novel_steps: bool,
}

impl Timeline {
    /// If it is `live`, each window is classified as soon as it is complete.
    pub fn new(model: &Model, settings: &Detection, live: bool, ctx: &Context) -> Result<Self> {
        let axes = &model.spec.axes;
        let trained_seconds = model.spec.window_frames as f64 * axes.hop_seconds;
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
        check::size(model.spec.bands, axes.frames(window_seconds))?;
        let step = axes.frames(step_seconds);
        let span = (axes.frames(window_seconds) as f64 / step as f64).round().max(1.0) as usize;
        Ok(Self {
            settings: settings.clone(),
            step,
            span,
            run: if live || span == 1 { 1 } else { (SHARED_LENGTHS * span).min(256) },
            waiting: Vec::new(),
            next: 0,
            frames: 0,
            steps: Vec::new(),
            labelled: 0,
            loudest: 0.0,
            open: None,
            has_novel_steps: false,
        })
    }

    /// How many more values, in frames of so many `bands`, complete the next window.
    pub fn wanted(&self, bands: usize) -> usize {
        (self.span * self.step * bands).saturating_sub(self.waiting.len())
    }

    /// Classifies the runs of windows that `frames` completes. At the `end`, one more window covers what is left.
    pub fn push(&mut self, model: &Model, frames: &[f32], end: bool) -> Result<()> {
        let bands = model.spec.bands;
        for level in frame_levels(frames, bands) {
            let at = self.frames / self.step - self.labelled;
            self.steps.resize(at + 1, Step::default());
            self.steps[at].power += level * level;
            self.steps[at].peak = self.steps[at].peak.max(level);
            self.loudest = self.loudest.max(self.steps[at].power);
            self.frames += 1;
        }
        self.waiting.extend_from_slice(frames);
        let whole = (self.waiting.len() / bands / self.step + 1).saturating_sub(self.span);
        let covered = if self.next + whole == 0 { 0 } else { self.next + whole - 1 + self.span };
        let count = if end {
            whole + usize::from(covered * self.step < self.frames)
        } else {
            whole / self.run * self.run
        };

        let sound = |step: usize| {
            let start = step * self.step;
            let values =
                &self.waiting[start * bands..self.waiting.len().min((start + self.span * self.step) * bands)];
            let kept = model.windowing().trimmed(values, 0.0)?;
            let peak = peak(&values[kept.start * bands..kept.end * bands]);
            Some(Window { step, frames: start + kept.start..start + kept.end, peak })
        };
        let windows: Vec<Window> = (0..count).into_par_iter().filter_map(sound).collect();
        let groups = self.groups(&windows);
        let classify = |group: &&[Window]| self.classify(model, group);
        let verdicts: Vec<_> = groups.par_iter().with_max_len(1).map(classify).collect();
        for (group, verdicts) in groups.iter().zip(verdicts) {
            for (window, column) in group.iter().zip(verdicts?.column_iter()) {
                for step in
                    self.steps.iter_mut().skip(self.next + window.step - self.labelled).take(self.span)
                {
                    step.votes.resize(column.len(), 0.0);
                    step.votes.iter_mut().zip(&column).for_each(|(vote, value)| *vote += value);
                }
            }
        }
        self.next += count;
        self.waiting.drain(..self.waiting.len().min(count * self.step * bands));
        Ok(())
    }

    /// Consecutive windows of one run that overlap and have nearly one peak.
    fn groups<'w>(&self, mut windows: &'w [Window]) -> Vec<&'w [Window]> {
        let mut groups = Vec::new();
        while let [first, others @ ..] = windows {
            let (mut lowest, mut highest, mut end) = (first.peak, first.peak, first.frames.end);
            let joins = |other: &&Window| {
                let overlaps = other.frames.start < end && other.step / self.run == first.step / self.run;
                (lowest, highest, end) =
                    (lowest.min(other.peak), highest.max(other.peak), end.max(other.frames.end));
                overlaps && highest <= SHARED_RANGE * lowest
            };
            let (group, rest) = windows.split_at(1 + others.iter().take_while(joins).count());
            groups.push(group);
            windows = rest;
        }
        groups
    }

    fn classify(&self, model: &Model, group: &[Window]) -> Result<DMatrix<f32>> {
        let (bands, frames) = (model.spec.bands, || group.iter().map(|window| &window.frames));
        let (start, end) =
            frames().fold((usize::MAX, 0), |all, own| (all.0.min(own.start), all.1.max(own.end)));
        let stretch = model.spec.clip(&self.waiting[start * bands..end * bands])?;
        model.classify_windows(
            &stretch,
            &Vec::from_iter(frames().map(|own| own.start - start..own.end - start)),
        )
    }

    /// Labels the steps that no later window covers, or at the `end` all, and gives the events that are over.
    /// Silence is judged against the loudest step so far.
    pub fn take(&mut self, model: &Model, end: bool) -> Vec<Event> {
        let settings = &self.settings;
        let floor = self.loudest * 10f64.powf(-settings.silence_db / 10.0);
        // One loud bang must not silence sounds as loud as the training clips, unless the user narrowed the range.
        let levels =
            model.windowing().levels.filter(|_| settings.silence_db >= Detection::default().silence_db);
        let highest_threshold = levels.map(|levels| levels.highest_threshold()).filter(|&level| level > 0.0);
        let is_silent = |step: &Step| {
            step.peak <= model.windowing().silence(0.0)
                || (step.power <= floor && highest_threshold.is_none_or(|level| step.peak < level))
        };
        let time = |step: usize| (step * self.step).min(self.frames) as f64 * model.spec.axes.hop_seconds;
        let (mut events, count) =
            (Vec::new(), if end { self.steps.len() } else { self.next - self.labelled });
        for (number, step) in (self.labelled..).zip(self.steps.drain(..count)) {
            let verdict =
                step.votes.split_last().filter(|_| !is_silent(&step)).and_then(|(novelty, votes)| {
                    let (best, windows) = (most_probable(votes), votes.iter().sum::<f32>());
                    let (is_novel, confidence) =
                        (f64::from(novelty / windows) > settings.most_novelty, votes[best] / windows);
                    self.has_novel_steps |= is_novel;
                    (!is_novel && f64::from(confidence) >= settings.threshold)
                        .then(|| (&model.classes[best], confidence))
                });
            events.extend(self.open.take_if(|open| verdict.is_none_or(|(label, _)| *label != open.label)));
            if let Some((label, confidence)) = verdict {
                let step = Span::new(time(number), time(number + 1));
                let open = self.open.get_or_insert_with(|| Event::new(step, label.clone(), confidence));
                (open.span.offset_seconds, open.confidence) =
                    (step.offset_seconds, open.confidence.max(confidence));
            }
        }
        self.labelled += count;
        events.extend(self.open.take_if(|_| end));
        events
    }
}
