//! The events of a clip model, from windows that slide along a stream of frames.

use crate::event::{Detection, Event};
use crate::{foreground, model::Model};
use rayon::prelude::*;
use sonodict_core::{Context, Result, Span, check, most_probable};
use sonodict_kernels::peak;
use sonodict_pipeline::safeguards::frame_levels;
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
        let groups = self.groups(&windows);
        let classify = |group: &&[Window]| self.classify(model, group);
        let verdicts: Vec<_> = groups.par_iter().with_max_len(1).map(classify).collect();
        for (group, verdicts) in groups.iter().zip(verdicts) {
            for (window, [column, familiar]) in group.iter().zip(verdicts?) {
                let steps = self.steps.iter_mut().skip(self.next + window.step - self.labelled);
                steps.take(self.span).for_each(|step| step.add(&column, &familiar));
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

    /// For each window, its probabilities and novelty, and its [familiar](Self::familiar) probabilities.
    fn classify(&self, model: &Model, group: &[Window]) -> Result<Vec<[Vec<f32>; 2]>> {
        let (bands, frames) = (model.spec.bands, || group.iter().map(|window| &window.frames));
        let (start, end) =
            frames().fold((usize::MAX, 0), |all, own| (all.0.min(own.start), all.1.max(own.end)));
        let stretch = model.spec.clip(&self.waiting[start * bands..end * bands])?;
        let ranges = Vec::from_iter(frames().map(|own| own.start - start..own.end - start));
        let columns = model.classify_windows(&stretch, &ranges)?;
        let of_window = |(column, own): (&[f32], &Range<usize>)| {
            Ok([
                column.to_vec(),
                self.familiar(model, column, &self.waiting[own.start * bands..own.end * bands])?,
            ])
        };
        columns.as_slice().chunks(columns.nrows()).zip(frames()).map(of_window).collect()
    }

    /// The probabilities in `column`, if its window is familiar. A sound that the model knows can be novel in
    /// ambience or beside another, so a novel window gets those of its foreground and background, if they are familiar.
    fn familiar(&self, model: &Model, column: &[f32], frames: &[f32]) -> Result<Vec<f32>> {
        let classes = model.classes.len();
        let is_familiar =
            |column: &[f32], by: f64| f64::from(column[classes]) <= by * self.settings.most_novelty;
        if is_familiar(column, 1.0) {
            return Ok(column[..classes].to_vec());
        }
        let mut highest = vec![0f32; classes];
        for part in
            (classes > 1).then(|| foreground::split(frames, model.spec.bands)).flatten().into_iter().flatten()
        {
            let own = model.classify(&model.spec.clip(&part)?)?;
            if is_familiar(own.as_slice(), PART_NOVELTY) {
                highest.iter_mut().zip(&own).for_each(|(highest, &own)| *highest = highest.max(own));
            }
        }
        Ok(highest)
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
