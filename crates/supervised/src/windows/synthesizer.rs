//! Made-up sounds, drawn straight onto a spectrogram. A head that has learned to reject whistles, bells, buzzes and
//! knocks of every kind is slow to take a new sound for one of its classes.

use super::sound::Sound;
use sonodict_core::{Axes, Clips, Random};
use std::f32::consts::{PI, TAU};

/// Draws random sounds and backgrounds, as frames of powers.
#[derive(Clone, Debug)]
pub struct Synthesizer {
    bands_hz: Vec<f32>,
    /// The width of a steady tone.
    resolution_hz: f32,
    /// Frames of noise, with a mean power of 1 in each band.
    texture: Vec<f32>,
}

fn between(random: &mut Random, low: f32, high: f32) -> f32 {
    low + (high - low) * random.uniform::<f32>()
}

fn log_between(random: &mut Random, low: f32, high: f32) -> f32 {
    between(random, low.ln(), high.ln()).exp()
}

impl Synthesizer {
    /// For `bands` on these `axes`. `white` is the front end's spectrogram of white noise, if there is a front end.
    pub fn new(bands: usize, axes: &Axes, white: Option<&Clips>) -> Self {
        let known =
            axes.frequencies_hz.as_ref().filter(|hz| hz.len() == bands && hz.is_sorted_by(|a, b| a < b));
        let hz =
            |band: usize| known.map_or(40.0 * 400f32.powf(band as f32 / bands as f32), |hz| hz[band] as f32);
        let mut random = Random::new(0, 0);
        let mut texture: Vec<f32> = match white.filter(|white| white.rows() == bands) {
            Some(white) => white.as_slice().iter().map(|magnitude| magnitude * magnitude).collect(),
            None => (0..600 * bands).map(|_| (0..4).map(|_| random.normal::<f32>().powi(2)).sum()).collect(),
        };
        for band in 0..bands {
            let mean = texture[band..].iter().step_by(bands).sum::<f32>() / (texture.len() / bands) as f32;
            texture[band..].iter_mut().step_by(bands).for_each(|power| *power /= mean.max(f32::MIN_POSITIVE));
        }
        let resolution_hz = known.map_or(0.0, |_| 0.3 / axes.hop_seconds as f32);
        Self { bands_hz: (0..bands).map(|band| hz(band).max(1.0)).collect(), resolution_hz, texture }
    }

    /// Steady noise of a random colour.
    pub fn background(&self, frames: usize, random: &mut Random) -> Vec<f32> {
        let ripples_db: [f32; 5] =
            std::array::from_fn(|order| 8.0 / (order + 1) as f32 * random.normal::<f32>());
        let (bands, tilt_db) = (self.bands_hz.len(), between(random, -25.0, 5.0));
        let gain = |band: usize| {
            let place = band as f32 / bands as f32;
            let ripple = |(order, db): (usize, &f32)| db * ((order + 1) as f32 * PI * place).cos();
            10f32.powf(0.1 * (tilt_db * place + ripples_db.iter().enumerate().map(ripple).sum::<f32>()) - 6.0)
        };
        self.noise(&Vec::from_iter((0..bands).map(gain)), frames, random)
    }

    fn noise(&self, gains: &[f32], frames: usize, random: &mut Random) -> Vec<f32> {
        let first = random.below(self.texture.len() / gains.len()) * gains.len();
        let texture = self.texture[first..].iter().chain(self.texture.iter().cycle());
        texture
            .zip(gains.iter().cycle())
            .map(|(power, gain)| power * gain)
            .take(frames * gains.len())
            .collect()
    }

    /// Adds a sound for about every `spacing` frames to the powers `background`. One time in eight it instead silences
    /// parts of it, as a faulty recorder does.
    pub fn add_scene(&self, background: &mut [f32], spacing: usize, random: &mut Random) {
        let (bands, has_dropouts) = (self.bands_hz.len(), random.below(8) == 0);
        let (frames, spacing) = (background.len() / bands, spacing.max(1));
        for first in (0..frames).step_by(spacing) {
            if has_dropouts {
                let start = first + random.below(spacing);
                let length = log_between(random, 1.0, 1.5 * spacing as f32) as usize;
                background[start.min(frames) * bands..(start + length).min(frames) * bands].fill(0.0);
            } else if let Some(sound) = self.sound(random) {
                sound.add_to(background, first..frames.min(first + spacing), random);
            }
        }
    }

