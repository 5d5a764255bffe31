use crate::check;
use crate::error::{Error, Result};
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use sonodict_kernels::{Real, is_single};
use std::collections::BTreeMap;
use std::fmt::Display;

/// The numbers of a [`Tensor`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Values {
    /// Single precision.
    F32(Vec<f32>),
    /// Double precision.
    F64(Vec<f64>),
    /// Indices and counts.
    U64(Vec<u64>),
    /// Bytes, such as the levels of a small picture.
    U8(Vec<u8>),
}

impl Values {
    fn of<T: Real>(values: &[T]) -> Self {
        match is_single::<T>() {
            true => Self::F32(bytemuck::cast_slice(values).to_vec()),
            false => Self::F64(bytemuck::cast_slice(values).to_vec()),
        }
    }

    /// The numbers in this machine's byte order.
    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Self::F32(values) => bytemuck::cast_slice(values),
            Self::F64(values) => bytemuck::cast_slice(values),
            Self::U64(values) => bytemuck::cast_slice(values),
            Self::U8(values) => values,
        }
    }
}

/// A saved matrix, column after column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Tensor {
    rows: usize,
    columns: usize,
    values: Values,
}

#[derive(Deserialize)]
#[serde(rename = "Tensor")]
struct Unchecked {
    rows: usize,
    columns: usize,
    values: Values,
}

impl TryFrom<Unchecked> for Tensor {
    type Error = Error;

    fn try_from(tensor: Unchecked) -> Result<Self> {
        Self::new(tensor.rows, tensor.columns, tensor.values)
    }
}

impl Tensor {
    /// A tensor of `rows` x `columns` finite values.
    pub fn new(rows: usize, columns: usize, values: Values) -> Result<Self> {
        let count = match &values {
            Values::F32(values) => check::finite(values, rows).map(|()| values.len())?,
            Values::F64(values) => check::finite(values, rows).map(|()| values.len())?,
            Values::U64(values) => values.len(),
            Values::U8(values) => values.len(),
        };
        // An empty tensor could otherwise claim any length on its other axis.
        check::size(rows.max(1), columns.max(1))?;
        if rows * columns != count {
            let problem = format!("a tensor of {rows} x {columns} has {count} values");
            return Err(Error::shape(problem, "give one value for each entry"));
        }
        Ok(Self { rows, columns, values })
    }

    /// Rows and columns.
    pub fn shape(&self) -> (usize, usize) {
        (self.rows, self.columns)
    }

    /// The numbers.
    pub fn values(&self) -> &Values {
        &self.values
    }
}

/// A fitted value as data: its kind, settings, named tensors and the states of its parts.
///
/// ```
/// # use sonodict_core::{DMatrix, State};
/// let state = State::new("projection").with("bias", &0.5).with_matrix("axes", &DMatrix::<f32>::identity(3, 2));
/// assert_eq!(state.get::<f64>("bias")?, 0.5);
/// assert_eq!(state.matrix::<f32>("axes")?.shape(), (3, 2));
/// # Ok::<(), sonodict_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct State {
    /// The name under which a [`Registry`](crate::Registry) knows the type.
    pub kind: String,
    /// Small values, as JSON.
    #[serde(with = "json_text")]
    pub settings: serde_json::Map<String, serde_json::Value>,
    /// Arrays.
    pub tensors: BTreeMap<String, Tensor>,
    /// The states of the values that this one is made of.
    pub parts: Vec<State>,
}

/// Settings as one string, since a format such as postcard cannot read values of unknown type.
mod json_text {
    use serde::{Deserialize, Deserializer, Serializer, de, ser};
    use serde_json::{Map, Value};

    pub fn serialize<S: Serializer>(settings: &Map<String, Value>, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(&serde_json::to_string(settings).map_err(ser::Error::custom)?)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Map<String, Value>, D::Error> {
        serde_json::from_str(&String::deserialize(input)?).map_err(de::Error::custom)
    }
}

impl State {
    /// An empty state of the given kind.
    pub fn new(kind: impl Into<String>) -> Self {
        Self { kind: kind.into(), settings: Default::default(), tensors: BTreeMap::new(), parts: Vec::new() }
    }

