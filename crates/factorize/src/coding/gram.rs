//! The dictionary as the solver reads it, and the two kernels that sweep over all atoms.
//!
//! Atom `j` is divided by `sqrt(|w_j|^2 + ridge)`. The Gram matrix, ridge included, then has a unit
//! diagonal, and no threshold depends on the dictionary's scale.

use super::settings::ElasticNet;
use crate::layout::aligned::Aligned;
use crate::layout::largest::Largest;
use sonodict_core::{DMatrix, Real};
use sonodict_kernels::parallel::*;
use sonodict_kernels::{Simd, Vector, dispatched, length, vectorized};

/// Rows of atoms are padded to a multiple of four of the widest vectors.
const PADDING: usize = 64;
/// The values of single precision in a cache line.
const LINE: usize = 16;

#[derive(Debug)]
pub(super) struct Gram<T> {
    pub rows: usize,
    /// The number of atoms, padded.
    pub width: usize,
    /// The distance between the columns of `products`. It is an odd number of cache lines, so that the entries of a
    /// row do not all compete for one set of the cache.
    pub stride: usize,
    pub signed: bool,
    pub sparsity: f64,
    /// The relative error of a correlation or of an entry of `products`.
    pub precision: f64,
    /// What each atom was multiplied by.
    pub gains: Vec<f64>,
    /// The correlation that each atom must pass to enter. Padding and duplicates never do.
    pub thresholds: Aligned<T>,
    /// `stride` x atoms.
    pub products: Aligned<T>,
    /// `width` x rows.
    transposed: Aligned<T>,
}

impl<T: Real> Gram<T> {
    pub fn new(dictionary: &DMatrix<T>, settings: &ElasticNet) -> Self {
        let (rows, atoms) = dictionary.shape();
        let width = atoms.next_multiple_of(PADDING);
        let stride = width + LINE;
        let mut gram = Self {
            rows,
            width,
            stride,
            signed: settings.signed,
            sparsity: settings.sparsity,
            precision: (T::epsilon().as_f64() * (2.0 + (rows as f64).sqrt() / 4.0)).max(1e-13),
            gains: Vec::with_capacity(atoms),
            thresholds: Aligned::zeros(width),
            products: Aligned::zeros(0),
            transposed: Aligned::zeros(width * rows),
        };
        gram.thresholds.fill(T::infinity());
        let mut scaled = dictionary.as_slice().to_vec();
        // Entries this small change no sum, and their products would be slow subnormal numbers.
        let negligible = T::epsilon() * T::epsilon();
        for (index, atom) in scaled.chunks_exact_mut(rows).enumerate() {
            let length = length(atom).hypot(settings.ridge.sqrt());
            let gain = if length.is_normal() { length.recip() } else { 0.0 };
            vectorized!(|| {
                for value in atom.iter_mut() {
                    let unit = T::of(value.as_f64() * gain);
                    *value = if unit.abs() > negligible { unit } else { T::zero() };
                }
            });
            gram.transposed[index..].iter_mut().step_by(width).zip(&*atom).for_each(|(to, from)| *to = *from);
            gram.thresholds[index] = T::of(settings.sparsity * gain);
            gram.gains.push(gain);
        }
        let mut products = Aligned::zeros(stride * atoms);
        let blocks = products.par_chunks_mut(stride * PADDING).zip(scaled.par_chunks(rows * PADDING));
        blocks.for_each(|(out, atoms)| gram.correlate(atoms, out));
        products.iter_mut().step_by(stride + 1).for_each(|diagonal| *diagonal = T::one());
        Self { products, ..gram }
    }

    /// The atoms that point the way of a better one, to within what `products` can resolve. A ridge shares an
    /// activation evenly among such atoms, so then there are none.
    pub fn duplicates(&self, settings: &ElasticNet) -> Vec<usize> {
        let (atoms, resolution) = (self.gains.len(), 20.0 * self.precision);
        let mut is_duplicate = vec![false; atoms];
        let least = T::of(1.0 - resolution);
        let is_parallel = |cosine: T| (cosine > least) | (self.signed & (cosine < -least));
        for atom in (0..atoms).filter(|_| settings.ridge == 0.0) {
            let earlier = &self.products[atom * self.stride..][..atom];
            if !vectorized!(|| earlier.iter().fold(false, |any, &cosine| any | is_parallel(cosine))) {
                continue;
            }
            for other in 0..atom {
                if is_parallel(earlier[other]) && !is_duplicate[other] && !is_duplicate[atom] {
                    let is_longer = self.gains[atom] < self.gains[other] * (1.0 - resolution);
                    is_duplicate[if is_longer && settings.sparsity > 0.0 { other } else { atom }] = true;
                }
            }
        }
        (0..atoms).filter(|&atom| is_duplicate[atom]).collect()
    }

