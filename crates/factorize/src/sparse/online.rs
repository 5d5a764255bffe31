//! The settings of the online method, which sparse NMF and sparse PCA share.

use super::penalty::default_sparsity;
use crate::coding::settings::ElasticNet;
use crate::fixed::FixedAtoms;
use sonodict_core::{Context, Real, Result, Settings, Source, check};

#[derive(Clone)]
pub(super) struct Online {
    pub atoms: usize,
    /// At unit length.
    pub fixed_atoms: FixedAtoms,
    pub signed: bool,
    pub sparsity: Option<f64>,
    pub ridge: f64,
    pub iterations: usize,
    pub tolerance: f64,
    pub restarts: usize,
    pub batch_columns: usize,
    pub clip_columns: Option<usize>,
}

/// The [`Online`] settings of a learner that has fields of the same names.
macro_rules! online {
    ($learner:expr, $signed:expr, $fixed_atoms:expr) => {{
        let Self {
            atoms, sparsity, ridge, iterations, tolerance, restarts, batch_columns, clip_columns, ..
        } = *$learner;
        let (signed, fixed_atoms) = ($signed, $fixed_atoms);
        Online {
            atoms,
            fixed_atoms,
            signed,
            sparsity,
            ridge,
            iterations,
            tolerance,
            restarts,
            batch_columns,
            clip_columns,
        }
    }};
}
pub(super) use online;

impl Online {
    /// With no data to take it from, an unset `sparsity` is zero.
    pub fn penalties(&self) -> ElasticNet {
        ElasticNet { sparsity: self.sparsity.unwrap_or_default(), ridge: self.ridge, signed: self.signed }
    }

    pub fn check(&self) -> Result<()> {
        check::atoms("atoms", self.atoms)?;
        self.penalties().check()?;
        check::within("iterations", self.iterations, 1..=1_000_000)?;
        check::not_negative("tolerance", self.tolerance)?;
        check::within("restarts", self.restarts, 1..=10_000)?;
        check::within("batch-columns", self.batch_columns, 1..=1 << 24)?;
        self.clip_columns.map_or(Ok(()), |most| check::within("clip-columns", most, 1..=1 << 24))
    }

    /// These settings, checked, and with the `sparsity` that `data` gives if it is unset.
    pub fn resolved<T: Real>(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Self> {
        self.check()?;
        let sparsity = self.sparsity.map_or_else(|| default_sparsity(data, ctx), Ok)?;
        Ok(Self { sparsity: Some(sparsity), ..self.clone() })
    }
}
