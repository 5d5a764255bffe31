//! Hierarchical alternating least squares: exact coordinate descent on `1/2 h'Gh - c'h, h >= 0`,
//! for all the columns of a panel at once.

use crate::layout::packed::{Packed, STRIP, tile};
use crate::layout::panel::{Panel, Row, WIDTH};
use sonodict_core::{DMatrix, Real};
use sonodict_kernels::parallel::*;
use sonodict_kernels::{Simd, Vector, WithSimd, dispatch, vectorized};

/// A Gram matrix with each row divided by its diagonal entry, ready for sweeps.
pub(crate) struct Sweeper<T> {
    scaled: Packed<T>,
    steps: Vec<T>,
}

impl<T: Real> Sweeper<T> {
    /// Sweeps leave the first `fixed` coordinates alone, and set to zero those that have no effect.
    pub(crate) fn new(gram: &DMatrix<T>, fixed: usize) -> Self {
        let size = gram.nrows();
        let largest = (0..size).map(|index| gram[(index, index)]).fold(T::zero(), T::max);
        let negligible = (largest * T::of(1e-24)).max(T::min_positive_value());
        let step = |index| match gram[(index, index)] {
            curvature if index >= fixed && curvature > negligible => curvature.recip(),
            _ => T::zero(),
        };
        let steps: Vec<T> = (0..size).map(step).collect();
        let entry = |row, column| match row == column && row >= fixed {
            true => T::one(),
            false => gram[(column, row)] * steps[row],
        };
        Self { scaled: Packed::from_fn(size, size, entry), steps }
    }

    /// What the linear term of `coordinate` is multiplied by to give its target.
    pub(crate) fn step(&self, coordinate: usize) -> T {
        self.steps[coordinate]
    }

    /// Minimises over each row of `values` in turn. Returns each column's squared move.
    #[inline(never)]
    pub(crate) fn sweep(&self, targets: &[Row<T>], values: &mut [Row<T>]) -> Row<T> {
        dispatch(Sweep { scaled: &self.scaled, targets, values })
    }
}

/// Replaces `previous` by the nonnegative point ahead of `current`.
pub(crate) fn extrapolate<T: Real>(current: &[T], previous: &mut [T], momentum: T) {
    vectorized!(|| {
        for (value, &current) in previous.iter_mut().zip(current) {
            let ahead = current + momentum * (current - *value);
            *value = if ahead > T::zero() { ahead } else { T::zero() };
        }
    });
}

/// Improves `factor` (rows x atoms) in `|V - factor H|^2`, given `cross = V H'` and `gram = H H'`.
/// The first `fixed` atoms stay as they are.
pub(crate) fn refine<T: Real>(
    factor: &mut DMatrix<T>,
    cross: &DMatrix<T>,
    gram: &DMatrix<T>,
    fixed: usize,
    sweeps: usize,
) {
    let (sweeper, (rows, atoms)) = (Sweeper::new(gram, fixed), factor.shape());
    let span = |first: usize, atom: usize| atom * rows + first..atom * rows + rows.min(first + WIDTH);
    let solve = |first| {
        let (mut values, mut targets) = (Panel::zeros(atoms), Panel::zeros(atoms));
        for atom in 0..atoms {
            let span = span(first, atom);
            values[atom][..span.len()].copy_from_slice(&factor.as_slice()[span.clone()]);
            for (target, &cross) in targets[atom].iter_mut().zip(&cross.as_slice()[span]) {
                *target = cross * sweeper.step(atom);
            }
        }
        for _ in 0..sweeps {
            sweeper.sweep(&targets, &mut values);
        }
        (first, values)
    };
    let solved: Vec<_> = (0..rows).into_par_iter().step_by(WIDTH).map(solve).collect();
    for (first, values) in solved {
        for (atom, row) in values.iter().enumerate() {
            let out = &mut factor.as_mut_slice()[span(first, atom)];
            out.copy_from_slice(&row[..out.len()]);
        }
    }
}

struct Sweep<'a, T> {
    scaled: &'a Packed<T>,
    targets: &'a [Row<T>],
    values: &'a mut [Row<T>],
}

impl<T: Real> Sweep<'_, T> {
    /// The gradients of a strip of coordinates are one register tile of a matrix product. Each move
    /// then corrects the gradients after it in the strip, so the order of updates is the plain one.
    #[inline(always)]
    fn run<S: Simd, const N: usize>(self, simd: S) -> Row<T> {
        let (lanes, size, zero) = (Vector::<T, S>::LANES, self.values.len(), Vector::splat(simd, T::zero()));
        let mut squared_moves = [T::zero(); WIDTH];
        for step in 0..WIDTH / (N * lanes) {
            let lane = step * N * lanes;
            let mut moved = [zero; N];
            for strip in 0..size.div_ceil(STRIP) {
                let gram = self.scaled.strip(strip);
                let mut sums = tile::<T, S, N>(simd, gram, self.values, lane);
                let first = strip * STRIP;
                // Written out, because a loop over the rows would move the tile out of the registers.
                macro_rules! update_rows {
                    ($($row:literal)*) => {$(
                        if first + $row < size {
                            let (values, targets) = (&mut self.values[first + $row], &self.targets[first + $row]);
                            let (couplings, next) = (&gram[first + $row], $row + 1);
                            for index in 0..N {
                                let at = lane + index * lanes;
                                let old = Vector::load(simd, &values[at..]);
                                let new = (old + (Vector::load(simd, &targets[at..]) - sums[$row][index])).max(zero);
                                new.store(&mut values[at..]);
                                let change = new - old;
                                moved[index] = change.mul_add(change, moved[index]);
                                for later in next..STRIP {
                                    let coupling = Vector::splat(simd, couplings[later]);
                                    sums[later][index] = coupling.mul_add(change, sums[later][index]);
                                }
                            }
                        }
                    )*};
                }
                update_rows!(0 1 2 3 4 5);
                const { assert!(STRIP == 6) };
            }
            for (index, moved) in moved.iter().enumerate() {
                moved.store(&mut squared_moves[lane + index * lanes..]);
            }
        }
        squared_moves
    }
}

impl<T: Real> WithSimd for Sweep<'_, T> {
    type Output = Row<T>;
    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Row<T> {
        if const { S::REGISTER_COUNT >= 32 } { self.run::<S, 4>(simd) } else { self.run::<S, 2>(simd) }
    }
}
