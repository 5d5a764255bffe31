//! Kernel NMF, with atoms that are nonnegative mixtures of landmarks.

use super::atoms::Atoms;
use super::gaussian::{Gaussian, MOST_ATOMS, check_kernel};
use super::sample::sample;
use crate::coding::{coder::SparseCoder, settings::ElasticNet};
#[cfg(feature = "serde")]
use sonodict_core::State;
use sonodict_core::{
    Clips, Context, DMatrix, Dictionary, Factorize, Fit, Fitted, PoolsByMean, Real, Restore, Result, Save,
    Settings, Source, Stage, Stopping, Trace, check, parameters, serialized_as_state,
};
use sonodict_kernels::{product, view};

parameters! {
    optional_serde;
    /// Kernel NMF: minimises `1/2 |phi(v) - phi(Z) A h|^2 + sparsity |h|_1 + ridge/2 |h|^2`, on average over
    /// the columns `v`, for codes `h >= 0` and mixtures `A >= 0` that give atoms of unit length.
    ///
    /// `phi` maps to the feature space of the kernel `exp(-gamma |x - y|^2)`, and `Z` holds randomly chosen
    /// landmarks. Codes and atoms are solved for in turn and exactly, so the objective never rises. Atoms are
    /// learned from a sample of the columns, so an iteration's cost does not grow with the data; encoding
    /// costs about `landmarks (landmarks + atoms)` multiplications a column. The model is convex NMF (Ding,
    /// Li and Jordan, 2010) on a Nyström kernel. The data may have any sign.
    pub struct KernelNmf {
        /// The number of atoms. Those beyond the number of landmarks are never active.
        atoms: usize = 256,
        /// The kernel's sharpness. If there is none: one over the median squared distance between columns.
        gamma: Option<f64> = None,
        /// The number of landmarks. If there is none: twice the atoms and at least 512.
        landmarks: Option<usize> = None,
        /// The most columns that atoms are learned from. If there is none: eight times the landmarks.
        training_columns: Option<usize> = None,
        /// The weight of the L1 penalty. Every column has unit length in feature space, so it lies below 1.
        sparsity: f64 = 0.0,
        /// The weight of the squared penalty.
        ridge: f64 = 0.0,
        /// The most updates of the atoms.
        iterations: usize = 10,
        /// Stop when an update lowers the objective by at most this share of it; 0 runs every update.
        tolerance: f64 = 0.01,
    }
}

impl Settings for KernelNmf {
    fn check(&self) -> Result<()> {
        check::within("atoms", self.atoms, 1..=MOST_ATOMS)?;
        check_kernel(self.gamma, self.landmarks)?;
        self.penalties().check()?;
        check::not_negative("tolerance", self.tolerance)?;
        check::within("training-columns", self.training_columns.unwrap_or(1), 1..=u32::MAX as usize)
    }
}

/// The atoms that [`KernelNmf`] learned. As a [`Stage`] it maps each column to its nonnegative code.
#[derive(Clone, Debug)]
pub struct KernelNmfModel<T: Real = f32> {
    kernel: Gaussian<T>,
    whitener: DMatrix<T>,
    mixtures: DMatrix<T>,
    /// Holds the atoms in whitened coordinates.
    coder: SparseCoder<T>,
}

impl KernelNmf {
    fn learn<T: Real>(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<KernelNmfModel<T>>> {
        self.check()?;
        let landmarks = self.landmarks.unwrap_or((2 * self.atoms).clamp(512, MOST_ATOMS));
        let (columns, _) = sample(data, self.training_columns.unwrap_or(landmarks.saturating_mul(8)), ctx)?;
        let landmarks = columns.columns(0, landmarks.min(columns.ncols())).into_owned();
        // The landmarks are the atoms of `cone`.
        check::atoms("landmarks", landmarks.ncols())?;
        let kernel = Gaussian::fit(landmarks, self.gamma, ctx)?;
        let (cholesky, whitener) = kernel.nystrom()?;
        check::size(whitener.nrows().max(self.atoms), columns.ncols())?;

        // In whitened coordinates this is dictionary learning with atoms in the cone of the landmarks.
        let cone = ElasticNet::default().coder(cholesky.factor().transpose().map(T::of))?;
        let images = kernel.project(&whitener, columns.as_slice());
        let mut atoms = Atoms::from_landmarks(&cone, self.atoms);
        let mut trace = Trace::new(Vec::new(), false);
        let coder = loop {
            let coder = self.penalties().coder(atoms.images.clone())?;
            let codes = coder.encode(images.as_view())?;
            let usage = product(view(&codes), view(&codes).transpose());
            let cross = product(view(&images), view(&codes).transpose());

            let objective = self.objective(&atoms.images, &cross, &codes);
            trace.objective.push(objective);
            trace.converged = Stopping::Fall.is_met(&trace.objective, self.tolerance);
            if trace.converged || trace.objective.len() > self.iterations {
                if codes.iter().all(|code| code.is_zero()) {
                    ctx.warn(format!("`sparsity`: at {} all codes vanish; lower it below 1", self.sparsity));
                }
                break coder;
            }
            atoms.update(&cone, &cross, &usage)?;
            ctx.progress(KernelNmfModel::<T>::KIND, trace.objective.len(), self.iterations)?;
        };
        Ok(Fitted::new(KernelNmfModel { kernel, whitener, mixtures: atoms.mixtures, coder }, trace))
    }

    fn penalties(&self) -> ElasticNet {
        ElasticNet::default().sparsity(self.sparsity).ridge(self.ridge)
    }

    /// The mean objective at optimal `codes`. There the quadratic terms equal the linear ones, which
    /// leaves `1/2 (1 - h' W' v + sparsity |h|_1)` for each column.
    fn objective<T: Real>(&self, atoms: &DMatrix<T>, cross: &DMatrix<T>, codes: &DMatrix<T>) -> f64 {
        let explained: f64 = atoms.iter().zip(cross).map(|(a, b)| a.as_f64() * b.as_f64()).sum();
        let total: f64 = codes.as_slice().iter().map(|code| code.as_f64()).sum();
        0.5 * (1.0 - (explained - self.sparsity * total) / codes.ncols() as f64)
    }
}

impl<T: Real> Fit<T> for KernelNmf {
    type Model = KernelNmfModel<T>;

