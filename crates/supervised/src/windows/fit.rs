//! Fits a head to marks and tags.

use super::calibration::{Calibration, Observation, sigmoid};
use super::direction::Direction;
use super::head::{Head, Smoothing};
use super::ridge::{FOLDS, FoldedRidge};
use super::stretch::{Stretch, folds};
use super::window::Window;
use sonodict_core::{Context, DMatrix, Result, check, limits};
use sonodict_kernels::parallel::*;
use std::collections::BTreeMap;
use std::ops::Range;

/// How often the targets that are not known are replaced by held-out scores.
const ROUNDS: usize = 3;
/// A tag is calibrated on the highest score within this many windows of a long recording.
const CLIP_WINDOWS: usize = 10;
/// The calibration that the pooled one of all classes starts from.
const PRIOR: Calibration = Calibration { intercept: -6.0, slope: 3.5 };
const SMOOTHINGS: [Smoothing; 4] = [
    Smoothing { reach: 0, share: 0.0 },
    Smoothing { reach: 1, share: 0.45 },
    Smoothing { reach: 5, share: 0.3 },
    Smoothing { reach: 5, share: 0.6 },
];

/// What is known of one class in one window.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Truth {
    Absent,
    Marked,
    /// It is somewhere in this short recording.
    InClip,
    /// It is somewhere in this long one.
    InRecording,
    /// It is most likely absent.
    Unmarked,
    Unknown,
}

/// A head, and what it made of windows that it was not fitted on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HeadFit {
    /// The head from all windows.
    pub head: Head,
    /// Classes x windows, stretch after stretch: the smoothed scores from the other folds.
    pub held_out: DMatrix<f32>,
    /// Classes x windows: from 0 to 1, how far each class was in the end taken to be present.
    pub targets: DMatrix<f32>,
    /// The fold of each window.
    pub folds: Vec<usize>,
    /// For each class, the held-out score that three quarters of its occurrences reach, or 0 if none was held out.
    pub usual_scores: Vec<f32>,
    /// For each class, the confidence of each held-out window or clip, and whether it holds the class.
    pub trials: Vec<Vec<(f32, bool)>>,
}

/// The windows of all stretches in one row.
struct Problem<'a> {
    stretches: &'a [Stretch],
    /// The windows of each stretch.
    spans: Vec<Range<usize>>,
    windows: Vec<&'a Window>,
    folds: Vec<usize>,
    truths: DMatrix<Truth>,
    targets: DMatrix<f32>,
}

