//! The k-means++ start of Arthur and Vassilvitskii (2007).

use crate::norm::squared_distance;
use crate::parallel::*;
use crate::random::Random;
use crate::real::Real;

/// `count` of the `points`, one after another: number `first`, then each with a chance proportional to its
/// squared distance from those before it. Also gives the sum of those squares at the end.
pub fn kmeans_plus_plus<T: Real, E>(
    points: &[&[T]],
    count: usize,
    first: usize,
    random: &mut Random,
    check_cancelled: impl Fn() -> Result<(), E>,
) -> Result<(Vec<T>, f64), E> {
    let (mut squares, mut centres, mut chosen) = (vec![f64::INFINITY; points.len()], Vec::new(), first);
    for _ in 0..count {
        centres.extend_from_slice(points[chosen]);
        let pairs = squares.par_iter_mut().zip(points).with_min_len(512);
        pairs.for_each(|(square, point)| *square = square.min(squared_distance(point, points[chosen])));
        let mut left = random.uniform::<f64>() * squares.iter().sum::<f64>();
        let reached = |square: &f64| {
            left -= square;
            left < 0.0
        };
        chosen = squares.iter().position(reached).unwrap_or(0);
        check_cancelled()?;
    }
    Ok((centres, squares.iter().sum()))
}
