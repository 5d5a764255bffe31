//! The cut of atoms x columns into tiles whose responses fill the vector registers.

use sonodict_core::Real;
use sonodict_kernels::{Simd, Vector, WithSimd, dispatch};
use std::marker::PhantomData;

/// The atoms in a panel of filters: two of the widest vectors.
pub(super) const PANEL: usize = 32;
/// The most columns in a tile. With two vectors of atoms they take 28 of 32 registers, and 6 take 12 of 16.
pub(super) const MOST_COLUMNS: usize = 14;

/// Work on `N` vectors of atoms from `atom` on, in `W` columns from `column` on. The last tiles reach past the end.
pub(super) trait TileKernel<T: Real> {
    fn tile<S: Simd, const N: usize, const W: usize>(&mut self, simd: S, atom: usize, column: usize);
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

impl<T: Real, K: TileKernel<T>> Tiles<'_, T, K> {
    #[inline(always)]
    fn run<S: Simd, const WHOLE: usize, const HALF: usize>(self, simd: S) {
        let lanes = Vector::<T, S>::LANES;
        for atom in (0..self.atoms).step_by(2 * lanes) {
            for column in (0..self.columns).step_by(WHOLE) {
                match (self.atoms - atom > lanes, self.columns - column > HALF) {
                    (true, true) => call::<T, S, K, 2, WHOLE>(simd, self.kernel, atom, column),
                    (true, false) => call::<T, S, K, 2, HALF>(simd, self.kernel, atom, column),
                    (false, true) => call::<T, S, K, 1, WHOLE>(simd, self.kernel, atom, column),
                    (false, false) => call::<T, S, K, 1, HALF>(simd, self.kernel, atom, column),
                }
            }
        }
    }
}

/// Never inlined, so that each shape of tile is a function with all the registers for its loop.
#[inline(never)]
fn call<T: Real, S: Simd, K: TileKernel<T>, const N: usize, const W: usize>(
    simd: S,
    kernel: &mut K,
    atom: usize,
    column: usize,
) {
    simd.vectorize(
        #[inline(always)]
        || kernel.tile::<S, N, W>(simd, atom, column),
    );
}

impl<T: Real, K: TileKernel<T>> WithSimd for Tiles<'_, T, K> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        if const { S::REGISTER_COUNT >= 32 } {
            self.run::<S, MOST_COLUMNS, { MOST_COLUMNS / 2 }>(simd)
        } else {
            self.run::<S, 6, 3>(simd)
        }
    }
}