    fn fit(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<KernelNmfModel<T>>> {
        Fitted::recording(ctx, |ctx| self.learn(data, ctx))
    }

    fn uses_labels(&self) -> bool {
        false
    }
}

impl<T: Real> Factorize<T> for KernelNmf {}

impl<T: Real> KernelNmfModel<T> {
    /// The kernel's sharpness, as set or as chosen from the data.
    pub fn gamma(&self) -> f64 {
        self.kernel.gamma
    }

    /// The training columns that the kernel is evaluated at: rows x landmarks.
    pub fn landmarks(&self) -> &DMatrix<T> {
        &self.kernel.landmarks
    }

    /// The nonnegative weight of each landmark in each atom: landmarks x atoms.
    pub fn mixtures(&self) -> &DMatrix<T> {
        &self.mixtures
    }
}

impl<T: Real> Stage<T> for KernelNmfModel<T> {
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        // Whitened coordinates are held for this many columns at most.
        const BATCH: usize = 3072;
        let atoms = self.mixtures.ncols();
        check::rows(clips.rows(), self.landmarks().nrows())?;
        check::size(atoms, clips.columns())?;
        let mut codes = Vec::with_capacity(atoms * clips.columns());
        for columns in clips.as_slice().chunks(BATCH * clips.rows()) {
            let images = self.kernel.project(&self.whitener, columns);
            codes.extend_from_slice(self.coder.encode(images.as_view())?.as_slice());
        }
        clips.with_columns(DMatrix::from_vec(atoms, clips.columns(), codes))
    }
}

impl<T: Real> PoolsByMean for KernelNmfModel<T> {}

impl<T: Real> Dictionary<T> for KernelNmfModel<T> {
    /// Each atom's pre-image: the weighted mean of the landmarks that it mixes. The atoms themselves lie in feature
    /// space, so these times the activations do not rebuild the input, and explanations do not use them.
    fn atoms(&self) -> DMatrix<T> {
        let totals = self.mixtures.row_sum();
        let shares = self
            .mixtures
            .map_with_location(|_, atom, weight| weight / totals[atom].max(T::min_positive_value()));
        product(view(self.landmarks()), view(&shares))
    }
}

impl<T: Real> Save for KernelNmfModel<T> {
    #[cfg(feature = "serde")]
    fn save(&self) -> Result<State> {
        let state = self.kernel.save(Self::KIND).with_part(self.coder.save()?);
        Ok(state.with_matrix("whitener", &self.whitener).with_matrix("mixtures", &self.mixtures))
    }
}

impl<T: Real> Restore for KernelNmfModel<T> {
    const KIND: &'static str = "kernel-nmf";

    #[cfg(feature = "serde")]
    fn restore(state: &State) -> Result<Self> {
        let (kernel, coder) = (Gaussian::restore(state)?, SparseCoder::restore(state.part(0)?)?);
        let (whitener, mixtures) = (state.matrix("whitener")?, state.matrix("mixtures")?);
        let landmarks = kernel.landmarks.ncols();
        state.check_shapes(whitener.shape() == (landmarks, landmarks) && mixtures.nrows() == landmarks)?;
        state.check_shapes(mixtures.shape() == coder.dictionary().shape())?;
        Ok(Self { kernel, whitener, mixtures, coder })
    }
}

serialized_as_state!(KernelNmfModel<T>);
