//! The ways in which a search looks at a spectrogram, each with a patch dictionary of its own.
//!
//! Levels are relative to the loudest value nearby, and not to that of a recording. A view is therefore the same
//! at any gain, and needs only [`REACH`] frames on each side.

use sonodict_kernels::{Element, vectorized};

/// The frames on each side in which the loudest value is looked for.
const NEARBY: usize = 32;
/// The frames on each side that a patch of any view covers.
pub(super) const PATCH_REACH: usize = 16;
/// The frames on each side that an activation depends on.
pub(super) const REACH: usize = NEARBY + PATCH_REACH;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Scale {
    /// The logarithm of the magnitude, over a floor this many dB down.
    Log(f32),
    /// The magnitude to this power.
    Root(f32),
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) struct View {
    /// The frames that are averaged into one.
    pub merged: usize,
    pub scale: Scale,
}

impl View {
    pub fn is_valid(&self) -> bool {
        match self.scale {
            Scale::Log(floor_db) => (0.0..=120.0).contains(&floor_db),
            Scale::Root(exponent) => (0.01..=1.0).contains(&exponent),
        }
    }

    /// The view of frames of `rows` powers each. Their number must be a multiple of `merged`.
    pub fn of(&self, powers: &[f32], rows: usize) -> Vec<f32> {
        /// Keeps digital silence away from zero and from denormal numbers.
        const LEAST: f32 = 1e-20;
        let mut seen = vec![0.0; powers.len() / self.merged];
        vectorized!(|| {
            for (sums, run) in seen.chunks_exact_mut(rows).zip(powers.chunks_exact(rows * self.merged)) {
                for frame in run.chunks_exact(rows) {
                    sums.iter_mut().zip(frame).for_each(|(sum, power)| *sum += power);
                }
            }
            // Powers are not negative, so their bits are in the order of their values, and integers vectorise.
            let largest =
                |values: &[f32]| values.iter().fold(LEAST.to_bits(), |most, x| most.max(x.to_bits()));
            let (peaks, nearby) =
                (Vec::from_iter(seen.chunks_exact(rows).map(largest)), NEARBY / self.merged);
            for (time, frame) in seen.chunks_exact_mut(rows).enumerate() {
                let near = &peaks[time.saturating_sub(nearby)..peaks.len().min(time + nearby + 1)];
                let gain = f32::from_bits(near.iter().fold(0, |most, &peak| most.max(peak))).recip();
                match self.scale {
                    Scale::Log(floor_db) => {
                        let gain = gain * (floor_db * 0.1 * std::f32::consts::LN_10).exp_fast();
                        frame.iter_mut().for_each(|x| *x = 0.5 * (1.0 + gain * *x).ln_fast());
                    }
                    Scale::Root(exponent) => frame
                        .iter_mut()
                        .for_each(|x| *x = (0.5 * exponent * (LEAST + gain * *x).ln_fast()).exp_fast()),
                }
            }
        });
        seen
    }
}
