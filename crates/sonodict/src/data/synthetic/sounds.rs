//! Six everyday kinds of sound in noise.

use crate::data::corpus::Corpus;
use sonodict_core::Random;
use sonodict_core::{Result, check, limits};
use sonodict_model::Input;
use std::f64::consts::TAU;

sonodict_core::parameters! {
    /// Bells, chirps, clicks, hums, sirens and wind. Pitch, tempo, onset and level vary from clip to
    /// clip, so no single band or moment gives the class away.
    ///
    /// ```
    /// let corpus = sonodict::synthetic::Sounds::default().clips_per_class(2).corpus(0)?;
    /// assert_eq!((corpus.len(), corpus.classes().len()), (12, 6));
    /// # Ok::<(), sonodict::Error>(())
    /// ```
    pub struct Sounds {
        /// The number of clips of each class.
        clips_per_class: usize = 20,
        /// The length of a clip.
        seconds: f64 = 2.0,
        /// The sample rate.
        rate_hz: u32 = 16_000,
        /// The deviation of the white noise, relative to the sound's peak.
        noise: f64 = 0.1,
    }
}

impl Sounds {
    /// The labels. Clip number `index` has label number `index % 6`.
    pub const CLASSES: [&str; 6] = ["bell", "chirp", "clicks", "hum", "siren", "wind"];

    /// All clips, in memory.
    pub fn corpus(&self, seed: u64) -> Result<Corpus> {
        check::within("clips-per-class", self.clips_per_class, 1..=1_000_000)?;
        let indices = 0..self.clips_per_class * Self::CLASSES.len();
        check::size(indices.len(), self.length()?)?;
        let inputs =
            indices.clone().map(|index| Ok(Input::samples(self.samples(index, seed)?, self.rate_hz)));
        let labels: Vec<_> = indices.map(|index| Self::CLASSES[index % Self::CLASSES.len()]).collect();
        Corpus::new(inputs.collect::<Result<_>>()?, &labels)
    }

    fn length(&self) -> Result<usize> {
        check::within("seconds", self.seconds, 0.01..=600.0)?;
        check::within("rate-hz", self.rate_hz, limits::LOWEST_RATE_HZ..=limits::HIGHEST_RATE_HZ)?;
        check::within("noise", self.noise, 0.0..=1000.0)?;
        Ok((self.seconds * f64::from(self.rate_hz)) as usize)
    }

    /// Clip number `index` of an endless set.
    pub fn samples(&self, index: usize, seed: u64) -> Result<Vec<f32>> {
        let (mut random, rate) = (Random::new(seed, index as u64), f64::from(self.rate_hz));
        let mut between = |low: f64, high: f64| low * (high / low).powf(random.uniform());
        let (pitch, tempo, level, onset) =
            (between(0.6, 1.6), between(0.7, 1.4), between(0.05, 0.4), between(1.0, 2.0));
        let (mut phase, mut rumble) = (0.0, 0.0);
        let sample = |at: usize| {
            let time = tempo * at as f64 / rate + onset;
            let mut tone = |hz: f64| {
                phase += TAU * pitch * hz / rate;
                phase
            };
            let sound = match index % Self::CLASSES.len() {
                0 => {
                    let phase = tone(440.0);
                    (-5.0 * time.fract()).exp() * (phase.sin() + (2.76 * phase).sin() + (5.4 * phase).sin())
                        / 3.0
                }
                1 => tone(900.0 + 1500.0 * (4.0 * time).fract()).sin() * (2.0 * TAU * time).sin().powi(2),
                2 => (-40.0 * (6.0 * time).fract()).exp() * random.normal::<f64>(),
                3 => {
                    let phase = tone(110.0);
                    (1..=6).map(f64::from).map(|harmonic| (harmonic * phase).sin() / harmonic).sum::<f64>()
                        / 2.0
                }
                4 => tone(700.0 + 250.0 * (TAU * time).sin()).sin() / 2.0,
                _ => {
                    rumble += (TAU * 300.0 * pitch / rate).min(1.0) * (2.0 * random.normal::<f64>() - rumble);
                    rumble * (0.6 + 0.4 * (0.5 * TAU * time).sin())
                }
            };
            (level * (sound + self.noise * random.normal::<f64>())) as f32
        };
        Ok((0..self.length()?).map(sample).collect())
    }
}
