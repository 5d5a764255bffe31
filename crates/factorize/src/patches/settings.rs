//! The settings of a patch dictionary.

use sonodict_core::{Result, Settings, check, limits, parameters};

parameters! {
    optional_serde;
    /// Learns a dictionary of small patches of a log spectrogram, and finds its atoms at every time and
    /// frequency.
    ///
    /// Each band first loses its mean over the training clips. A patch then loses its own mean, so the
    /// clip's level does not matter, and is divided by `sqrt(variance + contrast_floor)`. The patches `x`
    /// are whitened, and unit atoms `w` minimise `sum over x of min over w, h >= 0 of |x - w h|^2` by
    /// spherical k-means. An atom's activation is `max(0, w'x)`, averaged over the positions in each of
    /// `regions` ranges of frequency. See Coates and Ng (2012), "Learning feature representations with
    /// k-means".
    ///
    /// Learning reads a sample of bounded size. Encoding costs `2 atoms patch_bands patch_frames` operations a
    /// patch, or down to 44 % of that where a patch is several strides long.
    ///
    /// ```
    /// # use sonodict_factorize::{Axes, Clips, Context, DMatrix, Featurizer, Fit, PatchDictionary};
    /// let chirp = |slope: usize, shift: usize| DMatrix::from_fn(24, 48, |band, frame| f32::from((band + slope * frame + shift) % 12 == 0));
    /// let clips = Clips::from_matrices([&chirp(1, 0), &chirp(1, 4), &chirp(11, 0)], Axes::default())?;
    /// let model = PatchDictionary::default().atoms(16).regions(1).fit(&clips, &Context::default())?.model;
    /// // Falling chirps are alike at any pitch, and unlike rising ones.
    /// let features = model.features(&clips)?;
    /// let apart = |other| (features.column(0) - features.column(other)).norm();
    /// assert!(apart(1) < 0.5 * apart(2));
    /// # Ok::<(), sonodict_factorize::Error>(())
    /// ```
    pub struct PatchDictionary {
        /// The number of atoms.
        atoms: usize = 128,
        /// The height of a patch. Input with fewer bands gets patches of its full height.
        patch_bands: usize = 12,
        /// The length of a patch. A clip's first and last frames are repeated to fill those at its ends.
        patch_frames: usize = 8,
        /// The step from one patch to the next in frequency.
        stride_bands: usize = 2,
        /// The step from one patch to the next in time.
        stride_frames: usize = 2,
        /// The number of frequency ranges that have activations of their own, if there are as many positions.
        regions: usize = 8,
        /// Whether each atom's negative is an atom too, which doubles the activations at almost no cost.
        both_signs: bool = false,
        /// Whether to add each activation's mean and maximum over all frequencies, which ignore pitch.
        whole_spectrum: bool = false,
        /// The variance, in the input's units, below which a patch is too faint to be given full contrast.
        contrast_floor: f64 = 0.1,
        /// What whitening adds to each eigenvalue, as a share of the mean one. More whitens less.
        whitening_floor: f64 = 1.0,
        /// The number of patches to learn from. Above 131,072 it is lowered to what the clips hold.
        patches: usize = 30_000,
        /// The most clips that they, and the bands' means, are taken from.
        patch_clips: usize = 1024,
        /// The most rounds of k-means. With none, the atoms are patches drawn at random.
        iterations: usize = 10,
        /// Stop when a round lowers the objective by less than this share of it.
        tolerance: f64 = 5e-3,
    }
}

impl Settings for PatchDictionary {
    fn check(&self) -> Result<()> {
        check::atoms("atoms", self.atoms)?;
        check::within("patch-bands", self.patch_bands, 1..=128)?;
        check::within("patch-frames", self.patch_frames, 1..=32)?;
        check::within("stride-bands", self.stride_bands, 1..=limits::BANDS)?;
        check::within("stride-frames", self.stride_frames, 1..=64)?;
        check::within("regions", self.regions, 1..=limits::BANDS)?;
        check::within("contrast-floor", self.contrast_floor, 1e-12..=1e12)?;
        check::within("whitening-floor", self.whitening_floor, 1e-6..=1e6)?;
        check::within("patches", self.patches, 1..=10_000_000)?;
        check::within("patch-clips", self.patch_clips, 1..=1 << 24)?;
        check::not_negative("tolerance", self.tolerance)
    }
}
