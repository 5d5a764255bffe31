//! Model files.

use crate::detector::{self, Boundaries};
use crate::gallery::Gallery;
use crate::input_spec::InputSpec;
use crate::kinds::registry;
use crate::legacy;
use crate::model::Model;
use crate::scorer::Scorer;
use sonodict_core::{Registry, Result, Save, State, format};
use sonodict_pipeline::{FittedPipeline, safeguards::Safeguards};
#[cfg(feature = "files")]
use std::path::Path;

const KIND: &str = "model";

#[cfg(feature = "files")]
impl Model {
    /// Writes one model file. Whatever happens, `path` then holds the old file or the whole new one.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        sonodict_io::model::write(path.as_ref(), &self.to_state()?)
    }

    /// Reads a model file made of sonodict's own steps.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(path, &registry())
    }

    /// Reads a model file whose steps `registry` knows.
    pub fn load_with(path: impl AsRef<Path>, registry: &Registry) -> Result<Self> {
        let path = path.as_ref();
        Self::restore(sonodict_io::model::read(path)?, registry).map_err(|error| error.in_file(path))
    }
}

impl Model {
    /// The bytes of a model file. One model always gives the same.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        format::to_bytes(&self.to_state()?)
    }

    /// The model in the bytes of a model file made of sonodict's own steps.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Self::from_bytes_with(bytes, &registry())
    }

    /// The model in the bytes of a model file whose steps `registry` knows.
    pub fn from_bytes_with(bytes: &[u8], registry: &Registry) -> Result<Self> {
        Self::restore(format::from_bytes(bytes)?, registry)
    }

    /// What a model file holds.
    pub fn to_state(&self) -> Result<State> {
        let state = State::new(KIND).with("classes", &self.classes).with("input", &self.spec);
        let state = state.with("recipe", &self.recipe);
        let state = state.with("thresholds", &self.thresholds).with("training", &self.training);
        if let Some(scorer) = &self.scorer {
            return Ok(state.with_part(scorer.save()?));
        }
        if let Some(boundaries) = &self.stored_detector {
            return Ok(state.with_part(boundaries.save()?));
        }
        // In a model file, the safeguards stand beside the pipeline.
        let mut pipeline = self.pipeline.save()?;
        let safeguards = pipeline.parts.pop_if(|last| last.kind == <Safeguards>::KIND);
        let mut state = state.with_part(pipeline);
        state.parts.extend(safeguards);
        state.parts.extend(self.gallery.as_ref().map(|gallery| gallery.save()).transpose()?);
        Ok(state)
    }

    /// The inverse of [`to_state`](Self::to_state).
    pub fn from_state(state: &State, registry: &Registry) -> Result<Self> {
        Self::restore(state.clone(), registry)
    }

    fn restore(mut state: State, registry: &Registry) -> Result<Self> {
        legacy::upgrade_state(&mut state);
        if state.kind != KIND {
            return Err(state.damaged("it is not a model"));
        }
        let (spec, classes): (InputSpec, Vec<String>) = (state.get("input")?, state.get("classes")?);
        let model = if state.part(0)?.kind == Scorer::KIND {
            Self::of_scorer(Scorer::restore(state.part(0)?, registry)?, classes, spec)
                .map_err(|why| state.damaged(why))?
        } else if state.part(0)?.kind == detector::KIND {
            let boundaries = Boundaries::restore(state.part(0)?, spec.front_end.clone(), classes.len())?;
            let model =
                Self::of_parts(FittedPipeline::default(), classes, spec).map_err(|why| state.damaged(why))?;
            Self { stored_detector: Some(boundaries.into()), ..model }
        } else {
            let gallery = state.parts.get(2).map(|part| Gallery::restore(part, classes.len())).transpose()?;
            let mut parts = std::mem::take(&mut state.parts).into_iter();
            let mut pipeline = parts.next().expect("part 0 was read above");
            pipeline.parts.extend(parts.next());
            let pipeline = FittedPipeline::restore(&pipeline, registry)?;
            let model = pipeline.require_classifier().and_then(|()| Self::of_parts(pipeline, classes, spec));
            Self { gallery: gallery.map(std::sync::Arc::new), ..model.map_err(|why| state.damaged(why))? }
        };
        let model = model.with_thresholds(state.get("thresholds")?).map_err(|why| state.damaged(why))?;
        Ok(Self { recipe: state.get("recipe")?, training: state.get("training")?, ..model })
    }
}
