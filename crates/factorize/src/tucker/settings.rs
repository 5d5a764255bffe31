//! The settings of Tucker-2.

use super::stack::LANES;
use sonodict_core::{Error, Real, Result, Settings, Source, check, parameters};

/// The most frames that a clip can be resized to.
const MOST_FRAMES: usize = 1 << 20;

parameters! {
    optional_serde;
    /// Nonnegative Tucker-2 dictionary learning. With each clip `S` resized to one length, it minimises
    ///
    /// ```text
    /// mean over clips of [ 1/2 |S - Wf H Wt'|^2 + sparsity sum(H) + ridge/2 |H|^2 ]
    ///     + spectral_penalty/2 |Wf|^2 + temporal_penalty/2 |Wt|^2
    /// ```
    ///
    /// over nonnegative spectral atoms `Wf`, temporal atoms `Wt` and a core `H` for each clip. Unlike pooled
    /// activations, a core keeps the order of events. Either dictionary may be overcomplete.
    ///
    /// An iteration costs `O(time_atoms (bands frames + atoms (bands + atoms + time_atoms)))` a clip.
    ///
    /// Reference: Traoré, Berar and Rakotomamonjy, "Non-negative tensor dictionary learning", equation 3.
    ///
    /// ```
    /// # use sonodict_factorize::{Clips, Context, DMatrix, Fit, Tucker2};
    /// let rising = DMatrix::from_fn(6, 12, |band, frame| f32::from(band == frame / 2));
    /// let falling = DMatrix::from_fn(6, 18, |band, frame| f32::from(5 - band == frame / 3));
    /// let clips = Clips::from_matrices([&rising, &falling], Default::default())?;
    /// let model = Tucker2::default().atoms(8).time_atoms(6).fit(&clips, &Context::default())?.model;
    /// assert_eq!(model.cores(&clips)?[1].shape(), (8, 6));
    /// # Ok::<(), sonodict_factorize::Error>(())
    /// ```
    pub struct Tucker2 {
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
        /// The most iterations of the batch solver, which also gives the online form its start.
        iterations: usize = 200,
        /// The batch solver stops when five iterations gain, on average, at most this share of the objective.
        /// With 0 it runs every iteration.
        tolerance: f64 = 1e-4,
        /// Encoding a clip stops when no entry of its core moves by more than this share of the largest.
        core_tolerance: f64 = 5e-4,
        /// Whether to learn from mini-batches, in memory that does not grow with the number of clips.
        /// `None` does so when the resized clips and their cores exceed 2^26 values.
        online: Option<bool> = None,
        /// The clips in a mini-batch of the online form.
        batch_clips: usize = 64,
        /// The online form's passes over the clips.
        epochs: usize = 4,
    }
}

impl Settings for Tucker2 {
    fn check(&self) -> Result<()> {
        self.check_ranges()?;
        check::product("time-atoms", &[self.atoms, self.time_atoms, 3 * LANES])?;
        check::product("frames", &[self.frames.unwrap_or(1), self.time_atoms])?;
        let cores_pay = self.sparsity != Some(0.0) || self.ridge > 0.0;
        for (key, penalty) in
            [("spectral-penalty", self.spectral_penalty), ("temporal-penalty", self.temporal_penalty)]
        {
            if cores_pay && penalty == Some(0.0) {
                let problem = "at 0 the atoms grow without bound to escape the penalties on the cores";
                return Err(Error::setting(
                    key,
                    problem,
                    "leave it unset, or set `sparsity` and `ridge` to 0",
                ));
            }
        }
        Ok(())
    }
}

impl Tucker2 {
    /// Checks the settings that a model has too. Given dictionaries need no penalty.
    pub(super) fn check_ranges(&self) -> Result<()> {
        check::atoms("atoms", self.atoms)?;
        check::atoms("time-atoms", self.time_atoms)?;
        check::within("frames", self.frames.unwrap_or(1), 1..=MOST_FRAMES)?;
        check::not_negative("sparsity", self.sparsity.unwrap_or_default())?;
        check::not_negative("ridge", self.ridge)?;
        check::not_negative("spectral-penalty", self.spectral_penalty.unwrap_or_default())?;
        check::not_negative("temporal-penalty", self.temporal_penalty.unwrap_or_default())?;
        check::within("iterations", self.iterations, 1..=usize::MAX)?;
        check::not_negative("tolerance", self.tolerance)?;
        check::not_negative("core-tolerance", self.core_tolerance)?;
        check::within("batch-clips", self.batch_clips, 1..=usize::MAX)?;
        check::within("epochs", self.epochs, 1..=usize::MAX)
    }

    /// Checks that these settings can be fitted to `data`, and gives the shape of its resized clips.
    pub(super) fn shape<T: Real>(&self, data: &dyn Source<T>) -> Result<(usize, usize)> {
        self.check()?;
        check::some_clips(data.len())?;
        let count = data.len().min(15);
        let sample = data.read(&(0..count).map(|turn| data.len() / count * turn).collect::<Vec<_>>())?;
        let mut lengths: Vec<usize> = sample.lengths().collect();
        lengths.sort_unstable();
        let (bands, median) = (sample.rows(), lengths[lengths.len() / 2]);
        let frames = self.frames.unwrap_or(median.min(MOST_FRAMES));
        check::supported("frames", frames, lengths[lengths.len() - 1], "frames in a long clip")?;
        check::supported("atoms", self.atoms, frames.saturating_mul(data.len()), "frames")?;
        check::supported(
            "time-atoms",
            self.time_atoms,
            bands.saturating_mul(data.len()),
            "bands in all clips",
        )?;
        // Each mode's moments, in the copies that sums and updates make.
        for (key, atoms, rows) in [("atoms", self.atoms, bands), ("time-atoms", self.time_atoms, frames)] {
            check::memory::<f64>(key, &[&[4, atoms, atoms + rows]])?;
        }
        Ok((bands, frames))
    }
}
