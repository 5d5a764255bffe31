//! Learning: from settings and clips to a fitted value.

use crate::context::Context;
use crate::error::Result;
use crate::source::Source;
use sonodict_kernels::Real;

/// Settings that can be fitted to clips. The fitted value is another type, so an unfitted model
/// cannot be called.
///
/// ```
/// # use sonodict_core::*;
/// struct MeanLevel;
/// impl Fit<f32> for MeanLevel {
///     type Model = f32;
///     fn fit(&self, data: &dyn Source<f32>, _: &Context) -> Result<Fitted<f32>> {
///         Ok(Fitted::new(data.read_all()?.matrix().mean(), Trace::default()))
///     }
/// }
/// let clips = Clips::from_columns(DMatrix::from_element(2, 3, 0.5))?;
/// assert_eq!(MeanLevel.fit(&clips, &Context::default())?.model, 0.5);
/// # Ok::<(), Error>(())
/// ```
pub trait Fit<T: Real>: Send + Sync {
    /// The fitted value.
    type Model;

    /// Checks the settings and learns from `data`.
    fn fit(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<Self::Model>>;

    /// Whether fitting reads labels. Calibration refits only the steps that do.
    fn uses_labels(&self) -> bool {
        true
    }
}

/// A fitted value and the record of its training.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fitted<M> {
    /// The fitted value.
    pub model: M,
    /// How the objective fell.
    pub trace: Trace,
    /// What was suspect in the fit. The context's observer has been told the same.
    pub warnings: Vec<String>,
}

impl<M> Fitted<M> {
    /// Pairs a fitted value with its trace.
    pub fn new(model: M, trace: Trace) -> Self {
        Self { model, trace, warnings: Vec::new() }
    }

    /// Runs `fit`, and adds to its result the warnings that it sends to its context.
    pub fn recording(ctx: &Context, fit: impl FnOnce(&Context) -> Result<Self>) -> Result<Self> {
        let (fitted, warnings) = ctx.recording(fit)?;
        Ok(Self { warnings, ..fitted })
    }

    /// The same fit with the model in another form.
    pub fn map<N>(self, convert: impl FnOnce(M) -> N) -> Fitted<N> {
        Fitted { model: convert(self.model), trace: self.trace, warnings: self.warnings }
    }
}

/// The objective after each iteration of a fit. A direct method has the default, empty trace.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Trace {
    /// The value that was minimised, by iteration.
    pub objective: Vec<f64>,
    /// Whether the fit met its tolerance before its last allowed iteration.
    pub converged: bool,
}

impl Trace {
    /// A trace of the given objective values.
    pub fn new(objective: Vec<f64>, converged: bool) -> Self {
        Self { objective, converged }
    }
}

impl Default for Trace {
    fn default() -> Self {
        Self::new(Vec::new(), true)
    }
}
