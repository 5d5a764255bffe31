//! A caller's own matrices as input, without a copy.

use crate::clips::{Axes, Clips};
use crate::error::Result;
use crate::storage::Storage;
use nalgebra::{DMatrix, DMatrixView};
use sonodict_kernels::{Real, copied};
use std::borrow::Cow;
use std::marker::PhantomData;
use std::ops::Deref;

/// A matrix of rows x columns, owned or borrowed. Functions take `impl Into<CowMatrix>`.
///
/// It comes from a `DMatrix`, a reference to one, a `DMatrixView` and, with the feature `ndarray`, a view of or a
/// reference to an `Array2`. Values that lie column after column are borrowed, and any others are copied. An array of
/// samples x features in ndarray's usual order lies so once it is transposed: give `array.t()`.
#[derive(Clone, Debug)]
pub struct CowMatrix<'a, T: Clone = f32> {
    values: Cow<'a, [T]>,
    rows: usize,
    columns: usize,
}

impl<T: Real> CowMatrix<'_, T> {
    /// Rows and columns.
    pub fn shape(&self) -> (usize, usize) {
        (self.rows, self.columns)
    }

    /// All values, column after column.
    pub fn as_slice(&self) -> &[T] {
        &self.values
    }

    /// The matrix as nalgebra's view.
    pub fn view(&self) -> DMatrixView<'_, T> {
        DMatrixView::from_slice(&self.values, self.rows, self.columns)
    }

    /// The matrix, which is copied if it was borrowed.
    pub fn into_owned(self) -> DMatrix<T> {
        DMatrix::from_vec(self.rows, self.columns, self.values.into_owned())
    }
}

impl<T: Real> From<DMatrix<T>> for CowMatrix<'_, T> {
    fn from(matrix: DMatrix<T>) -> Self {
        let (rows, columns) = matrix.shape();
        Self { values: Cow::Owned(matrix.data.into()), rows, columns }
    }
}

impl<'a, T: Real> From<&'a DMatrix<T>> for CowMatrix<'a, T> {
    fn from(matrix: &'a DMatrix<T>) -> Self {
        Self { values: matrix.as_slice().into(), rows: matrix.nrows(), columns: matrix.ncols() }
    }
}

impl<'a, T: Real> From<DMatrixView<'a, T>> for CowMatrix<'a, T> {
    #[allow(unsafe_code)]
    fn from(matrix: DMatrixView<'a, T>) -> Self {
        let (rows, columns) = matrix.shape();
        if matrix.is_empty() || (columns > 1 && matrix.strides().1 != rows) {
            return copied(matrix).into();
        }
        // SAFETY: the columns are adjacent, so these are exactly the values that the view borrows for `'a`.
        let values = unsafe { std::slice::from_raw_parts(matrix.as_ptr(), rows * columns) };
        Self { values: values.into(), rows, columns }
    }
}

#[cfg(feature = "ndarray")]
impl<'a, T: Real> From<ndarray::ArrayView2<'a, T>> for CowMatrix<'a, T> {
    fn from(array: ndarray::ArrayView2<'a, T>) -> Self {
        let ((rows, columns), by_column) = (array.dim(), array.reversed_axes());
        let values = by_column.to_slice().map_or_else(|| by_column.iter().copied().collect(), Cow::Borrowed);
        Self { values, rows, columns }
    }
}

#[cfg(feature = "ndarray")]
impl<'a, T: Real> From<&'a ndarray::Array2<T>> for CowMatrix<'a, T> {
    fn from(array: &'a ndarray::Array2<T>) -> Self {
        array.view().into()
    }
}

/// [`Clips`] that borrow their values. It dereferences to `Clips` and is a [`Source`](crate::Source), so it can be fitted on and
/// encoded wherever they can.
///
/// ```
/// # use sonodict_core::{Axes, ClipsView, DMatrix, Featurizer, Pool};
/// let frames = DMatrix::from_row_slice(1, 4, &[1.0, 3.0, 5.0, 9.0f32]);
/// let clips = ClipsView::new(&frames, [2, 2], Axes::new(0.02))?;
/// assert_eq!(clips.as_slice().as_ptr(), frames.as_ptr());
/// assert_eq!(Pool::default().features(&clips)?.as_slice(), [2.0, 7.0]);
/// # Ok::<(), sonodict_core::Error>(())
/// ```
#[derive(Debug)]
pub struct ClipsView<'a, T = f32> {
    clips: Clips<T>,
    borrow: PhantomData<&'a [T]>,
}

impl<'a, T: Real> ClipsView<'a, T> {
    /// Cuts the columns of `matrix` into clips of the given numbers of frames.
    #[allow(unsafe_code)]
    pub fn new(
        matrix: impl Into<CowMatrix<'a, T>>,
        lengths: impl IntoIterator<Item = usize>,
        axes: Axes,
    ) -> Result<Self> {
        let CowMatrix { values, rows, columns } = matrix.into();
        let values = match values {
            Cow::Owned(values) => Storage::owned(values),
            // SAFETY: the view lives for `'a` and only lends its clips. A clone of them copies the values.
            Cow::Borrowed(values) => unsafe { Storage::borrowed(values) },
        };
        Ok(Self { clips: Clips::checked(values, (rows, columns), lengths, axes)?, borrow: PhantomData })
    }

    /// One clip.
    pub fn single(matrix: impl Into<CowMatrix<'a, T>>, axes: Axes) -> Result<Self> {
        let matrix = matrix.into();
        let frames = matrix.columns;
        Self::new(matrix, [frames], axes)
    }

    /// A clip for each column, as for feature vectors or the samples of a data matrix.
    pub fn from_columns(matrix: impl Into<CowMatrix<'a, T>>) -> Result<Self> {
        let matrix = matrix.into();
        let lengths = std::iter::repeat_n(1, matrix.columns);
        Self::new(matrix, lengths, Axes::default())
    }
}

impl<T> Deref for ClipsView<'_, T> {
    type Target = Clips<T>;

    fn deref(&self) -> &Clips<T> {
        &self.clips
    }
}
