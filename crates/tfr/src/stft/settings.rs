//! The settings of the short-time Fourier transform, and its lengths at a sample rate.

use super::framing::Framing;
use super::plan::StftPlan;
use crate::audio::check_rate;
use crate::fourier::MOST_POINTS;
use crate::front::{Plan, Spectrum};
use crate::window::Window;
use sonodict_core::{Axes, Error, Real, Result, check, limits};

/// How many times finer the bins are made, where a front end has to read between them.
const OVERSAMPLING: f64 = 8.0;

sonodict_core::parameters! {
    optional_serde;
    /// The short-time Fourier transform, with complex values and an exact inverse.
    ///
    /// Frame `t` is centred `t` hops into the clip, which is silent before and after, and the window is
    /// centred in the transform's length. That is librosa's `stft` with its defaults, but for the scale (see
    /// [`normalize`](Self::normalize)) and for the count of frames: `n` samples give `ceil(n / hop) + 1`, so
    /// that the last samples never lie under the tail of one window alone. The inverse is the signal whose
    /// transform is nearest in squared error, as in Griffin and Lim (1984).
    ///
    /// ```
    /// use sonodict_tfr::{Stft, Window};
    ///
    /// let samples: Vec<f64> = (0..16_000).map(|n| (0.3 * f64::from(n)).sin()).collect();
    /// let stft = Stft::default().window(Window::Hamming).window_samples(400).hop_samples(160);
    /// let plan = stft.plan(16_000)?;
    /// let spectrogram = plan.transform(&samples)?;
    /// assert_eq!(spectrogram.shape(), (201, 101));
    /// let again = plan.inverse(spectrogram.as_view(), samples.len())?;
    /// assert!(samples.iter().zip(&again).all(|(a, b)| (a - b).abs() < 1e-12));
    /// # Ok::<(), sonodict_tfr::Error>(())
    /// ```
    pub struct Stft {
        /// The shape of the window.
        window: Window = Window::Hann,
        /// The length of the window. Without it, that of custom weights, or else `window_seconds` decides.
        #[builder(into)]
        window_samples: Option<usize> = None,
        /// The rough length of a window whose samples are not given. It is rounded to a power of two of
        /// samples, from 16 to 131,072.
        window_seconds: f64 = 0.05,
        /// The distance from one frame to the next, or a quarter of the window if there is none.
        #[builder(into)]
        hop_samples: Option<usize> = None,
        /// The length of the transform, to which frames are padded with zeros, or the window's if there is none.
        #[builder(into)]
        fft_samples: Option<usize> = None,
        /// Whether to divide by the window's sum, so that a unit cosine at a bin's frequency reads 0.5.
        /// Otherwise the values are librosa's.
        normalize: bool = true,
        /// The sample rate at which the lengths count. At any other they are scaled to last as long. With none,
        /// they count at the rate of the audio.
        #[builder(into)]
        rate_hz: Option<u32> = None,
    }
}

/// In samples.
struct Lengths {
    window: usize,
    hop: usize,
    fft: usize,
}

impl Stft {
    /// Prepares the transform of audio at `rate_hz`.
    pub fn plan<T: Real>(&self, rate_hz: u32) -> Result<StftPlan<T>> {
        let (own_rate, rate) = (self.own_rate(rate_hz)?, check_rate(rate_hz)?);
        let own = self.lengths(own_rate)?;
        let scaled =
            |samples: usize, least: usize| ((samples as f64 * rate / own_rate).round() as usize).max(least);
        let (window, hop, fft) = (scaled(own.window, 2), scaled(own.hop, 1), scaled(own.fft, 2));
        check::within("fft-samples", fft, window..=MOST_POINTS)?;
        let frequencies_hz = (0..=fft / 2).map(|bin| bin as f64 * rate / fft as f64).collect();
        let axes = Axes::new(hop as f64 / rate).with_frequencies_hz(frequencies_hz);
        Ok(StftPlan::new(Framing::new(&self.window.weights(window), hop, fft, self.normalize), axes))
    }

    /// Prepares the magnitudes of the transform as a front end, for audio at `rate_hz`.
    ///
    /// Like any [`Plan`], it has the same bands and hop at every sample rate, so that a model can take audio of
    /// any: the bins above 0 Hz and the hop that the transform has at [`rate_hz`](Self::rate_hz).
    pub fn front_end<T: Real>(&self, rate_hz: u32) -> Result<Plan<T>> {
        let (own_rate, rate) = (self.own_rate(rate_hz)?, check_rate(rate_hz)?);
        let own = self.lengths(own_rate)?;
        if !self.normalize {
            let problem = "a front end's values must not depend on the sample rate";
            return Err(Error::setting("normalize", problem, "set it to true"));
        }
        check::within("fft-samples", own.fft, 2..=2 * limits::BANDS)?;
        // A transform that lasts exactly as long has the same bins. Otherwise they are read between finer ones.
        let lasting = own.fft as f64 * rate / own_rate;
        let points = if lasting.fract() == 0.0 && lasting >= 2.0 {
            lasting as usize
        } else {
            ((OVERSAMPLING * lasting) as usize).next_power_of_two().max(2)
        };
        check::within("fft-samples", points, 2..=MOST_POINTS)?;
        let band = |bin: usize| {
            let at = bin as f64 * points as f64 / lasting;
            let weights = match at.fract() {
                _ if at > (points / 2) as f64 => Vec::new(),
                0.0 => vec![1.0],
                share => vec![1.0 - share, share],
            };
            ((at as usize).min(points / 2), weights)
        };
        let length = ((own.window as f64 * rate / own_rate).round() as usize).clamp(2, points);
        let weights = self.window.weights(length);
        let scale = weights.iter().sum::<f64>().recip();
        check::positive("window", scale)?;
        let spectrum = Spectrum::new(points, &weights, scale, (1..=own.fft / 2).map(band));
        let frequencies_hz = (1..=own.fft / 2).map(|bin| bin as f64 * own_rate / own.fft as f64).collect();
        Ok(Plan::new(
            own.hop as f64 / own_rate,
            frequencies_hz,
            rate_hz,
            false,
            vec![Some(Box::new(spectrum))],
        ))
    }

    /// The rate at which the lengths count, for audio at `rate_hz`.
    fn own_rate(&self, rate_hz: u32) -> Result<f64> {
        let rates = limits::LOWEST_RATE_HZ..=limits::HIGHEST_RATE_HZ;
        self.rate_hz.map_or(Ok(()), |own| check::within("rate-hz", own, rates))?;
        check_rate(self.rate_hz.unwrap_or(rate_hz))
    }

    fn lengths(&self, rate: f64) -> Result<Lengths> {
        self.window.check()?;
        check::positive("window-seconds", self.window_seconds)?;
        let window = match (&self.window, self.window_samples) {
            (Window::Custom(weights), Some(samples)) if samples != weights.len() => {
                let problem = format!("it is {samples}, and the window has {} weights", weights.len());
                return Err(Error::setting("window-samples", problem, "leave it out"));
            }
            (Window::Custom(weights), _) => weights.len(),
            (_, Some(samples)) => samples,
            (_, None) => ((self.window_seconds * rate).log2().round().exp2() as usize).clamp(16, 1 << 17),
        };
        let (hop, fft) =
            (self.hop_samples.unwrap_or((window / 4).max(1)), self.fft_samples.unwrap_or(window));
        check::within("window-samples", window, 2..=MOST_POINTS)?;
        check::within("hop-samples", hop, 1..=MOST_POINTS)?;
        check::within("fft-samples", fft, window..=MOST_POINTS)?;
        Ok(Lengths { window, hop, fft })
    }
}
