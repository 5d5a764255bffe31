//! The mel spectrogram: triangular sums of a short-time power spectrum.

use super::bank::{Bank, Timing};
use super::fourier::Fourier;
use super::plan::{Plan, check_grid, check_rate};
use super::tape::Tape;
use sonodict_core::{Axes, Error, Real, Result, check, limits};
use sonodict_kernels::{Simd, Vector, WithSimd, dispatch, pulp::Scalar};
use std::f64::consts::PI;
use std::ops::Range;

/// The most points in a Fourier transform.
const LONGEST: usize = 1 << 22;
/// Past this many bins, a frame for each vector lane would take too much memory.
const MOST_BINS_IN_LANES: usize = 1 << 17;

sonodict_core::parameters! {
    optional_serde;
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
        let bank: Box<dyn Bank<T>> = Box::new(Triangles::new(points, window as usize, &edges, rate));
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

struct Triangles<T> {
    fourier: Fourier<T>,
    window: Vec<T>,
    /// Each band's first bin, and its weights from there on.
    bands: Vec<(usize, Vec<T>)>,
}

impl<T: Real> Triangles<T> {
    fn new(points: usize, length: usize, edges_hz: &[f64], rate: f64) -> Self {
        let fourier = Fourier::new(points);
        let hann: Vec<f64> = (0..length).map(|n| (PI * n as f64 / length as f64).sin().powi(2)).collect();
        let scale = (points as f64 * hann.iter().map(|w| w * w).sum::<f64>()).sqrt().recip();
        let triangle = |edges: &[f64]| {
            let [low, centre, high] = [0, 1, 2].map(|edge| edges[edge] * points as f64 / rate);
            let [first, end] = [low, high].map(|edge| (edge.ceil() as usize).min(fourier.bins()));
            let weight = |bin: f64| ((bin - low) / (centre - low)).min((high - bin) / (high - centre));
            (first, (first..end).map(|bin| T::of(weight(bin as f64))).collect())
        };
        let bands = edges_hz.windows(3).map(triangle).collect();
        Self { window: hann.iter().map(|w| T::of(w * scale)).collect(), bands, fourier }
    }
}

impl<T: Real> Bank<T> for Triangles<T> {
    fn reach(&self) -> usize {
        self.window.len() / 2 + 2
    }

    fn run(&self) -> usize {
        32
    }

    fn analyse(&self, tape: &Tape<T>, timing: Timing, frames: Range<u64>, out: &mut [T], _: &mut Vec<T>) {
        let length = self.window.len();
        let samples = |frame| &tape.since(timing.centre(frame) - length as i64 / 2)[..length];
        let run = Run { triangles: self, frames: frames.map(samples).collect(), out };
        if self.fourier.bins() > MOST_BINS_IN_LANES { Scalar.vectorize(run) } else { dispatch(run) }
    }
}

struct Run<'a, T> {
    triangles: &'a Triangles<T>,
    frames: Vec<&'a [T]>,
    out: &'a mut [T],
}

impl<T: Real> WithSimd for Run<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Triangles { fourier, window, bands } = self.triangles;
        let (lanes, zero) = (Vector::<T, S>::LANES, Vector::splat(simd, T::zero()));
        let (mut values, mut work) = (vec![zero; 2 * (fourier.bins() - 1)], Vec::new());
        for (frames, out) in self.frames.chunks(lanes).zip(self.out.chunks_mut(lanes * bands.len())) {
            // Spare lanes repeat the last frame.
            let frames: [_; 16] =
                std::array::from_fn(|lane| &frames[lane.min(frames.len() - 1)][..window.len()]);
            let mut across = [T::zero(); 16];
            for (index, (value, &weight)) in values.iter_mut().zip(window).enumerate() {
                across[..lanes].iter_mut().zip(frames).for_each(|(sample, frame)| *sample = frame[index]);
                *value = Vector::load(simd, &across) * Vector::splat(simd, weight);
            }
            values[window.len()..].fill(zero);
            fourier.power(simd, &mut values, &mut work);
            for (band, (first, weights)) in bands.iter().enumerate() {
                let mut sum = zero;
                for (power, &weight) in values[*first..].iter().zip(weights) {
                    sum = power.mul_add(Vector::splat(simd, weight), sum);
                }
                sum.store(&mut across);
                out.chunks_exact_mut(bands.len()).zip(across).for_each(|(column, sum)| column[band] = sum);
            }
        }
    }
}
