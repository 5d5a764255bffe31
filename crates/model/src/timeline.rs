//! The events of a clip model, from windows that slide along a stream of frames.

use crate::event::{Detection, Event};
use crate::{foreground, model::Model};
use rayon::prelude::*;
use sonodict_core::{Clips, Context, DMatrix, Result, Span, check, most_probable};
use sonodict_kernels::peak;
use sonodict_pipeline::safeguards::frame_levels;
use std::borrow::Borrow;
use std::ops::Range;

/// The most lengths of a window whose windows share one encoding.
const SHARED_LENGTHS: usize = 5;
/// How far the peaks of such windows may differ, since compression is relative to the peak: 6 dB.
const SHARED_RANGE: f32 = 2.0;
/// How much more novel than a window one of its parts may be, since parting a sound alters it.
const PART_NOVELTY: f64 = 1.5;

/// What is known of one step of a recording.
#[derive(Clone, Default)]
struct Step {
    power: f64,
    /// The level of its loudest frame.
    peak: f64,
    /// Over the windows that cover it and have sound: the summed probabilities, and then the summed novelty.
    votes: Vec<f32>,
    /// The summed probabilities of the familiar ones among those windows, or of their familiar parts.
    familiar: Vec<f32>,
    /// The lowest probability of each class in any of them.
    least: Vec<f32>,
}

impl Step {
    fn add(&mut self, column: &[f32], familiar: &[f32]) {
        for (sums, values) in [(&mut self.votes, column), (&mut self.familiar, familiar)] {
            sums.resize(values.len(), 0.0);
            sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
        }
        self.least.resize(familiar.len(), 1.0);
        self.least.iter_mut().zip(familiar).for_each(|(least, &own)| *least = least.min(own));
    }

