//! Removing silent frames.

use super::level::mean_square;
use sonodict_core::{Clips, DMatrix, Real, Result, Settings, Stage, check};

sonodict_core::parameters! {
    optional_serde;
    /// Drops the frames of a magnitude spectrogram that are far quieter than its loudest, so that padding
    /// does not count. A clip of digital silence keeps all its frames.
    ///
    /// Later columns move up, and so no longer show when in the clip they lay.
    ///
    /// ```
    /// # use sonodict_tfr::{DMatrix, DropSilence, Stage};
    /// let padded = DMatrix::from_row_slice(1, 4, &[0.0f32, 0.5, 0.1, 0.0]);
    /// assert_eq!(DropSilence::default().transform_matrix(padded.as_view())?.as_slice(), [0.5, 0.1]);
    /// # Ok::<(), sonodict_tfr::Error>(())
    /// ```
    pub struct DropSilence {
        /// How far below the loudest frame's power a frame counts as silent.
        silence_db: f64 = 60.0,
        /// The frames that are also dropped at each end, up to a quarter of the clip. There the front end's window
        /// reaches past the recording, which it does nowhere within a longer one.
        edge_frames: usize = 0,
    }
}
sonodict_core::saved_as_settings!(DropSilence, "drop-silence", optional_serde);

impl Settings for DropSilence {
    fn check(&self) -> Result<()> {
        check::within("silence-db", self.silence_db, 0.0..=300.0)
    }
}

impl<T: Real> Stage<T> for DropSilence {
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        self.check()?;
        clips.map(clips.axes().clone(), |index| {
            let (rows, frames) = (clips.rows(), clips.clip_slice(index));
            let kept = Vec::from_iter(
                self.kept(clips, index).into_iter().map(|frame| &frames[frame * rows..][..rows]),
            );
            Ok(DMatrix::from_vec(rows, kept.len(), kept.concat()))
        })
    }

    fn locate(&self, clip: &Clips<T>, _: &Clips<T>, evidence: &DMatrix<T>) -> Option<DMatrix<T>> {
        let (rows, mut located) = (clip.rows(), vec![T::zero(); clip.as_slice().len()]);
        for (frame, own) in self.kept(clip, 0).into_iter().zip(evidence.as_slice().chunks_exact(rows)) {
            located[frame * rows..][..rows].copy_from_slice(own);
        }
        Some(DMatrix::from_vec(rows, clip.columns(), located))
    }
}

impl DropSilence {
    /// The frames of one clip that are not silent.
    fn kept<T: Real>(&self, clips: &Clips<T>, index: usize) -> Vec<usize> {
        let powers: Vec<f64> = clips.clip_slice(index).chunks_exact(clips.rows()).map(mean_square).collect();
        let edge = self.edge_frames.min(powers.len() / 4);
        let inner = edge..powers.len() - edge;
        let least =
            powers[inner.clone()].iter().copied().fold(0.0, f64::max) * 10f64.powf(-self.silence_db / 10.0);
        inner.filter(|&frame| powers[frame] >= least).collect()
    }
}
