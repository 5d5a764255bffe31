//! Puts a sound into a background, as another occurrence of it might lie there. The powers of unrelated sounds add.

use sonodict_core::Random;
use std::ops::Range;

/// A frame this far under the loudest is silent: 40 dB.
const SILENT: f32 = 1e-4;
/// How far a sound lies above the background, in its own bands.
const SNR_DB: [f32; 2] = [3.0, 30.0];
/// The least share of the whole background's power that those levels count from.
const AUDIBLE: f32 = 0.01;
/// The largest changes of its pitch, as a share of all bands, of its pace and of its colour.
const SHIFT: f32 = 0.07;
const LOG_PACE: f32 = 0.15;
const TILT_DB: f32 = 6.0;

/// The powers of one sound, less the silence at its ends.
#[derive(Clone, Debug)]
pub struct Sound {
    /// Its frames, relative to the loudest one's sum.
    powers: Vec<f32>,
    /// The sum of each frame.
    levels: Vec<f32>,
    /// The mean of the frames, in which each counts by its level.
    spectrum: Vec<f32>,
}

impl Sound {
    /// From frames of `rows` powers each. There is none if all is silence, or if `rows` is 0.
    pub fn new(powers: &[f32], rows: usize) -> Option<Self> {
        let frames = powers.chunks_exact(std::num::NonZero::new(rows)?.get());
        let levels = Vec::from_iter(frames.map(|frame| frame.iter().sum::<f32>()));
        let loudest = levels.iter().copied().fold(0.0, f32::max);
        let is_heard = |level: &f32| loudest.is_normal() && *level > SILENT * loudest;
        let kept = levels.iter().position(is_heard)?..levels.iter().rposition(is_heard)? + 1;
        let relative = |values: &[f32]| Vec::from_iter(values.iter().map(|value| value / loudest));
        let (powers, levels) =
            (relative(&powers[kept.start * rows..kept.end * rows]), relative(&levels[kept]));
        let (mut spectrum, total) = (vec![0.0; rows], levels.iter().sum::<f32>());
        for (frame, level) in powers.chunks_exact(rows).zip(&levels) {
            spectrum.iter_mut().zip(frame).for_each(|(mean, power)| *mean += level / total * power);
        }
        Some(Self { powers, levels, spectrum })
    }

    /// Its length.
    pub fn frames(&self) -> usize {
        self.levels.len()
    }

    /// Adds it to the powers `background`, at a random level, pitch and pace. The frames `window` get all of a short
    /// sound, and of a long one a part that is chosen by its level.
    pub fn add_to(&self, background: &mut [f32], window: Range<usize>, random: &mut Random) {
        let mut between = |low: f32, high: f32| low + (high - low) * random.uniform::<f32>();
        let (rows, room) = (self.spectrum.len(), window.len() as f32);
        let snr_db = between(SNR_DB[0], SNR_DB[1]);
        let shift = (between(-1.0, 1.0) * between(0.2, 1.0) * SHIFT * rows as f32).round() as isize;
        let (pace, tilt_db) = ((between(-1.0, 1.0) * LOG_PACE).exp(), between(-1.0, 1.0) * TILT_DB);
        let (length, mut before) = (self.frames() as f32 / pace, between(0.0, self.levels.iter().sum()));
        let anchor = self.levels.iter().take_while(|&&level| {
            before -= level;
            before > 0.0
        });
        let start = room * between(0.1, 0.9) - anchor.count() as f32 / pace;
        let start = start.clamp((room - length).min(0.0), (room - length).max(0.0));
        let start = window.start as f32 + start + between(-0.1, 0.1) * room;
        let source = |row: usize| row.saturating_add_signed(shift).min(rows - 1);
        let colour = |row: usize| 10f32.powf(0.1 * tilt_db * (2.0 * row as f32 / rows as f32 - 1.0));
        let spectrum = Vec::from_iter((0..rows).map(|row| colour(row) * self.spectrum[source(row)]));

        // A rumble does not mask a whistle, so the levels are compared in the sound's own bands.
        let roots = Vec::from_iter(spectrum.iter().map(|power| power.sqrt()));
        let heard = |frame: &[f32]| frame.iter().zip(&roots).map(|(power, own)| power * own).sum::<f32>();
        let around = background.chunks_exact(rows).skip(window.start).take(window.len());
        let (level, all) = around
            .fold((0.0, 0.0), |sums, frame| (sums.0 + heard(frame), sums.1 + frame.iter().sum::<f32>()));
        // Beside a loud sound, its own bands may be so empty that it would be lost.
        let least = AUDIBLE * all / spectrum.iter().sum::<f32>().max(1e-12);
        let gain = 10f32.powf(0.1 * snr_db)
            * ((level / heard(&spectrum).max(1e-12)).max(least) / room).clamp(1e-12, 1e12);
        let gains = Vec::from_iter((0..rows).map(|row| gain * colour(row)));
        for (time, frame) in background.chunks_exact_mut(rows).enumerate() {
            let own = ((time as f32 - start) * pace).round();
            if (0.0..self.frames() as f32).contains(&own) {
                let own = &self.powers[own as usize * rows..][..rows];
                frame.iter_mut().enumerate().for_each(|(row, power)| *power += gains[row] * own[source(row)]);
            }
        }
    }
}
