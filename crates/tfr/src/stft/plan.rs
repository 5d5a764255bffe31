//! The short-time Fourier transform of whole clips.

use super::filter::StftFilter;
use super::framing::{Framing, Workspace};
use super::inverse::InverseStftStream;
use super::masks::OnBands;
use super::stream::StftStream;
use crate::audio::{check_length, check_samples, check_synthesised};
use realfft::num_complex::Complex;
use sonodict_core::{Axes, DMatrix, DMatrixView, Error, Real, Result, check};
use sonodict_kernels::vectorized;
use std::sync::Arc;

/// An [`Stft`](crate::Stft) for one sample rate. Its matrices are bins x frames, from 0 Hz to half the rate.
///
/// ```
/// # use sonodict_tfr::Stft;
/// let tone = |hz: f32| (0..8000).map(move |n| (std::f32::consts::TAU * hz * n as f32 / 8000.0).sin());
/// let mix: Vec<f32> = tone(200.0).zip(tone(3000.0)).map(|(low, high)| low + high).collect();
/// let plan = Stft::default().plan(8000)?;
/// let below_2_khz = plan.magnitudes(&mix)?.map_with_location(|bin, _, _| f32::from(bin < 128));
/// let low = plan.masked(&mix, below_2_khz.as_view())?;
/// assert!(low.iter().zip(tone(200.0)).skip(1000).take(6000).all(|(a, b)| (a - b).abs() < 0.01));
/// # Ok::<(), sonodict_tfr::Error>(())
/// ```
#[derive(Clone)]
pub struct StftPlan<T: Real = f32> {
    framing: Arc<Framing<T>>,
    axes: Axes,
}

impl<T: Real> std::fmt::Debug for StftPlan<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("StftPlan")
            .field("window_samples", &self.window_samples())
            .field("hop_samples", &self.hop_samples())
            .field("bins", &self.bins())
            .finish_non_exhaustive()
    }
}

impl<T: Real> StftPlan<T> {
    pub(super) fn new(framing: Framing<T>, axes: Axes) -> Self {
        Self { framing: Arc::new(framing), axes }
    }

    /// The hop and the bins' frequencies.
    pub fn axes(&self) -> &Axes {
        &self.axes
    }

    /// The number of values in a spectrum.
    pub fn bins(&self) -> usize {
        self.framing.bins()
    }

    /// The length of the window.
    pub fn window_samples(&self) -> usize {
        self.framing.window()
    }

    /// The distance from one frame to the next.
    pub fn hop_samples(&self) -> usize {
        self.framing.hop
    }

    /// The complex spectrogram.
    pub fn transform(&self, samples: &[T]) -> Result<DMatrix<Complex<T>>> {
        let (bins, frames) = self.shape_of(samples)?;
        let (mut values, mut work) = (Vec::with_capacity(bins * frames), self.framing.workspace());
        for frame in 0..frames {
            values.resize((frame + 1) * bins, Complex::default());
            self.analyse(samples, frame, &mut work, &mut values[frame * bins..]);
        }
        Ok(DMatrix::from_vec(bins, frames, values))
    }

    /// The magnitudes of [`transform`](Self::transform), in half of its memory.
    pub fn magnitudes(&self, samples: &[T]) -> Result<DMatrix<T>> {
        let (bins, frames) = self.shape_of(samples)?;
        let (mut values, mut work) = (vec![T::zero(); bins * frames], self.framing.workspace());
        let mut spectrum = vec![Complex::default(); bins];
        // No square of a single overflows or vanishes in double precision.
        let magnitude =
            |value: &Complex<T>| T::of(Complex::new(value.re.as_f64(), value.im.as_f64()).norm_sqr().sqrt());
        for (frame, column) in values.chunks_exact_mut(bins).enumerate() {
            self.analyse(samples, frame, &mut work, &mut spectrum);
            vectorized!(|| column.iter_mut().zip(&spectrum).for_each(|(out, value)| *out = magnitude(value)));
        }
        Ok(DMatrix::from_vec(bins, frames, values))
    }

    /// The `length` samples whose transform is nearest to `spectrogram`. Windows that miss some samples, as
    /// Hann windows a whole window apart do, are refused.
    pub fn inverse(&self, spectrogram: DMatrixView<'_, Complex<T>>, length: usize) -> Result<Vec<T>> {
        self.check_shape("spectrogram", spectrogram.shape(), length)?;
        self.synthesise(length, &mut |frame, spectrum| {
            spectrum.copy_from_slice(spectrogram.column(frame).as_slice())
        })
    }

