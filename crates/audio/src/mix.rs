//! From channels to one signal.

use sonodict_core::{Error, Result};
use sonodict_kernels::vectorized;

/// Far above any real level, yet low enough that a spectrogram's energies stay finite in `f32`.
const LOUDEST_SAMPLE: f32 = 1e12;
/// Variances are estimated from every so many frames. A prime does not lock on to common tones.
const STRIDE: usize = 17;
/// A shorter block says too little about its channels to change how they are mixed.
const FEWEST_FRAMES: usize = 256;
/// A change between the average and one channel is spread over this many frames, so that it does not click.
const FADE_FRAMES: usize = 256;
/// Channels cancel when their average has less than this share of the power that unrelated channels would leave.
const CANCELLING: f64 = 0.5;
/// Channels agree again when their average has more than this share. Unrelated noise between two sounds is at 1.
const AGREEING: f64 = 1.25;

/// Turns blocks of several channels into one signal: a chosen channel, or else their average.
///
/// Where the channels cancel, as when one is wired the other way round, the loudest is used alone.
///
/// ```
/// let left: Vec<f32> = (0..1000).map(|frame| (0.1 * frame as f32).sin()).collect();
/// let mut planes = [left.clone(), left.iter().map(|sample| -0.9 * sample).collect()];
/// assert_eq!(sonodict_audio::Mixer::new(None).mix(&mut planes)?, left);
/// # Ok::<(), sonodict_audio::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Mixer {
    chosen: Option<usize>,
    /// The channel that stands in for the average while the channels cancel.
    substitute: Option<usize>,
    average: Vec<f32>,
    frames: u64,
    substituted_frames: u64,
}

impl Mixer {
    /// `channel` picks one channel, counted from 0.
    pub fn new(channel: Option<usize>) -> Self {
        Self { chosen: channel, substitute: None, average: Vec::new(), frames: 0, substituted_frames: 0 }
    }

    /// The next block, from a vector of samples for each channel, which it may overwrite. Samples that are not
    /// finite are an error.
    pub fn mix<'a>(&mut self, planes: &'a mut [Vec<f32>]) -> Result<&'a [f32]> {
        if planes.is_empty() || planes.iter().any(|plane| plane.len() != planes[0].len()) {
            return Err(Error::shape(
                "the block has no channel, or channels of two lengths",
                "give whole frames",
            ));
        }
        if self.chosen.is_none() && planes.len() > 1 {
            self.combine(planes);
        }
        let channel = self.chosen.unwrap_or(0);
        let block = planes.get(channel).ok_or_else(|| {
            Error::shape(
                format!("it has no channel {channel}"),
                format!("choose one from 0 to {}", planes.len() - 1),
            )
        })?;
        self.check(block)?;
        self.frames += block.len() as u64;
        Ok(block)
    }

    /// A warning if the channels have cancelled for most of the time so far.
    pub fn warning(&self) -> Option<String> {
        (2 * self.substituted_frames > self.frames).then(|| {
            "its channels cancel when averaged, as if one were inverted, so one is used alone".into()
        })
    }

    /// Leaves the signal in the first plane.
    fn combine(&mut self, planes: &mut [Vec<f32>]) {
        let [first, middle @ .., last] = &*planes else { return };
        let (weight, frames) = (1.0 / planes.len() as f32, first.len());
        self.average.clone_from(first);
        for plane in middle {
            self.average.iter_mut().zip(plane).for_each(|(sum, sample)| *sum += sample);
        }
        self.average.iter_mut().zip(last).for_each(|(sum, sample)| *sum = (*sum + sample) * weight);

        let before = self.substitute.filter(|&channel| channel < planes.len());
        self.substitute = if frames < FEWEST_FRAMES { before } else { self.substitute_for(planes, before) };
        if let Some(channel) = self.substitute.or(before) {
            let fade = if self.substitute == before || self.frames == 0 { 0 } else { FADE_FRAMES };
            for (frame, (mixed, alone)) in self.average.iter_mut().zip(&planes[channel]).enumerate() {
                let progress = if frame < fade { frame as f32 / fade as f32 } else { 1.0 };
                let share = if self.substitute.is_some() { progress } else { 1.0 - progress };
                *mixed = share * alone + (1.0 - share) * *mixed;
            }
        }
        self.substituted_frames += self.substitute.map_or(0, |_| frames as u64);
        std::mem::swap(&mut planes[0], &mut self.average);
    }

    fn substitute_for(&self, planes: &[Vec<f32>], before: Option<usize>) -> Option<usize> {
        let powers = planes.iter().map(|plane| variance(plane));
        let unrelated = powers.clone().sum::<f64>() / (planes.len() as f64).powi(2);
        match (before, variance(&self.average)) {
            (None, mixed) if mixed < CANCELLING * unrelated => {
                powers.enumerate().max_by(|one, other| one.1.total_cmp(&other.1)).map(|(channel, _)| channel)
            }
            (Some(channel), mixed) if mixed > AGREEING * unrelated || variance(&planes[channel]) < mixed => {
                None
            }
            _ => before,
        }
    }

    fn check(&self, block: &[f32]) -> Result<()> {
        let usable = |sample: &f32| sample.abs() <= LOUDEST_SAMPLE;
        // The fold has no early exit, so the clean case runs as vector code.
        if vectorized(
            #[inline(always)]
            || block.iter().fold(true, |all, sample| all & usable(sample)),
        ) {
            return Ok(());
        }
        let at = block.iter().take_while(|sample| usable(sample)).count();
        Err(Error::data(
            format!("sample {} is {:e}", self.frames + at as u64, block[at]),
            format!("export it again with samples that are finite and within {LOUDEST_SAMPLE:e}"),
        ))
    }
}

