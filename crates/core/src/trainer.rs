use crate::{Clips, Context, DMatrix, Error, Real, Restore, Result, Save, Source, State};
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

/// What some clips contribute to one training step. The statistics of a batch are the
/// [`merge`](Self::merge) of those of its parts, wherever these were computed.
///
/// ```
/// # use sonodict_core::{DMatrix, Statistics};
/// let part = Statistics::default().with_sum("gram", DMatrix::identity(2, 2));
/// let mut whole = part.clone();
/// whole.merge(part)?;
/// assert_eq!(whole.sum("gram")?[0], 2.0);
/// # Ok::<(), sonodict_core::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Statistics {
    /// Matrices that add up over clips, such as `HH'`, `VH'` or a gradient.
    pub sums: BTreeMap<String, DMatrix<f64>>,
    /// A short vector for each of some clips, such as its features, by the clip's id.
    pub by_clip: BTreeMap<usize, Vec<f64>>,
    /// Integers for each of some clips, such as the supports of its codes.
    #[doc(hidden)]
    pub indices_by_clip: BTreeMap<usize, Vec<usize>>,
}

impl Statistics {
    /// Adds a named sum.
    #[must_use]
    pub fn with_sum(mut self, name: &str, sum: DMatrix<f64>) -> Self {
        self.sums.insert(name.into(), sum);
        self
    }

    /// A named sum.
    pub fn sum(&self, name: &str) -> Result<&DMatrix<f64>> {
        self.sums.get(name).ok_or_else(|| foreign(name))
    }

    /// A named sum that must have the given rows and columns.
    #[doc(hidden)]
    pub fn sum_of_shape(&self, name: &str, shape: (usize, usize)) -> Result<&DMatrix<f64>> {
        self.sums.get(name).filter(|sum| sum.shape() == shape).ok_or_else(|| foreign(name))
    }

    /// Adds the statistics of other clips for the same step.
    pub fn merge(&mut self, other: Self) -> Result<()> {
        for (name, sum) in other.sums {
            match self.sums.get_mut(&name) {
                Some(total) if total.shape() == sum.shape() => *total += sum,
                Some(_) => return Err(foreign(&name)),
                None => drop(self.sums.insert(name, sum)),
            }
        }
        self.by_clip.extend(other.by_clip);
        self.indices_by_clip.extend(other.indices_by_clip);
        Ok(())
    }
}

fn foreign(name: &str) -> Error {
    Error::data(
        format!("the statistic `{name}` is missing or has another shape"),
        "merge only statistics that one trainer computed for one step",
    )
}

impl Save for Statistics {
    fn save(&self) -> Result<State> {
        let sums =
            self.sums.iter().fold(State::new("sums"), |state, (name, sum)| state.with_matrix(name, sum));
        let state = State::new(Self::KIND)
            .with_indices("ids", &self.by_clip.keys().copied().collect::<Vec<_>>())
            .with_indices("lengths", &self.by_clip.values().map(Vec::len).collect::<Vec<_>>())
            .with_vector("values", &self.by_clip.values().flatten().copied().collect::<Vec<_>>())
            .with_part(sums);
        let part =
            |(id, indices): (_, &Vec<_>)| State::new("indices").with("clip", id).with_indices("all", indices);
        Ok(self.indices_by_clip.iter().map(part).fold(state, State::with_part))
    }
}

impl Restore for Statistics {
    const KIND: &'static str = "statistics";

    fn restore(state: &State) -> Result<Self> {
        let mut statistics = Self::default();
        let sums = state.part(0)?;
        for name in sums.tensors.keys() {
            statistics.sums.insert(name.clone(), sums.matrix(name)?);
        }
        let values = state.vector::<f64>("values")?;
        let mut rest = values.as_slice();
        for (id, length) in state.indices("ids")?.into_iter().zip(state.indices("lengths")?) {
            let own = rest.split_off(..length).ok_or_else(|| state.damaged("it is cut short"))?;
            statistics.by_clip.insert(id, own.to_vec());
        }
        for part in &state.parts[1..] {
            statistics.indices_by_clip.insert(part.get("clip")?, part.indices("all")?);
        }
        Ok(statistics)
    }
}

