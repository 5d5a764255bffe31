//! Applying fitted steps.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sonodict_core::{
    Axes, Clips, DMatrix, Error, Featurizer, Piece, Pool, Real, Result, Stage, Trace, check,
};
use sonodict_kernels::softmax_columns;
use std::ops::Range;
use std::sync::Arc;

/// How [`Pipeline::fuse`](crate::Pipeline::fuse) combines probabilities.
///
/// ```
/// assert_eq!(sonodict_pipeline::Fusion::default(), sonodict_pipeline::Fusion::Product);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Fusion {
    /// The weighted geometric mean, normalised: a class needs the support of every branch.
    #[default]
    Product,
    /// The weighted arithmetic mean: one sure branch can carry a class.
    Mean,
}

/// The training record of one step of a pipeline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StepTrace {
    /// The step's kind.
    pub step: String,
    /// How its objective fell.
    #[serde(flatten)]
    pub trace: Trace,
}

/// How the outputs of branches become one.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Merge {
    Stack,
    Fuse { fusion: Fusion, weights: Vec<f64> },
}

#[derive(Clone)]
pub(crate) enum Node<T> {
    Piece(Piece<T>),
    Branch {
        branches: Vec<FittedPipeline<T>>,
        merge: Merge,
    },
    /// Raises probabilities to this power, the inverse of a temperature.
    Sharpen(f64),
}

/// A [`Pipeline`](crate::Pipeline) after fitting. As a [`Stage`] it gives the output of its last step.
///
/// ```
/// use sonodict_core::{Context, Fit, Pool, conformance};
/// use sonodict_linear::Logistic;
/// use sonodict_pipeline::Pipeline;
///
/// let data = conformance::sample::<f64>(8, 12, 3);
/// let pipeline = Pipeline::new().featurizer(Pool::default()).classifier(Logistic::default());
/// let fitted = pipeline.fit(&data, &Context::default())?.model;
/// assert_eq!(fitted.probabilities(data.clips())?.shape(), (3, 12));
/// assert_eq!(fitted.traces()[0].step, "Logistic");
/// # Ok::<(), sonodict_core::Error>(())
/// ```
#[derive(Clone)]
pub struct FittedPipeline<T = f32> {
    pub(crate) nodes: Vec<Node<T>>,
    pub(crate) traces: Vec<StepTrace>,
}

impl<T: Real> FittedPipeline<T> {
    pub(crate) fn of(nodes: Vec<Node<T>>) -> Self {
        Self { nodes, traces: Vec::new() }
    }

    /// Classes x clips.
    pub fn probabilities(&self, clips: &Clips<T>) -> Result<DMatrix<T>> {
        self.require_classifier()?;
        Ok(self.transform(clips)?.into_matrix())
    }

    /// The most probable class of each clip.
    pub fn predict(&self, clips: &Clips<T>) -> Result<Vec<usize>> {
        let probabilities = self.probabilities(clips)?;
        Ok(probabilities.as_slice().chunks(probabilities.nrows()).map(most_probable).collect())
    }

    /// The training record of each iterative step, in the order of fitting.
    pub fn traces(&self) -> &[StepTrace] {
        &self.traces
    }

    #[doc(hidden)]
    pub fn require_classifier(&self) -> Result<()> {
        match self.nodes.last() {
            Some(Node::Piece(Piece::Classifier(_)) | Node::Sharpen(_)) => Ok(()),
            Some(Node::Branch { merge: Merge::Fuse { .. }, .. }) => Ok(()),
            _ => {
                Err(Error::setting("steps", "they do not end in a classifier", "add one, such as `logistic`"))
            }
        }
    }

    /// The steps before the classifiers, ending in one vector a clip.
    fn up_to_classifiers(&self) -> Self {
        let mut nodes = Vec::new();
        for node in &self.nodes {
            match node {
                Node::Piece(Piece::Classifier(_)) | Node::Sharpen(_) => break,
                Node::Branch { branches, merge: Merge::Fuse { .. } } => {
                    let branches = branches.iter().map(Self::up_to_classifiers).collect();
                    nodes.push(Node::Branch { branches, merge: Merge::Stack });
                    break;
                }
                other => nodes.push(other.clone()),
            }
        }
        nodes.push(Node::Piece(Piece::Featurizer(Arc::new(Pool::default()))));
        Self::of(nodes)
    }

    /// How many clips like these go through the steps together.
    pub(crate) fn group_size(&self, clips: &Clips<T>) -> usize {
        let local = self.nodes.iter().take_while(|node| node.is_local()).count();
        let then_pools = matches!(self.nodes.get(local), None | Some(Node::Piece(Piece::Featurizer(_))));
        let values: usize = if clips.columns() == clips.len() {
            // Vectors are past their widest, and a classifier's weights serve many at once.
            1 << 18
        } else if local > 0 && then_pools {
            // Local stages gain nothing from more columns, as a solver does.
            1 << 14
        } else {
            1 << 16
        };
        (values / (clips.as_slice().len() / clips.len().max(1)).max(1)).max(1)
    }

    /// Takes all of `clips` through one step after another.
    pub(crate) fn apply(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        let Some((first, rest)) = self.nodes.split_first() else { return Ok(clips.clone()) };
        rest.iter().try_fold(first.apply(clips)?, |clips, node| node.apply(&clips))
    }

