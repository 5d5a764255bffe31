//! Fitting a pipeline together with its safeguards.

use crate::chain::{Chain, Node, logarithms};
use crate::fit::{FittedSteps, Run};
use crate::fitted::FittedPipeline;
use crate::flow::{Flow, Memo};
use crate::safeguards::head::{Classification, Head, Rows, vectors};
use crate::safeguards::novelty::{EXEMPLARS, Exemplars, Margins, Measures, Novelty, Sketch, columns};
use crate::safeguards::survey::{BANDWIDTH, LowPass, TrainingSummary};
use crate::safeguards::{Safeguard, Safeguards, cutoff_for, cutoffs_hz};
use crate::steps::{Action, Pipeline};
use crate::training::Training;
use rayon::prelude::*;
use sonodict_core::{Clips, DMatrix, Piece, Pool, Pooling, Real, Result, Source, Split, Subset};
use std::collections::BTreeMap;

/// About the most clips that a narrow head learns from. There are up to six, for input that may never come.
const NARROW_CLIPS: usize = 4096;
/// The most features that it takes, and half as many from more clips than that half. Neighbouring features are so alike
/// that an even sample of them does nearly as well.
const NARROW_FEATURES: usize = 4096;

impl<'a, T: Real> Run<'_, 'a, T> {
    /// Fits `pipeline`, which ends in safeguards, on the training clips of `split`, and classifies its test clips.
    /// `surveys` has a column for each clip of `input`. Unless `all_heads`, only the narrow heads that the test clips
    /// need are fitted.
    pub(crate) fn with_safeguards(
        &self,
        pipeline: &Pipeline<T>,
        input: Flow<'a, T>,
        surveys: &Clips<T>,
        Split { train, test, .. }: &Split,
        mut training: Training,
        all_heads: bool,
    ) -> Result<(FittedPipeline<T>, Option<Classification<T>>)> {
        let (steps, mut first) = (pipeline.safeguards(), pipeline.clone().with_safeguards(&[]));
        let last = Pipeline { steps: Vec::from_iter(first.steps.pop()) };
        let FittedSteps { chain: features, mut traces, output } =
            self.steps(&first, input.clone(), &mut training)?;
        let (output, has_novelty) = (self.materialise(output)?, steps.contains(&Safeguard::Novelty));
        let head = |run: Run<'_, 'a, T>, rows: Option<Rows>, training: &Training| {
            let mut flow = output.clone();
            if let Some(rows) = &rows {
                let key = flow.key_after("rows", &rows.0);
                flow = run.materialise(flow.then(Node::Piece(Piece::stage(rows.clone())), key, true))?;
            }
            let FittedSteps { chain, traces, .. } = run.steps(&last, flow.clone(), &mut training.clone())?;
            let novelty =
                if has_novelty { run.novelty(&last, &chain, &flow, training, rows.is_some())? } else { None };
            Ok::<_, sonodict_core::Error>((Head { rows, chain, novelty }, traces))
        };
        let (full, last_traces) = head(*self, None, &training)?;
        traces.extend(last_traces);

        let summary =
            TrainingSummary::of(surveys.select(train)?.matrix(), &training.require_targets()?.select(train)?);
        let bandwidths =
            Vec::from_iter(surveys.select(test)?.matrix().row(BANDWIDTH).iter().map(|hz| hz.as_f64()));
        let is_needed = |&cutoff: &f64| {
            steps.contains(&Safeguard::Bandwidth)
                && (all_heads
                    || bandwidths.iter().any(|&hz| cutoff_for(hz, summary.bandwidth_hz) == Some(cutoff)))
        };
        let cutoffs = Vec::from_iter(cutoffs_hz(summary.bandwidth_hz).filter(is_needed));
        let (mut narrow, training) = (Vec::new(), training.at_most(NARROW_CLIPS, self.ctx)?);
        let narrow_head = |(cutoff, rows): &(f64, Rows)| {
            head(Run { memo: &Memo::default(), ..*self }, Some(rows.clone()), &training)
                .map(|own| (*cutoff, own.0))
        };
        // Much of a head's fit is one thread's work, and pairs bound the memory.
        for pair in self.rows_that_survive(&input, &features, &output, train, &cutoffs)?.chunks(2) {
            for fitted in pair.par_iter().map(narrow_head).collect::<Vec<_>>() {
                narrow.push(fitted?);
            }
        }

        let chain = Chain([&features.0[..], &full.chain.0].concat());
        let safeguards = Safeguards { steps, summary, features, full, narrow };
        let answers = output.collect(test)?.map(|features| safeguards.classify(&features, &bandwidths));
        Ok((FittedPipeline { chain, traces, safeguards: Some(safeguards.into()) }, answers.transpose()?))
    }

    /// For each cutoff, the features that hardly change when a sample of the training clips loses its bands from
    /// there up. That asks nothing of the steps, so it also works for a user's own. A cutoff that leaves too few
    /// is left out, and so are all if a clip's features are not one vector.
    fn rows_that_survive(
        &self,
        input: &Flow<'a, T>,
        steps: &Chain<T>,
        features: &Flow<'a, T>,
        train: &[usize],
        cutoffs_hz: &[f64],
    ) -> Result<Vec<(f64, Rows)>> {
        const PROBES: usize = 24;
        /// The mean squared change that a feature may suffer, as a share of its variance.
        const MOST_CHANGE: f64 = 0.15;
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
        let before = features.read(&probes)?;
        if before.columns() > probes.len() {
            return Ok(Vec::new());
        }
        let typical = features.read(&sample(b"variance", 256))?;
        let deviations = Pool::default().pooling(vec![Pooling::Deviation]).forward(typical.matrix())?;
        let mut survivors = Vec::new();
        for &cutoff in cutoffs_hz {
            let cut = Node::Piece(Piece::stage(LowPass::default().cutoff_hz(cutoff)));
            let after = input.read_through(&probes, &Chain([&[cut], &steps.0[..]].concat()))?;
            if after.columns() != probes.len() {
                return Ok(Vec::new());
            }
            let changes =
                (after.matrix() - before.matrix()).map(|change| change.as_f64().powi(2)).column_mean();
            let rows = Vec::from_iter(
                (0..changes.len())
                    .filter(|&row| changes[row] < MOST_CHANGE * deviations[row].as_f64().powi(2)),
            );
            if rows.len() as f64 >= LEAST_SHARE * changes.len() as f64 {
                let kept = rows.len().min(NARROW_FEATURES >> usize::from(train.len() > NARROW_FEATURES / 2));
                survivors.push((cutoff, Rows((0..kept).map(|at| rows[at * rows.len() / kept]).collect())));
            }
            self.ctx.check_cancelled()?;
        }
        Ok(survivors)
    }

    fn novelty(
        &self,
        last: &Pipeline<T>,
        fitted: &Chain<T>,
        flow: &Flow<'a, T>,
        training: &Training,
        is_narrow: bool,
    ) -> Result<Option<Novelty>> {
        let (ctx, groups) = (self.ctx, training.require_targets()?.groups());
        let chosen = ctx.random(u64::from_le_bytes(*b"exemplar")).sample(training.labelled.len(), EXEMPLARS);
        let chosen = Vec::from_iter(chosen.into_iter().map(|at| training.labelled[at]));
        let (rows, is_vector) = flow.read(&chosen[..1]).map(|first| (first.rows(), first.columns() == 1))?;
        // The sketches of a narrow head are up to half as long.
        let (sketch, mut sketches) = (Sketch::new(rows, chosen.len() << usize::from(is_narrow)), Vec::new());
        let key = flow.key_after("mean", &[]);
        let means = flow.clone().then(Node::Piece(Piece::featurizer(Pool::default())), key, false);
        // Features that are one vector already are not stored a second time.
        let means = if is_vector { flow.clone() } else { self.materialise(means)? };
        (&Subset::new(&means, chosen.clone())? as &dyn Source<T>).for_each_batch(|_, clips| {
            sketches.extend_from_slice(sketch.of(&vectors(clips)?).as_slice());
            ctx.check_cancelled()
        })?;
        let exemplars = Exemplars::new(DMatrix::from_vec(sketch.rows(), chosen.len(), sketches));

        let (margins, shortfalls) = self.margins(last, fitted, flow, training)?;
        let one_group = chosen.iter().all(|&clip| groups[clip] == groups[chosen[0]]);
        let related = |clip: usize, other: usize| {
            training
                .originals_in(&other)
                .iter()
                .any(|&part| if one_group { part == clip } else { groups[part] == groups[clip] })
        };
        let distances = exemplars.log_distances(&exemplars.sketches, |a, b| !related(chosen[a], chosen[b]));
        let measures = |(clip, log_distance): (&usize, f64)| {
            let shortfall = if margins.is_some() { *shortfalls.get(clip)? } else { 0.0 };
            (!training.is_copy(*clip)).then_some(Measures { log_distance, shortfall })
        };
        let held_out = Vec::from_iter(chosen.iter().zip(distances).filter_map(measures));
        let clips = chosen.iter().map(|clip| training.originals_in(clip)[0]).collect();
        Ok(Novelty::new(sketch, exemplars, clips, margins, &held_out))
    }

    /// If `last` is calibrated: its margins, and each clip's shortfall under the inner fit that held it out.
    /// Calibration has made those fits already.
    fn margins(
        &self,
        last: &Pipeline<T>,
        fitted: &Chain<T>,
        flow: &Flow<'a, T>,
        training: &Training,
    ) -> Result<(Option<Margins>, BTreeMap<usize, f64>)> {
        let (mut shortfalls, targets) = (BTreeMap::new(), training.require_targets()?);
        let Some(Action::Calibrate { steps, folds }) = last.steps.first().map(|step| &step.action) else {
            return Ok((None, shortfalls));
        };
        let scores = |classifier: &Chain<T>, clips: &[usize]| {
            let applied = classifier
                .0
                .iter()
                .fold(flow.clone(), |applied, node| applied.then(node.clone(), flow.key, true));
            Ok(applied.collect(clips)?.map_or_else(|| DMatrix::zeros(1, 0), |clips| logarithms(&clips)))
        };
        let margins = |classifier: &Chain<T>, clips: &[usize]| -> Result<_> {
            let originals = Vec::from_iter(clips.iter().copied().filter(|&clip| !training.is_copy(clip)));
            Ok(Margins::new(&scores(classifier, &originals)?, targets.select(&originals)?.labels()))
        };
        for split in training.inner_folds(*folds, self.ctx)? {
            let inner = self.steps(steps, flow.clone(), &mut training.labelling(split.train.clone()))?.chain;
            let (margins, held_out) = (margins(&inner, &split.train)?, scores(&inner, &split.test)?);
            shortfalls.extend(
                split.test.into_iter().zip(columns(&held_out).map(|scores| margins.shortfall(scores))),
            );
        }
        let [classifier, _] = fitted.split_at_temperature();
        Ok((
            (shortfalls.len() >= 3).then(|| margins(&classifier, &training.labelled)).transpose()?,
            shortfalls,
        ))
    }
}
