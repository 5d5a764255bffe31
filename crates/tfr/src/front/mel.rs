//! The mel spectrogram: triangular sums of a short-time power spectrum.

use super::plan::{Plan, check_grid};
use super::spectrum::Spectrum;
use crate::audio::check_rate;
use crate::fourier::MOST_POINTS;
use crate::window::Window;
use sonodict_core::{Axes, Error, Real, Result, check, limits};

/// Where bands that follow the sample rate end at the latest.
const AUDIBLE_HZ: f64 = 20_000.0;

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
    /// let tone: Vec<f32> = (0..8000).map(|n| (n as f32 * 1000.0 / 8000.0 * std::f32::consts::TAU).cos()).collect();
    /// let plan = Mel::default().bands(40).plan(8000)?;
    /// let loudest = plan.transform(&tone)?.column(25).imax();
    /// assert!(plan.axes().frequencies_hz.as_ref().is_some_and(|hz| (hz[loudest] - 1000.0).abs() < 30.0));
    /// # Ok::<(), sonodict_tfr::Error>(())
    /// ```
    pub struct Mel {
        /// The lower edge of the lowest band. Its key is `fmin`.
        #[serde(rename = "fmin")]
        fmin_hz: f64 = 0.0,
        /// The upper edge of the highest band. With none, it is half the sample rate and at most 20 kHz, so that
        /// no band is empty. A value gives the same bands at every rate. Its key is `fmax`.
        #[serde(rename = "fmax")]
        #[builder(into)]
        fmax_hz: Option<f64> = None,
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
    /// The hop and the bands' centre frequencies, which are the same for every sample rate once
    /// [`fmax_hz`](Self::fmax_hz) is set. Without it, [`Plan::axes`] has them.
    pub fn axes(&self) -> Result<Axes> {
        Ok(Axes::new(self.hop_seconds).with_frequencies_hz(self.edges_hz()?[1..=self.bands].to_vec()))
    }

    /// These settings with the [`fmax_hz`](Self::fmax_hz) that they have at `rate_hz`, and so with those bands at every rate.
    #[must_use]
    pub fn for_rate(self, rate_hz: u32) -> Self {
        Self { fmax_hz: self.fmax_hz.or(Some(AUDIBLE_HZ.min(f64::from(rate_hz) / 2.0))), ..self }
    }

    /// Prepares the transform of audio at `rate_hz`.
    pub fn plan<T: Real>(&self, rate_hz: u32) -> Result<Plan<T>> {
        let rate = check_rate(rate_hz)?;
        let edges = self.clone().for_rate(rate_hz).edges_hz()?;
        let window = (self.window_seconds.unwrap_or(2.0 * self.hop_seconds) * rate).round().max(2.0);
        // Padding gives even the narrowest triangle a bin on each slope.
        let padded = rate / (edges[1] - edges[0]).abs();
        for (key, points) in [("window-seconds", window), ("bands", padded)] {
            if points > MOST_POINTS as f64 {
                let problem =
                    format!("it needs Fourier transforms of over {MOST_POINTS} points at {rate_hz} Hz");
                return Err(Error::setting(key, problem, "lower it"));
            }
        }
        let points = (window.max(padded) as usize).next_power_of_two();
        let hann = Window::Hann.weights(window as usize);
        let scale = (points as f64 * hann.iter().map(|weight| weight * weight).sum::<f64>()).sqrt().recip();
        let triangle = |edges: &[f64]| {
            let [low, centre, high] = [0, 1, 2].map(|edge| edges[edge] * points as f64 / rate);
            let [first, end] = [low, high].map(|edge| (edge.ceil() as usize).min(points / 2 + 1));
            let weight = |bin: f64| ((bin - low) / (centre - low)).min((high - bin) / (high - centre));
            (first, (first..end).map(|bin| weight(bin as f64)).collect())
        };
        let spectrum = Spectrum::new(points, &hann, scale, edges.windows(3).map(triangle));
        let centres_hz = edges[1..=self.bands].to_vec();
        Ok(Plan::new(self.hop_seconds, centres_hz, rate_hz, self.rescale, vec![Some(Box::new(spectrum))]))
    }

    fn edges_hz(&self) -> Result<Vec<f64>> {
        let fmax_hz = self.fmax_hz.ok_or_else(|| {
            let problem = "without it the bands depend on the sample rate";
            Error::setting("fmax", problem, "set it, or take the axes of a plan")
        })?;
        check_grid(self.fmin_hz, 0.0, fmax_hz, self.hop_seconds)?;
        check::within("bands", self.bands, 1..=limits::BANDS)?;
        self.window_seconds.map_or(Ok(()), |seconds| check::positive("window-seconds", seconds))?;
        let low = to_mel(self.fmin_hz);
        let step = (to_mel(fmax_hz) - low) / (self.bands + 1) as f64;
        Ok((0..self.bands + 2).map(|edge| to_hz(low + step * edge as f64)).collect())
    }
}
