//! What the network learns from.

use crate::frames::whole_frames;
use sonodict_core::{Error, Result, check};

/// An event, marked or found, on the network's grid of frames.
#[derive(Clone, Debug, PartialEq)]
pub struct FrameEvent {
    /// Its class.
    pub class: usize,
    /// Its onset and offset, which may lie between frames.
    pub frames: std::ops::Range<f64>,
    /// Its class's mean score in it.
    pub confidence: f32,
}

/// A stretch of a recording in which every event is marked.
#[derive(Clone, Debug, Default)]
pub struct Excerpt {
    /// Powers, a frame after another.
    pub powers: Vec<f32>,
    /// The events in order of onset. They may reach beyond either end.
    pub marks: Vec<FrameEvent>,
    /// The frames in which there may or may not be an event. Nothing is learned from them.
    pub unknown: Vec<std::ops::Range<f64>>,
    /// Whether the decoding is fitted on it, before the network has seen it.
    pub held_out: bool,
}

impl Excerpt {
    pub(super) fn check(&self, rows: usize, classes: usize) -> Result<()> {
        if self.powers.is_empty() {
            return Err(Error::shape("an excerpt is empty", "leave it out"));
        }
        whole_frames(&self.powers, rows)?;
        check::finite(&self.powers, rows)?;
        check::nonnegative("the event network", &self.powers, rows)?;
        let is_valid = |FrameEvent { class, frames, .. }: &&FrameEvent| {
            *class < classes && (-1e15..=frames.end).contains(&frames.start) && frames.end < 1e15
        };
        self.marks.iter().find(|mark| !is_valid(mark)).map_or(Ok(()), |mark| {
            let remedy = format!("give finite times in order, and a class below {classes}");
            Err(Error::data(format!("{mark:?} cannot be learned from"), remedy))
        })
    }
}
