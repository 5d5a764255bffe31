//! A front end that is ready for one sample rate.

use super::bank::Bank;
use super::decimate::Decimator;
use super::stream::{BLOCK, Stream};
use sonodict_core::{Axes, DMatrix, Error, Real, Result, check, limits};
use std::sync::Arc;

/// A [`Cqt`](crate::Cqt) or [`Mel`](crate::Mel) front end for one sample rate. Plan once, and share the
/// plan between clips and threads: a clone is cheap.
///
/// Frame `t` is centred `t` hops into the clip, and a clip of `n` samples has `ceil(n / hop)` frames.
/// The signal is taken to be silent before and after the clip.
///
/// ```
/// # use sonodict_tfr::Cqt;
/// let plan = Cqt::default().hop_seconds(0.1).plan::<f32>(8000)?;
/// assert_eq!(plan.transform(&[0.0; 8001])?.ncols(), 11);
/// # Ok::<(), sonodict_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Plan<T: Real = f32> {
    pub(super) parts: Arc<Parts<T>>,
}

pub(super) struct Parts<T> {
    axes: Axes,
    rate_hz: u32,
    rescale: bool,
    pub bands: usize,
    /// The hop in samples.
    pub hop: f64,
    pub decimator: Decimator<T>,
    /// What is computed at the full rate, at half of it, and so on.
    pub banks: Vec<Option<Box<dyn Bank<T>>>>,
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
    pub(super) fn new(
        hop_seconds: f64,
        frequencies_hz: Vec<f64>,
        rate_hz: u32,
        rescale: bool,
        banks: Vec<Option<Box<dyn Bank<T>>>>,
    ) -> Self {
        let (bands, hop) = (frequencies_hz.len(), hop_seconds * f64::from(rate_hz));
        let axes = Axes::new(hop_seconds).with_frequencies_hz(frequencies_hz);
        Self {
            parts: Arc::new(Parts { axes, rate_hz, rescale, bands, hop, decimator: Decimator::new(), banks }),
        }
    }

    /// The hop and the bands' frequencies.
    pub fn axes(&self) -> &Axes {
        &self.parts.axes
    }

    /// The sample rate that this plan is for.
    pub fn rate_hz(&self) -> u32 {
        self.parts.rate_hz
    }

    /// The magnitude spectrogram of a whole clip: bands x frames, lowest band first.
    pub fn transform(&self, samples: &[T]) -> Result<DMatrix<T>> {
        let mut stream = Stream::new(self.clone());
        let gain = if self.parts.rescale { rescaling(samples) } else { T::one() };
        stream.check_room(samples.len())?;
        // Each piece is checked just before it is used, so the clip is read from memory only once.
        samples.chunks(BLOCK).try_for_each(|piece| stream.feed(piece, gain))?;
        stream.finish()
    }

    /// Starts the transform of a clip that comes in pieces.
    pub fn stream(&self) -> Result<Stream<T>> {
        if self.parts.rescale {
            let problem = "rescaling needs the whole clip, which a stream never has";
            return Err(Error::setting("rescale", problem, "set it to false"));
        }
        Ok(Stream::new(self.clone()))
    }
}

/// The gain that gives `samples` a peak of one. Silence stays as it is.
fn rescaling<T: Real>(samples: &[T]) -> T {
    let peak = samples.iter().fold(T::zero(), |peak, sample| peak.max(sample.abs()));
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

pub(crate) fn check_rate(rate_hz: u32) -> Result<f64> {
    let (lowest, highest) = (limits::LOWEST_RATE_HZ, limits::HIGHEST_RATE_HZ);
    if (lowest..=highest).contains(&rate_hz) {
        return Ok(rate_hz.into());
    }
    let remedy = format!("resample to between {lowest} and {highest} Hz");
    Err(Error::data(format!("the sample rate of {rate_hz} Hz is out of range"), remedy))
}
