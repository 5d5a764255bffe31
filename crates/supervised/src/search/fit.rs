//! Weighs a window's features.

use super::describe::Describer;
use super::views::knob; /*KNOB*/
use super::{Grid, Matcher, Peak, Sound};
use rayon::prelude::*;
use sonodict_core::random::Random;
use sonodict_core::{Clips, Context, DMatrix, Fit, Labelled, Result, Targets};
use sonodict_linear::Discriminant;

/// A peak of the first matcher, and whether the user has called it right.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Candidate {
    pub peak: Peak,
    pub verdict: Option<bool>,
}

/// The features of the windows that a matcher is fitted to.
pub struct Learner {
    describer: Describer,
    right: Vec<Vec<f32>>,
    wrong: Vec<Vec<f32>>,
    backgrounds: Vec<Vec<f32>>,
}

impl Learner {
    /// Mixes `sounds` into `backgrounds`, which have [`Grid::piece_frames`] each.
    pub fn new(grid: Grid, sounds: &[Sound], backgrounds: &[Vec<f32>], ctx: &Context) -> Result<Self> {
        let mixtures = knob("MIX", 300.0) as usize;
        let mix = |right: bool| {
            let (own, seed) = (Vec::from_iter(sounds.iter().filter(|it| it.is_right() == right)), ctx.random(4).bits());
            let count = if right { mixtures } else { mixtures.min(20 * own.len()) };
            let one = |index: usize| {
                let mut random = Random::new(seed, index as u64);
                own[index % own.len()].mixed_into(&backgrounds[random.below(backgrounds.len())], &grid, &mut random)
            };
            (0..count).into_par_iter().map(one).collect::<Vec<_>>()
        };
        let (right, wrong) = (mix(true), mix(false));
        let pieces = Vec::from_iter(right.iter().step_by(3).chain(backgrounds.iter().step_by(3)).map(Vec::as_slice));
        let describer = Describer::learn(grid, &pieces, ctx)?;
        let describe = |pieces: &[Vec<f32>]| pieces.par_iter().map(|piece| describer.middle(piece)).collect::<Result<Vec<_>>>();
        let (right, wrong, backgrounds) = (describe(&right)?, describe(&wrong)?, describe(backgrounds)?);
        Ok(Self { describer, right, wrong, backgrounds })
    }

    /// Tells the mixtures from the backgrounds.
    pub fn first_matcher(&self, ctx: &Context) -> Result<Matcher> {
        let all = Vec::from_iter(self.right.iter().chain(&self.wrong).chain(&self.backgrounds));
        let mut matrix = DMatrix::from_iterator(all[0].len(), all.len(), all.iter().flat_map(|it| it.iter().copied()));
        let deviations = matrix.column_variance().map(f32::sqrt);
        let scales = deviations.add_scalar(0.1 * deviations.mean() + 1e-9).map(f32::recip);
        matrix.column_iter_mut().for_each(|mut column| column.component_mul_assign(&scales));
        let labels = (0..all.len()).map(|at| usize::from(at < self.right.len())).collect();
        let data = Labelled::new(Clips::from_columns(matrix)?, Targets::new(labels, 2)?)?;
        let model = Discriminant::default().shrinkage(knob("SHR", 2.0).into()).fit(&data, ctx)?.model;
        let weights = (0..scales.len()).map(|at| (model.weights()[(1, at)] - model.weights()[(0, at)]) * scales[at]).collect();
        Ok(Matcher { describer: self.describer.clone(), weights, bias: model.intercepts()[1] - model.intercepts()[0] })
    }

    /// Fits again.
    pub fn refit(&self, candidates: &mut [Candidate], ctx: &Context) -> Result<Matcher> {
        if let Ok(path) = std::env::var("DUMP") {
            let mut out: Vec<f32> = Vec::new();
            for (kind, all) in [&self.right, &self.backgrounds].into_iter().enumerate() {
                all.iter().for_each(|it| { out.extend([kind as f32, 0.0, 0.0, 0.0]); out.extend(it) });
            }
            candidates.iter().for_each(|it| { out.extend([2.0, it.peak.frames.start as f32, it.peak.frames.end as f32, it.peak.score]); out.extend(&it.peak.features) });
            out.insert(0, self.right[0].len() as f32);
            std::fs::write(path, Vec::from_iter(out.iter().flat_map(|x| x.to_le_bytes()))).unwrap();
        }
        self.first_matcher(ctx)
    }
}
