//! Reads the windows that a head learns from, with what is known of each.

use crate::data::events::{Recording, all_of};
use crate::data::marks::Presence;
use crate::detection::frames::{Frames, Measure, Piece, read};
use crate::detection::lowest::Lowest;
use rayon::prelude::*;
use sonodict_core::{Context, Error, Random, Result, Span, Targets};
use sonodict_model::InputSpec;
use sonodict_model::scorer::{Encoder, WindowStream};
use sonodict_supervised::windows::{Stretch, Window};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The blocks that the encoder is learned from, and the most recordings that they come from.
const PIECES: usize = 192;
/// Every window is looked at. These many are kept: at random, for their marks or tags, and for their contrast.
const KEPT_WINDOWS: [usize; 3] = [24_576, 16_384, 8192];
/// In a recording of more windows than this, a tag may be rare.
const CLIP_WINDOWS: f64 = 24.0;

/// The recordings to train on.
pub(super) struct Lessons<'a> {
    pub recordings: &'a [&'a Recording],
    pub measures: &'a [Measure],
    pub labels: &'a [String],
    /// In so many of the first recordings, only some events are marked.
    pub partial: usize,
}

impl Lessons<'_> {
    /// Learns an encoder, and gives it with what it takes and the stretches. Those of made-up sounds come last.
    pub fn read(&self, frames: &Frames, ctx: &Context) -> Result<(Encoder, InputSpec, Vec<Stretch>)> {
        let chosen = ctx.random(4).sample(self.recordings.len(), PIECES);
        let pieces = frames.pieces(
            &Vec::from_iter(chosen.iter().map(|&at| (at, &self.recordings[at].input))),
            PIECES,
            ctx,
        )?;
        if pieces.is_empty() {
            let fault = |recording: &&Recording| {
                read(&frames.reader, &frames.spec, &recording.input, ctx, &mut |_| Ok(()))
            };
            all_of(self.recordings.iter().map(fault).collect())?;
        }
        let classes: HashMap<&str, usize> = self.labels.iter().map(String::as_str).zip(0..).collect();
        let class = |piece: &Piece| {
            let marks = self.recordings[piece.recording].marks.iter().filter(|mark| mark.is_positive());
            let mut own = marks
                .filter(|mark| mark.meets(time(frames, piece, 0..piece.frames.len() / frames.spec.bands)));
            own.next().map_or(classes.len(), |mark| classes[&*mark.label])
        };
        let targets = Targets::new(pieces.iter().map(class).collect(), classes.len() + 1)?;
        let clips = Vec::from_iter(pieces.iter().map(|piece| &piece.frames[..]));
        let encoder = frames.encoder(&clips, Some(targets), ctx)?;

        let mut stretches = self.stretches(frames, &encoder, &classes, ctx)?;
        let is_heard = |stretch: &Stretch| {
            let mut marked = stretch.present.iter().map(|own| &stretch.windows[own.0]);
            marked.any(|it| !it.is_silent())
                || (!stretch.somewhere.is_empty() && stretch.windows.iter().any(|it| !it.is_silent()))
        };
        if !stretches.iter().any(is_heard) {
            return Err(Error::data(
                "there is no sound where the events are marked",
                "check their times, and the channel",
            ));
        }
        let backgrounds = Vec::from_iter(pieces.iter().filter_map(|piece| self.unmarked(frames, piece)));
        let backgrounds = Vec::from_iter(backgrounds.iter().map(Vec::as_slice));
        let first_group = self.recordings.iter().map(|recording| recording.group + 1).max().unwrap_or(0);
        for (at, windows) in frames.decoys(&encoder, &pieces, &backgrounds, ctx)?.into_iter().enumerate() {
            stretches.push(Stretch {
                windows,
                recording: self.recordings.len() + at,
                group: first_group + at,
                ..Stretch::default()
            });
        }
        Ok((encoder, frames.spec_of(clips.into_iter()), stretches))
    }

    /// The frames of `piece` that hold no class, if they fill a window.
    fn unmarked(&self, frames: &Frames, piece: &Piece) -> Option<Vec<f32>> {
        /// An echo lasts longer than its mark.
        const SPARE: usize = 5;
        let (bands, marks) = (frames.spec.bands, &self.recordings[piece.recording].marks);
        let whole = time(frames, piece, 0..piece.frames.len() / bands + SPARE);
        let near = Vec::from_iter(
            marks.iter().filter(|mark| mark.presence != Presence::Absent && mark.meets(whole)),
        );
        let is_free = |at: usize| {
            near.iter().all(|mark| !mark.meets(time(frames, piece, at.saturating_sub(SPARE)..at + SPARE)))
        };
        let free = piece
            .frames
            .chunks(bands)
            .enumerate()
            .filter(|(at, _)| is_free(*at))
            .flat_map(|(_, frame)| frame);
        Some(Vec::from_iter(free.copied())).filter(|free| free.len() >= 2 * frames.grid.step_frames * bands)
    }

    fn stretches(
        &self,
        frames: &Frames,
        encoder: &Encoder,
        classes: &HashMap<&str, usize>,
        ctx: &Context,
    ) -> Result<Vec<Stretch>> {
        let mut counts = vec![0.0; classes.len()];
        let marks =
            self.recordings.iter().flat_map(|recording| &recording.marks).filter(|mark| mark.is_positive());
        marks.for_each(|mark| counts[classes[&*mark.label]] += 1.0);
        let ([random, marked, loud], seed) = (KEPT_WINDOWS.map(Lowest::new), ctx.random(9).bits());
        let (unmarked_windows, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let visit = |(number, recording): (usize, &&Recording)| {
            let (mut stream, mut first, mut draws) =
                (WindowStream::default(), 0, Random::new(seed, number as u64));
            let mut push = |values: &[f32], last: bool| {
                for windows in stream.push(encoder, values, last)?.chunks(Encoder::BLOCK_WINDOWS) {
                    let block = Arc::new(self.block(encoder, classes, number, first, windows));
                    // The bits of positive floats are in the order of their values.
                    let offer = |pool: &Lowest<_, _>, key: f32| {
                        pool.offer((key.to_bits(), number, first), windows.len(), || block.clone())
                    };
                    offer(&random, draws.uniform());
                    offer(&loud, windows.iter().map(Window::contrast_db).fold(1.0, f32::max).recip());
                    match named(&block).map(|class| counts[class]).reduce(f32::min) {
                        Some(count) => offer(&marked, count * draws.uniform::<f32>()),
                        None => _ = unmarked_windows.fetch_add(windows.len(), Ordering::Relaxed),
                    }
                    first += windows.len();
                }
                Ok(())
            };
            let pass =
                read(&frames.reader, &frames.spec, &recording.input, ctx, &mut |values| push(values, false));
            pass.and_then(|()| push(&[], true)).map_err(|fault| fault.in_file(&recording.name))?;
            ctx.progress("files", done.fetch_add(1, Ordering::Relaxed) + 1, self.recordings.len())
        };
        all_of(self.recordings.par_iter().enumerate().map(visit).collect())?;

        let random = random.into_values();
        let sampled: usize = random
            .iter()
            .filter(|block| named(block).next().is_none())
            .map(|block| block.windows.len())
            .sum();
        let left_out = (unmarked_windows.into_inner() - sampled) as f32 / sampled.max(1) as f32;
        let others = marked.into_values().into_iter().chain(loud.into_values()).map(|block| (block, 0.0));
        let random = random
            .into_iter()
            .map(|block| (if named(&block).next().is_none() { left_out } else { 0.0 }, block));
        let blocks = others.chain(random.map(|(left_out, block)| (block, left_out)));
        let blocks = BTreeMap::from_iter(blocks.map(|own| ((own.0.recording, own.0.first), own)));
        Ok(joined(
            blocks.into_values().map(|(block, left_out)| Stretch { left_out, ..Arc::unwrap_or_clone(block) }),
        ))
    }

    fn block(
        &self,
        encoder: &Encoder,
        classes: &HashMap<&str, usize>,
        number: usize,
        first: usize,
        windows: &[Window],
    ) -> Stretch {
        let (recording, mut block) =
            (self.recordings[number], Stretch { recording: number, first, ..Stretch::default() });
        let whole =
            Span::new(encoder.span(first).onset_seconds, encoder.span(first + windows.len()).offset_seconds);
        let mut shares = BTreeMap::new();
        for mark in recording.marks.iter().filter(|mark| mark.meets(whole)) {
            let Some(&class) = classes.get(&*mark.label) else { continue };
            let held = (0..windows.len())
                .map(|at| (at, mark.share_in(encoder.span(first + at))))
                .filter(|own| own.1 > 0.0);
            match mark.presence {
                Presence::Present => {
                    held.for_each(|(at, share)| *shares.entry((at, class)).or_default() += share)
                }
                Presence::Unknown => block.unknown.extend(held.map(|(at, _)| (at, class))),
                Presence::Somewhere if !recording.events().any(|event| event.label == mark.label) => {
                    block.somewhere.push(class)
                }
                Presence::Somewhere | Presence::Absent => {}
            }
        }
        Stretch {
            windows: windows.to_vec(),
            group: recording.group,
            present: shares
                .into_iter()
                .map(|((at, class), share): (_, f32)| (at, class, share.min(1.0)))
                .collect(),
            is_long: self.measures[number].0 > CLIP_WINDOWS * encoder.step_seconds(),
            is_partial: number < self.partial,
            ..block
        }
    }
}