    /// Writes `width` correlations for each column, `stride` apart. A library product picks its kernel by the shape;
    /// this one gives a column the same bits in any batch, so that ties break in the same way.
    pub fn correlate(&self, columns: &[T], out: &mut [T]) {
        dispatched!(
            fn kernel<T: Real, S: Simd>(simd: S, gram: &Gram<T>, columns: &[T], out: &mut [T]) {
                if S::REGISTER_COUNT >= 32 {
                    gram.correlate_tiles::<S, 4>(simd, columns, out);
                } else {
                    gram.correlate_tiles::<S, 2>(simd, columns, out);
                }
            }
        );
        kernel(self, columns, out);
    }

    #[inline(always)]
    fn correlate_tiles<S: Simd, const N: usize>(&self, simd: S, columns: &[T], out: &mut [T]) {
        const COLUMNS: usize = 6;
        let (lanes, rows, width) = (Vector::<T, S>::LANES, self.rows, self.width);
        let zero = Vector::splat(simd, T::zero());
        for first in (0..width).step_by(N * lanes) {
            for (columns, out) in columns.chunks(COLUMNS * rows).zip(out.chunks_mut(COLUMNS * self.stride)) {
                // A short tile repeats its last column.
                let mut tile = [&columns[..rows]; COLUMNS];
                for (index, column) in tile.iter_mut().enumerate() {
                    *column = &columns[(index * rows).min(columns.len() - rows)..][..rows];
                }
                let mut sums = [[zero; N]; COLUMNS];
                for (row, entries) in (0..rows).zip(self.transposed.chunks_exact(width)) {
                    let entries = &entries[first..][..N * lanes];
                    for (sums, column) in sums.iter_mut().zip(tile) {
                        let value = Vector::splat(simd, column[row]);
                        for (i, sum) in sums.iter_mut().enumerate() {
                            *sum = Vector::load(simd, &entries[i * lanes..]).mul_add(value, *sum);
                        }
                    }
                }
                for (index, sums) in sums.into_iter().enumerate() {
                    if index * rows < columns.len() {
                        let out = &mut out[index * self.stride + first..][..N * lanes];
                        for (i, sum) in sums.into_iter().enumerate() {
                            sum.store(&mut out[i * lanes..]);
                        }
                    }
                }
            }
        }
    }

    /// The atoms whose correlation with the residual passes their threshold by the most.
    /// `code` is the start of each active atom's column in `products`, and its weight. `pulls` gets every
    /// atom's correlation with the residual.
    #[inline(always)]
    pub fn price<S: Simd>(
        &self,
        simd: S,
        correlations: &[T],
        thresholds: &[T],
        code: (&[usize], &[T]),
        pulls: &mut [T],
    ) -> Largest<T, S> {
        let lanes = Vector::<T, S>::LANES;
        let mut best = Largest::new(simd);
        let mut first = 0;
        while first + 8 * lanes <= self.width {
            self.price_block::<S, 8>(simd, first, correlations, thresholds, code, (pulls, &mut best));
            first += 8 * lanes;
        }
        if first < self.width {
            self.price_block::<S, 4>(simd, first, correlations, thresholds, code, (pulls, &mut best));
        }
        best
    }

    #[inline(always)]
    fn price_block<S: Simd, const N: usize>(
        &self,
        simd: S,
        first: usize,
        correlations: &[T],
        thresholds: &[T],
        (starts, weights): (&[usize], &[T]),
        (pulls, best): (&mut [T], &mut Largest<T, S>),
    ) {
        let lanes = Vector::<T, S>::LANES;
        let (correlations, thresholds) =
            (&correlations[first..][..N * lanes], &thresholds[first..][..N * lanes]);
        let products = &self.products[first..];
        let mut residual = [Vector::splat(simd, T::zero()); N];
        for (i, residual) in residual.iter_mut().enumerate() {
            *residual = Vector::load(simd, &correlations[i * lanes..]);
        }
        for (&start, &weight) in starts.iter().zip(weights) {
            let (column, weight) = (&products[start..][..N * lanes], Vector::splat(simd, weight));
            for (i, residual) in residual.iter_mut().enumerate() {
                *residual = weight.neg_mul_add(Vector::load(simd, &column[i * lanes..]), *residual);
            }
        }
        let pulls = &mut pulls[first..][..N * lanes];
        for (i, residual) in residual.into_iter().enumerate() {
            residual.store(&mut pulls[i * lanes..]);
            let pull = if self.signed { residual.abs() } else { residual };
            best.see(simd, pull - Vector::load(simd, &thresholds[i * lanes..]));
        }
    }
}
