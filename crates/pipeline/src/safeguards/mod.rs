//! What keeps a model from a confident wrong answer on input unlike its training clips: the levels that were
//! usual, a classifier for each narrower bandwidth, and novelty. `docs/methods/safeguards.md` has the method.

mod fit;
mod novelty;
pub mod survey;

pub use fit::{Guarded, Heads};
pub use novelty::HIGHEST_NOVELTY;

use crate::attribution::Pass;
use crate::fitted::{FittedPipeline, Node, logarithms};
use novelty::Novelty;
use sonodict_core::{Clips, DMatrix, Featurizer, Piece, Pool, Registry, Result, Save, Stage, State, check};
use std::borrow::Cow;
use std::ops::Range;
use survey::{Usual, clip_bandwidth_hz, window_bandwidth_hz};

const KIND: &str = "safeguards";

/// The safeguards of one fitted pipeline, whose last step is its head and whose other steps give features.
pub struct Safeguards {
    /// What was usual among the training clips.
    pub usual: Usual,
    features: FittedPipeline,
    full: Head,
    /// Heads for narrower input, each with the frequency up to which it needs bands.
    narrow: Vec<(f64, Head)>,
}

struct Head {
    /// The features that it takes, if not all.
    rows: Option<Rows>,
    steps: FittedPipeline,
    novelty: Option<Novelty>,
}

/// Keeps some rows.
#[derive(Clone)]
struct Rows(Vec<usize>);

impl Save for Rows {}

impl Stage<f32> for Rows {
    fn transform(&self, clips: &Clips) -> Result<Clips> {
        check::rows(
            clips.rows(),
            clips.rows().max(self.0.iter().max().map_or(0, |last| last.saturating_add(1))),
        )?;
        let mut kept = Vec::with_capacity(self.0.len() * clips.columns());
        for column in clips.as_slice().chunks_exact(clips.rows()) {
            kept.extend(self.0.iter().map(|&row| column[row]));
        }
        clips.with_columns(DMatrix::from_vec(self.0.len(), clips.columns(), kept))
    }

    fn locate(&self, clip: &Clips, _: &Clips, evidence: &DMatrix<f32>) -> Option<DMatrix<f32>> {
        let mut located = DMatrix::zeros(clip.rows(), clip.columns());
        for (column, own) in columns(evidence).enumerate() {
            self.0.iter().zip(own).for_each(|(&row, own)| located[(row, column)] += own);
        }
        Some(located)
    }
}

/// What a model says of some clips.
pub struct Verdicts {
    /// Classes x clips.
    pub probabilities: DMatrix<f32>,
    /// Each clip's novelty, if the model can tell.
    pub novelty: Option<Vec<f32>>,
}

fn columns<V: sonodict_core::Real>(matrix: &DMatrix<V>) -> std::slice::ChunksExact<'_, V> {
    matrix.as_slice().chunks_exact(matrix.nrows())
}

/// The mean column of each clip, one after another.
fn vectors(features: &Clips) -> Result<Cow<'_, [f32]>> {
    if features.columns() == features.len() {
        return Ok(Cow::Borrowed(features.as_slice()));
    }
    Ok(Cow::Owned(Pool::default().features(features)?.data.into()))
}

/// Whether a recording lacks bands that are usual. A little off the top changes too few features to matter.
pub fn is_narrow(bandwidth_hz: f64, usual_hz: f64) -> bool {
    bandwidth_hz < 0.8 * usual_hz
}

/// The frequencies that narrow heads reach, highest first. They are half an octave apart, and lie just under
/// the Nyquist frequencies of the common sample rates.
fn cutoffs_hz(usual: &Usual) -> impl Iterator<Item = f64> {
    let grid = (-16..=16).rev().map(|step| (3600.0 * (f64::from(step) / 2.0).exp2()).round());
    grid.filter(|&cutoff| is_narrow(cutoff, usual.bandwidth_hz)).take(6)
}

