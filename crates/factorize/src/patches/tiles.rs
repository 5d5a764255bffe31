//! The cut of atoms x columns into tiles whose sums fill the vector registers.

use super::sheet::QUAD;
use sonodict_core::Real;
use sonodict_kernels::{Simd, Vector, WithSimd, dispatch};
use std::marker::PhantomData;

/// The atoms in a panel of filters: two of the widest vectors.
pub(super) const PANEL: usize = 32;
/// The quads in a tile. With two vectors of atoms their sums take 16 of 32 registers.
pub(super) const QUADS: usize = 8;
/// The quads taken at a time with 16 registers, and at the end of a clip.
pub(super) const HALF: usize = QUADS / 2;
/// The columns in a tile.
pub(super) const COLUMNS: usize = QUADS * QUAD;

/// Work on `N` vectors of atoms from `atom` on, in the columns from `column` on. The last tiles reach past the end.
pub(super) trait TileKernel<T: Real> {
    fn tile<S: Simd, const N: usize>(&mut self, simd: S, atom: usize, column: usize);
}

/// Visits the tiles in one order for any kernel.
pub(super) fn for_each_tile<T: Real>(kernel: &mut impl TileKernel<T>, atoms: usize, columns: usize) {
    dispatch(Tiles { kernel, atoms, columns, precision: PhantomData });
}

struct Tiles<'a, T, K> {
    kernel: &'a mut K,
    atoms: usize,
    columns: usize,
    precision: PhantomData<T>,
}

/// Never inlined, so that each shape of tile is a function with all the registers for its loop.
#[inline(never)]
fn call<T: Real, S: Simd, K: TileKernel<T>, const N: usize>(
    simd: S,
    kernel: &mut K,
    atom: usize,
    column: usize,
) {
    simd.vectorize(
        #[inline(always)]
        || kernel.tile::<S, N>(simd, atom, column),
    );
}

impl<T: Real, K: TileKernel<T>> WithSimd for Tiles<'_, T, K> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let lanes = Vector::<T, S>::LANES;
        for atom in (0..self.atoms).step_by(2 * lanes) {
            for column in (0..self.columns).step_by(COLUMNS) {
                match self.atoms - atom > lanes {
                    true => call::<T, S, K, 2>(simd, self.kernel, atom, column),
                    false => call::<T, S, K, 1>(simd, self.kernel, atom, column),
                }
            }
        }
    }
}
