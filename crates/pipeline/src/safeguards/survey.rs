//! How long and how loud a spectrogram is, and how far up it reaches.

use serde::{Deserialize, Serialize};
use sonodict_core::{Clips, DMatrix, DMatrixView, Featurizer, Real, Result, Stage, Targets};
use sonodict_kernels::{copied, length, vectorized};
use std::ops::Range;

/// A frame this far below the loudest is silent, if training does not show such a level to be sound.
const BELOW_LOUDEST: f64 = 1e-2;
/// Training shows a level to be sound if it is at most this far below the peak of its quiet clips.
const BELOW_QUIET: f64 = 0.3;
/// A frame this far below the peak of the quiet training clips is silent in any recording: 50 dB.
const FLOOR: f64 = 3e-3;

/// The root of each frame's power.
pub fn frame_levels<T: Real>(frames: &[T], bands: usize) -> Vec<f64> {
    frames.chunks_exact(bands).map(length).collect()
}

/// The frequency from which a recording with these mean `powers` in its bands has nothing, or else that of
/// its top band.
///
/// A lower sample rate leaves zeros. A codec, or resampling upwards, leaves a cliff: a third of an octave
/// further on, every band is 27 dB below the median of the octave before. The median keeps a tone from
/// counting as one. The bandwidth then ends at the first band that is 6 dB below it.
pub fn bandwidth_hz(powers: &[f64], frequencies_hz: &[f64]) -> f64 {
    const CLIFF: f64 = 2e-3;
    const EDGE: f64 = 0.25;
    let (top, hz) = (frequencies_hz.last().copied().unwrap_or(0.0), frequencies_hz);
    let Some(last) = powers.iter().rposition(|&power| power > 0.0) else { return top };
    let from = |frequency: f64| hz.partition_point(|&band| band < frequency).min(last + 1);
    let edge = |band: usize| {
        let (octave, beyond) = (&powers[from(hz[band] / 2.0)..band], &powers[from(1.25 * hz[band])..=last]);
        let highest = |powers: &[f64]| powers.iter().fold(0.0, |most, &power| power.max(most));
        let may_be_cliff =
            octave.len() > 2 && !beyond.is_empty() && highest(beyond) < CLIFF * highest(octave);
        let plateau = may_be_cliff.then(|| quantile(octave.to_vec(), 0.5))?;
        let edge = (highest(beyond) < CLIFF * plateau).then_some(EDGE * plateau)?;
        (band..=last).find(|&band| powers[band] < edge)
    };
    (from(top / 16.0)..last).find_map(edge).map_or(hz.get(last + 1).copied().unwrap_or(top), |band| hz[band])
}

/// The [`bandwidth_hz`] of a range of the columns of `clips`, or zero if their bands have no frequencies.
pub fn window_bandwidth_hz<T: Real>(clips: &Clips<T>, window: Range<usize>) -> f64 {
    let Some(frequencies_hz) = &clips.axes().frequencies_hz else { return 0.0 };
    let (rows, mut powers) = (clips.rows(), vec![0.0; clips.rows()]);
    vectorized!(|| {
        for frame in clips.as_slice()[window.start * rows..window.end * rows].chunks_exact(rows) {
            powers.iter_mut().zip(frame).for_each(|(power, magnitude)| *power += magnitude.as_f64().powi(2));
        }
    });
    bandwidth_hz(&powers, frequencies_hz)
}

/// The value that `share` of `values` lie under, or zero if there is none.
pub fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values
        .get(((share * values.len() as f64) as usize).min(values.len().saturating_sub(1)))
        .copied()
        .unwrap_or(0.0)
}

sonodict_core::parameters! {
    /// Gives each clip's peak level, the number of silent frames at its ends, its bandwidth and its length. As
    /// a saved piece, it can go to clips that live on other machines.
    pub struct Survey {}
}
sonodict_core::saved_as_settings!(Survey, "survey");

const PEAK: usize = 0;
const SILENT_FRAMES: usize = 1;
pub(crate) const BANDWIDTH: usize = 2;
pub(crate) const FRAMES: usize = 3;

impl<T: Real> Featurizer<T> for Survey {
    fn features(&self, clips: &Clips<T>) -> Result<DMatrix<T>> {
        let survey = |clip| {
            let levels = frame_levels(clips.clip_slice(clip), clips.rows());
            let peak = levels.iter().copied().fold(0.0, f64::max);
            let silent = |level: &&f64| **level < BELOW_LOUDEST * peak;
            let ends =
                levels.iter().take_while(silent).count() + levels.iter().rev().take_while(silent).count();
            [
                peak.min(f32::MAX.into()),
                ends as f64,
                window_bandwidth_hz(clips, clips.span(clip)),
                levels.len() as f64,
            ]
            .map(T::of)
        };
        Ok(DMatrix::from_vec(4, clips.len(), (0..clips.len()).flat_map(survey).collect()))
    }
}

