//! Tucker-2 from a stream of clips.

use super::balance::{Usage, balance};
use super::coder::Effort;
use super::dictionaries::{Moments, SPECTRAL, TEMPORAL};
use super::stack::Stack;
use super::{batch, model::Tucker2Model, settings::Tucker2};
#[cfg(feature = "serde")]
use sonodict_core::State;
use sonodict_core::{
    Clips, Context, DMatrix, Error, Fitted, Random, Real, Restore, Result, Save, Source, Statistics, Trace,
    Trainer, check,
};
use sonodict_kernels::sum_blocks;

/// The clips from which the batch solver makes the first dictionaries.
const FIRST_CLIPS: usize = 256;
/// Training needs cores less exact than features do.
const CORE_TOLERANCE: f64 = 2e-3;

/// The online form of [`Tucker2`]. Each step encodes a mini-batch, blends its moments into running means
/// and updates both dictionaries from those. The state has the size of the dictionaries, whatever the
/// number of clips.
///
/// [`Tucker2::online`] runs it for you. Use it directly to go on from a saved model, or to compute
/// [`Trainer::statistics`] elsewhere.
///
/// ```
/// # use sonodict_core::{conformance, train};
/// # use sonodict_factorize::{Context, Fit, Tucker2, Tucker2Trainer};
/// let (old, new) = (conformance::sample::<f32>(12, 20, 2), conformance::sample(12, 90, 3));
/// let ctx = Context::default();
/// let saved = Tucker2::default().atoms(4).time_atoms(4).fit(&old, &ctx)?.model;
/// let updated = train(Tucker2Trainer::resume(&saved, 90, 10, &ctx)?, &new, &ctx)?.finish().model;
/// assert!(updated.objective(&new)? < saved.objective(&new)?);
/// # Ok::<(), sonodict_factorize::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Tucker2Trainer<T = f32> {
    model: Tucker2Model<T>,
    schedule: Schedule,
    /// The means over recent batches, from the first step on.
    running: Option<Sums>,
}

/// Which clips come next, and how the objective went so far.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
struct Schedule {
    clips: usize,
    seed: u64,
    steps: usize,
    /// For each pass, the mean objective of its batches as they were met.
    objective: Vec<f64>,
}

#[derive(Clone, Debug)]
struct Sums {
    moments: [Moments; 2],
    usage: Usage,
}

impl<T: Real> Tucker2Trainer<T> {
    /// A trainer for `data`, which starts from a batch fit to a few hundred of its clips.
    pub fn new(settings: &Tucker2, data: &dyn Source<T>, ctx: &Context) -> Result<Self> {
        let (bands, frames) = settings.shape(data)?;
        let first = Stack::read(data, &ctx.random(0).sample(data.len(), FIRST_CLIPS), bands, frames)?;
        Self::resume(&batch::fit(settings, first, None, ctx)?.model, data.len(), settings.epochs, ctx)
    }

    /// A trainer that takes `model`, with its settings, through `epochs` passes over a source of `clips` clips.
    pub fn resume(model: &Tucker2Model<T>, clips: usize, epochs: usize, ctx: &Context) -> Result<Self> {
        let settings = model.settings().clone().epochs(epochs);
        settings.check_ranges()?;
        check::some_clips(clips)?;
        let schedule = Schedule { clips, seed: ctx.seed(), steps: 0, objective: Vec::new() };
        Ok(Self { model: Tucker2Model::new(settings, model.dictionaries.clone()), schedule, running: None })
    }

    /// The model as it is now, and the mean objective of each pass.
    pub fn finish(self) -> Fitted<Tucker2Model<T>> {
        let (done, total) = self.progress();
        Fitted::new(self.model, Trace::new(self.schedule.objective, done == total))
    }

    fn steps_in_pass(&self) -> usize {
        self.schedule.clips.div_ceil(self.model.settings().batch_clips)
    }