/// The cutoff whose head suits a recording, if it is narrow.
fn cutoff_for(bandwidth_hz: f64, usual: &Usual) -> Option<f64> {
    let suitable = cutoffs_hz(usual).find(|&cutoff| cutoff <= bandwidth_hz).or(cutoffs_hz(usual).last());
    suitable.filter(|_| is_narrow(bandwidth_hz, usual.bandwidth_hz))
}

impl Safeguards {
    /// The frequencies up to which the narrow heads need bands, highest first.
    pub fn cutoffs_hz(&self) -> Vec<f64> {
        self.narrow.iter().map(|head| head.0).collect()
    }

    /// Whether there is a head made for a narrow recording of this bandwidth.
    pub fn adapts_to(&self, bandwidth_hz: f64) -> bool {
        self.narrow_head(bandwidth_hz).is_some()
    }

    /// Whether verdicts have a novelty.
    pub fn has_novelty(&self) -> bool {
        self.full.novelty.is_some()
    }

    /// The verdicts on some `windows` of a clip, as [`FittedPipeline::transform_windows`] takes them.
    pub fn classify(&self, clip: &Clips, windows: &[Range<usize>]) -> Result<Verdicts> {
        let bandwidths =
            Vec::from_iter(windows.iter().map(|window| window_bandwidth_hz(clip, window.clone())));
        self.classify_features(&self.features.transform_windows(clip, windows)?, &bandwidths)
    }

    /// The steps that classify `window`, with the head for its bandwidth.
    pub fn pipeline_for(&self, window: &Clips) -> FittedPipeline {
        let head = self.narrow_head(clip_bandwidth_hz(window, 0)).unwrap_or(&self.full);
        let rows = head.rows.clone().map(|rows| Node::Piece(Piece::stage(rows)));
        FittedPipeline::of(
            self.features.nodes.iter().cloned().chain(rows).chain(head.steps.nodes.clone()).collect(),
        )
    }

    /// The training clips that have a sketch. An altered copy stands for its original.
    pub fn exemplars(&self) -> &[usize] {
        self.full.novelty.as_ref().map_or(&[], |novelty| &novelty.clips)
    }

    /// The [`exemplars`](Self::exemplars), from the nearest in features to a window that took `pass` through
    /// [`pipeline_for`](Self::pipeline_for).
    pub fn nearest(&self, pass: &Pass) -> Result<Vec<usize>> {
        let head = self.narrow_head(clip_bandwidth_hz(pass.after(0), 0)).unwrap_or(&self.full);
        let features = pass.after(self.features.nodes.len() + usize::from(head.rows.is_some()));
        let vector = Pool::default().features(features)?;
        Ok(head.novelty.as_ref().map_or_else(Vec::new, |novelty| novelty.nearest(vector.as_slice())))
    }

    fn narrow_head(&self, bandwidth_hz: f64) -> Option<&Head> {
        let cutoff = cutoff_for(bandwidth_hz, &self.usual)?;
        self.narrow.iter().find(|head| head.0 == cutoff).map(|head| &head.1)
    }

    fn classify_features(&self, features: &Clips, bandwidths_hz: &[f64]) -> Result<Verdicts> {
        let mut verdicts = self.full.classify(features)?;
        for (clip, &bandwidth_hz) in bandwidths_hz.iter().enumerate() {
            let Some(head) = self.narrow_head(bandwidth_hz) else { continue };
            let own = head.classify(&features.select(&[clip])?)?;
            check::rows(own.probabilities.nrows(), verdicts.probabilities.nrows())?;
            verdicts.probabilities.set_column(clip, &own.probabilities.column(0));
            if let (Some(all), Some(own)) = (&mut verdicts.novelty, own.novelty) {
                all[clip] = own[0];
            }
        }
        Ok(verdicts)
    }

