//! Lloyd's algorithm from a k-means++ start.

use super::KMeans;
use super::nearest::Centres;
use crate::nmf::start::normalise;
use rayon::prelude::*;
use sonodict_core::kernels::vectorized;
use sonodict_core::random::Random;
use sonodict_core::{Context, DMatrix, Fitted, Real, Result, Trace};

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
    let mut centres = spread_centres(&columns, settings.atoms, ctx)?;
    let mut trace = Trace::new(Vec::new(), false);
    for iteration in 1..=settings.iterations {
        let labels = Centres::new(&centres).nearest(points);
        let (moved, cost) = recentre(&columns, &labels, settings);
        let last = trace.objective.last().copied().unwrap_or(f64::INFINITY);
        // Rounding can swap two centres that are equally near, and must not show as a rise.
        if cost <= last {
            centres = moved;
        }
        trace.objective.push(cost.min(last));
        ctx.progress("clustering", iteration, settings.iterations)?;
        if settings.tolerance > 0.0 && last - cost <= settings.tolerance * cost {
            trace.converged = true;
            break;
        }
    }
    Ok(Fitted::new(centres, trace))
}

/// k-means++: each centre is a point, drawn with a chance proportional to its squared distance from the
/// centres before it.
fn spread_centres<T: Real>(columns: &[&[T]], atoms: usize, ctx: &Context) -> Result<DMatrix<T>> {
    let mut random = ctx.random(0);
    let sample = random.sample(columns.len(), SAMPLE_PER_CENTRE * atoms.max(256));
    let (mut squares, mut values) = (vec![f64::INFINITY; sample.len()], Vec::new());
    let mut chosen = random.below(sample.len());
    for _ in 0..atoms {
        let centre = columns[sample[chosen]];
        values.extend_from_slice(centre);
        let pairs = squares.par_iter_mut().zip(&sample).with_min_len(512);
        pairs.for_each(|(square, &point)| *square = square.min(squared_distance(columns[point], centre)));
        chosen = draw(&squares, &mut random);
        ctx.check_cancelled()?;
    }
    Ok(DMatrix::from_vec(columns[0].len(), atoms, values))
}

fn draw(weights: &[f64], random: &mut Random) -> usize {
    let mut left = random.uniform::<f64>() * weights.iter().sum::<f64>();
    let reached = |weight: &f64| {
        left -= weight;
        left < 0.0
    };
    weights.iter().position(reached).unwrap_or(0)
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
            normalise(centre);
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

/// In double precision, where the square of no single-precision value overflows or vanishes.
fn squared_distance<T: Real>(a: &[T], b: &[T]) -> f64 {
    vectorized(
        #[inline(always)]
        || {
            let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
            let square = |a: T, b: T| (a.as_f64() - b.as_f64()) * (a.as_f64() - b.as_f64());
            let mut sums = [0.0; 16];
            for (a, b) in a.iter().zip(b) {
                (0..16).for_each(|lane| sums[lane] += square(a[lane], b[lane]));
            }
            sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(&a, &b)| square(a, b)).sum::<f64>()
        },
    )
}
