//! The short-time Fourier transform, its inverse, and masks that take a part out of a sound.

mod frames;
mod masks;
#[cfg(test)]
mod tests;

pub use masks::SoftMasks;

use crate::front::{Fourier, check_rate};
use sonodict_core::nalgebra::Complex;
use sonodict_core::{Axes, DMatrix, DMatrixView, Error, Result, check};
use sonodict_kernels::dispatch;
use std::f64::consts::PI;
use std::ops::Range;

/// The windows that cover each sample.
const OVERLAP: usize = 4;
/// The frames that are transformed at a time.
const BLOCK: usize = 64;
/// The most points in a window.
const LONGEST: usize = 1 << 17;

sonodict_core::parameters! {
    optional_serde;
    /// The short-time Fourier transform, which unlike the front ends has an exact inverse.
    ///
    /// Frames lie a quarter of a Hann window apart, and frame `t` is centred `t` hops into the clip. A unit
    /// cosine at a bin's frequency reads 0.5. The inverse is the signal whose transform is nearest in squared
    /// error, as in Griffin and Lim (1984).
    ///
    /// ```
    /// # use sonodict_tfr::Stft;
    /// let samples: Vec<f32> = (0..8000).map(|n| (0.3 * n as f32).sin()).collect();
    /// let plan = Stft::default().plan(8000)?;
    /// let again = plan.inverse(plan.transform(&samples)?.as_view(), samples.len())?;
    /// assert!(samples.iter().zip(&again).all(|(a, b)| (a - b).abs() < 1e-5));
    /// # Ok::<(), sonodict_core::Error>(())
    /// ```
    pub struct Stft {
        /// The length of the window. It is rounded to a power of two of samples, from 16 to 131,072.
        window_seconds: f64 = 0.05,
    }
}

impl Stft {
    /// Prepares the transform of audio at `rate_hz`.
    pub fn plan(&self, rate_hz: u32) -> Result<StftPlan> {
        check::positive("window-seconds", self.window_seconds)?;
        let rate = check_rate(rate_hz)?;
        let points = ((self.window_seconds * rate).log2().round().exp2() as usize).clamp(16, LONGEST);
        let window = (0..points).map(|at| (PI * at as f64 / points as f64).sin().powi(2) as f32).collect();
        let frequencies_hz = (0..=points / 2).map(|bin| bin as f64 * rate / points as f64).collect();
        let axes = Axes::new((points / OVERLAP) as f64 / rate).with_frequencies_hz(frequencies_hz);
        Ok(StftPlan { fourier: Fourier::new(points), window, axes })
    }
}

/// An [`Stft`] for one sample rate. Its matrices are bins x frames, from 0 Hz to half the rate.
///
/// ```
/// # use sonodict_tfr::Stft;
/// let tone = |hz: f32| (0..8000).map(move |n| (std::f32::consts::TAU * hz * n as f32 / 8000.0).sin());
/// let mix: Vec<f32> = tone(200.0).zip(tone(3000.0)).map(|(low, high)| low + high).collect();
/// let plan = Stft::default().plan(8000)?;
/// let below_2_khz = plan.magnitudes(&mix)?.map_with_location(|bin, _, _| f32::from(bin < 128));
/// let low = plan.masked(&mix, below_2_khz.as_view())?;
/// assert!(low.iter().zip(tone(200.0)).skip(1000).take(6000).all(|(a, b)| (a - b).abs() < 0.01));
/// # Ok::<(), sonodict_core::Error>(())
/// ```
pub struct StftPlan {
    fourier: Fourier<f32>,
    window: Vec<f32>,
    axes: Axes,
}

impl std::fmt::Debug for StftPlan {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("StftPlan").field("points", &self.window.len()).finish_non_exhaustive()
    }
}

impl StftPlan {
    /// The hop and the bins' frequencies.
    pub fn axes(&self) -> &Axes {
        &self.axes
    }

    /// The complex spectrogram.
    pub fn transform(&self, samples: &[f32]) -> Result<DMatrix<Complex<f32>>> {
        self.map_spectra(samples, |value| value)
    }

    /// The magnitudes of [`transform`](Self::transform), in half of its memory.
    pub fn magnitudes(&self, samples: &[f32]) -> Result<DMatrix<f32>> {
        self.map_spectra(samples, |value| f64::from(value.re).hypot(value.im.into()) as f32)
    }

    /// The `length` samples whose transform is nearest to `spectrogram`.
    pub fn inverse(&self, spectrogram: DMatrixView<'_, Complex<f32>>, length: usize) -> Result<Vec<f32>> {
        self.check_shape("spectrogram", spectrogram.shape(), length)?;
        self.synthesise(length, &|frames| spectrogram.columns_range(frames).iter().copied().collect())
    }

    /// `samples` with each value of their transform multiplied by that of `mask`. Masks that add up to one give
    /// sounds that add up to `samples`.
    pub fn masked(&self, samples: &[f32], mask: DMatrixView<'_, f32>) -> Result<Vec<f32>> {
        self.check_shape("mask", mask.shape(), samples.len())?;
        self.weighted(samples, &|frame, gains| {
            gains.iter_mut().zip(mask.column(frame).iter()).for_each(|(gain, &value)| *gain = value)
        })
    }

