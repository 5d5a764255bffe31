//! The settings of the constant-Q transform, and the rate at which each band is computed.

use super::bank::Bank;
use super::correlate::Band;
use super::decimate::PASSBAND;
use super::octave::{CqtMode, Octave};
use super::plan::{Plan, check_grid};
use crate::audio::check_rate;
use sonodict_core::{Axes, Real, Result, check};

/// With variable Q, the rate is not halved to where the longest window has fewer samples than this. The filters
/// that halve it would delay the signal by more than the windows do.
const FEWEST_TAPS: f64 = 128.0;

sonodict_core::parameters! {
    optional_serde;
    /// The constant-Q transform: magnitudes in bands that are equally spaced in pitch.
    ///
    /// Band `k` lies at `f = fmin 2^(k / b)`, for `b` bands an octave. It correlates the signal with
    /// `exp(2 pi i f t)` under a Hamming window of unit sum and `Q = q_scale / (2^(1 / b) - 1)` periods,
    /// so a unit cosine reads 0.5 in every band and at every sample rate. Bands from the Nyquist frequency
    /// up read zero. The rate is halved each octave, so the cost is linear in the samples and hardly
    /// depends on `fmin`. The definition is that of Brown (1991). For complex values and an inverse, see
    /// [`InvertibleCqt`](crate::InvertibleCqt).
    ///
    /// ```
    /// # use sonodict_tfr::Cqt;
    /// let tone: Vec<f32> = (0..16000).map(|n| (n as f32 * 440.0 / 16000.0 * std::f32::consts::TAU).cos()).collect();
    /// let spectrogram = Cqt::default().fmin_hz(220.0).plan(16000)?.transform(&tone)?;
    /// assert!((spectrogram[(12, 25)] - 0.5).abs() < 0.01);
    /// # Ok::<(), sonodict_tfr::Error>(())
    /// ```
    pub struct Cqt {
        /// The frequency of the lowest band. Its key is `fmin`.
        #[serde(rename = "fmin")]
        fmin_hz: f64 = 27.5,
        /// The frequency that all bands lie below. Its key is `fmax`.
        #[serde(rename = "fmax")]
        fmax_hz: f64 = 20000.0,
        /// The number of bands in an octave.
        bands_per_octave: usize = 12,
        /// The time from one frame to the next. It need not be a whole number of samples.
        hop_seconds: f64 = 0.02,
        /// The length of the windows. At 2, a band's main lobe ends at its neighbours' centres; less
        /// trades resolution in frequency for resolution in time.
        q_scale: f64 = 2.0,
        /// Makes Q variable: a window lasts `q_scale / ((2^(1 / b) - 1) f + offset)` seconds. It is the `gamma` of
        /// librosa's `vqt`. Low bands become wider and far shorter, which cuts a stream's delay. Its key is
        /// `bandwidth-offset`.
        #[serde(rename = "bandwidth-offset")]
        bandwidth_offset_hz: f64 = 0.0,
        /// How a frame stands for its hop.
        mode: CqtMode = CqtMode::Point,
        /// Whether to scale each clip to a peak of 1 first. That needs the whole clip, so streams refuse it.
        rescale: bool = false,
    }
}

impl Cqt {
    /// The hop and the bands' frequencies, which are the same for every sample rate.
    pub fn axes(&self) -> Result<Axes> {
        Ok(Axes::new(self.hop_seconds).with_frequencies_hz(self.frequencies_hz()?))
    }

    /// Prepares the transform of audio at `rate_hz`.
    pub fn plan<T: Real>(&self, rate_hz: u32) -> Result<Plan<T>> {
        let frequencies = self.frequencies_hz()?;
        let mut rate = check_rate(rate_hz)?;
        let spacing = (1.0 / self.bands_per_octave as f64).exp2() - 1.0;
        let cycles = |hz: f64| self.q_scale / (spacing + self.bandwidth_offset_hz / hz);
        let lowest_rate = if self.bandwidth_offset_hz > 0.0 {
            FEWEST_TAPS * self.fmin_hz / cycles(self.fmin_hz)
        } else {
            0.0
        };
        let mut banks = Vec::new();
        let mut end = frequencies.partition_point(|&hz| hz < rate / 2.0);
        while end > 0 {
            // A band moves to half the rate if its whole main lobe survives the halving.
            let survives = |&hz: &f64| hz * (1.0 + 2.0 / cycles(hz)) <= PASSBAND * rate / 2.0;
            let first = if rate / 2.0 < lowest_rate { 0 } else { frequencies.partition_point(survives) };
            let band = |&hz: &f64| Band { frequency: hz / rate, length: cycles(hz) / (hz / rate) };
            let own: Vec<Band> = frequencies[first..end].iter().map(band).collect();
            let octave = || Octave::new(first, &own, self.hop_seconds * rate, self.mode);
            banks.push((first < end).then(|| Box::new(octave()) as Box<dyn Bank<T>>));
            (end, rate) = (first, rate / 2.0);
        }
        Ok(Plan::new(self.hop_seconds, frequencies, rate_hz, self.rescale, banks))
    }

    fn frequencies_hz(&self) -> Result<Vec<f64>> {
        check_grid(self.fmin_hz, 0.1, self.fmax_hz, self.hop_seconds)?;
        check::within("bands-per-octave", self.bands_per_octave, 1..=120)?;
        check::within("q-scale", self.q_scale, 0.25..=8.0)?;
        check::within("bandwidth-offset", self.bandwidth_offset_hz, 0.0..=1000.0)?;
        let per_octave = self.bands_per_octave as f64;
        // The slack keeps an `fmax` that lies on the grid from gaining a band by rounding.
        let bands = (per_octave * (self.fmax_hz / self.fmin_hz).log2() - 1e-9).ceil().max(1.0) as usize;
        Ok((0..bands).map(|band| self.fmin_hz * (band as f64 / per_octave).exp2()).collect())
    }
}
