//! The eigendecomposition of a symmetric matrix: Householder reflections make it tridiagonal, and implicit
//! QL steps with Wilkinson's shift make it diagonal.
//!
//! Most of the work is applying the rotations and reflections, last first, to unit vectors. A *strip* of
//! these, one in each vector lane, stays in the cache until they have become eigenvectors.

use super::{Simd, Vector, WithSimd, axpy, dispatch, dot, length};
use crate::{DMatrix, Error, Result};
use rayon::prelude::*;

/// The eigenvectors in a strip.
const STRIP: usize = 16;
/// The most QL steps for one eigenvalue. Two are usual.
const MOST_STEPS: usize = 60;

/// One entry of each of a strip's eigenvectors.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Row([f64; STRIP]);

/// The eigenvalues of a symmetric matrix, largest first, and its eigenvectors as columns. Only the lower
/// triangle is read.
pub fn symmetric_eigen(matrix: &DMatrix<f64>) -> Result<(Vec<f64>, DMatrix<f64>)> {
    leading_eigen(matrix, matrix.nrows())
}

/// As [`symmetric_eigen`], with all the eigenvalues but at most `count` eigenvectors.
pub fn leading_eigen(matrix: &DMatrix<f64>, count: usize) -> Result<(Vec<f64>, DMatrix<f64>)> {
    let failure =
        || Error::data("an eigendecomposition did not converge", "scale the input nearer to unit size");
    let (size, mut lower) = (matrix.nrows(), matrix.clone());
    assert!(matrix.is_square());
    if size == 0 {
        return Ok((Vec::new(), lower));
    }
    lower.fill_upper_triangle(0.0, 1);
    if !lower.as_slice().iter().all(|entry| entry.is_finite()) {
        return Err(failure());
    }
    // At unit size no square overflows, and one that vanishes does not matter.
    let scale = lower.as_slice().iter().fold(f64::MIN_POSITIVE, |peak, entry| peak.max(entry.abs()));
    lower.as_mut_slice().iter_mut().for_each(|entry| *entry /= scale);
    let (mut diagonal, mut beside) = dispatch(Reduce(&mut lower));

    let norm = diagonal.iter().chain(&beside).fold(0.0f64, |peak, entry| peak.max(entry.abs()));
    let mut sweeps = Vec::new();
    for first in 0..size {
        for step in 0.. {
            let coupled =
                beside[first..].iter().take_while(|entry| entry.abs() > f64::EPSILON * norm).count();
            if coupled == 0 {
                break;
            } else if step == MOST_STEPS {
                return Err(failure());
            }
            let block = first..=first + coupled;
            sweeps
                .push(Sweep { first, rotations: ql_step(&mut diagonal[block.clone()], &mut beside[block]) });
        }
    }

    let mut order: Vec<usize> = (0..size).collect();
    order.sort_by(|&a, &b| diagonal[b].total_cmp(&diagonal[a]));
    let mut vectors = DMatrix::zeros(size, count.min(size));
    // Small matrices are not worth waking another thread.
    let strips =
        vectors.as_mut_slice().par_chunks_mut(STRIP * size).with_min_len(if size < 128 { size } else { 1 });
    strips.enumerate().for_each(|(index, vectors)| {
        let places = &order[index * STRIP..][..vectors.len() / size];
        let mut strip = vec![Row([0.0; STRIP]); size];
        places.iter().enumerate().for_each(|(lane, &place)| strip[place].0[lane] = 1.0);
        // The steps after an eigenvalue has converged leave its vector alone.
        let sweeps =
            &sweeps[..sweeps.partition_point(|sweep| places.iter().any(|&place| sweep.first <= place))];
        dispatch(Apply { reflections: lower.as_slice(), sweeps, strip: &mut strip });
        for (lane, vector) in vectors.chunks_exact_mut(size).enumerate() {
            vector.iter_mut().zip(&strip).for_each(|(entry, row)| *entry = row.0[lane]);
        }
    });
    Ok((order.iter().map(|&index| diagonal[index] * scale).collect(), vectors))
}

/// Gives the diagonal of the tridiagonal form and the entries beside it, which end in a zero. Each
/// column of the matrix, which must be lower triangular, is left holding the `v` of its reflection `I - v v'`.
struct Reduce<'a>(&'a mut DMatrix<f64>);

impl WithSimd for Reduce<'_> {
    type Output = (Vec<f64>, Vec<f64>);

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let (size, lanes) = (self.0.nrows(), Vector::<f64, S>::LANES);
        let (mut diagonal, mut beside) = (vec![0.0; size], vec![0.0; size]);
        // A reflection takes `v w' + w v'` from the rest. The same pass multiplies the rest by the next
        // reflection's `u`, for that one's `w`.
        let (mut v, mut w, mut image) = (vec![0.0; size], vec![0.0; size], vec![0.0; size]);
        for step in 0..size {
            let (u, rest) = self.0.as_mut_slice()[step * size..].split_at_mut(size);
            axpy(simd, &mut u[step..], -w[step], &v[step..]);
            axpy(simd, &mut u[step..], -v[step], &w[step..]);
            (diagonal[step], beside[step]) = (std::mem::take(&mut u[step]), reflect(&mut u[step + 1..]));
            image.fill(0.0);
            for (at, column) in (step + 1..).zip(rest.chunks_exact_mut(size)) {
                column[at] -= 2.0 * v[at] * w[at];
                let (mut sum, whole) = (column[at] * u[at], at + 1 + (size - at - 1) % lanes);
                for row in at + 1..whole {
                    column[row] -= v[row] * w[at] + w[row] * v[at];
                    image[row] += column[row] * u[at];
                    sum += column[row] * u[row];
                }
                let [u_at, v_at, w_at, mut sums] = [u[at], v[at], w[at], 0.0].map(|x| Vector::splat(simd, x));
                let [u, v, w] = [&*u, &v, &w].map(|vector| vector[whole..].chunks_exact(lanes));
                let outputs =
                    column[whole..].chunks_exact_mut(lanes).zip(image[whole..].chunks_exact_mut(lanes));
                for ((column, image), (u, (v, w))) in outputs.zip(u.zip(v.zip(w))) {
                    let entries = Vector::load(simd, v).neg_mul_add(w_at, Vector::load(simd, column));
                    let entries = Vector::load(simd, w).neg_mul_add(v_at, entries);
                    sums = sums + entries * Vector::load(simd, u);
                    entries.mul_add(u_at, Vector::load(simd, image)).store(image);
                    entries.store(column);
                }
                image[at] += sum + sums.sum();
            }
            let overlap = dot(simd, &image, u);
            axpy(simd, &mut image, -overlap / 2.0, u);
            v.copy_from_slice(u);
            std::mem::swap(&mut w, &mut image);
        }
        (diagonal, beside)
    }
}

