//! The Gaussian kernel `exp(-gamma |x - y|^2)` between landmarks and data.

#[cfg(feature = "serde")]
use sonodict_core::State;
use sonodict_core::{Context, DMatrix, Error, Real, Result, check};
use sonodict_kernels::parallel::*;
use sonodict_kernels::{
    Cholesky, columns_of, columns_of_mut, gaussian_from_products, gemm, product, squared_distance,
    vectorized, view,
};

/// The most atoms, and the most landmarks that are taken unasked.
pub(super) const MOST_ATOMS: usize = 8192;
/// Columns whose kernel values are in cache at once.
const BLOCK: usize = 192;

/// The kernel around some landmarks.
#[derive(Clone, Debug)]
pub(super) struct Gaussian<T: Real> {
    pub landmarks: DMatrix<T>,
    pub gamma: f64,
    /// The landmarks' mean. Distances come from inner products, which an offset would swamp.
    centre: Vec<f64>,
    /// Landmarks x rows: twice the landmarks in the kernel's units.
    doubled: DMatrix<T>,
    squares: Vec<T>,
}

/// Checks the settings that the kernel methods share.
pub(super) fn check_kernel(gamma: Option<f64>, landmarks: Option<usize>) -> Result<()> {
    gamma.map_or(Ok(()), |gamma| check::positive("gamma", gamma))?;
    landmarks.map_or(Ok(()), |count| check::within("landmarks", count, 1..=u32::MAX as usize))
}

impl<T: Real> Gaussian<T> {
    /// With no `gamma`, the kernel is `1 / e` at the median distance between distinct landmarks.
    pub fn fit(landmarks: DMatrix<T>, gamma: Option<f64>, ctx: &Context) -> Result<Self> {
        // The kernel matrix, its factor, and what either method derives from them.
        let count = landmarks.ncols();
        check::product("landmarks", &[count, count])?;
        check::memory::<f64>("landmarks", &[&[6, count, count]])?;
        let suited = median_squared_distance(&landmarks).map_or(1.0, f64::recip);
        if !suited.is_normal() {
            return Err(Error::data(
                "the distances between columns overflow",
                "scale the input nearer to unit size",
            ));
        }
        let gamma = gamma.unwrap_or(suited);
        if !(1e-4..=100.0).contains(&(gamma / suited)) {
            let effect = if gamma > suited { "no two columns look alike" } else { "all columns look alike" };
            ctx.warn(format!("`gamma`: at {gamma:e} {effect}; try about {suited:.1e}, or leave it unset"));
        }
        Ok(Self::new(landmarks, gamma))
    }

    fn new(landmarks: DMatrix<T>, gamma: f64) -> Self {
        let centre = landmarks.map(T::as_f64).column_mean().data.into();
        let mut kernel =
            Self { landmarks, gamma, centre, doubled: DMatrix::zeros(0, 0), squares: Vec::new() };
        let (scaled, squares) = kernel.in_units::<T>(kernel.landmarks.as_slice());
        (kernel.doubled, kernel.squares) = (scaled.transpose() * T::of(2.0), squares);
        kernel
    }

    /// `columns` centred and times the root of gamma, and their squared lengths.
    #[inline(always)]
    fn in_units<U: Real>(&self, columns: &[T]) -> (DMatrix<U>, Vec<U>) {
        // Far enough to be unlike everything, and near enough to be squared.
        const FAR: f64 = 1e15;
        let (rows, gain) = (self.centre.len(), self.gamma.sqrt());
        let mut scaled = DMatrix::<U>::zeros(rows, columns.len() / rows);
        let mut squares = Vec::with_capacity(scaled.ncols());
        for (out, column) in scaled.as_mut_slice().chunks_exact_mut(rows).zip(columns.chunks_exact(rows)) {
            for ((out, value), centre) in out.iter_mut().zip(column).zip(&self.centre) {
                *out = U::of(((value.as_f64() - centre) * gain).clamp(-FAR, FAR));
            }
            squares.push(out.iter().map(|&value| value * value).sum());
        }
        (scaled, squares)
    }

