//! Fitting a pipeline together with its safeguards.

use super::novelty::{EXEMPLARS, Margins, Novelty, Sketch, Strangeness, log_distance};
use super::survey::{BANDWIDTH, LowPass, Survey, Usual};
use super::{Head, Rows, Safeguards, Verdicts, columns, cutoff_for, cutoffs_hz};
use crate::fitted::{FittedPipeline, Node, logarithms};
use crate::flow::{Flow, Memo};
use crate::run::{Run, Session, Training};
use crate::steps::{Action, Pipeline};
use rayon::prelude::*;
use sonodict_core::{Clips, DMatrix, Piece, Pool, Pooling, Result, Source, Subset};
use std::collections::BTreeMap;

/// About the most clips that a narrow head learns from. There are up to six, for input that may never come.
const NARROW_CLIPS: usize = 4096;

/// Which narrow heads to fit.
#[derive(Clone, Copy, PartialEq)]
pub enum Heads {
    /// All, for a model that will meet new input.
    All,
    /// Only those that the test clips need, which is all that a score depends on.
    ForTestClips,
}

/// A pipeline fitted on one side of a split, with its safeguards.
#[allow(missing_docs)]
pub struct Guarded {
    pub pipeline: FittedPipeline,
    pub safeguards: Safeguards,
    /// On the test clips, each taken whole.
    pub verdicts: Option<Verdicts>,
}

impl<'a> Session<'a, f32> {
    /// Fits `pipeline`, which ends in a classifier, on the clips `train`, and classifies the clips `test`.
    pub fn fit_guarded(
        &self,
        pipeline: &Pipeline,
        train: &[usize],
        test: &[usize],
        heads: Heads,
    ) -> Result<Guarded> {
        let (mut training, memo) = (self.training(pipeline, train)?, Memo::default());
        let run = Run { session: self, memo: &memo };
        let (first, last) = pipeline.steps.split_at(pipeline.steps.len().saturating_sub(1));
        let [first, last] = [first, last].map(|steps| Pipeline { steps: steps.to_vec() });
        let (features, flow) = run.steps(&first, Flow::start(self.data), &mut training)?;
        let flow = run.materialise(flow)?;
        let full = run.head(&last, flow.clone(), None, &training)?;

        let surveys = self.surveys()?;
        let bandwidths =
            Vec::from_iter(test.iter().map(|&clip| f64::from(surveys.clip_slice(clip)[BANDWIDTH])));
        let usual = Usual::of(surveys.select(train)?.matrix(), &training.require_targets()?.select(train)?);
        let needed = |&cutoff: &f64| {
            heads == Heads::All || bandwidths.iter().any(|&hz| cutoff_for(hz, &usual) == Some(cutoff))
        };
        let cutoffs = Vec::from_iter(cutoffs_hz(&usual).filter(needed));
        let (mut narrow, training) = (Vec::new(), training.at_most(NARROW_CLIPS, self.ctx)?);
        for (cutoff, rows) in self.rows_that_survive(&features, &flow, train, &cutoffs)? {
            let run = Run { session: self, memo: &Memo::default() };
            narrow.push((cutoff, run.head(&last, flow.clone(), Some(rows), &training)?));
        }

        let mut whole = features.clone();
        whole.nodes.extend(full.steps.nodes.iter().cloned());
        whole.traces.extend(full.steps.traces.iter().cloned());
        let safeguards = Safeguards { usual, features, full, narrow };
        let verdicts = flow
            .collect(test, self.ctx)?
            .map(|features| safeguards.classify_features(&features, &bandwidths));
        Ok(Guarded { pipeline: whole, verdicts: verdicts.transpose()?, safeguards })
    }

    /// The [`Survey`] of every clip, which all splits share.
    fn surveys(&self) -> Result<Clips> {
        let flow = Flow::start(self.data);
        let key = flow.key_after("survey", &[]);
        let flow = flow.then(Node::Piece(Piece::featurizer(Survey::default())), key, false);
        Ok(flow.materialise(&self.shared, self.ctx)?.read_all()?.into_owned())
    }

