//! Kernel principal component analysis.

use super::gaussian::{Gaussian, MOST_ATOMS, check_kernel};
use super::sample::sample;
use crate::pca::{check_components, scatter::Scatter, sign::leads_negative};
#[cfg(feature = "serde")]
use sonodict_core::State;
use sonodict_core::{
    Clips, Context, DMatrix, Dictionary, Factorize, Fit, Fitted, PoolsByMean, Real, Restore, Result, Save,
    Settings, Source, Stage, Trace, check, parameters, serialized_as_state,
};
use sonodict_kernels::{normalize_columns, product, view};

/// The most components that are kept when their number is not set.
const DEFAULT_ATOMS: usize = 256;
/// Up to this many columns, all are landmarks unless the settings say otherwise.
const EXACT: usize = 1024;

parameters! {
    optional_serde;
    /// Kernel PCA: the principal components of the columns' images in the feature space of the kernel
    /// `exp(-gamma |x - y|^2)`, centred there (Schölkopf, Smola and Müller, 1998).
    ///
    /// The components are sought in the span of randomly chosen landmarks (Williams and Seeger, 2001), which
    /// is exact when every column is one. Fitting takes two passes over the data, `1.5 landmarks^2`
    /// multiplications a column, and memory that does not grow with the data. A component along which
    /// nothing varies is left out, or reads zero if `atoms` asks for it. Each component is positive at
    /// the landmark where it is largest, as in scikit-learn.
    ///
    /// ```
    /// # use sonodict_factorize::{Context, DMatrix, Factorize, KernelPca};
    /// // No line parts two rings, but the first component does.
    /// let rings = DMatrix::from_fn(2, 100, |row, point| [0.2, 3.0][point % 2] * (point as f32 + 1.57 * row as f32).cos());
    /// let factors = KernelPca::default().atoms(Some(1)).gamma(Some(0.5)).factorize(rings, &Context::default())?;
    /// assert!(factors.activations.as_slice().chunks(2).all(|pair| pair[0] * pair[1] < 0.0));
    /// # Ok::<(), sonodict_factorize::Error>(())
    /// ```
    pub struct KernelPca {
        /// The number of components. If there is none: those along which the data varies, up to 256.
        atoms: Option<usize> = None,
        /// The kernel's sharpness. If there is none: one over the median squared distance between columns.
        gamma: Option<f64> = None,
        /// The number of landmarks. If there is none: all of up to 1024 columns, or else twice the atoms
        /// and at least 512. Any number from that of the columns up gives the exact result.
        landmarks: Option<usize> = None,
    }
}

impl Settings for KernelPca {
    fn check(&self) -> Result<()> {
        if let Some(atoms) = self.atoms {
            check::within("atoms", atoms, 1..=MOST_ATOMS)?;
            check_components(atoms, self.landmarks.unwrap_or(MOST_ATOMS), "landmarks")?;
        }
        check_kernel(self.gamma, self.landmarks)
    }
}

/// The components that [`KernelPca`] found. As a [`Stage`] it projects each column on them.
#[derive(Clone, Debug)]
pub struct KernelPcaModel<T: Real = f32> {
    kernel: Gaussian<T>,
    /// Atoms x landmarks.
    weights: DMatrix<T>,
    /// What centring in feature space takes from each component.
    offsets: Vec<T>,
}

impl KernelPca {
    fn learn<T: Real>(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<KernelPcaModel<T>>> {
        self.check()?;
        let kernel = Gaussian::fit(self.choose_landmarks(data, ctx)?, self.gamma, ctx)?;
        let (cholesky, whitener) = kernel.nystrom()?;

        // In whitened coordinates this is plain PCA.
        let rows = kernel.landmarks.nrows();
        let scatter = Scatter::of_source(data, rows, |columns| kernel.project(&whitener, columns), ctx)?;
        let found = scatter.principal(self.atoms.unwrap_or(DEFAULT_ATOMS))?;

        let kept = found.significant::<T>().min(self.atoms.unwrap_or(DEFAULT_ATOMS));
        let axes = found
            .axes
            .columns(0, kept)
            .into_owned()
            .resize_horizontally(self.atoms.unwrap_or(kept.max(1)), 0.0);
        let offset = |axis: &[f64]| T::of(axis.iter().zip(&found.mean).map(|(a, b)| a * b).sum());
        let offsets = axes.as_slice().chunks_exact(axes.nrows()).map(offset).collect();
        let weights = cholesky.solve_upper(axes).map(T::of).transpose();
        Ok(Fitted::new(KernelPcaModel { kernel, weights, offsets }.oriented(), Trace::default()))
    }

    fn choose_landmarks<T: Real>(&self, data: &dyn Source<T>, ctx: &Context) -> Result<DMatrix<T>> {
        let enough = (2 * self.atoms.unwrap_or(DEFAULT_ATOMS)).clamp(512, MOST_ATOMS);
        let (chosen, columns) = sample(data, self.landmarks.unwrap_or(enough.max(EXACT)), ctx)?;
        check_components(self.atoms.unwrap_or(1), columns, "columns")?;
        if self.landmarks.is_none() && columns > chosen.ncols() {
            return Ok(chosen.columns(0, enough).into_owned());
        }
        Ok(chosen)
    }
}

impl<T: Real> Fit<T> for KernelPca {
    type Model = KernelPcaModel<T>;