    /// Means with the curvature of `batch` under which the present dictionaries are the best ones. They
    /// stand for all that the model has seen, so that the first batch does not overwrite it.
    fn memory(&self, batch: &Sums) -> Sums {
        let term = &self.model.dictionaries;
        let moments = [SPECTRAL, TEMPORAL].map(|mode| {
            let (atoms, gram) = (term.atoms[mode].map(T::as_f64), batch.moments[mode].gram.clone());
            Moments { cross: &atoms * &gram + atoms * term.penalties[mode], gram }
        });
        Sums { moments, usage: batch.usage.clone() }
    }
}

impl<T: Real> Trainer<T> for Tucker2Trainer<T> {
    fn next_batch(&self) -> Option<Vec<usize>> {
        let (Schedule { clips, seed, steps, .. }, count) = (&self.schedule, self.steps_in_pass());
        let (pass, batch) = (steps / count, steps % count);
        // Batches are of near-equal size, so that the last is no noisier than the rest.
        let edge = |batch: usize| (batch as u128 * *clips as u128 / count as u128) as usize;
        let order = scattered(*clips, &mut Random::new(*seed, pass as u64));
        (pass < self.model.settings().epochs).then(|| (edge(batch)..edge(batch + 1)).map(order).collect())
    }

    fn statistics(&self, _ids: &[usize], clips: &Clips<T>) -> Result<Statistics> {
        if clips.is_empty() {
            return Ok(Statistics::default());
        }
        let (stack, coder, term) = (self.model.stack(clips)?, self.model.coder(), &self.model.dictionaries);
        let ((sparsity, ridge), gram) = (self.model.core_penalties(), term.gram(TEMPORAL));
        let measure = |blocks: std::ops::Range<usize>| {
            let clips = &stack.blocks[blocks.start];
            let pooled = term.pool_time(clips);
            let cores = coder.encode(&term.project(&pooled), Effort::Tolerance(CORE_TOLERANCE));
            let moments =
                [term.spectral_moments(&pooled, &cores, &gram), term.temporal_moments(clips, &cores)];
            Sums { moments, usage: Usage::of(&cores, sparsity, ridge) }
        };
        let sums = sum_blocks(stack.blocks.len(), 1, measure, Sums::plus).into_statistics();
        Ok(sums.with_sum("totals", DMatrix::from_vec(2, 1, vec![clips.len() as f64, stack.energy])))
    }

    fn step(&mut self, statistics: Statistics, _ctx: &Context) -> Result<()> {
        let batch = Sums::from_statistics(&statistics, &self.model)?;
        let &[clips @ 1.0..=f64::MAX, energy] = statistics.sum("totals")?.as_slice() else {
            return Err(Error::data("the statistics count no clip", "give those that this trainer computed"));
        };
        let batch = batch.times(1.0 / clips);
        let term = &self.model.dictionaries;
        let value =
            term.misfit(energy / clips, &batch.moments[TEMPORAL]) + batch.usage.penalty() + term.penalty();
        if !value.is_finite() {
            return Err(Error::data("the Tucker-2 objective overflowed", "scale the clips nearer to one"));
        }
        let opens_pass = self.schedule.steps.is_multiple_of(self.steps_in_pass());
        let earlier = if opens_pass { None } else { self.schedule.objective.pop() };
        self.schedule
            .objective
            .push(earlier.unwrap_or_default() + value * clips / self.schedule.clips as f64);

        // Old batches were encoded on old dictionaries, so they fade faster than in a plain mean.
        let weight = (self.schedule.steps as f64 / 4.0 + 4.0).powf(-0.5);
        let running = self.running.take().unwrap_or_else(|| self.memory(&batch));
        let mut running = running.times(1.0 - weight).plus(batch.times(weight));
        let term = &mut self.model.dictionaries;
        term.update(SPECTRAL, &running.moments[SPECTRAL]);
        term.update(TEMPORAL, &running.moments[TEMPORAL]);
        let scales = balance(std::slice::from_mut(term), &mut running.usage);
        for (Moments { gram, cross }, scales) in running.moments.iter_mut().zip(scales) {
            *gram = gram.map_with_location(|j, k, value| value / (scales[j] * scales[k]));
            *cross = cross.map_with_location(|_, k, value| value / scales[k]);
        }
        self.running = Some(running);
        self.schedule.steps += 1;
        Ok(())
    }

