//! Cuts a stream of frames into sounds, and those into windows of the training length, and averages a result
//! over them.

use crate::model::Model;
use sonodict_core::{Clips, DMatrix, Error, Result, check};
use sonodict_pipeline::safeguards::survey::frame_levels;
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
    /// The frames before those that wait.
    passed: usize,
    /// The frames of each window that counts, if they are wanted.
    spans: Option<Vec<Range<usize>>>,
}

/// The frames of each window that the model classifies in a whole recording.
pub(crate) fn windows(model: &Model, frames: &[f32]) -> Result<Vec<Range<usize>>> {
    let (mut average, nothing) =
        (Average { spans: Some(Vec::new()), ..Average::default() }, |_: &Clips| Ok(DMatrix::zeros(1, 1)));
    average.push(model, frames, &nothing)?;
    average.advance(model, &nothing, true)?;
    Ok(average.spans.unwrap_or_default())
}

impl Average {
    pub(crate) fn push(&mut self, model: &Model, mut frames: &[f32], of: OfWindow) -> Result<()> {
        let window = model.footprint.window_frames * model.footprint.bands;
        self.opening.extend(frames.iter().take(window - self.opening.len()));
        // Decisions are taken on exactly two windows, so they do not depend on how the stream was cut.
        while let Some((filling, rest)) = frames.split_at_checked(2 * window - self.waiting.len()) {
            self.waiting.extend_from_slice(filling);
            let taken = self.advance(model, of, false)?;
            self.waiting.drain(..taken * model.footprint.bands);
            self.passed += taken;
            frames = rest;
        }
        self.waiting.extend_from_slice(frames);
        Ok(())
    }

    /// The level of the loudest frame in any window so far.
    pub(crate) fn loudest(&self) -> f64 {
        self.loudest
    }

    /// The mean, or the recording's opening if it has no sound.
    pub(crate) fn result(mut self, model: &Model, of: OfWindow) -> Result<Result<Vec<f32>, Clips>> {
        if self.opening.is_empty() {
            return Err(Error::data("there are no samples", "give at least one"));
        }
        self.advance(model, of, true)?;
        Ok(match self.sounds.take() {
            Some(mean) => Ok(mean.into_iter().map(|value| value as f32).collect()),
            None => Err(model.clip(&self.opening)?),
        })
    }

    /// Skips silence or takes one window, and gives the number of waiting frames that are done with.
    fn advance(&mut self, model: &Model, of: OfWindow, at_end: bool) -> Result<usize> {
        let (window, levels) =
            (model.footprint.window_frames, frame_levels(&self.waiting, model.footprint.bands));
        self.loudest = levels.iter().copied().fold(self.loudest, f64::max);
        if self.loudest_counted <= model.silence(self.loudest) {
            // What seemed to be sound was the noise floor before it.
            (self.windows, self.sounds) = Default::default();
            self.spans.iter_mut().for_each(Vec::clear);
        }
        let Some(sound) = model.sound_in(&levels, self.loudest) else {
            return self.end_sound().map(|()| window);
        };
        let gap = window.div_ceil(2);
        if sound.start >= gap {
            self.end_sound()?;
        }
        if !at_end && sound.start >= model.shortest_pause() {
            return Ok(sound.start);
        }
        let ends = at_end || levels.len() - sound.end >= gap;
        let taken = if ends { model.padded(sound, levels.len()) } else { 0..window };
        self.loudest_counted = levels[taken.clone()].iter().copied().fold(self.loudest_counted, f64::max);
        let vector = of(&model
            .clip(&self.waiting[taken.start * model.footprint.bands..taken.end * model.footprint.bands])?)?;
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

impl Model {
    /// The level up to which a frame is silent, in a recording whose loudest frame has the level `loudest`.
    pub(crate) fn silence(&self, loudest: f64) -> f64 {
        /// For a model that does not know its training levels: 60 dB.
        const BELOW_LOUDEST: f64 = 1e-3;
        self.safeguards
            .as_ref()
            .map_or(BELOW_LOUDEST * loudest, |safeguards| safeguards.usual.silence(loudest))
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
        self.footprint.window_frames.div_ceil(8)
    }

    /// `sound` with as much of the silence around it as fits a window, and as some training clip had.
    fn padded(&self, sound: Range<usize>, frames: usize) -> Range<usize> {
        let usual = self.safeguards.as_ref().map_or(usize::MAX, |safeguards| safeguards.usual.silent_frames);
        let spare = self.footprint.window_frames.saturating_sub(sound.len()).min(usual);
        let end = frames.min(sound.end + spare);
        let start = sound.start.saturating_sub(spare - (end - sound.end));
        let pause = self.shortest_pause();
        (if start < pause { 0 } else { start })..(if frames - end < pause { frames } else { end })
    }

    /// The frames of one window to classify, unless it is all silent.
    pub(crate) fn trimmed(&self, frames: &[f32], loudest: f64) -> Option<Range<usize>> {
        let levels = frame_levels(frames, self.footprint.bands);
        Some(self.padded(self.sound_in(&levels, loudest)?, levels.len()))
    }

    /// Whether a clip is classified in one piece, just as it is.
    #[doc(hidden)]
    pub fn takes_whole(&self, frames: &[f32]) -> bool {
        !self.cuts(frames.len() / self.footprint.bands)
            && self.trimmed(frames, 0.0).is_some_and(|kept| kept.len() * self.footprint.bands == frames.len())
    }
}
