//! The steps of task-driven training of patches.

use super::episodes::Episodes;
use super::loss::Loss;
use super::settings::TaskDrivenPatches;
use super::task::{Task, of_clip};
use crate::adam;
use sonodict_core::{
    Clips, Context, DMatrix, Error, Fitted, Real, Restore, Result, Save, Statistics, Targets, Trace, Trainer,
    check,
};
#[cfg(feature = "serde")]
use sonodict_core::{Settings, State};
use sonodict_factorize::{PatchDictionaryModel, TrainablePatches};
use sonodict_kernels::normalize_columns;

/// How much faster than an entry of an atom its bias moves. A response sums many entries.
const BIAS_RATE: f64 = 15.0;
/// Training stops after so many passes without a lower held-out loss.
const PATIENCE: usize = 2;

/// The supervised part of [`TaskDrivenPatches`], for a caller who drives the [`Trainer`] loop. An episode takes
/// two steps: one gathers its clips' features, and the next sums their gradients.
#[derive(Clone, Debug)]
pub struct TaskDrivenPatchesTrainer<T: Real = f32> {
    task: Task<T>,
    progress: Progress,
    /// Empty in a copy that only computes statistics.
    targets: Targets,
    episodes: Episodes,
    /// The dictionary with the lowest held-out loss so far.
    best: TrainablePatches<T>,
    /// Adam's two moments of the atoms, then of the biases.
    moments: [[Vec<T>; 2]; 2],
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Progress {
    settings: TaskDrivenPatches,
    #[cfg_attr(not(feature = "serde"), allow(dead_code, reason = "only a restored trainer reads it"))]
    seed: u64,
    /// The episodes done.
    episodes: usize,
    /// The held-out loss at the start and after each pass.
    losses: Vec<f64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Validation,
    Features,
    Gradient,
    Over,
}

impl<T: Real> TaskDrivenPatchesTrainer<T> {
    pub(super) fn new(
        settings: TaskDrivenPatches,
        dictionary: TrainablePatches<T>,
        targets: Targets,
        seed: u64,
    ) -> Self {
        let zeros = |parameters: &DMatrix<T>| [(); 2].map(|()| vec![T::zero(); parameters.len()]);
        Self {
            moments: [zeros(&dictionary.atoms), zeros(&dictionary.biases)],
            best: dictionary.clone(),
            task: Task { dictionary, derivatives: None },
            episodes: Episodes::new(&targets, settings.episode_clips, seed),
            progress: Progress { settings, seed, episodes: 0, losses: Vec::new() },
            targets,
        }
    }

    /// The dictionary with the lowest held-out loss so far, and that loss at the start and after each pass.
    pub fn finish(self) -> Fitted<PatchDictionaryModel<T>> {
        let converged = self.progress.losses.is_empty() || self.passes_since_best() > 0;
        Fitted::new(self.best.model(), Trace::new(self.progress.losses, converged))
    }

    fn phase(&self) -> Phase {
        let Progress { settings, episodes, losses, .. } = &self.progress;
        let passes = episodes / self.episodes.in_a_pass();
        if settings.iterations == 0 || !self.episodes.are_possible() {
            Phase::Over
        } else if losses.len() <= passes {
            Phase::Validation
        } else if passes >= settings.iterations || self.passes_since_best() >= PATIENCE {
            Phase::Over
        } else if self.task.derivatives.is_none() {
            Phase::Features
        } else {
            Phase::Gradient
        }
    }

    fn passes_since_best(&self) -> usize {
        let least = self.progress.losses.iter().copied().fold(f64::INFINITY, f64::min);
        self.progress.losses.iter().rev().take_while(|&&loss| loss > least).count()
    }

    /// The loss of the clips that are `counted`, in the episode `ids`.
    fn loss(&self, ids: &[usize], counted: &[usize], statistics: &Statistics) -> Result<Loss> {
        let columns = ids.iter().map(|&id| of_clip(&statistics.by_clip, id)).collect::<Result<Vec<_>>>()?;
        columns.iter().try_for_each(|column| check::rows(column.len(), columns[0].len()))?;
        let features = DMatrix::from_vec(columns[0].len(), ids.len(), columns.concat());
        let counted = Vec::from_iter(ids.iter().map(|id| counted.contains(id)));
        Loss::new(&features, &self.targets.select(ids)?, &counted, self.progress.settings.ridge)
    }

