//! Chooses which pieces of the recordings training keeps in memory and which it holds out, and reads them.

use super::scales::Scale;
use crate::data::events::{Recording, all_of};
use crate::data::marks::Presence;
use rayon::prelude::*;
use sonodict_core::{Context, Error, Result};
use sonodict_model::{Reader, detector::PowerPool};
use sonodict_supervised::events::{Excerpt, FrameEvent};
use std::collections::{BTreeMap, BTreeSet};

/// The frames in a piece.
const PIECE: usize = 2048;
/// The most values that are kept: 128 MB.
const KEPT_VALUES: usize = 1 << 25;
/// The share of the kept pieces that may be held out.
const HELD_OUT: f64 = 0.3;

/// A recording, and the number of a piece in it.
type Piece = (usize, usize);

/// What one scale keeps.
pub(super) struct Selection {
    pooled: usize,
    classes: usize,
    /// For each recording, its events and the time in which there may be some.
    marks: Vec<Vec<FrameEvent>>,
    unknown: Vec<Vec<FrameEvent>>,
    /// Whether each kept piece is held out.
    kept: BTreeMap<Piece, bool>,
}

fn pieces_of(mark: &FrameEvent) -> std::ops::RangeInclusive<usize> {
    mark.frames.start as usize / PIECE..=mark.frames.end as usize / PIECE
}

impl Selection {
    /// All pieces if they fit. Otherwise up to two thirds have events, with the classes taking turns, and the
    /// rest are background. `width` is the values in a frame of every scale together.
    pub fn new(
        recordings: &[&Recording],
        labels: &[String],
        frames: &[usize],
        scale: &Scale,
        hop: f64,
        width: usize,
        ctx: &Context,
    ) -> Self {
        let [marks, unknown] = [Presence::Present, Presence::Unknown].map(|presence| {
            Vec::from_iter(recordings.iter().map(|own| scale.marks(own, presence, labels, hop)))
        });
        let (room, mut random) = (KEPT_VALUES / width, ctx.random(1));
        let length = |(recording, piece): Piece| frames[recording].saturating_sub(piece * PIECE).min(PIECE);
        let mut by_class = vec![BTreeSet::new(); scale.classes.len()];
        for (recording, marks) in marks.iter().enumerate() {
            for mark in marks {
                let pieces = pieces_of(mark).map(|piece| (recording, piece));
                by_class[mark.class].extend(pieces.take_while(|&piece| length(piece) > 0));
            }
        }
        let mut turns = Vec::new();
        for pieces in &by_class {
            turns.extend(random.permutation(pieces.len()).into_iter().zip(pieces.iter().copied()));
        }
        turns.sort_unstable();
        let marked: Vec<Piece> = turns.into_iter().map(|(_, piece)| piece).collect();
        let all = frames
            .iter()
            .enumerate()
            .flat_map(|(recording, frames)| (0..frames.div_ceil(PIECE)).map(move |piece| (recording, piece)));
        let mut background: Vec<Piece> =
            all.filter(|piece| !by_class.iter().any(|pieces| pieces.contains(piece))).collect();
        random.shuffle(&mut background);

        let (mut kept, mut used) = (BTreeMap::new(), 0);
        for (pieces, limit) in [(&marked, room * 2 / 3), (&background, room), (&marked, room)] {
            for &piece in pieces {
                if used < limit && kept.insert(piece, false).is_none() {
                    used += length(piece);
                }
            }
        }
        Self { pooled: scale.pooled, classes: scale.classes.len(), marks, unknown, kept }
    }

    /// Holds out whole groups of recordings, or single pieces if no group with events can be spared. Each class
    /// keeps half of its events or more.
    pub fn hold_out(&mut self, recordings: &[&Recording], ctx: &Context) {
        let mut groups: BTreeMap<usize, Vec<Piece>> = BTreeMap::new();
        self.kept.keys().for_each(|&piece| groups.entry(recordings[piece.0].group).or_default().push(piece));
        let singles = || self.kept.keys().map(|&piece| vec![piece]).collect();
        let held = self.spare(groups.into_values().collect(), ctx).or_else(|| self.spare(singles(), ctx));
        self.kept.extend(held.into_iter().flatten().map(|piece| (piece, true)));
    }

