//! Tucker-2 with a label tensor.

use super::blocks::block_sizes;
use sonodict_core::{Clips, Context, DMatrix, Fit, Fitted, Real, Result, Settings, Source, check};
use sonodict_factorize::{CoupledMatrices, Tucker2, Tucker2Model};

sonodict_core::parameters! {
    optional_serde;
    /// Supervised Tucker-2. To each clip's part of the objective of [`Tucker2`] it adds
    ///
    /// ```text
    /// 1/2 |C - Bf H Bt'|^2,    and once    label_penalty/2 (|Bf|^2 + |Bt|^2),    with Bf, Bt >= 0,
    /// ```
    ///
    /// where `C` is constant on the block of rows and columns of the clip's class, and zero elsewhere. The
    /// cores of a class are thus pushed onto atoms of its own. The result is a plain [`Tucker2Model`], whose
    /// features use no label. Any number of atoms works: with fewer than classes, classes share them.
    ///
    /// An iteration costs under twice that of [`Tucker2`]. The resized clips are held in memory.
    ///
    /// Reference: Traoré, Berar and Rakotomamonjy, "Non-negative tensor dictionary learning", equation 4.
    pub struct SupervisedTucker2 {
        /// The number of spectral atoms.
        atoms: usize = 32,
        /// The number of temporal atoms.
        time_atoms: usize = 8,
        /// The length that clips are resized to. `None` takes the median length of a sample of them.
        frames: Option<usize> = None,
        /// The weight of the cores' sum. `None` takes a fiftieth of the data's root mean square.
        sparsity: Option<f64> = None,
        /// The weight of half the cores' squared norm.
        ridge: f64 = 0.0,
        /// The weight of half the spectral atoms' squared norm. `None` keeps their norms near one.
        spectral_penalty: Option<f64> = None,
        /// The weight of half the temporal atoms' squared norm. `None` keeps their norms near one.
        temporal_penalty: Option<f64> = None,
        /// The squared norm of the label tensor, as a share of that of the clips.
        label_weight: f64 = 0.01,
        /// The weight of half the label maps' squared norm. `None` takes the weights of the dictionaries.
        label_penalty: Option<f64> = None,
        /// The most iterations.
        iterations: usize = 200,
        /// Stop when five iterations gain, on average, at most this share of the objective; 0 runs them all.
        tolerance: f64 = 1e-4,
        /// Encoding a clip stops when no entry of its core moves by more than this share of the largest.
        core_tolerance: f64 = 5e-4,
    }
}

impl Settings for SupervisedTucker2 {
    fn check(&self) -> Result<()> {
        self.unsupervised().check()?;
        check::within("label-weight", self.label_weight, 0.0..=1e3)?;
        check::not_negative("label-penalty", self.label_penalty.unwrap_or_default())
    }
}

impl SupervisedTucker2 {
    fn unsupervised(&self) -> Tucker2 {
        Tucker2::default()
            .atoms(self.atoms)
            .time_atoms(self.time_atoms)
            .frames(self.frames)
            .sparsity(self.sparsity)
            .ridge(self.ridge)
            .spectral_penalty(self.spectral_penalty)
            .temporal_penalty(self.temporal_penalty)
            .iterations(self.iterations)
            .tolerance(self.tolerance)
            .core_tolerance(self.core_tolerance)
    }
}

impl<T: Real> Fit<T> for SupervisedTucker2 {
    type Model = Tucker2Model<T>;

    fn fit(&self, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<Self::Model>> {
        self.check()?;
        let targets = data.require_targets()?;
        let (labels, classes) = (targets.labels(), targets.classes());
        check::size(classes * classes, labels.len())?;

        // The rows of a block are equal, and so are those of the best maps. One row and one column for each
        // class, weighted by the size of its block, therefore give the same objective at less cost.
        let [rows, columns] = [self.atoms, self.time_atoms].map(|atoms| block_sizes(atoms, classes));
        let mut tensor = DMatrix::zeros(classes, classes * labels.len());
        for (clip, &class) in labels.iter().enumerate() {
            tensor[(class, clip * classes + class)] = T::of(((rows[class] * columns[class]) as f64).sqrt());
        }
        let coupled = CoupledMatrices {
            matrices: Clips::new(tensor, labels.iter().map(|_| classes), Default::default())?,
            maps: [self.atoms, self.time_atoms].map(|atoms| block_map(atoms, classes)),
            weight: self.label_weight,
            penalty: self.label_penalty,
        };
        self.unsupervised().fit_coupled(data, coupled, ctx)
    }
}

/// Classes x atoms: the factor of the label tensor's unfolding, raised a little so that no link starts dead.
fn block_map<T: Real>(atoms: usize, classes: usize) -> DMatrix<T> {
    DMatrix::from_fn(classes, atoms, |class, atom| {
        let own = atom * classes / atoms == class || class * atoms / classes == atom;
        T::of(if own { 1.0 } else { 0.05 })
    })
}
