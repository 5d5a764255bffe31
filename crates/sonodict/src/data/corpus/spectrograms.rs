//! Reading a whole corpus.

use super::Corpus;
use rayon::prelude::*;
use sonodict_core::{Clips, Context, Error, Result, Source, Targets};
use sonodict_model::{Footprint, FrontEnd, Input, Reader};
use sonodict_pipeline::Store;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::PoisonError;

/// The spectrograms of the readable clips of a corpus.
pub(crate) struct Spectrograms {
    /// Absent when the clips are arrays.
    front_end: Option<FrontEnd>,
    channel: Option<usize>,
    store: Store<f32>,
    pub(super) targets: Targets,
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
    /// Also returns what is wrong with each clip that it left out.
    pub(super) fn compute(
        corpus: &Corpus,
        front_end: &FrontEnd,
        ctx: &Context,
    ) -> Result<(Self, BTreeMap<usize, Error>)> {
        corpus
            .warnings
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .drain(..)
            .for_each(|warning| ctx.warn(warning));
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
                return Err(
                    input.blame(Error::data(problem, "give all clips in one form, arrays as bands x frames"))
                );
            }
            Ok(clip)
        };

        let (mut store, mut kept, mut faults) = (Store::new(ctx.memory_bytes()), Vec::new(), BTreeMap::new());
        for batch in corpus.inputs.chunks(16 * rayon::current_num_threads()) {
            for result in batch.par_iter().map(read).collect::<Vec<_>>() {
                let clip = kept.len() + faults.len();
                match result {
                    Ok(spectrogram) => {
                        store.push(spectrogram)?;
                        kept.push(clip);
                    }
                    Err(fault @ (Error::Cancelled | Error::Setting { .. })) => return Err(fault),
                    Err(fault) => drop(faults.insert(clip, fault.in_file(&corpus.names[clip]))),
                }
            }
            ctx.progress("spectrograms", kept.len() + faults.len(), corpus.len())?;
        }
        let front_end = usual.is_none().then(|| front_end.clone());
        Ok((
            Self {
                front_end,
                channel: corpus.reading.channel,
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

    pub(crate) fn frames(&self, clip: usize) -> usize {
        self.store.lengths()[clip]
    }

    /// What a model trained on the clips `training` can take.
    pub(crate) fn footprint(&self, training: &[usize]) -> Result<Footprint> {
        let (bands, axes) = self.store.grid()?;
        let window_frames = training.iter().map(|&clip| self.frames(clip)).max().unwrap_or(1);
        Ok(Footprint {
            front_end: self.front_end.clone(),
            bands,
            axes: axes.clone(),
            window_frames,
            channel: self.channel,
        })
    }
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
