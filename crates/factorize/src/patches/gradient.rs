//! The gradient of a loss on activations, in the filters and the thresholds.
//!
//! A patch `x` with the contrast `1 / s` exceeds the threshold of the whitened atom `w` by
//! `e = f'(s x - m) - b`, where `f` is `w` with whitening folded in, `m` is the mean patch and `b` is the atom's
//! bias. If a loss has the derivative `g` in `e`,
//!
//! ```text
//! df = sum over patches of g (s x - m)          db = -(sum over patches of g)
//! ```

use super::encode::Encode;
use super::grid::Grid;
use super::model::PatchDictionaryModel;
use super::sheet::{QUAD, Sheet};
use super::tiles::{COLUMNS, HALF, PANEL, TileKernel, for_each_tile};
use super::winograd::Points;
use crate::layout::aligned::Aligned;
use sonodict_core::{Clips, DMatrix, Error, Real, Result, check};
use sonodict_kernels::{Simd, Vector};

/// The values of a patch whose sums stay in registers together.
const VALUES: usize = 6;

/// Backpropagation through a patch dictionary. It encodes one clip after another and sums the gradient of a loss on
/// their activations, for [`TrainablePatches::gradient`](crate::TrainablePatches::gradient).
pub struct PatchGradient<'a, T> {
    model: &'a PatchDictionaryModel<T>,
    grid: Grid,
    points: Points<T>,
    /// `e` on the way forward, and `g s` on the way back.
    excess: Aligned<T>,
    /// Atoms x patch values: the sum of `g s x`.
    pub(super) filter_gradient: DMatrix<T>,
    pub(super) bias_gradient: DMatrix<T>,
}

impl<'a, T: Real> PatchGradient<'a, T> {
    /// A gradient of zero for `model`.
    pub fn new(model: &'a PatchDictionaryModel<T>) -> Self {
        let (atoms, size) = model.filters.shape();
        Self {
            model,
            grid: model.grid(),
            points: Points::default(),
            excess: Aligned::zeros(0),
            filter_gradient: DMatrix::zeros(atoms, size),
            bias_gradient: DMatrix::zeros(atoms, 1),
        }
    }

    /// Adds the gradient of a loss on clip `index`. `gradient` maps the clip's activations to the loss's gradient in them.
    pub fn add(
        &mut self,
        clips: &Clips<T>,
        index: usize,
        gradient: &dyn Fn(&DMatrix<T>) -> Result<DMatrix<T>>,
    ) -> Result<()> {
        let Self { model, grid, points, excess, filter_gradient, bias_gradient } = self;
        check::rows(clips.rows(), grid.bands)?;
        check::within("index", index, 0..=clips.len().saturating_sub(1))?;
        let (atoms, columns) = (model.thresholds.len(), grid.columns(clips.span(index).len()));
        let (rows, responses) = (grid.rows(atoms), grid.positions * atoms.next_multiple_of(PANEL));
        check::size(rows.max(responses), columns)?;
        if excess.len() < responses * (columns + COLUMNS) {
            *excess = Aligned::zeros(responses * (columns + COLUMNS));
        }
        let sheet = &Sheet::new(model, grid, clips.clip_slice(index), 0..columns);
        let mut activations = DMatrix::from_vec(rows, columns, vec![T::zero(); rows * columns]);
        Encode {
            filters: model.prepared(),
            grid,
            sheet,
            points,
            excess,
            keeps: true,
            out: activations.as_mut_slice(),
        }
        .run();

        let gradient = gradient(&activations)?;
        if gradient.shape() != activations.shape() {
            let problem = format!(
                "the gradient is {:?} for activations of {:?}",
                gradient.shape(),
                activations.shape()
            );
            return Err(Error::shape(problem, "give a derivative for each activation"));
        }
        let mut back = Backward {
            grid,
            sheet,
            excess,
            activations: activations.as_slice(),
            gradient: gradient.as_slice(),
            filters: filter_gradient.as_mut_slice(),
            biases: bias_gradient.as_mut_slice(),
        };
        for_each_tile(&mut back, atoms, columns);
        Ok(())
    }
}

/// Adds one clip's share to the gradient in the `filters` and the `biases`.
struct Backward<'a, T> {
    grid: &'a Grid,
    sheet: &'a Sheet<T>,
    excess: &'a mut [T],
    activations: &'a [T],
    gradient: &'a [T],
    filters: &'a mut [T],
    biases: &'a mut [T],
}

