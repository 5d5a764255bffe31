//! A recording as the sum of its atoms' sounds.

use super::Recipe;
use sonodict_core::{Context, DMatrix, Error, Factors, Piece, Result, Stage, check};
use sonodict_kernels::{gemm_add, view, view_mut};
use sonodict_tfr::{SoftMasks, Stft, StftPlan};

/// A recording whose STFT magnitudes are factorised. [`Recipe::separate`] makes it.
#[derive(Debug)]
pub struct Separation<'a> {
    samples: &'a [f32],
    plan: StftPlan,
    factors: Factors<Piece>,
    dictionary: DMatrix<f32>,
    masks: SoftMasks,
}

impl Recipe {
    /// [Factorises](Self::factorize) the magnitudes of the default [`Stft`] of `samples`, so that each atom can be
    /// heard. Given a `dictionary` (bins x atoms, from audio at the same rate), it only encodes.
    ///
    /// ```
    /// use sonodict::{Context, Recipe};
    ///
    /// let notes: Vec<f32> = (0..8000).map(|n| (if n < 4000 { 0.2 } else { 0.9 } * n as f32).sin()).collect();
    /// let recipe = Recipe::named("nmf")?.factorization()?.set("atoms", "2")?;
    /// let separation = recipe.separate(&notes, 8000, None, &Context::default())?;
    /// let (one, other) = (separation.sound(0)?, separation.sound(1)?);
    /// assert!((0..8000).all(|n| (one[n] + other[n] - notes[n]).abs() < 1e-5));
    /// # Ok::<(), sonodict::Error>(())
    /// ```
    pub fn separate<'a>(
        &self,
        samples: &'a [f32],
        rate_hz: u32,
        dictionary: Option<DMatrix<f32>>,
        ctx: &Context,
    ) -> Result<Separation<'a>> {
        let plan = Stft::default().plan(rate_hz)?;
        let magnitudes = plan.magnitudes(samples)?;
        let (bins, frames) = magnitudes.shape();
        // The masks' totals in double precision, and one mask.
        check::size(3 * bins, frames)?;
        if let Some(rows) = dictionary.as_ref().map(DMatrix::nrows).filter(|rows| !rows.is_multiple_of(bins))
        {
            let problem =
                format!("the dictionary has {rows} rows, and audio at {rate_hz} Hz has {bins} bins");
            return Err(Error::data(problem, "give one that was learned from audio at this rate"));
        }
        let factors = self.factorize(magnitudes, dictionary, ctx)?;
        let atoms = factors.model.as_dictionary().map(|own| own.atoms());
        let Some(dictionary) = atoms.filter(|atoms| atoms.nrows().is_multiple_of(bins)) else {
            return Err(Error::setting(
                "recipe",
                "its atoms are not spectra, so they have no sound",
                "choose one such as nmf",
            ));
        };
        let estimates = (0..factors.activations.nrows())
            .map(|atom| estimate(&dictionary, &factors.activations, bins, atom));
        let masks = SoftMasks::new(estimates, 1.0)?;
        Ok(Separation { samples, plan, factors, dictionary, masks })
    }
}

/// What one atom adds to the magnitudes. A convolutive atom has its frames stacked.
fn estimate(dictionary: &DMatrix<f32>, activations: &DMatrix<f32>, bins: usize, atom: usize) -> DMatrix<f32> {
    let frames = activations.ncols();
    let (mut magnitudes, activations) = (DMatrix::zeros(bins, frames), view(activations).subrows(atom, 1));
    for delay in 0..frames.min(dictionary.nrows() / bins) {
        let spectrum = view(dictionary).subrows(delay * bins, bins).subcols(atom, 1);
        let later = view_mut(&mut magnitudes).subcols_mut(delay, frames - delay);
        gemm_add(later, 1.0, spectrum, activations.subcols(0, frames - delay));
    }
    magnitudes
}

impl Separation<'_> {
    /// The model with its dictionary (bins x atoms) and the activations (atoms x frames).
    pub fn factors(&self) -> &Factors<Piece> {
        &self.factors
    }

    /// The number of atoms.
    pub fn atoms(&self) -> usize {
        self.factors.activations.nrows()
    }

    /// The part of the recording that one atom accounts for. The sounds of all atoms add up to the recording.
    pub fn sound(&self, atom: usize) -> Result<Vec<f32>> {
        check::within("atom", atom, 0..=self.atoms() - 1)?;
        let bins = self.plan.axes().frequencies_hz.as_ref().map_or(1, Vec::len);
        self.plan.masked(
            self.samples,
            self.masks.of(estimate(&self.dictionary, &self.factors.activations, bins, atom))?.as_view(),
        )
    }
}
