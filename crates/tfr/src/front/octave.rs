//! The constant-Q bands that are computed at one sample rate: about an octave of them.
//!
//! The filters are evaluated at *positions*, one in each vector lane. For that the signal is transposed
//! into a *sheet* with a column for each position.

use super::bank::{Bank, Scratch, ScratchSize, Timing, workspace};
use super::correlate::{BANDS, Band, Filters, half_width};
use super::tape::Tape;
use sonodict_core::Real;
use sonodict_kernels::{Simd, Vector, WithSimd, dispatch, transpose};
use std::ops::Range;

/// Positions in the shortest window. A click then reads the same within 4 % wherever it falls.
const POSITIONS_IN_WINDOW: f64 = 2.5;
/// The fewest positions in a hop, where the rate allows.
const POSITIONS_IN_HOP: f64 = 3.0;
/// Positions in a sheet, which then stays in the first cache: when they overlap, and when they do not.
const SHEET: usize = 128;
const SHEET_OF_POINTS: usize = 32;
/// Positions in a run of frames.
const RUN: usize = 512;
/// The most samples in a run of frames that have one position each, since a stream holds them all.
const RUN_SAMPLES: f64 = 1e6;
/// Bands that are averaged over a frame together.
const AVERAGED: usize = 4;
/// The most lanes in a vector.
const LANES: usize = 16;

/// How a frame of the constant-Q transform stands for its hop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum CqtMode {
    /// The band's root mean square over the hop, so that a click is seen wherever it falls. It takes about
    /// twice as long.
    Energy,
    /// The band's magnitude at the frame's centre, as in the first paper and in librosa. A band whose window
    /// is shorter than the hop misses what lies between frames.
    Point,
}

pub(super) struct Octave<T> {
    bands: Range<usize>,
    filters: Vec<Filters<T>>,
    /// The distance from the centre to the furthest tap.
    half: usize,
    /// The distance between positions, or `None` for one position at the centre of each frame.
    stride: Option<usize>,
    /// Rows in the sheet. A window longer than that goes on in the next columns.
    rows: usize,
    /// The positions in a full sheet, and the distance between its rows.
    width: usize,
    pitch: usize,
    /// Where in the sheet the first position's taps are, after and before its centre.
    offsets: Vec<[u32; 2]>,
    run: usize,
}

impl<T: Real> Octave<T> {
    /// The `bands` from number `first` on, of rising frequency, for frames `hop` samples apart.
    pub fn new(first: usize, bands: &[Band], hop: f64, mode: CqtMode) -> Self {
        let (half, shortest) = (half_width(bands[0].length), bands[bands.len() - 1].length);
        let stride = (mode == CqtMode::Energy)
            .then(|| (shortest / POSITIONS_IN_WINDOW).min(hop / POSITIONS_IN_HOP).max(1.0) as usize);
        let (rows, width) = stride.map_or((2 * half + 1, SHEET_OF_POINTS), |stride| (stride, SHEET));
        // An odd number of cache lines spreads a column over all of the cache's sets.
        let pitch = ((width + 2 * half / rows).div_ceil(LANES) | 1) * LANES;
        let offset = |tap: usize| (tap % rows * pitch + tap / rows) as u32;
        Self {
            bands: first..first + bands.len(),
            filters: bands.chunks(BANDS).map(Filters::new).collect(),
            half,
            stride,
            rows,
            width,
            pitch,
            offsets: (0..=half).map(|tap| [offset(half + tap), offset(half - tap)]).collect(),
            run: match stride {
                Some(stride) => (((RUN - 2) * stride) as f64 / hop).clamp(1.0, 4096.0) as usize,
                None => ((RUN_SAMPLES / hop) as usize).clamp(1, width),
            },
        }
    }
}

impl<T: Real> Bank<T> for Octave<T> {
    fn reach(&self) -> usize {
        self.half + 2 * self.stride.unwrap_or(0) + 2
    }

    fn run(&self) -> usize {
        self.run
    }

    fn scratch_size(&self, hop: f64) -> ScratchSize {
        // A clip's last frame spans up to a hop and a half.
        let spanned = |stride: usize| ((self.run + 1) as f64 * hop / stride as f64) as usize + 3;
        let pitch = powers_pitch(self.stride.map_or(self.run, spanned));
        ScratchSize { real: self.rows * self.pitch + self.filters.len() * BANDS * pitch, complex: 0 }
    }

    fn analyse(
        &self,
        tape: &Tape<T>,
        timing: Timing,
        frames: Range<u64>,
        out: &mut [T],
        scratch: &mut Scratch<T>,
    ) {
        dispatch(Run { octave: self, tape, timing, frames, out, scratch: &mut scratch.real });
    }
}

struct Run<'a, T> {
    octave: &'a Octave<T>,
    tape: &'a Tape<T>,
    timing: Timing,
    frames: Range<u64>,
    out: &'a mut [T],
    scratch: &'a mut Vec<T>,
}

/// The distance between bands' rows of powers at so many `positions`, with room for the vectors that overrun them.
#[inline(always)]
fn powers_pitch(positions: usize) -> usize {
    (positions.div_ceil(LANES) + 2) * LANES
}

