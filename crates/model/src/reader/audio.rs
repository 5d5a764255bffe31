//! Streams an audio file through the front end and the cache.

use super::{Reader, Visit, peak, rescale};
use crate::input::Input;
use sonodict_core::{Context, DMatrix, Error, Result, check};
use sonodict_io::{Audio, AudioReader, CacheKey};
use std::ops::Range;
use std::path::Path;

/// A spectrogram of up to this many values is held whole, and cached. A longer one passes in blocks.
const HELD_VALUES: usize = 2 << 20;
/// The transform is fastest on pieces of at least this many samples.
const PIECE_SAMPLES: usize = 1 << 16;
/// A file of at least this length reports its progress, in seconds.
const LONG_SECONDS: u64 = 600;
/// Part of every cache key. Raise it when a front end or a decoder starts to give other values.
const CACHE_VERSION: u32 = 2;

impl Reader {
    pub(super) fn stream_file(&self, path: &Path, ctx: &Context, visit: Visit) -> Result<()> {
        let channel = self.channel_of(path)?;
        let settings = format!("{CACHE_VERSION} {:?} {:?}", self.front_end, channel);
        let cache =
            self.reading.cache.as_ref().and_then(|cache| Some((cache, CacheKey::new(path, &settings).ok()?)));
        if let Some((frames, warnings)) = cache.as_ref().and_then(|(cache, key)| cache.get(key)) {
            warnings.iter().for_each(|warning| ctx.warn(warning));
            return visit(&frames);
        }
        // Only now, so that the key vouches for every byte that is decoded.
        let mut audio = AudioReader::open(path, channel)?;

        let bands = self.axes.frequencies_hz.as_ref().map_or(1, Vec::len);
        let block = |mut values: Vec<f32>, peak: f32| {
            rescale(&mut values, peak);
            DMatrix::from_vec(bands, values.len() / bands, values)
        };
        let mut stream = self.plan(audio.rate_hz())?.stream()?;
        let (mut piece, mut held, mut highest, mut whole) = (Vec::new(), Vec::new(), 0f32, true);
        let (rate, mut read) = (u64::from(audio.rate_hz()), 0);
        let seconds =
            audio.stated_frames().map(|frames| frames / rate).filter(|&seconds| seconds >= LONG_SECONDS);
        let report = |done: u64| match seconds {
            Some(total) => ctx.progress(&path.to_string_lossy(), done.min(total) as usize, total as usize),
            None => ctx.check_cancelled(),
        };
        while let Some(samples) = audio.next_block()? {
            read += samples.len() as u64;
            if self.front_end.rescales() {
                highest = highest.max(peak(samples));
            }
            let long = if piece.is_empty() && samples.len() >= PIECE_SAMPLES {
                samples
            } else {
                piece.extend_from_slice(samples);
                &piece
            };
            if long.len() >= PIECE_SAMPLES {
                held.extend_from_slice(stream.push(long)?.as_slice());
                piece.clear();
                report(read / rate)?;
            }
            if held.len() > HELD_VALUES {
                if std::mem::take(&mut whole) && self.front_end.rescales() {
                    highest = Self::file_peak(path, channel)?;
                }
                visit(&block(std::mem::take(&mut held), highest))?;
            }
        }
        report(u64::MAX)?;
        held.extend_from_slice(stream.push(&piece)?.as_slice());
        held.extend_from_slice(stream.finish()?.as_slice());
        let last = block(held, highest);
        audio.warnings().iter().for_each(|warning| ctx.warn(warning));
        if let Some((cache, key)) = cache.filter(|_| whole) {
            cache.put(&key, &last, audio.warnings());
        }
        visit(&last)
    }

    fn channel_of(&self, path: &Path) -> Result<Option<usize>> {
        Ok(match (self.reading.channel, self.preferred_channel) {
            (None, Some(preferred)) if AudioReader::open(path, None)?.channels() > 1 => Some(preferred),
            (stated, _) => stated,
        })
    }

    /// The samples within each of `seconds`, from one pass over the recording up to the last of them.
    #[doc(hidden)]
    pub fn excerpts(&self, input: &Input, seconds: &[Range<f64>]) -> Result<Vec<Audio>> {
        let mut excerpts = vec![Audio::new(Vec::new(), 0); seconds.len()];
        // Gives whether any excerpt goes on after this block, which starts at sample `first`.
        let mut take = |block: &[f32], first: usize, rate_hz: u32| {
            let place = |time: f64| ((time * f64::from(rate_hz)) as usize).saturating_sub(first);
            for (excerpt, span) in excerpts.iter_mut().zip(seconds) {
                excerpt.rate_hz = rate_hz;
                excerpt.samples.extend(
                    block.get(place(span.start)..place(span.end).min(block.len())).unwrap_or_default(),
                );
                check::size(1, excerpt.samples.len()).map_err(|error| input.blame(error))?;
            }
            Ok::<_, Error>(seconds.iter().any(|span| place(span.end) > block.len()))
        };
        match input {
            Input::Samples { samples, rate_hz } => take(samples, 0, *rate_hz).map(drop)?,
            Input::File(path) if !input.is_array()? => {
                let (mut audio, mut first) = (AudioReader::open(path, self.channel_of(path)?)?, 0);
                let rate_hz = audio.rate_hz();
                while let Some(block) = audio.next_block()?
                    && take(block, first, rate_hz)?
                {
                    first += block.len();
                }
            }
            _ => {
                return Err(input.blame(Error::data("it is a spectrogram, which has no sound", "give audio")));
            }
        }
        Ok(excerpts)
    }

    fn file_peak(path: &Path, channel: Option<usize>) -> Result<f32> {
        let (mut audio, mut highest) = (AudioReader::open(path, channel)?, 0f32);
        while let Some(samples) = audio.next_block()? {
            highest = highest.max(peak(samples));
        }
        Ok(highest)
    }
}

/// The number of samples and their rate: from the header where it states them, or else by decoding.
pub(super) fn length(path: &Path) -> Result<(u64, u32)> {
    let (mut audio, mut counted) = (AudioReader::open(path, None)?, 0);
    if let Some(stated) = audio.stated_frames() {
        return Ok((stated, audio.rate_hz()));
    }
    while let Some(samples) = audio.next_block()? {
        counted += samples.len() as u64;
    }
    Ok((counted, audio.rate_hz()))
}
