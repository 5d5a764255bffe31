//! The derivative of a loss in the dictionary, through the codes of one clip.
//!
//! For a column `v` with code `h` on the support `S`, and the loss's slope `g` in `h`, let
//! `u_S = (W_S' W_S + ridge I)^-1 g_S`. The gradient is `(v - Wh) u' - W u h'`.

use sonodict_core::kernels::{Simd, WithSimd, axpy, dispatch, dot};
use sonodict_core::{DMatrix, Real, Result, check};
use sonodict_factorize::{Encoder, Member};

/// Ends a column's members in a clip's list of supports.
const END: Member = Member::MAX;

/// The codes of one clip, with what their derivative needs.
pub(super) struct ClipCodes<T: Real> {
    /// Atoms x columns.
    pub codes: DMatrix<T>,
    /// Each column's members, then `END`.
    pub supports: Vec<Member>,
    /// The square roots of the columns' inverse Gram matrices.
    roots: Vec<f64>,
}

impl<T: Real> ClipCodes<T> {
    /// Encodes a clip, starting from its earlier `supports` if there are any.
    pub fn new(
        encoder: &mut Encoder<T>,
        (rows, atoms): (usize, usize),
        clip: &[T],
        supports: &[Member],
    ) -> Result<Self> {
        let columns = clip.len() / rows;
        check::size(atoms, columns)?;
        let mut earlier = supports.split(|&member| member == END);
        let mut start = |_, guess: &mut Vec<Member>| {
            guess.clear();
            guess.extend(earlier.next().unwrap_or_default());
        };
        // Room for codes of a typical size.
        let (mut supports, mut roots) = (Vec::with_capacity(20 * columns), Vec::with_capacity(400 * columns));
        let mut codes = vec![T::zero(); atoms * columns];
        encoder.encode(clip, &mut start, &mut |column, code| {
            code.entries().for_each(|(atom, value)| codes[column * atoms + atom] = value);
            supports.extend(code.support().iter().chain([&END]));
            code.extend_with_inverse_root(&mut roots);
        })?;
        Ok(Self { codes: DMatrix::from_vec(atoms, columns, codes), supports, roots })
    }

    /// Adds to `gradient` that of a loss whose gradient in the codes is `slopes`.
    pub fn backward(&self, dictionary: &DMatrix<T>, clip: &[T], slopes: &DMatrix<T>, gradient: &mut [T]) {
        dispatch(Backward { codes: self, dictionary, clip, slopes, gradient });
    }
}

struct Backward<'a, T: Real> {
    codes: &'a ClipCodes<T>,
    dictionary: &'a DMatrix<T>,
    clip: &'a [T],
    slopes: &'a DMatrix<T>,
    gradient: &'a mut [T],
}

impl<T: Real> WithSimd for Backward<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let ((rows, atoms), dictionary) = (self.dictionary.shape(), self.dictionary.as_slice());
        let (mut roots, mut supports) =
            (self.codes.roots.as_slice(), self.codes.supports.split(|&m| m == END));
        let (mut residual, mut image) = (vec![T::zero(); rows], vec![T::zero(); rows]);
        let (mut g, mut u) = (Vec::new(), Vec::new());
        let codes = self.codes.codes.as_slice().chunks_exact(atoms);
        for ((v, h), slope) in
            self.clip.chunks_exact(rows).zip(codes).zip(self.slopes.as_slice().chunks_exact(atoms))
        {
            let support = supports.next().unwrap_or_default();
            g.clear();
            g.extend(support.iter().map(|&member| slope[member as usize / 2].as_f64()));
            u.clear();
            u.resize(support.len(), 0.0);
            for _ in support {
                let root;
                (root, roots) = roots.split_at(support.len());
                let along = dot(simd, root, &g);
                axpy(simd, &mut u, along, root);
            }

            residual.copy_from_slice(v);
            image.fill(T::zero());
            for (&member, &u) in support.iter().zip(&u) {
                let atom = member as usize / 2;
                axpy(simd, &mut residual, -h[atom], &dictionary[atom * rows..]);
                axpy(simd, &mut image, T::of(u), &dictionary[atom * rows..]);
            }
            for (&member, &u) in support.iter().zip(&u) {
                let atom = member as usize / 2;
                let out = &mut self.gradient[atom * rows..][..rows];
                axpy(simd, out, T::of(u), &residual);
                axpy(simd, out, -h[atom], &image);
            }
        }
    }
}
