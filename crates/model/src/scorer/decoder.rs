//! From scores to events, a window at a time and in bounded memory.

use super::history::{History, NAMING_WINDOWS, Naming};
use super::parts::{Decoding, Scorer, ceiling_of_novelty};
use crate::detector::Candidate;
use rayon::prelude::*;
use sonodict_core::{Result, Span};
use sonodict_supervised::windows::Window;
use std::ops::Range;

/// The log odds of every class in digital silence.
const SILENCE: f32 = -20.0;
/// The windows that are kept for a network's event, which may come long after them.
const KEPT_WINDOWS: usize = 4 * NAMING_WINDOWS;

/// An event as a [`Decoder`] gives it.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Found {
    /// When it is.
    pub span: Span,
    /// Its class.
    pub class: usize,
    /// The log odds that it is right.
    pub log_odds: f32,
}

/// Where a [`Scorer`] has got to in a recording. How the windows are cut into pieces changes no result.
#[derive(Clone, Debug)]
pub struct Decoder {
    history: History,
    /// The log odds from which a window belongs to a run.
    least: f32,
    /// For each class: the next window to decode, and the first window and highest log odds of an open run.
    progress: Vec<(usize, Option<(usize, f32)>)>,
    /// The networks' events whose windows have not all come, the latest first.
    waiting: Vec<Candidate>,
    highest: Vec<f32>,
    latest: Vec<f32>,
    /// The sum of the windows' log novelties.
    log_novelty: f64,
}

/// A peak has no higher window within this many.
fn separation(scorer: &Scorer, seconds: f64) -> usize {
    ((seconds / scorer.encoder.step_seconds()).ceil() as usize).saturating_sub(1).max(2)
}

impl Decoder {
    /// The start of a recording. A run is made of windows whose probability is at least `threshold`, or 0.3.
    pub fn new(scorer: &Scorer, threshold: f64) -> Self {
        let (least, classes) = (threshold.clamp(0.01, 0.3) as f32, scorer.classes.len());
        Self {
            history: History::new(0, scorer.head.smoothing),
            least: (least / (1.0 - least)).ln(),
            progress: vec![(0, None); classes],
            waiting: Vec::new(),
            highest: vec![SILENCE; classes],
            latest: vec![SILENCE; classes],
            log_novelty: 0.0,
        }
    }

    /// Adds events that the scorer's networks have found.
    pub(crate) fn propose(&mut self, candidates: Vec<Candidate>) {
        self.waiting.extend(candidates);
        self.waiting.sort_by(|one, other| other.span.offset_seconds.total_cmp(&one.span.offset_seconds));
    }

    /// The highest log odds of each class so far.
    pub fn highest(&self) -> &[f32] {
        &self.highest
    }

    pub(crate) fn latest(&self) -> Option<&[f32]> {
        self.progress.iter().any(|progress| progress.0 > 0).then_some(&self.latest)
    }

    /// The geometric mean of the windows' novelty.
    pub(crate) fn novelty(&self) -> f32 {
        (self.log_novelty / self.history.held().end.max(1) as f64).exp() as f32
    }

    /// Takes the next `windows`, and gives the events that are now certain, whatever their log odds. The last windows
    /// come with the `end` of the recording, in seconds.
    pub fn push(&mut self, scorer: &Scorer, windows: &[Window], end: Option<f64>) -> Result<Vec<Found>> {
        // A search's confidence does not depend on novelty, which takes as long as its scores do.
        let needs_novelty = scorer.classes.iter().any(|class| !matches!(class.decoding, Decoding::Peaks(_)));
        let score = |(at, window): (usize, &Window)| {
            let is_wanted = needs_novelty || (self.history.held().end + at).is_multiple_of(8);
            Ok((scorer.head.scores(window)?, is_wanted.then(|| scorer.novelty_of(window))))
        };
        let scored: Vec<Result<_>> = windows.par_iter().enumerate().with_min_len(8).map(score).collect();
        for (window, scored) in windows.iter().zip(scored) {
            let ((scores, novelty), count) = (scored?, self.history.held().end);
            let novelty = novelty.unwrap_or_else(|| self.history.window(count - 1).novelty);
            self.log_novelty += f64::from(novelty.max(1e-6)).ln();
            self.history.push(window, scores, novelty);
        }
        let (count, reach) = (self.history.held().end, scorer.head.smoothing.reach);
        let (ready, mut found) =
            (if end.is_some() { count } else { count.saturating_sub(reach) }, Vec::new());
        let mut kept = KEPT_WINDOWS;
        for (class, own) in scorer.classes.iter().enumerate() {
            let ahead =
                if let Decoding::Peaks(seconds) = own.decoding { separation(scorer, seconds) } else { 0 };
            kept = kept.max(2 * (ahead + reach + 1));
            for index in
                self.progress[class].0..if end.is_some() { ready } else { ready.saturating_sub(ahead) }
            {
                let log_odds = self.log_odds(scorer, index, class);
                (self.highest[class], self.latest[class]) = (self.highest[class].max(log_odds), log_odds);
                self.progress[class].0 = index + 1;
                found.extend(match own.decoding {
                    Decoding::Runs => {
                        self.extend_run(scorer, class, index, log_odds, end.filter(|_| index + 1 == count))
                    }
                    Decoding::Peaks(seconds) => self
                        .is_peak(class, index, index.saturating_sub(ahead)..count.min(index + ahead + 1))
                        .then(|| Found {
                            span: self.hit(scorer, class, index, seconds, end),
                            class,
                            log_odds,
                        }),
                    Decoding::Network(..) => None,
                });
            }
        }
        let is_ready =
            |own: &mut Candidate| end.is_some() || scorer.encoder.windows_over(own.span).end <= ready;
        while let Some(candidate) = self.waiting.pop_if(is_ready) {
            found.extend(self.named(scorer, &candidate));
        }
        self.history.forget_before(count.saturating_sub(kept));
        Ok(found)
    }

