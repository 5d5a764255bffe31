use crate::clips::Clips;
use crate::context::Context;
use crate::error::Result;
use crate::save::Save;
#[cfg(feature = "serde")]
use crate::state::State;
use crate::statistics::Statistics;
use sonodict_kernels::Real;

/// An iterative learner as a state and a step. Threads, streams, checkpoints and clusters all run
/// this one loop, which is what [`train`](crate::train) does:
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
    #[cfg(feature = "serde")]
    fn save_for_statistics(&self, _ids: &[usize]) -> Result<State> {
        self.save()
    }
}
