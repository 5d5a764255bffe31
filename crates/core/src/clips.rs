use crate::check;
use crate::error::{Error, Result};
use crate::storage::Storage;
use nalgebra::{DMatrix, DMatrixView};
use sonodict_kernels::Real;
use sonodict_kernels::parallel::*;
use std::ops::Range;

/// What the rows and columns of [`Clips`] stand for.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub struct Axes {
    /// The time from one column to the next.
    pub hop_seconds: f64,
    /// The frequency of each row, when known. Stacked descriptors and patches repeat the bands.
    pub frequencies_hz: Option<Vec<f64>>,
}

impl Default for Axes {
    /// The first paper's hop of 60 ms, and unknown frequencies.
    fn default() -> Self {
        Self::new(0.06)
    }
}

impl Axes {
    /// Columns `hop_seconds` apart, and rows that are not known frequencies.
    pub fn new(hop_seconds: f64) -> Self {
        Self { hop_seconds, frequencies_hz: None }
    }

    /// Gives each row a frequency.
    #[must_use]
    pub fn with_frequencies_hz(self, frequencies_hz: Vec<f64>) -> Self {
        Self { frequencies_hz: Some(frequencies_hz), ..self }
    }

    /// The number of columns nearest to `seconds`, and at least one.
    pub fn frames(&self, seconds: f64) -> usize {
        ((seconds / self.hop_seconds).round() as usize).max(1)
    }

    /// The axes of `copies` blocks of these rows stacked, with columns `stride` times as far apart.
    #[must_use]
    pub fn stacked(&self, copies: usize, stride: usize) -> Self {
        Self {
            hop_seconds: self.hop_seconds * stride as f64,
            frequencies_hz: self.frequencies_hz.as_ref().map(|bands| bands.repeat(copies)),
        }
    }
}

/// Clips side by side in one column-major matrix: rows are bands or features, columns are frames.
///
/// Clips may differ in length. Every clip has a column, and every value is finite.
///
/// ```
/// # use sonodict_core::{Axes, Clips, DMatrix};
/// let (short, long) = (DMatrix::<f32>::zeros(4, 2), DMatrix::zeros(4, 5));
/// let clips = Clips::from_matrices([&short, &long], Axes::new(0.02))?;
/// assert_eq!((clips.len(), clips.clip(1).ncols(), clips.matrix().ncols()), (2, 5, 7));
/// # Ok::<(), sonodict_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Clips<T = f32> {
    values: Storage<T>,
    rows: usize,
    /// The column at which each clip starts, then the number of columns.
    offsets: Vec<usize>,
    axes: Axes,
}

impl<T: Real> Clips<T> {
    /// Cuts the columns of `matrix` into clips of the given numbers of frames, with no copy.
    pub fn new(matrix: DMatrix<T>, lengths: impl IntoIterator<Item = usize>, axes: Axes) -> Result<Self> {
        let shape = matrix.shape();
        Self::checked(Storage::owned(matrix.data.into()), shape, lengths, axes)
    }

    pub(crate) fn checked(
        values: Storage<T>,
        (rows, columns): (usize, usize),
        lengths: impl IntoIterator<Item = usize>,
        axes: Axes,
    ) -> Result<Self> {
        let mut offsets = vec![0usize];
        for length in lengths {
            offsets.push(offsets[offsets.len() - 1].saturating_add(length));
        }
        if rows == 0 || columns == 0 || offsets.windows(2).any(|pair| pair[0] == pair[1]) {
            return Err(Error::shape("a clip is empty", "give every clip at least one row and one column"));
        }
        if offsets[offsets.len() - 1] != columns {
            return Err(Error::shape(
                format!("the clips' lengths add up to {}, not {columns}", offsets[offsets.len() - 1]),
                "give lengths that cover the matrix's columns",
            ));
        }
        check::positive("hop-seconds", axes.hop_seconds)?;
        if let Some(frequencies) = &axes.frequencies_hz {
            check::rows(rows, frequencies.len())?;
        }
        check::finite(&values, rows)?;
        Ok(Self { values, rows, offsets, axes })
    }

    /// One clip, with no copy.
    pub fn single(matrix: DMatrix<T>, axes: Axes) -> Result<Self> {
        let frames = matrix.ncols();
        Self::new(matrix, [frames], axes)
    }

    /// A clip for each column, as for feature vectors or the samples of a data matrix.
    pub fn from_columns(matrix: DMatrix<T>) -> Result<Self> {
        let columns = matrix.ncols();
        Self::new(matrix, std::iter::repeat_n(1, columns), Axes::default())
    }

