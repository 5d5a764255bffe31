//! The choice of spectrogram.

use serde::{Deserialize, Serialize};
use sonodict_core::{Axes, Clips, Random, Result, limits};
use sonodict_tfr::{Cqt, Mel, Plan};

/// How audio becomes a spectrogram. Clips given as arrays are spectrograms already, and skip it.
///
/// ```
/// use sonodict_model::FrontEnd;
/// use sonodict_tfr::Cqt;
///
/// let front_end = FrontEnd::from(Cqt::default().hop_seconds(0.05));
/// assert_eq!(front_end.axes()?.hop_seconds, 0.05);
/// # Ok::<(), sonodict_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FrontEnd {
    /// The constant-Q transform.
    Cqt(Cqt),
    /// Mel bands.
    Mel(Mel),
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

impl FrontEnd {
    /// The hop and the band frequencies, which are the same for every sample rate.
    pub fn axes(&self) -> Result<Axes> {
        match self {
            Self::Cqt(cqt) => cqt.axes(),
            Self::Mel(mel) => mel.axes(),
        }
    }

    /// The spectrogram of a stretch of white noise that fills every band.
    #[doc(hidden)]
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
        }
    }

    /// A plan that streams. It leaves rescaling to the caller, who may divide the magnitudes by the peak.
    pub(crate) fn plan(&self, rate_hz: u32) -> Result<Plan> {
        match self {
            Self::Cqt(cqt) => cqt.clone().rescale(false).plan(rate_hz),
            Self::Mel(mel) => mel.clone().rescale(false).plan(rate_hz),
        }
    }
}
