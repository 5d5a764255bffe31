//! Hashes of what files hold.

use crate::npy;
use rayon::prelude::*;
use sonodict_audio::file;
use sonodict_core::{Error, Result};
use std::collections::HashMap;
use std::path::Path;

/// Copies are first sought among this many samples, which any format's first block holds.
const OPENING_SAMPLES: usize = 4096;

/// The BLAKE3 hash of a file's bytes.
pub fn content_hash(path: &Path) -> Result<[u8; 32]> {
    let mut hasher = blake3::Hasher::new();
    hasher.update_reader(file::open(path)?.0).map_err(|cause| Error::io(path, cause))?;
    Ok(hasher.finalize().into())
}

/// A key for each clip that may have a copy among `paths`. Keys are equal for equal samples, whatever their format
/// and tags. Only clips that begin alike are read to their ends.
pub(crate) fn of_copies(paths: &[&Path]) -> Vec<Option<blake3::Hash>> {
    let openings: Vec<_> = paths.par_iter().map(|path| of_sound(path, OPENING_SAMPLES)).collect();
    let mut counts = HashMap::new();
    openings.iter().for_each(|opening| *counts.entry(opening).or_insert(0) += 1);
    let whole = |(path, opening): (&&Path, _)| {
        Option::as_ref(opening).filter(|_| counts[&opening] > 1).and_then(|_| of_sound(path, usize::MAX))
    };
    paths.par_iter().zip(&openings).map(whole).collect()
}

/// The hash of the first `count` values after any leading silence. `None` for silence and for what cannot be read.
fn of_sound(path: &Path, count: usize) -> Option<blake3::Hash> {
    let (mut hasher, mut hashed) = (blake3::Hasher::new(), 0);
    let mut wants_more = |values: &[f32]| {
        let silence = if hashed == 0 { values.iter().take_while(|value| **value == 0.0).count() } else { 0 };
        let sound = &values[silence..][..(values.len() - silence).min(count - hashed)];
        hasher.update(bytemuck::cast_slice(sound));
        hashed += sound.len();
        hashed < count
    };
    if npy::is_npy(path) {
        wants_more(npy::read::<f32>(path).ok()?.as_slice());
    } else {
        #[cfg(feature = "audio")]
        {
            let mut reader = sonodict_audio::AudioReader::open(path, None).ok()?;
            while reader.next_block().ok()?.is_some_and(&mut wants_more) {}
        }
    }
    (hashed > 0).then(|| hasher.finalize())
}
