//! Puts an example into a background, as another occurrence of it might lie there. The powers of unrelated
//! sounds add.

use super::describe::WindowGrid;
use sonodict_core::Random;

/// A frame this far under the loudest is silent: 40 dB.
const SILENT: f32 = 1e-4;
/// How far a sound lies above the background, in its own bands. Fainter mixtures teach the background instead.
const SNR_DB: [f32; 2] = [10.0, 36.0];
/// The largest changes of its pitch, pace and colour.
const SHIFT_BANDS: f32 = 3.0;
const LOG_PACE: f32 = 0.2;
const TILT_DB: f32 = 6.0;

/// An example of the sound, or of one that is known not to be it.
#[derive(Clone, Debug)]
pub struct Example {
    /// Its frames, relative to the loudest one's sum.
    powers: Vec<f32>,
    /// The sum of each frame.
    levels: Vec<f32>,
    /// The mean of the frames, in which each counts by its level.
    spectrum: Vec<f32>,
    right: bool,
}

impl Example {
    /// From frames of `rows` powers each, less the silence at its ends. There is none if all is silence,
    /// or if `rows` is 0.
    pub fn new(powers: Vec<f32>, rows: usize, right: bool) -> Option<Self> {
        let levels = Vec::from_iter(
            powers.chunks_exact(std::num::NonZero::new(rows)?.get()).map(|frame| frame.iter().sum::<f32>()),
        );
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
        Some(Self { powers, levels, spectrum, right })
    }

    /// Whether it is the sound that is searched for.
    pub fn is_right(&self) -> bool {
        self.right
    }

    pub(super) fn rows(&self) -> usize {
        self.spectrum.len()
    }

    /// Its length.
    pub fn frames(&self) -> usize {
        self.levels.len()
    }

    /// `piece` with this sound in its middle window, at a random level, pitch and pace.
    pub(super) fn mixed_into(&self, piece: &[f32], grid: &WindowGrid, random: &mut Random) -> Vec<f32> {
        let mut between = |low: f32, high: f32| low + (high - low) * random.uniform::<f32>();
        let snr_db = between(SNR_DB[0], SNR_DB[1]);
        let shift = (between(-1.0, 1.0) * between(0.0, SHIFT_BANDS)).round() as isize;
        let pace = (between(-1.0, 1.0) * LOG_PACE).exp();
        let tilt_db = between(-1.0, 1.0) * TILT_DB;

        // The window holds all of a short sound, and of a long one a part that is chosen by its level.
        let (rows, window) = (grid.rows, (grid.window * grid.step) as f32);
        let (length, mut before) = (self.frames() as f32 / pace, between(0.0, self.levels.iter().sum()));
        let anchor = self.levels.iter().take_while(|&&level| {
            before -= level;
            before > 0.0
        });
        let start = (window * between(0.1, 0.9) - anchor.count() as f32 / pace)
            .clamp((window - length).min(0.0), (window - length).max(0.0));
        let start = (grid.context() * grid.step) as f32 + start + between(-0.5, 0.5) * grid.step as f32;

        let source = |row: usize| row.saturating_add_signed(shift).min(rows - 1);
        let colour = |row: usize| 10f32.powf(0.1 * tilt_db * (2.0 * row as f32 / rows as f32 - 1.0));
        let spectrum = Vec::from_iter((0..rows).map(|row| colour(row) * self.spectrum[source(row)]));
        // A rumble does not mask a whistle, so the levels are compared in the sound's own bands.
        let heard =
            |frame: &[f32]| frame.iter().zip(&spectrum).map(|(power, own)| power * own.sqrt()).sum::<f32>();
        let background = piece.chunks_exact(rows).map(heard).sum::<f32>() / (piece.len() / rows) as f32;
        let gain = 10f32.powf(0.1 * snr_db) * background.max(1e-12) / heard(&spectrum).max(1e-12);
        let gains = Vec::from_iter((0..rows).map(|row| gain * colour(row)));

        let mut mixed = piece.to_vec();
        for (time, frame) in mixed.chunks_exact_mut(rows).enumerate() {
            let own = ((time as f32 - start) * pace).round();
            if (0.0..self.frames() as f32).contains(&own) {
                let own = &self.powers[own as usize * rows..][..rows];
                frame.iter_mut().enumerate().for_each(|(row, power)| *power += gains[row] * own[source(row)]);
            }
        }
        mixed
    }
}
