//! Evidence for a class in each cell of a spectrogram, from one pass forward through the steps and one back.
//! `docs/methods/evidence.md` has the method.

mod rules;
#[cfg(test)]
mod tests;

use crate::chain::{Chain, Merge, Node, logarithms};
use crate::fitted::FittedPipeline;
use sonodict_core::{Axes, Clips, DMatrix, Error, Featurizer, Piece, Result, Save, Stage, check};
use sonodict_kernels::softmax_columns;
use std::sync::Arc;

/// One clip's way through a pipeline, with what each step was given and gave.
pub struct Pass {
    input: Arc<Clips>,
    steps: Vec<(Step, Arc<Clips>)>,
}

enum Step {
    /// With its number among the pieces of the whole pipeline.
    Piece(usize, Piece),
    Branch(Vec<Pass>, Merge),
    Sharpen(f64),
}

/// The stage inside a featurizer that pools one.
struct PooledStage(Arc<dyn Featurizer<f32>>);

impl PooledStage {
    /// The stage and then its pooling, so that each passes evidence back by its own rule.
    fn halves(whole: &Arc<dyn Featurizer<f32>>) -> Chain<f32> {
        let pool = whole.pooled_stage().map(|(_, pool)| Piece::featurizer(pool.clone()));
        Chain([Piece::stage(Self(whole.clone()))].into_iter().chain(pool).map(Node::Piece).collect())
    }

    fn stage(&self) -> &dyn Stage<f32> {
        self.0.pooled_stage().expect("only a featurizer that pools a stage is split").0
    }
}

impl Save for PooledStage {}

impl Stage<f32> for PooledStage {
    fn transform(&self, clips: &Clips) -> Result<Clips> {
        self.stage().transform(clips)
    }

    fn as_dictionary(&self) -> Option<&dyn sonodict_core::Dictionary<f32>> {
        self.stage().as_dictionary()
    }

    fn locate(&self, clip: &Clips, output: &Clips, evidence: &DMatrix<f32>) -> Option<DMatrix<f32>> {
        self.stage().locate(clip, output, evidence)
    }
}

/// A dictionary that encodes the spectrogram, and not the activations of another.
pub struct Dictionary {
    /// Its number among the pieces of the pipeline.
    pub piece: usize,
    /// Each is rows x frames. Value `i` of its output belongs to atom `i % atoms`.
    pub atoms: Vec<DMatrix<f32>>,
    /// Whether the atoms are patches, which cover a few bands at any frequency.
    pub are_patches: bool,
    /// The axes of what it encodes.
    pub axes: Axes,
}

/// What each atom of a dictionary does in one clip.
pub struct AtomTotals {
    /// What it adds to the log odds of a class.
    pub evidence: Vec<f32>,
    /// Its highest activation.
    pub peaks: Vec<f32>,
}

/// Sees, and may change, the evidence in the output of each piece: its number, its output and that evidence.
type Visit<'a> = &'a mut dyn FnMut(usize, &Clips, &mut DMatrix<f32>);

impl Pass {
    /// Takes one clip through `pipeline`, which ends in a classifier, and through the head for its bandwidth.
    pub fn new(pipeline: &FittedPipeline, clip: Clips) -> Result<Self> {
        pipeline.require_classifier().and(check::within("clips", clip.len(), 1..=1))?;
        let chain = pipeline.safeguards.as_ref().map(|safeguards| safeguards.chain_for(&clip));
        Self::forward(chain.as_ref().unwrap_or(&pipeline.chain), Arc::new(clip), &mut 0)
    }

    fn forward(chain: &Chain<f32>, input: Arc<Clips>, pieces: &mut usize) -> Result<Self> {
        let mut pass = Self { input, steps: Vec::new() };
        for node in &chain.0 {
            let clip = pass.output();
            let (step, output) = match node {
                Node::Piece(Piece::Featurizer(whole)) if whole.pooled_stage().is_some() => {
                    let halves = Self::forward(&PooledStage::halves(whole), clip.clone(), pieces)?;
                    let output = Clips::clone(halves.output());
                    (Step::Branch(vec![halves], Merge::Stack), output)
                }
                Node::Piece(piece) => {
                    *pieces += 1;
                    (Step::Piece(*pieces - 1, piece.clone()), node.apply(clip)?)
                }
                Node::Branch { branches, merge } => {
                    let passes = branches.iter().map(|branch| Self::forward(branch, clip.clone(), pieces));
                    let passes = passes.collect::<Result<Vec<_>>>()?;
                    let outputs = Vec::from_iter(passes.iter().map(|pass| Clips::clone(pass.output())));
                    (Step::Branch(passes, merge.clone()), merge.apply(&outputs)?)
                }
                Node::Sharpen(power) => (Step::Sharpen(*power), node.apply(clip)?),
            };
            pass.steps.push((step, Arc::new(output)));
        }
        Ok(pass)
    }

    /// What the first `steps` gave.
    fn after(&self, steps: usize) -> &Arc<Clips> {
        steps.checked_sub(1).map_or(&self.input, |last| &self.steps[last].1)
    }

    fn output(&self) -> &Arc<Clips> {
        self.after(self.steps.len())
    }

    /// The [exemplars](crate::safeguards::Safeguards::exemplars) of the `pipeline` that made this pass, from the
    /// nearest to its clip in features.
    pub fn nearest_exemplars(&self, pipeline: &FittedPipeline) -> Result<Vec<usize>> {
        let Some(safeguards) = pipeline.safeguards() else { return Ok(Vec::new()) };
        check::within("steps", safeguards.feature_steps(), 0..=self.steps.len())?;
        safeguards.nearest(&self.input, self.after(safeguards.feature_steps()))
    }