impl<T: Real> TileKernel<T> for Backward<'_, T> {
    #[inline(always)]
    fn tile<S: Simd, const N: usize>(&mut self, simd: S, atom: usize, column: usize) {
        let (lanes, zero) = (Vector::<T, S>::LANES, Vector::splat(simd, T::zero()));
        let (atoms, each) = (self.biases.len(), COLUMNS * N * lanes);
        let excess = self.excess.split_off_mut(..self.grid.positions * each).unwrap_or_default();
        let halves = (self.activations.len() / self.grid.rows(atoms) - column).div_ceil(HALF * QUAD).min(2);
        for index in 0..N {
            let mut bias = Vector::load_within(simd, &self.biases[atom + index * lanes..]);
            for at in 0..halves * HALF * QUAD {
                let own = &mut excess[(at * N + index) * lanes..];
                bias = bias - self.scatter(simd, atom + index * lanes, column + at, own, each);
            }
            bias.store_within(&mut self.biases[atom + index * lanes..]);
        }

        for (first, filters) in (0..).step_by(VALUES).zip(self.filters.chunks_mut(VALUES * atoms)) {
            let mut sums = [[zero; N]; VALUES];
            for step in 0..QUAD * halves {
                let (all, half) = (&self.sheet.offsets[step % QUAD], step / QUAD % 2 * HALF);
                let offsets: [usize; VALUES] =
                    std::array::from_fn(|value| all[(first + value).min(all.len() - 1)]);
                for (&lowest, gains) in self.grid.lowest_bands.iter().zip(excess.chunks_exact(each)) {
                    let (patch, gains) = (
                        self.sheet.band(lowest, column / QUAD + half),
                        &gains[(half * QUAD + step % QUAD) * N * lanes..],
                    );
                    let mut loaded = [[zero; N]; HALF];
                    for (quad, loaded) in loaded.iter_mut().enumerate() {
                        for (index, gain) in loaded.iter_mut().enumerate() {
                            *gain = Vector::load(simd, &gains[(quad * QUAD * N + index) * lanes..]);
                        }
                    }
                    for value in 0..VALUES {
                        let line = &patch[offsets[value]..offsets[value] + HALF];
                        for quad in 0..HALF {
                            for index in 0..N {
                                sums[value][index] = loaded[quad][index]
                                    .mul_add(Vector::splat(simd, line[quad]), sums[value][index]);
                            }
                        }
                    }
                }
            }
            for (value, sums) in sums.into_iter().enumerate() {
                let Some(row) = filters.get_mut(value * atoms..(value + 1) * atoms) else { continue };
                for (index, sum) in sums.into_iter().enumerate() {
                    (Vector::load_within(simd, &row[atom + index * lanes..]) + sum)
                        .store_within(&mut row[atom + index * lanes..]);
                }
            }
        }
    }
}

impl<T: Real> Backward<'_, T> {
    /// Turns `e` into `g s` for a vector of atoms in one column, whose positions lie `step` apart in `excess`.
    /// Gives the sum of `g`.
    #[inline(always)]
    fn scatter<S: Simd>(
        &self,
        simd: S,
        atom: usize,
        column: usize,
        excess: &mut [T],
        step: usize,
    ) -> Vector<T, S> {
        let (grid, atoms, zero) = (self.grid, self.biases.len(), Vector::splat(simd, T::zero()));
        let rows = column * grid.rows(atoms)..(column + 1) * grid.rows(atoms);
        let (Some(activations), Some(gradient)) =
            (self.activations.get(rows.clone()), self.gradient.get(rows))
        else {
            for excess in excess.chunks_mut(step) {
                zero.store(excess);
            }
            return zero;
        };
        let (mut whole, mut maxima, mut unclaimed) = ([zero; 2], [zero; 2], [zero; 2]);
        if grid.whole_spectrum {
            whole = pair(simd, &gradient[grid.block(grid.regions, atoms)], atoms, atom);
            maxima = pair(simd, &activations[grid.block(grid.regions + 1, atoms)], atoms, atom);
            unclaimed = pair(simd, &gradient[grid.block(grid.regions + 1, atoms)], atoms, atom);
        }
        let (mut total, everywhere) = (zero, Vector::splat(simd, T::of(1.0 / grid.positions as f64)));
        for region in 0..grid.regions {
            let (positions, own) =
                (grid.region(region), pair(simd, &gradient[grid.block(region, atoms)], atoms, atom));
            let share = Vector::splat(simd, T::of(1.0 / positions.len() as f64));
            let rates = [share * own[0] + everywhere * whole[0], share * own[1] + everywhere * whole[1]];
            for position in positions {
                let excess = &mut excess[position * step..];
                let (signed, mut parts) =
                    ([Vector::load(simd, excess), zero - Vector::load(simd, excess)], [zero; 2]);
                for sign in 0..2 {
                    // The first patch to reach the maximum takes all of its gradient.
                    let claimed = maxima[sign].if_greater(signed[sign], zero, unclaimed[sign]);
                    unclaimed[sign] = unclaimed[sign] - claimed;
                    parts[sign] = signed[sign].if_greater(zero, rates[sign] + claimed, zero);
                }
                total = total + (parts[0] - parts[1]);
                ((parts[0] - parts[1]) * Vector::splat(simd, self.sheet.scales(position, column)[0]))
                    .store(excess);
            }
        }
        total
    }
}

/// The lanes from `atom` on in a `block` of rows, and those of their negatives if it has any.
#[inline(always)]
fn pair<T: Real, S: Simd>(simd: S, block: &[T], atoms: usize, atom: usize) -> [Vector<T, S>; 2] {
    let (own, negatives) = block.split_at(atoms);
    [
        Vector::load_within(simd, &own[atom..]),
        if negatives.is_empty() {
            Vector::splat(simd, T::zero())
        } else {
            Vector::load_within(simd, &negatives[atom..])
        },
    ]
}
