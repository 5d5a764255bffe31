//! Trades the size of each atom against the size of its entries in the cores.
//!
//! Doubling an atom and halving its entries changes only the penalties. Alternating updates creep along
//! such directions for thousands of iterations, so the best size is found directly.

use super::dictionaries::{Dictionaries, SPECTRAL, TEMPORAL};
use super::stack::{Block, LANES};
use sonodict_core::{DMatrix, Real};

/// The penalties on each entry of the cores, over clips: time atoms x spectral atoms.
#[derive(Clone, Debug)]
pub(super) struct Usage {
    /// `sparsity H`.
    pub linear: DMatrix<f64>,
    /// `ridge H^2`.
    pub squared: DMatrix<f64>,
}

impl std::ops::Add for Usage {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { linear: self.linear + other.linear, squared: self.squared + other.squared }
    }
}

impl std::ops::Mul<f64> for Usage {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        Self { linear: self.linear * factor, squared: self.squared * factor }
    }
}

impl Usage {
    pub fn of<T: Real>(cores: &Block<T>, sparsity: f64, ridge: f64) -> Self {
        let (rows, columns) = cores.shape();
        let total = |weight: f64, entries: &[[T; LANES]]| {
            // Halving twice first lets the sum run as vector code.
            let sum = |h: &[T; LANES]| (0..4).map(|k| (h[k] + h[k + 8]) + (h[k + 4] + h[k + 12])).sum::<T>();
            DMatrix::from_vec(
                rows,
                columns,
                entries.iter().map(|entry| weight * sum(entry).as_f64()).collect(),
            )
        };
        let squared = if ridge > 0.0 {
            total(ridge, Block(cores.0.component_mul(&cores.0)).entries())
        } else {
            DMatrix::zeros(rows, columns)
        };
        Self { linear: total(sparsity, cores.entries()), squared }
    }

    /// The penalties on the cores.
    pub fn penalty(&self) -> f64 {
        self.linear.sum() + 0.5 * self.squared.sum()
    }
}

/// Scales the atoms of all `terms`, and `usage` to match. Returns the factors by mode, which the
/// caller divides the cores by.
pub(super) fn balance<T: Real>(terms: &mut [Dictionaries<T>], usage: &mut Usage) -> [Vec<f64>; 2] {
    [SPECTRAL, TEMPORAL].map(|mode| {
        let mut costs = vec![0.0; terms[0].atoms[mode].ncols()];
        for term in terms.iter() {
            costs.iter_mut().zip(term.costs(mode)).for_each(|(total, cost)| *total += cost);
        }
        let (rows, columns) = usage.linear.shape();
        let scale_atom = |(atom, &cost): (usize, &f64)| {
            let (at, shape) =
                if mode == SPECTRAL { ((0, atom), (rows, 1)) } else { ((atom, 0), (1, columns)) };
            let (mut linear, mut squared) =
                (usage.linear.view_mut(at, shape), usage.squared.view_mut(at, shape));
            let scale = best_scale(linear.sum(), squared.sum(), cost);
            linear /= scale;
            squared /= scale * scale;
            for term in terms.iter_mut() {
                term.atoms[mode].column_mut(atom).apply(|value| *value *= T::of(scale));
            }
            scale
        };
        costs.iter().enumerate().map(scale_atom).collect()
    })
}

/// The `a` that minimises `linear / a + squared / (2 a^2) + cost a^2 / 2`, within a factor of two of one.
fn best_scale(linear: f64, squared: f64, cost: f64) -> f64 {
    if cost <= 0.0 || linear + squared <= 0.0 {
        return 1.0;
    }
    // Each round moves towards the root of `cost a^4 = linear a + squared`, and gains at least two bits.
    (0..12).fold(1.0, |a: f64, _| ((linear * a + squared) / cost).sqrt().sqrt()).clamp(0.5, 2.0)
}