    fn spare(&self, mut units: Vec<Vec<Piece>>, ctx: &Context) -> Option<Vec<Piece>> {
        let mut starts: BTreeMap<Piece, Vec<usize>> = BTreeMap::new();
        for (recording, marks) in self.marks.iter().enumerate() {
            marks.iter().for_each(|mark| {
                starts.entry((recording, *pieces_of(mark).start())).or_default().push(mark.class)
            });
        }
        let count = |mut counts: Vec<usize>, pieces: &[Piece]| {
            pieces
                .iter()
                .filter_map(|piece| starts.get(piece))
                .flatten()
                .for_each(|&class| counts[class] += 1);
            counts
        };
        let (mut held, mut counts) = (Vec::new(), vec![0; self.classes]);
        let totals = count(counts.clone(), &units.concat());
        ctx.random(2).shuffle(&mut units);
        for unit in units {
            let more = count(counts.clone(), &unit);
            let fits = (held.len() + unit.len()) as f64 <= HELD_OUT * self.kept.len() as f64;
            if fits && more.iter().zip(&totals).all(|(held, total)| 2 * held <= *total) {
                held.extend(unit);
                counts = more;
            }
        }
        counts.iter().any(|&count| count > 0).then_some(held)
    }
}

/// An excerpt, with its recording and its first frame there.
pub(super) struct Placed {
    pub recording: usize,
    pub first: usize,
    pub excerpt: Excerpt,
}

/// Gathers one scale's excerpts of one recording, as its frames pass. Kept pieces that touch are joined.
struct Gatherer<'a> {
    selection: &'a Selection,
    recording: usize,
    bands: usize,
    pool: PowerPool,
    frame: usize,
    /// Each with its first frame.
    excerpts: Vec<(usize, Excerpt)>,
}

impl Gatherer<'_> {
    fn push(&mut self, magnitudes: &[f32], last: bool) {
        let powers = self.pool.push(magnitudes, last);
        let mut rest = &powers[..];
        while !rest.is_empty() {
            let (powers, frame);
            (powers, rest) = rest.split_at(rest.len().min((PIECE - self.frame % PIECE) * self.bands));
            (frame, self.frame) = (self.frame, self.frame + powers.len() / self.bands);
            let Some(&held_out) = self.selection.kept.get(&(self.recording, frame / PIECE)) else { continue };
            match self.excerpts.last_mut() {
                Some((first, open))
                    if *first + open.powers.len() / self.bands == frame && open.held_out == held_out =>
                {
                    open.powers.extend_from_slice(powers);
                }
                _ => self
                    .excerpts
                    .push((frame, Excerpt { powers: powers.to_vec(), held_out, ..Excerpt::default() })),
            }
        }
    }

    fn finish(mut self) -> Vec<Placed> {
        self.push(&[], true);
        let marked = |(first, mut excerpt): (usize, Excerpt)| {
            let (start, frames) = (first as f64, (excerpt.powers.len() / self.bands) as f64);
            let within = |marks: &[FrameEvent]| {
                let moved = |mark: &FrameEvent| FrameEvent {
                    frames: mark.frames.start - start..mark.frames.end - start,
                    ..*mark
                };
                Vec::from_iter(
                    marks
                        .iter()
                        .map(moved)
                        .filter(|mark| mark.frames.end > 0.0 && mark.frames.start < frames),
                )
            };
            excerpt.marks = within(&self.selection.marks[self.recording]);
            excerpt.unknown =
                within(&self.selection.unknown[self.recording]).into_iter().map(|it| it.frames).collect();
            excerpt.powers.shrink_to_fit();
            Placed { recording: self.recording, first, excerpt }
        };
        self.excerpts.into_iter().map(marked).collect()
    }
}

