//! The derivative of a loss in the dictionary, through the codes of one clip.
//!
//! For a column `v` with code `h` on the support `S`, and the loss's slope `g` in `h`, let
//! `u_S = (W_S' W_S + ridge I)^-1 g_S`. The gradient is `(v - Wh) u' - W u h'`.

use sonodict_core::{DMatrix, Real, Result, check};
use sonodict_factorize::{SparseSolver, Supports};
use sonodict_kernels::{Simd, Vector, dispatched};

/// The codes of one clip, with what their derivative needs.
pub(super) struct ClipCodes<T: Real> {
    /// Atoms x columns.
    pub codes: DMatrix<T>,
    pub supports: Supports,
    /// The inverse Gram matrix of each column's atoms, if the derivative is wanted.
    inverses: Vec<T>,
}

impl<T: Real> ClipCodes<T> {
    /// Encodes a clip, starting from its earlier supports if there are any.
    pub fn new(
        solver: &mut SparseSolver<T>,
        (rows, atoms): (usize, usize),
        clip: &[T],
        start: &Supports,
        with_derivative: bool,
    ) -> Result<Self> {
        let columns = clip.len() / rows;
        check::size(atoms, columns)?;
        // Room for codes of a typical size.
        let (mut supports, mut inverses) = (Supports::default(), Vec::with_capacity(400 * columns));
        let mut codes = vec![T::zero(); atoms * columns];
        solver.solve(clip, start, &mut |column, code| {
            code.entries().for_each(|(atom, value)| codes[column * atoms + atom] = value);
            code.push_support(&mut supports);
            if with_derivative {
                code.extend_with_inverse(&mut inverses);
            }
        })?;
        Ok(Self { codes: DMatrix::from_vec(atoms, columns, codes), supports, inverses })
    }
}

dispatched!(
    /// Adds to `gradient` that of a loss whose gradient in the `encoded` codes of `clip` is `derivatives`.
    pub(super) fn backward<T: Real, S: Simd>(
        simd: S,
        encoded: &ClipCodes<T>,
        dictionary: &DMatrix<T>,
        clip: &[T],
        derivatives: &[T],
        gradient: &mut [T],
    ) {
        let ((rows, atoms), dictionary) = (dictionary.shape(), dictionary.as_slice());
        let (lanes, mut terms) = (Vector::<T, S>::LANES, Vec::new());
        let (mut u, mut inverses) = (Vec::new(), encoded.inverses.as_slice());
        let codes = encoded.codes.as_slice().chunks_exact(atoms).zip(encoded.supports.atoms());
        for ((v, (h, support)), slope) in
            clip.chunks_exact(rows).zip(codes).zip(derivatives.chunks_exact(atoms))
        {
            let size = support.len();
            let own = inverses.split_off(..size * size).unwrap_or_default();
            u.resize(size.next_multiple_of(lanes), T::zero());
            // A vector that reaches past its column takes in values that are never used.
            for first in (0..size).step_by(lanes) {
                let mut sum = Vector::splat(simd, T::zero());
                for (index, atom) in support.clone().enumerate() {
                    let column = Vector::load_within(simd, &own[index * size + first..]);
                    sum = Vector::splat(simd, slope[atom]).mul_add(column, sum);
                }
                sum.store(&mut u[first..]);
            }

            terms.clear();
            terms.extend(support.zip(&u).map(|(atom, &u)| (atom * rows, h[atom], u)));
            // The residual and the image of some rows stay in registers.
            for first in (0..rows).step_by(lanes) {
                let count = lanes.min(rows - first);
                let (mut residual, mut image) =
                    (Vector::load_within(simd, &v[first..][..count]), Vector::splat(simd, T::zero()));
                for &(start, h, u) in &terms {
                    let atom = Vector::load_within(simd, &dictionary[start + first..][..count]);
                    residual = Vector::splat(simd, h).neg_mul_add(atom, residual);
                    image = Vector::splat(simd, u).mul_add(atom, image);
                }
                for &(start, h, u) in &terms {
                    let sum = Vector::splat(simd, u)
                        .mul_add(residual, Vector::load_within(simd, &gradient[start + first..][..count]));
                    Vector::splat(simd, h)
                        .neg_mul_add(image, sum)
                        .store_within(&mut gradient[start + first..][..count]);
                }
            }
        }
    }
);
