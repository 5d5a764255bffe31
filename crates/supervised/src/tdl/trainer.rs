//! The steps of task-driven dictionary learning.

use super::head::Head;
use super::model::TdlModel;
use super::settings::{Tdl, TdlUpdate};
use super::task::{ClipRecord, Task};
#[cfg(feature = "serde")]
use sonodict_core::State;
use sonodict_core::{
    Clips, Context, DMatrix, Error, Fitted, Labelled, Pooled, Real, Restore, Result, Save, Source,
    Statistics, Stopping, Targets, Trace, Trainer, check,
};
use sonodict_factorize::{BatchSchedule, Supports, project_atom};
use sonodict_kernels::length;
use sonodict_linear::{FitWeighted, Logistic, LogisticStepper};

/// The most entries of supports kept as warm starts: 16 MB, or about 250,000 columns.
const KEPT_MEMBERS: usize = 1 << 22;
/// The farthest that an atom moves in one step. Nearly dependent atoms give rare, huge gradients.
const LONGEST_MOVE: f64 = 0.1;

/// The supervised part of [`Tdl`], for a caller who drives the [`Trainer`] loop. It holds a feature
/// vector for each clip, and at most 16 MB of warm starts.
#[derive(Clone, Debug)]
pub struct TdlTrainer<T: Real = f32> {
    task: Task<T>,
    progress: Progress,
    /// Features x clips, each as it was last visited.
    features: DMatrix<T>,
    classifier: Option<LogisticStepper<T>>,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Progress {
    passes: BatchSchedule,
    classes: usize,
    kept_members: usize,
    /// The loss of this pass so far.
    loss: f64,
    trace: Trace,
}

impl<T: Real> TdlTrainer<T> {
    pub(super) fn new(
        mut settings: Tdl,
        dictionary: DMatrix<T>,
        data: &dyn Source<T>,
        weights: &[f64],
        ctx: &Context,
    ) -> Result<Self> {
        let targets = data.require_targets()?;
        let sample = data.read(&ctx.random(2).sample(data.len(), 16))?;
        let length = sample.columns() as f64 / sample.len() as f64;
        let seed = ctx.random(3).bits();
        let passes =
            BatchSchedule::new(data.len(), length, settings.batch_columns, settings.iterations + 1, seed)?;
        // Weights of mean 1 keep the meaning of the step size, and this `c` keeps the objective.
        let mean = weights.iter().sum::<f64>() / weights.len() as f64;
        settings.c *= mean;
        let record =
            |(&label, weight)| ClipRecord { label, weight: weight / mean, supports: Supports::default() };
        let clips = targets.labels().iter().zip(weights).map(record).enumerate().collect();
        let trace = Trace::new(Vec::new(), false);
        let coder = settings.penalties().coder(dictionary)?;
        Ok(Self {
            task: Task { settings, coder, head: None, clips, keeps_supports: true },
            progress: Progress { passes, classes: targets.classes(), kept_members: 0, loss: 0.0, trace },
            features: DMatrix::zeros(0, 0),
            classifier: None,
        })
    }

    /// The dictionary and the classifier so far, and the objective after each pass. The first pass must be complete.
    pub fn finish(self) -> Result<Fitted<TdlModel<T>>> {
        let Task { settings, coder, head, .. } = self.task;
        let head = head.ok_or_else(|| Error::data("there is no classifier yet", "train for a whole pass"))?;
        let model = TdlModel { codes: Pooled::new(coder, settings.pooling), classifier: head.model()? };
        Ok(Fitted::new(model, self.progress.trace))
    }

    /// Keeps each clip's features and, while there is room, its supports.
    fn remember(&mut self, ids: &[usize], statistics: &Statistics) -> Result<()> {
        for &id in ids {
            let features = statistics.by_clip.get(&id).ok_or_else(|| {
                Error::data(
                    format!("the statistics lack clip {id}"),
                    "merge those of every clip in the batch",
                )
            })?;
            let supports = statistics.indices_by_clip.get(&id).map_or(&[][..], Vec::as_slice);
            if self.features.is_empty() {
                check::size(features.len(), self.task.clips.len())?;
                self.features = DMatrix::zeros(features.len(), self.task.clips.len());
            }
            if features.len() != self.features.nrows() {
                let problem = format!("clips give {} and {} features", self.features.nrows(), features.len());
                return Err(Error::setting("pooling", problem, "resize the clips first, or choose \"mean\""));
            }
            self.features.column_mut(id).iter_mut().zip(features).for_each(|(to, &from)| *to = T::of(from));
            if let Some(record) = self.task.clips.get_mut(&id) {
                let others = self.progress.kept_members.saturating_sub(record.supports.to_numbers().len());
                let fits = others.saturating_add(supports.len()) <= KEPT_MEMBERS;
                record.supports = Supports::from_numbers(if fits { supports } else { &[] });
                self.progress.kept_members = others + record.supports.to_numbers().len();
                self.task.keeps_supports &= fits;
            }
        }
        Ok(())
    }

