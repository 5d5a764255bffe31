//! The saved state of a fitted pipeline.

use crate::fitted::{FittedPipeline, Merge, Node};
use crate::safeguards::survey::{LowPass, Survey};
use sonodict_core::{Piece, Real, Registry, Result, Save, State, check};

const PIPELINE: &str = "pipeline";
const BRANCH: &str = "branch";
const SHARPEN: &str = "sharpen";

impl<T: Real> Save for FittedPipeline<T> {
    fn save(&self) -> Result<State> {
        let start = State::new(PIPELINE).with("traces", &self.traces);
        self.nodes.iter().try_fold(start, |state, node| Ok(state.with_part(node.save()?)))
    }
}

impl<T: Real> Save for Node<T> {
    fn save(&self) -> Result<State> {
        match self {
            Self::Piece(piece) => piece.save(),
            Self::Branch { branches, merge } => {
                branches.iter().try_fold(State::new(BRANCH).with("merge", merge), |state, branch| {
                    Ok(state.with_part(branch.save()?))
                })
            }
            Self::Sharpen(power) => Ok(State::new(SHARPEN).with("power", power)),
        }
    }
}

impl<T: Real> FittedPipeline<T> {
    /// Rebuilds a pipeline from its saved state. `sonodict::registry` knows all of our types.
    pub fn restore(state: &State, registry: &Registry<T>) -> Result<Self> {
        let nodes = state.parts.iter().map(|part| Node::restore(part, registry)).collect::<Result<_>>()?;
        Ok(Self { nodes, traces: state.get("traces")? })
    }

    /// A registry that knows only pipelines, so that one can be a stage of another, and what their safeguards send to clips.
    #[doc(hidden)]
    pub fn registry() -> Registry<T> {
        let mut registry = Registry::empty();
        registry.composite(PIPELINE, |state, registry| Self::restore(state, registry).map(Piece::stage));
        registry.featurizer::<Survey>().stage::<LowPass>();
        registry
    }
}

impl<T: Real> Node<T> {
    fn restore(state: &State, registry: &Registry<T>) -> Result<Self> {
        match state.kind.as_str() {
            BRANCH => {
                let merge: Merge = state.get("merge")?;
                merge.check(state.parts.len()).map_err(|why| state.damaged(why))?;
                let branches = state.parts.iter().map(|part| FittedPipeline::restore(part, registry));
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