    /// The output for each of `windows`, which are ranges of the columns of one `clip` and share its peak.
    /// The first steps take the clip once, as far as they are [local](Stage::receptive_field).
    #[doc(hidden)]
    pub fn transform_windows(&self, clip: &Clips<T>, windows: &[Range<usize>]) -> Result<Clips<T>> {
        let rest = Self::of(self.nodes.iter().skip(1).cloned().collect());
        match self.nodes.first() {
            Some(Node::Piece(Piece::Stage(stage))) if stage.receptive_field().is_some() => {
                let output = stage.transform(clip)?;
                rest.transform_windows(&output, &output.windows_at(clip.axes(), windows))
            }
            Some(Node::Piece(Piece::Featurizer(featurizer))) => {
                rest.apply(&Clips::from_columns(featurizer.features_of_windows(clip, windows)?)?)
            }
            Some(Node::Branch { branches, merge }) => {
                let outputs = branches.iter().map(|branch| branch.transform_windows(clip, windows));
                rest.apply(&merge.apply(&outputs.collect::<Result<Vec<_>>>()?)?)
            }
            _ => self.transform(&clip.windows(windows)?),
        }
    }
}

impl<T: Real> Stage<T> for FittedPipeline<T> {
    /// A few clips at a time go through all steps, so that wide activations stay small and in cache.
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        let indices: Vec<usize> = (0..clips.len()).collect();
        let size = self.group_size(clips);
        if size >= clips.len() || self.nodes.is_empty() {
            return self.apply(clips);
        }
        let groups: Vec<_> =
            indices.par_chunks(size).map(|group| self.apply(&clips.select(group)?)).collect();
        let mut groups = groups.into_iter();
        let mut whole = groups.next().unwrap_or_else(|| self.apply(clips))?;
        whole.reserve_for(clips.len(), usize::MAX);
        groups.try_for_each(|group| whole.append(&group?))?;
        Ok(whole)
    }
}

impl<T: Real> Featurizer<T> for FittedPipeline<T> {
    /// What the classifiers are given: stacked over fused branches, and averaged over a clip's slices.
    fn features(&self, clips: &Clips<T>) -> Result<DMatrix<T>> {
        Ok(self.up_to_classifiers().transform(clips)?.into_matrix())
    }
}

impl<T: Real> Node<T> {
    pub(crate) fn is_local(&self) -> bool {
        matches!(self, Self::Piece(Piece::Stage(stage)) if stage.receptive_field().is_some())
    }

    pub(crate) fn apply(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        match self {
            Self::Piece(piece) => piece.transform(clips),
            Self::Branch { branches, merge } => {
                merge.apply(&branches.iter().map(|branch| branch.apply(clips)).collect::<Result<Vec<_>>>()?)
            }
            Self::Sharpen(power) => clips.with_columns(
                softmax_columns(logarithms(clips) * *power).map_err(Error::numerical)?.map(T::of),
            ),
        }
    }
}

impl Merge {
    pub(crate) fn check(&self, branches: usize) -> Result<()> {
        check::within("branches", branches, 1..=1000)?;
        let Self::Fuse { weights, .. } = self else { return Ok(()) };
        check::within("weight", weights.len(), branches..=branches)?;
        weights.iter().try_for_each(|&weight| check::not_negative("weight", weight))?;
        check::positive("weight", weights.iter().sum())
    }

    pub(crate) fn apply<T: Real>(&self, outputs: &[Clips<T>]) -> Result<Clips<T>> {
        let first = &outputs[0];
        if outputs.iter().any(|output| !output.lengths().eq(first.lengths())) {
            let problem = "they give a clip different numbers of columns";
            return Err(Error::setting("branches", problem, "end each in a `pool` step"));
        }
        let Self::Fuse { fusion, weights } = self else { return stack(outputs) };
        let total: f64 = weights.iter().sum();
        let mut sum = DMatrix::zeros(first.rows(), first.columns());
        for (output, weight) in outputs.iter().zip(weights) {
            check::rows(output.rows(), first.rows())?;
            sum += weight / total
                * match fusion {
                    Fusion::Product => logarithms(output),
                    Fusion::Mean => output.matrix().map(T::as_f64),
                };
        }
        first.with_columns(
            if *fusion == Fusion::Product { softmax_columns(sum).map_err(Error::numerical)? } else { sum }
                .map(T::of),
        )
    }
}

fn stack<T: Real>(outputs: &[Clips<T>]) -> Result<Clips<T>> {
    let (first, rows) = (&outputs[0], outputs.iter().map(Clips::rows).sum());
    let mut values = Vec::with_capacity(rows * first.columns());
    for column in 0..first.columns() {
        for output in outputs {
            values.extend_from_slice(&output.as_slice()[column * output.rows()..][..output.rows()]);
        }
    }
    let mut axes = Axes::new(first.axes().hop_seconds);
    let frequencies: Option<Vec<_>> =
        outputs.iter().map(|output| output.axes().frequencies_hz.clone()).collect();
    axes.frequencies_hz = frequencies.map(|parts| parts.concat());
    Clips::new(DMatrix::from_vec(rows, first.columns(), values), first.lengths(), axes)
}

/// Log probabilities. The floor keeps one branch's underflow from vetoing a class outright.
pub(crate) fn logarithms<T: Real>(probabilities: &Clips<T>) -> DMatrix<f64> {
    probabilities.matrix().map(|p| p.as_f64().max(1e-30).ln())
}

/// The index of the largest probability; the first, in a tie.
pub fn most_probable<T: Real>(probabilities: &[T]) -> usize {
    (0..probabilities.len())
        .fold(0, |best, class| if probabilities[class] > probabilities[best] { class } else { best })
}
