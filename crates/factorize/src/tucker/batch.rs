//! The solver for clips held in memory: block coordinate descent with extrapolation.

use super::balance::{Usage, balance};
use super::coder::{Coder, Effort};
use super::dictionaries::{Dictionaries, Moments, SPECTRAL, TEMPORAL};
use super::stack::{Block, Stack};
use super::{model::Tucker2Model, settings::Tucker2, start};
use crate::atoms::check_nonnegative_dictionary;
use crate::solvers::{descent::STOPPING, hals};
use sonodict_core::{Budget, Clips, Context, DMatrix, Error, Fitted, Real, Result, Trace, check};
use sonodict_kernels::parallel::*;
use sonodict_kernels::{normalize_columns, sum_blocks};

/// Sweeps over the cores in one iteration. They go on from the last iteration's cores.
const SWEEPS: usize = 3;
/// The default `sparsity`, as a share of the data's root mean square.
const SPARSITY: f64 = 0.02;

/// Side information for [`Tucker2::fit_coupled`], such as labels: a second matrix `C` for each clip, which the same core
/// must explain as `A H B'` through two maps that are learned too.
#[derive(Clone, Debug)]
pub struct CoupledMatrices<T> {
    /// A matrix for each clip, all of one shape and not all zero.
    pub matrices: Clips<T>,
    /// The maps to start from: its rows x atoms, and its columns x time atoms.
    pub maps: [DMatrix<T>; 2],
    /// The matrices are scaled to this many times the energy of the clips.
    pub weight: f64,
    /// The weight of half the maps' squared norm. `None` takes the dictionaries' weights.
    pub penalty: Option<f64>,
}

impl<T: Real> CoupledMatrices<T> {
    pub(super) fn check(&self, settings: &Tucker2, clips: usize) -> Result<()> {
        let [rows, columns] = self.maps.each_ref().map(DMatrix::shape);
        let expected = (clips, (self.matrices.rows(), settings.atoms), settings.time_atoms);
        if (self.matrices.len(), rows, columns.1) != expected {
            let problem = format!(
                "{} coupled matrices with maps of {rows:?} and {columns:?} do not fit {clips} clips",
                self.matrices.len()
            );
            return Err(Error::shape(
                problem,
                "give a matrix for each clip, and maps of rows x atoms and columns x time atoms",
            ));
        }
        if self.matrices.as_slice().iter().all(T::is_zero) {
            return Err(Error::data("the coupled matrices are all zero", "fit without them"));
        }
        self.maps.iter().try_for_each(check_nonnegative_dictionary)?;
        check::not_negative("weight", self.weight)?;
        check::not_negative("penalty", self.penalty.unwrap_or_default())
    }
}

/// What is approximated: the clips, and perhaps a second stack from the same cores.
pub(super) struct Problem<T> {
    pub stacks: Vec<Stack<T>>,
    pub sparsity: f64,
    pub ridge: f64,
}

/// Dictionaries for each stack, and the cores.
#[derive(Clone)]
pub(super) struct Point<T> {
    pub terms: Vec<Dictionaries<T>>,
    pub cores: Vec<Block<T>>,
}

pub(super) fn fit<T: Real>(
    settings: &Tucker2,
    stack: Stack<T>,
    coupled: Option<CoupledMatrices<T>>,
    ctx: &Context,
) -> Result<Fitted<Tucker2Model<T>>> {
    let (bands, frames) = stack.shape();
    check::size(settings.atoms * settings.time_atoms, 3 * stack.clips.max(16))?;
    // Moments are sums of squares, which need some room below the largest number.
    if stack.energy > T::max_value().as_f64() * 1e-6 {
        return Err(Error::data("the clips' values are too large to square", "scale them nearer to one"));
    }
    let level = (stack.energy / (stack.clips * bands * frames) as f64).sqrt();
    let sparsity = settings.sparsity.unwrap_or(SPARSITY * level);
    let mut problem = Problem { stacks: vec![stack], sparsity, ridge: settings.ridge };
    let mut point = problem.start(settings, ctx)?;
    if let Some(coupled) = coupled {
        problem.couple(&mut point, coupled)?;
    }
    let (point, trace) = problem.descend(point, settings, ctx)?;
    let mut dictionaries = point.terms[0].clone();
    if sparsity + settings.ridge + dictionaries.penalty() == 0.0 {
        // Nothing has fixed the sizes of the atoms, and the cores are easier to read when they are one.
        dictionaries.atoms.iter_mut().for_each(|atoms| _ = normalize_columns(atoms));
    }
    Ok(Fitted::new(Tucker2Model::new(settings.clone().sparsity(Some(sparsity)), dictionaries), trace))
}

