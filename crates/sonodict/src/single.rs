//! Entry points that are not generic. A crate that calls the generic ones compiles every learner again.

use crate::{Pipeline, Recipe, Registry, Result};

/// [`registry`](crate::registry) in single precision.
#[doc(hidden)]
#[inline(never)]
pub fn registry_f32() -> Registry {
    crate::registry()
}

impl Recipe {
    /// [`pipeline`](Self::pipeline) in single precision.
    #[doc(hidden)]
    #[inline(never)]
    pub fn pipeline_f32(&self) -> Result<Pipeline> {
        self.pipeline()
    }
}