/// The excerpts of each selection, from one pass over each recording.
pub(super) fn read(
    recordings: &[&Recording],
    selections: &[Selection],
    reader: &Reader,
    bands: usize,
    hop: f64,
    ctx: &Context,
) -> Result<Vec<Vec<Placed>>> {
    let read = |(recording, source): (usize, &&Recording)| {
        let start = |selection| Gatherer {
            selection,
            recording,
            bands,
            pool: PowerPool::new(bands, selection.pooled, hop),
            frame: 0,
            excerpts: Vec::new(),
        };
        let mut gatherers: Vec<Gatherer> = selections.iter().map(start).collect();
        let pieces = (recording, 0)..(recording + 1, 0);
        if selections.iter().all(|selection| selection.kept.range(pieces.clone()).next().is_none()) {
            return Ok(Vec::new());
        }
        let pass = reader.for_each_block(&source.input, ctx, &mut |block| {
            gatherers.iter_mut().for_each(|gatherer| gatherer.push(block.as_slice(), false));
            Ok(())
        });
        pass.map_err(|fault| fault.in_file(&source.name))?;
        Ok(gatherers.into_iter().map(Gatherer::finish).collect::<Vec<_>>())
    };
    let mut excerpts = Vec::from_iter(selections.iter().map(|_| Vec::new()));
    for by_scale in all_of(recordings.par_iter().enumerate().map(read).collect())? {
        excerpts.iter_mut().zip(by_scale).for_each(|(all, more)| all.extend(more));
    }
    let has_sound = |Placed { excerpt, .. }: &Placed| {
        !excerpt.held_out && !excerpt.marks.is_empty() && excerpt.powers.iter().any(|&power| power > 0.0)
    };
    if !excerpts.iter().all(|excerpts| excerpts.iter().any(has_sound)) {
        return Err(Error::data(
            "there is no sound where the events are marked",
            "check their times, and the channel",
        ));
    }
    Ok(excerpts)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::marks::Mark;
    use crate::detection::detector::scales::choose;
    use sonodict_core::Span;

    fn select(recordings: &[Recording], frames: usize) -> Selection {
        let (recordings, ctx) = (recordings.iter().collect::<Vec<_>>(), Context::default());
        let classes = crate::data::events::classes(&recordings);
        let (hop, scales) = choose(&recordings, &classes, None);
        let frames = vec![frames; recordings.len()];
        let mut selection = Selection::new(&recordings, &classes, &frames, &scales[0], hop, 64, &ctx);
        selection.hold_out(&recordings, &ctx);
        selection
    }

    fn clicks(count: usize, group: usize) -> Recording {
        let marks = (0..count)
            .map(|second| Mark::event(Span::new(second as f64, second as f64 + 0.02), "click"))
            .collect();
        Recording::new("unread.wav".into(), marks, group).unwrap()
    }

    #[test]
    fn of_ten_hours_a_bounded_part_is_kept_with_the_rare_class_and_some_background() {
        let mut recording = clicks(18_000, 0);
        recording.marks.push(Mark::event(Span::new(30_000.0, 30_000.02), "rare"));
        let kept = select(&[recording], 18_000_000).kept;
        assert_eq!(kept.len(), KEPT_VALUES / 64 / PIECE);
        assert_eq!(kept.get(&(0, 15_000_000 / PIECE)), Some(&false));
        assert!(kept.keys().filter(|piece| piece.1 > 9_000_000 / PIECE).count() >= kept.len() / 4);
        assert!(kept.values().any(|&held_out| held_out));
    }

    #[test]
    fn a_group_is_held_out_whole() {
        let kept = select(&Vec::from_iter((0..8).map(|index| clicks(10, index / 2))), 5000).kept;
        let held: Vec<usize> = kept.iter().filter(|(_, held)| **held).map(|(piece, _)| piece.0 / 2).collect();
        assert_eq!(held, [held[0]; 6]);
    }
}
