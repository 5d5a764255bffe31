//! The mel spectrogram: triangular sums of a short-time power spectrum.

use super::bank::{Bank, Timing};
use super::plan::{Plan, check_grid, check_rate};
use super::tape::Tape;
use realfft::{FftNum, RealFftPlanner, RealToComplex};
use sonodict_core::{Axes, Error, Real, Result, check, limits};
use std::f64::consts::PI;
use std::ops::Range;
use std::sync::Arc;

/// The most points in a Fourier transform.
const LONGEST: usize = 1 << 22;

sonodict_core::parameters! {
    /// The mel spectrogram, as magnitudes.
    ///
    /// Each band is the root of a triangular sum of the power spectrum under a Hann window. The triangles
    /// are equally spaced on Slaney's mel scale and peak at 1, and the spectrum is scaled so that a unit
    /// cosine at the centre of a wide band reads 0.5 at every sample rate. A frame costs one Fourier
    /// transform.
    ///
    /// ```
    /// # use sonodict_tfr::Mel;
    /// let spectrogram = Mel::default().bands(40).plan(8000)?.transform(&[0.0f32; 8000])?;
    /// assert_eq!(spectrogram.shape(), (40, 50));
    /// # Ok::<(), sonodict_core::Error>(())
    /// ```
    pub struct Mel {
        /// The lower edge of the lowest band. Its key is `fmin`.
        #[serde(rename = "fmin")]
        fmin_hz: f64 = 0.0,
        /// The upper edge of the highest band. Its key is `fmax`.
        #[serde(rename = "fmax")]
        fmax_hz: f64 = 20000.0,
        /// The number of bands.
        bands: usize = 64,
        /// The time from one frame to the next. It need not be a whole number of samples.
        hop_seconds: f64 = 0.02,
        /// The length of the window, or two hops if there is none.
        window_seconds: Option<f64> = None,
        /// Whether to scale each clip to a peak of 1 first. That needs the whole clip, so streams refuse it.
        rescale: bool = false,
    }
}

/// Slaney's scale is linear up to 15 mel at 1 kHz, and then takes 27 mel for each factor of 6.4.
fn to_mel(hz: f64) -> f64 {
    if hz < 1000.0 { hz * 0.015 } else { 15.0 + 27.0 * (hz / 1000.0).log(6.4) }
}

fn to_hz(mel: f64) -> f64 {
    if mel < 15.0 { mel / 0.015 } else { 1000.0 * 6.4f64.powf((mel - 15.0) / 27.0) }
}

impl Mel {
    /// The hop and the bands' centre frequencies, which are the same for every sample rate.
    pub fn axes(&self) -> Result<Axes> {
        Ok(Axes::new(self.hop_seconds).with_frequencies_hz(self.edges_hz()?[1..=self.bands].to_vec()))
    }

    /// Prepares the transform of audio at `rate_hz`.
    pub fn plan<T: Real>(&self, rate_hz: u32) -> Result<Plan<T>> {
        let (edges, rate) = (self.edges_hz()?, check_rate(rate_hz)?);
        let window = (self.window_seconds.unwrap_or(2.0 * self.hop_seconds) * rate).round().max(2.0);
        // Padding gives even the narrowest triangle a bin on each slope.
        let padded = rate / (edges[1] - edges[0]).abs();
        for (key, points) in [("window-seconds", window), ("bands", padded)] {
            if points > LONGEST as f64 {
                let problem = format!("it needs Fourier transforms of over {LONGEST} points at {rate_hz} Hz");
                return Err(Error::setting(key, problem, "lower it"));
            }
        }
        let points = (window.max(padded) as usize).next_power_of_two();
        let bank: Box<dyn Bank<T>> = match size_of::<T>() {
            4 => Box::new(Triangles::new(single_fft(points), window as usize, &edges, rate)),
            _ => Box::new(Triangles::new(double_fft(points), window as usize, &edges, rate)),
        };
        Ok(Plan::new(
            self.hop_seconds,
            edges[1..=self.bands].to_vec(),
            rate_hz,
            self.rescale,
            vec![Some(bank)],
        ))
    }

