//! Fitting a pipeline on one side of a split.

use crate::conditions::Noises;
use crate::fitted::{FittedPipeline, Merge, Node, StepTrace};
use crate::flow::{Flow, Memo};
use crate::steps::{Action, Pipeline};
use crate::{calibrate, folds};
use sonodict_core::{Context, DMatrix, Error, Labelled, Real, Result, Source, Split, Subset, Targets};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Fits pipelines on splits of one source, and shares between them whatever no training clip decides.
pub struct Session<'a, T> {
    pub(crate) data: &'a dyn Source<T>,
    pub(crate) shared: Memo<'a, T>,
    pub(crate) ctx: &'a Context,
    noises: Noises,
}

/// The clips that steps may learn from.
#[derive(Clone)]
pub(crate) struct Training {
    /// For steps that use no labels.
    unlabelled: Vec<usize>,
    /// For steps that do. During calibration this leaves out an inner fold.
    pub(crate) labelled: Vec<usize>,
    /// Of every clip in the flow. Only those of the two lists above are ever shown to a step.
    targets: Option<Targets>,
    /// For each copy that augmentation has added, the originals that went into it.
    ingredients: BTreeMap<usize, Vec<usize>>,
}

impl<'a, T: Real> Session<'a, T> {
    /// A session on `data`.
    pub fn new(data: &'a dyn Source<T>, ctx: &'a Context) -> Self {
        Self { data, shared: Memo::default(), ctx, noises: Noises::default() }
    }

    /// Gives augmentation its noises.
    pub fn with_noises(self, noises: Noises) -> Self {
        Self { noises, ..self }
    }

    /// Does the work that all splits share, so that splits which run side by side do not each do it.
    pub fn prepare(&self, pipeline: &Pipeline<T>) -> Result<()> {
        pipeline.check()?;
        self.prepare_from(pipeline, Flow::start(self.data))
    }

    fn prepare_from(&self, pipeline: &Pipeline<T>, mut flow: Flow<'a, T>) -> Result<()> {
        for step in &pipeline.steps {
            let key = flow.key_after(&step.identity, &[]);
            match &step.action {
                Action::Apply(piece) => flow = flow.then(Node::Piece(piece.clone()), key, false),
                Action::Calibrate { steps, .. } => return self.prepare_from(steps, flow),
                Action::Branch { branches, .. } => {
                    let flow = flow.materialise(&self.shared, self.ctx)?;
                    return branches.iter().try_for_each(|branch| self.prepare_from(branch, flow.clone()));
                }
                Action::Learn { .. } | Action::Augment(_) => {
                    return flow.materialise(&self.shared, self.ctx).map(drop);
                }
            }
        }
        Ok(())
    }

    /// Fits `pipeline` on the clips `train`, and gives its output for the clips `test`. `memo` holds
    /// what depends on `train`, for other pipelines on the same split.
    pub fn fit(
        &self,
        pipeline: &Pipeline<T>,
        train: &[usize],
        test: &[usize],
        memo: &Memo<'a, T>,
    ) -> Result<(FittedPipeline<T>, DMatrix<T>)> {
        let mut training = self.training(pipeline, train)?;
        let (fitted, flow) =
            Run { session: self, memo }.steps(pipeline, Flow::start(self.data), &mut training)?;
        let output =
            flow.collect(test, self.ctx)?.map_or_else(|| DMatrix::zeros(0, 0), |clips| clips.into_matrix());
        Ok((fitted, output))
    }

    pub(crate) fn training(&self, pipeline: &Pipeline<T>, train: &[usize]) -> Result<Training> {
        pipeline.check()?;
        if train.is_empty() {
            return Err(Error::data("there are no clips to train on", "give at least one"));
        }
        let targets = self.data.targets().cloned();
        Ok(Training {
            unlabelled: train.to_vec(),
            labelled: train.to_vec(),
            targets,
            ingredients: BTreeMap::new(),
        })
    }
}