    /// As [`masked`](Self::masked), for a mask on the bands and frames of any front end, which `axes` describes.
    /// The mask is interpolated linearly, and falls to zero one band beyond its lowest and its highest.
    pub fn masked_in_bands(
        &self,
        samples: &[f32],
        mask: DMatrixView<'_, f32>,
        axes: &Axes,
    ) -> Result<Vec<f32>> {
        let mask = masks::OnBands::new(mask, axes, &self.axes)?;
        self.weighted(samples, &|frame, gains| mask.fill(frame, gains))
    }

    fn hop(&self) -> usize {
        self.window.len() / OVERLAP
    }

    /// The last frame lies at the end of the clip or beyond, so no sample is left under the tails of windows alone.
    fn frames(&self, length: usize) -> usize {
        length.div_ceil(self.hop()) + 1
    }

    fn blocks(&self, length: usize) -> impl Iterator<Item = Range<usize>> {
        let frames = self.frames(length);
        (0..frames).step_by(BLOCK).map(move |first| first..frames.min(first + BLOCK))
    }

    fn check_shape(&self, name: &str, (rows, columns): (usize, usize), length: usize) -> Result<()> {
        let (bins, frames) = (self.fourier.bins(), self.frames(length));
        if (rows, columns) == (bins, frames) {
            return Ok(());
        }
        let problem =
            format!("the {name} is {rows} x {columns}, and {length} samples give {bins} x {frames}");
        Err(Error::data(problem, "make it with this plan, from a clip of that length"))
    }

    fn spectra(&self, samples: &[f32], frames: Range<usize>) -> Vec<Complex<f32>> {
        dispatch(frames::Analyse { plan: self, samples, frames })
    }

    fn map_spectra<V: sonodict_core::nalgebra::Scalar>(
        &self,
        samples: &[f32],
        map: impl Fn(Complex<f32>) -> V,
    ) -> Result<DMatrix<V>> {
        let (bins, frames) = (self.fourier.bins(), self.frames(samples.len()));
        check_samples(samples).and(check::size(bins, frames))?;
        let mut values = Vec::with_capacity(bins * frames);
        for frames in self.blocks(samples.len()) {
            values.extend(self.spectra(samples, frames).into_iter().map(&map));
        }
        Ok(DMatrix::from_vec(bins, frames, values))
    }

    /// `fill` writes the gain of each bin in a frame.
    fn weighted(&self, samples: &[f32], fill: &dyn Fn(usize, &mut [f32])) -> Result<Vec<f32>> {
        check_samples(samples)?;
        self.synthesise(samples.len(), &|frames| {
            let (mut spectra, mut gains) =
                (self.spectra(samples, frames.clone()), vec![0.0; self.fourier.bins()]);
            for (frame, spectrum) in frames.zip(spectra.chunks_exact_mut(gains.len())) {
                fill(frame, &mut gains);
                spectrum.iter_mut().zip(&gains).for_each(|(value, gain)| *value *= gain);
            }
            spectra
        })
    }

    /// Weighted overlap-add of the frames whose spectra `spectra` gives.
    fn synthesise(
        &self,
        length: usize,
        spectra: &dyn Fn(Range<usize>) -> Vec<Complex<f32>>,
    ) -> Result<Vec<f32>> {
        let (mut samples, hop, count) = (vec![0.0; length], self.hop(), self.frames(length));
        for frames in self.blocks(length) {
            let (first, spectra) = (frames.start, &spectra(frames));
            dispatch(frames::Synthesise { plan: self, spectra, first, out: &mut samples });
        }
        for (index, run) in samples.chunks_mut(hop).enumerate() {
            let covering = index.saturating_sub(OVERLAP / 2 - 1)..count.min(index + OVERLAP / 2 + 1);
            for (offset, sample) in run.iter_mut().enumerate() {
                let weight = |frame: usize| self.window[(index + OVERLAP / 2 - frame) * hop + offset].powi(2);
                *sample /= covering.clone().map(weight).sum::<f32>();
            }
        }
        let remedy = "give a finite mask or spectrogram, on the scale of the samples";
        check::finite(&samples, 1)
            .map_err(|_| Error::data("the samples that result are not finite", remedy))?;
        Ok(samples)
    }
}

fn check_samples(samples: &[f32]) -> Result<()> {
    // A frame's sum cannot overflow below this, as the window is scaled to a sum of one.
    const LOUDEST: f32 = 1e37;
    match samples.iter().position(|sample| !(-LOUDEST..=LOUDEST).contains(sample)) {
        Some(at) => {
            Err(Error::data(format!("sample {at} is {}", samples[at]), "give samples from about -1 to 1"))
        }
        None if samples.is_empty() => Err(Error::data("there are no samples", "give at least one")),
        None => Ok(()),
    }
}