impl HeadFit {
    /// Minimises `sum of (target - w'x)^2 + ridge |w|^2` for each of `classes`.
    ///
    /// Every window of a short recording takes its tags. In a long one, the windows that stand out take them at
    /// first, and then those that score above nearly all windows without the class.
    pub fn new(stretches: &[Stretch], classes: usize, ridge: f64, ctx: &Context) -> Result<Self> {
        check::within("classes", classes, 1..=limits::CLASSES).and(check::positive("ridge", ridge))?;
        stretches.iter().try_for_each(|stretch| stretch.check(classes))?;
        let mut problem = Problem::new(stretches, classes, ctx);
        let (windows, weights) = (problem.windows.clone(), vec![1.0; problem.windows.len()]);
        let direction = Direction::fit(&windows)?;
        let regression = FoldedRidge::new(&windows, &direction, &weights, &problem.folds, ridge, ctx)?;
        let is_open = |truth: &Truth| matches!(truth, Truth::InRecording | Truth::Unmarked | Truth::Unknown);
        for _ in 0..if problem.truths.iter().any(is_open) { ROUNDS } else { 0 } {
            ctx.check_cancelled()?;
            let held_out = regression.solve(&problem.targets).1;
            (0..classes).for_each(|class| problem.impute(class, &held_out));
        }
        let (weights, raw) = regression.solve(&problem.targets);
        drop(regression);

        let attempt = |smoothing: &Smoothing| {
            let held_out = problem.smoothed(&raw, *smoothing);
            let observations =
                Vec::from_iter((0..classes).map(|class| problem.observations(class, &held_out)));
            let (pooled, loss) = PRIOR.refitted(&observations.concat(), [3.0, 2.0]);
            (loss, *smoothing, pooled)
        };
        // A marked event is named as soon as it is over, so it cannot wait for many later windows.
        let tried = if stretches.iter().all(|stretch| stretch.present.is_empty()) {
            &SMOOTHINGS
        } else {
            &SMOOTHINGS[..2]
        };
        let attempts: Vec<_> = tried.par_iter().map(attempt).collect();
        let (_, smoothing, pooled) =
            attempts.iter().fold(attempts[0], |best, own| if own.0 < best.0 { *own } else { best });
        let held_out = problem.smoothed(&raw, smoothing);
        let of_class = |class: usize| {
            let observations = problem.observations(class, &held_out);
            let calibration = pooled.refitted(&observations, [1.0, 0.5]).0;
            let confidence =
                |own: &Observation<2>| sigmoid(calibration.intercept + calibration.slope * own.inputs[1]);
            let trials = Vec::from_iter(observations.iter().map(|own| (confidence(own), own.is_right)));
            let right =
                observations.iter().filter(|own| own.is_right).map(|own| Calibration::score(own.inputs));
            (calibration, quantile(right.collect(), 0.25).max(0.0), trials)
        };
        let by_class: Vec<_> = (0..classes).into_par_iter().map(of_class).collect();
        let (calibrations, usual_scores, trials) = by_class.into_iter().collect();
        let Problem { targets, folds, .. } = problem;
        let head = Head { direction, weights, smoothing, calibrations };
        Ok(Self { head, held_out, targets, folds, usual_scores, trials })
    }
}

/// It is 0 if there are no values.
fn quantile(mut values: Vec<f32>, share: f64) -> f32 {
    values.sort_by(f32::total_cmp);
    values.get((share * values.len() as f64) as usize).or(values.last()).copied().unwrap_or(0.0)
}

impl<'a> Problem<'a> {
    fn new(stretches: &'a [Stretch], classes: usize, ctx: &Context) -> Self {
        let windows = Vec::from_iter(stretches.iter().flat_map(|stretch| &stretch.windows));
        let mut truths = DMatrix::from_element(classes, windows.len(), Truth::Absent);
        let (mut targets, mut spans) = (DMatrix::zeros(classes, windows.len()), Vec::<Range<usize>>::new());
        let mut contrasts: BTreeMap<usize, Vec<f32>> = BTreeMap::new();
        for stretch in stretches.iter().filter(|stretch| stretch.is_long && !stretch.somewhere.is_empty()) {
            contrasts
                .entry(stretch.recording)
                .or_default()
                .extend(stretch.windows.iter().map(Window::contrast_db));
        }
        let ranges = BTreeMap::from_iter(
            contrasts
                .into_iter()
                .map(|(recording, own)| (recording, [0.5, 1.0].map(|at| quantile(own.clone(), at)))),
        );
        for stretch in stretches {
            let first = spans.last().map_or(0, |span| span.end);
            spans.push(first..first + stretch.windows.len());
            if stretch.is_partial {
                truths.columns_mut(first, stretch.windows.len()).fill(Truth::Unmarked);
            }
            let mut set = |window: usize, class: usize, truth: Truth, target: f32| {
                (truths[(class, first + window)], targets[(class, first + window)]) = (truth, target);
            };
            for (at, window) in stretch.windows.iter().enumerate() {
                let (truth, target) = match ranges.get(&stretch.recording) {
                    Some([usual, most]) => {
                        let prominence = (window.contrast_db() - usual) / (most - usual).clamp(0.1, 20.0);
                        (Truth::InRecording, prominence.clamp(0.0, 1.0).powi(2))
                    }
                    None => (Truth::InClip, f32::from(!window.is_silent())),
                };
                stretch.somewhere.iter().for_each(|&class| set(at, class, truth, target));
            }
            stretch.unknown.iter().for_each(|&(at, class)| set(at, class, Truth::Unknown, 0.0));
            stretch.present.iter().for_each(|&(at, class, share)| set(at, class, Truth::Marked, share));
        }
        Self { stretches, spans, windows, folds: folds(stretches, classes, ctx), truths, targets }
    }