    /// Bands x frames: what each cell adds to the log odds of `class`.
    pub fn evidence(&self, class: usize) -> Result<DMatrix<f32>> {
        self.backward(self.contrast(class)?, &mut |_, _, _| {})
    }

    /// The dictionaries, in the order of the steps.
    pub fn dictionaries(&self) -> Vec<Dictionary> {
        let mut found = Vec::new();
        for (at, (step, output)) in self.steps.iter().enumerate() {
            let input = self.after(at);
            match step {
                Step::Piece(number, piece) => {
                    let patches = piece.as_dictionary().and_then(|own| own.patches());
                    let are_patches = patches.is_some();
                    let atoms = patches.or_else(|| {
                        let stacked = rules::atoms(piece, input, output)?;
                        let unstacked = |atom: &[f32]| {
                            DMatrix::from_column_slice(input.rows(), atom.len() / input.rows(), atom)
                        };
                        Some(stacked.as_slice().chunks_exact(stacked.nrows()).map(unstacked).collect())
                    });
                    found.extend(atoms.map(|atoms| Dictionary {
                        piece: *number,
                        atoms,
                        are_patches,
                        axes: input.axes().clone(),
                    }));
                }
                Step::Branch(passes, _) => found.extend(passes.iter().flat_map(Self::dictionaries)),
                Step::Sharpen(_) => {}
            }
            if !found.is_empty() {
                break;
            }
        }
        found
    }

    /// For each of `dictionaries`, what its atoms do for `class`.
    pub fn totals_of_atoms(&self, class: usize, dictionaries: &[Dictionary]) -> Result<Vec<AtomTotals>> {
        let zeros = |own: &Dictionary| vec![0.0; own.atoms.len()];
        let mut totals = Vec::from_iter(
            dictionaries.iter().map(|own| AtomTotals { evidence: zeros(own), peaks: zeros(own) }),
        );
        self.backward(self.contrast(class)?, &mut |piece, output, evidence| {
            let Some(at) = dictionaries.iter().position(|own| own.piece == piece) else { return };
            let (totals, count) = (&mut totals[at], dictionaries[at].atoms.len());
            for (activations, own) in
                output.as_slice().chunks_exact(count).zip(evidence.as_slice().chunks_exact(count))
            {
                totals.evidence.iter_mut().zip(own).for_each(|(total, own)| *total += own);
                totals.peaks.iter_mut().zip(activations).for_each(|(peak, &own)| *peak = peak.max(own));
            }
            // The steps before a dictionary have nothing to add.
            evidence.fill(0.0);
        })?;
        Ok(totals)
    }

    /// Bands x frames: the cells behind the highest activation of one atom. They add up to one at most.
    pub fn cells_of_peak(&self, dictionary: &Dictionary, atom: usize) -> Result<DMatrix<f32>> {
        self.backward(DMatrix::zeros(self.output().rows(), 1), &mut |piece, output, evidence| {
            let own =
                (atom..evidence.len()).step_by(dictionary.atoms.len()).filter(|_| piece == dictionary.piece);
            if let Some(peak) = own.max_by(|&a, &b| output.as_slice()[a].total_cmp(&output.as_slice()[b])) {
                evidence[peak] = 1.0;
            }
        })
    }

    /// The gradient of the log odds of `class` in the log probabilities. It is 1 for the class, and for each rival
    /// minus its share of the rivals' probability.
    fn contrast(&self, class: usize) -> Result<DMatrix<f32>> {
        let scores = logarithms(self.output());
        check::within("class", class, 0..=scores.nrows() - 1)?;
        if scores.nrows() == 1 {
            return Ok(DMatrix::zeros(1, 1));
        }
        Ok(softmax_columns(scores.remove_row(class))
            .map_err(Error::numerical)?
            .map(|share| -share as f32)
            .insert_row(class, 1.0))
    }

    /// The evidence in the input, from that in the output. For probabilities, it is a weight for each logarithm.
    fn backward(&self, mut evidence: DMatrix<f32>, visit: Visit) -> Result<DMatrix<f32>> {
        for (at, (step, output)) in self.steps.iter().enumerate().rev() {
            let input = self.after(at);
            evidence = match step {
                Step::Piece(number, piece) => {
                    visit(*number, output, &mut evidence);
                    rules::locate(piece, input, output, evidence)?
                }
                Step::Branch(passes, merge) => {
                    let (mut sum, mut first) = (DMatrix::zeros(input.rows(), input.columns()), 0);
                    for (branch, pass) in passes.iter().enumerate() {
                        let rows = pass.output().rows();
                        let own = match merge {
                            Merge::Stack => evidence.rows(first, rows).into_owned(),
                            Merge::Fuse { weights, .. } => {
                                &evidence * (weights[branch] / weights.iter().sum::<f64>()) as f32
                            }
                        };
                        sum += pass.backward(own, visit)?;
                        first += rows;
                    }
                    sum
                }
                Step::Sharpen(power) => evidence * *power as f32,
            };
        }
        // Only values near the limits of a float overflow, and then there is no evidence to speak of.
        evidence.as_mut_slice().iter_mut().filter(|value| !value.is_finite()).for_each(|value| *value = 0.0);
        Ok(evidence)
    }
}
