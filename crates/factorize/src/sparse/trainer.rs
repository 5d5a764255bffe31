//! The online method of Mairal, Bach, Ponce and Sapiro, as a state and a step.

use super::online::Online;
use super::schedule::BatchSchedule;
use super::{atoms, sums};
use crate::atoms::project_atom;
use crate::coding::coder::SparseCoder;
#[cfg(feature = "serde")]
use sonodict_core::State;
use sonodict_core::{
    Clips, Context, DMatrix, Error, Fitted, Real, Restore, Result, Save, Source, Statistics, Stopping, Trace,
    Trainer, check,
};
use sonodict_kernels::vectorized;
use std::borrow::Cow;

/// One start of [`SparseNmf`](crate::SparseNmf) or [`SparsePca`](crate::SparsePca), for a caller who
/// drives the [`Trainer`] loop. Its size does not depend on the number of clips.
#[derive(Clone, Debug)]
pub struct SparseTrainer<T: Real = f32> {
    coder: SparseCoder<T>,
    status: Status,
    /// Running means of `HH'` and `VH'`. Empty in a copy that only computes statistics.
    gram: DMatrix<f64>,
    cross: DMatrix<f64>,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Status {
    schedule: BatchSchedule,
    /// The leading atoms that must not move.
    fixed: usize,
    tolerance: f64,
    clip_columns: Option<usize>,
    /// Whether the last pass only measures the objective.
    measures: bool,
    /// Dead atoms, each with the clip of the next batch that gives it a new start.
    revivals: Vec<(usize, usize)>,
    /// The objective of this pass so far.
    objective: f64,
    trace: Trace,
}

impl<T: Real> SparseTrainer<T> {
    pub(super) fn new(online: &Online, data: &dyn Source<T>, ctx: &Context) -> Result<Self> {
        let online = online.resolved(data, ctx)?;
        let Online { atoms, tolerance, clip_columns, restarts, iterations, batch_columns, .. } = online;
        let (mut dictionary, length) = atoms::draw(data, atoms, online.signed, &mut ctx.random(0))?;
        check::supported("atoms", atoms, (length * data.len() as f64).round() as usize, "columns")?;
        let (fixed, values) = (online.fixed_atoms.len(), online.fixed_atoms.values(dictionary.nrows())?);
        dictionary.as_mut_slice()[..values.len()].copy_from_slice(&values);
        // The running sums, those of a batch, and the coder before and after an update.
        check::memory::<f64>("atoms", &[&[3, atoms, atoms], &[4, dictionary.nrows(), atoms]])?;
        let length = length.min(clip_columns.map_or(length, |most| most as f64));
        let measures = restarts > 1;
        let count = iterations + usize::from(measures);
        let schedule = BatchSchedule::new(data.len(), length, batch_columns, count, ctx.random(1).bits())?;
        let trace = Trace::new(Vec::new(), false);
        let status = Status {
            schedule,
            fixed,
            tolerance,
            clip_columns,
            measures,
            revivals: vec![],
            objective: 0.0,
            trace,
        };
        let (gram, cross) = (DMatrix::zeros(atoms, atoms), DMatrix::zeros(dictionary.nrows(), atoms));
        Ok(Self { coder: online.penalties().coder(dictionary)?, status, gram, cross })
    }

    /// The dictionary so far, and the objective of each pass.
    pub fn finish(self) -> Fitted<SparseCoder<T>> {
        Fitted::new(self.coder, self.status.trace)
    }

    /// Whether no atom is in use.
    pub(super) fn is_idle(&self) -> bool {
        self.gram.trace() == 0.0
    }

    fn is_measuring(&self) -> bool {
        self.status.measures && self.status.schedule.remaining() == 1
    }

    /// The share of the learning steps that is left.
    fn left(&self) -> f64 {
        let passes = &self.status.schedule;
        let learning = passes.steps() - usize::from(self.status.measures) * passes.batches();
        (1.0 - passes.step() as f64 / learning as f64).max(0.0)
    }

    /// While the atoms move far with each mini-batch, the last few to enter a code cost the most and change little.
    fn slack(&self) -> f64 {
        if self.status.schedule.batches() > 1 { self.left() } else { 0.0 }
    }

    /// The weight of this batch against all earlier ones, whose codes are out of date. It acts as a step
    /// size: large to travel, then small to average out the batches' noise, down to a memory of one pass.
    fn forgetting_factor(&self) -> f64 {
        let passes = &self.status.schedule;
        (0.7 * self.left().powf(1.5)).max(1.0 / passes.batches().min(passes.step() + 1) as f64)
    }

    fn update(&mut self, statistics: &Statistics) -> Result<()> {
        let (weight, settings) = (self.forgetting_factor(), self.coder.settings());
        for (mean, name) in [(&mut self.gram, "gram"), (&mut self.cross, "cross")] {
            let sum = statistics.sum_of_shape(name, mean.shape())?;
            let pairs = mean.as_mut_slice().iter_mut().zip(sum.as_slice());
            vectorized!(|| pairs.for_each(|(mean, sum)| *mean = (1.0 - weight) * *mean + weight * sum));
        }
        let mut dictionary = self.coder.dictionary().clone();
        atoms::sweep(&mut dictionary, &self.gram, &self.cross, settings.signed, self.status.fixed);
        let (rows, dead) = (dictionary.nrows(), atoms::dead(&self.gram));
        for &(atom, id) in self.status.revivals.iter().filter(|(atom, _)| dead[*atom]) {
            if let Some(column) = statistics.by_clip.get(&id).filter(|column| column.len() == rows) {
                let mut column: Vec<T> = column.iter().map(|&value| T::of(value)).collect();
                let atom = &mut dictionary.as_mut_slice()[atom * rows..][..rows];
                project_atom(atom, &mut column, settings.signed);
            }
        }
        self.coder = settings.coder(dictionary)?;
        Ok(())
    }