    /// Replaces the targets of `class` that are not known by what the held-out `scores` say.
    fn impute(&mut self, class: usize, scores: &DMatrix<f32>) {
        let having = |truth: Truth| {
            Vec::from_iter((0..self.windows.len()).filter(|&at| self.truths[(class, at)] == truth))
        };
        let scores_of = |windows: &[usize]| Vec::from_iter(windows.iter().map(|&at| scores[(class, at)]));
        let mut marked = having(Truth::Marked);
        marked.retain(|&at| self.targets[(class, at)] >= 0.5);
        let mut best: BTreeMap<usize, f32> = BTreeMap::new();
        for (stretch, span) in self.stretches.iter().zip(&self.spans) {
            for at in span.clone().filter(|_| stretch.somewhere.contains(&class)) {
                let best = best.entry(stretch.recording).or_insert(f32::MIN);
                *best = best.max(scores[(class, at)]);
            }
        }
        let high =
            quantile(if marked.is_empty() { best.into_values().collect() } else { scores_of(&marked) }, 0.5);
        let low = quantile(scores_of(&having(Truth::Absent)), 0.99).max(0.0);
        if high <= low {
            return;
        }
        for at in [Truth::InRecording, Truth::Unmarked, Truth::Unknown].map(having).concat() {
            let share = (scores[(class, at)] - low) / (high - low);
            let is_unmarked = self.truths[(class, at)] == Truth::Unmarked;
            let least = if is_unmarked { 0.5 } else { 0.15 };
            self.targets[(class, at)] = if share < least { 0.0 } else { (1.5 * share).min(1.0) };
        }
    }

    fn smoothed(&self, scores: &DMatrix<f32>, smoothing: Smoothing) -> DMatrix<f32> {
        let mut smoothed = scores.clone();
        for span in &self.spans {
            for (at, class) in span.clone().flat_map(|at| (0..scores.nrows()).map(move |class| (at, class))) {
                let own = |near: usize| scores[(class, span.start + near)];
                smoothed[(class, at)] = smoothing.at(at - span.start, span.len(), own);
            }
        }
        smoothed
    }

    /// What a calibration can learn from the held-out `scores`: of windows where there are marks, and else of clips.
    fn observations(&self, class: usize, scores: &DMatrix<f32>) -> Vec<Observation<2>> {
        let is_positive = |at: &usize| self.targets[(class, *at)] >= 0.5;
        let mut in_fold = [false; FOLDS];
        (0..self.windows.len()).filter(is_positive).for_each(|at| in_fold[self.folds[at]] = true);
        // A class that is in one fold alone was never scored by a head that had seen it.
        if in_fold.into_iter().filter(|&is_in| is_in).count() < 2 {
            return Vec::new();
        }
        let (has_marks, mut observations) =
            (self.truths.row(class).iter().any(|&it| it == Truth::Marked), Vec::new());
        for (stretch, span) in self.stretches.iter().zip(&self.spans) {
            let length = match (has_marks && !stretch.somewhere.contains(&class), stretch.is_long) {
                (true, _) => 1,
                (false, true) => CLIP_WINDOWS,
                (false, false) => span.len(),
            };
            for clip in span.clone().step_by(length).map(|first| first..span.end.min(first + length)) {
                let is_right = clip.clone().any(|at| is_positive(&at));
                let is_sure = |at: usize| match self.truths[(class, at)] {
                    Truth::Absent => true,
                    Truth::Unmarked => !is_right,
                    Truth::Marked | Truth::InClip | Truth::InRecording => is_right,
                    Truth::Unknown => false,
                };
                if clip.clone().all(is_sure) {
                    let inputs =
                        Calibration::inputs(clip.map(|at| scores[(class, at)]).fold(f32::MIN, f32::max));
                    observations.push(Observation { inputs, is_right, weight: 1.0 + stretch.left_out });
                }
            }
        }
        observations
    }
}