/// An iterative learner as a state and a step. Threads, streams, checkpoints and clusters all run
/// this one loop, which is what [`train`] does:
///
/// ```
/// # use sonodict_core::*;
/// # struct Count(Option<f64>);
/// # impl Save for Count {}
/// # impl Trainer<f32> for Count {
/// #     fn next_batch(&self) -> Option<Vec<usize>> { self.0.is_none().then(|| vec![0, 2]) }
/// #     fn statistics(&self, ids: &[usize], _: &Clips) -> Result<Statistics> {
/// #         Ok(Statistics::default().with_sum("clips", DMatrix::repeat(1, 1, ids.len() as f64)))
/// #     }
/// #     fn step(&mut self, all: Statistics, _: &Context) -> Result<()> { Ok(self.0 = Some(all.sum("clips")?[0])) }
/// #     fn progress(&self) -> (usize, usize) { (self.0.iter().len(), 1) }
/// # }
/// # let (mut trainer, data, ctx) = (Count(None), conformance::sample(4, 3, 2), Context::default());
/// while let Some(ids) = trainer.next_batch() {
///     let statistics = trainer.statistics(&ids, &*data.read(&ids)?)?;
///     trainer.step(statistics, &ctx)?;
/// }
/// assert_eq!(trainer.progress(), (1, 1));
/// # Ok::<(), Error>(())
/// ```
pub trait Trainer<T: Real>: Save + Send + Sync {
    /// The ids of the clips that the next step needs, or `None` when training is over. An id is a
    /// clip's index in the source that training started on.
    fn next_batch(&self) -> Option<Vec<usize>>;

    /// The statistics of `clips`, which are all or part of the next batch and have these `ids`.
    fn statistics(&self, ids: &[usize], clips: &Clips<T>) -> Result<Statistics>;

    /// Takes one step from the statistics of the whole batch.
    fn step(&mut self, statistics: Statistics, ctx: &Context) -> Result<()>;

    /// The steps taken, and the most that there will be.
    fn progress(&self) -> (usize, usize);

    /// A state whose restored trainer can compute [`statistics`](Self::statistics) for `ids` in the next
    /// batch. It may leave out what only [`step`](Self::step) needs, so that less crosses a network.
    fn save_for_statistics(&self, _ids: &[usize]) -> Result<State> {
        self.save()
    }
}

/// Runs `trainer` to its end on `data`. If `ctx` has checkpoints, it resumes from them and stores them.
pub fn train<T: Real, R: Trainer<T> + Restore>(
    mut trainer: R,
    data: &dyn Source<T>,
    ctx: &Context,
) -> Result<R> {
    let mut checkpoints = None;
    if let Some(store) = &ctx.checkpoints {
        let key = fingerprint(&trainer.save()?, data)?;
        if let Some(state) = store.load(key)? {
            trainer = R::restore(&state)?;
        }
        checkpoints = Some((store, key));
    }
    let mut batch = trainer.next_batch();
    while let Some(ids) = batch {
        trainer.step(data.statistics(&trainer, &ids, &ids)?, ctx)?;
        batch = trainer.next_batch();
        if let Some((store, key)) = checkpoints
            && (batch.is_none() || store.due())
        {
            store.store(key, &trainer.save()?)?;
        }
        let (done, total) = trainer.progress();
        ctx.progress(R::KIND, if batch.is_none() { total } else { done }, total)?;
    }
    Ok(trainer)
}

/// Covers the starting state and every clip, so that a checkpoint of another run is never taken.
fn fingerprint<T: Real>(start: &State, data: &dyn Source<T>) -> Result<u64> {
    fn add(state: &State, hasher: &mut DefaultHasher) {
        (&state.kind, &state.settings).hash(hasher);
        state.tensors.values().for_each(|tensor| hasher.write(tensor.values().as_bytes()));
        state.parts.iter().for_each(|part| add(part, hasher));
    }
    let mut hasher = DefaultHasher::new();
    add(start, &mut hasher);
    data.targets().map(|targets| targets.labels()).hash(&mut hasher);
    data.for_each_batch(|_, clips| {
        clips.lengths().for_each(|length| hasher.write_usize(length));
        hasher.write(bytemuck::cast_slice(clips.as_slice()));
        Ok(())
    })?;
    Ok(hasher.finish())
}