    /// Whether it is novel, and its classes with their confidence. Where one sound follows another the windows
    /// disagree, so a second class needs them all. Two that share one probability are a doubt, so it needs over a half.
    fn verdict(&self, settings: &Detection) -> (bool, Vec<(usize, f32)>) {
        let Some((novelty, votes)) = self.votes.split_last() else { return (false, Vec::new()) };
        let windows = votes.iter().sum::<f32>();
        let is_novel = f64::from(novelty / windows) > settings.most_novelty;
        if is_novel && votes.len() == 1 {
            return (true, Vec::new());
        }
        let sums = if is_novel { &self.familiar[..] } else { votes };
        let (best, reaches) =
            (most_probable(sums), |own: f32| own > 0.0 && f64::from(own) >= settings.threshold);
        let is_heard = |class: &usize| match self.least[*class] {
            _ if *class == best => reaches(sums[best] / windows),
            least => least > 0.5 && reaches(least),
        };
        let confidence = |class: usize| (sums[class] / windows).max(self.least[class]).min(1.0);
        (is_novel, (0..sums.len()).filter(is_heard).map(|class| (class, confidence(class))).collect())
    }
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
    /// The events that the last labelled step belongs to.
    open: Vec<Event>,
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
            open: Vec::new(),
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
        let runs = Vec::from_iter(windows.chunk_by(|one, next| one.step / self.run == next.step / self.run));
        let verdicts: Vec<_> = runs.par_iter().with_max_len(1).map(|run| self.classify(model, run)).collect();
        for (run, verdicts) in runs.iter().zip(verdicts) {
            for (window, [column, familiar]) in run.iter().zip(verdicts?) {
                let steps = self.steps.iter_mut().skip(self.next + window.step - self.labelled);
                steps.take(self.span).for_each(|step| step.add(&column, &familiar));
            }
        }
        self.next += count;
        self.waiting.drain(..self.waiting.len().min(count * self.step * bands));
        Ok(())
    }

    /// Consecutive windows that overlap and have nearly one peak.
    fn groups(mut windows: &[Window]) -> Vec<&[Window]> {
        let mut groups = Vec::new();
        while let [first, others @ ..] = windows {
            let (mut lowest, mut highest, mut end) = (first.peak, first.peak, first.frames.end);
            let joins = |other: &&Window| {
                let overlaps = other.frames.start < end;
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

    /// For each window of a run, its probabilities and novelty, and its [familiar](Self::familiar) probabilities.
    fn classify(&self, model: &Model, run: &[Window]) -> Result<Vec<[Vec<f32>; 2]>> {
        let (bands, mut stretches, mut ranges, mut laid) = (model.spec.bands, Vec::new(), Vec::new(), 0);
        for group in Self::groups(run) {
            let frames = || group.iter().map(|window| &window.frames);
            let (start, end) =
                frames().fold((usize::MAX, 0), |all, own| (all.0.min(own.start), all.1.max(own.end)));
            stretches.push(&self.waiting[start * bands..end * bands]);
            ranges.extend(frames().map(|own| own.start - start + laid..own.end - start + laid));
            laid += end - start;
        }
        let columns = model.classify_windows(&clips(model, &stretches)?, &ranges)?;
        let columns = Vec::from_iter(columns.as_slice().chunks(columns.nrows()));
        let familiar = self.familiar(model, run, &columns)?;
        Ok(columns.into_iter().zip(familiar).map(|(column, familiar)| [column.to_vec(), familiar]).collect())
    }

    /// The probabilities in each of `columns`, if its window is familiar. A sound that the model knows can be novel in
    /// ambience or beside another, so a novel window gets those of its foreground and background, if they are familiar.
    fn familiar(&self, model: &Model, run: &[Window], columns: &[&[f32]]) -> Result<Vec<Vec<f32>>> {
        let (classes, bands) = (model.classes.len(), model.spec.bands);
        let is_familiar =
            |column: &[f32], by: f64| f64::from(column[classes]) <= by * self.settings.most_novelty;
        let own = |column: &&[f32]| {
            if is_familiar(column, 1.0) { column[..classes].to_vec() } else { vec![0.0; classes] }
        };
        let mut familiar = Vec::from_iter(columns.iter().map(own));
        // Parts share no work, and cost the most. Where windows overlap well, a novel one also speaks for the next.
        let novel =
            Vec::from_iter((0..run.len()).filter(|&at| classes > 1 && !is_familiar(columns[at], 1.0)));
        let series = novel.chunk_by(|&one, &next| run[one].step + 1 == run[next].step);
        let (mut parts, mut served) = (Vec::new(), Vec::new());
        for windows in series.flat_map(|series| series.chunks(if self.span >= 4 { 2 } else { 1 })) {
            let frames = &run[windows[0]].frames;
            for part in foreground::split(&self.waiting[frames.start * bands..frames.end * bands], bands)
                .into_iter()
                .flatten()
            {
                parts.push(part);
                served.push(windows);
            }
        }
        if parts.is_empty() {
            return Ok(familiar);
        }
        let found = model.classify(&clips(model, &parts)?)?;
        for (own, windows) in found.as_slice().chunks(classes + 1).zip(served) {
            for &at in windows.iter().filter(|_| is_familiar(own, PART_NOVELTY)) {
                familiar[at].iter_mut().zip(own).for_each(|(highest, &own)| *highest = highest.max(own));
            }
        }
        Ok(familiar)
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
            let (is_novel, heard) =
                if is_silent(&step) { Default::default() } else { step.verdict(settings) };
            self.has_novel_steps |= is_novel;
            let is_over = |open: &mut Event| heard.iter().all(|own| model.classes[own.0] != open.label);
            events.extend(self.open.extract_if(.., is_over));
            for (class, confidence) in heard {
                let (label, step) = (&model.classes[class], Span::new(time(number), time(number + 1)));
                match self.open.iter_mut().find(|open| open.label == *label) {
                    Some(open) => {
                        (open.span.offset_seconds, open.confidence) =
                            (step.offset_seconds, open.confidence.max(confidence));
                    }
                    None => self.open.push(Event::new(step, label.clone(), confidence)),
                }
            }
        }
        self.labelled += count;
        events.extend(self.open.extract_if(.., |_| end));
        events
    }
}

/// A clip for each of `stretches` of frames.
fn clips<S: Borrow<[f32]>>(model: &Model, stretches: &[S]) -> Result<Clips> {
    let (bands, values) = (model.spec.bands, stretches.concat());
    let lengths = stretches.iter().map(|stretch| stretch.borrow().len() / bands);
    Clips::new(DMatrix::from_vec(bands, values.len() / bands, values), lengths, model.spec.axes.clone())
}
