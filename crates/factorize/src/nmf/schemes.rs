//! The two ways to train: HALS for plain least squares, and multiplicative
//! updates for the rest. A pass does all its work on a panel while that panel is in cache.

use super::data::Data;
use super::objective::Objective;
use super::smoothness::Smoothness;
use crate::layout::packed::Packed;
use crate::layout::panel::{Panel, Row, WIDTH, gain, live_lanes, operand, total};
use crate::solvers::descent::{Extrapolation, Pass, Scheme, Sums};
use crate::solvers::divergence::{Divergence, Gradient, Observed};
use crate::solvers::hals::{self, Sweeper};
use crate::solvers::multiplicative::{self, FLOOR, Updater};
use sonodict_core::{DMatrix, Real};
use sonodict_kernels::parallel::*;
use sonodict_kernels::{gemm_add, normalize, peak, product, vectorized, view, view_mut};

/// Sweeps over the activations in a pass. Each costs less than the pass's matrix products.
const ACTIVATION_SWEEPS: usize = 2;
/// Sweeps over the dictionary, which is small beside the activations.
const DICTIONARY_SWEEPS: usize = 8;

/// Training data, scaled to a peak of at most one, and the penalties in the same units.
pub(super) struct Problem<T> {
    pub(super) data: Vec<Panel<T>>,
    /// Scaled to a peak of one too. Empty if all entries count alike.
    weights: Vec<Panel<T>>,
    pub(super) columns: usize,
    divergence: Divergence,
    pub(super) penalty: T,
    smoothness: Option<Smoothness<T>>,
    /// The leading atoms that must not move.
    fixed: usize,
    /// What the data was multiplied by.
    pub(super) gain: T,
    /// What the weights were multiplied by.
    pub(super) weight_gain: T,
    /// What turns the objective into that of the data as it was given.
    pub(super) unit: f64,
}

impl<T: Real> Problem<T> {
    pub(super) fn new(data: &Data<T>, objective: Objective, fixed: usize) -> Self {
        let to_one = |values: &[T]| {
            let peak = peak(&values.par_chunks(1 << 16).map(peak).collect::<Vec<_>>());
            if peak > T::zero() { gain(peak) } else { T::one() }
        };
        let (gain, weight_gain) = (to_one(&data.values), data.weights.as_deref().map_or(T::one(), to_one));
        let weighted = |weights| Panel::cut(weights, data.rows, weight_gain);
        Self {
            data: Panel::cut(&data.values, data.rows, gain),
            weights: data.weights.as_deref().map_or_else(Vec::new, weighted),
            columns: data.columns(),
            divergence: objective.divergence,
            penalty: objective.penalty(gain) * weight_gain,
            smoothness: (objective.smoothness > 0.0)
                .then(|| Smoothness::new(data, objective, gain, weight_gain)),
            fixed,
            gain,
            weight_gain,
            unit: gain.as_f64().powf(-objective.divergence.beta()) / weight_gain.as_f64(),
        }
    }

    /// The same problem, but for smoothness, on a `sample` of the scaled columns and its scaled `weights`.
    pub(super) fn on_sample(&self, sample: &DMatrix<T>, weights: Option<&DMatrix<T>>) -> Self {
        let cut = |matrix: &DMatrix<T>| Panel::cut(matrix.as_slice(), matrix.nrows(), T::one());
        Self {
            data: cut(sample),
            weights: weights.map_or_else(Vec::new, cut),
            columns: sample.ncols(),
            smoothness: None,
            ..*self
        }
    }

    fn observed(&self, index: usize) -> Observed<'_, T> {
        let weights = self.weights.get(index).map(|weights| &**weights);
        Observed { values: &self.data[index], weights, live: live_lanes(index, self.columns) }
    }

    fn reseed(&self, dictionary: &mut DMatrix<T>, atom: usize, draw: u64) -> bool {
        if atom >= self.fixed {
            let (column, rows) = ((draw % self.columns as u64) as usize, dictionary.nrows());
            let values = &mut dictionary.as_mut_slice()[atom * rows..][..rows];
            self.data[column / WIDTH].write_column(column % WIDTH, values);
            normalize(values);
            values.iter_mut().for_each(|value| *value = value.max(T::of(FLOOR)));
        }
        atom >= self.fixed
    }
}

/// A dictionary, ready for coordinate descent on activations.
pub(super) struct LeastSquares<T> {
    pub(super) sweeper: Sweeper<T>,
    analysis: Packed<T>,
    synthesis: Packed<T>,
}

impl<T: Real> LeastSquares<T> {
    pub(super) fn new(dictionary: &DMatrix<T>) -> Self {
        let sweeper = Sweeper::new(&product(view(dictionary).transpose(), view(dictionary)), 0);
        let entry = |atom, row| dictionary[(row, atom)] * sweeper.step(atom);
        let (rows, atoms) = dictionary.shape();
        let synthesis = Packed::new(dictionary.as_slice(), rows);
        Self { analysis: Packed::from_fn(atoms, rows, entry), synthesis, sweeper }
    }

