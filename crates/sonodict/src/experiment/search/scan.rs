//! The pass of a first matcher along the archive. Its parts can run on other machines.

use super::sample::{Lowest, Powers};
use rayon::prelude::*;
use sonodict_core::{Context, Error, Restore, Result, Save, State};
use sonodict_model::{Input, Reading};
use sonodict_supervised::search::{Matcher, Peak, PeakStream};
use std::sync::atomic::{AtomicUsize, Ordering};

/// The peaks of the first matcher that are learned from and ranked.
pub(super) const CANDIDATES: usize = 1500;

/// Each with its recording.
pub(super) type Peaks = Vec<(usize, Peak)>;
type Highest = Lowest<(u64, usize, usize), (usize, Peak)>;

fn offer(highest: &Highest, recording: usize, peak: Peak) {
    // The bits of positive floats are in the order of their values.
    let rank = f64::from(-peak.score).exp().to_bits();
    highest.offer((rank, recording, peak.frames.start), (recording, peak));
}

/// The highest peaks of the archive, best first, and the errors of the bad files.
pub(super) fn scan(
    matcher: &Matcher,
    archive: &[Input],
    powers: &Powers,
    ctx: &Context,
) -> Result<(Peaks, Vec<Error>)> {
    let (highest, done) = (Lowest::new(CANDIDATES), AtomicUsize::new(0));
    let visit = |recording: usize| {
        let (mut stream, mut take) = (PeakStream::default(), |peak| offer(&highest, recording, peak));
        let read =
            powers.read(&archive[recording], ctx, &mut |block| stream.push(matcher, block, false, &mut take));
        let fault = read.and_then(|()| stream.push(matcher, &[], true, &mut take)).err();
        ctx.progress("files", done.fetch_add(1, Ordering::Relaxed) + 1, archive.len()).map(|()| fault)
    };
    ctx.progress("files", 0, archive.len())?;
    let faults: Vec<Option<Error>> = (0..archive.len()).into_par_iter().map(visit).collect::<Result<_>>()?;
    let peaks =
        highest.into_map().into_values().filter(|(recording, _)| faults[*recording].is_none()).collect();
    Ok((peaks, faults.into_iter().flatten().collect()))
}

/// The peaks of [`scan`], from the results of [`part`] on an archive of so many `recordings`.
pub(super) fn merge(parts: &[(usize, State)], recordings: usize) -> Result<Peaks> {
    let highest = Lowest::new(CANDIDATES);
    for (first, part) in parts {
        for state in &part.parts {
            let recording = first.saturating_add(state.get("recording")?);
            state.check_shapes(recording < recordings)?;
            offer(&highest, recording, Peak::restore(state)?);
        }
    }
    Ok(highest.into_map().into_values().collect())
}

/// Carries out an `order` on some recordings, and warns of the bad ones.
pub(super) fn part(order: &State, recordings: &[Input], reading: &Reading, ctx: &Context) -> Result<State> {
    let powers = Powers::new(order.get("front-end")?, reading)?;
    let (peaks, faults) = scan(&Matcher::restore(order.part(0)?)?, recordings, &powers, ctx)?;
    faults.iter().for_each(|fault| ctx.warn(format!("skipped {fault}")));
    let parts = peaks.iter().map(|(recording, peak)| Ok(peak.save()?.with("recording", recording)));
    let parts = parts.collect::<Result<Vec<_>>>()?.into_iter();
    Ok(parts.fold(State::new("peaks"), State::with_part))
}