    /// A step of Adam along the sphere of unit atoms.
    fn descend(&mut self, statistics: &Statistics) -> Result<()> {
        let TrainablePatches { atoms, biases, .. } = &mut self.task.dictionary;
        let (mut derivatives, bias_gradient) =
            (statistics.sum("atoms")?.map(T::of), statistics.sum("biases")?.map(T::of));
        check::rows(derivatives.len(), atoms.len()).and(check::rows(bias_gradient.len(), biases.len()))?;
        check::finite(derivatives.as_slice(), atoms.nrows())?;
        let size = atoms.nrows();
        for (slope, atom) in
            derivatives.as_mut_slice().chunks_exact_mut(size).zip(atoms.as_slice().chunks_exact(size))
        {
            let outward: T = slope.iter().zip(atom).map(|(&slope, &value)| slope * value).sum();
            slope.iter_mut().zip(atom).for_each(|(slope, &value)| *slope -= outward * value);
        }

        let Progress { settings, episodes, .. } = &mut self.progress;
        let remaining = 1.0 - *episodes as f64 / (settings.iterations * self.episodes.in_a_pass()) as f64;
        *episodes += 1;
        let rate = settings.learning_rate * remaining * adam::bias_correction(*episodes as f64);
        let [[means, squares], [bias_means, bias_squares]] = &mut self.moments;
        adam::update(atoms.as_mut_slice(), means, squares, derivatives.as_slice(), T::of(rate));
        adam::update(
            biases.as_mut_slice(),
            bias_means,
            bias_squares,
            bias_gradient.as_slice(),
            T::of(BIAS_RATE * rate),
        );
        normalize_columns(atoms);
        Ok(())
    }
}

impl<T: Real> Trainer<T> for TaskDrivenPatchesTrainer<T> {
    fn next_batch(&self) -> Option<Vec<usize>> {
        match self.phase() {
            Phase::Validation => Some(self.episodes.validation().concat()),
            Phase::Features | Phase::Gradient => Some(self.episodes.training(self.progress.episodes)),
            Phase::Over => None,
        }
    }

    fn statistics(&self, ids: &[usize], clips: &Clips<T>) -> Result<Statistics> {
        self.task.statistics(ids, clips)
    }

    fn step(&mut self, statistics: Statistics, _: &Context) -> Result<()> {
        let ids = self.next_batch().unwrap_or_default();
        match self.phase() {
            Phase::Validation => {
                let [_, held_out] = self.episodes.validation();
                self.progress.losses.push(self.loss(&ids, &held_out, &statistics)?.value);
                if self.passes_since_best() == 0 {
                    self.best = self.task.dictionary.clone();
                }
            }
            Phase::Features => {
                let derivatives = self.loss(&ids, &ids, &statistics)?.gradient();
                let by_clip = derivatives.column_iter().map(|slope| slope.as_slice().to_vec());
                self.task.derivatives = Some(ids.into_iter().zip(by_clip).collect());
            }
            Phase::Gradient => {
                self.descend(&statistics)?;
                self.task.derivatives = None;
            }
            Phase::Over => {
                let problem = "training is over, or this copy of the trainer only computes statistics";
                return Err(Error::data(problem, "step the whole one, while `next_batch` gives a batch"));
            }
        }
        Ok(())
    }

    fn progress(&self) -> (usize, usize) {
        let Progress { settings, episodes, losses, .. } = &self.progress;
        let done = 2 * episodes + usize::from(self.task.derivatives.is_some()) + losses.len();
        (done, settings.iterations * (2 * self.episodes.in_a_pass() + 1) + 1)
    }

    #[cfg(feature = "serde")]
    fn save_for_statistics(&self, ids: &[usize]) -> Result<State> {
        Ok(State::new(Self::KIND)
            .with("progress", &self.progress)
            .with_part(self.task.save(&|id| ids.contains(&id))?))
    }
}

impl<T: Real> Save for TaskDrivenPatchesTrainer<T> {
    #[cfg(feature = "serde")]
    fn save(&self) -> Result<State> {
        Ok(State::new(Self::KIND)
            .with("progress", &self.progress)
            .with("classes", &self.targets.classes())
            .with_indices("labels", self.targets.labels())
            .with_indices("groups", self.targets.groups())
            .with_vector("moments", &self.moments.as_flattened().concat())
            .with_part(self.task.save(&|_| true)?)
            .with_part(self.best.save()))
    }
}

impl<T: Real> Restore for TaskDrivenPatchesTrainer<T> {
    const KIND: &'static str = "task-driven-patches-trainer";

    #[cfg(feature = "serde")]
    fn restore(state: &State) -> Result<Self> {
        let (task, progress): (Task<T>, Progress) = (Task::restore(state.part(0)?)?, state.get("progress")?);
        progress.settings.check().map_err(|cause| state.damaged(cause))?;
        let fresh =
            |targets| Self::new(progress.settings.clone(), task.dictionary.clone(), targets, progress.seed);
        let Some(best) = state.parts.get(1) else {
            let worker = fresh(Targets::new(Vec::new(), 0)?);
            return Ok(Self { task, ..worker });
        };
        let targets = Targets::new(state.indices("labels")?, state.get("classes")?)?;
        let mut trainer = fresh(targets.with_groups(state.indices("groups")?)?);
        let moments = state.vector("moments")?;
        state.check_shapes(
            moments.len() == trainer.moments.as_flattened().iter().map(Vec::len).sum::<usize>(),
        )?;
        state
            .check_shapes(progress.episodes <= progress.settings.iterations * trainer.episodes.in_a_pass())?;
        trainer
            .moments
            .iter_mut()
            .flatten()
            .flatten()
            .zip(moments)
            .for_each(|(moment, saved)| *moment = saved);
        Ok(Self { task, progress, best: TrainablePatches::restore(best)?, ..trainer })
    }
}
