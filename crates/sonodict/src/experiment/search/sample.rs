//! What a search reads before it learns: the examples, and a sample of the archive.

use super::examples::{Examples, Mark, Marked};
use crate::data::events::all_of;
use rayon::prelude::*;
use sonodict_core::Random;
use sonodict_core::{Context, Error, Result};
use sonodict_model::detector::PowerPool;
use sonodict_model::{FrontEnd, Input, Reader, Reading};
use sonodict_supervised::search::Example;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

/// The most right examples that are learned from, and the most wrong ones.
const SOUNDS: usize = 100;
/// The most frames of an example.
const SOUND_FRAMES: usize = 4096;
/// The pieces of the archive that stand for its background.
const PIECES: usize = 300;
/// They come from this many files and this much sound, if there is as much.
const FILES: usize = 16;
const SECONDS: f64 = 3600.0;

/// The values of the lowest keys among those offered, in whatever order threads offer them.
pub(super) struct Lowest<K, V> {
    room: usize,
    kept: Mutex<BTreeMap<K, V>>,
}

impl<K: Ord, V> Lowest<K, V> {
    pub fn new(room: usize) -> Self {
        Self { room, kept: Mutex::default() }
    }

    pub fn offer(&self, key: K, value: V) {
        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        kept.insert(key, value);
        if kept.len() > self.room {
            kept.pop_last();
        }
    }

    pub fn into_map(self) -> BTreeMap<K, V> {
        self.kept.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Streams recordings as the powers that a matcher takes.
pub(super) struct Powers {
    reader: Reader,
    pub bands: usize,
    pub hop_seconds: f64,
}

impl Powers {
    pub fn new(front_end: FrontEnd, reading: &Reading) -> Result<Self> {
        let axes = front_end.axes()?;
        let (bands, hop_seconds) = (axes.frequencies_hz.as_ref().map_or(1, Vec::len), axes.hop_seconds);
        Ok(Self { reader: Reader::new(front_end, reading.clone())?, bands, hop_seconds })
    }

    pub fn read(
        &self,
        input: &Input,
        ctx: &Context,
        visit: &mut dyn FnMut(&[f32]) -> Result<()>,
    ) -> Result<()> {
        if input.is_array()? {
            return Err(
                input.blame(Error::data("it is an array, and a search takes audio", "give the recording"))
            );
        }
        let mut pool = PowerPool::new(self.bands, 1);
        self.reader.for_each_block(input, ctx, &mut |block| visit(&pool.push(block.as_slice(), false)))
    }

    /// The marked sounds, or a random choice of them if there are many.
    pub fn sounds(&self, examples: &Examples, ctx: &Context) -> Result<Vec<Example>> {
        let mut chosen = vec![Vec::new(); examples.recordings.len()];
        for right in [true, false] {
            let marks =
                examples.recordings.iter().enumerate().flat_map(|(recording, Marked { marks, .. })| {
                    marks.iter().filter(|mark| mark.right == right).map(move |&mark| (recording, mark))
                });
            let mut marks: Vec<(usize, Mark)> = marks.collect();
            ctx.random(1).shuffle(&mut marks);
            marks.into_iter().take(SOUNDS).for_each(|(recording, mark)| chosen[recording].push(mark));
        }
        let cut = |index: usize| self.cut(&examples.recordings[index].input, &chosen[index], ctx);
        Ok(all_of((0..chosen.len()).into_par_iter().map(cut).collect())?.into_iter().flatten().collect())
    }

    fn cut(&self, input: &Input, marks: &[Mark], ctx: &Context) -> Result<Vec<Example>> {
        /// What is taken on each side of a point.
        const POINT_FRAMES: usize = 4;
        if marks.is_empty() {
            return Ok(Vec::new());
        }
        let values = |mark: &Mark| {
            let [first, last] = [mark.span.onset_seconds, mark.span.offset_seconds]
                .map(|time| (time / self.hop_seconds).round() as usize);
            let spare = POINT_FRAMES.saturating_sub((last - first) / 2);
            let first = first.saturating_sub(spare);
            first * self.bands..last.saturating_add(spare + 1).min(first + SOUND_FRAMES) * self.bands
        };
        let (mut cuts, mut read) = (vec![Vec::new(); marks.len()], 0);
        self.read(input, ctx, &mut |powers| {
            for (cut, wanted) in cuts.iter_mut().zip(marks.iter().map(values)) {
                let [start, end] =
                    [wanted.start, wanted.end].map(|at| at.saturating_sub(read).min(powers.len()));
                cut.extend_from_slice(&powers[start..end]);
            }
            read += powers.len();
            Ok(())
        })?;
        let sound = |(cut, mark): (Vec<f32>, &Mark)| {
            if cut.len() == SOUND_FRAMES * self.bands {
                let seconds = SOUND_FRAMES as f64 * self.hop_seconds;
                let problem = format!("only the first {seconds:.0} s of an example are used");
                ctx.warn(input.blame(Error::data(problem, "cut out or mark the sound itself")).to_string());
            }
            let problem = format!("the example at {} s has no sound", mark.span.onset_seconds);
            let silent = || Err(input.blame(Error::data(problem, "check its times, and the channel")));
            Example::new(cut, self.bands, mark.right).map(Ok).or_else(|| mark.right.then(silent))
        };
        cuts.into_iter().zip(marks).filter_map(sound).collect()
    }

    /// Random pieces of `frames` each, from recordings that last so many `seconds`. A shorter end of one is
    /// repeated to that length. The bad files are passed over, since the scan names them.
    pub fn backgrounds(
        &self,
        archive: &[Input],
        seconds: &[f64],
        frames: usize,
        ctx: &Context,
    ) -> Result<Vec<Vec<f32>>> {
        let (mut files, mut total) = (Vec::new(), 0.0);
        for file in ctx.random(2).permutation(archive.len()) {
            if seconds[file] > 0.0 && (files.len() < FILES || total < SECONDS) {
                files.push(file);
                total += seconds[file];
            }
        }
        let (pieces, size) = (Lowest::new(PIECES), frames * self.bands);
        files.par_iter().for_each(|&file| {
            let (mut random, mut piece) = (Random::new(ctx.random(3).bits(), file as u64), Vec::new());
            let _ = self.read(&archive[file], ctx, &mut |mut powers| {
                while let Some((more, rest)) = powers.split_at_checked(size - piece.len()) {
                    pieces.offer((random.bits(), file), [&piece, more].concat());
                    piece.clear();
                    powers = rest;
                }
                piece.extend_from_slice(powers);
                Ok(())
            });
            if !piece.is_empty() {
                pieces.offer((random.bits(), file), piece.iter().copied().cycle().take(size).collect());
            }
        });
        ctx.check_cancelled().map(|()| pieces.into_map().into_values().collect())
    }
}
