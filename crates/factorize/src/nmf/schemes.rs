//! The two ways to train on independent columns: HALS for plain least squares, and multiplicative
//! updates for the rest. A pass does all its work on a panel while that panel is in cache.

use crate::layout::packed::Packed;
use crate::layout::panel::{Panel, Row, WIDTH, live_lanes, operand, total};
use crate::solvers::descent::{Lead, Pass, Scheme, Sums};
use crate::solvers::divergence::Divergence;
use crate::solvers::hals::{self, Sweeper};
use crate::solvers::multiplicative::{self, FLOOR, Updater};
use sonodict_core::{DMatrix, Real};
use sonodict_kernels::{gemm_add, normalize, product, vectorized, view, view_mut};

/// Sweeps over the activations in a pass. Each costs less than the pass's matrix products.
const ACTIVATION_SWEEPS: usize = 2;
/// Sweeps over the dictionary, which is small beside the activations.
const DICTIONARY_SWEEPS: usize = 8;

/// What is minimised.
#[derive(Clone, Copy)]
pub(crate) struct Objective {
    pub(crate) divergence: Divergence,
    /// The weight of the activations' sum, for atoms of unit norm.
    pub(crate) sparsity: f64,
}

impl Objective {
    pub(super) fn is_least_squares(self) -> bool {
        self.divergence.beta() == 2.0 && self.sparsity == 0.0
    }

    /// The penalty that gives the same solution for data times `gain`.
    pub(super) fn penalty<T: Real>(self, gain: T) -> T {
        if self.sparsity == 0.0 {
            return T::zero();
        }
        T::of((self.sparsity * gain.as_f64().powf(self.divergence.beta() - 1.0)).min(1e30))
    }
}

/// Training data, scaled to a peak of at most one.
pub(super) struct Problem<T> {
    pub(super) data: Vec<Panel<T>>,
    pub(super) columns: usize,
    pub(super) divergence: Divergence,
    pub(super) penalty: T,
    /// The leading atoms that must not move.
    pub(super) frozen: usize,
}

impl<T: Real> Problem<T> {
    fn reseed(&self, dictionary: &mut DMatrix<T>, atom: usize, draw: u64) -> bool {
        if atom >= self.frozen {
            let (column, rows) = ((draw % self.columns as u64) as usize, dictionary.nrows());
            let values = &mut dictionary.as_mut_slice()[atom * rows..][..rows];
            self.data[column / WIDTH].write_column(column % WIDTH, values);
            normalize(values);
            values.iter_mut().for_each(|value| *value = value.max(T::of(FLOOR)));
        }
        atom >= self.frozen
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

/// HALS. Its sums are `V H'` and `H H'`.
pub(super) struct Hals<'a, T>(pub(super) &'a Problem<T>);

impl<T: Real> Scheme<T> for Hals<'_, T> {
    fn pass(&self, dictionary: &DMatrix<T>, lead: &Lead<T>) -> Pass<T> {
        let (rows, atoms) = dictionary.shape();
        let solver = LeastSquares::new(dictionary);
        Pass::in_blocks(self.0.data.len(), |block| {
            let (mut sums, mut targets) = (Sums::zeros((rows, atoms), (atoms, atoms)), Panel::zeros(atoms));
            let update = |index: usize| {
                let (data, live) = (&self.0.data[index], live_lanes(index, self.0.columns));
                let mut values = Panel::copy_of(&lead.previous[index]);
                hals::extrapolate(
                    lead.current[index].as_flattened(),
                    values.as_flattened_mut(),
                    lead.momentum,
                );
                solver.targets(data, &mut targets);
                for _ in 0..ACTIVATION_SWEEPS {
                    solver.sweeper.sweep(&targets, &mut values);
                }
                // From the residual itself: the shortcut through the sums cancels badly on a close fit.
                sums.objective += total(&solver.costs(data, &values), live);
                let codes = operand(&values, live);
                gemm_add(view_mut(&mut sums.linear), T::one(), operand(data, live), codes.transpose());
                gemm_add(view_mut(&mut sums.quadratic), T::one(), codes, codes.transpose());
                values
            };
            Pass { activations: block.map(update).collect(), sums }
        })
    }

