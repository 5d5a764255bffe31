//! The windows of recordings, kept in the cache so that each recording is encoded once.

use super::frames::read;
use sonodict_core::{Context, Result, Save, format};
use sonodict_io::{Cache, CacheKey};
use sonodict_model::scorer::{Encoder, WindowStream};
use sonodict_model::{Input, InputSpec, Reader, Reading, registry};
use sonodict_supervised::windows::Window;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

/// The blocks in one entry of the cache: 16 minutes. A stopped run loses no more of a recording.
const PART_BLOCKS: usize = 200;
/// Part of every key. Raise it when a front end, a step or a window starts to give other values.
const VERSION: u32 = 1;

/// Takes the next windows, and with the last ones the length of their recording in seconds.
pub(super) type Visit<'a> = &'a mut dyn FnMut(&[Window], Option<f64>) -> Result<()>;

/// The cache, and the key of each file that was hashed.
pub(super) struct Keys {
    pub cache: Option<Cache>,
    settings: String,
    known: Mutex<HashMap<PathBuf, Option<CacheKey>>>,
}

impl Keys {
    pub fn new(spec: &InputSpec, reading: &Reading) -> Self {
        let settings =
            format!("index {VERSION} {:?} {:?} {:?}", spec.front_end, spec.axes.hop_seconds, reading.channel);
        Self { cache: reading.cache.clone(), settings, known: Mutex::default() }
    }

    /// `None` if there is no cache, or if `input` is no file that can be read.
    pub fn of(&self, input: &Input) -> Option<CacheKey> {
        let (Input::File(path), Some(_)) = (input, &self.cache) else { return None };
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let key = known().get(path).cloned();
        key.unwrap_or_else(|| {
            let key = CacheKey::new(path, &self.settings).ok();
            known().insert(path.clone(), key.clone());
            key
        })
    }
}

pub(super) struct Index {
    pub encoder: Encoder,
    pub keys: Keys,
    spec: InputSpec,
    reader: Reader,
    /// That of the encoder, unless it has a user's step, whose code may change.
    fingerprint: Option<String>,
}

impl Index {
    pub fn new(encoder: Encoder, spec: &InputSpec, reading: &Reading, keys: Keys) -> Result<Self> {
        let state = encoder.save().ok().filter(|state| Encoder::restore(state, &registry()).is_ok());
        let fingerprint = state
            .and_then(|state| format::to_bytes(&state).ok())
            .map(|bytes| blake3::hash(&bytes).to_string());
        let reader = Reader::new(spec.front_end.clone().unwrap_or_default(), reading.clone().cache(None))?
            .signed(true);
        Ok(Self { encoder, keys, spec: spec.clone(), reader, fingerprint })
    }

    pub fn is_cached(&self) -> bool {
        self.fingerprint.is_some() && self.keys.cache.is_some()
    }

    /// Gives `visit` the windows of `input`: from the cache as far as it has them, and then from the recording.
    pub fn read(&self, input: &Input, ctx: &Context, visit: Visit) -> Result<()> {
        let place = self.keys.cache.as_ref().zip(self.keys.of(input)).zip(self.fingerprint.as_ref());
        let key = |part: usize| {
            place.as_ref().map(|((cache, key), own)| (*cache, key.derived(&format!("{own} {part}"))))
        };
        let mut parts = 0;
        while let Some((bytes, warnings)) = key(parts).and_then(|(cache, key)| cache.get_bytes(&key))
            && let Some((windows, end)) = unpacked(&bytes)
        {
            warnings.iter().for_each(|warning| ctx.warn(warning));
            ctx.check_cancelled().and_then(|()| visit(&windows, end))?;
            if end.is_some() {
                return Ok(());
            }
            parts += 1;
        }
        let (mut stream, mut waiting) = (WindowStream::after(parts * PART_BLOCKS), Vec::new());
        let mut pass_on = |windows: &[Window], end: Option<f64>, warnings: &[String]| {
            key(parts).iter().for_each(|(cache, key)| cache.put_bytes(key, &packed(windows, end), warnings));
            parts += 1;
            visit(windows, end)
        };
        let ((), warnings) = ctx.recording(|ctx| {
            read(&self.reader, &self.spec, input, ctx, &mut |frames| {
                waiting.extend(stream.push(&self.encoder, frames, false)?);
                while waiting.len() > PART_BLOCKS * Encoder::BLOCK_WINDOWS {
                    pass_on(
                        &Vec::from_iter(waiting.drain(..PART_BLOCKS * Encoder::BLOCK_WINDOWS)),
                        None,
                        &[],
                    )?;
                }
                Ok(())
            })
        })?;
        waiting.extend(stream.push(&self.encoder, &[], true).map_err(|error| input.blame(error))?);
        pass_on(
            &waiting,
            Some(stream.frames(&self.encoder) as f64 * self.encoder.axes.hop_seconds),
            &warnings,
        )
    }
}

/// The width of the windows, the recording's length or -1, and the windows.
pub(super) fn packed(windows: &[Window], end: Option<f64>) -> Vec<u8> {
    let mut bytes =
        [(windows.first().map_or(0, Window::width) as u64).to_le_bytes(), end.unwrap_or(-1.0).to_le_bytes()]
            .concat();
    windows.iter().for_each(|window| window.write(&mut bytes));
    bytes
}

pub(super) fn unpacked(bytes: &[u8]) -> Option<(Vec<Window>, Option<f64>)> {
    let (width, rest) = bytes.split_first_chunk()?;
    let (end, rest) = rest.split_first_chunk()?;
    Some((
        Window::read_all(rest, u64::from_le_bytes(*width) as usize),
        Some(f64::from_le_bytes(*end)).filter(|&end| end >= 0.0),
    ))
}