/// The power about the mean, so that a DC offset neither hides nor feigns cancelling.
fn variance(samples: &[f32]) -> f64 {
    let stride = if samples.len() < STRIDE * FEWEST_FRAMES { 1 } else { STRIDE };
    let offsets = samples.iter().step_by(stride).map(|&sample| f64::from(sample - samples[0]));
    let count = offsets.len() as f64;
    let (sum, squares) =
        offsets.fold((0.0, 0.0), |(sum, squares), value| (sum + value, squares + value * value));
    squares / count - (sum / count).powi(2)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tone(step: f32, gain: f32, offset: f32) -> Vec<f32> {
        (0..8000).map(|frame| offset + gain * (step * frame as f32).sin()).collect()
    }

    #[test]
    fn one_channel_is_used_from_where_they_cancel_until_they_agree() {
        let mut mixer = Mixer::new(None);
        let mut mixed = |left, right| mixer.mix(&mut [left, right]).unwrap().to_vec();
        assert_eq!(mixed(tone(0.1, 1.0, 0.0), tone(0.1, 0.0, 0.0)), tone(0.1, 0.5, 0.0));
        let switched = mixed(tone(0.1, -0.5, 3.0), tone(0.1, 1.0, 3.0));
        assert_eq!(switched[FADE_FRAMES..], tone(0.1, 1.0, 3.0)[FADE_FRAMES..]);
        assert!(switched.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.11));
        assert_eq!(mixed(tone(0.3, 1.0, 0.0), tone(0.2, 1.0, 0.0)), tone(0.2, 1.0, 0.0));
        let agreed = mixed(tone(0.1, 1.0, 0.0), tone(0.1, 0.5, 0.0));
        assert!(agreed.iter().zip(tone(0.1, 0.75, 0.0)).skip(FADE_FRAMES).all(|(a, b)| (a - b).abs() < 1e-6));
    }

    #[test]
    fn opposite_offsets_do_not_count_as_cancelling() {
        let mut mixer = Mixer::new(None);
        let mixed = mixer.mix(&mut [tone(0.1, 0.1, 0.5), tone(0.1, 0.1, -0.5)]).unwrap().to_vec();
        assert!(mixed.iter().zip(tone(0.1, 0.1, 0.0)).all(|(a, b)| (a - b).abs() < 1e-6));
        assert_eq!(mixer.warning(), None);
    }
}