    fn end_pass(&mut self) {
        let status = &mut self.status;
        status.trace.objective.push(std::mem::take(&mut status.objective));
        let learning = !status.trace.converged && status.schedule.remaining() >= usize::from(status.measures);
        if learning && Stopping::Change.is_met(&status.trace.objective, status.tolerance) {
            status.trace.converged = true;
            // Mini-batches still need a pass of small steps.
            let more = usize::from(status.schedule.batches() > 1) + usize::from(status.measures);
            status.schedule.end_after(more.min(status.schedule.remaining()));
        }
    }

    /// The columns of `clips` that this pass learns from.
    fn columns<'a>(&self, ids: &[usize], clips: &'a Clips<T>) -> Cow<'a, [T]> {
        let Some(most) = self.status.clip_columns.filter(|_| !self.is_measuring()) else {
            return Cow::Borrowed(clips.as_slice());
        };
        let mut columns = Vec::new();
        for (index, &id) in ids.iter().enumerate() {
            for place in self.status.schedule.random(id).sample(clips.span(index).len(), most) {
                columns.extend_from_slice(&clips.clip_slice(index)[place * clips.rows()..][..clips.rows()]);
            }
        }
        Cow::Owned(columns)
    }
}

impl<T: Real> Trainer<T> for SparseTrainer<T> {
    fn next_batch(&self) -> Option<Vec<usize>> {
        self.status.schedule.batch()
    }

    fn statistics(&self, ids: &[usize], clips: &Clips<T>) -> Result<Statistics> {
        self.coder.check_batch(ids, clips)?;
        let mut statistics = sums::of(&self.coder, &self.columns(ids, clips), self.slack())?;
        for &(_, id) in &self.status.revivals {
            if let Some(index) = ids.iter().position(|&other| other == id) {
                let place = self.status.schedule.random(id).below(clips.span(index).len());
                statistics
                    .by_clip
                    .insert(id, clips.clip(index).column(place).iter().map(|v| v.as_f64()).collect());
            }
        }
        Ok(statistics)
    }

    fn step(&mut self, statistics: Statistics, _: &Context) -> Result<()> {
        let objective = self.status.objective + statistics.sum("objective")?.sum();
        if !objective.is_finite() {
            return Err(Error::data("the squares of the input overflow", "scale the input down"));
        }
        if !self.is_measuring() && self.status.schedule.remaining() > 0 {
            self.update(&statistics)?;
        }
        self.status.objective = objective;
        if self.status.schedule.advance()? {
            self.end_pass();
        }
        // Dead atoms start again from columns of the data, until too little is left to fit them.
        let (passes, dead) = (&self.status.schedule, atoms::dead(&self.gram));
        let mut donors =
            (dead.contains(&true) && passes.in_first_three_quarters()).then(|| passes.batch()).flatten();
        donors.iter_mut().for_each(|donors| passes.random(passes.step()).shuffle(donors));
        let dead = (self.status.fixed..dead.len()).filter(|&atom| dead[atom]);
        self.status.revivals = dead.zip(donors.unwrap_or_default()).collect();
        Ok(())
    }

    fn progress(&self) -> (usize, usize) {
        (self.status.schedule.step(), self.status.schedule.steps())
    }

    #[cfg(feature = "serde")]
    fn save_for_statistics(&self, _: &[usize]) -> Result<State> {
        Ok(State::new(Self::KIND).with("status", &self.status).with_part(self.coder.save()?))
    }
}

impl<T: Real> Save for SparseTrainer<T> {
    #[cfg(feature = "serde")]
    fn save(&self) -> Result<State> {
        Ok(self.save_for_statistics(&[])?.with_matrix("gram", &self.gram).with_matrix("cross", &self.cross))
    }
}

impl<T: Real> Restore for SparseTrainer<T> {
    const KIND: &'static str = "sparse-trainer";

    #[cfg(feature = "serde")]
    fn restore(state: &State) -> Result<Self> {
        let (coder, status): (_, Status) = (SparseCoder::restore(state.part(0)?)?, state.get("status")?);
        status.schedule.check().map_err(|cause| state.damaged(cause))?;
        let (rows, atoms) = coder.dictionary().shape();
        let (mut gram, mut cross) = (DMatrix::zeros(0, 0), DMatrix::zeros(0, 0));
        if !state.tensors.is_empty() {
            (gram, cross) = (state.matrix("gram")?, state.matrix("cross")?);
            state.check_shapes(gram.shape() == (atoms, atoms) && cross.shape() == (rows, atoms))?;
        }
        state.check_shapes(status.revivals.iter().all(|&(atom, _)| atom < atoms))?;
        Ok(Self { coder, status, gram, cross })
    }
}
