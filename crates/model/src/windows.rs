//! Cuts a stream of frames into sounds, and those into windows of the training length, and averages a result
//! over them.

use crate::input_spec::InputSpec;
use sonodict_core::{Clips, DMatrix, Error, Result, check};
use sonodict_pipeline::safeguards::{SilenceLevels, frame_levels};
use std::ops::Range;

type OfWindow<'a> = &'a dyn Fn(&Clips) -> Result<DMatrix<f32>>;

/// A weighted mean of vectors.
#[derive(Clone, Default)]
struct Mean {
    sum: Vec<f64>,
    weight: f64,
}

impl Mean {
    fn add(&mut self, vector: &[f64], weight: f64) -> Result<()> {
        if self.weight == 0.0 {
            self.sum = vec![0.0; vector.len()];
        }
        check::rows(vector.len(), self.sum.len())?;
        self.sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += weight * value);
        self.weight += weight;
        Ok(())
    }

    fn take(&mut self) -> Option<Vec<f64>> {
        let Self { sum, weight } = std::mem::take(self);
        (weight > 0.0).then(|| sum.iter().map(|sum| sum / weight).collect())
    }
}

/// The mean of a vector over a recording's sounds, which half a window of silence separates. Each sound counts
/// the same, and is the mean of its windows by length. Its last window takes the remainder.
#[derive(Clone, Default)]
pub(crate) struct Average {
    /// The frames that no window has taken yet: under two windows' worth.
    waiting: Vec<f32>,
    /// The first window's worth, which stands for a recording that has no sound.
    opening: Vec<f32>,
    loudest: f64,
    loudest_counted: f64,
    windows: Mean,
    sounds: Mean,
    /// The last value of each window's vector: its highest, and the number of windows.
    anomaly: (f32, usize),
    /// The frames before those that wait.
    passed: usize,
    /// The frames of each window that counts, if they are wanted.
    spans: Option<Vec<Range<usize>>>,
}

/// The frames of each window that a model classifies in a whole recording.
pub(crate) fn windows(windowing: Windowing, frames: &[f32]) -> Result<Vec<Range<usize>>> {
    let (mut average, nothing) =
        (Average { spans: Some(Vec::new()), ..Average::default() }, |_: &Clips| Ok(DMatrix::zeros(1, 1)));
    average.push(windowing, frames, &nothing)?;
    average.advance(windowing, &nothing, true)?;
    Ok(average.spans.unwrap_or_default())
}

impl Average {
    pub(crate) fn push(&mut self, windowing: Windowing, mut frames: &[f32], of: OfWindow) -> Result<()> {
        let window = windowing.spec.window_frames * windowing.spec.bands;
        self.opening.extend(frames.iter().take(window - self.opening.len()));
        // Decisions are taken on exactly two windows, so they do not depend on how the stream was cut.
        while let Some((filling, rest)) = frames.split_at_checked(2 * window - self.waiting.len()) {
            self.waiting.extend_from_slice(filling);
            let taken = self.advance(windowing, of, false)?;
            self.waiting.drain(..taken * windowing.spec.bands);
            self.passed += taken;
            frames = rest;
        }
        self.waiting.extend_from_slice(frames);
        Ok(())
    }

    /// How many more values it takes until the next window is decided on.
    pub(crate) fn wanted(&self, windowing: Windowing) -> usize {
        2 * windowing.spec.window_frames * windowing.spec.bands - self.waiting.len()
    }

    /// The level of the loudest frame in any window so far.
    pub(crate) fn loudest(&self) -> f64 {
        self.loudest
    }

    /// The mean, or the recording's opening if it has no sound.
    pub(crate) fn result(mut self, windowing: Windowing, of: OfWindow) -> Result<Result<Vec<f32>, Clips>> {
        if self.opening.is_empty() {
            return Err(Error::data("there are no samples", "give at least one"));
        }
        self.advance(windowing, of, true)?;
        Ok(match self.sounds.take() {
            Some(mean) => {
                let mut mean = Vec::from_iter(mean.into_iter().map(|value| value as f32));
                if let Some(novelty) =
                    mean.last_mut().filter(|_| windowing.ends_in_anomaly && self.anomaly.1 > 1)
                {
                    *novelty = novelty.max(among_many(self.anomaly.0, self.anomaly.1));
                }
                Ok(mean)
            }
            None => Err(windowing.spec.clip(&self.opening)?),
        })
    }