    /// The Cholesky factor `L` of the landmarks' own kernel matrix, and the Nyström map `P` with `L P = I`. It turns a
    /// column's kernel values into coordinates whose inner products approximate the kernel.
    pub fn nystrom(&self) -> Result<(Cholesky, DMatrix<T>)> {
        let (scaled, squares) = self.in_units::<f64>(self.landmarks.as_slice());
        let mut gram = product(view(&scaled).transpose(), view(&scaled)) * 2.0;
        gram.as_mut_slice().par_chunks_mut(squares.len()).zip(&squares).for_each(|(column, square)| {
            gaussian_from_products(column, &squares, std::slice::from_ref(square));
        });
        // Landmarks may repeat. The small excess bounds how much `P` can amplify the rounding of `T`.
        gram.fill_diagonal(1.0 + (100.0 * T::epsilon().as_f64()).max(1e-10));
        let cholesky = Cholesky::new(gram).ok_or_else(|| {
            let problem = format!("at {:e} the kernel is lost in rounding", self.gamma);
            Error::setting("gamma", problem, "lower it, or leave it unset")
        })?;
        let map = cholesky.solve_lower(DMatrix::identity(squares.len(), squares.len())).map(T::of);
        Ok((cholesky, map))
    }

    /// `weights k(x)` for each `x` of `columns`, on this thread. `weights` is outputs x landmarks.
    fn project_into(&self, weights: &DMatrix<T>, columns: &[T], out: &mut [T]) {
        let (landmarks, rows) = self.doubled.shape();
        let mut values = vec![T::zero(); landmarks * BLOCK.min(columns.len() / rows)];
        for (columns, out) in columns.chunks(rows * BLOCK).zip(out.chunks_mut(weights.nrows() * BLOCK)) {
            let (scaled, squares) = vectorized!(|| self.in_units::<T>(columns));
            let values = &mut values[..landmarks * scaled.ncols()];
            gemm(columns_of_mut(values, landmarks), view(&self.doubled), view(&scaled));
            gaussian_from_products(values, &self.squares, &squares);
            gemm(columns_of_mut(out, weights.nrows()), view(weights), columns_of(values, landmarks));
        }
    }

    /// Outputs x columns: `weights k(x)` for each `x` of `columns`, with `weights` as outputs x landmarks.
    pub fn project(&self, weights: &DMatrix<T>, columns: &[T]) -> DMatrix<T> {
        let (outputs, rows) = (weights.nrows(), self.centre.len());
        let mut out = vec![T::zero(); columns.len() / rows * outputs];
        let blocks = columns.par_chunks(4 * rows * BLOCK).zip(out.par_chunks_mut(4 * outputs * BLOCK));
        blocks.for_each(|(columns, out)| self.project_into(weights, columns, out));
        DMatrix::from_vec(outputs, columns.len() / rows, out)
    }

    #[cfg(feature = "serde")]
    pub fn save(&self, kind: &str) -> State {
        State::new(kind).with("gamma", &self.gamma).with_matrix("landmarks", &self.landmarks)
    }

    #[cfg(feature = "serde")]
    pub fn restore(state: &State) -> Result<Self> {
        let (gamma, landmarks) = (state.get("gamma")?, state.matrix("landmarks")?);
        state.check_shapes(!landmarks.is_empty())?;
        check_kernel(Some(gamma), Some(landmarks.ncols())).map_err(|cause| state.damaged(cause))?;
        Ok(Self::new(landmarks, gamma))
    }
}

/// The median over pairs of distinct columns, each with its next few, if there is such a pair.
fn median_squared_distance<T: Real>(columns: &DMatrix<T>) -> Option<f64> {
    const PAIRS: usize = 8192;
    let columns: Vec<&[T]> = columns.as_slice().chunks_exact(columns.nrows()).collect();
    let mut distances = Vec::new();
    for (index, a) in columns.iter().enumerate() {
        for b in columns[index + 1..].iter().take(PAIRS.div_ceil(columns.len())).filter(|b| *b != a) {
            distances.push(squared_distance(a, b));
        }
    }
    let middle = distances.len() / 2;
    (!distances.is_empty()).then(|| *distances.select_nth_unstable_by(middle, f64::total_cmp).1)
}