    /// Half of each column's squared error.
    pub(super) fn costs(&self, data: &[Row<T>], activations: &[Row<T>]) -> Row<T> {
        vectorized!(|| {
            let mut sums = [T::zero(); WIDTH];
            self.synthesis.for_each_row(
                activations,
                #[inline(always)]
                |row, fit| {
                    for ((sum, &value), &fit) in sums.iter_mut().zip(&data[row]).zip(fit) {
                        *sum += (value - fit) * (value - fit);
                    }
                },
            );
            sums.map(|sum| sum * T::of(0.5))
        })
    }

    /// Writes the data as the fit completes it, `fit + weights (data - fit)`, and gives half of each column's weighted
    /// squared error. For weights up to one, the plain squared error from that completion majorises it.
    fn complete(
        &self,
        data: &[Row<T>],
        weights: &[Row<T>],
        activations: &[Row<T>],
        out: &mut [Row<T>],
    ) -> Row<T> {
        vectorized!(|| {
            let mut sums = [T::zero(); WIDTH];
            self.synthesis.for_each_row(
                activations,
                #[inline(always)]
                |row, fit| {
                    let (data, weights, mut completed) = (data[row], weights[row], *fit);
                    for lane in 0..WIDTH {
                        let residual = data[lane] - fit[lane];
                        completed[lane] += weights[lane] * residual;
                        sums[lane] += weights[lane] * residual * residual;
                    }
                    out[row] = completed;
                },
            );
            sums.map(|sum| sum * T::of(0.5))
        })
    }

    pub(super) fn targets(&self, data: &[Row<T>], targets: &mut [Row<T>]) {
        vectorized!(|| {
            self.analysis.for_each_row(
                data,
                #[inline(always)]
                |atom, row| targets[atom] = *row,
            )
        });
    }
}

/// HALS for the squared error, whatever the problem's divergence and penalties. Its sums are `V H'` and `H H'`. With
/// weights, `V` is the data as the fit completes it (Srebro and Jaakkola, 2003).
pub(super) struct Hals<'a, T>(pub(super) &'a Problem<T>);

impl<T: Real> Scheme<T> for Hals<'_, T> {
    fn pass(&self, dictionary: &DMatrix<T>, from: &Extrapolation<T>) -> Pass<T> {
        let (rows, atoms) = dictionary.shape();
        let solver = LeastSquares::new(dictionary);
        Pass::in_blocks(self.0.data.len(), |block| {
            let (mut sums, mut targets) = (Sums::zeros((rows, atoms), (atoms, atoms)), Panel::zeros(atoms));
            let mut completed = Panel::zeros(if self.0.weights.is_empty() { 0 } else { rows });
            let update = |index: usize| {
                let Observed { values: data, weights, live } = self.0.observed(index);
                let mut values = from.previous[index].clone();
                hals::extrapolate(
                    from.current[index].as_flattened(),
                    values.as_flattened_mut(),
                    from.momentum,
                );
                if let Some(weights) = weights {
                    solver.complete(data, weights, &values, &mut completed);
                }
                solver.targets(weights.map_or(data, |_| &completed), &mut targets);
                for _ in 0..ACTIVATION_SWEEPS {
                    solver.sweeper.sweep(&targets, &mut values);
                }
                // From the residual itself: the shortcut through the sums cancels badly on a close fit.
                let costs = match weights {
                    Some(weights) => solver.complete(data, weights, &values, &mut completed),
                    None => solver.costs(data, &values),
                };
                sums.objective += total(&costs, live);
                let (data, codes) = (weights.map_or(data, |_| &completed), operand(&values, live));
                gemm_add(view_mut(&mut sums.linear), T::one(), operand(data, live), codes.transpose());
                gemm_add(view_mut(&mut sums.quadratic), T::one(), codes, codes.transpose());
                values
            };
            Pass { activations: block.map(update).collect(), sums }
        })
    }

    fn improve(&self, dictionary: &mut DMatrix<T>, sums: &Sums<T>, _: bool) {
        hals::refine(dictionary, &sums.linear, &sums.quadratic, self.0.fixed, DICTIONARY_SWEEPS);
    }

    fn extrapolate(&self, current: &DMatrix<T>, previous: &mut DMatrix<T>, momentum: T) {
        hals::extrapolate(current.as_slice(), previous.as_mut_slice(), momentum);
    }

    fn usage(&self, dictionary: &DMatrix<T>, sums: &Sums<T>) -> Vec<f64> {
        let energy = |atom| dictionary.column(atom).iter().map(|&value| value * value).sum::<T>();
        (0..dictionary.ncols())
            .map(|atom| (energy(atom) * sums.quadratic[(atom, atom)]).as_f64().sqrt())
            .collect()
    }

    fn reseed(&self, dictionary: &mut DMatrix<T>, atom: usize, draw: u64) -> bool {
        self.0.reseed(dictionary, atom, draw)
    }
}