    fn log_odds(&self, scorer: &Scorer, index: usize, class: usize) -> f32 {
        let (window, log_odds) =
            (self.history.window(index), scorer.log_odds(class, self.history.score(index, class)));
        match scorer.classes[class].decoding {
            _ if window.levels.is_silent() => SILENCE,
            Decoding::Peaks(_) => log_odds,
            _ => log_odds.min(ceiling_of_novelty(window.novelty)),
        }
    }

    /// A window stands for its middle half, and the first and the last reach the ends of the recording.
    fn extend_run(
        &mut self,
        scorer: &Scorer,
        class: usize,
        index: usize,
        log_odds: f32,
        end: Option<f64>,
    ) -> Option<Found> {
        let start = |index: usize| {
            if index == 0 { 0.0 } else { (index as f64 + 0.5) * scorer.encoder.step_seconds() }
        };
        let (open, is_in) = (&mut self.progress[class].1, log_odds >= self.least);
        if is_in {
            let (_, highest) = open.get_or_insert((index, log_odds));
            *highest = highest.max(log_odds);
        }
        let offset = if is_in { end? } else { start(index) };
        open.take().map(|(first, log_odds)| Found { span: Span::new(start(first), offset), class, log_odds })
    }

    fn is_peak(&self, class: usize, index: usize, near: Range<usize>) -> bool {
        let (own, score) = (self.history.score(index, class), |other| self.history.score(other, class));
        !self.history.window(index).levels.is_silent()
            && (near.start..index).rev().all(|other| score(other) < own)
            && (index + 1..near.end).all(|other| score(other) <= own)
    }

    /// The time of the hit at peak `index`. One that is shorter than a window lies where its bands are loudest.
    fn hit(&self, scorer: &Scorer, class: usize, index: usize, seconds: f64, end: Option<f64>) -> Span {
        const FEWEST_CELLS: usize = 3;
        let window = scorer.encoder.span(index);
        let cell_seconds = window.seconds() / Window::CELLS as f64;
        let (onset, seconds) = match ((seconds / cell_seconds).ceil() as usize).max(FEWEST_CELLS) {
            cells @ ..=Window::CELLS => {
                let first = self.history.window(index).levels.locate(&scorer.classes[class].profile, cells);
                (window.onset_seconds + first as f64 * cell_seconds, cells as f64 * cell_seconds)
            }
            _ => (window.middle_seconds() - seconds / 2.0, seconds),
        };
        Span::new(onset.max(0.0), (onset + seconds).min(end.unwrap_or(f64::INFINITY)))
    }

    /// The event under its best name, and under any other that is more likely than not.
    fn named(&self, scorer: &Scorer, candidate: &Candidate) -> Vec<Found> {
        let Some((boundaries, weights)) = &scorer.boundaries else { return Vec::new() };
        let namings = self.history.namings(scorer, candidate, boundaries.classes_of(candidate));
        let found =
            |it: &Naming| Found { span: candidate.span, class: it.class, log_odds: it.log_odds(weights) };
        let mut found = Vec::from_iter(namings.iter().map(found));
        let best = found.iter().map(|own| own.log_odds).fold(f32::MIN, f32::max);
        found.retain(|own| own.log_odds >= best.min(0.0));
        found
    }
}