    fn improve(&self, dictionary: &mut DMatrix<T>, sums: &Sums<T>, _: bool) {
        hals::refine(dictionary, &sums.linear, &sums.quadratic, self.0.frozen, DICTIONARY_SWEEPS);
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

/// Multiplicative updates. The penalty is `sum of norm(atom) * activation`, which no rescaling of an
/// atom changes, so atoms are in effect of unit norm throughout (Le Roux et al.).
pub(super) struct Multiplicative<'a, T>(pub(super) &'a Problem<T>);

impl<T: Real> Scheme<T> for Multiplicative<'_, T> {
    fn pass(&self, dictionary: &DMatrix<T>, lead: &Lead<T>) -> Pass<T> {
        let (&Problem { divergence, penalty, columns, .. }, rows) = (self.0, dictionary.nrows());
        let updater = Updater::new(dictionary, 1, divergence);
        let mut pass = Pass::in_blocks(self.0.data.len(), |block| {
            let mut sums = multiplicative::empty_sums(divergence, dictionary.shape());
            let mut slopes = divergence.slopes(rows);
            let update = |index: usize| {
                let data = (&*self.0.data[index], live_lanes(index, columns));
                let mut values = multiplicative::starting_point(lead, index);
                divergence.weigh::<T, false>(data, &updater.synthesis, &values, &mut slopes);
                updater.update(
                    [&slopes.pull, &slopes.push],
                    &[penalty; WIDTH],
                    &lead.current[index],
                    &mut values,
                );
                let costs = divergence.weigh::<T, true>(data, &updater.synthesis, &values, &mut slopes);
                sums.objective += total(&costs, data.1);
                multiplicative::accumulate(&mut sums, &slopes, &values, data.1);
                values
            };
            Pass { activations: block.map(update).collect(), sums }
        });
        if penalty > T::zero() {
            add_penalty(&mut pass, dictionary, &updater.norms, penalty);
        }
        pass
    }

    fn improve(&self, dictionary: &mut DMatrix<T>, sums: &Sums<T>, careful: bool) {
        let divergence = self.0.divergence;
        // An atom's norm is majorised by a quadratic, which shortens the step that is safe.
        let shortened = careful && self.0.penalty > T::zero() && divergence.beta() < 2.0;
        let exponent = if shortened { 1.0 / (3.0 - divergence.beta()) } else { divergence.exponent() };
        multiplicative::improve(dictionary, sums, exponent, self.0.frozen);
    }

    fn usage(&self, dictionary: &DMatrix<T>, sums: &Sums<T>) -> Vec<f64> {
        multiplicative::usage(dictionary, sums)
    }

    fn reseed(&self, dictionary: &mut DMatrix<T>, atom: usize, draw: u64) -> bool {
        self.0.reseed(dictionary, atom, draw)
    }
}

/// Adds the penalty to the objective, and its gradient to the push on the dictionary.
fn add_penalty<T: Real>(pass: &mut Pass<T>, dictionary: &DMatrix<T>, norms: &[T], penalty: T) {
    let mut totals = vec![0.0; norms.len()];
    for panel in &pass.activations {
        // Lanes past the last column hold the floor, which adds nothing.
        totals.iter_mut().zip(panel.iter()).for_each(|(sum, row)| *sum += total(row, WIDTH));
    }
    let weights: Vec<f64> = totals.iter().map(|total| total * penalty.as_f64()).collect();
    pass.sums.objective +=
        weights.iter().zip(norms).map(|(weight, norm)| weight * norm.as_f64()).sum::<f64>();
    let push = &pass.sums.quadratic;
    pass.sums.quadratic = DMatrix::from_fn(dictionary.nrows(), norms.len(), |row, atom| {
        push[(row.min(push.nrows() - 1), atom)]
            + T::of(weights[atom]) * (dictionary[(row, atom)] / norms[atom])
    });
}