    /// A projected gradient step on a batch of `clips` clips.
    fn descend(&mut self, statistics: &Statistics, clips: usize) -> Result<()> {
        let Task { settings, coder, head: Some(head), .. } = &mut self.task else { return Ok(()) };
        let passes = &self.progress.passes;
        let taken = passes.step().saturating_sub(passes.batches()) + 1;
        let step = settings.step_size
            * (0.1 * settings.iterations as f64 * passes.batches() as f64 / taken as f64).min(1.0);

        let mut dictionary = coder.dictionary().clone();
        let (rows, gradient) = (dictionary.nrows(), statistics.sum_of_shape("gradient", dictionary.shape())?);
        let mut wanted = vec![T::zero(); rows];
        for (atom, slope) in
            dictionary.as_mut_slice().chunks_exact_mut(rows).zip(gradient.as_slice().chunks_exact(rows))
        {
            let steepness = length(slope);
            if steepness.is_normal() {
                let step = step.min(LONGEST_MOVE / steepness);
                for (wanted, (value, slope)) in wanted.iter_mut().zip(atom.iter().zip(slope)) {
                    *wanted = T::of(value.as_f64() - step * slope);
                }
                project_atom(atom, &mut wanted, settings.signed);
            }
        }
        *coder = coder.settings().coder(dictionary)?;

        if settings.update == TdlUpdate::Stochastic {
            head.weights -= statistics.sum_of_shape("head-gradient", head.weights.shape())? * step;
            // The penalty's step is implicit, so that no strength of it overshoots.
            let shrinkage = 1.0 + step * clips as f64 / (settings.c * passes.clips() as f64);
            head.weights.columns_mut(0, head.features()).apply(|weight| *weight /= shrinkage);
        }
        self.progress.loss += statistics.sum("loss")?.sum();
        Ok(())
    }

    /// Fits the classifier after the first pass and updates it after the others. Returns the objective,
    /// if this pass has measured it.
    fn update_classifier(&mut self, ctx: &Context) -> Result<Option<f64>> {
        let (labels, weights): (_, Vec<f64>) =
            self.task.clips.values().map(|record| (record.label, record.weight)).unzip();
        let (targets, settings) = (Targets::new(labels, self.progress.classes)?, &self.task.settings);
        let data = |head: &Head| {
            Labelled::new(Clips::from_columns(head.standardise(&self.features))?, targets.clone())
        };
        let Some(head) = &mut self.task.head else {
            let (mut head, logistic) =
                (Head::new(&self.features, targets.classes())?, Logistic::default().c(settings.c));
            let fitted = logistic.fit_weighted(&data(&head)?, &weights, ctx)?;
            head.adopt(&fitted.model);
            self.task.head = Some(head);
            if settings.update == TdlUpdate::Stochastic {
                return Ok(None);
            }
            self.classifier = Some(LogisticStepper::new(logistic, fitted.model)?);
            return Ok(fitted.trace.objective.last().copied());
        };
        let loss = std::mem::take(&mut self.progress.loss);
        let Some(classifier) = &mut self.classifier else {
            return Ok(Some((loss + head.penalty() / settings.c) / self.task.clips.len() as f64));
        };
        check::rows(self.features.nrows(), head.features())?;
        let objective = classifier.step(&data(head)?, Some(&weights), 1)?;
        head.adopt(classifier.model());
        Ok(Some(objective))
    }
}

impl<T: Real> Trainer<T> for TdlTrainer<T> {
    fn next_batch(&self) -> Option<Vec<usize>> {
        self.progress.passes.batch()
    }

    fn statistics(&self, ids: &[usize], clips: &Clips<T>) -> Result<Statistics> {
        self.task.statistics(ids, clips)
    }

    fn step(&mut self, statistics: Statistics, ctx: &Context) -> Result<()> {
        let count = self.progress.passes.clips();
        if self.task.clips.len() != count {
            return Err(Error::data(
                "this copy of the trainer only computes statistics",
                "step the whole one",
            ));
        }
        if let Some(ids) = self.progress.passes.batch() {
            self.remember(&ids, &statistics)?;
            self.descend(&statistics, ids.len())?;
        }
        if self.progress.passes.advance()? {
            let objective = self.update_classifier(ctx)?;
            let (trace, tolerance) = (&mut self.progress.trace, self.task.settings.tolerance);
            trace.objective.extend(objective);
            // Codes are measured before their step, so the first pass over a single batch shows no change.
            if trace.objective.len() > 2 && Stopping::Change.is_met(&trace.objective, tolerance) {
                trace.converged = true;
                self.progress.passes.end_after(0);
            }
        }
        Ok(())
    }

    fn progress(&self) -> (usize, usize) {
        (self.progress.passes.step(), self.progress.passes.steps())
    }

    #[cfg(feature = "serde")]
    fn save_for_statistics(&self, ids: &[usize]) -> Result<State> {
        let state = State::new(Self::KIND).with("progress", &self.progress);
        if ids.len() == self.task.clips.len() {
            return self.save();
        }
        Ok(state.with_matrix("features", &DMatrix::<T>::zeros(0, 0)).with_part(self.task.save(ids)?))
    }
}

impl<T: Real> Save for TdlTrainer<T> {
    #[cfg(feature = "serde")]
    fn save(&self) -> Result<State> {
        let state =
            State::new(Self::KIND).with("progress", &self.progress).with_matrix("features", &self.features);
        let state = state.with_part(self.task.save(self.task.clips.keys())?);
        self.classifier.iter().try_fold(state, |state, classifier| Ok(state.with_part(classifier.save()?)))
    }
}

impl<T: Real> Restore for TdlTrainer<T> {
    const KIND: &'static str = "tdl-trainer";

    #[cfg(feature = "serde")]
    fn restore(state: &State) -> Result<Self> {
        let (task, progress): (_, Progress) = (Task::restore(state.part(0)?)?, state.get("progress")?);
        progress.passes.check().map_err(|cause| state.damaged(cause))?;
        let (features, clips) = (state.matrix("features")?, progress.passes.clips());
        state.check_shapes(features.is_empty() || features.ncols() == clips)?;
        state.check_shapes(task.clips.keys().all(|&id| id < clips))?;
        let classifier = state.parts.get(1).map(LogisticStepper::restore).transpose()?;
        Ok(Self { task, progress, features, classifier })
    }
}
