//! The penalty on changes of the activations in time (Essid and Févotte, 2013). For atoms of unit norm it is
//!
//! ```text
//! smoothness level^(beta-2) / 2 * sum over atoms k and columns n of (H[k, n] - H[k, n-1])^2
//! ```
//!
//! within each clip. Near a good fit the divergence is `level^(beta-2) / 2` times the squared error, so with the
//! clip's root mean square as `level` the setting has no unit, and a like effect at every beta.

use super::data::Data;
use super::objective::Objective;
use crate::layout::panel::{Panel, Row, WIDTH, total};
use crate::solvers::divergence::Gradient;
use sonodict_core::Real;
use sonodict_kernels::{length, vectorized};

pub(super) struct Smoothness<T> {
    /// The weight of the change from each column's predecessor: zero at the start of a clip and past the end.
    links: Vec<T>,
    /// The power of a multiplicative update of the activations that cannot raise the objective: one over the
    /// distance between the highest and the lowest power in its majoriser (Yang and Oja, 2011).
    pub(super) exponent: f64,
}

impl<T: Real> Smoothness<T> {
    /// The penalty for `data` with its values times `gain` and its weights times `weight_gain`.
    pub(super) fn new(data: &Data<T>, objective: Objective, gain: T, weight_gain: T) -> Self {
        let (beta, mut first) = (objective.divergence.beta(), 0);
        let mut links = vec![T::zero(); data.columns().next_multiple_of(WIDTH) + 1];
        for &columns in &data.lengths {
            let clip = &data.values[first * data.rows..][..columns * data.rows];
            let level =
                gain.as_f64() * length(clip) / (clip.len() as f64).sqrt() + objective.divergence.floor();
            let link = objective.smoothness * level.powf(beta - 2.0) * weight_gain.as_f64();
            links[first + 1..first + columns].fill(T::of(link.min(1e30)));
            first += columns;
        }
        Self { links, exponent: 1.0 / (beta.max(2.0) - (beta - 1.0).min(0.0)) }
    }

    /// The gradient in panel `index` of `activations`, whose atoms have these `norms`.
    pub(super) fn gradient(&self, activations: &[Panel<T>], index: usize, norms: &[T]) -> Gradient<T> {
        let mut gradient = Gradient { pull: Panel::zeros(norms.len()), push: Panel::zeros(norms.len()) };
        let links = &self.links[index * WIDTH..][..=WIDTH];
        vectorized!(|| {
            for (atom, &norm) in norms.iter().enumerate() {
                let (row, square) = (with_neighbours(activations, index, atom), norm * norm);
                let (pull, push) = (&mut gradient.pull[atom], &mut gradient.push[atom]);
                for lane in 0..WIDTH {
                    pull[lane] = square * (links[lane] * row[lane] + links[lane + 1] * row[lane + 2]);
                    push[lane] = square * ((links[lane] + links[lane + 1]) * row[lane + 1]);
                }
            }
        });
        gradient
    }

    /// For each atom, the weighted sum of its activations' squared changes.
    pub(super) fn squared_changes(&self, activations: &[Panel<T>]) -> Vec<f64> {
        let mut sums = vec![0.0; activations[0].len()];
        for (index, links) in self.links.as_chunks::<WIDTH>().0.iter().enumerate() {
            for (atom, sum) in sums.iter_mut().enumerate() {
                let row = with_neighbours(activations, index, atom);
                let squares: Row<T> =
                    std::array::from_fn(|lane| links[lane] * (row[lane + 1] - row[lane]).powi(2));
                *sum += total(&squares, WIDTH);
            }
        }
        sums
    }
}

/// An atom's row of panel `index`, between the column before it and the column after it.
#[inline(always)]
fn with_neighbours<T: Real>(activations: &[Panel<T>], index: usize, atom: usize) -> [T; WIDTH + 2] {
    let mut row = [T::zero(); WIDTH + 2];
    row[0] = activations[..index].last().map_or(T::zero(), |before| before[atom][WIDTH - 1]);
    row[1..=WIDTH].copy_from_slice(&activations[index][atom]);
    row[WIDTH + 1] = activations.get(index + 1).map_or(T::zero(), |after| after[atom][0]);
    row
}
