//! Model files.

use crate::detector;
use crate::gallery::Gallery;
use crate::kinds::registry;
use crate::model::{Footprint, Model};
use sonodict_core::{Registry, Result, Save, State, check, format, limits};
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
        let state = State::new(KIND).with("classes", &self.classes).with("input", &self.footprint);
        if self.is_detector() {
            return Ok(state.with("recipe", &self.recipe).with_part(self.save_scales()?));
        }
        let mut state = state.with("recipe", &self.recipe).with_part(self.pipeline.save()?);
        state.parts.extend(self.safeguards.as_ref().map(|safeguards| safeguards.save()).transpose()?);
        state.parts.extend(self.gallery.as_ref().map(|gallery| gallery.save()).transpose()?);
        Ok(state)
    }

    /// The inverse of [`to_state`](Self::to_state).
    pub fn from_state(state: &State, registry: &Registry) -> Result<Self> {
        Self::restore(state.clone(), registry)
    }

    fn restore(mut state: State, registry: &Registry) -> Result<Self> {
        crate::legacy::upgrade_state(&mut state);
        if state.kind != KIND {
            return Err(state.damaged("it is not a model"));
        }
        let (footprint, classes): (Footprint, Vec<String>) = (state.get("input")?, state.get("classes")?);
        state.check_shapes(!classes.is_empty())?;
        check::within("bands", footprint.bands, 1..=limits::BANDS)
            .and(check::within("window-frames", footprint.window_frames, 1..=u32::MAX as usize))
            .and(check::positive("hop-seconds", footprint.axes.hop_seconds))
            .map_err(|why| state.damaged(why))?;
        if let Some(front_end) = &footprint.front_end {
            let bands =
                front_end.axes().map_err(|why| state.damaged(why))?.frequencies_hz.map(|bands| bands.len());
            state.check_shapes(bands == Some(footprint.bands))?;
        }
        if state.part(0)?.kind == detector::KIND {
            let scales = detector::restore_scales(state.part(0)?, &footprint, classes.len())?;
            return Self::of_scales(scales, footprint, classes, state.get("recipe")?);
        }
        let gallery = state.parts.get(2).map(|part| Gallery::restore(part, classes.len())).transpose()?;
        let mut model = Self::assemble(
            FittedPipeline::restore(state.part(0)?, registry)?,
            footprint,
            classes,
            state.get("recipe")?,
        )?;
        model.gallery = gallery.map(std::sync::Arc::new);
        Ok(
            match state
                .parts
                .get(1)
                .map(|part| Safeguards::restore(part, &model.pipeline, registry))
                .transpose()?
            {
                Some(safeguards) => model.guarded(safeguards),
                None => model,
            },
        )
    }
}
