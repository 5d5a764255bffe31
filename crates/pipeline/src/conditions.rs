//! What another place or device does to a sound, worked out on its spectrogram. The powers of unrelated
//! sounds add, so each condition is a change to the squared magnitudes.

use sonodict_core::Random;
use sonodict_core::{Axes, Clips, DMatrix, Real, Result, Source, check};
use std::sync::Arc;

/// The sounds that conditions mix in, on the grid of the clips.
#[derive(Clone, Default)]
pub struct Noises {
    /// White noise from the front end. Clips that are arrays get a random texture in its place.
    pub white: Option<Clips>,
    /// The user's own background recordings.
    pub backgrounds: Option<Arc<dyn Source<f32>>>,
}

/// One change to a recording.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Condition {
    /// Coloured noise.
    Noise {
        /// The ratio of sound to noise.
        snr_db: f64,
        /// Its power density goes as frequency to this power: 0 is white, -1 pink and -2 brown.
        slope: f64,
    },
    /// A stretch of one of the background recordings.
    Background {
        /// The ratio of sound to background.
        snr_db: f64,
    },
    /// Reverberation.
    Room {
        /// The time in which it falls by 60 dB.
        seconds: f64,
        /// Its energy over the direct sound's.
        share: f64,
    },
    /// A Butterworth band-pass.
    Filter {
        /// The lower corner.
        low_hz: f64,
        /// The upper corner.
        high_hz: f64,
        /// Each order steepens both slopes by 6 dB an octave.
        order: i32,
    },
    /// A peak or a dip in the response of a loudspeaker, a microphone or its housing.
    Resonance {
        /// Its centre.
        hz: f64,
        /// Its width.
        octaves: f64,
        /// The gain at its centre.
        gain_db: f64,
    },
    /// A lower sample rate.
    Bandwidth {
        /// Nothing is left from this frequency up.
        hz: f64,
    },
    /// A limit on the level, with the harmonics that it adds.
    Clipping {
        /// How far the limit lies below the loudest frame.
        depth_db: f64,
    },
    /// Digital silence after the sound.
    Silence {
        /// How many times as long as the sound it is.
        lengths: usize,
    },
}

/// A clip's squared magnitudes, to which conditions are applied in turn.
pub struct Powers {
    values: DMatrix<f64>,
    hop_seconds: f64,
    /// Each band's frequency. Bands that have none are taken to span the audible range evenly in pitch.
    pub frequencies_hz: Vec<f64>,
}

impl Powers {
    /// The powers of a magnitude spectrogram.
    pub fn new<T: Real>(magnitudes: &DMatrix<T>, axes: &Axes) -> Self {
        let bands = magnitudes.nrows();
        let nominal = || (0..bands).map(|band| 40.0 * 400f64.powf(band as f64 / bands as f64)).collect();
        Self {
            values: magnitudes.map(|magnitude| magnitude.as_f64().powi(2)),
            hop_seconds: axes.hop_seconds,
            frequencies_hz: axes.frequencies_hz.clone().unwrap_or_else(nominal),
        }
    }

    /// The magnitude spectrogram.
    pub fn magnitudes<T: Real>(&self) -> DMatrix<T> {
        self.values.map(|power| T::of(power.sqrt()))
    }

    /// Applies `condition`.
    pub fn change(&mut self, condition: Condition, noises: &Noises, random: &mut Random) -> Result<()> {
        match condition {
            Condition::Noise { snr_db, slope } => {
                let mut noise = self.white(noises, random)?;
                scale_bands(&mut noise, &self.frequencies_hz, |hz| hz.powf(slope));
                self.add(noise, snr_db);
            }
            Condition::Background { snr_db } => {
                if let Some(backgrounds) = &noises.backgrounds {
                    let recording = backgrounds.read(&[random.below(backgrounds.len())])?;
                    self.add(self.stretch_of(&recording, random)?, snr_db);
                }
            }
            Condition::Room { seconds, share } => {
                self.reverberate(seconds, share, self.white(noises, random)?)
            }
            Condition::Filter { low_hz, high_hz, order } => {
                let fall = |ratio: f64| 1.0 + ratio.powi(2 * order);
                scale_bands(&mut self.values, &self.frequencies_hz, |hz| {
                    (fall(low_hz / hz) * fall(hz / high_hz)).recip()
                });
                // A band's window lets in a little of every other band, so none falls further than that.
                const LEAKAGE: f64 = 1e-6;
                self.values
                    .column_iter_mut()
                    .for_each(|mut frame| frame.add_scalar_mut(LEAKAGE * frame.sum()));
            }
            Condition::Resonance { hz, octaves, gain_db } => {
                let height = |band: f64| (-2.0 * ((band / hz).log2() / octaves).powi(2)).exp();
                scale_bands(&mut self.values, &self.frequencies_hz, |band| {
                    10f64.powf(0.1 * gain_db * height(band))
                });
            }
            Condition::Bandwidth { hz } => {
                scale_bands(&mut self.values, &self.frequencies_hz, |band| f64::from(band < hz))
            }
            Condition::Clipping { depth_db } => self.clip(depth_db),
            Condition::Silence { lengths } => {
                check::size(self.values.len(), 1 + lengths)?;
                self.values.resize_horizontally_mut(self.values.ncols() * (1 + lengths), 0.0);
            }
        }
        Ok(())
    }

    fn add(&mut self, noise: DMatrix<f64>, snr_db: f64) {
        let total = noise.sum();
        if total > 0.0 {
            let gain = self.values.sum() / total * 10f64.powf(-snr_db / 10.0);
            self.values += noise * gain;
        }
    }

