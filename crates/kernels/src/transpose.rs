//! Lays stretches of values side by side, so that a vector holds one value of each.

use crate::real::Real;
use nalgebra::{DMatrix, DMatrixView};
use pulp::Simd;

/// Columns are moved this many at a time, so rows need room for a whole number of them.
const GROUP: usize = 8;

/// A copy of a view, a column at a time. nalgebra's `into_owned` goes value by value, which is far slower.
pub fn copied<T: Real>(matrix: DMatrixView<'_, T>) -> DMatrix<T> {
    let mut values = Vec::with_capacity(matrix.len());
    matrix.column_iter().for_each(|column| values.extend_from_slice(column.as_slice()));
    DMatrix::from_vec(matrix.nrows(), matrix.ncols(), values)
}

/// Writes the first `rows` values of `source(column)` down each of `columns` columns of `out`, whose
/// rows are `pitch` apart.
#[inline(always)]
pub fn transpose<'a, T: Real, S: Simd>(
    source: impl Fn(usize) -> &'a [T],
    (rows, columns): (usize, usize),
    out: &mut [T],
    pitch: usize,
) {
    #[cfg(target_arch = "x86_64")]
    let shuffles = avx::Shuffles::for_kernel::<T, S>(rows);
    for first in (0..columns).step_by(GROUP) {
        let mut stretches = [&[][..]; GROUP];
        for (column, stretch) in stretches.iter_mut().enumerate() {
            *stretch = &source((first + column).min(columns - 1))[..rows];
        }
        #[cfg(target_arch = "x86_64")]
        if let Some(shuffles) = shuffles {
            shuffles.transpose(stretches, rows, &mut out[first..], pitch);
            continue;
        }
        for row in 0..rows {
            for (out, stretch) in out[row * pitch + first..][..GROUP].iter_mut().zip(stretches) {
                *out = stretch[row];
            }
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod avx {
    use super::GROUP;
    use crate::real::Real;
    use crate::vector::Vector;
    use pulp::{Simd, x86::V3};
    use std::arch::x86_64::__m256;

    /// Moves four rows of single precision at a time, where copying value by value would cost half as
    /// much as the constant-Q filters themselves.
    #[derive(Clone, Copy)]
    pub struct Shuffles(V3);

    impl Shuffles {
        #[inline(always)]
        pub fn for_kernel<T: Real, S: Simd>(rows: usize) -> Option<Self> {
            let suits = size_of::<T>() == 4 && Vector::<T, S>::LANES >= GROUP && rows >= 4;
            if suits { V3::try_new().map(Self) } else { None }
        }

        #[inline(always)]
        pub fn transpose<T: Real>(self, stretches: [&[T]; GROUP], rows: usize, out: &mut [T], pitch: usize) {
            let avx = self.0.avx;
            for step in 0..rows.div_ceil(4) {
                // The last step overlaps the one before it.
                let row = (4 * step).min(rows - 4);
                let mut pairs: [__m256; 4] = bytemuck::Zeroable::zeroed();
                for (column, pair) in pairs.iter_mut().enumerate() {
                    let low =
                        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&stretches[column][row..row + 4]));
                    let high = bytemuck::pod_read_unaligned(bytemuck::cast_slice(
                        &stretches[column + 4][row..row + 4],
                    ));
                    *pair = avx._mm256_set_m128(high, low);
                }
                let [a, b, c, d] = pairs;
                let (ab_early, ab_late) = (avx._mm256_unpacklo_ps(a, b), avx._mm256_unpackhi_ps(a, b));
                let (cd_early, cd_late) = (avx._mm256_unpacklo_ps(c, d), avx._mm256_unpackhi_ps(c, d));
                let lines = [
                    avx._mm256_shuffle_ps::<0x44>(ab_early, cd_early),
                    avx._mm256_shuffle_ps::<0xEE>(ab_early, cd_early),
                    avx._mm256_shuffle_ps::<0x44>(ab_late, cd_late),
                    avx._mm256_shuffle_ps::<0xEE>(ab_late, cd_late),
                ];
                for (index, line) in lines.iter().enumerate() {
                    let at = (row + index) * pitch;
                    bytemuck::cast_slice_mut(&mut out[at..at + GROUP])
                        .copy_from_slice(bytemuck::bytes_of(line));
                }
            }
        }
    }
}
