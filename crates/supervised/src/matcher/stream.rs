//! Runs a matcher along a recording in bounded memory. How the frames are cut into pieces changes no result.

use super::describe::{Summary, WindowGrid, pool};
use super::model::Matcher;
use crate::frames::whole_frames;
use sonodict_core::Result;
use sonodict_kernels::parallel::*;
use std::collections::VecDeque;
use std::ops::Range;

/// About the frames that one thread describes at once.
const BLOCK: usize = 2048;
/// The blocks whose summaries are held at once.
const BLOCKS: usize = 8;

/// A window that scores higher than all others near it.
#[derive(Clone, Debug, PartialEq)]
pub struct Peak {
    /// Its frames. They may reach past the end of the recording.
    pub frames: Range<usize>,
    /// The log odds that it holds the sound.
    pub score: f32,
}

impl Peak {
    /// Its score as a probability.
    pub fn confidence(&self) -> f32 {
        1.0 / (1.0 + (-self.score).exp())
    }
}

/// Where a [`Matcher`] has got to in a recording.
#[derive(Clone, Default)]
pub struct PeakStream {
    /// The frames that are not summarised yet, after the `context` steps that their summaries depend on.
    powers: Vec<f32>,
    context: usize,
    /// The steps from the start of the next window on, and the number of that window.
    summaries: Vec<Summary>,
    next: usize,
    /// The scores of the windows that are near the next.
    recent: VecDeque<f32>,
    /// The last window that was higher than those before it, while one after it may yet be higher.
    open: Option<Peak>,
}

impl PeakStream {
    /// Takes the next whole frames, which may be the `last`, and gives `take` the peaks that are now certain.
    pub fn push(
        &mut self,
        matcher: &Matcher,
        powers: &[f32],
        last: bool,
        take: &mut dyn FnMut(Peak),
    ) -> Result<()> {
        let (encoder, grid) = (&matcher.encoder, &matcher.encoder.grid);
        let (step, block) = (grid.step * grid.rows, BLOCK / grid.step);
        whole_frames(powers, grid.rows)?;
        self.powers.extend_from_slice(powers);
        while last && !self.powers.len().is_multiple_of(step) {
            self.powers.extend_from_within(self.powers.len() - grid.rows..);
        }
        let ready = (self.powers.len() / step).saturating_sub(if last { 0 } else { grid.context() });
        for firsts in Vec::from_iter((self.context..ready).step_by(block)).chunks(BLOCKS) {
            let describe = |&first: &usize| encoder.summaries(&self.powers, first..ready.min(first + block));
            let blocks: Vec<_> = firsts.par_iter().map(describe).collect::<Result<_>>()?;
            self.summaries.extend(blocks.into_iter().flatten());
            self.slide(matcher, grid.window, take);
        }
        if ready > self.context {
            self.context = ready.min(grid.context());
            self.powers.drain(..(ready - self.context) * step);
        }
        if last {
            // A recording that is shorter than a window is one.
            if self.next == 0 && !self.summaries.is_empty() {
                self.slide(matcher, self.summaries.len(), take);
            }
            self.open.take().into_iter().for_each(take);
        }
        Ok(())
    }

    /// Scores the windows of `steps` that are complete.
    fn slide(&mut self, matcher: &Matcher, steps: usize, take: &mut dyn FnMut(Peak)) {
        let WindowGrid { step, separation, .. } = matcher.encoder.grid;
        let score = |(index, summaries): (usize, &[Summary])| {
            let (first, features) = ((self.next + index) * step, pool(summaries));
            Peak { frames: first..first + steps * step, score: matcher.score(&features) }
        };
        let windows: Vec<Peak> = self.summaries.par_windows(steps).enumerate().map(score).collect();
        self.summaries.drain(..windows.len());
        self.next += windows.len();
        for window in windows {
            let is_far = |open: &mut Peak| (window.frames.start - open.frames.start) / step > separation;
            self.open.take_if(is_far).into_iter().for_each(&mut *take);
            let is_highest = self.recent.iter().rev().all(|&earlier| earlier < window.score);
            self.recent.push_back(window.score);
            self.recent.drain(..self.recent.len().saturating_sub(separation));
            if is_highest {
                self.open = Some(window);
            }
        }
    }
}