sonodict_core::parameters! {
    /// Empties the bands from `cutoff_hz` up. As a saved piece, it can go to clips on other machines.
    pub struct LowPass {
        /// The lowest frequency that is lost.
        cutoff_hz: f64 = 0.0,
    }
}
sonodict_core::saved_as_settings!(LowPass, "low-pass");

impl<T: Real> Stage<T> for LowPass {
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        let (mut cut, bands_hz) = (copied(clips.matrix()), clips.axes().frequencies_hz.as_ref());
        let first_lost = bands_hz.map_or(clips.rows(), |hz| hz.partition_point(|&hz| hz < self.cutoff_hz));
        cut.rows_range_mut(first_lost..).fill(T::zero());
        Clips::new(cut, clips.lengths(), clips.axes().clone())
    }
}

/// What tells silence from sound, as the training clips showed it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct SilenceLevels {
    /// The peak level of the quiet clips. It is zero if silence is one of the classes.
    quiet_level: f64,
    silent_frames: usize,
}

impl SilenceLevels {
    /// The [level](frame_levels) up to which a frame is silent, in a recording whose loudest frame has the level
    /// `loudest`. It is negative if silence is one of the classes.
    pub fn threshold(&self, loudest: f64) -> f64 {
        match self.quiet_level > 0.0 {
            true => (BELOW_LOUDEST * loudest).min(self.highest_threshold()).max(FLOOR * self.quiet_level),
            false => -1.0,
        }
    }

    /// The level above which a frame is sound, however loud the rest of its recording is.
    pub fn highest_threshold(&self) -> f64 {
        BELOW_QUIET * self.quiet_level
    }

    /// The most silent frames that a training clip had at its ends.
    pub fn padding_frames(&self) -> usize {
        self.silent_frames
    }
}

/// The surveys of the training clips, summed up.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct TrainingSummary {
    #[serde(flatten)]
    pub silence: SilenceLevels,
    /// The bandwidth that three quarters of the clips reach, or zero if the bands have no frequencies.
    pub bandwidth_hz: f64,
}

impl TrainingSummary {
    /// `surveys` has a column for each clip of `targets`.
    pub(crate) fn of<T: Real>(surveys: DMatrixView<T>, targets: &Targets) -> Self {
        let row = |row: usize| Vec::from_iter(surveys.row(row).iter().map(|value| value.as_f64()));
        let (peaks, mut by_class) = (row(PEAK), vec![Vec::new(); targets.classes()]);
        peaks.iter().zip(targets.labels()).for_each(|(&peak, &class)| by_class[class].push(peak));
        let medians =
            by_class.into_iter().filter(|peaks| !peaks.is_empty()).map(|peaks| quantile(peaks, 0.5));
        let quiet = quantile(peaks.into_iter().filter(|&peak| peak > 0.0).collect(), 0.05);
        let silence = SilenceLevels {
            quiet_level: medians.fold(quiet, f64::min),
            silent_frames: quantile(row(SILENT_FRAMES), 1.0) as usize,
        };
        Self { silence, bandwidth_hz: quantile(row(BANDWIDTH), 0.25) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zeros_and_cliffs_end_the_bandwidth_but_slopes_and_tones_do_not() {
        let hz = Vec::from_iter((0..65).map(|band| 62.5 * (band as f64 / 8.0).exp2()));
        let of =
            |power: &dyn Fn(f64) -> f64| bandwidth_hz(&Vec::from_iter(hz.iter().map(|&hz| power(hz))), &hz);
        assert_eq!(of(&|hz| f64::from(hz < 4000.0)), 4000.0);
        assert!((4700.0..4800.0).contains(&of(&|hz| if hz < 4700.0 { 1.0 } else { 1e-4 })));
        assert_eq!(of(&|hz| hz.powi(-4)), 16000.0);
        assert_eq!(of(&|hz| if (1800.0..2200.0).contains(&hz) { 1.0 } else { 1e-6 }), 16000.0);
        assert_eq!(of(&|_| 0.0), 16000.0);
    }

    #[test]
    fn the_silence_threshold_follows_the_recording_between_two_training_levels() {
        let of = |peaks: [f32; 4]| {
            let surveys = DMatrix::from_fn(4, 4, |row, clip| if row == PEAK { peaks[clip] } else { 0.0 });
            TrainingSummary::of(surveys.as_view(), &Targets::new(vec![0, 0, 1, 1], 2).unwrap()).silence
        };
        let thresholds = [0.0, 10.0, 1e6].map(|loudest| of([1.0, 2.0, 3.0, 4.0]).threshold(loudest));
        assert_eq!(thresholds, [FLOOR, 0.1, BELOW_QUIET]);
        assert!(of([0.0, 0.0, 3.0, 4.0]).threshold(10.0) < 0.0, "a class of silence makes every frame count");
    }
}
