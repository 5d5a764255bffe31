//! The number of atoms, chosen by how well each predicts entries that it was not fitted to (Wold, 1978).

use super::data::Data;
use super::given::Given;
use super::settings::Nmf;
use sonodict_core::{Context, CowMatrix, Error, Real, Result, Settings, check};
use sonodict_kernels::{peak, product, view};

/// One in so many of the observed entries is held out.
const HELD_OUT: usize = 10;
/// A gain counts only above this share of the error of a guess of rank one. Without noise, every number of atoms
/// from the true one up ends near zero, and which ends nearest is chance.
const NEGLIGIBLE: f64 = 0.01;

/// The result of [`Nmf::choose_atoms`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct AtomChoice {
    /// The fewest atoms that predict the held-out entries as well as any number does.
    pub atoms: usize,
    /// Each number that was tried, in rising order, with its mean divergence on the held-out entries.
    pub errors: Vec<(usize, f64)>,
    /// What was suspect. The context's observer has been told the same.
    pub warnings: Vec<String>,
}

impl Nmf {
    /// Chooses [`atoms`](Self::atoms) among `candidates`. Each is fitted with these settings to nine tenths of the
    /// entries that have weight, and scored on the others. The choice is the smallest whose error is within one
    /// standard error of the best. Only weights can be `given`.
    ///
    /// ```
    /// # use sonodict_factorize::{Context, DMatrix, Given, Nmf};
    /// let data = DMatrix::from_fn(30, 90, |row, column| if row % 3 == column % 3 { 2.0 } else { 0.1f32 });
    /// let choice = Nmf::default().choose_atoms(&data, &Given::default(), 1..=6, &Context::default())?;
    /// assert_eq!(choice.atoms, 3);
    /// # Ok::<(), sonodict_factorize::Error>(())
    /// ```
    pub fn choose_atoms<'a, T: Real>(
        &self,
        data: impl Into<CowMatrix<'a, T>>,
        given: &Given<T>,
        candidates: impl IntoIterator<Item = usize>,
        ctx: &Context,
    ) -> Result<AtomChoice> {
        let checked = |atoms| self.clone().atoms(atoms).check().map(|()| atoms);
        let candidates: std::collections::BTreeSet<_> =
            candidates.into_iter().map(checked).collect::<Result<_>>()?;
        let candidates = Vec::from_iter(candidates);
        check::listed("atoms", &candidates, "give the numbers to choose from, such as 1 to 16")?;
        if given.dictionary.is_some() || given.activations.is_some() {
            return Err(Error::data(
                "starting factors have seen the entries that would be held out",
                "give only weights",
            ));
        }
        let data = data.into();
        let whole = Data::of_matrix(&data, given.weights.as_ref())?;
        let mut kept =
            whole.weights.as_deref().map_or_else(|| vec![T::one(); whole.values.len()], <[T]>::to_vec);
        let held_out = hold_out(&mut kept, whole.rows, ctx)?;
        let training = Data::of_clip(&whole.values, whole.rows).weighted(kept.into())?;

        let (divergence, peak) = (
            self.clone().atoms(candidates[0]).objective(0.0)?.divergence,
            peak(&whole.values).as_f64().max(f64::MIN_POSITIVE),
        );
        let errors_of = |fit: &[T]| {
            let error = |&(at, weight): &(usize, f64)| {
                weight * divergence.between(whole.values[at].as_f64(), fit[at].as_f64(), peak)
            };
            Vec::from_iter(held_out.iter().map(error))
        };
        let (first, mut errors) = (self.first_atoms(whole.rows, None, 0)?, Vec::new());
        for &atoms in &candidates {
            let factors = self.clone().atoms(atoms).factors_of(&training, &first, None, ctx)?;
            errors.push(errors_of(
                product(view(factors.model.dictionary()), view(&factors.activations)).as_slice(),
            ));
        }

        let best = errors.iter().min_by(|a, b| mean(a).total_cmp(&mean(b))).unwrap_or(&errors[0]);
        let negligible = NEGLIGIBLE * mean(&errors_of(&training.values));
        let is_as_good = |own: &Vec<f64>| {
            let excess = Vec::from_iter(own.iter().zip(best).map(|(own, best)| own - best));
            mean(&excess) <= negligible + standard_error(&excess)
        };
        let chosen = errors.iter().position(is_as_good).unwrap_or(0);
        let (atoms, is_last) = (candidates[chosen], chosen > 0 && chosen + 1 == candidates.len());
        let warnings = Vec::from_iter(
            is_last.then(|| format!("the most `atoms` that were tried, {atoms}, predict best; try more")),
        );
        warnings.iter().for_each(|warning| ctx.warn(warning));
        Ok(AtomChoice {
            atoms,
            errors: candidates.into_iter().zip(errors.iter().map(|own| mean(own))).collect(),
            warnings,
        })
    }
}

/// Sets a share of the positive `weights` to zero, but never the last of a row or a column, whose fit would then be
/// unknown. Gives their places, and what they were.
fn hold_out<T: Real>(weights: &mut [T], rows: usize, ctx: &Context) -> Result<Vec<(usize, f64)>> {
    let observed = Vec::from_iter((0..weights.len()).filter(|&at| weights[at] > T::zero()));
    let (mut in_row, mut in_column) = (vec![0; rows], vec![0; weights.len() / rows]);
    for at in &observed {
        in_row[at % rows] += 1;
        in_column[at / rows] += 1;
    }
    let mut held_out = Vec::new();
    for index in ctx.random(2).sample(observed.len(), observed.len() / HELD_OUT) {
        let at = observed[index];
        if in_row[at % rows] > 1 && in_column[at / rows] > 1 {
            in_row[at % rows] -= 1;
            in_column[at / rows] -= 1;
            held_out.push((at, std::mem::take(&mut weights[at]).as_f64()));
        }
    }
    if held_out.len() < 2 {
        let problem = format!("of the {} observed entries, too few can be held out", observed.len());
        return Err(Error::data(problem, "give at least 20, and several in each row and column"));
    }
    Ok(held_out)
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn standard_error(values: &[f64]) -> f64 {
    let (centre, count) = (mean(values), values.len() as f64);
    (values.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / (count - 1.0) / count).sqrt()
}