fn time(frames: &Frames, piece: &Piece, own: std::ops::Range<usize>) -> Span {
    let [onset, offset] =
        [own.start, own.end].map(|at| (piece.first_frame + at) as f64 * frames.spec.axes.hop_seconds);
    Span::new(onset, offset)
}

/// The classes that are marked in a block, or that are tags of its short recording.
fn named(block: &Stretch) -> impl Iterator<Item = usize> {
    block.present.iter().map(|own| own.1).chain(block.somewhere.iter().copied().filter(|_| !block.is_long))
}

/// Makes one stretch of blocks that follow each other.
fn joined(blocks: impl Iterator<Item = Stretch>) -> Vec<Stretch> {
    let mut stretches: Vec<Stretch> = Vec::new();
    for block in blocks {
        let goes_on = |open: &&mut Stretch| {
            (open.recording, open.first + open.windows.len(), open.left_out)
                == (block.recording, block.first, block.left_out)
        };
        let Some(open) = stretches.last_mut().filter(goes_on) else {
            stretches.push(block);
            continue;
        };
        let before = open.windows.len();
        open.present.extend(block.present.into_iter().map(|(at, class, share)| (before + at, class, share)));
        open.unknown.extend(block.unknown.into_iter().map(|(at, class)| (before + at, class)));
        open.windows.extend(block.windows);
    }
    stretches
}
