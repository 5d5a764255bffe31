//! Stacking shifted copies of a matrix, which turns a convolution into one matrix product.

use crate::layout::panel::{Panel, Row, WIDTH};
use sonodict_core::{DMatrix, Real};
use sonodict_kernels::vectorized;

/// Which way the copies move.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shift {
    /// Column `n` of copy `t` is column `n - t`.
    Delay,
    /// Column `n` of copy `t` is column `n + t`.
    Advance,
}

/// `frames` copies of one panel, each shifted a column further, made in `out`. `neighbour(d)` is the
/// panel `d` places away on the side that columns come from, or `None` beyond the clip.
pub(super) fn stack<'a, T: Real>(
    shift: Shift,
    frames: usize,
    neighbour: impl Fn(usize) -> Option<&'a Panel<T>>,
    out: &'a mut [Row<T>],
) -> &'a [Row<T>] {
    if let (1, Some(panel)) = (frames, neighbour(0)) {
        return panel;
    }
    let rows = out.len() / frames;
    for (distance, copies) in out.chunks_mut(rows * WIDTH).enumerate() {
        let (near, far) = (neighbour(distance), neighbour(distance + 1));
        match shift {
            Shift::Delay => slide([far, near], rows, shift, copies),
            Shift::Advance => slide([near, far], rows, shift, copies),
        }
    }
    out
}

/// Windows onto two consecutive panels.
#[inline(never)]
fn slide<T: Real>([left, right]: [Option<&Panel<T>>; 2], rows: usize, shift: Shift, copies: &mut [Row<T>]) {
    vectorized!(|| {
        let (zeros, count) = ([T::zero(); WIDTH], copies.len() / rows);
        let mut pair = Panel::zeros(2);
        let pair = &mut pair[..2];
        for row in 0..rows {
            pair[0] = *left.map_or(&zeros, |panel| &panel[row]);
            pair[1] = *right.map_or(&zeros, |panel| &panel[row]);
            for copy in 0..count {
                let start = if shift == Shift::Delay { WIDTH - copy } else { copy };
                copies[copy * rows + row].copy_from_slice(&pair.as_flattened()[start..][..WIDTH]);
            }
        }
    });
}

/// The columns that a clip takes up in panels.
pub(super) fn padded_columns(columns: usize) -> usize {
    columns.next_multiple_of(WIDTH)
}

/// From atoms with their frames stacked to `[W_0, W_1, ...]`, which multiplies stacked delays.
pub(super) fn side_by_side<T: Real>(stacked: &DMatrix<T>, frames: usize) -> DMatrix<T> {
    let (rows, atoms) = (stacked.nrows() / frames, stacked.ncols());
    DMatrix::from_fn(rows, frames * atoms, |row, column| {
        stacked[(column / atoms * rows + row, column % atoms)]
    })
}

/// The inverse of [`side_by_side`].
pub(super) fn stacked<T: Real>(dictionary: &DMatrix<T>, frames: usize) -> DMatrix<T> {
    let (rows, atoms) = (dictionary.nrows(), dictionary.ncols() / frames);
    DMatrix::from_fn(frames * rows, atoms, |row, atom| dictionary[(row % rows, row / rows * atoms + atom)])
}