    fn fit(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<KernelPcaModel<T>>> {
        Fitted::recording(ctx, |ctx| self.learn(data, ctx))
    }

    fn uses_labels(&self) -> bool {
        false
    }
}

impl<T: Real> Factorize<T> for KernelPca {}

impl<T: Real> KernelPcaModel<T> {
    /// The kernel's sharpness, as set or as chosen from the data.
    pub fn gamma(&self) -> f64 {
        self.kernel.gamma
    }

    /// The training columns that the kernel is evaluated at: rows x landmarks.
    pub fn landmarks(&self) -> &DMatrix<T> {
        &self.kernel.landmarks
    }

    fn components(&self, columns: &[T]) -> DMatrix<T> {
        let mut components = self.kernel.project(&self.weights, columns);
        for column in components.as_mut_slice().chunks_exact_mut(self.offsets.len()) {
            column.iter_mut().zip(&self.offsets).for_each(|(value, &offset)| *value -= offset);
        }
        components
    }

    /// Fixes each component's sign by its values at the landmarks, which are sorted so that their order
    /// breaks no tie. The axes themselves will not do: their coordinates depend on that order.
    fn oriented(mut self) -> Self {
        let mut landmarks: Vec<_> =
            self.landmarks().as_slice().chunks_exact(self.landmarks().nrows()).collect();
        landmarks.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
        for (atom, values) in self.components(&landmarks.concat()).row_iter().enumerate() {
            if leads_negative(values.iter().copied()) {
                self.weights.row_mut(atom).apply(|weight| *weight = -*weight);
                self.offsets[atom] = -self.offsets[atom];
            }
        }
        self
    }
}

impl<T: Real> Stage<T> for KernelPcaModel<T> {
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        check::rows(clips.rows(), self.landmarks().nrows())?;
        check::size(self.offsets.len(), clips.columns())?;
        clips.with_columns(self.components(clips.as_slice()))
    }
}

impl<T: Real> PoolsByMean for KernelPcaModel<T> {}

impl<T: Real> Dictionary<T> for KernelPcaModel<T> {
    /// For each component, the unit direction in the input's space that covaries with it most over the landmarks. As
    /// the kernel widens, these become the axes of [`Pca`](crate::Pca). They do not rebuild the input, and explanations
    /// do not use them.
    fn atoms(&self) -> DMatrix<T> {
        let (landmarks, mean) = (self.landmarks(), self.landmarks().map(T::as_f64).column_mean());
        let centred = landmarks.map_with_location(|row, _, value| value - T::of(mean[row]));
        let mut atoms = product(view(&centred), view(&self.components(landmarks.as_slice())).transpose());
        normalize_columns(&mut atoms);
        atoms
    }
}

impl<T: Real> Save for KernelPcaModel<T> {
    #[cfg(feature = "serde")]
    fn save(&self) -> Result<State> {
        Ok(self
            .kernel
            .save(Self::KIND)
            .with_matrix("weights", &self.weights)
            .with_vector("offsets", &self.offsets))
    }
}

impl<T: Real> Restore for KernelPcaModel<T> {
    const KIND: &'static str = "kernel-pca";

    #[cfg(feature = "serde")]
    fn restore(state: &State) -> Result<Self> {
        let kernel = Gaussian::restore(state)?;
        let (weights, offsets) = (state.matrix("weights")?, state.vector("offsets")?);
        state.check_shapes(
            !weights.is_empty() && weights.shape() == (offsets.len(), kernel.landmarks.ncols()),
        )?;
        Ok(Self { kernel, weights, offsets })
    }
}

serialized_as_state!(KernelPcaModel<T>);
