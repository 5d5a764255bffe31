//! An example as it lies in its recording, and other windows that it might have given.

use crate::detection::frames::{magnitudes, powers};
use sonodict_core::{Random, Result};
use sonodict_model::scorer::Encoder;
use sonodict_pipeline::safeguards::quantile;
use sonodict_supervised::windows::{Sound, Window};
use std::ops::Range;

/// The quantile of a band's powers that is taken for its background: in a clip of the sound, and around a mark.
const FLOOR: [f64; 2] = [0.2, 0.4];
/// From this ratio of its loudest frame to the background on, an example is clean: 20 dB.
const CLEAN: f32 = 100.0;
/// Noise stays under this many times its floor, but for a few cells.
const NOISE: f32 = 3.0;

/// The powers of an example, with those around it.
pub(super) struct Cut {
    powers: Vec<f32>,
    bands: usize,
    /// The frames of the example itself.
    own: Range<usize>,
    floor: Vec<f32>,
}

impl Cut {
    /// There is none if the frames `own` are silent.
    pub fn new(powers: Vec<f32>, bands: usize, own: Range<usize>) -> Option<Self> {
        let frames = powers.len() / bands;
        let own = own.start.min(frames)..own.end.min(frames);
        let floor = |band: usize| {
            let mut all = Vec::from_iter(powers[band..].iter().step_by(bands).copied());
            *all.select_nth_unstable_by(
                (frames as f64 * FLOOR[usize::from(own.len() < frames)]) as usize,
                f32::total_cmp,
            )
            .1
        };
        let floor = powers[own.start * bands..own.end * bands]
            .iter()
            .any(|power| power.is_normal())
            .then(|| (0..bands).map(floor).collect())?;
        Some(Self { powers, bands, own, floor })
    }

    /// Leaves nothing but the background outside the `kept` bands.
    pub fn within(mut self, kept: &Range<usize>) -> Self {
        let cells = self.powers.iter_mut().zip(self.floor.iter().enumerate().cycle());
        cells
            .filter(|(_, (band, _))| !kept.contains(band))
            .for_each(|(power, (_, floor))| *power = power.min(NOISE * floor));
        self
    }

    fn frames(&self) -> std::slice::ChunksExact<'_, f32> {
        self.powers[self.own.start * self.bands..self.own.end * self.bands].chunks_exact(self.bands)
    }

    /// Whether it has next to no background, so that it needs one from the archive.
    pub fn is_clean(&self) -> bool {
        // A steady tone is its own floor, but leaves most bands empty.
        let broad = quantile(self.floor.iter().map(|&floor| floor.into()).collect(), 0.7) as f32;
        self.rises_over(self.floor.iter().sum::<f32>().min(CLEAN * broad * self.bands as f32))
    }

    fn rises_over(&self, background: f32) -> bool {
        self.frames().any(|frame| frame.iter().sum::<f32>() > CLEAN * background)
    }

    /// The example within the `kept` bands, less its floor if that is far too faint to be the sound itself.
    pub fn sound(&self, kept: Range<usize>) -> Option<Sound> {
        let cells = || self.frames().flat_map(|frame| frame.iter().zip(&self.floor).enumerate());
        let noise = if self.rises_over(self.floor.iter().sum()) { NOISE } else { 0.0 };
        let power = |(band, (power, floor)): (usize, (&f32, &f32))| {
            if kept.contains(&band) { (power - noise * floor).max(0.0) } else { 0.0 }
        };
        Sound::new(&Vec::from_iter(cells().map(power)), self.bands)
    }

    /// A window that holds it on its own background, at another place and up to a band higher or lower.
    pub fn variant(&self, encoder: &Encoder, mut random: Random) -> Result<Window> {
        let (bands, window, frames) = (self.bands, 2 * encoder.step_frames, self.powers.len() / self.bands);
        let first = self.place(window, &mut random).min(frames.saturating_sub(window));
        let block =
            first.saturating_sub(Encoder::MARGIN_FRAMES)..frames.min(first + window + Encoder::MARGIN_FRAMES);
        let shift = 2.0 * random.uniform::<f32>() - 1.0;
        let places =
            Vec::from_iter((0..bands).map(|band| (band as f32 + shift).clamp(0.0, (bands - 1) as f32)));
        let shifted =
            self.powers[block.start * bands..block.end * bands].chunks_exact(bands).flat_map(|frame| {
                places.iter().map(|&at| {
                    (1.0 - at.fract()) * frame[at as usize] + at.fract() * frame[at.ceil() as usize]
                })
            });
        Ok(encoder.encode(&magnitudes(shifted.collect()), first - block.start, 1)?.remove(0))
    }

    /// The first frame of a random `window` that holds all of a short example, or a part of a long one by its level.
    fn place(&self, window: usize, random: &mut Random) -> usize {
        if let Some(spare) = window.checked_sub(self.own.len()) {
            return self.own.start.saturating_sub(random.below(spare + 1));
        }
        let level = |frame: &[f32]| {
            frame.iter().zip(&self.floor).map(|(power, floor)| (power - floor).max(0.0)).sum::<f32>()
        };
        let mut before = random.uniform::<f32>() * self.frames().map(level).sum::<f32>();
        let passed = self.frames().take_while(|frame| {
            before -= level(frame);
            before > 0.0
        });
        let lead = (window as f32 * (0.1 + 0.8 * random.uniform::<f32>())) as usize;
        (self.own.start + passed.count().saturating_sub(lead)).min(self.own.end - window)
    }
}

/// A window that holds `sound` on one of the `backgrounds`.
pub(super) fn mixture(
    sound: &Sound,
    backgrounds: &[Vec<f32>],
    encoder: &Encoder,
    mut random: Random,
) -> Result<Window> {
    let window = Encoder::MARGIN_FRAMES..Encoder::MARGIN_FRAMES + 2 * encoder.step_frames;
    let background = &backgrounds[random.below(backgrounds.len())];
    let mut powers = powers(background, encoder.bands, window.start + window.end, &mut random);
    sound.add_to(&mut powers, window.clone(), &mut random);
    Ok(encoder.encode(&magnitudes(powers), window.start, 1)?.remove(0))
}
