//! Audio files as mono samples, a block at a time.

use super::container::Container;
use super::decoder::{Decode, Planes};
use super::errors::{check_rate, not_audio, undecodable, unsupported};
use super::section::Section;
use super::{sun, wav};
use crate::file::{self, SIGNATURE_BYTES};
use crate::format::Format;
use crate::mix::Mixer;
use sonodict_core::{Error, Result};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Reads an audio file of any length in blocks of mono samples, in constant memory.
///
/// The format is judged by content: WAV (also RF64, and with sizes that were never filled in), AIFF, CAF,
/// Sun audio, FLAC, Ogg Vorbis, Opus, MP3, AAC, ALAC, and the sound of MP4, QuickTime and WebM files. Encoder
/// delay that the file states is trimmed. A damaged stretch is read as silence where the container gives its
/// length, and is an error elsewhere.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # std::env::set_current_dir(&folder)?;
/// # let header = [0x2e73_6e64_u32, 24, 8000, 2, 8000, 1].map(u32::to_be_bytes);
/// # std::fs::write("rain.au", [header.as_flattened(), &[64; 8000]].concat())?;
/// let mut reader = sonodict_audio::AudioReader::open("rain.au", None)?;
/// let mut peak = 0.0f32;
/// while let Some(block) = reader.next_block()? {
///     peak = block.iter().fold(peak, |peak, sample| peak.max(sample.abs()));
/// }
/// assert_eq!(peak, 0.5);
/// reader.warnings().iter().for_each(|warning| eprintln!("{warning}"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct AudioReader {
    path: PathBuf,
    decoder: Box<dyn Decode>,
    mixer: Mixer,
    planes: Planes,
    channels: usize,
    /// Whether `planes` holds the first block, which was decoded to learn the true rate.
    primed: bool,
    finished: bool,
    needed_hz: f64,
    warnings: Vec<String>,
}

impl AudioReader {
    /// Opens a file that has at least one sample. `channel` picks one channel, counted from 0; without
    /// it a [`Mixer`] combines all.
    pub fn open(path: impl AsRef<Path>, channel: Option<usize>) -> Result<Self> {
        let path = path.as_ref();
        let (source, length) = file::open(path)?;
        let source = Section::whole(Arc::new(source), length);
        let mut planes = Planes::new();
        let decoder = guarded(path, || {
            let mut decoder: Box<dyn Decode> = match Format::of(&source.bytes_at(0, SIGNATURE_BYTES)?) {
                Some(Format::Wav) => wav::Layout::find(&source)?.decoder()?,
                Some(Format::Sun) => Box::new(sun::open(&source)?),
                Some(Format::Unsupported(name)) => return Err(unsupported(name)),
                Some(Format::Array) => return Err(not_audio()),
                _ => Box::new(Container::open(source)?),
            };
            decoder.next(&mut planes)?;
            if planes.first().is_none_or(Vec::is_empty) {
                return Err(match decoder.warnings().is_empty() {
                    true => Error::data("it holds no samples", "record or export it again"),
                    false => undecodable("it is cut off or damaged before its first sample"),
                });
            }
            check_rate(decoder.rate_hz())?;
            Ok(decoder)
        })?;
        Ok(Self {
            path: path.to_owned(),
            decoder,
            mixer: Mixer::new(channel),
            channels: planes.len(),
            planes,
            primed: true,
            finished: false,
            needed_hz: 0.0,
            warnings: Vec::new(),
        })
    }

    /// States the highest frequency that the caller uses. Reading then fails if the file holds sound up there
    /// that cannot be decoded, which is the top octave of HE-AAC.
    #[must_use]
    pub fn needing_band(self, highest_hz: f64) -> Self {
        Self { needed_hz: highest_hz, ..self }
    }

    /// Samples a second.
    pub fn rate_hz(&self) -> u32 {
        self.decoder.rate_hz()
    }

    /// The number of channels in the file.
    pub fn channels(&self) -> usize {
        self.channels
    }

    /// The length that the file states or suggests. It suits a progress bar; a damaged file can state
    /// anything, so it must not size an allocation.
    pub fn stated_frames(&self) -> Option<u64> {
        self.decoder.stated_frames()
    }

    /// The next samples, which are finite and never empty, or `None` at the end. An error ends the file.
    pub fn next_block(&mut self) -> Result<Option<&[f32]>> {
        if std::mem::replace(&mut self.finished, true) {
            return Ok(None);
        }
        if !std::mem::take(&mut self.primed) {
            guarded(&self.path, || self.decoder.next(&mut self.planes))?;
        }
        if self.planes.first().is_none_or(Vec::is_empty) {
            let warnings = self.decoder.warnings().into_iter().chain(self.mixer.warning());
            self.warnings = warnings.map(|warning| format!("{}: {warning}", self.path.display())).collect();
            return Ok(None);
        }
        let (needed_hz, decoded_hz) = (self.needed_hz, self.rate_hz() / 2);
        if self.decoder.lacks_top_octave() && needed_hz > f64::from(decoded_hz) {
            let problem = format!(
                "it is HE-AAC, which is decoded only up to {decoded_hz} Hz, and bands up to {needed_hz:.0} Hz are needed"
            );
            return Err(Error::file(&self.path, problem, "convert it to WAV or FLAC"));
        }
        let block = self.mixer.mix(&mut self.planes).map_err(|error| error.in_file(&self.path))?;
        self.finished = false;
        Ok(Some(block))
    }

    /// After the last block: whether the file was cut off or damaged, some of it is not decoded, or its
    /// channels cancel. Each warning names the file.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

impl std::fmt::Debug for AudioReader {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("AudioReader").field("path", &self.path).finish_non_exhaustive()
    }
}

/// Runs a decoder, names the file in its errors, and makes an error of a panic on damaged input.
pub(super) fn guarded<V>(path: &Path, decode: impl FnOnce() -> Result<V>) -> Result<V> {
    let outcome = catch_unwind(AssertUnwindSafe(decode));
    outcome.unwrap_or_else(|_| Err(undecodable("the decoder failed"))).map_err(|error| error.in_file(path))
}
