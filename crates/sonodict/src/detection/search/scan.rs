//! The pass of a scorer along the archive. Its parts can run on other machines.

use crate::detection::index::Index;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sonodict_core::{Context, Error, Result};
use sonodict_model::Input;
use sonodict_model::scorer::{Decoder, Found, Scorer};
use sonodict_supervised::windows::Window;
use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

/// The windows and the length of some recordings, by their place in the archive.
pub(super) type Encoded = HashMap<usize, (Vec<Window>, f64)>;

/// The peaks of one class in some recordings.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Tally {
    /// The highest, each with its recording.
    pub best: Vec<(usize, Found)>,
    pub peaks: usize,
}

impl Tally {
    /// Adds `other`, whose recordings are counted from `first`.
    pub fn add(&mut self, other: Self, first: usize, room: usize) {
        self.best.extend(other.best.into_iter().map(|(recording, found)| (first + recording, found)));
        self.peaks += other.peaks;
        if self.best.len() / 2 > room {
            self.keep_best(room);
        }
    }

    /// Sorts them, best first.
    pub fn keep_best(&mut self, room: usize) {
        self.best.sort_by(|(one, own), (other, its)| {
            let by_place = || one.cmp(other).then(own.span.onset_seconds.total_cmp(&its.span.onset_seconds));
            its.log_odds.total_cmp(&own.log_odds).then_with(by_place)
        });
        self.best.truncate(room);
    }
}

/// A tally for each class, with at least its `room` best peaks; and the errors of the bad files. Recordings that are
/// `encoded` already are not read.
pub(super) fn scan(
    scorer: &Scorer,
    index: &Index,
    (archive, encoded): (&[Input], &Encoded),
    room: usize,
    ctx: &Context,
) -> Result<(Vec<Tally>, Vec<Error>)> {
    let empty = || vec![Tally::default(); scorer.classes.len()];
    let (all, done) = (Mutex::new(empty()), AtomicUsize::new(0));
    let visit = |recording: usize| {
        let (mut decoder, mut tallies) = (Decoder::new(scorer, 0.0), empty());
        let mut push = |windows: &[Window], end: Option<f64>| {
            for found in decoder.push(scorer, windows, end)? {
                tallies[found.class].add(Tally { best: vec![(0, found)], peaks: 1 }, 0, room);
            }
            Ok(())
        };
        let fault = match encoded.get(&recording) {
            Some((windows, seconds)) => push(windows, Some(*seconds)).err(),
            None => index.read(&archive[recording], ctx, &mut push).err(),
        };
        if fault.is_none() {
            let mut all = all.lock().unwrap_or_else(PoisonError::into_inner);
            all.iter_mut().zip(tallies).for_each(|(all, own)| all.add(own, recording, room));
        }
        ctx.progress("files", done.fetch_add(1, Ordering::Relaxed) + 1, archive.len()).map(|()| fault)
    };
    ctx.progress("files", 0, archive.len())?;
    let faults: Vec<Option<Error>> = (0..archive.len()).into_par_iter().map(visit).collect::<Result<_>>()?;
    Ok((all.into_inner().unwrap_or_else(PoisonError::into_inner), faults.into_iter().flatten().collect()))
}
