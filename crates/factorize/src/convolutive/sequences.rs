//! Clips as runs of panels, and the steps of convolutive NMF on them. A panel needs its neighbours, so
//! each step finishes on all panels before the next begins.

use super::shift::{Shift, stack};
use crate::layout::panel::{Panel, Row, WIDTH, gain, live_lanes, total};
use crate::solvers::descent::{Pass, momentum};
use crate::solvers::divergence::{Divergence, Gradient, Observed};
use crate::solvers::multiplicative::{self, FLOOR, Progress, RUN_UP, Updater};
use sonodict_core::{Budget, DMatrix, Real};
use sonodict_kernels::parallel::*;
use sonodict_kernels::peak;
use std::ops::Range;

/// The fewest panels worth a task of their own.
const TASK: usize = 4;

/// Where a panel lies.
pub(super) struct Place {
    /// The panels of its clip.
    pub(super) clip: Range<usize>,
    /// Its lanes that hold columns.
    pub(super) live: usize,
}

/// Clips scaled together to a peak of one.
pub(super) struct Sequences<T> {
    pub(super) data: Vec<Panel<T>>,
    pub(super) places: Vec<Place>,
    pub(super) rows: usize,
    pub(super) frames: usize,
    pub(super) divergence: Divergence,
    /// What the data was multiplied by.
    pub(super) gain: T,
}

impl<T: Real> Sequences<T> {
    pub(super) fn new(clips: &[&[T]], rows: usize, frames: usize, divergence: Divergence) -> Self {
        let peak = clips.iter().map(|clip| peak(clip)).fold(T::zero(), T::max);
        let gain = if peak > T::zero() { gain(peak) } else { T::one() };
        let (mut data, mut places) = (Vec::new(), Vec::new());
        for clip in clips {
            let first = data.len();
            data.extend(Panel::cut(clip, rows, gain));
            let place = |index| Place { clip: first..data.len(), live: live_lanes(index, clip.len() / rows) };
            places.extend((0..data.len() - first).map(place));
        }
        Self { data, places, rows, frames, divergence, gain }
    }

    /// Equal activations that give the data its sum, on atoms whose entries add up to `mass`.
    pub(super) fn even_activations(&self, atoms: usize, mass: T) -> Vec<Panel<T>> {
        let sum: f64 = self.data.iter().flat_map(|panel| panel.iter()).map(|row| total(row, WIDTH)).sum();
        let columns: usize = self.places.iter().map(|place| place.live).sum();
        let level = T::of((sum / columns as f64 / mass.as_f64().max(1.0)).max(FLOOR));
        self.data.iter().map(|_| Panel::repeat(&[level; WIDTH], atoms)).collect()
    }

    pub(super) fn zero_gradients(&self) -> Vec<Gradient<T>> {
        self.data.iter().map(|_| self.divergence.zero_gradient(self.rows)).collect()
    }

    /// Panel `index` of `activations`, stacked with its delays.
    fn delayed<'a>(&self, activations: &'a [Panel<T>], index: usize, out: &'a mut Panel<T>) -> &'a [Row<T>] {
        let first = self.places[index].clip.start;
        stack(Shift::Delay, self.frames, |distance| activations[first..=index].iter().nth_back(distance), out)
    }

    /// The gradient and the cost of the fit that `delayed` activations give on panel `index`.
    fn evaluate<const EXACT: bool>(
        &self,
        updater: &Updater<T>,
        index: usize,
        delayed: &[Row<T>],
        gradient: &mut Gradient<T>,
    ) -> f64 {
        let data = Observed { values: &self.data[index], weights: None, live: self.places[index].live };
        total(&self.divergence.evaluate::<T, EXACT>(data, &updater.synthesis, delayed, gradient), data.live)
    }

