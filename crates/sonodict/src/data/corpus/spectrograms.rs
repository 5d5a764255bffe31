//! Reading a whole corpus.

use crate::data::confounds::Properties;
use rayon::prelude::*;
use sonodict_core::{Clips, Context, DMatrix, Error, Result, Source, Targets};
use sonodict_model::{FrontEnd, Input, InputSpec, Reader, Reading};
use sonodict_pipeline::Store;
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// The spectrograms of the readable clips of a corpus.
pub(crate) struct Spectrograms {
    /// Absent when the clips are arrays.
    front_end: Option<FrontEnd>,
    channel: Option<usize>,
    store: Store<f32>,
    /// Each clip's sample rate and channels, if it is audio.
    formats: Vec<Option<(u32, usize)>>,
    pub(crate) backgrounds: Option<Arc<dyn Source<f32>>>,
    pub(super) targets: Targets,
}

/// The clips of a corpus, and how to read them.
pub(super) struct Request<'a> {
    pub(super) inputs: &'a [Input],
    pub(super) names: &'a [String],
    pub(super) targets: &'a Targets,
    pub(super) reading: &'a Reading,
    pub(super) backgrounds: &'a [Input],
}

/// The number of bands of an array, or `None` for audio.
type Form = Option<usize>;

fn form(input: &Input) -> Form {
    input.array_shape().map(|(bands, _)| bands)
}

fn described(form: Form) -> String {
    form.map_or("audio".into(), |bands| format!("an array of {bands} bands"))
}

impl Spectrograms {
    /// Reads the clips, and returns what is wrong with each that it had to leave out.
    pub(super) fn compute(
        corpus: &Request,
        front_end: &FrontEnd,
        ctx: &Context,
    ) -> Result<(Self, BTreeMap<usize, Error>)> {
        let reader = Reader::new(front_end.clone(), corpus.reading.clone())?;
        // The commonest form is the right one, so that the odd file is blamed even if it comes first.
        let mut counts: BTreeMap<Form, usize> = BTreeMap::new();
        for input in corpus.inputs.iter().filter(|input| input.is_array().is_ok()) {
            *counts.entry(form(input)).or_default() += 1;
        }
        let usual = counts.iter().max_by_key(|(_, count)| **count).and_then(|(&form, _)| form);
        let read = |input: &Input| {
            let clip = reader.spectrogram(input, ctx)?;
            if counts.len() > 1 && form(input) != usual {
                let problem =
                    format!("it is {}, and most clips are {}", described(form(input)), described(usual));
                return Err(input
                    .blame(Error::shape(problem, "give all clips in one form, arrays as bands x frames")));
            }
            Ok((clip, input.audio_format()))
        };

        let (mut store, mut kept, mut faults) =
            (Store::new(ctx.memory_bytes()).expecting(corpus.inputs.len()), Vec::new(), BTreeMap::new());
        let mut formats = Vec::new();
        for batch in corpus.inputs.chunks(16 * rayon::current_num_threads()) {
            for result in batch.par_iter().map(read).collect::<Vec<_>>() {
                let clip = kept.len() + faults.len();
                match result {
                    Ok((spectrogram, format)) => {
                        formats.push(format);
                        store.push(spectrogram)?;
                        kept.push(clip);
                    }
                    Err(fault @ (Error::Cancelled | Error::Setting { .. })) => return Err(fault),
                    Err(fault) => drop(faults.insert(clip, fault.in_file(&corpus.names[clip]))),
                }
            }
            ctx.progress("spectrograms", kept.len() + faults.len(), corpus.inputs.len())?;
        }
        let backgrounds = backgrounds(corpus.backgrounds, &reader, &store, ctx)?;
        let front_end = usual.is_none().then(|| front_end.clone());
        Ok((
            Self {
                front_end,
                channel: corpus.reading.channel,
                formats,
                backgrounds,
                store,
                targets: corpus.targets.select(&kept)?,
            },
            faults,
        ))
    }

    /// Whether these are what `front_end` would give.
    pub(super) fn serve(&self, front_end: &FrontEnd) -> bool {
        self.front_end.as_ref().is_none_or(|own| own == front_end)
    }

    pub(crate) fn front_end(&self) -> Option<&FrontEnd> {
        self.front_end.as_ref()
    }

    /// Each clip's class and properties.
    pub(crate) fn properties(&self, bandwidths_hz: &[f64]) -> Result<Vec<(usize, Properties)>> {
        let hop_seconds = self.store.grid()?.1.hop_seconds;
        let of = |(clip, &bandwidth_hz): (usize, &f64)| {
            let ((rate_hz, channels), seconds) =
                (self.formats[clip].unwrap_or_default(), self.frames(clip) as f64 * hop_seconds);
            (
                self.targets.labels()[clip],
                Properties { rate_hz: rate_hz.into(), channels: channels as f64, bandwidth_hz, seconds },
            )
        };
        Ok(bandwidths_hz.iter().enumerate().map(of).collect())
    }

    fn frames(&self, clip: usize) -> usize {
        self.store.lengths()[clip]
    }

    /// What a model trained on the clips `training` can take.
    pub(crate) fn spec(&self, training: &[usize]) -> Result<InputSpec> {
        let (bands, axes) = self.store.grid()?;
        let rates_hz = Vec::from_iter(BTreeSet::from_iter(
            training.iter().filter_map(|&clip| Some(self.formats[clip]?.0)),
        ));
        let longest = training.iter().map(|&clip| self.frames(clip)).max().unwrap_or(1);
        let spec = InputSpec::new(bands, axes.clone(), longest).front_end(self.front_end.clone());
        Ok(spec.channel(self.channel).rates_hz(rates_hz))
    }
}

/// Background recordings on the grid of `clips`, in pieces, so that a long one is never read whole for a copy.
fn backgrounds(
    inputs: &[Input],
    reader: &Reader,
    clips: &Store<f32>,
    ctx: &Context,
) -> Result<Option<Arc<dyn Source<f32>>>> {
    const PIECE_FRAMES: usize = 2048;
    if inputs.is_empty() || clips.is_empty() {
        return Ok(None);
    }
    let ((bands, axes), mut pieces) = (clips.grid()?, Store::new(ctx.memory_bytes()));
    let read = |input: &Input| {
        reader.for_each_block(input, ctx, &mut |block| {
            sonodict_core::check::rows(block.nrows(), bands)?;
            let piece = |values: &[f32]| {
                Clips::single(DMatrix::from_column_slice(bands, values.len() / bands, values), axes.clone())
            };
            block.as_slice().chunks(PIECE_FRAMES * bands).try_for_each(|values| pieces.push(piece(values)?))
        })
    };
    Error::all(inputs.iter().map(read).filter_map(Result::err).collect())?;
    Ok(Some(Arc::new(pieces)))
}

impl Source<f32> for Spectrograms {
    fn len(&self) -> usize {
        self.store.len()
    }

    fn read(&self, indices: &[usize]) -> Result<Cow<'_, Clips>> {
        self.store.read(indices)
    }

    fn targets(&self) -> Option<&Targets> {
        Some(&self.targets)
    }
}
