//! Borrowed matrices as the operands and outputs of products. Cutting and transposing them is free.
#![allow(unsafe_code)]

use crate::{DMatrix, Real};
use nalgebra::{Dim, Matrix, RawStorage};
use std::marker::PhantomData;

/// An operand. For every row and column in its shape, `start + row * down + column * across` is borrowed.
#[derive(Clone, Copy)]
pub struct MatRef<'a, T> {
    pub(super) start: *const T,
    rows: usize,
    columns: usize,
    pub(super) down: usize,
    pub(super) across: usize,
    borrow: PhantomData<&'a [T]>,
}

// SAFETY: it is a shared borrow of values of `T`.
unsafe impl<T: Sync> Send for MatRef<'_, T> {}
unsafe impl<T: Sync> Sync for MatRef<'_, T> {}

/// A nalgebra matrix or view as an operand.
pub fn view<T: Real, R: Dim, C: Dim, S: RawStorage<T, R, C>>(matrix: &Matrix<T, R, C, S>) -> MatRef<'_, T> {
    let ((rows, columns), (down, across)) = (matrix.shape(), matrix.strides());
    MatRef { start: matrix.as_ptr(), rows, columns, down, across, borrow: PhantomData }
}

#[allow(missing_docs)]
impl<'a, T: Copy> MatRef<'a, T> {
    pub fn from_column_major_slice(values: &'a [T], rows: usize, columns: usize) -> Self {
        assert_eq!(rows.checked_mul(columns), Some(values.len()));
        Self { start: values.as_ptr(), rows, columns, down: 1, across: rows, borrow: PhantomData }
    }

    pub fn from_row_major_slice(values: &'a [T], rows: usize, columns: usize) -> Self {
        Self::from_column_major_slice(values, columns, rows).transpose()
    }

    pub fn nrows(&self) -> usize {
        self.rows
    }

    pub fn ncols(&self) -> usize {
        self.columns
    }

    pub fn transpose(self) -> Self {
        Self { rows: self.columns, columns: self.rows, down: self.across, across: self.down, ..self }
    }

    #[inline(always)]
    pub fn submatrix(self, top: usize, left: usize, rows: usize, columns: usize) -> Self {
        assert!(top.saturating_add(rows) <= self.rows && left.saturating_add(columns) <= self.columns);
        Self { start: self.start.wrapping_add(top * self.down + left * self.across), rows, columns, ..self }
    }

    #[inline(always)]
    pub fn subrows(self, top: usize, rows: usize) -> Self {
        self.submatrix(top, 0, rows, self.columns)
    }

    #[inline(always)]
    pub fn subcols(self, left: usize, columns: usize) -> Self {
        self.submatrix(0, left, self.rows, columns)
    }

    #[inline(always)]
    pub(super) fn entry(&self, row: usize, column: usize) -> T {
        assert!(row < self.rows && column < self.columns);
        // SAFETY: the entry is in the shape.
        unsafe { *self.start.add(row * self.down + column * self.across) }
    }

    /// A column of an operand whose rows are adjacent.
    #[inline(always)]
    pub(super) fn column(&self, column: usize) -> &'a [T] {
        assert!(self.down == 1 && self.rows > 0 && column < self.columns);
        // SAFETY: these are the entries of one column in the shape.
        unsafe { std::slice::from_raw_parts(self.start.add(column * self.across), self.rows) }
    }
}

/// The output of a product, whose columns start `across` values apart.
pub struct MatMut<'a, T> {
    pub(super) values: &'a mut [T],
    rows: usize,
    columns: usize,
    pub(super) across: usize,
}

/// A matrix as the output of a product.
pub fn view_mut<T: Real>(matrix: &mut DMatrix<T>) -> MatMut<'_, T> {
    let (rows, columns) = matrix.shape();
    MatMut::from_column_major_slice_mut(matrix.as_mut_slice(), rows, columns)
}

#[allow(missing_docs)]
impl<'a, T> MatMut<'a, T> {
    pub fn from_column_major_slice_mut(values: &'a mut [T], rows: usize, columns: usize) -> Self {
        assert_eq!(rows.checked_mul(columns), Some(values.len()));
        Self { values, rows, columns, across: rows }
    }

    pub fn shape(&self) -> (usize, usize) {
        (self.rows, self.columns)
    }

    #[inline(always)]
    pub(super) fn reborrow(&mut self) -> MatMut<'_, T> {
        MatMut { values: self.values, ..*self }
    }

    #[inline(always)]
    pub fn submatrix_mut(self, top: usize, left: usize, rows: usize, columns: usize) -> Self {
        assert!(top + rows <= self.rows && left + columns <= self.columns);
        let values = self.values.get_mut(top + left * self.across..).unwrap_or_default();
        Self { values, rows, columns, across: self.across }
    }

    pub fn subrows_mut(self, top: usize, rows: usize) -> Self {
        let columns = self.columns;
        self.submatrix_mut(top, 0, rows, columns)
    }

    pub fn subcols_mut(self, left: usize, columns: usize) -> Self {
        let rows = self.rows;
        self.submatrix_mut(0, left, rows, columns)
    }

    #[inline(always)]
    pub(super) fn column(&mut self, column: usize) -> &mut [T] {
        &mut self.values[column * self.across..][..self.rows]
    }
}
