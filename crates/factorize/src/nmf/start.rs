//! First dictionaries.

use crate::atoms::{FILL, make_positive};
use sonodict_core::{DMatrix, Error, Random, Real, Result};
use sonodict_kernels::{product, symmetric_eigen, view};

/// How [`Nmf`](crate::Nmf) chooses its first atoms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum NmfStart {
    /// The larger signed part of each leading singular vector (Boutsidis and Gallopoulos, 2008).
    /// Atoms beyond the rank of the data are random.
    Nndsvd,
    /// Columns of the data, drawn at random and perturbed.
    Random,
}

impl NmfStart {
    /// Positive atoms of unit norm, for `data` with a peak of at most one.
    pub(super) fn dictionary<T: Real>(
        self,
        data: &DMatrix<T>,
        atoms: usize,
        random: &mut Random,
    ) -> Result<DMatrix<T>> {
        let mut values = match self {
            Self::Nndsvd => singular_parts(data, atoms)?,
            Self::Random => Vec::new(),
        };
        let rows = data.nrows();
        // Atoms that start equal can stay equal, so silence is passed over and zeros get noise too.
        let audible: Vec<_> = data.column_iter().filter(|column| column.sum() > T::zero()).collect();
        while values.len() < rows * atoms && !audible.is_empty() {
            let column = audible[random.below(audible.len())];
            let fill = column.sum() * T::of(FILL / rows as f64);
            values.extend(column.iter().map(|&value| (value + fill) * random.uniform::<T>()));
        }
        values.resize(rows * atoms, T::zero());
        values.chunks_exact_mut(rows).for_each(make_positive);
        Ok(DMatrix::from_vec(rows, atoms, values))
    }
}

/// Up to `atoms` columns of NNDSVD, through the Gram matrix of the shorter side of `data`.
fn singular_parts<T: Real>(data: &DMatrix<T>, atoms: usize) -> Result<Vec<T>> {
    let wide = data.nrows() <= data.ncols();
    let short = if wide { view(data) } else { view(data).transpose() };
    let (energies, vectors) =
        symmetric_eigen(&product(short, short.transpose()).map(T::as_f64)).map_err(Error::numerical)?;
    let noise = energies[0] * T::epsilon().as_f64();
    let rank = energies.iter().take(atoms).take_while(|&&energy| energy > noise).count();
    let near = vectors.columns(0, rank).map(T::of);
    let far = product(short.transpose(), view(&near));
    let (left, right) = if wide { (near, far) } else { (far, near) };
    let mut values = Vec::new();
    for (left, right) in left.column_iter().zip(right.column_iter()) {
        let part = |value: T, sign: f64| (value.as_f64() * sign).max(0.0);
        let weight = |sign| {
            [left, right]
                .iter()
                .map(|side| side.iter().map(|&x| part(x, sign).powi(2)).sum::<f64>())
                .product::<f64>()
        };
        let sign = if weight(1.0) >= weight(-1.0) { 1.0 } else { -1.0 };
        values.extend(left.iter().map(|&value| T::of(part(value, sign))));
    }
    Ok(values)
}
