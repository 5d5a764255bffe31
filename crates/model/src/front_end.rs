//! The choice of spectrogram.

use serde::{Deserialize, Serialize};
use sonodict_core::{Axes, Clips, Error, Random, Result, limits};
use sonodict_tfr::{Cqt, Mel, Plan, Stft};

/// How audio becomes a spectrogram. Clips given as arrays are spectrograms already, and skip it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FrontEnd {
    /// The constant-Q transform.
    Cqt(Cqt),
    /// Mel bands.
    Mel(Mel),
    /// The magnitudes of a short-time Fourier transform, as [`Stft::front_end`] gives them.
    Stft(Stft),
}

impl Default for FrontEnd {
    fn default() -> Self {
        Self::Cqt(Cqt::default())
    }
}

impl From<Cqt> for FrontEnd {
    fn from(cqt: Cqt) -> Self {
        Self::Cqt(cqt)
    }
}

impl From<Mel> for FrontEnd {
    fn from(mel: Mel) -> Self {
        Self::Mel(mel)
    }
}

impl From<Stft> for FrontEnd {
    fn from(stft: Stft) -> Self {
        Self::Stft(stft)
    }
}

impl FrontEnd {
    /// Fixes the settings that follow the sample rate at their values for `rate_hz`: the top of mel bands that have
    /// no `fmax`, and the rate at which an STFT's lengths count. Training does so for its clips' median rate.
    ///
    /// Until then, mel bands end at 20 kHz and an STFT cannot be used.
    #[must_use]
    pub fn for_rate(self, rate_hz: u32) -> Self {
        match self {
            Self::Cqt(_) => self,
            Self::Mel(mel) => Self::Mel(mel.for_rate(rate_hz)),
            Self::Stft(stft) if stft.rate_hz.is_none() => Self::Stft(stft.rate_hz(rate_hz)),
            Self::Stft(_) => self,
        }
    }

    /// The hop and the band frequencies, which are the same for every sample rate.
    pub fn axes(&self) -> Result<Axes> {
        match self {
            Self::Cqt(cqt) => cqt.axes(),
            Self::Mel(mel) => mel.clone().for_rate(limits::HIGHEST_RATE_HZ).axes(),
            Self::Stft(stft) => Ok(stft.front_end::<f32>(own_rate_hz(stft)?)?.axes().clone()),
        }
    }

    /// The spectrogram of a stretch of white noise that fills every band, for augmentation to mix in.
    pub fn white_noise(&self) -> Result<Clips> {
        const FRAMES: f64 = 600.0;
        let (axes, mut random) = (self.axes()?, Random::new(0, 0));
        let top_hz = axes.frequencies_hz.as_ref().and_then(|bands| bands.last().copied()).unwrap_or(0.0);
        let rate_hz = ((2.5 * top_hz) as u32).clamp(limits::LOWEST_RATE_HZ, limits::HIGHEST_RATE_HZ);
        let count = ((FRAMES * axes.hop_seconds * f64::from(rate_hz)) as usize).clamp(1, 1 << 24);
        let samples = Vec::from_iter((0..count).map(|_| random.uniform::<f32>() - 0.5));
        Clips::single(self.plan(rate_hz)?.transform(&samples)?, axes)
    }

    /// Whether each clip is scaled to a peak of one.
    pub(crate) fn rescales(&self) -> bool {
        match self {
            Self::Cqt(cqt) => cqt.rescale,
            Self::Mel(mel) => mel.rescale,
            Self::Stft(_) => false,
        }
    }

    /// A plan that streams. It leaves rescaling to the caller, who may divide the magnitudes by the peak.
    pub(crate) fn plan(&self, rate_hz: u32) -> Result<Plan> {
        match self {
            Self::Cqt(cqt) => cqt.clone().rescale(false).plan(rate_hz),
            Self::Mel(mel) => mel.clone().for_rate(limits::HIGHEST_RATE_HZ).rescale(false).plan(rate_hz),
            Self::Stft(stft) => own_rate_hz(stft).and_then(|_| stft.front_end(rate_hz)),
        }
    }
}

fn own_rate_hz(stft: &Stft) -> Result<u32> {
    let problem = "an STFT's bins depend on the sample rate, which is not known yet";
    stft.rate_hz
        .ok_or_else(|| Error::setting("rate-hz", problem, "set it to the rate at which the lengths count"))
}
