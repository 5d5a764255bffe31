//! Fits the decoding to held-out scores, by coordinate ascent on an F1 in which a hit counts by its overlap.

use super::decode::{Decoder, Rule};
use super::excerpt::{Excerpt, FrameEvent};
use sonodict_kernels::parallel::*;

/// The marks of a held-out excerpt, and the scores that it got.
type Scored<'a> = (&'a [FrameEvent], Vec<f32>);

/// The values that are tried, the default first: of the threshold, the onset threshold and the smoothing,
/// and of the shortest event and longest gap as shares of those that are marked.
const GRID: [&[f64]; 5] = [
    &[0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.9],
    &[0.3, 0.15, 0.5, 1.0],
    &[1.0, 0.0, 3.0, 6.0],
    &[0.4, 0.2, 0.6, 0.8],
    &[0.25, 0.0, 0.5, 1.0],
];
type Choice = [f64; GRID.len()];
/// A few events must not decide a rule, so a change has to gain this many times the root of their number.
const LEAST_GAIN: f64 = 0.15;
/// The best threshold of a few held-out recordings varies much with the draw, so it moves halfway to this.
const PRIOR_THRESHOLD: f64 = 0.4;

/// A class's short events and short pauses.
struct Lengths {
    event: f64,
    gap: f64,
}

impl Lengths {
    fn of(excerpts: &[Excerpt], class: usize) -> Self {
        let (mut events, mut gaps) = (Vec::new(), Vec::new());
        for excerpt in excerpts {
            let marks: Vec<&FrameEvent> = excerpt.marks.iter().filter(|mark| mark.class == class).collect();
            events.extend(marks.iter().map(|mark| mark.frames.end - mark.frames.start));
            gaps.extend(marks.windows(2).map(|pair| (pair[1].frames.start - pair[0].frames.end).max(0.0)));
        }
        let short = |mut lengths: Vec<f64>| {
            lengths.sort_by(f64::total_cmp);
            lengths.get(lengths.len() / 20).copied()
        };
        let event = short(events).unwrap_or(1.0);
        Self { event, gap: short(gaps).unwrap_or(event).min(event) }
    }

    fn rule(&self, [threshold, onset_threshold, smoothing, shortest, gap]: Choice) -> Rule {
        Rule {
            smoothing: smoothing as usize,
            threshold: threshold as f32,
            onset_threshold: onset_threshold as f32,
            longest_gap: gap * self.gap,
            shortest: shortest * self.event,
        }
    }
}

/// One choice for all classes, from which a class then departs where its own events call for it.
pub(super) fn fit(excerpts: &[Excerpt], held_out: &[Scored], classes: usize) -> Vec<Rule> {
    let lengths: Vec<Lengths> = (0..classes).map(|class| Lengths::of(excerpts, class)).collect();
    let ascend = |members: &[usize], mut best: Choice| {
        let marks =
            held_out.iter().flat_map(|(marks, _)| *marks).filter(|mark| members.contains(&mark.class));
        let marked = marks.count() as f64;
        let quality = |choice: Choice| {
            let tally = |&class: &usize| tally(held_out, class, classes, lengths[class].rule(choice));
            let (overlap, found) = members.iter().map(tally).fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
            2.0 * overlap / (marked + found).max(1.0)
        };
        for (axis, values) in GRID.iter().enumerate() {
            let varied =
                |index: usize| std::array::from_fn(|at| if at == axis { values[index] } else { best[at] });
            let choices: Vec<Choice> = (0..values.len()).map(varied).collect();
            let qualities: Vec<f64> = choices.par_iter().map(|&choice| quality(choice)).collect();
            let now = qualities[choices.iter().position(|choice| *choice == best).unwrap_or(0)];
            let mut bar = now + LEAST_GAIN / marked.max(1.0).sqrt();
            for (choice, quality) in choices.into_iter().zip(qualities) {
                if quality > bar {
                    (best, bar) = (choice, quality);
                }
            }
        }
        best
    };
    let shared = ascend(&(0..classes).collect::<Vec<_>>(), GRID.map(|values| values[0]));
    let rule = |class: usize| {
        let mut choice = ascend(&[class], shared);
        choice[0] = choice[0].midpoint(PRIOR_THRESHOLD);
        lengths[class].rule(choice)
    };
    (0..classes).map(rule).collect()
}

/// The sum over a class's marks of the best intersection over union with a found event, and the number found.
fn tally(held_out: &[Scored], class: usize, classes: usize, rule: Rule) -> (f64, f64) {
    let (mut overlap, mut count) = (0.0, 0);
    for (marks, scores) in held_out {
        let (mut decoder, mut found) = (Decoder::new(class, rule), Vec::new());
        let frames = scores.as_chunks().0.chunks_exact(classes);
        let end = frames.len() as f64;
        frames.for_each(|frame| decoder.push(frame[class], &mut found));
        decoder.finish(&mut found);
        let mut best = vec![0.0f64; found.len()];
        for mark in marks.iter().filter(|mark| mark.class == class) {
            let (onset, offset) = (mark.frames.start.max(0.0), mark.frames.end.min(end));
            let near = found.partition_point(|event| event.frames.end <= onset)
                ..found.partition_point(|event| event.frames.start < offset);
            let shares = near.map(|index| {
                let event = &found[index];
                let both = event.frames.end.min(offset) - event.frames.start.max(onset);
                (index, both / (event.frames.end.max(offset) - event.frames.start.min(onset)))
            });
            // A found event counts for one mark only.
            if let Some((index, share)) = shares.max_by(|a, b| a.1.total_cmp(&b.1)) {
                best[index] = best[index].max(share);
            }
        }
        (overlap, count) = (overlap + best.iter().sum::<f64>(), count + found.len());
    }
    (overlap, count as f64)
}