    /// The state, which leaves out what the pipeline's own has.
    pub fn save(&self) -> Result<State> {
        let head = |cutoff_hz: Option<f64>, head: &Head| {
            let mut state = State::new("head").with("cutoff-hz", &cutoff_hz);
            if let Some(rows) = &head.rows {
                state = state.with_indices("rows", &rows.0).with_part(head.steps.save()?);
            }
            state.parts.extend(head.novelty.as_ref().map(Novelty::save));
            Ok(state)
        };
        let mut state =
            State::new(KIND).with("usual", &self.usual).with("feature-steps", &self.features.nodes.len());
        let narrow = self.narrow.iter().map(|(cutoff, own)| head(Some(*cutoff), own));
        state.parts = std::iter::once(head(None, &self.full)).chain(narrow).collect::<Result<_>>()?;
        Ok(state)
    }

    /// The safeguards of `pipeline` from their state.
    pub fn restore(state: &State, pipeline: &FittedPipeline, registry: &Registry) -> Result<Self> {
        let split: usize = state.get("feature-steps")?;
        state.check_shapes(state.kind == KIND && split < pipeline.nodes.len())?;
        let [features, steps] = [&pipeline.nodes[..split], &pipeline.nodes[split..]]
            .map(|nodes| FittedPipeline::of(nodes.to_vec()));
        let novelty = |head: &State, part: usize| head.parts.get(part).map(Novelty::restore).transpose();
        let narrow = |head: &State| {
            let (rows, steps) =
                (Some(Rows(head.indices("rows")?)), FittedPipeline::restore(head.part(0)?, registry)?);
            steps.require_classifier().map_err(|why| head.damaged(why))?;
            Ok((head.get("cutoff-hz")?, Head { rows, steps, novelty: novelty(head, 1)? }))
        };
        let full = Head { rows: None, steps, novelty: novelty(state.part(0)?, 0)? };
        let narrow = state.parts[1..].iter().map(narrow).collect::<Result<_>>()?;
        Ok(Self { usual: state.get("usual")?, features, full, narrow })
    }
}

impl Head {
    /// The steps up to the temperature, and the temperature if there is one. Margins are read between them,
    /// where probabilities have not yet been driven to zero.
    fn around_temperature(steps: &FittedPipeline) -> [FittedPipeline; 2] {
        let split = steps.nodes.len() - usize::from(matches!(steps.nodes.last(), Some(Node::Sharpen(_))));
        [&steps.nodes[..split], &steps.nodes[split..]].map(|nodes| FittedPipeline::of(nodes.to_vec()))
    }

    fn classify(&self, features: &Clips) -> Result<Verdicts> {
        let kept = self.rows.as_ref().map(|rows| rows.transform(features)).transpose()?;
        let (features, [classifier, temperature]) =
            (kept.as_ref().unwrap_or(features), Self::around_temperature(&self.steps));
        let raw = classifier.transform(features)?;
        let mut probabilities = temperature.transform(&raw)?.into_matrix();
        let Some(novelty) = &self.novelty else { return Ok(Verdicts { probabilities, novelty: None }) };
        let (vectors, scores) = (vectors(features)?, logarithms(&raw));
        let novelty = Vec::from_iter(
            vectors
                .chunks_exact(features.rows())
                .zip(columns(&scores))
                .map(|(vector, scores)| novelty.of(vector, scores)),
        );
        for (column, &novelty) in probabilities.as_mut_slice().chunks_exact_mut(raw.rows()).zip(&novelty) {
            let (trust, chance) = (trust(novelty), (column.len() as f32).recip());
            column
                .iter_mut()
                .for_each(|probability| *probability = trust * *probability + (1.0 - trust) * chance);
        }
        Ok(Verdicts { probabilities, novelty: Some(novelty) })
    }
}

/// The weight of the classifier's probabilities against chance. Some is always left, so no label changes.
fn trust(novelty: f32) -> f32 {
    const HALVED_AT: f32 = 1.2;
    (1.0 + (novelty / HALVED_AT).powi(8)).recip().max(0.01)
}