    /// Each clip's bandwidth, or zeros if the bands have no frequencies.
    pub fn bandwidths_hz(&self) -> Result<Vec<f64>> {
        Ok(self.surveys()?.matrix().row(BANDWIDTH).iter().map(|&hz| hz.into()).collect())
    }

    /// For each cutoff, the features that hardly change when a sample of the training clips loses its bands from
    /// there up. That asks nothing of the steps, so it also works for a user's own. A cutoff that leaves too few
    /// is left out, and so are all if a clip's features are not one vector.
    fn rows_that_survive(
        &self,
        steps: &FittedPipeline,
        features: &Flow<'a, f32>,
        train: &[usize],
        cutoffs_hz: &[f64],
    ) -> Result<Vec<(f64, Rows)>> {
        const PROBES: usize = 24;
        /// The mean squared change that a feature may suffer, as a share of its variance.
        const MOST_CHANGE: f32 = 0.15;
        const LEAST_SHARE: f64 = 0.1;
        if cutoffs_hz.is_empty() {
            return Ok(Vec::new());
        }
        let sample = |stream: &[u8; 8], count| {
            Vec::from_iter(
                self.ctx
                    .random(u64::from_le_bytes(*stream))
                    .sample(train.len(), count)
                    .into_iter()
                    .map(|at| train[at]),
            )
        };
        let probes = sample(b"probes  ", PROBES);
        if features.read(&probes[..1])?.columns() > 1 {
            return Ok(Vec::new());
        }
        let (before, typical) = (features.read(&probes)?, features.read(&sample(b"variance", 256))?);
        let deviations = Pool::default().pooling(vec![Pooling::Deviation]).forward(typical.matrix())?;
        let mut survivors = Vec::new();
        for &cutoff in cutoffs_hz {
            let cut = Node::Piece(Piece::stage(LowPass::default().cutoff_hz(cutoff)));
            let after =
                self.data.read_through(&probes, &FittedPipeline::of([&[cut], &steps.nodes[..]].concat()))?;
            if after.columns() != probes.len() || before.columns() != probes.len() {
                return Ok(Vec::new());
            }
            let changes = (after.matrix() - before.matrix()).map(|change| change * change).column_mean();
            let rows = Vec::from_iter(
                (0..changes.len()).filter(|&row| changes[row] < MOST_CHANGE * deviations[row].powi(2)),
            );
            if rows.len() as f64 >= LEAST_SHARE * changes.len() as f64 {
                survivors.push((cutoff, Rows(rows)));
            }
            self.ctx.check_cancelled()?;
        }
        Ok(survivors)
    }
}

