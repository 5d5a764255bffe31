//! From frames to windows of features.

use rayon::prelude::*;
use sonodict_core::{Axes, Clips, DMatrix, Featurizer, Result, Span};
use sonodict_pipeline::FittedPipeline;
use sonodict_supervised::windows::Window;
use std::ops::Range;

/// Gives features for windows that are two steps long and a step apart.
///
/// A block of windows goes through the steps as one clip. They share that work, and their levels are relative to the
/// block's.
#[derive(Clone, Debug)]
pub struct Encoder {
    /// The steps, which end in a vector for each window.
    pub pipeline: FittedPipeline,
    /// The frames from one window to the next.
    pub step_frames: usize,
    /// The windows in a block, a divisor of [`BLOCK_WINDOWS`](Self::BLOCK_WINDOWS). Fewer take longer, and come sooner.
    pub block_windows: usize,
    /// The rows of a frame.
    pub bands: usize,
    /// What the frames stand for.
    pub axes: Axes,
}

impl Encoder {
    /// The most windows in a block.
    pub const BLOCK_WINDOWS: usize = 10;
    /// The frames on each side of a block that go through the steps with it.
    pub const MARGIN_FRAMES: usize = 12;

    /// The time from one window to the next.
    pub fn step_seconds(&self) -> f64 {
        self.step_frames as f64 * self.axes.hop_seconds
    }

    /// The time of window `index`. The last may reach past the end of its recording.
    pub fn span(&self, index: usize) -> Span {
        Span::new(index as f64 * self.step_seconds(), (index + 2) as f64 * self.step_seconds())
    }

    /// The windows that meet `span`, if the recording has as many.
    pub fn windows_over(&self, span: Span) -> Range<usize> {
        let [first, last] =
            [span.onset_seconds, span.offset_seconds].map(|time| (time / self.step_seconds()) as usize);
        first.saturating_sub(1)..last.saturating_add(1)
    }

    /// The [cells](Window::CELLS) of window `index` that meet `span`.
    pub fn cells(&self, index: usize, span: Span) -> Range<usize> {
        let window = self.span(index);
        let cell =
            |time: f64| ((time - window.onset_seconds) / window.seconds() * Window::CELLS as f64) as usize;
        cell(span.onset_seconds)..cell(span.offset_seconds).min(Window::CELLS - 1) + 1
    }

    /// The frames of the longest block with its margins.
    pub fn block_frames(&self) -> usize {
        (Self::BLOCK_WINDOWS + 1) * self.step_frames + 2 * Self::MARGIN_FRAMES
    }

    /// The `count` windows from frame `first` of `frames` on, with all of `frames` as their block.
    pub fn encode(&self, frames: &[f32], first: usize, count: usize) -> Result<Vec<Window>> {
        let (length, window) = (frames.len() / self.bands, 2 * self.step_frames);
        let starts = (first..).step_by(self.step_frames).take(count);
        let ranges = Vec::from_iter(starts.map(|start| start..length.min(start + window)));
        let clip = Clips::single(DMatrix::from_column_slice(self.bands, length, frames), self.axes.clone())?;
        let features = self.pipeline.features_of_windows(&clip, &ranges)?;
        let of_window = |(own, range): (&[f32], &Range<usize>)| {
            Window::new(own, &frames[range.start * self.bands..range.end * self.bands], self.bands, window)
        };
        Ok(features.as_slice().chunks(features.nrows()).zip(&ranges).map(of_window).collect())
    }
}

/// Where an [`Encoder`] has got to in a recording. How the frames are cut into pieces changes no result.
#[derive(Clone, Debug, Default)]
pub struct WindowStream {
    /// The frames from `start` on.
    waiting: Vec<f32>,
    start: usize,
    /// The first window of the next block.
    next: usize,
}

impl WindowStream {
    /// A stream that passes over so many of the longest `blocks`.
    pub fn after(blocks: usize) -> Self {
        Self { next: blocks * Encoder::BLOCK_WINDOWS, ..Self::default() }
    }

    /// The frames so far.
    pub fn frames(&self, encoder: &Encoder) -> usize {
        self.start + self.waiting.len() / encoder.bands
    }

    /// How many more values, in whole frames, complete a block.
    pub fn wanted(&self, encoder: &Encoder) -> usize {
        let end = (self.next + encoder.block_windows + 1) * encoder.step_frames + Encoder::MARGIN_FRAMES;
        end.saturating_sub(self.frames(encoder)) * encoder.bands
    }

    /// Takes the next whole frames, which may be the `last`, and gives the windows of the blocks that are complete.
    pub fn push(&mut self, encoder: &Encoder, frames: &[f32], last: bool) -> Result<Vec<Window>> {
        let block = encoder.block_windows;
        self.waiting.extend_from_slice(frames);
        let (total, step, bands) = (self.frames(encoder), encoder.step_frames, encoder.bands);
        let end = match last {
            true => total.div_ceil(step).saturating_sub(1).max(total.min(1)),
            false => total.saturating_sub(step + Encoder::MARGIN_FRAMES) / step / block * block,
        };
        let encode = |first: usize| {
            let from = (first * step).saturating_sub(Encoder::MARGIN_FRAMES);
            let to = total.min((first + block + 1) * step + Encoder::MARGIN_FRAMES);
            let frames = &self.waiting[(from - self.start) * bands..(to - self.start) * bands];
            encoder.encode(frames, first * step - from, block.min(end - first))
        };
        let firsts = Vec::from_iter((self.next..end).step_by(block));
        let blocks: Vec<Result<_>> = firsts.into_par_iter().map(encode).collect();
        self.next = self.next.max(end);
        let start = (self.next * step).saturating_sub(Encoder::MARGIN_FRAMES).min(total);
        self.waiting.drain(..(start - self.start) * bands);
        self.start = start;
        Ok(blocks.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }
}
