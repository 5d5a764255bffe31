//! Fitted steps in order, and applying them. A fitted pipeline, each of its branches and each head is a chain.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sonodict_core::{
    Axes, Clips, DMatrix, Error, Piece, Pool, Real, Registry, Result, Save, Stage, State, check,
};
use sonodict_kernels::softmax_columns;
use std::ops::Range;

pub(crate) const KIND: &str = "pipeline";
const BRANCH: &str = "branch";
const SHARPEN: &str = "sharpen";

/// How [`Pipeline::fuse`](crate::Pipeline::fuse) combines probabilities.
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
        branches: Vec<Chain<T>>,
        merge: Merge,
    },
    /// Raises probabilities to this power, the inverse of a temperature.
    Sharpen(f64),
}

#[derive(Clone)]
pub(crate) struct Chain<T>(pub Vec<Node<T>>);

impl<T: Real> std::fmt::Debug for Chain<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut list = f.debug_list();
        for node in &self.0 {
            match node {
                Node::Piece(piece) => list.entry(piece),
                Node::Branch { branches, merge } => list.entry(&(merge, branches)),
                Node::Sharpen(power) => list.entry(&format_args!("Temperature({:.3})", power.recip())),
            };
        }
        list.finish()
    }
}

impl<T: Real> Chain<T> {
    pub(crate) fn gives_probabilities(&self) -> bool {
        matches!(
            self.0.last(),
            Some(
                Node::Piece(Piece::Classifier(_))
                    | Node::Sharpen(_)
                    | Node::Branch { merge: Merge::Fuse { .. }, .. }
            )
        )
    }

    /// Every piece, those of branches too, in the order of fitting.
    pub(crate) fn pieces(&self) -> Vec<&Piece<T>> {
        let mut pieces = Vec::new();
        for node in &self.0 {
            match node {
                Node::Piece(piece) => pieces.push(piece),
                Node::Branch { branches, .. } => pieces.extend(branches.iter().flat_map(Self::pieces)),
                Node::Sharpen(_) => {}
            }
        }
        pieces
    }

    /// The steps before the classifiers, ending in one vector a clip.
    pub(crate) fn up_to_classifiers(&self) -> Self {
        let mut nodes = Vec::new();
        for node in &self.0 {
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
        nodes.push(Node::Piece(Piece::featurizer(Pool::default())));
        Self(nodes)
    }

    /// The steps up to the temperature, and the temperature if there is one.
    pub(crate) fn split_at_temperature(&self) -> [Self; 2] {
        let split = self.0.len() - usize::from(matches!(self.0.last(), Some(Node::Sharpen(_))));
        [&self.0[..split], &self.0[split..]].map(|nodes| Self(nodes.to_vec()))
    }

    /// How many clips like these go through the steps together.
    pub(crate) fn group_size(&self, clips: &Clips<T>) -> usize {
        let local = self.0.iter().take_while(|node| node.is_local()).count();
        let then_pools = matches!(self.0.get(local), None | Some(Node::Piece(Piece::Featurizer(_))));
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
        let Some((first, rest)) = self.0.split_first() else { return Ok(clips.clone()) };
        rest.iter().try_fold(first.apply(clips)?, |clips, node| node.apply(&clips))
    }

    pub(crate) fn restore(parts: &[State], registry: &Registry<T>) -> Result<Self> {
        parts.iter().map(|part| Node::restore(part, registry)).collect::<Result<_>>().map(Self)
    }

    /// The output for each of `windows`, which are ranges of the columns of one `clip`. Leading stages with a
    /// bounded receptive field take the whole clip once.
    pub(crate) fn transform_windows(&self, clip: &Clips<T>, windows: &[Range<usize>]) -> Result<Clips<T>> {
        let rest = Self(self.0.iter().skip(1).cloned().collect());
        match self.0.first() {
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

    /// [`transform_windows`](Self::transform_windows) for each run of windows that lie in one of `clips`.
    pub(crate) fn transform_windows_by_clip(
        &self,
        clips: &Clips<T>,
        windows: &[Range<usize>],
    ) -> Result<Clips<T>> {
        let spans = clips.spans();
        let clip_of = |window: &Range<usize>| spans.partition_point(|span| span.end <= window.start);
        if spans.len() == 1 || windows.is_empty() {
            return self.transform_windows(clips, windows);
        }
        let of_run = |run: &[Range<usize>]| {
            let (clip, start) = (clips.select(&[clip_of(&run[0])])?, spans[clip_of(&run[0])].start);
            let run = Vec::from_iter(run.iter().map(|window| window.start - start..window.end - start));
            check::windows(&run, clip.columns())?;
            self.transform_windows(&clip, &run)
        };
        let runs = Vec::from_iter(windows.chunk_by(|one, next| clip_of(one) == clip_of(next)));
        let mut outputs = runs.into_par_iter().map(of_run).collect::<Vec<_>>();
        let mut whole = outputs.remove(0)?;
        whole.reserve_for(windows.len(), usize::MAX);
        outputs.into_iter().try_for_each(|output| whole.append(&output?))?;
        Ok(whole)
    }
}

impl<T: Real> Stage<T> for Chain<T> {
    /// A few clips at a time go through all steps, so that wide activations stay small and in cache.
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        let indices: Vec<usize> = (0..clips.len()).collect();
        let size = self.group_size(clips);
        if size >= clips.len() || self.0.is_empty() {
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

impl<T: Real> Save for Chain<T> {
    fn save(&self) -> Result<State> {
        let mut state = State::new(KIND).with("traces", &[(); 0]);
        state.parts = self.0.iter().map(Node::save).collect::<Result<_>>()?;
        Ok(state)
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

    fn save(&self) -> Result<State> {
        match self {
            Self::Piece(piece) => piece.save(),
            Self::Branch { branches, merge } => {
                let mut state = State::new(BRANCH).with("merge", merge);
                state.parts = branches.iter().map(Chain::save).collect::<Result<_>>()?;
                Ok(state)
            }
            Self::Sharpen(power) => Ok(State::new(SHARPEN).with("power", power)),
        }
    }

    fn restore(state: &State, registry: &Registry<T>) -> Result<Self> {
        match state.kind.as_str() {
            BRANCH => {
                let merge: Merge = state.get("merge")?;
                merge.check(state.parts.len()).map_err(|why| state.damaged(why))?;
                let branches = state.parts.iter().map(|branch| Chain::restore(&branch.parts, registry));
                Ok(Self::Branch { branches: branches.collect::<Result<_>>()?, merge })
            }
            SHARPEN => {
                let power = state.get("power")?;
                check::positive("power", power).map_err(|why| state.damaged(why))?;
                Ok(Self::Sharpen(power))
            }
            _ => registry.restore(state).map(Self::Piece),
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

pub(crate) fn no_classifier() -> Error {
    Error::setting("steps", "they do not end in a classifier", "add one, such as `logistic`")
}

/// Log probabilities. The floor keeps one branch's underflow from vetoing a class outright.
pub(crate) fn logarithms<T: Real>(probabilities: &Clips<T>) -> DMatrix<f64> {
    probabilities.matrix().map(|p| p.as_f64().max(1e-30).ln())
}
