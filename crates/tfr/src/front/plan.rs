//! A front end that is ready for one sample rate.

use super::bank::Bank;
use super::cascade::Cascade;
use super::decimate::Decimator;
use super::stream::Stream;
use sonodict_core::{Axes, DMatrix, Error, Real, Result, check, limits};
use sonodict_kernels::{peak, vectorized};
use std::sync::Arc;

/// A [`Cqt`](crate::Cqt), [`Mel`](crate::Mel) or [STFT](crate::Stft::front_end) front end for one sample rate.
/// Plan once, and share the plan between clips and threads: a clone is cheap.
///
/// Frame `t` is centred `t` hops into the clip, and a clip of `n` samples has `ceil(n / hop)` frames.
/// The signal is taken to be silent before and after the clip.
///
/// ```
/// # use sonodict_tfr::Cqt;
/// let plan = Cqt::default().hop_seconds(0.1).plan::<f32>(8000)?;
/// assert_eq!(plan.transform(&[0.0; 8001])?.ncols(), 11);
/// # Ok::<(), sonodict_tfr::Error>(())
/// ```
#[derive(Clone)]
pub struct Plan<T: Real = f32> {
    axes: Arc<Axes>,
    rate_hz: u32,
    rescale: bool,
    cascade: Arc<Cascade<T>>,
}

impl<T: Real> std::fmt::Debug for Plan<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Plan")
            .field("rate_hz", &self.rate_hz())
            .field("axes", self.axes())
            .finish_non_exhaustive()
    }
}

impl<T: Real> Plan<T> {
    pub(crate) fn new(
        hop_seconds: f64,
        frequencies_hz: Vec<f64>,
        rate_hz: u32,
        rescale: bool,
        banks: Vec<Option<Box<dyn Bank<T>>>>,
    ) -> Self {
        let (bands, hop) = (frequencies_hz.len(), hop_seconds * f64::from(rate_hz));
        let axes = Axes::new(hop_seconds).with_frequencies_hz(frequencies_hz);
        let cascade = Arc::new(Cascade { bands, hop, decimator: Decimator::new(), banks });
        Self { axes: Arc::new(axes), rate_hz, rescale, cascade }
    }

    /// The hop and the bands' frequencies.
    pub fn axes(&self) -> &Axes {
        &self.axes
    }

    /// The sample rate that this plan is for.
    pub fn rate_hz(&self) -> u32 {
        self.rate_hz
    }

    /// The magnitude spectrogram of a whole clip: bands x frames, lowest band first.
    pub fn transform(&self, samples: &[T]) -> Result<DMatrix<T>> {
        let gain = if self.rescale { rescaling(samples) } else { T::one() };
        Stream::transform(self.cascade.clone(), samples, gain)
    }

    /// Starts the transform of a signal that comes in blocks, and sets aside all the memory that it will need.
    pub fn stream(&self) -> Result<Stream<T>> {
        if self.rescale {
            let problem = "rescaling needs the whole clip, which a stream never has";
            return Err(Error::setting("rescale", problem, "set it to false"));
        }
        Stream::preallocated(self.cascade.clone())
    }
}

/// The gain that gives `samples` a peak of one. Silence stays as it is.
fn rescaling<T: Real>(samples: &[T]) -> T {
    let peak = vectorized!(|| peak(samples));
    if peak.is_normal() { peak.recip() } else { T::one() }
}

/// Checks the settings that all front ends have.
pub(super) fn check_grid(fmin_hz: f64, lowest_hz: f64, fmax_hz: f64, hop_seconds: f64) -> Result<()> {
    let range = lowest_hz..=f64::from(limits::HIGHEST_RATE_HZ) / 2.0;
    check::within("fmin", fmin_hz, range.clone())?;
    check::within("fmax", fmax_hz, range)?;
    if fmin_hz >= fmax_hz {
        let problem = format!("{fmin_hz} Hz is not below fmax, which is {fmax_hz} Hz");
        return Err(Error::setting("fmin", problem, "lower it, or raise `fmax`"));
    }
    check::within("hop-seconds", hop_seconds, 0.0001..=10.0)
}
