//! The network's input: the log powers of a step's frames, and how far each band has just risen.

use super::excerpt::Excerpt;
use sonodict_kernels::{Element, vectorized};

/// The frames that the network takes as one column.
pub(super) const STEP: usize = 4;
/// The earlier steps that a rise is measured from.
pub(super) const LOOK_BACK: usize = 3;
/// No floor is further than this below the loud sounds of training: 70 dB.
const RANGE: f32 = 1e-7;
/// Rises are small beside levels, and would be learned from too slowly.
const RISE_GAIN: f32 = 2.0;
/// The frames that the levels are estimated from.
const SAMPLE: usize = 4096;

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Features {
    /// Added to each band's power. It lies just under the background of training, so that a quieter one
    /// is nothing new to the network.
    pub floors: Vec<f32>,
    means: Vec<f32>,
    scale: f32,
}

fn quantile(mut values: Vec<f32>, share: f64) -> f32 {
    let place = (share * (values.len() - 1) as f64) as usize;
    *values.select_nth_unstable_by(place, f32::total_cmp).1
}

impl Features {
    pub fn fit(excerpts: &[Excerpt], rows: usize) -> Self {
        let frames = || excerpts.iter().flat_map(|excerpt| excerpt.powers.chunks_exact(rows));
        let sample: Vec<&[f32]> = frames().step_by(frames().count().div_ceil(SAMPLE)).collect();
        let band = |row: usize| sample.iter().map(move |frame| frame[row]);
        // Events may be too sparse for any quantile of all frames to fall in one.
        let peaks = excerpts.iter().flat_map(|excerpt| {
            excerpt.marks.iter().map(|mark| {
                let frames = excerpt.powers.chunks_exact(rows).take(mark.frames.end as usize + 1);
                frames.skip(mark.frames.start as usize).flatten().fold(0f32, |peak, &power| peak.max(power))
            })
        });
        let lowest = (RANGE * quantile(peaks.collect(), 0.5)).max(1e-20);
        let floors: Vec<f32> =
            (0..rows).map(|row| lowest.max(0.5 * quantile(band(row).collect(), 0.1))).collect();

        let count = sample.len() as f32;
        let logs = |row: usize| band(row).map(|power| (power + floors[row]).ln()).collect::<Vec<f32>>();
        let means: Vec<f32> = (0..rows).map(|row| logs(row).iter().sum::<f32>() / count).collect();
        let variance =
            |row: usize| logs(row).iter().map(|log| (log - means[row]).powi(2)).sum::<f32>() / count;
        let deviation = ((0..rows).map(variance).sum::<f32>() / rows as f32).sqrt();
        Self { floors, means, scale: 1.0 / deviation.max(2.0) }
    }

    /// The values in a column of input.
    pub fn width(&self) -> usize {
        (STEP + 1) * self.floors.len()
    }

    #[cfg(feature = "serde")]
    pub fn is_valid(&self) -> bool {
        let positive = self.floors.iter().chain([&self.scale]).all(|value| value.is_normal() && *value > 0.0);
        positive && self.means.len() == self.floors.len() && self.means.iter().all(|mean| mean.is_finite())
    }

    /// A column for each step of `powers`. The last frame fills up an incomplete step.
    pub fn compute(&self, powers: &[f32], input: &mut Vec<f32>) {
        let (rows, width) = (self.floors.len(), self.width());
        let frames = powers.len() / rows;
        input.resize(frames.div_ceil(STEP) * width, 0.0);
        let mut levels = vec![0.0; frames.div_ceil(STEP) * rows];
        vectorized!(|| {
            for (step, column) in input.chunks_exact_mut(width).enumerate() {
                let (logs, rises) = column.split_at_mut(STEP * rows);
                let (earlier, level) = levels[..(step + 1) * rows].split_at_mut(step * rows);
                for (frame, logs) in (step * STEP..).zip(logs.chunks_exact_mut(rows)) {
                    let powers = &powers[frame.min(frames - 1) * rows..][..rows];
                    for (((log, power), floor), mean) in
                        logs.iter_mut().zip(powers).zip(&self.floors).zip(&self.means)
                    {
                        *log = ((power + floor).ln_fast() - mean) * self.scale;
                    }
                    level.iter_mut().zip(&*logs).for_each(|(level, log)| *level += log / STEP as f32);
                }
                let before = |back: usize| {
                    if step == 0 { &*level } else { &earlier[step.saturating_sub(back) * rows..] }
                };
                let (near, far) = (before(LOOK_BACK - 1), before(LOOK_BACK));
                for (((rise, now), near), far) in rises.iter_mut().zip(&*level).zip(near).zip(far) {
                    *rise = RISE_GAIN * (now - near.max(*far)).max(0.0);
                }
            }
        });
    }
}
