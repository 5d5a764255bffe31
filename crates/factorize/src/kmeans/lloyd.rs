//! Lloyd's algorithm from a k-means++ start.

use super::nearest::Centres;
use super::settings::KMeans;
use sonodict_core::{Budget, Context, DMatrix, Fitted, Real, Result, Stopping};
use sonodict_kernels::parallel::*;
use sonodict_kernels::{kmeans_plus_plus, normalize, squared_distance};

/// The start looks at so many points for each centre, and never fewer than for 256 centres. It reads
/// them once for each centre, so on all of a large set it would cost more than the iterations.
const SAMPLE_PER_CENTRE: usize = 16;

/// The centres of column-major `points`, which must be at least as many.
pub(super) fn cluster<T: Real>(
    settings: &KMeans,
    points: &[T],
    rows: usize,
    ctx: &Context,
) -> Result<Fitted<DMatrix<T>>> {
    let columns: Vec<&[T]> = points.chunks_exact(rows).collect();
    let mut random = ctx.random(0);
    let sample = random.sample(columns.len(), SAMPLE_PER_CENTRE * settings.atoms.max(256));
    let (first, sample) = (random.below(sample.len()), Vec::from_iter(sample.iter().map(|&at| columns[at])));
    let (seeds, _) = kmeans_plus_plus(&sample, settings.atoms, first, &mut random, || ctx.check_cancelled())?;
    let mut centres = DMatrix::from_vec(rows, settings.atoms, seeds);
    let budget = Budget { iterations: settings.iterations, tolerance: settings.tolerance };
    let trace = Stopping::FallOver(1).iterate(budget, "clustering", ctx, &mut |objective| {
        let labels = Centres::new(&centres).nearest(points);
        let (moved, cost) = recentre(&columns, &labels, settings);
        let last = objective.last().copied().unwrap_or(f64::INFINITY);
        // Rounding can swap two centres that are equally near, and must not show as a rise.
        if cost <= last {
            centres = moved;
        }
        Ok(cost.min(last))
    })?;
    Ok(Fitted::new(centres, trace))
}

/// The best centres for `labels`, and their objective. A centre with no points moves to one of the
/// points that are worst served.
fn recentre<T: Real>(columns: &[&[T]], labels: &[usize], settings: &KMeans) -> (DMatrix<T>, f64) {
    let (rows, mut members) = (columns[0].len(), vec![Vec::new(); settings.atoms]);
    columns.iter().zip(labels).for_each(|(&column, &label)| members[label].push(column));
    let mut centres = DMatrix::zeros(rows, settings.atoms);
    centres.as_mut_slice().par_chunks_mut(rows).zip(&members).for_each(|(centre, members): (&mut [T], _)| {
        let mut sums = vec![0.0; rows];
        for member in members {
            sums.iter_mut().zip(*member).for_each(|(sum, value)| *sum += value.as_f64());
        }
        centre
            .iter_mut()
            .zip(sums)
            .for_each(|(value, sum)| *value = T::of(sum / members.len().max(1) as f64));
        if settings.spherical {
            normalize(centre);
        }
    });
    let square = |(column, &label): (&&[T], &usize)| {
        squared_distance(column, &centres.as_slice()[label * rows..][..rows])
    };
    let mut squares: Vec<f64> = columns.par_iter().zip(labels).with_min_len(512).map(square).collect();
    let cost = squares.iter().sum::<f64>() / 2.0;
    for atom in (0..settings.atoms).filter(|&atom| members[atom].is_empty()) {
        let worst = (0..squares.len()).max_by(|&a, &b| squares[a].total_cmp(&squares[b])).unwrap_or(0);
        centres.column_mut(atom).copy_from_slice(columns[worst]);
        squares[worst] = 0.0;
    }
    (centres, cost)
}
