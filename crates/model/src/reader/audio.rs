//! Streams an audio file through the front end and the cache.

use super::{Reader, Visit, rescale};
use crate::input::Input;
use sonodict_core::{Context, DMatrix, Error, Result, Span, check};
use sonodict_io::{Audio, AudioReader, CacheKey};
use sonodict_kernels::peak;
use sonodict_tfr::Stream;
use std::path::Path;

/// A spectrogram of up to this many values is cached.
const CACHED_VALUES: usize = 2 << 20;
/// A block has about this many values: a minute or so.
const BLOCK_VALUES: usize = 1 << 18;
/// The transform is fastest on pieces of at least this many samples.
const PIECE_SAMPLES: usize = 1 << 15;
/// A file of at least this length reports its progress, in seconds.
const LONG_SECONDS: u64 = 600;
/// Part of every cache key. Raise it when a front end or a decoder starts to give other values.
const CACHE_VERSION: u32 = 4;

/// An audio file on its way through a front end.
struct Frames<'a> {
    path: &'a Path,
    audio: AudioReader,
    /// Gone at the end of the file.
    stream: Option<Stream>,
    /// Samples that are too few for a push.
    piece: Vec<f32>,
    read: u64,
    /// The peak of the samples, if the front end rescales.
    highest: Option<f32>,
}

impl Frames<'_> {
    /// At least `count` more values, or all that are left.
    fn next(&mut self, count: usize, ctx: &Context) -> Result<Vec<f32>> {
        let (rate, mut values) = (u64::from(self.audio.rate_hz()), Vec::new());
        let seconds =
            self.audio.stated_frames().map(|frames| frames / rate).filter(|&seconds| seconds >= LONG_SECONDS);
        let report = |done: u64| match seconds {
            Some(total) => {
                ctx.progress(&self.path.to_string_lossy(), done.min(total) as usize, total as usize)
            }
            None => ctx.check_cancelled(),
        };
        let Some(mut stream) = self.stream.take() else { return Ok(values) };
        while let Some(samples) = self.audio.next_block()? {
            self.read += samples.len() as u64;
            self.highest = self.highest.map(|highest| highest.max(peak(samples)));
            let long = if self.piece.is_empty() && samples.len() >= PIECE_SAMPLES {
                samples
            } else {
                self.piece.extend_from_slice(samples);
                &self.piece
            };
            if long.len() >= PIECE_SAMPLES {
                values.extend_from_slice(stream.push(long)?.as_slice());
                self.piece.clear();
                report(self.read / rate)?;
            }
            if values.len() >= count {
                self.stream = Some(stream);
                return Ok(values);
            }
        }
        report(u64::MAX)?;
        values.extend_from_slice(stream.push(&self.piece)?.as_slice());
        values.extend_from_slice(stream.finish()?.as_slice());
        Ok(values)
    }
}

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
        let highest_hz = self.axes.frequencies_hz.iter().flatten().copied().fold(0.0, f64::max);
        let audio = AudioReader::open(path, channel)?.needing_band(highest_hz);
        let stream = Some(self.plan(audio.rate_hz())?.stream()?);
        let highest = self.front_end.rescales().then_some(0.0);
        let mut frames = Frames { path, audio, stream, piece: Vec::new(), read: 0, highest };
        // Rescaling needs the peak first, which takes a pass of its own over a long file.
        let mut values = frames.next(if highest.is_some() { CACHED_VALUES } else { BLOCK_VALUES }, ctx)?;
        if highest.is_some() && frames.stream.is_some() {
            frames.highest = Some(Self::file_peak(path, channel)?);
        }

        let (bands, mut whole) =
            (self.axes.frequencies_hz.as_ref().map_or(1, Vec::len), cache.as_ref().map(|_| Vec::new()));
        loop {
            rescale(&mut values, frames.highest.unwrap_or(0.0));
            whole = whole.filter(|whole| whole.len() + values.len() <= CACHED_VALUES);
            whole.iter_mut().for_each(|whole| whole.extend_from_slice(&values));
            let block = DMatrix::from_vec(bands, values.len() / bands, values);
            if frames.stream.is_none() {
                frames.audio.warnings().iter().for_each(|warning| ctx.warn(warning));
                if let Some(((cache, key), whole)) = cache.zip(whole) {
                    cache.put(
                        &key,
                        &DMatrix::from_vec(bands, whole.len() / bands, whole),
                        frames.audio.warnings(),
                    );
                }
                return visit(&block);
            }
            // Another thread computes the next block meanwhile.
            let mut next = Ok(Vec::new());
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| next = frames.next(BLOCK_VALUES, ctx));
                visit(&block)
            })?;
            values = next?;
        }
    }

    fn channel_of(&self, path: &Path) -> Result<Option<usize>> {
        Ok(match (self.reading.channel, self.preferred_channel) {
            (None, Some(preferred)) if AudioReader::open(path, None)?.channels() > 1 => Some(preferred),
            (stated, _) => stated,
        })
    }

    /// The samples within each of `seconds`, from one pass over the recording up to the last of them.
    pub fn excerpts(&self, input: &Input, seconds: &[Span]) -> Result<Vec<Audio>> {
        let mut excerpts = vec![Audio::new(Vec::new(), 0); seconds.len()];
        self.for_each_excerpt(input, seconds, &mut |at, audio| {
            excerpts[at] = audio;
            Ok(())
        })?;
        Ok(excerpts)
    }

    /// Gives each of the [`excerpts`](Self::excerpts) to `visit` as soon as it is whole, with its place in `seconds`.
    pub fn for_each_excerpt(
        &self,
        input: &Input,
        seconds: &[Span],
        visit: &mut dyn FnMut(usize, Audio) -> Result<()>,
    ) -> Result<()> {
        let (mut waiting, mut open) = (Vec::from_iter(0..seconds.len()), Vec::new());
        waiting.sort_by(|&one, &other| seconds[other].onset_seconds.total_cmp(&seconds[one].onset_seconds));
        // Gives whether any excerpt goes on after this block, which starts at sample `first`.
        let mut take = |block: &[f32], first: usize, rate_hz: u32, is_last: bool| {
            let place = |time: f64| ((time * f64::from(rate_hz)) as usize).saturating_sub(first);
            while let Some(at) =
                waiting.pop_if(|at| is_last || place(seconds[*at].onset_seconds) <= block.len())
            {
                open.push((at, Vec::new()));
            }
            for (at, samples) in &mut open {
                let within =
                    place(seconds[*at].onset_seconds)..place(seconds[*at].offset_seconds).min(block.len());
                samples.extend(block.get(within).unwrap_or_default());
                check::size(1, samples.len()).map_err(|error| input.blame(error))?;
            }
            let whole =
                open.extract_if(.., |(at, _)| is_last || place(seconds[*at].offset_seconds) <= block.len());
            whole.into_iter().try_for_each(|(at, samples)| visit(at, Audio::new(samples, rate_hz)))?;
            Ok(!waiting.is_empty() || !open.is_empty())
        };
        match input {
            Input::Samples { samples, rate_hz } => take(samples, 0, *rate_hz, true).map(drop),
            Input::File(path) if !input.is_array()? => {
                let (mut audio, mut first) = (AudioReader::open(path, self.channel_of(path)?)?, 0);
                let rate_hz = audio.rate_hz();
                while let Some(block) = audio.next_block()?
                    && take(block, first, rate_hz, false)?
                {
                    first += block.len();
                }
                take(&[], first, rate_hz, true).map(drop)
            }
            _ => Err(input.blame(Error::data("it is a spectrogram, which has no sound", "give audio"))),
        }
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