    fn progress(&self) -> (usize, usize) {
        (self.schedule.steps, self.steps_in_pass().saturating_mul(self.model.settings().epochs))
    }

    #[cfg(feature = "serde")]
    fn save_for_statistics(&self, _ids: &[usize]) -> Result<State> {
        Ok(State::new(Self::KIND).with("schedule", &self.schedule).with_part(self.model.save()?))
    }
}

/// A permutation of `0..count` that takes no memory. Its stride is near the golden section, so that
/// every batch is spread over the whole source even when that is sorted by class.
fn scattered(count: usize, random: &mut Random) -> impl Fn(usize) -> usize + use<> {
    fn coprime(a: usize, b: usize) -> bool {
        if b == 0 { a == 1 } else { coprime(b, a % b) }
    }
    let (offset, near) = (random.below(count), (count as f64 * 0.618) as usize + random.below(8));
    let stride = (near..).find(|&stride| coprime(stride, count)).unwrap_or(1);
    move |turn| ((offset as u128 + turn as u128 * stride as u128) % count as u128) as usize
}

const NAMES: [&str; 6] =
    ["spectral-gram", "spectral-cross", "temporal-gram", "temporal-cross", "core-sums", "core-squares"];

impl Sums {
    fn plus(self, other: Self) -> Self {
        let ([a, b], [c, d]) = (self.moments, other.moments);
        Self { moments: [a + c, b + d], usage: self.usage + other.usage }
    }

    fn times(self, factor: f64) -> Self {
        Self { moments: self.moments.map(|moments| moments * factor), usage: self.usage * factor }
    }

    fn into_statistics(self) -> Statistics {
        let Self { moments: [spectral, temporal], usage } = self;
        let sums =
            [spectral.gram, spectral.cross, temporal.gram, temporal.cross, usage.linear, usage.squared];
        NAMES.iter().zip(sums).fold(Statistics::default(), |all, (name, sum)| all.with_sum(name, sum))
    }

    fn from_statistics<T: Real>(statistics: &Statistics, model: &Tucker2Model<T>) -> Result<Self> {
        let sum = |index: usize, shape| statistics.sum_of_shape(NAMES[index], shape).cloned();
        let moments = |mode: usize| -> Result<_> {
            let (rows, atoms) = model.dictionaries.atoms[mode].shape();
            Ok(Moments { gram: sum(2 * mode, (atoms, atoms))?, cross: sum(2 * mode + 1, (rows, atoms))? })
        };
        let core = (model.settings().time_atoms, model.settings().atoms);
        let usage = Usage { linear: sum(4, core)?, squared: sum(5, core)? };
        Ok(Self { moments: [moments(SPECTRAL)?, moments(TEMPORAL)?], usage })
    }
}

impl<T: Real> Save for Tucker2Trainer<T> {
    #[cfg(feature = "serde")]
    fn save(&self) -> Result<State> {
        let mut state = self.save_for_statistics(&[])?;
        state.parts.extend(self.running.clone().map(|running| running.into_statistics().save()).transpose()?);
        Ok(state)
    }
}

impl<T: Real> Restore for Tucker2Trainer<T> {
    const KIND: &'static str = "tucker-trainer";

    #[cfg(feature = "serde")]
    fn restore(state: &State) -> Result<Self> {
        let (model, schedule): (_, Schedule) =
            (Tucker2Model::restore(state.part(0)?)?, state.get("schedule")?);
        state.check_shapes(schedule.clips > 0)?;
        let running =
            state.parts.get(1).map(|part| Sums::from_statistics(&Statistics::restore(part)?, &model));
        Ok(Self { running: running.transpose()?, model, schedule })
    }
}
