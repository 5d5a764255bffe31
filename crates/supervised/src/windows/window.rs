//! What is kept of one window: its features in a byte each, and a small picture of its levels.

use sonodict_kernels::vectorized;
use std::ops::Range;

const BANDS: usize = 24;
const CELLS: usize = 12;
/// A level is kept in steps of this size, down from the window's peak.
const STEP_DB: f32 = 0.4;
/// The background is taken to be no lower than this level, 60 dB under the peak.
const FLOOR: u8 = 105;

/// For each of 24 equal ranges of a spectrogram's rows, how far a sound rises over the background, in dB.
pub type Profile = [f32; BANDS];

/// One window of a recording.
#[derive(Clone, Debug, PartialEq)]
pub struct Window {
    /// The lowest feature, and the difference that one step of a code makes.
    scale: [f32; 2],
    /// Each band's levels along time, where 255 is the peak.
    levels: [[u8; CELLS]; BANDS],
    codes: Vec<u8>,
}

impl Window {
    /// The equal parts of its time that each have a level.
    pub const CELLS: usize = CELLS;

    /// From its `features`, and its `magnitudes` in frames of `rows`. A whole window has `frames` of them.
    pub fn new(features: &[f32], magnitudes: &[f32], rows: usize, frames: usize) -> Self {
        let (low, high) =
            features.iter().fold((f32::MAX, f32::MIN), |(low, high), &x| (low.min(x), high.max(x)));
        let step = (high / 255.0 - low / 255.0).max(f32::MIN_POSITIVE);
        let codes = features.iter().map(|x| ((x - low) / step + 0.5) as u8).collect();
        Self { scale: [low, step], levels: levels(magnitudes, rows.max(1), frames), codes }
    }

    /// The number of features.
    pub fn width(&self) -> usize {
        self.codes.len()
    }

    /// The features, each within a 510th of their range.
    #[inline(always)]
    pub fn features(&self) -> impl Iterator<Item = f32> {
        self.codes.iter().map(|&code| self.scale[0] + self.scale[1] * f32::from(code))
    }

    /// The window without its features.
    #[must_use]
    pub fn levels_only(&self) -> Self {
        Self { codes: Vec::new(), ..*self }
    }

    /// Whether it is digital silence.
    pub fn is_silent(&self) -> bool {
        self.levels == [[0; CELLS]; BANDS]
    }

    /// How far the loudest of some `cells` rises over the window's background in each band.
    pub fn foreground(&self, cells: Range<usize>) -> Profile {
        self.levels.map(|own| {
            // Cells of digital silence are a dropout or padding, unless they are most of the window.
            let mut sorted = own;
            sorted.sort_unstable();
            let empty = if sorted[CELLS / 2] > 0 { sorted.partition_point(|&level| level == 0) } else { 0 };
            let loudest = own.iter().take(cells.end).skip(cells.start).copied().max().unwrap_or(0);
            STEP_DB * f32::from(loudest.saturating_sub(sorted[empty + (CELLS - empty) / 4].max(FLOOR)))
        })
    }

    /// The most that any band rises over its background, in dB. Steady noise gives about 5.
    pub fn contrast_db(&self) -> f32 {
        self.foreground(0..CELLS).into_iter().fold(0.0, f32::max)
    }

    /// The first of the `length` cells that have the most sound in the bands of `profile`.
    pub fn locate(&self, profile: &Profile, length: usize) -> usize {
        let heard: [f32; CELLS] = std::array::from_fn(|cell| {
            let bands = self.levels.iter().zip(profile);
            bands.map(|(levels, share)| share.powi(4) * f32::from(levels[cell].max(FLOOR))).sum()
        });
        let sums = Vec::from_iter(heard.windows(length.clamp(1, CELLS)).map(|run| run.iter().sum::<f32>()));
        sonodict_core::most_probable(&sums)
    }

    /// Appends its bytes. Windows of one [`width`](Self::width) take equally many.
    pub fn write(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.scale.iter().flat_map(|value| value.to_le_bytes()));
        bytes.extend_from_slice(self.levels.as_flattened());
        bytes.extend_from_slice(&self.codes);
    }

    /// The windows of `width` features that [`write`](Self::write) has put in `bytes`.
    pub fn read_all(bytes: &[u8], width: usize) -> Vec<Self> {
        let read = |bytes: &[u8]| {
            let (scale, rest) = bytes.split_at(8);
            let (levels, codes) = rest.split_at(BANDS * CELLS);
            Self {
                scale: std::array::from_fn(|at| f32::from_le_bytes(scale.as_chunks().0[at])),
                levels: std::array::from_fn(|band| levels.as_chunks().0[band]),
                codes: codes.to_vec(),
            }
        };
        bytes.chunks_exact(8 + BANDS * CELLS + width).map(read).collect()
    }
}

fn levels(magnitudes: &[f32], rows: usize, frames: usize) -> [[u8; CELLS]; BANDS] {
    let part = |at: usize, parts: usize, all: usize| {
        at * all / parts..((at + 1) * all / parts).max(at * all / parts + 1)
    };
    let (mut powers, mut sums) = ([[0f64; CELLS]; BANDS], vec![0f64; rows]);
    vectorized!(|| {
        for cell in 0..CELLS {
            let own = part(cell, CELLS, frames);
            sums.fill(0.0);
            for frame in magnitudes.chunks_exact(rows).take(own.end).skip(own.start) {
                sums.iter_mut().zip(frame).for_each(|(sum, &x)| *sum += f64::from(x).powi(2));
            }
            for (band, powers) in powers.iter_mut().enumerate() {
                let sums = &sums[part(band, BANDS, rows)];
                powers[cell] = sums.iter().sum::<f64>() / (sums.len() * own.len()) as f64;
            }
        }
    });
    let peak = powers.as_flattened().iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    powers.map(|own| own.map(|power| (255.5 + 10.0 * ((power / peak) as f32).log10() / STEP_DB) as u8))
}
