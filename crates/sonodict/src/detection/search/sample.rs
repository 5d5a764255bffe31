//! What a search learns from the archive alone. It is kept in the cache for the next search.

use super::scan::Encoded;
use crate::detection::archive::Archive;
use crate::detection::classes::FAMILIAR_WINDOWS;
use crate::detection::index::{Index, Keys, packed, unpacked};
use crate::detection::lowest::Lowest;
use rayon::prelude::*;
use sonodict_core::{Context, Random, Restore, Result, Save, State, Tensor, Values, format};
use sonodict_io::CacheKey;
use sonodict_model::scorer::Encoder;
use sonodict_model::{Reading, registry};
use sonodict_supervised::windows::{Background, Window};
use std::collections::HashMap;

/// The windows that stand for the archive. They come from this many files and this much sound, if there is as much.
const WINDOWS: usize = 8192;
const FILES: usize = 16;
const SECONDS: f64 = 3600.0;
const RIDGE: f64 = 3.0;

pub(super) struct Sample {
    pub index: Index,
    pub background: Background,
    /// Blocks of frames to mix examples into.
    pub pieces: Vec<Vec<f32>>,
    /// A few of the windows, for novelty.
    pub familiar: Vec<Window>,
    /// The windows and the length of recordings that have just been encoded, so that the scan need not do it again.
    pub encoded: Encoded,
}

impl Sample {
    pub fn of(archive: &Archive, reading: &Reading, ctx: &Context) -> Result<Self> {
        let (files, frames) = (archive.sample(FILES, SECONDS, ctx), &archive.frames);
        let keys = Keys::new(&frames.spec, reading);
        let of_files: Option<Vec<CacheKey>> =
            files.par_iter().map(|&file| keys.of(&archive.inputs[file])).collect();
        let place = of_files.as_ref().and_then(|all| {
            let contents = Vec::from_iter(files.iter().zip(all).map(|(file, key)| (file, key.fingerprint())));
            let settings = format!(
                "sample {} {} {} {contents:?}",
                ctx.seed(),
                frames.grid.step_frames,
                frames.recipe.to_toml()
            );
            Some((keys.cache.clone()?, all.first()?.derived(&settings)))
        });
        let stored =
            place.as_ref().and_then(|(cache, key)| format::from_bytes(&cache.get_bytes(key)?.0).ok());
        if let Some((encoder, background, pieces, familiar)) = stored.and_then(|state| restore(&state).ok()) {
            let index = Index::new(encoder, &frames.spec, reading, keys)?;
            return Ok(Self { index, background, pieces, familiar, encoded: HashMap::new() });
        }

        let pieces = archive.pieces(ctx)?;
        let index = Index::new(archive.encoder(&pieces, ctx)?, &frames.spec, reading, keys)?;
        let seconds: f64 = files.iter().map(|&file| archive.measures[file].0).sum();
        let fits_memory = seconds / index.encoder.step_seconds() <= 2.0 * WINDOWS as f64;
        let (windows, seed) = (Lowest::new(WINDOWS), ctx.random(10).bits());
        let encode = |&file: &usize| {
            let (mut random, mut all, mut seconds) = (Random::new(seed, file as u64), Vec::new(), 0.0);
            let pass = index.read(&archive.inputs[file], ctx, &mut |part, end| {
                let heard = part.iter().filter(|window| !window.is_silent());
                heard.for_each(|window| windows.offer((random.bits(), file), 1, || window.clone()));
                all.extend_from_slice(if fits_memory { part } else { &[] });
                seconds = end.unwrap_or(0.0);
                Ok(())
            });
            // The scan names the bad files.
            (pass.is_ok() && fits_memory).then_some((file, (all, seconds)))
        };
        let encoded = files.par_iter().filter_map(encode).collect();
        let mut windows = ctx.check_cancelled().map(|()| windows.into_values())?;
        let decoys = frames.decoys(
            &index.encoder,
            &pieces,
            &Vec::from_iter(pieces.iter().map(|it| &it.frames[..])),
            ctx,
        )?;
        let background =
            Background::fit(&Vec::from_iter(&windows), &Vec::from_iter(decoys.iter().flatten()), RIDGE, ctx)?;
        windows.truncate(FAMILIAR_WINDOWS);
        let pieces = pieces.into_iter().map(|piece| piece.frames).collect();
        let sample = Self { index, background, pieces, familiar: windows, encoded };
        if let Some((cache, key)) = place.filter(|_| sample.index.is_cached())
            && of_files.iter().flatten().all(CacheKey::is_current)
        {
            cache.put_bytes(&key, &format::to_bytes(&sample.save()?)?, &[]);
        }
        Ok(sample)
    }

    fn save(&self) -> Result<State> {
        let state =
            State::new("sample").with_part(self.index.encoder.save()?).with_part(self.background.save()?);
        let state = state.with_indices("lengths", &Vec::from_iter(self.pieces.iter().map(Vec::len)));
        let (mut state, familiar) =
            (state.with_vector("pieces", &self.pieces.concat()), packed(&self.familiar, None));
        state.tensors.insert("familiar".into(), Tensor::new(familiar.len(), 1, Values::U8(familiar))?);
        Ok(state)
    }
}

type Stored = (Encoder, Background, Vec<Vec<f32>>, Vec<Window>);

fn restore(state: &State) -> Result<Stored> {
    let mut values = state.vector("pieces")?.into_iter();
    let pieces =
        state.indices("lengths")?.into_iter().map(|length| values.by_ref().take(length).collect()).collect();
    let familiar = state.tensors.get("familiar").and_then(|own| unpacked(own.values().as_bytes()));
    let familiar = familiar.ok_or_else(|| state.damaged("it has no windows"))?.0;
    Ok((
        Encoder::restore(state.part(0)?, &registry())?,
        Background::restore(state.part(1)?)?,
        pieces,
        familiar,
    ))
}
