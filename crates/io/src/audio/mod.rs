//! Audio files as mono samples, a block at a time.

mod aac;
mod codec;
mod container;
mod frames;
mod mix;
mod mp4;
mod ogg;
mod opus;
mod parts;
mod pcm;
mod section;
mod sun;
mod timeline;
mod track;
mod wav;
mod webm;
mod write;

#[cfg(test)]
mod tests;

use crate::file;
use crate::signature::{Format, LONGEST_MARK};
use container::Container;
use mix::Mixer;
use section::Section;
use sonodict_core::{Error, Result, limits};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A block has about this many samples over all its channels.
const BLOCK_SAMPLES: usize = 1 << 16;

/// Decoded samples, a vector for each channel.
type Planes = Vec<Vec<f32>>;

/// Turns one file into samples. Its errors do not yet name the file.
trait Decode: Send {
    /// Replaces `planes` with the next block, which is empty at the end of the file.
    fn next(&mut self, planes: &mut Planes) -> Result<()>;
    /// The rate of the blocks so far.
    fn rate_hz(&self) -> u32;
    /// The length that the file states or suggests.
    fn stated_frames(&self) -> Option<u64>;
    /// What was missing or damaged, once the end is reached.
    fn faults(&self) -> Vec<String>;
}

/// Reads an audio file of any length in blocks of mono samples, in constant memory.
///
/// The format is judged by content: WAV (also RF64, and with sizes that were never filled in), AIFF, CAF,
/// Sun audio, FLAC, Ogg Vorbis, Opus, MP3, AAC, ALAC, and the sound of MP4, QuickTime and WebM files. Encoder
/// delay that the file states is trimmed.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # std::env::set_current_dir(&folder)?;
/// # let header = [0x2e73_6e64_u32, 24, 8000, 2, 8000, 1].map(u32::to_be_bytes);
/// # std::fs::write("rain.au", [header.as_flattened(), &[64; 8000]].concat())?;
/// let mut reader = sonodict_io::AudioReader::open("rain.au", None)?;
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
    warnings: Vec<String>,
}

impl AudioReader {
    /// Opens a file that has at least one sample. `channel` picks one channel, counted from 0; without
    /// it all are averaged.
    pub fn open(path: impl AsRef<Path>, channel: Option<usize>) -> Result<Self> {
        let path = path.as_ref();
        let (source, length) = file::open(path)?;
        let source = Section::whole(Arc::new(source), length);
        let mut planes = Planes::new();
        let decoder = guarded(path, || {
            let mut decoder: Box<dyn Decode> = match Format::of(&source.bytes_at(0, LONGEST_MARK)?) {
                Some(Format::Wav) => wav::Layout::find(&source)?.decoder()?,
                Some(Format::Sun) => Box::new(sun::open(&source)?),
                Some(Format::Unsupported(name)) => return Err(unsupported(name)),
                Some(Format::Array) => return Err(not_audio()),
                _ => Box::new(Container::open(source)?),
            };
            decoder.next(&mut planes)?;
            if planes.first().is_none_or(Vec::is_empty) {
                return Err(match decoder.faults().is_empty() {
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
            warnings: Vec::new(),
        })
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
            let faults = self.decoder.faults().into_iter().chain(self.mixer.fault());
            self.warnings = faults.map(|fault| format!("{}: {fault}", self.path.display())).collect();
            return Ok(None);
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

/// A whole recording in memory. [`AudioReader`] lists the formats.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # std::env::set_current_dir(&folder)?;
/// # let header = [0x2e73_6e64_u32, 24, 8000, 2, 8000, 1].map(u32::to_be_bytes);
/// # std::fs::write("rain.au", [header.as_flattened(), &[64; 8000]].concat())?;
/// let audio = sonodict_io::Audio::read("rain.au", None)?;
/// assert_eq!((audio.samples.len(), audio.rate_hz), (8000, 8000));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Audio {
    /// Mono samples, with full scale at 1.
    pub samples: Vec<f32>,
    /// Samples a second.
    pub rate_hz: u32,
    /// What [`AudioReader::warnings`] gave.
    pub warnings: Vec<String>,
}

impl Audio {
    /// Reads a file. `channel` picks one channel, counted from 0; without it all are averaged.
    pub fn read(path: impl AsRef<Path>, channel: Option<usize>) -> Result<Self> {
        let path = path.as_ref();
        let mut reader = AudioReader::open(path, channel)?;
        // The stated length is trusted only as far as a file of this size is likely to reach.
        let plausible = path.metadata().map_or(0, |file| file.len().saturating_mul(16)).min(1 << 26);
        let mut samples = Vec::with_capacity(reader.stated_frames().unwrap_or(0).min(plausible) as usize);
        while let Some(block) = reader.next_block()? {
            if (samples.len() + block.len()) as u64 > limits::ARRAY_VALUES {
                let problem = format!("it is over the limit of {} samples in memory", limits::ARRAY_VALUES);
                return Err(Error::file(path, problem, "read it in blocks with `AudioReader`"));
            }
            samples.extend_from_slice(block);
        }
        Ok(Self { samples, rate_hz: reader.rate_hz(), warnings: reader.warnings })
    }
}

/// Runs a decoder, names the file in its errors, and makes an error of a panic on damaged input.
fn guarded<V>(path: &Path, decode: impl FnOnce() -> Result<V>) -> Result<V> {
    let outcome = catch_unwind(AssertUnwindSafe(decode));
    outcome.unwrap_or_else(|_| Err(undecodable("the decoder failed"))).map_err(|error| error.in_file(path))
}

fn check_rate(rate_hz: u32) -> Result<()> {
    let (lowest, highest) = (limits::LOWEST_RATE_HZ, limits::HIGHEST_RATE_HZ);
    if (lowest..=highest).contains(&rate_hz) {
        return Ok(());
    }
    let problem =
        format!("its sample rate of {rate_hz} Hz is outside the limits of {lowest} to {highest} Hz");
    Err(Error::data(problem, "resample it, or repair its header"))
}

fn check_channels(channels: usize) -> Result<()> {
    if (1..=limits::CHANNELS).contains(&channels) {
        return Ok(());
    }
    let problem = format!("its {channels} channels are outside the limits of 1 to {}", limits::CHANNELS);
    Err(Error::data(problem, "export the channels that you need"))
}

fn undecodable(why: impl Display) -> Error {
    Error::data(
        format!("it cannot be decoded as audio ({why})"),
        "copy it again, or convert it to WAV or FLAC",
    )
}

/// For a file that is in order, as far as can be told.
fn unsupported(what: impl Display) -> Error {
    Error::data(format!("its format is unsupported ({what})"), "convert it to WAV or FLAC")
}

fn not_audio() -> Error {
    Error::data(
        "it is not audio in a known format",
        "give WAV, AIFF, CAF, FLAC, Ogg Vorbis, Opus, MP3 or M4A",
    )
}

fn cut_off(frames: u64, stated: Option<u64>, rate_hz: u32) -> String {
    let seconds = |frames: u64| frames as f64 / f64::from(rate_hz.max(1));
    let stated = stated.map_or(String::new(), |stated| format!(" of the stated {:.2} s", seconds(stated)));
    format!("the file is cut off or damaged; only {:.2} s{stated} could be read", seconds(frames))
}