/// Replaces `x` by the `v` for which `(I - v v') x` has only a first entry, and returns that entry.
fn reflect(x: &mut [f64]) -> f64 {
    let norm = length(x);
    if norm < 1e-100 {
        x.fill(0.0);
        return 0.0;
    }
    let signed = norm.copysign(x[0]);
    x[0] += signed;
    let gain = (signed * x[0]).sqrt().recip();
    x.iter_mut().for_each(|entry| *entry *= gain);
    -signed
}

/// The cosines and sines of rotations of adjacent rows, from the last pair to the one at `first`.
struct Sweep {
    first: usize,
    rotations: Vec<(f64, f64)>,
}

/// One step on a tridiagonal block with diagonal `d` and neighbours `e`. Returns its rotations.
fn ql_step(d: &mut [f64], e: &mut [f64]) -> Vec<(f64, f64)> {
    let last = d.len() - 1;
    let ratio = (d[1] - d[0]) / (2.0 * e[0]);
    let shift = d[0] - e[0] / (ratio + (ratio * ratio + 1.0).sqrt().copysign(ratio));
    let (mut cosine, mut sine, mut moved, mut pivot) = (1.0, 1.0, 0.0, d[last] - shift);
    let mut rotations = Vec::with_capacity(last);
    for row in (0..last).rev() {
        let (bulge, coupling) = (sine * e[row], cosine * e[row]);
        let squares = bulge * bulge + pivot * pivot;
        let radius = if squares > 1e-280 { squares.sqrt() } else { bulge.hypot(pivot) };
        (cosine, sine) = if radius > 0.0 { (pivot / radius, bulge / radius) } else { (1.0, 0.0) };
        let lower = d[row + 1] - moved;
        let mixed = (d[row] - lower) * sine + 2.0 * cosine * coupling;
        (moved, pivot) = (sine * mixed, cosine * mixed - coupling);
        (d[row + 1], e[row + 1]) = (lower + moved, radius);
        rotations.push((cosine, sine));
    }
    (d[0], e[0], e[last]) = (d[0] - moved, pivot, 0.0);
    rotations
}

/// Multiplies a strip by the rotations, and then by the reflections that [`Reduce`] left.
struct Apply<'a> {
    reflections: &'a [f64],
    sweeps: &'a [Sweep],
    strip: &'a mut [Row],
}

impl WithSimd for Apply<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let lanes = Vector::<f64, S>::LANES;
        let zeros = [Vector::splat(simd, 0.0); STRIP];
        for Sweep { first, rotations } in self.sweeps.iter().rev() {
            // Registers carry the row that each rotation shares with the next.
            let (mut carried, strip) = (zeros, &mut self.strip[*first..=first + rotations.len()]);
            for (part, upper) in strip[0].0.chunks_exact(lanes).zip(&mut carried) {
                *upper = Vector::load(simd, part);
            }
            for (at, &(cosine, sine)) in rotations.iter().rev().enumerate() {
                let (cosine, sine) = (Vector::splat(simd, cosine), Vector::splat(simd, sine));
                for (index, upper) in carried[..STRIP / lanes].iter_mut().enumerate() {
                    let lower = Vector::load(simd, &strip[at + 1].0[index * lanes..]);
                    cosine.mul_add(*upper, sine * lower).store(&mut strip[at].0[index * lanes..]);
                    *upper = sine.neg_mul_add(*upper, cosine * lower);
                }
            }
            for (part, upper) in strip[rotations.len()].0.chunks_exact_mut(lanes).zip(&carried) {
                upper.store(part);
            }
        }

        // One pass applies a reflection and takes the products with the one before it.
        let (size, mut products) = (self.strip.len(), zeros);
        for step in (0..size).rev() {
            let [v, before] =
                [step, step.saturating_sub(1)].map(|column| &self.reflections[column * size..][step..size]);
            let mut sums = zeros;
            for ((row, &v), &before) in self.strip[step..].iter_mut().zip(v).zip(before) {
                let (v, before) = (Vector::splat(simd, v), Vector::splat(simd, before));
                for (index, part) in row.0.chunks_exact_mut(lanes).enumerate() {
                    let reflected = products[index].neg_mul_add(v, Vector::load(simd, part));
                    sums[index] = reflected.mul_add(before, sums[index]);
                    reflected.store(part);
                }
            }
            products = sums;
        }
    }
}