    /// Skips silence or takes one window, and gives the number of waiting frames that are done with.
    fn advance(&mut self, windowing: Windowing, of: OfWindow, at_end: bool) -> Result<usize> {
        let (window, levels) =
            (windowing.spec.window_frames, frame_levels(&self.waiting, windowing.spec.bands));
        self.loudest = levels.iter().copied().fold(self.loudest, f64::max);
        if self.loudest_counted <= windowing.silence(self.loudest) {
            // What seemed to be sound was the noise floor before it.
            (self.windows, self.sounds, self.anomaly) = Default::default();
            self.spans.iter_mut().for_each(Vec::clear);
        }
        let Some(sound) = windowing.sound_in(&levels, self.loudest) else {
            return self.end_sound().map(|()| window);
        };
        let gap = window.div_ceil(2);
        if sound.start >= gap {
            self.end_sound()?;
        }
        if !at_end && sound.start >= windowing.shortest_pause() {
            return Ok(sound.start);
        }
        let ends = at_end || levels.len() - sound.end >= gap;
        let taken = if ends { windowing.padded(sound, levels.len()) } else { 0..window };
        self.loudest_counted = levels[taken.clone()].iter().copied().fold(self.loudest_counted, f64::max);
        let vector = of(&windowing
            .spec
            .clip(&self.waiting[taken.start * windowing.spec.bands..taken.end * windowing.spec.bands])?)?;
        self.anomaly = (self.anomaly.0.max(vector[vector.len() - 1]), self.anomaly.1 + 1);
        self.windows.add(vector.map(f64::from).as_slice(), taken.len() as f64)?;
        self.spans
            .iter_mut()
            .for_each(|spans| spans.push(self.passed + taken.start..self.passed + taken.end));
        if ends {
            self.end_sound()?;
        }
        Ok(taken.end)
    }

    fn end_sound(&mut self) -> Result<()> {
        self.windows.take().map_or(Ok(()), |sound| self.sounds.add(&sound, 1.0))
    }
}

/// What the highest novelty among so many `windows` counts for. That of normal ones creeps up with their number, so
/// the limit of 1 moves up with it, and a novelty that is as far over the limit again counts in full.
fn among_many(highest: f32, windows: usize) -> f32 {
    let limit = (windows as f32).powf(0.17);
    highest.min(highest / limit * (highest / limit).max(1.0))
}

/// Where a recording's windows lie: their length, and what counts as silence.
#[derive(Clone, Copy)]
pub(crate) struct Windowing<'a> {
    pub spec: &'a InputSpec,
    pub levels: Option<SilenceLevels>,
    /// Whether a vector ends in the novelty of a one-class model, of which a recording gets the highest.
    pub ends_in_anomaly: bool,
}

impl Windowing<'_> {
    /// The level up to which a frame is silent, in a recording whose loudest frame has the level `loudest`.
    pub(crate) fn silence(&self, loudest: f64) -> f64 {
        /// For a model that does not know its training levels: 60 dB.
        const BELOW_LOUDEST: f64 = 1e-3;
        self.levels.map_or(BELOW_LOUDEST * loudest, |levels| levels.threshold(loudest))
    }

    /// The frames from the first that is not silent to the last.
    fn sound_in(&self, levels: &[f64], loudest: f64) -> Option<Range<usize>> {
        let silence = self.silence(levels.iter().copied().fold(loudest, f64::max));
        Some(
            levels.iter().position(|&level| level > silence)?
                ..levels.iter().rposition(|&level| level > silence)? + 1,
        )
    }

    /// A shorter silence is part of the sound.
    fn shortest_pause(&self) -> usize {
        self.spec.window_frames.div_ceil(8)
    }

    /// `sound` with as much of the silence around it as fits a window, and as some training clip had.
    fn padded(&self, sound: Range<usize>, frames: usize) -> Range<usize> {
        let most = self.levels.map_or(usize::MAX, |levels| levels.padding_frames());
        let spare = self.spec.window_frames.saturating_sub(sound.len()).min(most);
        let end = frames.min(sound.end + spare);
        let start = sound.start.saturating_sub(spare - (end - sound.end));
        let pause = self.shortest_pause();
        (if start < pause { 0 } else { start })..(if frames - end < pause { frames } else { end })
    }

    /// The frames of one window to classify, unless it is all silent.
    pub(crate) fn trimmed(&self, frames: &[f32], loudest: f64) -> Option<Range<usize>> {
        let levels = frame_levels(frames, self.spec.bands);
        Some(self.padded(self.sound_in(&levels, loudest)?, levels.len()))
    }

    /// Whether a clip is classified in one piece, just as it is.
    pub(crate) fn takes_whole(&self, frames: &[f32]) -> bool {
        frames.len() / self.spec.bands / 2 < self.spec.window_frames
            && self.trimmed(frames, 0.0).is_some_and(|kept| kept.len() * self.spec.bands == frames.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The windows of ten frames in a recording of one band, made of runs of a level.
    fn windows_of(runs: &[(f32, usize)]) -> Vec<Range<usize>> {
        let frames = Vec::from_iter(runs.iter().flat_map(|&(level, frames)| vec![level; frames]));
        let spec = InputSpec::new(1, Default::default(), 10);
        windows(Windowing { spec: &spec, levels: None, ends_in_anomaly: false }, &frames).unwrap()
    }

    #[test]
    fn the_last_window_of_a_sound_takes_the_remainder() {
        assert_eq!(windows_of(&[(1.0, 35)]), [0..10, 10..20, 20..35]);
    }

    #[test]
    fn silence_and_the_noise_floor_before_a_sound_get_no_window() {
        let covers = |windows: &[Range<usize>], frame| windows.iter().any(|window| window.contains(&frame));
        let windows = windows_of(&[(1e-5, 50), (1.0, 10), (0.0, 50), (1.0, 10)]);
        assert!((50..60).chain(110..120).all(|frame| covers(&windows, frame)), "{windows:?}");
        assert!((0..48).chain(62..108).all(|frame| !covers(&windows, frame)), "{windows:?}");
        assert!(windows_of(&[(0.0, 50)]).is_empty());
    }
}
