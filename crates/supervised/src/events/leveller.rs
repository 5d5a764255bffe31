//! Powers relative to the background, so that a recording's gain changes nothing.

use std::collections::VecDeque;

/// The frames that share one gain.
const BLOCK: usize = 64;
/// The blocks that the background is estimated from. A steady sound stays above it for most of that time.
const MEMORY: usize = 256;
/// Quantiles of their levels, each with the least ratio of the background to it. The first is the background as a
/// rule. The second stands in for it in dense sound, and the third in a gated recording, which have none.
const LEAST: [(f64, f32); 3] = [(0.2, 1.0), (0.9, 0.05), (1.0, 1e-5)];

/// Divides a stream of frames of powers by the level of its background. How the frames are cut into pieces changes
/// no result.
#[derive(Clone, Debug)]
pub struct Leveller {
    rows: usize,
    /// The blocks that must be seen before the first is given.
    opening: usize,
    waiting: Vec<f32>,
    /// The values at the start of `waiting` whose blocks are in `levels`.
    measured: usize,
    levels: VecDeque<f32>,
}

impl Leveller {
    /// For frames of `rows` powers. The first `opening_frames` are held back until all of them have come.
    pub fn new(rows: usize, opening_frames: usize) -> Self {
        let opening = opening_frames.div_ceil(BLOCK).clamp(1, MEMORY);
        Self { rows: rows.max(1), opening, waiting: Vec::new(), measured: 0, levels: VecDeque::new() }
    }

    /// Takes the next whole frames, which may be the `last`, and gives those whose gain is now known.
    pub fn push(&mut self, powers: &[f32], last: bool) -> Vec<f32> {
        self.waiting.extend_from_slice(powers);
        let (size, mut done) = (BLOCK * self.rows, 0);
        while self.measured + size <= self.waiting.len() || (last && done < self.waiting.len()) {
            let end = self.waiting.len().min(self.measured + size);
            self.levels.push_back(level(&self.waiting[self.measured..end]));
            self.levels.drain(..self.levels.len().saturating_sub(MEMORY));
            self.measured = end;
            if self.levels.len() >= self.opening || (last && end == self.waiting.len()) {
                let background = self.background();
                self.waiting[done..end].iter_mut().for_each(|power| *power = (*power / background).min(1e24));
                done = end;
            }
        }
        self.measured -= done;
        self.waiting.drain(..done).collect()
    }

    fn background(&self) -> f32 {
        let mut heard = Vec::from_iter(self.levels.iter().copied().filter(|level| level.is_normal()));
        heard.sort_by(f32::total_cmp);
        let least = |&(share, ratio): &(f64, f32)| {
            heard.get((share * heard.len() as f64) as usize).or(heard.last()).map(|it| ratio * it)
        };
        LEAST.iter().filter_map(least).reduce(f32::max).unwrap_or(1.0)
    }
}

/// The mean of the fourth roots, as a power. One loud band or click counts for little, and empty bands for nothing.
fn level(powers: &[f32]) -> f32 {
    let heard = powers.iter().filter(|&&power| power > 0.0).count().max(1);
    (powers.iter().map(|power| power.sqrt().sqrt()).sum::<f32>() / heard as f32).powi(4)
}

#[cfg(test)]
mod tests {
    use super::*;
    use sonodict_core::Random;

    #[test]
    fn neither_the_gain_nor_the_pieces_matter_and_a_steady_sound_stays_above_the_background() {
        let mut random = Random::new(0, 0);
        let loudness = |at: usize| if (4000..16_000).contains(&at) { 100.0 } else { 1.0 };
        let powers = Vec::from_iter((0..20_004).map(|at| loudness(at) * (0.5 + random.uniform::<f32>())));
        let levelled = |gain: f32, piece: usize| {
            let (mut leveller, scaled) =
                (Leveller::new(4, 200), Vec::from_iter(powers.iter().map(|x| gain * x)));
            let given =
                Vec::from_iter(scaled.chunks(4 * piece).flat_map(|piece| leveller.push(piece, false)));
            [given, leveller.push(&[], true)].concat()
        };
        let whole = levelled(1.0, 9999);
        assert_eq!((whole.len(), &levelled(1.0, 37)), (powers.len(), &whole));
        assert!(
            levelled(1e-4, 100).iter().zip(&whole).all(|(quiet, loud)| (quiet / loud - 1.0).abs() < 1e-4)
        );
        assert!(whole[15_000] > 9.0 && whole[19_000] < 2.0);
    }
}
