//! Clips of one shape, interleaved so that a vector lane is a clip.
//!
//! One clip's matrices are too small to keep a processor busy. Interleaved, a product along either mode
//! is one tall matrix product, and coordinate descent runs on many clips at once.

use sonodict_core::{Clips, DMatrix, Real, Result, Source, check};
use sonodict_kernels::parallel::*;
use sonodict_kernels::{
    Filter, MatRef, Simd, Vector, dispatched, gemm, resample, vectorized, view, view_mut,
};

/// The clips in a block.
pub(super) const LANES: usize = 16;

/// [`LANES`] matrices of one shape. Entry `(i, j)` of matrix `lane` is at row `i LANES + lane`, column `j`.
#[derive(Clone, Debug)]
pub(super) struct Block<T>(pub DMatrix<T>);

impl<T: Real> Block<T> {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self(DMatrix::from_vec(rows * LANES, columns, vec![T::zero(); rows * LANES * columns]))
    }

    pub fn shape(&self) -> (usize, usize) {
        (self.0.nrows() / LANES, self.0.ncols())
    }

    /// The values of each entry in all lanes, column after column.
    pub fn entries(&self) -> &[[T; LANES]] {
        self.0.as_slice().as_chunks().0
    }

    pub fn entries_mut(&mut self) -> &mut [[T; LANES]] {
        self.0.as_mut_slice().as_chunks_mut().0
    }

    /// One of the matrices.
    pub fn lane(&self, lane: usize) -> DMatrix<T> {
        let (rows, columns) = self.shape();
        DMatrix::from_iterator(rows, columns, self.entries().iter().map(|entry| entry[lane]))
    }

    /// Each matrix times `right`.
    pub fn times(&self, right: MatRef<'_, T>) -> Self {
        let mut out = Self::zeros(self.shape().0, right.ncols());
        gemm(view_mut(&mut out.0), view(&self.0), right);
        out
    }

    /// Each matrix transposed.
    pub fn transposed(&self) -> Self {
        let (rows, columns) = self.shape();
        let (mut out, entries) = (Self::zeros(columns, rows), self.entries());
        vectorized!(|| {
            for (row, out) in out.entries_mut().chunks_exact_mut(columns).enumerate() {
                out.iter_mut().enumerate().for_each(|(column, out)| *out = entries[column * rows + row]);
            }
        });
        out
    }

    /// The sum over lanes of `self' other`.
    pub fn cross(&self, other: &Self) -> DMatrix<f64> {
        let mut out = DMatrix::zeros(self.0.ncols(), other.0.ncols());
        if self.shape().0 >= TALL {
            inner_products(self, other, &mut out);
        } else {
            gemm(view_mut(&mut out), view(&self.0).transpose(), view(&other.0));
        }
        out.map(T::as_f64)
    }
}

/// From so many rows on, summing down the columns beats a matrix product, which would first transpose one block.
const TALL: usize = 24;

dispatched! {
    /// Takes three columns of `left` and four of `right` at a time. Where there are fewer, the last is repeated.
    fn inner_products<T: Real, S: Simd>(simd: S, left: &Block<T>, right: &Block<T>, out: &mut DMatrix<T>) {
        let ((rows, columns), depth, lanes) = (out.shape(), left.0.nrows(), Vector::<T, S>::LANES);
        for top in (0..rows).step_by(3) {
            for first in (0..columns).step_by(4) {
                let (mut lefts, mut rights) = ([&left.0.as_slice()[..depth]; 3], [&right.0.as_slice()[..depth]; 4]);
                for (row, own) in (top..).zip(&mut lefts) {
                    *own = &left.0.as_slice()[row.min(rows - 1) * depth..][..depth];
                }
                for (column, own) in (first..).zip(&mut rights) {
                    *own = &right.0.as_slice()[column.min(columns - 1) * depth..][..depth];
                }
                let mut sums = [[Vector::splat(simd, T::zero()); 4]; 3];
                for at in (0..depth / lanes).map(|step| step * lanes) {
                    for (sums, left) in sums.iter_mut().zip(lefts) {
                        for (sum, right) in sums.iter_mut().zip(rights) {
                            *sum = Vector::load(simd, &left[at..at + lanes]).mul_add(Vector::load(simd, &right[at..at + lanes]), *sum);
                        }
                    }
                }
                for (row, sums) in (top..).zip(sums) {
                    for (column, sum) in (first..).zip(sums) {
                        out[(row.min(rows - 1), column.min(columns - 1))] = sum.sum();
                    }
                }
            }
        }
    }
}

/// Clips as blocks of bands x frames. Lanes past the last clip are zero, and so add nothing to any sum.
#[derive(Clone, Debug)]
pub(super) struct Stack<T> {
    pub blocks: Vec<Block<T>>,
    pub clips: usize,
    /// The sum of all squared values.
    pub energy: f64,
}

impl<T: Real> Stack<T> {
    pub fn new(clips: &Clips<T>, frames: usize) -> Result<Self> {
        check::nonnegative("Tucker-2", clips.as_slice(), clips.rows())?;
        check::size(clips.rows() * frames, clips.len().next_multiple_of(LANES))?;
        let block = |first: usize| {
            let (mut block, mut energy) = (Block::zeros(clips.rows(), frames), 0.0);
            for (lane, index) in (first..clips.len()).take(LANES).enumerate() {
                let clip = resample(clips.clip_slice(index), clips.rows(), frames, Filter::Area);
                for (entry, &value) in block.entries_mut().iter_mut().zip(clip.as_slice()) {
                    entry[lane] = value;
                    energy += value.as_f64() * value.as_f64();
                }
            }
            (block, energy)
        };
        let (blocks, energies): (_, Vec<f64>) =
            (0..clips.len()).into_par_iter().step_by(LANES).map(block).unzip();
        Ok(Self { blocks, clips: clips.len(), energy: energies.iter().sum() })
    }

    /// The clips of `data` at `indices`. Only a few are in memory at their full length at a time.
    pub fn read(data: &dyn Source<T>, indices: &[usize], rows: usize, frames: usize) -> Result<Self> {
        check::size(rows * frames, indices.len())?;
        let mut stack = Self { blocks: Vec::new(), clips: indices.len(), energy: 0.0 };
        for indices in indices.chunks(4 * LANES) {
            let clips = data.read(indices)?;
            check::rows(clips.rows(), rows)?;
            let part = Self::new(&clips, frames)?;
            stack.blocks.extend(part.blocks);
            stack.energy += part.energy;
        }
        Ok(stack)
    }

    /// Bands and frames.
    pub fn shape(&self) -> (usize, usize) {
        self.blocks[0].shape()
    }
}