/// A frame's span on an axis where position `n` stands for `n..n + 1`, and there are `density` positions a sample.
#[inline(always)]
fn cells(timing: Timing, frame: u64, density: f64) -> Range<f64> {
    let span = timing.span(frame);
    span.start * density + 0.5..span.end * density + 0.5
}

impl<T: Real> WithSimd for Run<'_, T> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { octave, tape, timing, frames, out, scratch } = self;
        let density = octave.stride.map(|stride| (stride as f64).recip());
        let positions = density.map_or(frames.clone(), |density| {
            cells(timing, frames.start, density).start as u64
                ..cells(timing, frames.end - 1, density).end as u64 + 1
        });
        let pitch = powers_pitch((positions.end - positions.start) as usize);
        let (sheet_size, powers_size) = (octave.rows * octave.pitch, octave.filters.len() * BANDS * pitch);
        let (sheet, powers) = workspace(scratch, sheet_size + powers_size).split_at_mut(sheet_size);

        for first in positions.clone().step_by(octave.width) {
            let count = octave.width.min((positions.end - first) as usize);
            octave.lay_out::<S>(tape, timing, first, count, sheet);
            octave.correlate(simd, sheet, count, &mut powers[(first - positions.start) as usize..], pitch);
        }

        let rows = out.len() / (frames.end - frames.start) as usize;
        for (index, (frame, column)) in frames.zip(out.chunks_exact_mut(rows)).enumerate() {
            let column = &mut column[octave.bands.clone()];
            match density {
                Some(density) => {
                    let (cells, origin) = (cells(timing, frame, density), positions.start as f64);
                    average(simd, cells.start - origin..cells.end - origin, powers, pitch, column);
                }
                None => {
                    column.iter_mut().enumerate().for_each(|(band, out)| *out = powers[band * pitch + index])
                }
            }
        }
    }
}

impl<T: Real> Octave<T> {
    /// Fills `sheet` for `count` positions from number `first` on.
    #[inline(always)]
    fn lay_out<S: Simd>(&self, tape: &Tape<T>, timing: Timing, first: u64, count: usize, sheet: &mut [T]) {
        let shape = (self.rows, count + 2 * self.half / self.rows);
        if let Some(stride) = self.stride {
            let signal = tape.since(first as i64 * stride as i64 - self.half as i64);
            return transpose::<T, S>(|column| &signal[column * stride..], shape, sheet, self.pitch);
        }
        let start = |column: usize| timing.centre(first + column as u64) - self.half as i64;
        transpose::<T, S>(|column| tape.since(start(column)), shape, sheet, self.pitch);
    }

    /// Writes a row of `powers` for each band.
    #[inline(always)]
    fn correlate<S: Simd>(&self, simd: S, sheet: &[T], count: usize, powers: &mut [T], pitch: usize) {
        let (lanes, wide) = (Vector::<T, S>::LANES, S::REGISTER_COUNT >= 32);
        for first in (0..count).step_by(if wide { 2 * lanes } else { lanes }) {
            for (tile, filters) in self.filters.iter().enumerate() {
                let (samples, out) = (&sheet[first..], &mut powers[tile * BANDS * pitch + first..]);
                if wide && count - first > lanes {
                    filters.power::<S, 2>(simd, samples, &self.offsets, out, pitch);
                } else {
                    filters.power::<S, 1>(simd, samples, &self.offsets, out, pitch);
                }
            }
        }
    }
}

/// Writes the mean over `cells` of each row of `powers`.
#[inline(always)]
fn average<T: Real, S: Simd>(simd: S, cells: Range<f64>, powers: &[T], pitch: usize, out: &mut [T]) {
    let (lanes, zero, one) =
        (Vector::<T, S>::LANES, Vector::splat(simd, T::zero()), Vector::splat(simd, T::one()));
    let (first, last) = (cells.start as u32, cells.end as u32);
    let within = |edge: f64| T::of(edge - f64::from(first));
    let (start, end) =
        if first == last { (T::zero(), T::one()) } else { (within(cells.start), within(cells.end)) };
    let (scale, start, end) = ((end - start).recip(), Vector::splat(simd, start), Vector::splat(simd, end));
    let length = ((last - first) as usize + 1).next_multiple_of(lanes);
    for (group, out) in out.chunks_mut(AVERAGED).enumerate() {
        let mut rows = [&powers[..0]; AVERAGED];
        for (band, row) in rows.iter_mut().enumerate() {
            *row = &powers[(group * AVERAGED + band.min(out.len() - 1)) * pitch + first as usize..][..length];
        }
        let (mut sums, mut cell) = ([zero; AVERAGED], Vector::ramp(simd));
        for at in (0..length / lanes).map(|step| step * lanes) {
            let weight = ((cell + one).min(end) - cell.max(start)).max(zero);
            for (sum, row) in sums.iter_mut().zip(rows) {
                *sum = weight.mul_add(Vector::load(simd, &row[at..]), *sum);
            }
            cell = cell + Vector::splat(simd, T::of(lanes as f64));
        }
        for (band, sum) in sums.into_iter().enumerate() {
            if let Some(out) = out.get_mut(band) {
                *out = (sum * Vector::splat(simd, scale)).sum();
            }
        }
    }
}