    /// As many frames of `recording` as the clip has, from a random one on, and round again if it is short.
    fn stretch_of(&self, recording: &Clips, random: &mut Random) -> Result<DMatrix<f64>> {
        check::rows(recording.rows(), self.values.nrows())?;
        let (frames, first) = (recording.matrix(), random.below(recording.columns()));
        let power = |band, frame| f64::from(frames[(band, (first + frame) % frames.ncols())]).powi(2);
        Ok(DMatrix::from_fn(self.values.nrows(), self.values.ncols(), power))
    }

    fn white(&self, noises: &Noises, random: &mut Random) -> Result<DMatrix<f64>> {
        match noises.white.as_ref().filter(|white| white.rows() == self.values.nrows()) {
            Some(white) => self.stretch_of(white, random),
            None => Ok(self.values.map(|_| (0..4).map(|_| random.normal::<f64>().powi(2)).sum())),
        }
    }

    /// The tail is each band's power with an exponential decay, and it wavers as `white` noise does.
    fn reverberate(&mut self, seconds: f64, share: f64, white: DMatrix<f64>) {
        let (kept, means) = (1e-6f64.powf(self.hop_seconds / seconds), white.column_mean());
        let mut tails = vec![0.0; means.len()];
        for (mut frame, white) in self.values.column_iter_mut().zip(white.column_iter()) {
            for (band, tail) in tails.iter_mut().enumerate() {
                *tail = kept * *tail + (1.0 - kept) * frame[band];
                frame[band] += share * *tail * white[band] / means[band].max(f64::MIN_POSITIVE);
            }
        }
    }

    /// A frame over the limit is turned down to it, and gains the odd harmonics of a square wave in proportion.
    fn clip(&mut self, depth_db: f64) {
        let limit = self.values.row_sum().max() * 10f64.powf(-depth_db / 10.0);
        let hz = &self.frequencies_hz;
        let harmonics = |band: usize| {
            [3.0, 5.0, 7.0].map(|number| (hz.partition_point(|&at| at < 0.96 * number * hz[band]), number))
        };
        let harmonics = Vec::from_iter((0..hz.len()).map(harmonics));
        for mut frame in self.values.column_iter_mut().filter(|frame| frame.sum() > limit) {
            let gain = limit / frame.sum();
            frame *= gain;
            for band in (0..hz.len()).rev() {
                for (above, number) in harmonics[band].into_iter().filter(|harmonic| harmonic.0 < hz.len()) {
                    frame[above] += (1.0 - gain).powi(2) * frame[band] / (number * number);
                }
            }
        }
    }
}

fn scale_bands(powers: &mut DMatrix<f64>, frequencies_hz: &[f64], gain: impl Fn(f64) -> f64) {
    let gains = Vec::from_iter(frequencies_hz.iter().map(|&hz| gain(hz.max(1.0))));
    powers.iter_mut().zip(gains.iter().cycle()).for_each(|(power, gain)| *power *= gain);
}

#[cfg(test)]
mod tests {
    use super::*;
    use approx::assert_relative_eq;

    /// The powers of a click at 100 Hz, on bands 100 Hz apart, after `condition`.
    fn changed(condition: Condition) -> DMatrix<f64> {
        let axes = Axes::new(0.01).with_frequencies_hz((1..=8).map(|band| 100.0 * band as f64).collect());
        let mut powers =
            Powers::new(&DMatrix::from_fn(8, 400, |band, frame| f64::from(band + frame == 0)), &axes);
        let white = Clips::single(DMatrix::from_element(8, 5, 3.0), axes.clone()).ok();
        let hum = Clips::single(DMatrix::from_fn(8, 5, |band, _| f32::from(band == 4)), axes).unwrap();
        powers
            .change(condition, &Noises { white, backgrounds: Some(Arc::new(hum)) }, &mut Random::new(0, 0))
            .unwrap();
        powers.values
    }

    #[test]
    fn each_condition_has_its_stated_size() {
        let brown = changed(Condition::Noise { snr_db: 10.0, slope: -2.0 });
        assert_relative_eq!(brown.sum(), 1.1, epsilon = 1e-9);
        assert_relative_eq!(brown[(1, 9)] / brown[(3, 9)], 4.0, epsilon = 1e-9);
        assert_relative_eq!(
            changed(Condition::Background { snr_db: 20.0 }).row(4).sum(),
            0.01,
            epsilon = 1e-9
        );
        let room = changed(Condition::Room { seconds: 0.5, share: 2.0 });
        assert_relative_eq!(room.sum(), 3.0, epsilon = 1e-9);
        assert_relative_eq!(room[(0, 51)] / room[(0, 1)], 1e-6, max_relative = 1e-6);
        assert_relative_eq!(
            changed(Condition::Filter { low_hz: 100.0, high_hz: 1e6, order: 2 })[0],
            0.5,
            epsilon = 1e-5
        );
        let clipped = changed(Condition::Clipping { depth_db: 20.0 });
        assert_relative_eq!(clipped[0], 0.01, epsilon = 1e-9);
        assert_relative_eq!(clipped[2] / clipped[0], 1.0 / 9.0, epsilon = 0.01);
        assert_eq!([100.0, 101.0].map(|hz| changed(Condition::Bandwidth { hz }).sum()), [0.0, 1.0]);
        assert_eq!(changed(Condition::Silence { lengths: 2 }).ncols(), 1200);
    }
}
