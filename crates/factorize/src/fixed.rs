//! Atoms that a fit must keep.

use sonodict_core::{DMatrix, Error, Real, Result};
use sonodict_kernels::{length, normalize};

const KEY: &str = "fixed-atoms";

/// Nonnegative atoms that are known beforehand, such as those of a sound learned alone. They become the first
/// atoms of the dictionary, and the others are learned beside them. In a recipe they are a list of atoms, each a
/// list of numbers.
///
/// ```
/// # use sonodict_factorize::{Context, DMatrix, Factorize, FixedAtoms, Nmf};
/// let (hum, call) = (DMatrix::from_vec(3, 1, vec![5.0, 1.0, 0.0]), DMatrix::from_vec(3, 1, vec![0.0, 0.0, 1.0]));
/// let mix = &hum * DMatrix::from_fn(1, 20, |_, frame| (frame % 3) as f32)
///     + &call * DMatrix::from_fn(1, 20, |_, frame| (frame % 2) as f32);
/// let nmf = Nmf::default().atoms(2).fixed_atoms(FixedAtoms::new(&hum));
/// let model = nmf.factorize(mix, &Context::default())?.model;
/// assert_eq!(model.dictionary().column(0), hum.column(0));
/// assert!((model.dictionary().column(1) - call).norm() < 0.01);
/// # Ok::<(), sonodict_factorize::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct FixedAtoms(Vec<Vec<f64>>);

impl FixedAtoms {
    /// The columns of `dictionary` (rows x atoms).
    pub fn new<T: Real>(dictionary: &DMatrix<T>) -> Self {
        Self(dictionary.column_iter().map(|atom| atom.iter().map(|value| value.as_f64()).collect()).collect())
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    /// Requires usable atoms, and no more of them than the dictionary has `atoms`.
    pub(crate) fn check(&self, atoms: usize) -> Result<()> {
        for (index, atom) in self.0.iter().enumerate() {
            if atom.len() != self.0[0].len() {
                let problem =
                    format!("atom {index} has {} values, and atom 0 has {}", atom.len(), self.0[0].len());
                return Err(Error::setting(KEY, problem, "give each a value for every row"));
            }
            if let Some(value) = atom.iter().find(|value| !(0.0..=f64::from(f32::MAX)).contains(*value)) {
                let remedy = "give finite magnitudes of 0 or more";
                return Err(Error::setting(KEY, format!("atom {index} holds {value}"), remedy));
            }
        }
        if self.len() > atoms {
            let problem = format!("{atoms} is fewer than the {} fixed atoms, which it includes", self.len());
            return Err(Error::setting(
                "atoms",
                problem,
                "raise it to their number plus that of the free ones",
            ));
        }
        Ok(())
    }

    /// Atom after atom, for a dictionary of `rows` rows.
    pub(crate) fn values<T: Real>(&self, rows: usize) -> Result<Vec<T>> {
        if let Some(atom) = self.0.first().filter(|atom| atom.len() != rows) {
            let problem = format!("each has {} values, where an atom for this data has {rows}", atom.len());
            return Err(Error::shape(
                format!("`{KEY}`: {problem}"),
                "learn them from the same front end as the data",
            ));
        }
        Ok(self.0.iter().flatten().map(|&value| T::of(value)).collect())
    }

    /// The same atoms at unit length. Those that have it, up to rounding, keep their bits.
    pub(crate) fn unit(&self) -> Self {
        let mut unit = self.clone();
        for atom in unit.0.iter_mut().filter(|atom| (length(atom) - 1.0).abs() > 1e-6) {
            normalize(atom);
        }
        unit
    }
}
