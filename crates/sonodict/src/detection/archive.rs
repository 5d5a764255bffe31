//! Unlabelled recordings, and an encoder for them that depends on no example and on none of them.

use super::frames::{Choice, Frames, Measure, Piece, are_magnitudes, read};
use crate::data::events::all_of;
use rayon::prelude::*;
use sonodict_core::{Context, Error, Result};
use sonodict_model::scorer::Encoder;
use sonodict_model::{Input, Reading};

/// The blocks of made-up sounds that the encoder is learned from.
const SCENES: usize = 64;
/// The blocks of the archive that sounds are mixed into. They come from as many files, or from this much sound.
const PIECES: usize = 48;
const PIECES_SECONDS: f64 = 600.0;

pub(super) struct Archive<'a> {
    pub inputs: &'a [Input],
    /// That of a bad file is 0 s.
    pub measures: Vec<Measure>,
    pub frames: Frames,
}

impl<'a> Archive<'a> {
    pub fn new(inputs: &'a [Input], choice: &Choice, reading: &Reading) -> Result<Self> {
        let measures: Vec<_> =
            inputs.par_iter().map(|input| input.measure(reading).unwrap_or((0.0, None))).collect();
        let arrays =
            Vec::from_iter(inputs.iter().zip(&measures).filter(|(_, own)| own.0 > 0.0 && own.1.is_none()));
        let array =
            arrays.first().filter(|_| arrays.len() > measures.iter().filter(|own| own.1.is_some()).count());
        Ok(Self {
            inputs,
            frames: Frames::new(choice, &measures, array.map(|own| own.0), reading)?,
            measures,
        })
    }

    pub fn seconds(&self) -> f64 {
        self.measures.iter().map(|measure| measure.0).sum()
    }

    /// Random recordings, until they are `files` and last `seconds`.
    pub fn sample(&self, files: usize, seconds: f64, ctx: &Context) -> Vec<usize> {
        let (mut chosen, mut total) = (Vec::new(), 0.0);
        for file in ctx.random(2).permutation(self.inputs.len()) {
            if self.measures[file].0 > 0.0 && (chosen.len() < files || total < seconds) {
                chosen.push(file);
                total += self.measures[file].0;
            }
        }
        chosen
    }

    /// Random blocks. If no recording has any, the error names the bad files.
    pub fn pieces(&self, ctx: &Context) -> Result<Vec<Piece>> {
        let files = self
            .sample(4, PIECES_SECONDS, ctx)
            .into_iter()
            .take(PIECES)
            .map(|file| (file, &self.inputs[file]));
        let pieces = self.frames.pieces(&Vec::from_iter(files), PIECES, ctx)?;
        if pieces.is_empty() {
            let Frames { reader, spec, .. } = &self.frames;
            all_of(
                self.inputs.iter().map(|input| read(reader, spec, input, ctx, &mut |_| Ok(()))).collect(),
            )?;
            return Err(Error::data("there is no recording to search", "give at least one"));
        }
        Ok(pieces)
    }

    /// It is learned from made-up sounds, so that a new recording or example leaves the index of the others valid.
    /// Only features that are not magnitudes need the archive's own `pieces`.
    pub fn encoder(&self, pieces: &[Piece], ctx: &Context) -> Result<Encoder> {
        let own = Vec::from_iter(pieces.iter().map(|piece| &piece.frames[..]));
        if !are_magnitudes(own.iter().copied()) {
            return self.frames.encoder(&own, None, ctx);
        }
        let scenes = self.frames.scenes(&[], SCENES, ctx)?;
        self.frames.encoder(&Vec::from_iter(scenes.iter().map(Vec::as_slice)), None, ctx)
    }
}
