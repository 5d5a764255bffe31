//! Fitting steps one after another on one side of a split.

use crate::calibrate::HeldOut;
use crate::chain::{Chain, Merge, Node};
use crate::conditions::Noises;
use crate::fitted::StepTrace;
use crate::flow::{Flow, Memo};
use crate::steps::{Action, Pipeline};
use crate::training::Training;
use sonodict_core::{Context, Labelled, Real, Result, Source, Subset};
use std::sync::Arc;

/// What fitting needs beside the steps and their input.
#[derive(Clone, Copy)]
pub(crate) struct Run<'r, 'a, T> {
    /// For results that no training clip decides, which all splits share.
    pub shared: &'r Memo<'a, T>,
    /// For those of this split.
    pub memo: &'r Memo<'a, T>,
    pub noises: &'r Noises,
    pub ctx: &'a Context,
}

/// Steps after fitting.
pub(crate) struct FittedSteps<'a, T> {
    pub chain: Chain<T>,
    pub traces: Vec<StepTrace>,
    /// What they give for every clip.
    pub output: Flow<'a, T>,
}

impl<'a, T: Real> Run<'_, 'a, T> {
    pub(crate) fn materialise(&self, flow: Flow<'a, T>) -> Result<Flow<'a, T>> {
        self.materialise_within(flow, self.ctx.memory_bytes())
    }

    fn materialise_within(&self, flow: Flow<'a, T>, most_bytes: usize) -> Result<Flow<'a, T>> {
        let memo = if flow.fitted { self.memo } else { self.shared };
        flow.materialise(memo, most_bytes)
    }

    /// Applies the steps before the first learner, so that splits which run side by side do not each do it.
    pub(crate) fn prepare(&self, pipeline: &Pipeline<T>, mut flow: Flow<'a, T>) -> Result<()> {
        for step in &pipeline.steps {
            let key = flow.key_after(&step.identity, &[]);
            match &step.action {
                Action::Apply(piece) => flow = flow.then(Node::Piece(piece.clone()), key, false),
                Action::Calibrate { steps, .. } => return self.prepare(steps, flow),
                Action::Branch { branches, .. } => {
                    let flow = self.materialise(flow)?;
                    return branches.iter().try_for_each(|branch| self.prepare(branch, flow.clone()));
                }
                Action::Learn { .. } | Action::Augment(_) => return self.materialise(flow).map(drop),
                Action::Safeguard(_) => {}
            }
        }
        Ok(())
    }

    /// Fits all steps but the safeguards. `training` gains the copies that augmentation adds.
    pub(crate) fn steps(
        &self,
        pipeline: &Pipeline<T>,
        mut flow: Flow<'a, T>,
        training: &mut Training,
    ) -> Result<FittedSteps<'a, T>> {
        let (mut nodes, mut traces, ctx) = (Vec::new(), Vec::new(), self.ctx);
        for step in &pipeline.steps {
            match &step.action {
                Action::Apply(piece) => {
                    let key = flow.key_after(&step.identity, &[]);
                    nodes.push(Node::Piece(piece.clone()));
                    flow = flow.then(Node::Piece(piece.clone()), key, false);
                }
                Action::Learn { name, uses_labels, fit, .. } => {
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
                        traces.push(StepTrace { step: name.clone(), trace: piece.trace });
                    }
                    nodes.push(Node::Piece(piece.model.clone()));
                    flow = flow.then(Node::Piece(piece.model), key, true);
                }
                Action::Branch { branches, merge } => {
                    let input = self.materialise(flow)?;
                    let (mut parts, mut outputs, mut keys) = (Vec::new(), Vec::new(), format!("{merge:?}"));
                    for branch in branches {
                        let part = self.steps(branch, input.clone(), &mut training.clone())?;
                        traces.extend(part.traces);
                        keys += &part.output.key.to_hex();
                        parts.push(part.chain);
                        outputs.push(match merge {
                            // The stack is stored too, so a large branch that only rescales is not kept twice.
                            Merge::Stack => self.materialise_within(part.output, ctx.memory_bytes() / 8)?,
                            // Probabilities are wanted for few clips.
                            Merge::Fuse { .. } => part.output,
                        });
                    }
                    nodes.push(Node::Branch { branches: parts, merge: merge.clone() });
                    flow = Flow::merged(outputs, merge.clone(), input.len(), input.key_after(&keys, &[]));
                }
                Action::Calibrate { steps, folds } => {
                    let FittedSteps { chain, traces: inner, output } =
                        self.steps(steps, flow.clone(), &mut training.clone())?;
                    let sharpen = Node::Sharpen(self.power(steps, &flow, training, *folds)?);
                    traces.extend(inner);
                    nodes.extend(chain.0.into_iter().chain([sharpen.clone()]));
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
                        self.noises,
                        ctx,
                    )?;
                    training.add_copies(originals, larger.parents(), targets);
                    flow = Flow::from_computed(Arc::new(larger), key, ctx);
                }
                Action::Safeguard(_) => {}
            }
        }
        Ok(FittedSteps { chain: Chain(nodes), traces, output: flow })
    }

    /// The power that calibrates `steps`, from their probabilities for groups that they were not fitted on.
    fn power(
        &self,
        steps: &Pipeline<T>,
        input: &Flow<'a, T>,
        training: &Training,
        folds: usize,
    ) -> Result<f64> {
        let (targets, ctx) = (training.require_targets()?, self.ctx);
        let mut held_out = HeldOut::default();
        for split in training.inner_folds(folds, ctx)? {
            let counts = targets.select(&split.train)?.counts();
            let mut inner = training.labelling(split.train);
            let test: Vec<usize> =
                split.test.into_iter().filter(|&clip| counts[targets.labels()[clip]] > 0).collect();
            if let Some(probabilities) =
                self.steps(steps, input.clone(), &mut inner)?.output.collect(&test)?
            {
                held_out.add(&probabilities, targets.select(&test)?.labels());
            }
        }
        held_out.power()
    }
}
