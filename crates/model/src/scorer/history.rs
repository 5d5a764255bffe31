//! The scores of some consecutive windows, and what they say of an event that a network found.

use super::parts::{Decoding, Scorer, ceiling_of_novelty};
use crate::detector::Candidate;
use sonodict_core::Span;
use sonodict_kernels::normalize;
use sonodict_supervised::windows::{Profile, Smoothing, Window};
use std::collections::VecDeque;
use std::ops::Range;

/// An event is named by at most this many of its last windows.
pub(super) const NAMING_WINDOWS: usize = 128;

#[derive(Clone, Debug)]
pub(super) struct Scored {
    scores: Vec<f32>,
    pub levels: Window,
    pub novelty: f32,
}

/// Consecutive windows of a recording, with their scores.
#[derive(Clone, Debug)]
pub struct History {
    first: usize,
    windows: VecDeque<Scored>,
    smoothing: Smoothing,
}

/// The case for one class as the name of a [`Candidate`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Naming {
    /// The class.
    pub class: usize,
    /// What its log odds are linear in: 1; the log odds of its windows; how far those fall short of the best class's;
    /// the network's log odds; how well the bands agree; and how unusual the length is.
    pub inputs: [f32; 6],
    ceiling: f32,
}

impl Naming {
    /// The log odds that the class is right, for these `weights` of the inputs.
    pub fn log_odds(&self, weights: &[f32; 6]) -> f32 {
        self.inputs.iter().zip(weights).map(|(input, weight)| input * weight).sum::<f32>().min(self.ceiling)
    }
}

impl History {
    /// An empty one that starts at window `first`, and applies `smoothing` to the scores that it is given.
    pub fn new(first: usize, smoothing: Smoothing) -> Self {
        Self { first, windows: VecDeque::new(), smoothing }
    }

    /// Adds the next window.
    pub fn push(&mut self, window: &Window, scores: Vec<f32>, novelty: f32) {
        self.windows.push_back(Scored { scores, levels: window.levels_only(), novelty });
    }

    /// The numbers of the windows that it holds.
    pub fn held(&self) -> Range<usize> {
        self.first..self.first + self.windows.len()
    }

    pub(super) fn forget_before(&mut self, index: usize) {
        self.windows.drain(..index.saturating_sub(self.first));
        self.first = self.first.max(index);
    }

    pub(super) fn window(&self, index: usize) -> &Scored {
        &self.windows[index - self.first]
    }

    pub(super) fn score(&self, index: usize, class: usize) -> f32 {
        self.smoothing.at(index - self.first, self.windows.len(), |at| self.windows[at].scores[class])
    }

    /// The windows over `span`, each with its share. Those that have it in their middle count most.
    fn over(&self, scorer: &Scorer, span: Span) -> Vec<(usize, f32)> {
        let (wanted, held) = (scorer.encoder.windows_over(span), self.held());
        let end = wanted.end.min(held.end);
        let first = wanted.start.max(end.saturating_sub(NAMING_WINDOWS)).max(held.start);
        let weight = |index: usize| {
            let middle = scorer.encoder.span(index).middle_seconds();
            let distance = (span.onset_seconds - middle).max(middle - span.offset_seconds).max(0.0);
            (1.0 - distance / scorer.encoder.step_seconds()).max(0.01) as f32
        };
        let total: f32 = (first..end).map(weight).sum();
        (first..end).map(|index| (index, weight(index) / total)).collect()
    }

    /// The bands in which `span` stands out, as a unit vector.
    pub fn profile(&self, scorer: &Scorer, span: Span) -> Profile {
        let mut profile = Profile::default();
        for (index, share) in self.over(scorer, span) {
            let own = self.window(index).levels.foreground(scorer.encoder.cells(index, span));
            profile.iter_mut().zip(own).for_each(|(sum, db)| *sum += share * db * db);
        }
        normalize(&mut profile);
        profile
    }

    /// The three best cases for the name of `candidate`, which is of one of `classes`.
    pub fn namings(&self, scorer: &Scorer, candidate: &Candidate, classes: &[usize]) -> Vec<Naming> {
        let windows = self.over(scorer, candidate.span);
        if windows.iter().all(|&(index, _)| self.window(index).levels.is_silent()) {
            return Vec::new();
        }
        let mean =
            |of: &dyn Fn(usize) -> f32| windows.iter().map(|&(index, share)| share * of(index)).sum::<f32>();
        let scores =
            Vec::from_iter((0..scorer.classes.len()).map(|class| mean(&|index| self.score(index, class))));
        let log_odds =
            |class: usize| scorer.head.calibrations[class].log_odds(scores[class]).clamp(-10.0, 6.0);
        let best = (0..scores.len()).map(log_odds).fold(f32::MIN, f32::max);
        // A network with an output for each class has named the event, and the scores say only if it is any of them.
        let of_any =
            (0..scores.len()).map(|class| scorer.ceiling(class, scores[class])).fold(f32::MIN, f32::max);
        let of_novelty = ceiling_of_novelty(mean(&|index| self.window(index).novelty));
        let (profile, score) = (self.profile(scorer, candidate.span), candidate.score.clamp(0.01, 0.99));

        let mut classes = classes.to_vec();
        let is_named = classes.len() == 1;
        classes.sort_by(|&one, &other| log_odds(other).total_cmp(&log_odds(one)));
        let naming = |class: usize| {
            let own = &scorer.classes[class];
            let agreement: f32 = own.profile.iter().zip(&profile).map(|(own, found)| own * found).sum();
            let Decoding::Network(usual, deviation) = own.decoding else { return None };
            let oddness = ((candidate.span.seconds() as f32).ln() - usual).abs() / deviation;
            let network = (score / (1.0 - score)).ln();
            Some(Naming {
                class,
                inputs: [
                    1.0,
                    log_odds(class),
                    log_odds(class) - best,
                    network,
                    agreement - 1.0,
                    oddness.min(4.0),
                ],
                ceiling: of_novelty.min(if is_named { of_any } else { scorer.ceiling(class, scores[class]) }),
            })
        };
        classes.into_iter().take(3).filter_map(naming).collect()
    }
}
