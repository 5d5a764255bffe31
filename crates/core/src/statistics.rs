use crate::error::{Error, Result};
#[cfg(feature = "serde")]
use crate::{save::Restore, save::Save, state::State};
use nalgebra::DMatrix;
use std::collections::BTreeMap;

/// What some clips contribute to one training step. The statistics of a batch are the
/// [`merge`](Self::merge) of those of its parts, wherever these were computed.
///
/// ```
/// # use sonodict_core::{DMatrix, Statistics};
/// let part = Statistics::default().with_sum("gram", DMatrix::identity(2, 2));
/// let mut whole = part.clone();
/// whole.merge(part)?;
/// assert_eq!(whole.sum("gram")?[0], 2.0);
/// # Ok::<(), sonodict_core::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Statistics {
    /// Matrices that add up over clips, such as `HH'`, `VH'` or a gradient.
    pub sums: BTreeMap<String, DMatrix<f64>>,
    /// A short vector for each of some clips, such as its features, by the clip's id.
    pub by_clip: BTreeMap<usize, Vec<f64>>,
    /// Integers for each of some clips, such as the supports of its codes.
    pub indices_by_clip: BTreeMap<usize, Vec<usize>>,
}

impl Statistics {
    /// Adds a named sum.
    #[must_use]
    pub fn with_sum(mut self, name: &str, sum: DMatrix<f64>) -> Self {
        self.sums.insert(name.into(), sum);
        self
    }

    /// A named sum.
    pub fn sum(&self, name: &str) -> Result<&DMatrix<f64>> {
        self.sums.get(name).ok_or_else(|| foreign(name))
    }

    /// A named sum that must have the given rows and columns.
    pub fn sum_of_shape(&self, name: &str, shape: (usize, usize)) -> Result<&DMatrix<f64>> {
        self.sums.get(name).filter(|sum| sum.shape() == shape).ok_or_else(|| foreign(name))
    }

    /// Adds the statistics of other clips for the same step.
    pub fn merge(&mut self, other: Self) -> Result<()> {
        for (name, sum) in other.sums {
            match self.sums.get_mut(&name) {
                Some(total) if total.shape() == sum.shape() => *total += sum,
                Some(_) => return Err(foreign(&name)),
                None => drop(self.sums.insert(name, sum)),
            }
        }
        self.by_clip.extend(other.by_clip);
        self.indices_by_clip.extend(other.indices_by_clip);
        Ok(())
    }
}

fn foreign(name: &str) -> Error {
    Error::shape(
        format!("the statistic `{name}` is missing or has another shape"),
        "merge only statistics that one trainer computed for one step",
    )
}

#[cfg(feature = "serde")]
impl Save for Statistics {
    fn save(&self) -> Result<State> {
        let sums =
            self.sums.iter().fold(State::new("sums"), |state, (name, sum)| state.with_matrix(name, sum));
        let state = State::new(Self::KIND)
            .with_indices("ids", &self.by_clip.keys().copied().collect::<Vec<_>>())
            .with_indices("lengths", &self.by_clip.values().map(Vec::len).collect::<Vec<_>>())
            .with_vector("values", &self.by_clip.values().flatten().copied().collect::<Vec<_>>())
            .with_part(sums);
        let part =
            |(id, indices): (_, &Vec<_>)| State::new("indices").with("clip", id).with_indices("all", indices);
        Ok(self.indices_by_clip.iter().map(part).fold(state, State::with_part))
    }
}

#[cfg(feature = "serde")]
impl Restore for Statistics {
    const KIND: &'static str = "statistics";

    fn restore(state: &State) -> Result<Self> {
        let mut statistics = Self::default();
        let sums = state.part(0)?;
        for name in sums.tensors.keys() {
            statistics.sums.insert(name.clone(), sums.matrix(name)?);
        }
        let values = state.vector::<f64>("values")?;
        let mut rest = values.as_slice();
        for (id, length) in state.indices("ids")?.into_iter().zip(state.indices("lengths")?) {
            let own = rest.split_off(..length).ok_or_else(|| state.damaged("it is cut short"))?;
            statistics.by_clip.insert(id, own.to_vec());
        }
        for part in &state.parts[1..] {
            statistics.indices_by_clip.insert(part.get("clip")?, part.indices("all")?);
        }
        Ok(statistics)
    }
}
