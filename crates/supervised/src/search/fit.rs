//! Weighs a window's features.

use super::describe::Describer;
use super::direction::Direction;
use super::ridge::Ridge;
use super::{Example, Matcher, Peak, WindowGrid};
use sonodict_core::Random;
use sonodict_core::{Context, DMatrix, Result};
use sonodict_kernels::parallel::*;

/// The mixtures of the right examples, and the weight of them all. A window of the archive weighs 1.
const MIXTURES: usize = 300;
const MIXTURES_WEIGHT: f64 = 60.0;
/// The weight of a peak that the user has judged.
const VERDICT: f64 = 3.0;
const RIDGE: f64 = 0.5;
/// This many of the best peaks are never taken to be wrong.
const SPARED: usize = 10;
const ROUNDS: usize = 4;
/// The regression's value at which a peak is as often right as wrong, and the log odds for each unit above it.
const EVEN: f32 = 0.47;
const SLOPE: f32 = 13.0;

/// A peak of the first matcher, and whether the user has called it right.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Candidate {
    pub peak: Peak,
    pub verdict: Option<bool>,
}

/// The features of the windows that a matcher is fitted to.
pub struct MatcherTrainer {
    describer: Describer,
    right: Vec<Vec<f32>>,
    wrong: Vec<Vec<f32>>,
    backgrounds: Vec<Vec<f32>>,
}

impl MatcherTrainer {
    /// Mixes `sounds` into `backgrounds`, which have [`WindowGrid::piece_frames`] each.
    pub fn new(
        grid: WindowGrid,
        sounds: &[Example],
        backgrounds: &[Vec<f32>],
        ctx: &Context,
    ) -> Result<Self> {
        let mix = |right: bool| {
            let (own, seed) =
                (Vec::from_iter(sounds.iter().filter(|it| it.is_right() == right)), ctx.random(4).bits());
            let count = if right { MIXTURES } else { MIXTURES.min(20 * own.len()) };
            let one = |index: usize| {
                let mut random = Random::new(seed, index as u64);
                own[index % own.len()].mixed_into(
                    &backgrounds[random.below(backgrounds.len())],
                    &grid,
                    &mut random,
                )
            };
            (0..count).into_par_iter().map(one).collect::<Vec<_>>()
        };
        let (right, wrong) = (mix(true), mix(false));
        let pieces =
            Vec::from_iter(right.iter().step_by(3).chain(backgrounds.iter().step_by(3)).map(Vec::as_slice));
        let describer = Describer::learn(grid, &pieces, ctx)?;
        let describe = |pieces: &[Vec<f32>]| {
            pieces.par_iter().map(|piece| describer.middle(piece)).collect::<Result<Vec<_>>>()
        };
        let (right, wrong, backgrounds) = (describe(&right)?, describe(&wrong)?, describe(backgrounds)?);
        Ok(Self { describer, right, wrong, backgrounds })
    }

    /// Tells the mixtures from the backgrounds.
    pub fn first_matcher(&self, ctx: &Context) -> Result<Matcher> {
        let (direction, ridge, targets) = self.problem(&[], ctx)?;
        Ok(self.matcher(direction, &ridge.solve(&targets).coefficients))
    }

    /// Fits again with the peaks of the first matcher, and gives each the score of a fit to all the others.
    ///
    /// A peak without a verdict is taken to be wrong, unless it scores high: then it is left out.
    pub fn refit(&self, candidates: &mut [Candidate], ctx: &Context) -> Result<Matcher> {
        let (direction, ridge, mut targets) = self.problem(candidates, ctx)?;
        let first = targets.len() - candidates.len();
        let mut open = Vec::from_iter((0..candidates.len()).filter(|&at| candidates[at].verdict.is_none()));
        let mut coefficients = Vec::new();
        for _ in 0..ROUNDS {
            open.sort_by(|&one, &other| candidates[other].peak.score.total_cmp(&candidates[one].peak.score));
            for (rank, &at) in open.iter().enumerate() {
                targets[first + at] = (rank >= SPARED && candidates[at].peak.score < 0.0).then_some(0.0);
            }
            let solution = ridge.solve(&targets);
            for (candidate, &score) in candidates.iter_mut().zip(&solution.scores[first..]) {
                candidate.peak.score = SLOPE * (score - EVEN);
            }
            coefficients = solution.coefficients;
        }
        Ok(self.matcher(direction, &coefficients))
    }

    /// The regression of 1 for the sound and 0 for anything else, on all windows and then the `candidates`.
    fn problem(
        &self,
        candidates: &[Candidate],
        ctx: &Context,
    ) -> Result<(Direction, Ridge, Vec<Option<f64>>)> {
        let mixture = MIXTURES_WEIGHT / self.right.len() as f64;
        let kinds = [(&self.right, mixture, 1.0), (&self.wrong, mixture, 0.0), (&self.backgrounds, 1.0, 0.0)];
        let windows = kinds
            .into_iter()
            .flat_map(|(all, weight, target)| all.iter().map(move |it| (it, weight, target)));
        let judged = candidates.iter().map(|Candidate { peak, verdict }| {
            (&peak.features, if verdict.is_some() { VERDICT } else { 1.0 }, f64::from(*verdict == Some(true)))
        });
        let (features, weights, targets): (Vec<_>, Vec<_>, Vec<f64>) = windows.chain(judged).collect();
        let direction = Direction::among(&features[self.right.len() + self.wrong.len()..]);
        let mut vectors = DMatrix::from_element(features[0].len() + 1, features.len(), 1.0);
        for (mut vector, features) in vectors.column_iter_mut().zip(features) {
            vector.as_mut_slice()[1..].copy_from_slice(&direction.of(features));
        }
        let ridge = Ridge::new(vectors, &weights, RIDGE, ctx)?;
        Ok((direction, ridge, targets.into_iter().map(Some).collect()))
    }

    /// The first of the `coefficients` is the intercept.
    fn matcher(&self, direction: Direction, coefficients: &[f32]) -> Matcher {
        let weights = coefficients[1..].iter().map(|weight| SLOPE * weight).collect();
        Matcher {
            describer: self.describer.clone(),
            direction,
            weights,
            bias: SLOPE * (coefficients[0] - EVEN),
        }
    }
}