    /// A syllable of tones or noise, perhaps repeated, perhaps with an echo.
    fn sound(&self, random: &mut Random) -> Option<Sound> {
        let (bands, length) = (self.bands_hz.len(), log_between(random, 1.0, 60.0));
        let (attack, decay) = (log_between(random, 0.02, 0.5), between(random, -4.0, 6.0).max(0.0));
        let envelope =
            |part: f32| (part / attack).min((1.0 - part) / 0.1).clamp(0.0, 1.0) * (-decay * part).exp();
        let syllable = if random.below(10) < 7 {
            self.tones(length, envelope, random)
        } else {
            self.burst(length, envelope, random)
        };
        let period = length * log_between(random, 1.1, 3.0) + 1.0;
        let repeats =
            if random.below(3) == 0 { 1 } else { 1 + (between(random, 0.0, 60.0) / period) as usize };
        let mut powers = vec![0.0; ((repeats as f32 * period) as usize + 16) * bands];
        for repeat in 0..repeats {
            let (first, gain) = ((repeat as f32 * period) as usize * bands, log_between(random, 0.5, 1.0));
            powers[first..].iter_mut().zip(&syllable).for_each(|(sum, power)| *sum += gain * power);
        }
        let (echo, fading) = (log_between(random, 1e-3, 0.3), between(random, 0.3, 0.8));
        let (texture, mut tails) =
            (self.noise(&vec![echo; bands], powers.len() / bands, random), vec![0.0; bands]);
        for (at, (power, share)) in powers.iter_mut().zip(texture).enumerate() {
            let tail = &mut tails[at % bands];
            (*power, *tail) = (*power + share * *tail, (fading * *tail + *power).max(1e-20));
        }
        Sound::new(&powers, bands)
    }

    fn burst(&self, length: f32, envelope: impl Fn(f32) -> f32, random: &mut Random) -> Vec<f32> {
        let (bands, frames) = (self.bands_hz.len(), length.ceil() as usize);
        let (centre, width) = (random.uniform::<f32>(), log_between(random, 0.02, 0.5));
        let gain = |band: usize| (-((band as f32 / bands as f32 - centre) / width).powi(2).min(20.0)).exp();
        let mut powers = self.noise(&Vec::from_iter((0..bands).map(gain)), frames, random);
        for (frame, own) in powers.chunks_exact_mut(bands).enumerate() {
            let level = envelope((frame as f32 + 0.5) / frames as f32).powi(2);
            own.iter_mut().for_each(|power| *power *= level);
        }
        powers
    }

    /// One tone, a stack of harmonics or the partials of a bell, on a pitch that glides, bends and shakes.
    fn tones(&self, length: f32, envelope: impl Fn(f32) -> f32, random: &mut Random) -> Vec<f32> {
        /// A tone is drawn at this many instants in each frame, so that a fast sweep leaves a streak.
        const INSTANTS: usize = 6;
        let (bands, kind) = (self.bands_hz.len(), random.below(5));
        let pitch =
            self.bands_hz[(between(random, 0.03, if kind < 2 { 0.95 } else { 0.6 }) * bands as f32) as usize];
        let (count, fall) = (if kind < 2 { 1 } else { 2 + random.below(14) }, between(random, 0.0, 3.0));
        let partial = |order: usize| {
            let ratio = if kind == 4 && order > 1 { log_between(random, 1.1, 8.0) } else { order as f32 };
            (ratio, (order as f32).powf(-fall) * log_between(random, 0.1, 1.0))
        };
        let partials = Vec::from_iter((1..=count).map(partial));
        let motion = if kind == 4 { 0.0 } else { log_between(random, 0.05, 0.7) };
        let [glide, bend, shake] = [1.0, 2.0, 0.1].map(|size| size * motion * random.normal::<f32>());
        let shakes_a_frame = log_between(random, 0.05, 1.0);
        let mut powers = vec![0.0; (length as usize + 2) * bands];
        for time in (0..(length * INSTANTS as f32) as usize).map(|at| (at as f32 + 0.5) / INSTANTS as f32) {
            let part = time / length - 0.5;
            let hz = pitch
                * (glide * part + bend * part * part + shake * (TAU * shakes_a_frame * time).sin()).exp();
            let (later, level) = ((0.5 * PI * time.fract()).sin().powi(2), envelope(part + 0.5).powi(2));
            for &(ratio, power) in &partials {
                for (band, share) in self.bands_of(ratio * hz) {
                    let (at, power) = (time as usize * bands + band, level * power * share);
                    powers[at] += (1.0 - later).powi(2) * power;
                    powers[at + bands] += later.powi(2) * power;
                }
            }
        }
        powers
    }

    /// The bands that a tone reaches, each with its share of the power.
    fn bands_of(&self, hz: f32) -> impl Iterator<Item = (usize, f32)> {
        let above = self.bands_hz.partition_point(|&band| band < hz);
        let is_inside = (1..self.bands_hz.len()).contains(&above);
        let spacing = if is_inside { self.bands_hz[above] - self.bands_hz[above - 1] } else { 1.0 };
        let width = (0.4 * spacing).hypot(self.resolution_hz);
        let near = (above.saturating_sub(3)..self.bands_hz.len().min(above + 3)).filter(move |_| is_inside);
        near.map(move |band| (band, (-0.5 * ((self.bands_hz[band] - hz) / width).powi(2).min(40.0)).exp()))
    }
}
