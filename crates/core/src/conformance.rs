//! The checks that every stage, featurizer and classifier must pass, ours or yours.
//!
//! A fitted value conforms when it
//! - gives the same bits on a rerun, on any number of threads and after saving and restoring;
//! - gives each clip the same result, to rounding, alone as in a batch;
//! - takes digital silence and a clip of one frame, and does not panic on the wrong number of rows.
//!
//! ```
//! use sonodict_core::{Piece, Pool, Registry, conformance};
//!
//! let mut registry = Registry::<f32>::empty();
//! registry.featurizer::<Pool>();
//! let data = conformance::sample(12, 9, 3);
//! conformance::check(&Piece::featurizer(Pool::default()), data.clips(), &registry)?;
//! # Ok::<(), sonodict_core::Error>(())
//! ```

use crate::clips::{Axes, Clips};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::fit::Fit;
use crate::piece::Piece;
use crate::registry::Registry;
use crate::roles::Stage;
use crate::save::Save;
use crate::source::{Labelled, Source};
use crate::targets::Targets;
use nalgebra::DMatrix;
use sonodict_kernels::{Random, Real};

/// Nonnegative clips of 20 to 26 frames, whose class shows in which rows are loud. Each count is
/// raised to at least one.
pub fn sample<T: Real>(rows: usize, clips: usize, classes: usize) -> Labelled<Clips<T>> {
    let (rows, clips, classes) = (rows.max(1), clips.max(1), classes.clamp(1, crate::limits::CLASSES));
    let mut random = Random::new(0, 0);
    let mut clip = |index: usize| {
        DMatrix::from_fn(rows, 20 + index % 7, |row, frame| {
            let loud = row % classes == index % classes && !(frame + index).is_multiple_of(4);
            T::of(f64::from(u8::from(loud)) + 0.3 * random.uniform::<f64>())
        })
    };
    let matrices: Vec<_> = (0..clips).map(&mut clip).collect();
    let labelled = || {
        let targets = Targets::new((0..clips).map(|index| index % classes).collect(), classes)?;
        Labelled::new(Clips::from_matrices(&matrices, Axes::default())?, targets)
    };
    labelled().expect("the sample is finite, not empty and labelled in range")
}

/// Checks a fitted value on `clips`. `registry` must know its type.
pub fn check<T: Real>(piece: &Piece<T>, clips: &Clips<T>, registry: &Registry<T>) -> Result<()> {
    let expected = on_threads(1, || piece.transform(clips))?;
    require(piece.transform(clips)? == expected, "a rerun gives another result")?;
    require(on_threads(3, || piece.transform(clips))? == expected, "the result depends on the thread count")?;
    require(registry.restore(&piece.save()?)?.transform(clips)? == expected, "a restored copy differs")?;

    let scale = expected.as_slice().iter().fold(T::zero(), |largest, value| largest.max(value.abs()));
    let rounding = T::epsilon().sqrt() * T::of(3.0) * scale;
    for index in 0..clips.len() {
        let alone = piece.transform(&clips.select(&[index])?)?;
        let (alone, together) = (alone.as_slice(), expected.clip_slice(index));
        let close = alone.iter().zip(together).all(|(&a, &b)| (a - b).abs() <= rounding);
        require(close && alone.len() == together.len(), "a clip's result depends on its batch")?;
    }

    // `Clips` holds only finite values, so succeeding is the check.
    for odd in [clips.clip(0).map(|_| T::zero()), clips.clip(0).columns(0, 1).into_owned()] {
        let result = piece.transform(&Clips::single(odd, clips.axes().clone())?)?;
        require(result.rows() == expected.rows(), "the number of outputs depends on the clip")?;
    }
    let taller = DMatrix::from_element(clips.rows() + 1, 3, T::one());
    let _either_outcome = piece.transform(&Clips::single(taller, Axes::new(clips.axes().hop_seconds))?);

    if let Piece::Classifier(_) = piece {
        let sums_to_one = |clip| (expected.clip(clip).sum().as_f64() - 1.0).abs() < 1e-4;
        let valid = (0..clips.len()).all(sums_to_one) && expected.as_slice().iter().all(|&p| p >= T::zero());
        require(valid, "its outputs are not probabilities")?;
    }
    Ok(())
}

/// Fits `settings` on one thread and on three, requires the same model, and runs [`check`] on it.
/// `role` is [`Piece::stage`], [`Piece::featurizer`] or [`Piece::classifier`].
pub fn check_learner<T: Real, F: Fit<T>>(
    settings: &F,
    role: fn(F::Model) -> Piece<T>,
    data: &dyn Source<T>,
    registry: &Registry<T>,
) -> Result<()> {
    let fit = |threads| on_threads(threads, || Ok(role(settings.fit(data, &Context::default())?.model)));
    let piece = fit(1)?;
    require(piece.save()? == fit(3)?.save()?, "the fitted model depends on the thread count")?;
    check(&piece, &*data.read_all()?, registry)
}

#[cfg(not(feature = "threads"))]
fn on_threads<V>(_: usize, work: impl FnOnce() -> Result<V>) -> Result<V> {
    work()
}

#[cfg(feature = "threads")]
fn on_threads<V: Send>(threads: usize, work: impl FnOnce() -> Result<V> + Send) -> Result<V> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|cause| Error::data(cause, "allow the process more threads"))?.install(work)
}

fn require(holds: bool, fault: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::data(format!("not conforming: {fault}"), "see `conformance`")) }
}