    /// Adds a setting. A value that JSON cannot hold is stored as null, which [`get`](Self::get) reports.
    #[must_use]
    pub fn with(mut self, key: &str, value: &impl Serialize) -> Self {
        self.settings.insert(key.into(), serde_json::to_value(value).unwrap_or_default());
        self
    }

    /// Adds a matrix.
    #[must_use]
    pub fn with_matrix<T: Real>(self, name: &str, matrix: &DMatrix<T>) -> Self {
        self.with_tensor(name, matrix.shape(), Values::of(matrix.as_slice()))
    }

    /// Adds a vector.
    #[must_use]
    pub fn with_vector<T: Real>(self, name: &str, vector: &[T]) -> Self {
        self.with_tensor(name, (vector.len(), 1), Values::of(vector))
    }

    /// Adds a list of indices.
    #[must_use]
    pub fn with_indices(self, name: &str, indices: &[usize]) -> Self {
        self.with_tensor(name, (indices.len(), 1), Values::U64(indices.iter().map(|&i| i as u64).collect()))
    }

    fn with_tensor(mut self, name: &str, (rows, columns): (usize, usize), values: Values) -> Self {
        self.tensors.insert(name.into(), Tensor { rows, columns, values });
        self
    }

    /// Adds a part.
    #[must_use]
    pub fn with_part(mut self, part: State) -> Self {
        self.parts.push(part);
        self
    }

    /// A setting.
    pub fn get<V: DeserializeOwned>(&self, key: &str) -> Result<V> {
        V::deserialize(self.settings.get(key).unwrap_or(&serde_json::Value::Null)).map_err(|cause| {
            self.damaged(format!("its setting `{key}` is unusable ({cause})")).with_source(cause)
        })
    }

    /// A matrix, converted to `T` if it was saved in the other precision.
    pub fn matrix<T: Real>(&self, name: &str) -> Result<DMatrix<T>> {
        let tensor = self.tensor(name)?;
        Ok(DMatrix::from_vec(tensor.rows, tensor.columns, self.vector(name)?))
    }

    /// A vector, converted to `T` if it was saved in the other precision.
    pub fn vector<T: Real>(&self, name: &str) -> Result<Vec<T>> {
        match &self.tensor(name)?.values {
            Values::F32(values) => Ok(values.iter().map(|&value| T::of(value.into())).collect()),
            Values::F64(values) => Ok(values.iter().map(|&value| T::of(value)).collect()),
            Values::U64(_) | Values::U8(_) => {
                Err(self.damaged(format!("its tensor `{name}` holds integers")))
            }
        }
    }

    /// A list of indices.
    pub fn indices(&self, name: &str) -> Result<Vec<usize>> {
        match &self.tensor(name)?.values {
            Values::U64(values) => Ok(values.iter().map(|&value| value as usize).collect()),
            _ => Err(self.damaged(format!("its tensor `{name}` does not hold integers"))),
        }
    }

    fn tensor(&self, name: &str) -> Result<&Tensor> {
        self.tensors.get(name).ok_or_else(|| self.damaged(format!("it has no tensor `{name}`")))
    }

    /// Part number `index`.
    pub fn part(&self, index: usize) -> Result<&State> {
        self.parts.get(index).ok_or_else(|| self.damaged(format!("it has no part {index}")))
    }

    /// Fails unless this is the state of a `kind`.
    pub fn check_kind(&self, kind: &str) -> Result<()> {
        if self.kind == kind {
            return Ok(());
        }
        Err(Error::data(
            format!("the saved value is a `{}`, not a `{kind}`", self.kind),
            "read it as its own type",
        ))
    }

    /// Fails with [`damaged`](Self::damaged) unless the tensors' shapes `agree`.
    pub fn check_shapes(&self, agree: bool) -> Result<()> {
        if agree { Ok(()) } else { Err(self.damaged("its shapes do not agree")) }
    }

    /// The error for a state that cannot be restored.
    pub fn damaged(&self, why: impl Display) -> Error {
        Error::data(format!("the saved `{}` is damaged: {why}", self.kind), "restore a copy or train again")
    }
}
