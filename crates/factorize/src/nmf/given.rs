//! What a caller can give NMF beside a matrix.

use sonodict_core::{CowMatrix, Real};

/// The weights of a matrix's entries, and factors to start from, for [`Nmf::factorize_with`](crate::Nmf::factorize_with).
/// The default gives neither.
#[derive(Clone, Debug, Default)]
pub struct Given<'a, T: Real = f32> {
    pub(super) weights: Option<CowMatrix<'a, T>>,
    pub(super) dictionary: Option<CowMatrix<'a, T>>,
    pub(super) activations: Option<CowMatrix<'a, T>>,
}

impl<'a, T: Real> Given<'a, T> {
    /// Multiplies each entry's divergence by its weight (rows x columns, 0 or more). An entry of weight 0 is
    /// missing: it may hold anything, NaN included, and the product of the factors imputes it.
    #[must_use]
    pub fn weights(self, weights: impl Into<CowMatrix<'a, T>>) -> Self {
        Self { weights: Some(weights.into()), ..self }
    }

    /// Starts from these atoms (rows x at most `atoms`), which begin with the fixed ones if there are any.
    #[must_use]
    pub fn dictionary(self, dictionary: impl Into<CowMatrix<'a, T>>) -> Self {
        Self { dictionary: Some(dictionary.into()), ..self }
    }

    /// Continues from these activations (atoms x columns) of the whole [`dictionary`](Self::dictionary). The
    /// objective then never exceeds theirs.
    #[must_use]
    pub fn activations(self, activations: impl Into<CowMatrix<'a, T>>) -> Self {
        Self { activations: Some(activations.into()), ..self }
    }
}
