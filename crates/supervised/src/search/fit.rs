//! Fits a matcher by ridge regression.

use super::describe::{WindowEncoder, WindowGrid};
use super::direction::Direction;
use super::matcher::Matcher;
use super::mix::Example;
use super::ridge::Ridge;
use super::stream::Peak;
use sonodict_core::{Context, DMatrix, Error, Random, Result, check};
use sonodict_kernels::parallel::*;
use sonodict_linear::Moments;

/// The mixtures of the right examples, and the weight of them all. A window of the archive weighs 1.
const MIXTURES: usize = 300;
const MIXTURES_WEIGHT: f64 = 60.0;
/// The weight of a peak that the user has judged.
const VERDICT_WEIGHT: f64 = 3.0;
const RIDGE: f64 = 0.5;
/// This many of the best peaks are never taken to be wrong.
const SPARED: usize = 10;
const ROUNDS: usize = 4;
/// The regression's value at which a peak is as often right as wrong, and the log odds for each unit above it.
const THRESHOLD: f32 = 0.47;
const SLOPE: f32 = 13.0;

/// A peak of the first matcher, and whether the user has called it right.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// The window and its score.
    pub peak: Peak,
    /// `None` if the user has not judged it.
    pub verdict: Option<bool>,
}

/// Fits a [`Matcher`]. It holds the features of the windows that it learns from.
pub struct MatcherTrainer {
    encoder: WindowEncoder,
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
        check::within("rows", grid.rows, 1..=sonodict_core::limits::BANDS)?;
        if backgrounds.is_empty() || !sounds.iter().any(Example::is_right) {
            return Err(Error::data("a search needs an example of the sound and a background", "give both"));
        }
        sounds.iter().try_for_each(|sound| check::rows(sound.rows(), grid.rows))?;
        if let Some(piece) = backgrounds.iter().find(|piece| piece.len() != grid.piece_frames() * grid.rows) {
            let remedy = format!("give {} frames of {}", grid.piece_frames(), grid.rows);
            return Err(Error::shape(format!("a background has {} powers", piece.len()), remedy));
        }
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
        let encoder = WindowEncoder::learn(grid, &pieces, ctx)?;
        let describe = |pieces: &[Vec<f32>]| {
            pieces.par_iter().map(|piece| encoder.middle(piece)).collect::<Result<Vec<_>>>()
        };
        let (right, wrong, backgrounds) = (describe(&right)?, describe(&wrong)?, describe(backgrounds)?);
        Ok(Self { encoder, right, wrong, backgrounds })
    }

    /// Tells the mixtures from the backgrounds.
    pub fn first_matcher(&self, ctx: &Context) -> Result<Matcher> {
        let (direction, ridge, targets) = self.problem(&[], ctx)?;
        Ok(self.matcher(direction, &ridge.solve(&targets, &[]).coefficients))
    }

    /// Fits again with the peaks of the first matcher, and gives each the score of a fit to all the others.
    ///
    /// A peak without a verdict is taken to be wrong, unless it scores high: then it is left out.
    pub fn refit(&self, candidates: &mut [Candidate], ctx: &Context) -> Result<Matcher> {
        let (direction, ridge, targets) = self.problem(candidates, ctx)?;
        let first = targets.len() - candidates.len();
        let mut open = Vec::from_iter((0..candidates.len()).filter(|&at| candidates[at].verdict.is_none()));
        let mut coefficients = Vec::new();
        for _ in 0..ROUNDS {
            open.sort_by(|&one, &other| candidates[other].peak.score.total_cmp(&candidates[one].peak.score));
            let high = open
                .iter()
                .enumerate()
                .filter(|&(rank, &at)| rank < SPARED || candidates[at].peak.score >= 0.0);
            let solution = ridge.solve(&targets, &Vec::from_iter(high.map(|(_, at)| first + at)));
            for (candidate, &score) in candidates.iter_mut().zip(&solution.scores[first..]) {
                candidate.peak.score = SLOPE * (score - THRESHOLD);
            }
            coefficients = solution.coefficients;
        }
        Ok(self.matcher(direction, &coefficients))
    }

    /// The regression of 1 for the sound and 0 for anything else, on all windows and then the `candidates`.
    fn problem(&self, candidates: &[Candidate], ctx: &Context) -> Result<(Direction, Ridge, Vec<f64>)> {
        let mixture = MIXTURES_WEIGHT / self.right.len() as f64;
        let kinds = [(&self.right, mixture, 1.0), (&self.wrong, mixture, 0.0), (&self.backgrounds, 1.0, 0.0)];
        let windows = kinds
            .into_iter()
            .flat_map(|(all, weight, target)| all.iter().map(move |it| (&it[..], weight, target)));
        let judged = candidates.iter().map(|Candidate { peak, verdict }| {
            (
                &peak.features[..],
                if verdict.is_some() { VERDICT_WEIGHT } else { 1.0 },
                f64::from(*verdict == Some(true)),
            )
        });
        let (features, weights, targets): (Vec<&[f32]>, Vec<_>, Vec<f64>) = windows.chain(judged).collect();
        features.iter().try_for_each(|own| check::rows(own.len(), features[0].len()))?;
        let archive = &features[self.right.len() + self.wrong.len()..];
        let direction = Direction::new(&Moments::of(DMatrix::from_vec(
            features[0].len(),
            archive.len(),
            archive.concat(),
        )));
        let mut vectors = DMatrix::from_element(features[0].len() + 1, features.len(), 1.0);
        for (mut vector, features) in vectors.column_iter_mut().zip(features) {
            direction.write(features, &mut vector.as_mut_slice()[1..]);
        }
        let ridge = Ridge::new(vectors, &weights, RIDGE, ctx)?;
        Ok((direction, ridge, targets))
    }

    /// The first of the `coefficients` is the intercept.
    fn matcher(&self, direction: Direction, coefficients: &[f32]) -> Matcher {
        let weights = coefficients[1..].iter().map(|weight| SLOPE * weight).collect();
        Matcher {
            encoder: self.encoder.clone(),
            direction,
            weights,
            bias: SLOPE * (coefficients[0] - THRESHOLD),
        }
    }
}
