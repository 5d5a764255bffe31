use crate::{DMatrix, Error, Real, Result, check};
use serde::{Serialize, de::DeserializeOwned};
use std::collections::BTreeMap;
use std::fmt::Display;

/// A value that can describe itself as a [`State`]. With an empty `impl`, the value works in a
/// pipeline, and saving that pipeline is an error.
///
/// ```
/// # use sonodict_core::{Result, Save, State};
/// struct Gain(f64);
/// impl Save for Gain {
///     fn save(&self) -> Result<State> { Ok(State::new("gain").with("factor", &self.0)) }
/// }
/// assert_eq!(Gain(2.0).save()?.kind, "gain");
/// # Ok::<(), sonodict_core::Error>(())
/// ```
pub trait Save {
    /// Everything needed to [`Restore`] this value.
    fn save(&self) -> Result<State> {
        Err(Error::data(
            format!("`{}` cannot be saved", std::any::type_name::<Self>()),
            "implement `Save::save` and `Restore` for it, and add it to the `Registry`",
        ))
    }
}

/// A value that can be rebuilt from its [`State`].
///
/// ```
/// # use sonodict_core::{Restore, Result, State};
/// struct Gain(f64);
/// impl Restore for Gain {
///     const KIND: &str = "gain";
///     fn restore(state: &State) -> Result<Self> { state.get("factor").map(Gain) }
/// }
/// assert_eq!(Gain::restore(&State::new("gain").with("factor", &2.0))?.0, 2.0);
/// # Ok::<(), sonodict_core::Error>(())
/// ```
pub trait Restore: Sized {
    /// The [`State::kind`] that this type saves.
    const KIND: &'static str;
    /// Rebuilds the value. The state comes from a file, so its shapes and settings need checking.
    fn restore(state: &State) -> Result<Self>;
}

/// The numbers of a [`Tensor`].
///
/// ```
/// # use sonodict_core::Values;
/// assert_eq!(Values::F32(vec![1.0, 2.0]).as_bytes().len(), 8);
/// ```
#[derive(Clone, Debug, PartialEq)]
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
///
/// ```
/// # use sonodict_core::{Tensor, Values};
/// assert!(Tensor::new(2, 2, Values::F32(vec![1.0])).is_err());
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Tensor {
    rows: usize,
    columns: usize,
    values: Values,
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
            return Err(Error::data(problem, "give one value for each entry"));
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
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct State {
    /// The name under which a [`Registry`](crate::Registry) knows the type.
    pub kind: String,
    /// Small values, as JSON.
    pub settings: serde_json::Map<String, serde_json::Value>,
    /// Arrays.
    pub tensors: BTreeMap<String, Tensor>,
    /// The states of the values that this one is made of.
    pub parts: Vec<State>,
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
        self.with_tensor(name, matrix.shape(), T::into_values(matrix.as_slice().to_vec()))
    }

    /// Adds a vector.
    #[must_use]
    pub fn with_vector<T: Real>(self, name: &str, vector: &[T]) -> Self {
        self.with_tensor(name, (vector.len(), 1), T::into_values(vector.to_vec()))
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
        V::deserialize(self.settings.get(key).unwrap_or(&serde_json::Value::Null))
            .map_err(|cause| self.damaged(format!("its setting `{key}` is unusable ({cause})")))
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

    /// Fails with [`damaged`](Self::damaged) unless the tensors' shapes `agree`.
    pub fn check_shapes(&self, agree: bool) -> Result<()> {
        if agree { Ok(()) } else { Err(self.damaged("its shapes do not agree")) }
    }

    /// The error for a state that cannot be restored.
    pub fn damaged(&self, why: impl Display) -> Error {
        Error::data(format!("the saved `{}` is damaged: {why}", self.kind), "restore a copy or train again")
    }
}

/// Implements `Save` and `Restore` for a model generic in `T`, from one list of its saved fields. Each is a
/// `setting`, a `vector` or a `matrix`, and is saved under its own name. The body checks what was read
/// from `state`, and builds the model.
#[doc(hidden)]
#[macro_export]
macro_rules! saved_as_fields {
    ($model:ident, $kind:literal, |$state:ident, $($field:ident: $form:ident),+| $restore:expr) => {
        impl<T: $crate::Real> $crate::Save for $model<T> {
            fn save(&self) -> $crate::Result<$crate::State> {
                let state = $crate::State::new($kind);
                $(let state = $crate::saved_as_fields!(@write $form)(state, stringify!($field), &self.$field);)+
                Ok(state)
            }
        }

        impl<T: $crate::Real> $crate::Restore for $model<T> {
            const KIND: &'static str = $kind;
            fn restore($state: &$crate::State) -> $crate::Result<Self> {
                $(let $field = $crate::saved_as_fields!(@read $form)($state, stringify!($field))?;)+
                $restore
            }
        }
    };
    (@write setting) => { $crate::State::with };
    (@write vector) => { $crate::State::with_vector };
    (@write matrix) => { $crate::State::with_matrix };
    (@read setting) => { $crate::State::get };
    (@read vector) => { $crate::State::vector };
    (@read matrix) => { $crate::State::matrix::<T> };
}
