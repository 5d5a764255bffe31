//! Winograd's minimal filtering along time: four neighbouring responses of a filter of four taps from 7 products, not 16.
//!
//! A patch's frames that lie a stride apart are the taps of one filter. The taps and the frames under a *quad* of four
//! columns are each mapped to values at a few *points*. There they are multiplied and summed over bands, and the sums
//! are mapped back. It is exact but for rounding. See Lavin and Gray (2016), "Fast algorithms for convolutional neural
//! networks".

use super::grid::Grid;
use super::model::PatchDictionaryModel;
use super::sheet::{LANES, QUAD, Sheet};
use super::tiles::PANEL;
use crate::layout::aligned::{Aligned, OnLine};
use sonodict_core::Real;
use sonodict_kernels::{Simd, Vector, dispatched};

/// The most points. Fewer taps take the first few.
pub(super) const POINTS: usize = 7;
/// Those after the first, which is infinity.
const FINITE: [f64; POINTS - 1] = [0.0, 1.0, -1.0, 2.0, -2.0, 0.5];

/// The filters at each point, and the map that takes frames there.
pub(super) struct Filters<T> {
    pub atoms: usize,
    pub points: usize,
    /// The frame at which each run of taps starts.
    pub runs: Vec<usize>,
    /// The products that are summed at a point: one for each run of each band.
    pub depth: usize,
    /// For each [`PANEL`] of atoms, a row for each product at each point, and then one of thresholds.
    values: Aligned<T>,
    /// For each point, the weights of frames a stride apart.
    weights: [[T; POINTS]; POINTS],
}

impl<T: Real> Filters<T> {
    pub fn new(model: &PatchDictionaryModel<T>, grid: &Grid) -> Self {
        let (atoms, stride) = (model.thresholds.len(), grid.stride_frames);
        let runs = |taps: usize| (0..grid.frames).filter(move |frame| (frame / stride).is_multiple_of(taps));
        let taps =
            (1..=POINTS + 1 - QUAD).min_by_key(|&taps| runs(taps).count() * (taps + QUAD - 1)).unwrap_or(1);
        let (runs, points) = (Vec::from_iter(runs(taps)), taps + QUAD - 1);
        let depth = grid.height * runs.len();
        let mut values = Aligned::zeros(atoms.next_multiple_of(PANEL) * (points * depth + 1));
        for (panel, rows) in values.chunks_exact_mut(PANEL * (points * depth + 1)).enumerate() {
            let (own, mut rows) =
                (panel * PANEL..atoms.min((panel + 1) * PANEL), rows.chunks_exact_mut(PANEL));
            for point in 0..points {
                let gains = [0, 1, 2, 3].map(|tap| match point {
                    0 => T::of(f64::from(tap + 1 == taps)),
                    _ => T::of(FINITE[point - 1].powi(tap as i32)),
                });
                let products = (0..grid.height).flat_map(|band| runs.iter().map(move |&first| (band, first)));
                for ((band, first), row) in products.zip(&mut rows) {
                    for (frame, gain) in (first..grid.frames).step_by(stride).zip(gains).take(taps) {
                        let tap =
                            &model.filters.as_slice()[(frame * grid.height + band) * atoms..][own.clone()];
                        row.iter_mut().zip(tap).for_each(|(sum, &tap)| *sum += gain * tap);
                    }
                }
            }
            rows.for_each(|row| row[..own.len()].copy_from_slice(&model.thresholds[own.clone()]));
        }
        Self { atoms, points, runs, depth, values, weights: interpolation(points).map(|row| row.map(T::of)) }
    }

    /// The rows of the panel that holds `atom`, point after point, and its thresholds.
    #[inline(always)]
    pub fn panel(&self, atom: usize) -> (&[[T; PANEL]], &[T; PANEL]) {
        let count = self.points * self.depth;
        let rows = &self.values.as_chunks().0[atom / PANEL * (count + 1)..];
        (&rows[..count], &rows[count])
    }
}

