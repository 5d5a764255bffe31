//! What a classifier learns from in place of a very long clip.

use sonodict_core::{Clips, Real, Result, Stage};

/// The most frames of one clip that a pipeline with a classifier is fitted on, and so the longest window of a
/// model. It bounds the memory of both. A longer clip is replaced by 16 evenly spread excerpts, with a warning.
pub const MOST_TRAINING_FRAMES: usize = 1 << 14;
pub(crate) const EXCERPTS: usize = 16;

sonodict_core::parameters! {
    /// Cuts long clips down to excerpts. As a saved piece, it can go to clips on other machines.
    pub struct Excerpts {}
}
sonodict_core::saved_as_settings!(Excerpts, "excerpts");

impl<T: Real> Stage<T> for Excerpts {
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        let (mut kept, length) = (Vec::new(), MOST_TRAINING_FRAMES / EXCERPTS);
        for span in clips.spans() {
            if span.len() <= MOST_TRAINING_FRAMES {
                kept.push(span);
                continue;
            }
            let starts = (0..EXCERPTS).map(|at| span.start + at * (span.len() - length) / (EXCERPTS - 1));
            kept.extend(starts.map(|start| start..start + length));
        }
        let lengths = clips.lengths().map(|frames| frames.min(MOST_TRAINING_FRAMES));
        Clips::new(clips.windows(&kept)?.into_matrix(), lengths, clips.axes().clone())
    }
}
