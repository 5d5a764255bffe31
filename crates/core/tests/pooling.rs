//! Pooling against plain oracles.

use approx::assert_relative_eq;
use sonodict_core::{DMatrix, Piece, Pool, Pooling, Random, Registry, conformance};
use sonodict_kernels as kernels;

fn noise(rows: usize, columns: usize) -> DMatrix<f64> {
    let mut random = Random::new(rows as u64, columns as u64);
    DMatrix::from_fn(rows, columns, |_, _| random.uniform())
}

const SUMMARIES: [Pooling; 8] = {
    use Pooling::*;
    [Mean, Root, Active, Deviation, Flux, Max, Quantiles, Covariance]
};

#[test]
fn pooling_gradients_match_finite_differences() {
    let mut clip = noise(4, 11);
    clip.column_mut(3).scale_mut(1e-4);
    for pooling in SUMMARIES.into_iter().chain([Pooling::Flatten]) {
        let pool = Pool::default().pooling(vec![Pooling::Mean, pooling]);
        let slope = noise(4 + pooling.features(4, 11), 1);
        let loss = |clip: DMatrix<f64>| -> f64 {
            pool.forward(clip.as_view()).unwrap().iter().zip(&slope).map(|(a, b)| a * b).sum()
        };
        let numeric = DMatrix::from_fn(4, 11, |row, column| {
            let step = DMatrix::from_fn(4, 11, |r, c| if (r, c) == (row, column) { 1e-6 } else { 0.0 });
            (loss(&clip + &step) - loss(&clip - &step)) / 2e-6
        });
        assert_relative_eq!(
            pool.backward(clip.as_view(), slope.as_slice()).unwrap(),
            numeric,
            epsilon = 1e-6
        );
    }
}

#[test]
fn summaries_of_many_rows_match_those_of_each_row_alone() {
    use Pooling::*;
    let together = Pool::default().pooling(vec![Mean, Deviation, Max, Quantiles]);
    for rows in [3, 13, 75] {
        let clip = noise(rows, 21).add_scalar(1e6);
        let of_row = |row: usize| {
            let quantiles =
                Pool::default().pooling(vec![Quantiles]).forward(clip.rows(row, 1).clone_owned().as_view());
            let centred = clip.row(row).add_scalar(-1e6);
            [vec![clip.row(row).mean(), centred.variance().sqrt(), clip.row(row).max()], quantiles.unwrap()]
                .concat()
        };
        let expected = DMatrix::from_row_iterator(rows, 8, (0..rows).flat_map(of_row));
        kernels::for_each_instruction_set(|| {
            let found = together.forward(clip.as_view()).unwrap();
            assert_relative_eq!(found.as_slice(), expected.as_slice(), epsilon = 1e-8);
        });
    }
}

#[test]
fn quantiles_match_sorting_at_every_length() {
    let pool = Pool::default().pooling(vec![Pooling::Quantiles]);
    for frames in (1..70).chain([500, 1500]) {
        let clip = noise(1, frames);
        let mut sorted = clip.as_slice().to_vec();
        sorted.sort_by(f64::total_cmp);
        for (got, level) in
            pool.forward(clip.as_view()).unwrap().into_iter().zip([0.05, 0.25, 0.5, 0.75, 0.95])
        {
            let rank = level * (frames - 1) as f64;
            let (low, high) = (sorted[rank as usize], sorted[rank.ceil() as usize]);
            assert_relative_eq!(got, low + rank.fract() * (high - low), epsilon = 1e-12);
        }
    }
}

#[test]
fn summaries_have_their_stated_values() {
    let clip = DMatrix::from_row_slice(1, 4, &[0.0, 8.0, 8.0, 0.0]);
    let features = Pool::default().pooling(SUMMARIES.to_vec()).forward(clip.as_view()).unwrap();
    let expected = [4.0, 2.0, 8.0, 4.0, 16.0 / 3.0, 8.0, 0.0, 0.0, 4.0, 8.0, 8.0, 16.16f64.ln()];
    assert_relative_eq!(features.as_slice(), expected.as_slice(), epsilon = 1e-12);
}

#[test]
fn pooling_conforms() {
    let piece = Piece::featurizer(Pool::default().pooling(SUMMARIES.to_vec()));
    let data = conformance::sample::<f32>(6, 5, 2);
    let mut registry = Registry::empty();
    assert!(conformance::check(&piece, data.clips(), &registry).is_err());
    conformance::check(&piece, data.clips(), registry.featurizer::<Pool>()).unwrap();
}
