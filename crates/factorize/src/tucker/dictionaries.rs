//! A spectral and a temporal dictionary, and their updates from sums over clips.
//!
//! Blocks of cores hold each core transposed: time atoms x spectral atoms.

use super::stack::Block;
use crate::solvers::hals::refine;
use sonodict_core::{DMatrix, Real};
use sonodict_kernels::{gemm, view, view_mut};

/// The index of the spectral mode.
pub(super) const SPECTRAL: usize = 0;
/// The index of the temporal mode.
pub(super) const TEMPORAL: usize = 1;

/// The factors of one term `1/2 |S - Wf H Wt'|^2`, by mode.
#[derive(Clone, Debug)]
pub(super) struct Dictionaries<T> {
    pub atoms: [DMatrix<T>; 2],
    /// The weight of half of each dictionary's squared norm.
    pub penalties: [f64; 2],
}

/// With all else fixed, the fit is `1/2 <gram, W'W> - <cross, W>` plus a constant in one dictionary `W`.
#[derive(Clone, Debug)]
pub(super) struct Moments {
    pub gram: DMatrix<f64>,
    pub cross: DMatrix<f64>,
}

impl std::ops::Add for Moments {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { gram: self.gram + other.gram, cross: self.cross + other.cross }
    }
}

impl std::ops::Mul<f64> for Moments {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        Self { gram: self.gram * factor, cross: self.cross * factor }
    }
}

impl<T: Real> Dictionaries<T> {
    pub fn gram(&self, mode: usize) -> DMatrix<T> {
        let atoms = view(&self.atoms[mode]);
        let mut gram = DMatrix::zeros(atoms.ncols(), atoms.ncols());
        gemm(view_mut(&mut gram), atoms.transpose(), atoms);
        gram
    }

    /// `(S Wt)'` for each clip: the costly half of the projection, which the spectral moments need too.
    pub fn pool_time(&self, clips: &Block<T>) -> Block<T> {
        clips.times(view(&self.atoms[TEMPORAL])).transposed()
    }

    /// `(Wf' S Wt)'` for each clip, from [`pool_time`](Self::pool_time).
    pub fn project(&self, pooled: &Block<T>) -> Block<T> {
        pooled.times(view(&self.atoms[SPECTRAL]))
    }

    /// The sums of `H Gt H'` and `S Wt H'`.
    pub fn spectral_moments(
        &self,
        pooled: &Block<T>,
        cores: &Block<T>,
        temporal_gram: &DMatrix<T>,
    ) -> Moments {
        let mixed = cores.transposed().times(view(temporal_gram)).transposed();
        Moments { gram: cores.cross(&mixed), cross: pooled.cross(cores) }
    }

    /// The sums of `H' Gf H` and `S' Wf H`.
    pub fn temporal_moments(&self, clips: &Block<T>, cores: &Block<T>) -> Moments {
        let spectra = cores.times(view(&self.atoms[SPECTRAL]).transpose()).transposed();
        Moments { gram: spectra.cross(&spectra), cross: clips.cross(&spectra) }
    }

    /// Lowers the objective in one dictionary by HALS, given the mean moments of the clips.
    pub fn update(&mut self, mode: usize, moments: &Moments) {
        let (atoms, mut gram, mut cross) =
            (&mut self.atoms[mode], moments.gram.map(T::of), moments.cross.map(T::of));
        let largest = gram.iter().fold(T::min_positive_value(), |largest, &value| largest.max(value));
        for atom in 0..atoms.ncols() {
            if gram[(atom, atom)] > T::zero() {
                gram[(atom, atom)] += T::of(self.penalties[mode]);
            } else {
                // No core uses this atom. It is held where it is, so that it can come back.
                gram[(atom, atom)] = largest;
                cross.set_column(atom, &(atoms.column(atom) * largest));
            }
        }
        refine(atoms, &cross, &gram, 0, 4);
    }

    /// The mean of `1/2 |S - Wf H Wt'|^2`, from the means of `|S|^2` and of the temporal moments.
    pub fn misfit(&self, energy: f64, temporal: &Moments) -> f64 {
        let atoms = self.atoms[TEMPORAL].map(T::as_f64);
        (&atoms * &temporal.gram * 0.5 - &temporal.cross).dot(&atoms) + 0.5 * energy
    }

    /// Each atom's penalty weight times its squared norm.
    pub fn costs(&self, mode: usize) -> impl Iterator<Item = f64> {
        let squares = |atom: &[T]| atom.iter().map(|value| value.as_f64().powi(2)).sum::<f64>();
        let atoms = &self.atoms[mode];
        atoms.as_slice().chunks_exact(atoms.nrows()).map(move |atom| self.penalties[mode] * squares(atom))
    }

    /// The penalties on both dictionaries.
    pub fn penalty(&self) -> f64 {
        0.5 * self.costs(SPECTRAL).chain(self.costs(TEMPORAL)).sum::<f64>()
    }
}
