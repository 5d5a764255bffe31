//! What NMF minimises.

use crate::solvers::divergence::Divergence;
use sonodict_core::Real;

/// A divergence, and the weights of the penalties on the activations of atoms at unit norm.
#[derive(Clone, Copy)]
pub(crate) struct Objective {
    pub(super) divergence: Divergence,
    pub(super) sparsity: f64,
    pub(super) smoothness: f64,
}

impl Objective {
    /// Whether HALS can minimise it.
    pub(super) fn is_least_squares(self) -> bool {
        self.divergence.is_euclidean() && self.sparsity == 0.0 && self.smoothness == 0.0
    }

    /// The L1 penalty that gives the same solution for data times `gain`.
    pub(super) fn penalty<T: Real>(self, gain: T) -> T {
        if self.sparsity == 0.0 {
            return T::zero();
        }
        T::of((self.sparsity * gain.as_f64().powf(self.divergence.beta() - 1.0)).min(1e30))
    }
}
