//! The frames that the evidence of a pooled feature comes from.

#[cfg(feature = "linalg")]
use super::covariance;
use super::{Frames, Pool, Pooling, moments};
use nalgebra::DMatrix;
use sonodict_kernels::{Real, apportion, excess, vectorized};

impl Pool {
    /// Shares the `evidence` of each of a clip's `features` among the frames that raise that feature.
    pub fn locate_in<T: Real>(&self, clip: &[T], rows: usize, features: &[T], evidence: &[T]) -> DMatrix<T> {
        let frames = Frames { values: clip, rows };
        let (mut located, mut first) = (vec![T::zero(); clip.len()], 0);
        for pooling in &self.pooling {
            let own = first..first + pooling.features(rows, frames.count());
            let (features, evidence) = (&features[own.clone()], &evidence[own.clone()]);
            first = own.end;
            match pooling {
                Pooling::Mean | Pooling::Root | Pooling::Active => {
                    apportion(evidence, &excess(clip), &mut located)
                }
                Pooling::Deviation | Pooling::Flux => apportion(evidence, &swings(frames), &mut located),
                Pooling::Max | Pooling::Quantiles => {
                    for (levels, evidence) in features.chunks_exact(rows).zip(evidence.chunks_exact(rows)) {
                        let reaching =
                            compared(
                                frames,
                                levels,
                                |value, level| if value >= level { T::one() } else { T::zero() },
                            );
                        apportion(evidence, &reaching, &mut located);
                    }
                }
                #[cfg(feature = "linalg")]
                Pooling::Covariance => {
                    let mut by_row = vec![T::zero(); rows];
                    for ((row, column), &evidence) in covariance::upper_triangle(rows).zip(evidence) {
                        by_row[row] += T::of(0.5) * evidence;
                        by_row[column] += T::of(0.5) * evidence;
                    }
                    apportion(&by_row, &swings(frames), &mut located);
                }
                Pooling::Flatten => located.iter_mut().zip(evidence).for_each(|(cell, &own)| *cell += own),
            }
        }
        DMatrix::from_vec(rows, frames.count(), located)
    }
}

/// The square of each value's rise above its row's mean.
fn swings<T: Real>(frames: Frames<T>) -> Vec<T> {
    let means: Vec<T> = moments::mean(frames.rows, frames.iter());
    compared(
        frames,
        &means,
        |value, mean| if value > mean { (value - mean) * (value - mean) } else { T::zero() },
    )
}

/// `weight` of each value and the level of its row.
#[inline(always)]
fn compared<T: Real>(frames: Frames<T>, levels: &[T], weight: impl Fn(T, T) -> T) -> Vec<T> {
    let mut weights = frames.values.to_vec();
    vectorized!(|| {
        for column in weights.chunks_exact_mut(frames.rows) {
            column.iter_mut().zip(levels).for_each(|(value, &level)| *value = weight(*value, level));
        }
    });
    weights
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn evidence_keeps_its_sum_and_goes_to_the_frames_that_raise_a_feature() {
        let clip = DMatrix::from_row_slice(2, 4, &[1.0, 1.0, 6.0, 2.0, 3.0, 3.0, 3.0, 3.0f64]);
        let located = |pooling: Pooling| {
            let pool = Pool::default().pooling(vec![pooling]);
            let features = pool.forward(clip.as_view()).unwrap();
            let located = pool.locate_in(clip.as_slice(), 2, &features, &vec![1.0; features.len()]);
            assert!((located.sum() - features.len() as f64).abs() < 1e-12, "{pooling:?}");
            located
        };
        for (pooling, first_row) in [
            (Pooling::Mean, [0.1, 0.1, 0.6, 0.2]),
            (Pooling::Max, [0.0, 0.0, 1.0, 0.0]),
            (Pooling::Deviation, [0.0, 0.0, 1.0, 0.0]),
            (Pooling::Quantiles, [0.5, 0.5, 3.0, 1.0]),
        ] {
            assert!(
                located(pooling).row(0).iter().zip(first_row).all(|(a, b)| (a - b).abs() < 1e-12),
                "{pooling:?}"
            );
        }
        // A constant row has no frame that stands out.
        assert!(located(Pooling::Covariance).row(1).iter().all(|&share| share == 0.375));
        assert_eq!(located(Pooling::Flatten), DMatrix::from_element(2, 4, 1.0));
    }
}