impl<T: Real> Problem<T> {
    fn start(&self, settings: &Tucker2, ctx: &Context) -> Result<Point<T>> {
        let stack = &self.stacks[0];
        let atoms = start::atoms(stack, [settings.atoms, settings.time_atoms], ctx)?;
        let mut term = Dictionaries { atoms, penalties: [0.0; 2] };
        let coder = Coder::new(std::slice::from_ref(&term), self.sparsity, self.ridge);
        let encode = |clips| coder.encode(&term.project(&term.pool_time(clips)), Effort::Sweeps(2 * SWEEPS));
        let cores: Vec<_> = stack.blocks.par_iter().map(encode).collect();

        // These penalties are the ones under which atoms of unit norm are, on average, in balance.
        let usage = self.sum(|block| Usage::of(&cores[block], self.sparsity, self.ridge), |a, b| a + b);
        let pull = (usage.linear.sum() + usage.squared.sum()) / stack.clips as f64;
        if stack.energy > 0.0 && self.sparsity > 0.0 && pull == 0.0 {
            ctx.warn(format!("`sparsity` {} makes every Tucker-2 core zero; lower it", self.sparsity));
        }
        term.penalties = [
            settings.spectral_penalty.unwrap_or(pull / settings.atoms as f64),
            settings.temporal_penalty.unwrap_or(pull / settings.time_atoms as f64),
        ];
        Ok(Point { terms: vec![term], cores })
    }

    /// Adds a second stack, and fits its maps to the cores as they are.
    fn couple(&mut self, point: &mut Point<T>, coupled: CoupledMatrices<T>) -> Result<()> {
        let mut stack = Stack::new(&coupled.matrices, coupled.maps[TEMPORAL].nrows())?;
        let energy = coupled.weight * self.stacks[0].energy;
        let gain = T::of((energy / stack.energy).sqrt());
        stack.blocks.iter_mut().for_each(|block| block.0 *= gain);
        stack.energy = energy;
        self.stacks.push(stack);

        let penalties = coupled.penalty.map_or(point.terms[0].penalties, |penalty| [penalty; 2]);
        point.terms.push(Dictionaries { atoms: coupled.maps, penalties });
        for _ in 0..3 {
            self.iterate(point, 0);
        }
        Ok(())
    }

    fn descend(&self, mut point: Point<T>, settings: &Tucker2, ctx: &Context) -> Result<(Point<T>, Trace)> {
        let mut previous: Option<Point<T>> = None;
        let (mut momentum, mut ceiling) = (0.5f64, 1.0f64);
        let budget = Budget { iterations: settings.iterations, tolerance: settings.tolerance };
        let trace = STOPPING.iterate(budget, "tucker", ctx, &mut |objective| {
            let plain = previous.is_none();
            let mut trial =
                previous.take().map_or_else(|| point.clone(), |old| old.reflect(&point, momentum));
            let value = self.iterate(&mut trial, SWEEPS);
            let last = objective.last().copied().unwrap_or(f64::INFINITY);
            if plain && !value.is_finite() {
                return Err(Error::data(
                    "the Tucker-2 objective overflowed",
                    "lower the penalties or the data's scale",
                ));
            }
            if plain || value <= last {
                previous = Some(std::mem::replace(&mut point, trial));
                (momentum, ceiling) = (ceiling.min(1.05 * momentum), (1.01 * ceiling).min(1.0));
                Ok(value)
            } else {
                // The leap overshot. The next iteration is a plain one, which cannot.
                (momentum, ceiling) = (momentum / 1.5, momentum);
                Ok(last)
            }
        })?;
        Ok((point, trace))
    }