pub(crate) struct Run<'r, 'a, T> {
    pub(crate) session: &'r Session<'a, T>,
    pub(crate) memo: &'r Memo<'a, T>,
}

impl<'a, T: Real> Run<'_, 'a, T> {
    pub(crate) fn materialise(&self, flow: Flow<'a, T>) -> Result<Flow<'a, T>> {
        let memo = self.memo_of(&flow);
        flow.materialise(memo, self.session.ctx)
    }

    fn memo_of(&self, flow: &Flow<'a, T>) -> &Memo<'a, T> {
        if flow.fitted { self.memo } else { &self.session.shared }
    }

    pub(crate) fn steps(
        &self,
        pipeline: &Pipeline<T>,
        mut flow: Flow<'a, T>,
        training: &mut Training,
    ) -> Result<(FittedPipeline<T>, Flow<'a, T>)> {
        let (mut fitted, ctx) = (FittedPipeline::of(Vec::new()), self.session.ctx);
        for step in &pipeline.steps {
            match &step.action {
                Action::Apply(piece) => {
                    let key = flow.key_after(&step.identity, &[]);
                    fitted.nodes.push(Node::Piece(piece.clone()));
                    flow = flow.then(Node::Piece(piece.clone()), key, false);
                }
                Action::Learn { name, uses_labels, fit } => {
                    let clips = if *uses_labels { &training.labelled } else { &training.unlabelled };
                    let key = flow.key_after(&step.identity, clips);
                    flow = self.materialise(flow)?;
                    let piece = self.memo.piece(key, || match training.targets.clone() {
                        Some(all) => {
                            fit(&Subset::new(&Labelled::new(flow.clone(), all)?, clips.clone())?, ctx)
                        }
                        None => fit(&Subset::new(&flow, clips.clone())?, ctx),
                    })?;
                    if !piece.trace.objective.is_empty() {
                        fitted.traces.push(StepTrace { step: name.clone(), trace: piece.trace });
                    }
                    fitted.nodes.push(Node::Piece(piece.model.clone()));
                    flow = flow.then(Node::Piece(piece.model), key, true);
                }
                Action::Branch { branches, merge } => {
                    let input = self.materialise(flow)?;
                    let (mut parts, mut outputs, mut keys) = (Vec::new(), Vec::new(), format!("{merge:?}"));
                    for branch in branches {
                        let (mut part, output) = self.steps(branch, input.clone(), &mut training.clone())?;
                        if let Merge::Fuse { .. } = merge {
                            part.require_classifier()?;
                        }
                        fitted.traces.append(&mut part.traces);
                        keys += &output.key.to_hex();
                        parts.push(part);
                        // Features are reread by the learners to come; probabilities are wanted for few clips.
                        let memo = self.memo_of(&output);
                        outputs.push(match merge {
                            Merge::Stack => output.materialise_unless_rescaled(memo, ctx)?,
                            Merge::Fuse { .. } => output,
                        });
                    }
                    fitted.nodes.push(Node::Branch { branches: parts, merge: merge.clone() });
                    flow = Flow::merged(outputs, merge.clone(), input.len(), input.key_after(&keys, &[]));
                }
                Action::Calibrate { steps, folds } => {
                    let (mut inner, output) = self.steps(steps, flow.clone(), &mut training.clone())?;
                    inner.require_classifier()?;
                    let sharpen = Node::Sharpen(self.power(steps, &flow, training, *folds)?);
                    fitted.traces.append(&mut inner.traces);
                    fitted.nodes.extend(inner.nodes.into_iter().chain([sharpen.clone()]));
                    let key = output.key_after(&step.identity, &training.labelled);
                    // A merge of one branch drops any augmented copies that the inner steps added.
                    flow = Flow::merged(vec![output.then(sharpen, key, true)], Merge::Stack, flow.len(), key);
                }
                Action::Augment(augment) => {
                    let key = flow.key_after(&step.identity, &training.labelled);
                    let (originals, targets) = (flow.len(), training.require_targets()?);
                    let (larger, targets) = augment.extend(
                        self.materialise(flow)?,
                        targets,
                        &training.labelled,
                        &self.session.noises,
                        ctx,
                    )?;
                    for (copy, parents) in (originals..).zip(larger.parents()) {
                        let ingredients = parents
                            .iter()
                            .flat_map(|parent| training.originals_in(parent))
                            .copied()
                            .collect();
                        training.ingredients.insert(copy, ingredients);
                    }
                    flow = Flow::from_computed(Arc::new(larger), key);
                    training.unlabelled.extend(originals..flow.len());
                    training.labelled.extend(originals..flow.len());
                    training.targets = Some(targets);
                }
            }
        }
        Ok((fitted, flow))
    }

    /// The power that calibrates `steps`, from their probabilities for groups that they were not fitted on.
    fn power(
        &self,
        steps: &Pipeline<T>,
        input: &Flow<'a, T>,
        training: &Training,
        folds: usize,
    ) -> Result<f64> {
        let (targets, ctx) = (training.require_targets()?, self.session.ctx);
        let mut held_out = calibrate::HeldOut::default();
        for split in training.inner_folds(folds, ctx)? {
            let counts = targets.select(&split.train)?.counts();
            let mut inner = training.labelling(split.train);
            let test: Vec<usize> =
                split.test.into_iter().filter(|&clip| counts[targets.labels()[clip]] > 0).collect();
            if let Some(probabilities) =
                self.steps(steps, input.clone(), &mut inner)?.1.collect(&test, ctx)?
            {
                held_out.add(&probabilities, targets.select(&test)?.labels());
            }
        }
        held_out.power()
    }
}

impl Training {
    /// The same clips, of which only `labelled` may be seen with their labels.
    pub(crate) fn labelling(&self, labelled: Vec<usize>) -> Self {
        Self { labelled, ..self.clone() }
    }

    pub(crate) fn is_copy(&self, clip: usize) -> bool {
        self.ingredients.contains_key(&clip)
    }

    pub(crate) fn originals_in<'s>(&'s self, clip: &'s usize) -> &'s [usize] {
        self.ingredients.get(clip).map_or(std::slice::from_ref(clip), Vec::as_slice)
    }

    /// The same clips, with only a sample of each class labelled if the originals are more than `most`.
    pub(crate) fn at_most(&self, most: usize, ctx: &Context) -> Result<Self> {
        const LEAST_A_CLASS: usize = 16;
        let (targets, all) = (self.require_targets()?, Split::new("", self.labelled.clone(), Vec::new()));
        if self.labelled.iter().filter(|&&clip| !self.is_copy(clip)).count() <= most {
            return Ok(self.clone());
        }
        Ok(self.labelling(
            folds::thinned(&all, targets, (most / targets.classes()).max(LEAST_A_CLASS), ctx).train,
        ))
    }

    /// Folds of the labelled originals, until enough are held out. A copy is never tested, and trains only if nothing held out went into it.
    pub(crate) fn inner_folds(&self, folds: usize, ctx: &Context) -> Result<Vec<Split>> {
        /// They only fix a temperature and the scale of novelty.
        const ENOUGH: usize = 1200;
        let (copies, originals): (Vec<usize>, Vec<usize>) =
            self.labelled.iter().partition(|&&clip| self.is_copy(clip));
        let mut splits = folds::inner(self.require_targets()?, &originals, folds, ctx)?;
        let mut held_out = 0;
        splits.retain(|split| {
            held_out += split.test.len();
            held_out - split.test.len() < ENOUGH
        });
        for split in &mut splits {
            let held_out = BTreeSet::from_iter(&split.test);
            split.train.extend(
                copies
                    .iter()
                    .filter(|copy| self.originals_in(copy).iter().all(|clip| !held_out.contains(clip))),
            );
        }
        Ok(splits)
    }

    pub(crate) fn require_targets(&self) -> Result<&Targets> {
        let remedy = "wrap them in `Labelled` to calibrate or augment";
        self.targets.as_ref().ok_or_else(|| Error::data("the clips have no labels", remedy))
    }
}