/// Multiplicative updates. Penalties are on `norm(atom) * activation`, which no rescaling of an atom
/// changes, so atoms are in effect of unit norm throughout (Le Roux et al.).
pub(super) struct Multiplicative<'a, T>(pub(super) &'a Problem<T>);

impl<T: Real> Scheme<T> for Multiplicative<'_, T> {
    fn pass(&self, dictionary: &DMatrix<T>, from: &Extrapolation<T>) -> Pass<T> {
        let (Problem { divergence, penalty, smoothness, data, fixed, .. }, (rows, atoms)) =
            (self.0, dictionary.shape());
        let mut updater = Updater::new(dictionary, 1, *divergence);
        let start = |index| multiplicative::starting_point(from, index);
        // A smooth update reads the neighbouring panels, so all the starting points come first.
        let smooth = smoothness.as_ref().map(|smoothness| {
            updater.exponent = T::of(smoothness.exponent);
            (smoothness, (0..data.len()).into_par_iter().map(start).collect::<Vec<_>>())
        });
        let mut pass = Pass::in_blocks(data.len(), |block| {
            let mut sums = multiplicative::empty_sums(*divergence, dictionary.shape());
            let mut gradient = divergence.zero_gradient(rows);
            let update = |index: usize| {
                let (mut values, smoothing): (_, Option<Gradient<T>>) = match &smooth {
                    Some((smoothness, starts)) => {
                        (starts[index].clone(), Some(smoothness.gradient(starts, index, &updater.norms)))
                    }
                    None => (start(index), None),
                };
                let data = self.0.observed(index);
                divergence.evaluate::<T, false>(data, &updater.synthesis, &values, &mut gradient);
                let (on_fit, last) = (divergence.pull_and_push(data, &gradient), &from.current[index]);
                updater.update(on_fit, &[*penalty; WIDTH], smoothing.as_ref(), last, &mut values);
                let costs = divergence.evaluate::<T, true>(data, &updater.synthesis, &values, &mut gradient);
                sums.objective += total(&costs, data.live);
                if *fixed < atoms {
                    multiplicative::accumulate(
                        &mut sums,
                        divergence.pull_and_push(data, &gradient),
                        &values,
                        data.live,
                    );
                }
                values
            };
            Pass { activations: block.map(update).collect(), sums }
        });
        if *penalty > T::zero() || smoothness.is_some() {
            self.add_penalties(&mut pass, dictionary, &updater.norms);
        }
        pass
    }

    fn improve(&self, dictionary: &mut DMatrix<T>, sums: &Sums<T>, careful: bool) {
        let Problem { divergence, penalty, smoothness, fixed, .. } = self.0;
        // The penalties are majorised by a quadratic in the atom, which shortens the step that is safe.
        let shortened = careful && (*penalty > T::zero() || smoothness.is_some()) && divergence.beta() < 2.0;
        let exponent = if shortened { 1.0 / (3.0 - divergence.beta()) } else { divergence.exponent() };
        multiplicative::improve(dictionary, sums, exponent, |atom| atom < *fixed);
    }

    fn extrapolate(&self, current: &DMatrix<T>, previous: &mut DMatrix<T>, momentum: T) {
        multiplicative::extrapolate_values(current.as_slice(), previous.as_mut_slice(), momentum);
    }

    fn usage(&self, dictionary: &DMatrix<T>, sums: &Sums<T>) -> Vec<f64> {
        multiplicative::usage(dictionary, sums)
    }

    fn reseed(&self, dictionary: &mut DMatrix<T>, atom: usize, draw: u64) -> bool {
        self.0.reseed(dictionary, atom, draw)
    }
}

impl<T: Real> Multiplicative<'_, T> {
    /// Adds the penalties to the objective, and their gradient to the push on the dictionary. For each atom they
    /// are `linear * norm + quadratic * norm^2 / 2`.
    fn add_penalties(&self, pass: &mut Pass<T>, dictionary: &DMatrix<T>, norms: &[T]) {
        let mut linear = vec![0.0; norms.len()];
        for panel in &pass.activations {
            // Lanes past the last column hold the floor, which adds nothing.
            linear.iter_mut().zip(panel.iter()).for_each(|(sum, row)| *sum += total(row, WIDTH));
        }
        linear.iter_mut().for_each(|sum| *sum *= self.0.penalty.as_f64());
        let quadratic = match &self.0.smoothness {
            Some(smoothness) => smoothness.squared_changes(&pass.activations),
            None => vec![0.0; norms.len()],
        };
        let penalty = |(atom, norm): (usize, f64)| (linear[atom] + 0.5 * quadratic[atom] * norm) * norm;
        pass.sums.objective += norms.iter().map(|norm| norm.as_f64()).enumerate().map(penalty).sum::<f64>();
        let push = &pass.sums.quadratic;
        pass.sums.quadratic = DMatrix::from_fn(dictionary.nrows(), norms.len(), |row, atom| {
            let entry = dictionary[(row, atom)];
            push[(row.min(push.nrows() - 1), atom)]
                + T::of(linear[atom]) * (entry / norms[atom])
                + T::of(quadratic[atom]) * entry
        });
    }
}