impl<'a> Run<'_, 'a, f32> {
    /// Fits the `last` step of a pipeline, and novelty, on some `rows` of the features.
    fn head(
        &self,
        last: &Pipeline,
        mut flow: Flow<'a, f32>,
        rows: Option<Rows>,
        training: &Training,
    ) -> Result<Head> {
        if let Some(rows) = &rows {
            let key = flow.key_after("rows", &rows.0);
            flow = self.materialise(flow.then(Node::Piece(Piece::stage(rows.clone())), key, true))?;
        }
        let (steps, _) = self.steps(last, flow.clone(), &mut training.clone())?;
        steps.require_classifier()?;
        let novelty = self.novelty(last, &steps, &flow, training)?;
        Ok(Head { rows, steps, novelty })
    }

    fn novelty(
        &self,
        last: &Pipeline,
        fitted: &FittedPipeline,
        flow: &Flow<'a, f32>,
        training: &Training,
    ) -> Result<Option<Novelty>> {
        let (ctx, groups) = (self.session.ctx, training.require_targets()?.groups());
        let chosen = ctx.random(u64::from_le_bytes(*b"exemplar")).sample(training.labelled.len(), EXEMPLARS);
        let chosen = Vec::from_iter(chosen.into_iter().map(|at| training.labelled[at]));
        let (sketch, mut sketches) = (Sketch::new(flow.read(&chosen[..1])?.rows(), chosen.len()), Vec::new());
        let key = flow.key_after("mean", &[]);
        let means = flow.clone().then(Node::Piece(Piece::featurizer(Pool::default())), key, false);
        // Features that are one vector already are not stored a second time.
        let vectors =
            if flow.read(&chosen[..1])?.columns() == 1 { flow.clone() } else { self.materialise(means)? };
        (&Subset::new(&vectors, chosen.clone())? as &dyn Source<f32>).for_each_batch(|_, clips| {
            let own: Vec<_> =
                super::vectors(clips)?.par_chunks(clips.rows()).map(|vector| sketch.of(vector)).collect();
            sketches.extend(own.concat());
            ctx.check_cancelled()
        })?;
        let exemplars = DMatrix::from_vec(sketch.rows(), chosen.len(), sketches);

        let (margins, shortfalls) = self.margins(last, fitted, flow, training)?;
        let one_group = chosen.iter().all(|&clip| groups[clip] == groups[chosen[0]]);
        let related = |clip: usize, other: usize| {
            training
                .originals_in(&other)
                .iter()
                .any(|&part| if one_group { part == clip } else { groups[part] == groups[clip] })
        };
        let strangeness = |(at, &clip): (usize, &usize)| {
            let shortfall = if margins.is_some() { *shortfalls.get(&clip)? } else { 0.0 };
            let others = columns(&exemplars).zip(&chosen).filter(|(_, other)| !related(clip, **other));
            let own = &exemplars.as_slice()[at * exemplars.nrows()..][..exemplars.nrows()];
            Some(Strangeness { log_distance: log_distance(own, others.map(|other| other.0)), shortfall })
        };
        let originals = chosen.par_iter().enumerate().filter(|(_, clip)| !training.is_copy(**clip));
        let held_out: Vec<_> = originals.filter_map(strangeness).collect();
        let clips = chosen.iter().map(|clip| training.originals_in(clip)[0]).collect();
        Ok(Novelty::new(sketch, exemplars, clips, margins, &held_out))
    }

    /// If `last` is calibrated: its margins, and each clip's shortfall under the inner fit that held it out.
    /// Calibration has made those fits already.
    fn margins(
        &self,
        last: &Pipeline,
        fitted: &FittedPipeline,
        flow: &Flow<'a, f32>,
        training: &Training,
    ) -> Result<(Option<Margins>, BTreeMap<usize, f64>)> {
        let (mut shortfalls, targets) = (BTreeMap::new(), training.require_targets()?);
        let Some(Action::Calibrate { steps, folds }) = last.steps.first().map(|step| &step.action) else {
            return Ok((None, shortfalls));
        };
        let scores = |classifier: &FittedPipeline, clips: &[usize]| {
            let applied = classifier
                .nodes
                .iter()
                .fold(flow.clone(), |applied, node| applied.then(node.clone(), flow.key, true));
            Ok(applied
                .collect(clips, self.session.ctx)?
                .map_or_else(|| DMatrix::zeros(1, 0), |clips| logarithms(&clips)))
        };
        let margins = |classifier: &FittedPipeline, clips: &[usize]| -> Result<_> {
            let originals = Vec::from_iter(clips.iter().copied().filter(|&clip| !training.is_copy(clip)));
            Ok(Margins::new(&scores(classifier, &originals)?, targets.select(&originals)?.labels()))
        };
        for split in training.inner_folds(*folds, self.session.ctx)? {
            let (inner, _) = self.steps(steps, flow.clone(), &mut training.labelling(split.train.clone()))?;
            let (margins, held_out) = (margins(&inner, &split.train)?, scores(&inner, &split.test)?);
            shortfalls.extend(
                split.test.into_iter().zip(columns(&held_out).map(|scores| margins.shortfall(scores))),
            );
        }
        let [classifier, _] = Head::around_temperature(fitted);
        Ok((
            (shortfalls.len() >= 3).then(|| margins(&classifier, &training.labelled)).transpose()?,
            shortfalls,
        ))
    }
}
