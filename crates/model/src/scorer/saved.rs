//! A scorer as data.

use super::encoder::Encoder;
use super::parts::{Decoding, Scorer, SoundClass};
use crate::detector::{self, Boundaries};
use sonodict_core::{Registry, Restore, Result, Save, State, limits};
use sonodict_pipeline::{FittedPipeline, safeguards::VectorNovelty};
use sonodict_supervised::windows::Head;
use std::sync::Arc;

impl Save for Encoder {
    fn save(&self) -> Result<State> {
        let state = State::new("encoder").with("step-frames", &self.step_frames).with("bands", &self.bands);
        Ok(state
            .with("block-windows", &self.block_windows)
            .with("axes", &self.axes)
            .with_part(self.pipeline.save()?))
    }
}

impl Encoder {
    /// Rebuilds an encoder whose steps `registry` knows.
    pub fn restore(state: &State, registry: &Registry) -> Result<Self> {
        let (step_frames, bands) = (state.get("step-frames")?, state.get("bands")?);
        state.check_shapes((1..=1 << 14).contains(&step_frames) && (1..=limits::BANDS).contains(&bands))?;
        let block_windows = state.get("block-windows")?;
        state.check_shapes(Self::BLOCK_WINDOWS.is_multiple_of(block_windows))?;
        Ok(Self {
            block_windows,
            pipeline: FittedPipeline::restore(state.part(0)?, registry)?,
            step_frames,
            bands,
            axes: state.get("axes")?,
        })
    }
}

impl Save for Scorer {
    fn save(&self) -> Result<State> {
        let state =
            State::new(Self::KIND).with("classes", &self.classes).with("exclusive", &self.is_exclusive);
        let mut state = state.with_part(self.encoder.save()?).with_part(self.head.save()?);
        state.parts.extend(self.novelty.as_ref().map(|novelty| novelty.save()));
        if let Some((boundaries, naming)) = &self.boundaries {
            state
                .parts
                .push(boundaries.save()?.with("front-end", &boundaries.front_end).with("naming", naming));
        }
        Ok(state)
    }
}

impl Scorer {
    pub(crate) const KIND: &str = "scorer";

    /// Rebuilds a scorer whose steps `registry` knows.
    pub fn restore(state: &State, registry: &Registry) -> Result<Self> {
        let (head, classes): (_, Vec<SoundClass>) = (Head::restore(state.part(1)?)?, state.get("classes")?);
        let is_valid = |class: &SoundClass| match class.decoding {
            Decoding::Runs => true,
            Decoding::Peaks(seconds) => (0.0..=3600.0).contains(&seconds),
            Decoding::Network(_, deviation) => deviation > 0.0,
        };
        state.check_shapes(classes.len() == head.calibrations.len() && classes.iter().all(is_valid))?;
        let part = |kind: &str| state.parts.iter().find(|part| part.kind == kind);
        let boundaries = part(detector::KIND).map(|part| {
            Boundaries::restore(part, part.get("front-end")?, classes.len())
                .and_then(|it| Ok((it, part.get("naming")?)))
        });
        Ok(Self {
            encoder: Encoder::restore(state.part(0)?, registry)?,
            novelty: part("novelty").map(VectorNovelty::restore).transpose()?.map(Arc::new),
            boundaries: boundaries.transpose()?,
            is_exclusive: state.get("exclusive")?,
            head,
            classes,
        })
    }
}