    /// Updates the cores, the spectral and the temporal dictionaries and their sizes. Returns the objective.
    pub fn iterate(&self, point: &mut Point<T>, sweeps: usize) -> f64 {
        let Point { terms, cores } = point;
        let share = 1.0 / self.stacks[0].clips as f64;
        let add =
            |a: Vec<Moments>, b: Vec<Moments>| a.into_iter().zip(b).map(|(a, b)| a + b).collect::<Vec<_>>();

        let coder = Coder::new(terms, self.sparsity, self.ridge);
        let grams: Vec<_> = terms.iter().map(|term| term.gram(TEMPORAL)).collect();
        let improve = |block: usize| {
            let pool = |at: usize| terms[at].pool_time(&self.stacks[at].blocks[block]);
            let pooled: Vec<_> = (0..terms.len()).map(pool).collect();
            let mut projected = terms[0].project(&pooled[0]);
            (1..terms.len()).for_each(|at| projected.0 += terms[at].project(&pooled[at]).0);
            let mut cores = cores[block].clone();
            coder.improve(&mut cores, &projected, Effort::Sweeps(sweeps));
            let moments =
                (0..terms.len()).map(|at| terms[at].spectral_moments(&pooled[at], &cores, &grams[at]));
            (moments.collect(), vec![cores])
        };
        let (spectral, improved) = self.sum(improve, |(a, mut cores), (b, more)| {
            cores.extend(more);
            (add(a, b), cores)
        });
        *cores = improved;
        terms.iter_mut().zip(spectral).for_each(|(term, moments)| term.update(SPECTRAL, &(moments * share)));

        let measure = |block: usize| {
            let cores = &cores[block];
            let moments = terms
                .iter()
                .zip(&self.stacks)
                .map(|(term, stack)| term.temporal_moments(&stack.blocks[block], cores));
            (moments.collect(), Usage::of(cores, self.sparsity, self.ridge))
        };
        let (temporal, usage) = self.sum(measure, |(a, used), (b, more)| (add(a, b), used + more));
        let mut misfit = 0.0;
        for ((term, moments), stack) in terms.iter_mut().zip(temporal).zip(&self.stacks) {
            let moments = moments * share;
            term.update(TEMPORAL, &moments);
            misfit += term.misfit(stack.energy * share, &moments);
        }

        let mut usage = usage * share;
        if usage.penalty() > 0.0 {
            let [spectral, temporal] = balance(terms, &mut usage);
            let factors = DMatrix::from_fn(temporal.len(), spectral.len(), |q, p| {
                T::of(1.0 / (temporal[q] * spectral[p]))
            });
            cores.par_iter_mut().for_each(|cores| {
                for (entry, &factor) in cores.entries_mut().iter_mut().zip(factors.as_slice()) {
                    *entry = entry.map(|value| value * factor);
                }
            });
        }
        misfit + usage.penalty() + terms.iter().map(Dictionaries::penalty).sum::<f64>()
    }

    /// Maps the blocks in parallel, and adds the results in a fixed order.
    fn sum<V: Send>(&self, map: impl Fn(usize) -> V + Sync, add: impl Fn(V, V) -> V + Sync) -> V {
        sum_blocks(self.stacks[0].blocks.len(), 1, |blocks| map(blocks.start), add)
    }
}

impl<T: Real> Point<T> {
    /// The point beyond `current` on the line from `self`, kept nonnegative.
    fn reflect(mut self, current: &Self, momentum: f64) -> Self {
        let leap = |old: &mut DMatrix<T>, new: &DMatrix<T>| {
            hals::extrapolate(new.as_slice(), old.as_mut_slice(), T::of(momentum))
        };
        for (old, new) in self.terms.iter_mut().zip(&current.terms) {
            old.atoms.iter_mut().zip(&new.atoms).for_each(|(old, new)| leap(old, new));
        }
        self.cores.par_iter_mut().zip(&current.cores).for_each(|(old, new)| leap(&mut old.0, &new.0));
        self
    }
}