    /// One multiplicative update of `values`, which lie ahead of `last`. An activation is pulled and
    /// pushed by every column that its atom covers. Returns the progress and the cost before it.
    pub(super) fn update(
        &self,
        updater: &Updater<T>,
        last: &[Panel<T>],
        values: &mut [Panel<T>],
        gradients: &mut [Gradient<T>],
    ) -> (Progress<f64>, f64) {
        let (atoms, push_rows) = (values[0].len(), self.divergence.push_rows(self.rows));
        let evaluate = |scratch: &mut Panel<T>, (index, gradient)| {
            self.evaluate::<false>(updater, index, self.delayed(values, index, scratch), gradient)
        };
        let panels = gradients.par_iter_mut().enumerate().with_min_len(TASK);
        let costs: Vec<f64> = panels.map_init(|| Panel::zeros(self.frames * atoms), evaluate).collect();

        let scratch = || Gradient {
            pull: Panel::zeros(self.frames * self.rows),
            push: Panel::zeros(self.frames * push_rows),
        };
        let update = |advanced: &mut Gradient<T>, (index, values): (usize, &mut Panel<T>)| {
            let Place { clip, live } = &self.places[index];
            let advance = |part: fn(&Gradient<T>) -> &Panel<T>, out| {
                stack(
                    Shift::Advance,
                    self.frames,
                    |distance| gradients[..clip.end].get(index + distance).map(part),
                    out,
                )
            };
            let (pull, push) =
                (advance(|s| &s.pull, &mut advanced.pull), advance(|s| &s.push, &mut advanced.push));
            updater
                .update([pull, push], &[T::zero(); WIDTH], None, &last[index], values)
                .map(|row| total(row, *live))
        };
        let parts: Vec<_> =
            values.par_iter_mut().enumerate().with_min_len(TASK).map_init(scratch, update).collect();
        let sum = |field: fn(&Progress<f64>) -> f64| parts.iter().map(field).sum();
        let progress = Progress {
            from_last: sum(|part| part.from_last),
            from_ahead: sum(|part| part.from_ahead),
            energy: sum(|part| part.energy),
        };
        (progress, costs.iter().sum())
    }

    /// The objective of `activations`, and the pull and push that they put on the dictionary.
    pub(super) fn measure(&self, updater: &Updater<T>, activations: Vec<Panel<T>>) -> Pass<T> {
        let depth = self.frames * activations[0].len();
        let measured = Pass::in_blocks(self.data.len(), |block| {
            let mut sums = multiplicative::empty_sums(self.divergence, (self.rows, depth));
            let (mut scratch, mut gradient) = (Panel::zeros(depth), self.divergence.zero_gradient(self.rows));
            for index in block {
                let delayed = self.delayed(&activations, index, &mut scratch);
                sums.objective += self.evaluate::<true>(updater, index, delayed, &mut gradient);
                multiplicative::accumulate(
                    &mut sums,
                    [&gradient.pull, &gradient.push],
                    delayed,
                    self.places[index].live,
                );
            }
            Pass { activations: Vec::new(), sums }
        });
        Pass { activations, sums: measured.sums }
    }

    /// The activations on a fixed dictionary whose entries add up to `mass`, from a cold start.
    pub(super) fn encode(&self, updater: &Updater<T>, mass: T, budget: Budget) -> Vec<Panel<T>> {
        let [mut current, mut other] = [(); 2].map(|()| self.even_activations(updater.norms.len(), mass));
        let (mut gradients, mut streak) = (self.zero_gradients(), 0);
        let tolerance = budget.tolerance * self.divergence.exponent().powi(2);
        for update in 1..=budget.iterations {
            let momentum = [momentum(streak); WIDTH];
            let pairs = current.par_iter().zip(&mut other).with_min_len(4 * TASK);
            pairs.for_each(|(current, other)| multiplicative::extrapolate(current, other, &momentum));
            let (progress, cost) = self.update(updater, &current, &mut other, &mut gradients);
            std::mem::swap(&mut current, &mut other);
            streak = if progress.from_last > 0.0 { streak + 1 } else { 0 };
            if update >= RUN_UP && progress.has_stalled(cost, tolerance) {
                break;
            }
        }
        current
    }

    /// The patch of the data that `draw` picks: rows x frames. It is zero past its clip's end.
    pub(super) fn patch(&self, draw: u64) -> DMatrix<T> {
        let index = (draw >> 32) as usize % self.data.len();
        let Place { clip, live } = &self.places[index];
        let (first, mut patch) = (draw as u32 as usize % live, DMatrix::zeros(self.rows, self.frames));
        for (column, frame) in (first..).zip(patch.as_mut_slice().chunks_exact_mut(self.rows)) {
            if let Some(panel) = self.data[..clip.end].get(index + column / WIDTH) {
                panel.write_column(column % WIDTH, frame);
            }
        }
        patch
    }
}