/// The coefficients of each point's Lagrange polynomial. That of infinity is zero at all the others.
fn interpolation(points: usize) -> [[f64; POINTS]; POINTS] {
    std::array::from_fn(|point| {
        let others = (1..points).filter(|&other| other != point).map(|other| FINITE[other - 1]);
        others.fold(std::array::from_fn(|power| f64::from(power == 0)), |product, root| {
            let scale = if point == 0 { 1.0 } else { FINITE[point - 1] - root };
            std::array::from_fn(|power| {
                (if power == 0 { 0.0 } else { product[power - 1] } - root * product[power]) / scale
            })
        })
    })
}

/// A sheet's frames at each point: by block of [`LANES`] quads, band and run. It serves one sheet after another.
#[derive(Default)]
pub(super) struct Points<T>([Vec<OnLine<[T; LANES]>>; POINTS]);

impl<T: Real> Points<T> {
    pub fn load(&mut self, filters: &Filters<T>, grid: &Grid, sheet: &Sheet<T>) {
        for rows in &mut self.0[..filters.points] {
            rows.clear();
            rows.reserve_exact(sheet.quads / LANES * grid.bands * filters.runs.len());
        }
        evaluate(filters, grid, sheet, self);
    }

    /// The rows of each point.
    #[inline(always)]
    pub fn rows(&self) -> impl Iterator<Item = &[OnLine<[T; LANES]>]> {
        self.0.iter().map(Vec::as_slice)
    }
}

dispatched! {
    fn evaluate<T: Real, S: Simd>(simd: S, filters: &Filters<T>, grid: &Grid, sheet: &Sheet<T>, out: &mut Points<T>) {
        let (lanes, zero) = (Vector::<T, S>::LANES, Vector::splat(simd, T::zero()));
        let of_run = |&first: &usize| -> [usize; POINTS] {
            std::array::from_fn(|tap| sheet.offset(first + tap.min(filters.points - 1) * grid.stride_frames))
        };
        let offsets = Vec::from_iter(filters.runs.iter().map(of_run));
        for quad in (0..sheet.quads).step_by(LANES) {
            for values in (0..grid.bands).map(|band| sheet.band(band, quad)) {
                for offsets in &offsets {
                    let mut frames = [[T::zero(); LANES]; POINTS];
                    for (frame, &offset) in frames.iter_mut().zip(offsets) {
                        frame.copy_from_slice(&values[offset..offset + LANES]);
                    }
                    for (rows, weights) in out.0[..filters.points].iter_mut().zip(&filters.weights) {
                        let mut row = [T::zero(); LANES];
                        for lane in (0..LANES / lanes).map(|index| index * lanes) {
                            let mut sum = zero;
                            for (&weight, frame) in weights.iter().zip(&frames) {
                                sum = Vector::splat(simd, weight).mul_add(Vector::load(simd, &frame[lane..]), sum);
                            }
                            sum.store(&mut row[lane..]);
                        }
                        rows.push(OnLine(row));
                    }
                }
            }
        }
    }
}

/// The responses in a quad of columns, from the sums at each point. Those of unused points are zero.
#[inline(always)]
pub(super) fn responses<T: Real, S: Simd>(simd: S, sums: [Vector<T, S>; POINTS]) -> [Vector<T, S>; QUAD] {
    let [infinity, zero, one, minus_one, two, minus_two, half] = sums;
    let (ones, twos) = ([one + minus_one, one - minus_one], [two + minus_two, two - minus_two]);
    let mut responses = [zero + ones[0], ones[1], ones[0], ones[1] + infinity];
    for (power, response) in responses.iter_mut().enumerate() {
        let scale = f64::from(1 << power);
        *response = Vector::splat(simd, T::of(scale)).mul_add(twos[power % 2], *response);
        *response = Vector::splat(simd, T::of(1.0 / scale)).mul_add(half, *response);
    }
    responses
}
