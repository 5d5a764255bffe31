//! The choice of spectrogram.

use serde::{Deserialize, Serialize};
use sonodict_core::{Axes, Result};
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