    /// A clip for each matrix.
    pub fn from_matrices<'a>(matrices: impl IntoIterator<Item = &'a DMatrix<T>>, axes: Axes) -> Result<Self> {
        let matrices: Vec<_> = matrices.into_iter().collect();
        let rows = matrices.first().map_or(0, |first| first.nrows());
        matrices.iter().try_for_each(|matrix| check::rows(matrix.nrows(), rows))?;
        check::size(rows, matrices.iter().map(|matrix| matrix.ncols()).sum())?;
        let values = matrices.iter().map(|matrix| matrix.as_slice()).collect::<Vec<_>>().concat();
        let whole = DMatrix::from_vec(rows, values.len() / rows.max(1), values);
        Self::new(whole, matrices.iter().map(|matrix| matrix.ncols()), axes)
    }

    /// The number of clips.
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Whether there is no clip, which only [`select`](Self::select) can bring about.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of bands or features.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of frames in all clips together.
    pub fn columns(&self) -> usize {
        self.offsets[self.len()]
    }

    /// What the rows and columns stand for.
    pub fn axes(&self) -> &Axes {
        &self.axes
    }

    /// All values, column after column.
    pub fn as_slice(&self) -> &[T] {
        &self.values
    }

    /// All clips side by side: the papers' V.
    pub fn matrix(&self) -> DMatrixView<'_, T> {
        DMatrixView::from_slice(&self.values, self.rows, self.columns())
    }

    /// All clips side by side, with no copy.
    pub fn into_matrix(self) -> DMatrix<T> {
        DMatrix::from_vec(self.rows, self.columns(), self.values.into_vec())
    }

    /// The number of frames in each clip.
    pub fn lengths(&self) -> impl ExactSizeIterator<Item = usize> + '_ {
        self.offsets.windows(2).map(|pair| pair[1] - pair[0])
    }

    /// The columns of [`matrix`](Self::matrix) that clip `index` takes. Like all indexing, this panics
    /// past the last clip.
    pub fn span(&self, index: usize) -> Range<usize> {
        self.offsets[index]..self.offsets[index + 1]
    }

    /// The values of clip `index`, column after column.
    pub fn clip_slice(&self, index: usize) -> &[T] {
        &self.values[self.offsets[index] * self.rows..self.offsets[index + 1] * self.rows]
    }

    /// Clip `index`.
    pub fn clip(&self, index: usize) -> DMatrixView<'_, T> {
        DMatrixView::from_slice(self.clip_slice(index), self.rows, self.span(index).len())
    }

    /// A copy of the clips at `indices`, in that order.
    pub fn select(&self, indices: &[usize]) -> Result<Self> {
        check::indices(indices, self.len())?;
        self.windows(&Vec::from_iter(indices.iter().map(|&index| self.span(index))))
    }

    /// A copy of each range of columns, as a clip.
    pub fn windows(&self, windows: &[Range<usize>]) -> Result<Self> {
        check::windows(windows, self.columns())?;
        let mut offsets = vec![0];
        let mut values = Vec::with_capacity(self.rows * windows.iter().map(Range::len).sum::<usize>());
        for window in windows {
            offsets.push(offsets[offsets.len() - 1] + window.len());
            values.extend_from_slice(&self.values[window.start * self.rows..window.end * self.rows]);
        }
        Ok(Self { values: Storage::owned(values), rows: self.rows, offsets, axes: self.axes.clone() })
    }

    /// The columns of a stage's output that stand for `windows` of its input, which had the axes `input`.
    pub fn windows_at(&self, input: &Axes, windows: &[Range<usize>]) -> Vec<Range<usize>> {
        let stride = input.frames(self.axes.hop_seconds);
        let coarser = |window: &Range<usize>| {
            let start = window.start / stride;
            start..self.columns().min(start + window.len().div_ceil(stride))
        };
        windows.iter().map(coarser).collect()
    }

    /// The columns of every clip.
    pub fn spans(&self) -> Vec<Range<usize>> {
        self.offsets.windows(2).map(|pair| pair[0]..pair[1]).collect()
    }

    /// Makes room for `clips` clips like these in all, but for no more than `most_bytes`, so that [`append`](Self::append) moves nothing.
    pub fn reserve_for(&mut self, clips: usize, most_bytes: usize) {
        let values = (self.values.len() / self.len().max(1)).saturating_mul(clips.saturating_add(clips / 16));
        // Without the room, appending is only slower.
        let more = values.min(most_bytes / size_of::<T>()).saturating_sub(self.values.len());
        self.values.edit(|values| _ = values.try_reserve_exact(more));
    }

    /// Adds the clips of `other`, which must have the same rows and axes.
    pub fn append(&mut self, other: &Self) -> Result<()> {
        check::rows(other.rows, self.rows)?;
        if other.axes != self.axes {
            return Err(Error::shape(
                "the clips differ in hop or in band frequencies",
                "make them all with one front end, and do not mix audio with arrays",
            ));
        }
        let start = self.columns();
        self.offsets.extend(other.offsets[1..].iter().map(|offset| start + offset));
        self.values.edit(|values| values.extend_from_slice(&other.values));
        Ok(())
    }

    /// The same clips with new values for each column, such as activations. Rows lose their frequencies.
    pub fn with_columns(&self, matrix: DMatrix<T>) -> Result<Self> {
        Self::new(matrix, self.lengths(), Axes::new(self.axes.hop_seconds))
    }

    /// Maps each clip, in parallel, to a new clip with the given axes. `map` gets the clip's index.
    pub fn map(&self, axes: Axes, map: impl Fn(usize) -> Result<DMatrix<T>> + Sync + Send) -> Result<Self> {
        let mapped: Vec<_> = (0..self.len()).into_par_iter().map(map).collect();
        let mut mapped = mapped.into_iter().collect::<Result<Vec<_>>>()?;
        match mapped.len() {
            1 => Self::single(mapped.remove(0), axes),
            _ => Self::from_matrices(&mapped, axes),
        }
    }
}
