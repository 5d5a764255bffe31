//! The steps of task-driven training of patches.

use super::TaskDrivenPatches;
use super::episodes::Episodes;
use super::loss::Loss;
use super::task::{Task, of_clip};
use crate::mlp::adam;
use serde::{Deserialize, Serialize};
use sonodict_core::{
    Clips, Context, DMatrix, Error, Fitted, Real, Restore, Result, Save, Settings, State, Statistics,
    Targets, Trace, Trainer, check,
};
use sonodict_factorize::{PatchDictionaryModel, TrainablePatches};
use sonodict_kernels::normalize_columns;

/// How much faster than an entry of an atom its bias moves. A response sums many entries.
const BIAS_RATE: f64 = 15.0;
/// Training stops after so many passes without a lower held-out loss.
const PATIENCE: usize = 2;

/// The supervised part of [`TaskDrivenPatches`], for a caller who drives the [`Trainer`] loop. An episode takes
/// two steps: one gathers its clips' features, and the next sums their gradients.
///
/// ```
/// # use sonodict_core::*;
/// # use sonodict_supervised::TaskDrivenPatches;
/// let (data, ctx) = (conformance::sample::<f32>(24, 30, 3), Context::default());
/// let trainer = TaskDrivenPatches::default().atoms(4).patches(500).trainer(&data, &ctx)?;
/// assert_eq!(train(trainer, &data, &ctx)?.finish().model.dictionary().shape(), (12 * 8, 4));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct TaskDrivenPatchesTrainer<T: Real = f32> {
    task: Task<T>,
    course: Course,
    /// Empty in a copy that only computes statistics.
    targets: Targets,
    episodes: Episodes,
    /// The dictionary with the lowest held-out loss so far.
    best: TrainablePatches<T>,
    /// Adam's two moments of the atoms, then of the biases.
    moments: [[Vec<T>; 2]; 2],
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Course {
    settings: TaskDrivenPatches,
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
            task: Task { dictionary, slopes: None },
            episodes: Episodes::new(&targets, settings.episode_clips, seed),
            course: Course { settings, seed, episodes: 0, losses: Vec::new() },
            targets,
        }
    }

    /// The dictionary with the lowest held-out loss so far, and that loss at the start and after each pass.
    pub fn finish(self) -> Fitted<PatchDictionaryModel<T>> {
        let converged = self.course.losses.is_empty() || self.passes_since_best() > 0;
        Fitted::new(self.best.model(), Trace::new(self.course.losses, converged))
    }

    fn phase(&self) -> Phase {
        let Course { settings, episodes, losses, .. } = &self.course;
        let passes = episodes / self.episodes.in_a_pass();
        if settings.iterations == 0 || !self.episodes.are_possible() {
            Phase::Over
        } else if losses.len() <= passes {
            Phase::Validation
        } else if passes >= settings.iterations || self.passes_since_best() >= PATIENCE {
            Phase::Over
        } else if self.task.slopes.is_none() {
            Phase::Features
        } else {
            Phase::Gradient
        }
    }

    fn passes_since_best(&self) -> usize {
        let least = self.course.losses.iter().copied().fold(f64::INFINITY, f64::min);
        self.course.losses.iter().rev().take_while(|&&loss| loss > least).count()
    }

    /// The loss of the clips that are `counted`, in the episode `ids`.
    fn loss(&self, ids: &[usize], counted: &[usize], statistics: &Statistics) -> Result<Loss> {
        let columns = ids.iter().map(|&id| of_clip(&statistics.by_clip, id)).collect::<Result<Vec<_>>>()?;
        columns.iter().try_for_each(|column| check::rows(column.len(), columns[0].len()))?;
        let features = DMatrix::from_vec(columns[0].len(), ids.len(), columns.concat());
        let counted = Vec::from_iter(ids.iter().map(|id| counted.contains(id)));
        Loss::new(&features, &self.targets.select(ids)?, &counted, self.course.settings.ridge)
    }

    /// A step of Adam along the sphere of unit atoms.
    fn descend(&mut self, statistics: &Statistics) -> Result<()> {
        let TrainablePatches { atoms, biases, .. } = &mut self.task.dictionary;
        let (mut slopes, bias_slopes) =
            (statistics.sum("atoms")?.map(T::of), statistics.sum("biases")?.map(T::of));
        check::rows(slopes.len(), atoms.len()).and(check::rows(bias_slopes.len(), biases.len()))?;
        check::finite(slopes.as_slice(), atoms.nrows())?;
        let size = atoms.nrows();
        for (slope, atom) in
            slopes.as_mut_slice().chunks_exact_mut(size).zip(atoms.as_slice().chunks_exact(size))
        {
            let outward: T = slope.iter().zip(atom).map(|(&slope, &value)| slope * value).sum();
            slope.iter_mut().zip(atom).for_each(|(slope, &value)| *slope -= outward * value);
        }

        let Course { settings, episodes, .. } = &mut self.course;
        let remaining = 1.0 - *episodes as f64 / (settings.iterations * self.episodes.in_a_pass()) as f64;
        *episodes += 1;
        let rate = settings.learning_rate * remaining * adam::unbiasing(*episodes as f64);
        let [[means, squares], [bias_means, bias_squares]] = &mut self.moments;
        adam::update(atoms.as_mut_slice(), means, squares, slopes.as_slice(), T::of(rate));
        adam::update(
            biases.as_mut_slice(),
            bias_means,
            bias_squares,
            bias_slopes.as_slice(),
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
            Phase::Features | Phase::Gradient => Some(self.episodes.training(self.course.episodes)),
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
                self.course.losses.push(self.loss(&ids, &held_out, &statistics)?.value);
                if self.passes_since_best() == 0 {
                    self.best = self.task.dictionary.clone();
                }
            }
            Phase::Features => {
                let slopes = self.loss(&ids, &ids, &statistics)?.gradient();
                let by_clip = slopes.column_iter().map(|slope| slope.as_slice().to_vec());
                self.task.slopes = Some(ids.into_iter().zip(by_clip).collect());
            }
            Phase::Gradient => {
                self.descend(&statistics)?;
                self.task.slopes = None;
            }
            Phase::Over => {
                let problem = "training is over, or this copy of the trainer only computes statistics";
                return Err(Error::data(problem, "step the whole one, while `next_batch` gives a batch"));
            }
        }
        Ok(())
    }

    fn progress(&self) -> (usize, usize) {
        let Course { settings, episodes, losses, .. } = &self.course;
        let done = 2 * episodes + usize::from(self.task.slopes.is_some()) + losses.len();
        (done, settings.iterations * (2 * self.episodes.in_a_pass() + 1) + 1)
    }

    fn save_for_statistics(&self, ids: &[usize]) -> Result<State> {
        Ok(State::new(Self::KIND)
            .with("course", &self.course)
            .with_part(self.task.save(&|id| ids.contains(&id))?))
    }
}

impl<T: Real> Save for TaskDrivenPatchesTrainer<T> {
    fn save(&self) -> Result<State> {
        Ok(State::new(Self::KIND)
            .with("course", &self.course)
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

    fn restore(state: &State) -> Result<Self> {
        let (task, course): (Task<T>, Course) = (Task::restore(state.part(0)?)?, state.get("course")?);
        course.settings.check().map_err(|cause| state.damaged(cause))?;
        let fresh =
            |targets| Self::new(course.settings.clone(), task.dictionary.clone(), targets, course.seed);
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
        state.check_shapes(course.episodes <= course.settings.iterations * trainer.episodes.in_a_pass())?;
        trainer
            .moments
            .iter_mut()
            .flatten()
            .flatten()
            .zip(moments)
            .for_each(|(moment, saved)| *moment = saved);
        Ok(Self { task, course, best: TrainablePatches::restore(best)?, ..trainer })
    }
}