    /// `samples` with each value of their transform multiplied by that of `mask`. Masks that add up to one give
    /// sounds that add up to `samples`.
    pub fn masked(&self, samples: &[T], mask: DMatrixView<'_, T>) -> Result<Vec<T>> {
        self.check_shape("mask", mask.shape(), samples.len())?;
        self.weighted(samples, &|frame, gains| gains.copy_from_slice(mask.column(frame).as_slice()))
    }

    /// As [`masked`](Self::masked), for a mask on the bands and frames of any front end, which `axes` describes.
    /// The mask is interpolated linearly, and falls to zero one band beyond its lowest and its highest.
    pub fn masked_in_bands(&self, samples: &[T], mask: DMatrixView<'_, T>, axes: &Axes) -> Result<Vec<T>> {
        let mask = OnBands::new(mask, axes, &self.axes)?;
        self.weighted(samples, &|frame, gains| mask.fill(frame, gains))
    }

    /// Starts the transform of a signal that comes in blocks.
    pub fn stream(&self) -> StftStream<T> {
        StftStream::new(self.framing.clone())
    }

    /// Starts the inverse of spectra that come one by one.
    pub fn inverse_stream(&self) -> Result<InverseStftStream<T>> {
        InverseStftStream::new(self.framing.clone())
    }

    /// Starts both, for a live signal whose spectra are to be changed.
    pub fn filter(&self) -> Result<StftFilter<T>> {
        Ok(StftFilter::new(self.stream(), self.inverse_stream()?, self.window_samples(), self.hop_samples()))
    }

    /// Checks `samples`, and gives the shape of their spectrogram.
    fn shape_of(&self, samples: &[T]) -> Result<(usize, usize)> {
        let frames = self.framing.frames(samples.len() as u64) as usize;
        check_length(samples.len() as u64)?;
        check::size(2 * self.bins(), frames)?;
        check_samples(samples, T::one(), 0)?;
        Ok((self.bins(), frames))
    }

    fn check_shape(&self, name: &str, (rows, columns): (usize, usize), length: usize) -> Result<()> {
        let (bins, frames) = (self.bins(), self.framing.frames(length as u64));
        if (rows, columns as u64) == (bins, frames) {
            return Ok(());
        }
        let problem =
            format!("the {name} is {rows} x {columns}, and {length} samples give {bins} x {frames}");
        Err(Error::shape(problem, "make it with this plan, from a clip of that length"))
    }

    fn analyse(&self, samples: &[T], frame: usize, work: &mut Workspace<T>, spectrum: &mut [Complex<T>]) {
        let (centre, lead) = (frame * self.framing.hop, self.framing.lead);
        let [start, end] = [centre.saturating_sub(lead), centre + self.window_samples() - lead]
            .map(|edge| edge.min(samples.len()));
        self.framing.analyse(lead.saturating_sub(centre), &samples[start..end], work, spectrum);
    }

    /// `samples` under the gain of each bin, which `fill` writes for a frame.
    fn weighted(&self, samples: &[T], fill: &dyn Fn(usize, &mut [T])) -> Result<Vec<T>> {
        check_length(samples.len() as u64)?;
        check_samples(samples, T::one(), 0)?;
        let (mut gains, mut work) = (vec![T::zero(); self.bins()], self.framing.workspace());
        self.synthesise(samples.len(), &mut |frame, spectrum| {
            self.analyse(samples, frame, &mut work, spectrum);
            fill(frame, &mut gains);
            spectrum.iter_mut().zip(&gains).for_each(|(value, &gain)| *value = value.scale(gain));
        })
    }

    /// The `length` samples of the spectra that `fill` writes, frame after frame.
    fn synthesise(&self, length: usize, fill: &mut dyn FnMut(usize, &mut [Complex<T>])) -> Result<Vec<T>> {
        let (mut stream, mut spectrum) = (self.inverse_stream()?, vec![Complex::default(); self.bins()]);
        let mut samples = Vec::with_capacity(length + 2 * self.hop_samples());
        for frame in 0..self.framing.frames(length as u64) as usize {
            fill(frame, &mut spectrum);
            samples.extend_from_slice(stream.process(&spectrum)?);
        }
        samples.extend_from_slice(stream.flush());
        samples.truncate(length);
        check_synthesised(&samples).map(|()| samples)
    }
}
