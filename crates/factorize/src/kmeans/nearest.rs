//! Distances from points to centres, through a matrix product.

use crate::layout::packed::Packed;
use crate::layout::panel::{Panel, Row, WIDTH, gain};
use sonodict_core::{DMatrix, Real};
use sonodict_kernels::parallel::*;
use sonodict_kernels::vectorized;

/// Centres, moved to their own mean and scaled to unit size. Far from the origin, distances that come
/// from inner products would be lost in rounding.
pub(super) struct Centres<T> {
    packed: Packed<T>,
    half_squares: Vec<T>,
    origin: Vec<T>,
    gain: T,
}

impl<T: Real> Centres<T> {
    pub(super) fn new(centres: &DMatrix<T>) -> Self {
        let (rows, atoms) = centres.shape();
        let largest = centres.iter().fold(T::zero(), |largest, value| largest.max(value.abs()));
        let gain = if largest > T::zero() { gain(largest) } else { T::one() };
        let mean = |row| centres.row(row).iter().map(|&value| value * gain).sum::<T>() / T::of(atoms as f64);
        let origin: Vec<T> = (0..rows).map(mean).collect();
        let entry = |atom, row| centres[(row, atom)] * gain - origin[row];
        let half_square = |atom| (0..rows).map(|row| entry(atom, row).powi(2)).sum::<T>() * T::of(0.5);
        let half_squares = (0..atoms).map(half_square).collect();
        Self { packed: Packed::from_fn(atoms, rows, entry), half_squares, origin, gain }
    }

    fn panel(&self, points: &[T]) -> Panel<T> {
        let mut panel = Panel::from_columns(points, self.origin.len(), &[self.gain; WIDTH]);
        for (row, &origin) in panel.iter_mut().zip(&self.origin) {
            row.iter_mut().for_each(|value| *value -= origin);
        }
        panel
    }

    /// The nearest centre to each of the column-major `points`. A tie goes to the first.
    pub(super) fn nearest(&self, points: &[T]) -> Vec<usize> {
        let mut labels = vec![0; points.len() / self.origin.len()];
        let panels = points.par_chunks(self.origin.len() * WIDTH).zip(labels.par_chunks_mut(WIDTH));
        panels.for_each(|(points, labels)| {
            let winners = self.winners(&self.panel(points));
            labels.iter_mut().zip(winners).for_each(|(label, winner)| *label = winner.as_f64() as usize);
        });
        labels
    }

    /// Indices are held as reals, which share the lanes of the scores and are exact at any allowed size.
    fn winners(&self, panel: &[Row<T>]) -> Row<T> {
        vectorized!(|| {
            let (mut best, mut winners) = ([T::infinity(); WIDTH], [T::zero(); WIDTH]);
            self.packed.for_each_row(
                panel,
                #[inline(always)]
                |atom, products| {
                    let (half_square, index) = (self.half_squares[atom], T::of(atom as f64));
                    for lane in 0..WIDTH {
                        let score = half_square - products[lane];
                        // Indices rise, so the winner is a running maximum, which needs no masked store.
                        let claim = if score < best[lane] { index } else { T::zero() };
                        winners[lane] = if claim > winners[lane] { claim } else { winners[lane] };
                        best[lane] = if score < best[lane] { score } else { best[lane] };
                    }
                },
            );
            winners
        })
    }

    /// For up to [`WIDTH`] `points`, by how much each centre is nearer than the mean centre, or zero.
    pub(super) fn margins(&self, points: &[T]) -> Panel<T> {
        let (panel, mut out) = (self.panel(points), Panel::zeros(self.half_squares.len()));
        vectorized!(|| {
            let (mut squares, mut sums) = ([T::zero(); WIDTH], [T::zero(); WIDTH]);
            for row in panel.iter() {
                squares.iter_mut().zip(row).for_each(|(sum, &value)| *sum += value * value);
            }
            self.packed.for_each_row(
                &panel,
                #[inline(always)]
                |atom, products| {
                    let (half_square, mut distances) = (self.half_squares[atom], *products);
                    for lane in 0..WIDTH {
                        let square = squares[lane] + T::of(2.0) * (half_square - products[lane]);
                        distances[lane] = square.max(T::zero()).sqrt();
                        sums[lane] += distances[lane];
                    }
                    out[atom] = distances;
                },
            );
            let (count, unit) = (T::of(out.len() as f64), self.gain.recip());
            let means = sums.map(|sum| sum / count);
            for row in out.iter_mut() {
                row.iter_mut()
                    .zip(means)
                    .for_each(|(value, mean)| *value = (mean - *value).max(T::zero()) * unit);
            }
        });
        out
    }
}
