//! The mean and scatter matrix of columns that come in blocks, and their principal axes.

use sonodict_core::{Clips, Context, DMatrix, Error, Real, Result, Source, check};
use sonodict_kernels::{gemm, leading_eigen, product, sum_blocks, vectorized, view, view_mut};

/// Columns whose products are summed in the data's precision. Blocks are added in double precision.
const BLOCK: usize = 768;
/// The width of the strips in which a triangle is multiplied.
const STRIP: usize = 96;

/// All principal axes of some columns.
pub(crate) struct Principal {
    pub columns: usize,
    pub mean: Vec<f64>,
    /// The variance along each axis, largest first.
    pub variances: Vec<f64>,
    pub axes: DMatrix<f64>,
}

pub(crate) struct Scatter {
    count: usize,
    mean: Vec<f64>,
    /// The lower triangle of the sum of `(x - mean)(x - mean)'`.
    lower: DMatrix<f64>,
}

impl Scatter {
    /// The scatter of what `map` makes of the columns of `data`, which have `rows` rows, in one pass.
    pub fn of_source<T: Real>(
        data: &dyn Source<T>,
        rows: usize,
        map: impl Fn(&[T]) -> DMatrix<T> + Sync,
        ctx: &Context,
    ) -> Result<Self> {
        check::some_clips(data.len())?;
        let mut total: Option<Self> = None;
        data.for_each_batch(|indices, clips: &Clips<T>| {
            check::rows(clips.rows(), rows)?;
            let block = |columns: std::ops::Range<usize>| {
                Self::of_block(map(&clips.as_slice()[columns.start * rows..columns.end * rows]))
            };
            let batch = sum_blocks(clips.columns(), BLOCK, block, Self::merged);
            total = Some(match total.take() {
                Some(total) => total.merged(batch),
                None => batch,
            });
            ctx.progress("covariance", indices[0] + indices.len(), data.len())
        })?;
        Ok(total.expect("there is a clip, and so a batch"))
    }

    fn of_block<T: Real>(mut block: DMatrix<T>) -> Self {
        let (rows, count) = block.shape();
        let (mean, scale) = vectorized!(|| centre_and_scale(block.as_mut_slice(), rows));
        let (mut products, columns) = (DMatrix::zeros(rows, rows), view(&block));
        for first in (0..rows).step_by(STRIP) {
            let (height, width) = (rows - first, STRIP.min(rows - first));
            let out = view_mut(&mut products).submatrix_mut(first, first, height, width);
            gemm(out, columns.subrows(first, height), columns.subrows(first, width).transpose());
        }
        let lower = products.as_slice().iter().map(|sum| sum.as_f64() * scale * scale).collect();
        Self { count, mean, lower: DMatrix::from_vec(rows, rows, lower) }
    }

    /// The pairwise update of Chan, Golub and LeVeque, which a large mean does not spoil.
    fn merged(mut self, other: Self) -> Self {
        let share = other.count as f64 / (self.count + other.count) as f64;
        let shift: Vec<f64> = other.mean.iter().zip(&self.mean).map(|(theirs, ours)| theirs - ours).collect();
        let theirs = other.lower.as_slice().chunks_exact(shift.len());
        for (index, (ours, theirs)) in
            self.lower.as_mut_slice().chunks_exact_mut(shift.len()).zip(theirs).enumerate()
        {
            let weight = self.count as f64 * share * shift[index];
            for ((ours, theirs), shift) in ours[index..].iter_mut().zip(&theirs[index..]).zip(&shift[index..])
            {
                *ours += theirs + weight * shift;
            }
        }
        self.mean.iter_mut().zip(shift).for_each(|(mean, shift)| *mean += share * shift);
        self.count += other.count;
        self
    }

    /// All the variances, and the first `count` axes.
    pub fn principal(self, count: usize) -> Result<Principal> {
        let (variances, axes) = spectrum(&self.lower, self.count, count)?;
        Ok(Principal { columns: self.count, mean: self.mean, variances, axes })
    }
}

impl Principal {
    /// From the products of columns instead of rows, for tall data. An axis along which nothing varies is zero.
    pub fn of_tall<T: Real>(clips: &Clips<T>) -> Result<Self> {
        let (mut centred, columns) = (clips.matrix().map(T::as_f64), clips.columns());
        let (mean, peak) = centre_and_scale(centred.as_mut_slice(), clips.rows());
        let gram = product(view(&centred).transpose(), view(&centred)) * peak * peak;
        let (variances, mixtures) = spectrum(&gram, columns, columns)?;
        let mut found = Self { columns, mean, variances, axes: product(view(&centred), view(&mixtures)) };
        let kept = found.significant::<f64>();
        for (index, mut axis) in found.axes.column_iter_mut().enumerate() {
            axis *= if index < kept { axis.norm().recip() } else { 0.0 };
        }
        Ok(found)
    }

    /// The number of axes whose variance stands above the rounding of sums in `T`.
    pub fn significant<T: Real>(&self) -> usize {
        let noise = 4.0 * T::epsilon().as_f64().max(1e-13) * self.variances[0];
        self.variances.partition_point(|&variance| variance > noise)
    }
}

/// The eigenvalues, as variances of `count` samples, and `axes` eigenvectors of the lower triangle.
fn spectrum(products: &DMatrix<f64>, count: usize, axes: usize) -> Result<(Vec<f64>, DMatrix<f64>)> {
    let scale = products.diagonal().max().max(f64::MIN_POSITIVE);
    if !products.iter().all(|sum| sum.is_finite()) {
        return Err(Error::data("the data's variance overflows", "scale the input down"));
    }
    let (values, vectors) = leading_eigen(&(products / scale), axes).map_err(Error::numerical)?;
    let variance = |value: &f64| value.max(0.0) * scale / (count.max(2) - 1) as f64;
    Ok((values.iter().map(variance).collect(), vectors))
}

/// Centres columns of `rows` rows and divides them by their peak, so that no product overflows or
/// vanishes. Returns their mean and that peak.
#[inline(always)]
fn centre_and_scale<T: Real>(values: &mut [T], rows: usize) -> (Vec<f64>, f64) {
    let count = (values.len() / rows) as f64;
    let (mut mean, mut peaks) = (vec![0.0; rows], vec![0.0; rows]);
    for column in values.chunks_exact(rows) {
        for ((sum, peak), value) in mean.iter_mut().zip(&mut peaks).zip(column) {
            let size = value.as_f64().abs();
            (*sum, *peak) = (*sum + value.as_f64(), if size > *peak { size } else { *peak });
        }
    }
    mean.iter_mut().for_each(|sum| *sum /= count);
    let peak = peaks.into_iter().fold(f64::MIN_POSITIVE, f64::max);
    let gain = peak.recip();
    for column in values.chunks_exact_mut(rows) {
        column.iter_mut().zip(&mean).for_each(|(value, mean)| *value = T::of((value.as_f64() - mean) * gain));
    }
    (mean, peak)
}