    fn edges_hz(&self) -> Result<Vec<f64>> {
        check_grid(self.fmin_hz, 0.0, self.fmax_hz, self.hop_seconds)?;
        check::within("bands", self.bands, 1..=limits::BANDS)?;
        self.window_seconds.map_or(Ok(()), |seconds| check::positive("window-seconds", seconds))?;
        let low = to_mel(self.fmin_hz);
        let step = (to_mel(self.fmax_hz) - low) / (self.bands + 1) as f64;
        Ok((0..self.bands + 2).map(|edge| to_hz(low + step * edge as f64)).collect())
    }
}

// Not generic and never inlined, so that the Fourier transforms are compiled here and nowhere else.
#[inline(never)]
fn single_fft(points: usize) -> Arc<dyn RealToComplex<f32>> {
    RealFftPlanner::new().plan_fft_forward(points)
}

#[inline(never)]
fn double_fft(points: usize) -> Arc<dyn RealToComplex<f64>> {
    RealFftPlanner::new().plan_fft_forward(points)
}

struct Triangles<F> {
    fft: Arc<dyn RealToComplex<F>>,
    window: Vec<F>,
    /// Each band's first bin, and its weights from there on.
    bands: Vec<(usize, Vec<F>)>,
}

impl<F: Real + FftNum> Triangles<F> {
    fn new(fft: Arc<dyn RealToComplex<F>>, length: usize, edges_hz: &[f64], rate: f64) -> Self {
        let hann: Vec<f64> = (0..length).map(|n| (PI * n as f64 / length as f64).sin().powi(2)).collect();
        let scale = (fft.len() as f64 * hann.iter().map(|w| w * w).sum::<f64>()).sqrt().recip();
        let triangle = |edges: &[f64]| {
            let [low, centre, high] = [0, 1, 2].map(|edge| edges[edge] * fft.len() as f64 / rate);
            let [first, end] = [low, high].map(|edge| (edge.ceil() as usize).min(fft.complex_len()));
            let weight = |bin: f64| ((bin - low) / (centre - low)).min((high - bin) / (high - centre));
            (first, (first..end).map(|bin| F::of(weight(bin as f64))).collect())
        };
        let bands = edges_hz.windows(3).map(triangle).collect();
        Self { window: hann.iter().map(|w| F::of(w * scale)).collect(), bands, fft }
    }
}

impl<T: Real, F: Real + FftNum> Bank<T> for Triangles<F> {
    fn reach(&self) -> usize {
        self.window.len() / 2 + 2
    }

    fn run(&self) -> usize {
        32
    }

    fn analyse(&self, tape: &Tape<T>, timing: Timing, frames: Range<u64>, out: &mut [T], _: &mut Vec<T>) {
        let (mut signal, mut spectrum) = (self.fft.make_input_vec(), self.fft.make_output_vec());
        let mut scratch = self.fft.make_scratch_vec();
        for (frame, column) in frames.zip(out.chunks_exact_mut(self.bands.len())) {
            let samples = tape.since(timing.centre(frame) - self.window.len() as i64 / 2);
            for ((out, &weight), sample) in signal.iter_mut().zip(&self.window).zip(samples) {
                *out = weight * F::of(sample.as_f64());
            }
            signal[self.window.len()..].fill(F::zero());
            self.fft
                .process_with_scratch(&mut signal, &mut spectrum, &mut scratch)
                .expect("it made the buffers");
            for (out, (first, weights)) in column.iter_mut().zip(&self.bands) {
                let power =
                    spectrum[*first..].iter().zip(weights).map(|(bin, &weight)| weight * bin.norm_sqr());
                *out = T::of(power.fold(F::zero(), |sum, term| sum + term).as_f64());
            }
        }
    }
}
