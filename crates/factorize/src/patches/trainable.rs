//! The atoms as parameters that a gradient can move.
//!
//! A patch `x` with the contrast `1 / s` exceeds the threshold of the whitened atom `w` by
//! `e = f'(s x - m) - b`, where `f` is `w` with whitening folded in, `m` is the mean patch and `b` is the atom's
//! bias. If a loss has the slope `g` in `e`,
//!
//! ```text
//! df = sum over patches of g (s x - m)          db = -(sum over patches of g)
//! ```
//!
//! In a strip that is one patch high the patches are overlapping columns, so `e` and `df` are each one product.

use super::encode::variance;
use super::learn::remove_mean;
use super::{Grid, PatchDictionary, PatchDictionaryModel};
use sonodict_core::kernels::{
    Simd, columns_of, columns_of_mut, dispatched, gemm, gemm_add, normalize_columns, product, vectorized,
    view, view_mut,
};
use sonodict_core::nalgebra::Dyn;
use sonodict_core::{
    Clips, Context, DMatrix, DMatrixView, Fitted, Real, Result, Settings, Source, State, check,
};
use std::ops::Range;

/// A patch dictionary before whitening is folded into its atoms.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct PatchAtoms<T> {
    pub(super) settings: PatchDictionary,
    pub(super) band_means: Vec<T>,
    pub(super) mean_patch: DMatrix<T>,
    pub(super) whiten: DMatrix<T>,
    pub(super) color: DMatrix<T>,
    /// The whitened atoms, one a column.
    pub atoms: DMatrix<T>,
    /// How far above its response to the mean patch each atom's threshold lies, as one column.
    pub biases: DMatrix<T>,
}

impl<T: Real> PatchAtoms<T> {
    /// Learns them without labels.
    pub fn learn(settings: &PatchDictionary, data: &dyn Source<T>, ctx: &Context) -> Result<Fitted<Self>> {
        settings.check()?;
        super::learn::fit(settings, data, ctx)
    }

    /// The stage that encodes with them.
    pub fn model(&self) -> PatchDictionaryModel<T> {
        let mut filters = product(view(&self.whiten), view(&self.atoms));
        filters.as_mut_slice().chunks_exact_mut(self.atoms.nrows()).for_each(remove_mean);
        let thresholds = product(view(&filters).transpose(), view(&self.mean_patch)) + &self.biases;
        let mut dictionary = product(view(&self.color), view(&self.atoms));
        normalize_columns(&mut dictionary);
        PatchDictionaryModel {
            settings: self.settings.clone(),
            band_means: self.band_means.clone(),
            dictionary,
            filters: filters.transpose(),
            thresholds: thresholds.data.into(),
        }
    }

    /// The gradient in the atoms and in the biases, from the sums of a [`PatchPass`].
    pub fn gradient(&self, pass: PatchPass<'_, T>) -> [DMatrix<T>; 2] {
        let mut filters = pass.filter_gradient.transpose();
        gemm_add(
            view_mut(&mut filters),
            T::one(),
            view(&self.mean_patch),
            view(&pass.bias_gradient).transpose(),
        );
        filters.as_mut_slice().chunks_exact_mut(self.atoms.nrows()).for_each(remove_mean);
        [product(view(&self.whiten), view(&filters)), pass.bias_gradient]
    }

    /// All of them, as a part of a trainer's state.
    pub fn save(&self) -> State {
        State::new("patch-atoms")
            .with("settings", &self.settings)
            .with_vector("band-means", &self.band_means)
            .with_matrix("mean-patch", &self.mean_patch)
            .with_matrix("whiten", &self.whiten)
            .with_matrix("color", &self.color)
            .with_matrix("atoms", &self.atoms)
            .with_matrix("biases", &self.biases)
    }

    /// The inverse of [`save`](Self::save).
    pub fn restore(state: &State) -> Result<Self> {
        let (settings, band_means): (PatchDictionary, _) =
            (state.get("settings")?, state.vector("band-means")?);
        settings.check().map_err(|cause| state.damaged(cause))?;
        let size = Grid::new(&settings, band_means.len()).patch_values();
        let matrix = |name, shape| {
            let matrix = state.matrix(name)?;
            state.check_shapes(size > 0 && matrix.shape() == shape).map(|()| matrix)
        };
        Ok(Self {
            mean_patch: matrix("mean-patch", (size, 1))?,
            whiten: matrix("whiten", (size, size))?,
            color: matrix("color", (size, size))?,
            atoms: matrix("atoms", (size, settings.atoms))?,
            biases: matrix("biases", (settings.atoms, 1))?,
            settings,
            band_means,
        })
    }
}

/// Encodes one clip after another, keeps each patch's response for the way back, and sums the gradient.
#[doc(hidden)]
pub struct PatchPass<'a, T> {
    model: &'a PatchDictionaryModel<T>,
    grid: Grid,
    /// One for each position.
    strips: Vec<Strip<T>>,
    /// Atoms x patch values.
    filter_gradient: DMatrix<T>,
    bias_gradient: DMatrix<T>,
}

/// The patches of a clip at one height.
#[derive(Clone, Default)]
struct Strip<T> {
    values: Vec<T>,
    /// Each patch's `s`.
    scales: Vec<T>,
    /// Atoms x patches: `e` on the way forward, and `g s` on the way back.
    excess: Vec<T>,
}

impl<'a, T: Real> PatchPass<'a, T> {
    /// A pass with nothing summed yet.
    pub fn new(model: &'a PatchDictionaryModel<T>) -> Self {
        let (grid, (atoms, size)) = (model.grid(), model.filters.shape());
        let strips = vec![Strip::default(); grid.positions];
        Self {
            model,
            grid,
            strips,
            filter_gradient: DMatrix::zeros(atoms, size),
            bias_gradient: DMatrix::zeros(atoms, 1),
        }
    }

    /// Adds the gradient of a loss on clip `index`. `slopes` maps the clip's activations to the loss's gradient in them.
    pub fn add(
        &mut self,
        clips: &Clips<T>,
        index: usize,
        slopes: &dyn Fn(&DMatrix<T>) -> Result<DMatrix<T>>,
    ) -> Result<()> {
        check::rows(clips.rows(), self.grid.bands)?;
        let activations = self.forward(clips.clip_slice(index))?;
        self.backward(&activations, slopes(&activations)?);
        Ok(())
    }

    fn forward(&mut self, clip: &[T]) -> Result<DMatrix<T>> {
        let Self { model, grid, strips, .. } = self;
        let ((atoms, size), columns) = (model.filters.shape(), grid.columns(clip.len() / grid.bands));
        check::size(grid.rows(atoms).max(grid.positions * atoms), columns)?;
        let mut activations = DMatrix::zeros(grid.rows(atoms), columns);
        for region in 0..grid.regions {
            for position in grid.region(region) {
                let strip = &mut strips[position];
                strip.values.resize((columns - 1) * grid.stride_frames * grid.height + size, T::zero());
                strip.scales.resize(columns, T::zero());
                strip.excess.resize(atoms * columns, T::zero());
                cut(model, grid, clip, position, strip);
                gemm(
                    columns_of_mut(&mut strip.excess, atoms),
                    view(&model.filters),
                    view(&patches(grid, &strip.values)),
                );
                vectorized!(|| {
                    let outputs = activations.as_mut_slice().chunks_exact_mut(grid.rows(atoms));
                    for ((excess, &scale), out) in
                        strip.excess.chunks_exact_mut(atoms).zip(&strip.scales).zip(outputs)
                    {
                        excess
                            .iter_mut()
                            .zip(&model.thresholds)
                            .for_each(|(e, &threshold)| *e = scale * *e - threshold);
                        gather(grid, region, excess, out);
                    }
                });
            }
        }
        Ok(activations)
    }

    fn backward(&mut self, activations: &DMatrix<T>, mut slopes: DMatrix<T>) {
        let Self { grid, strips, filter_gradient, bias_gradient, .. } = self;
        let (atoms, rows) = (filter_gradient.nrows(), activations.nrows());
        let mut slope = vec![T::zero(); atoms];
        for region in 0..grid.regions {
            for strip in &mut strips[grid.region(region)] {
                vectorized!(|| {
                    let columns = activations
                        .as_slice()
                        .chunks_exact(rows)
                        .zip(slopes.as_mut_slice().chunks_exact_mut(rows));
                    for ((excess, &scale), (activations, slopes)) in
                        strip.excess.chunks_exact_mut(atoms).zip(&strip.scales).zip(columns)
                    {
                        scatter(grid, region, excess, activations, slopes, &mut slope);
                        for ((excess, bias), slope) in
                            excess.iter_mut().zip(bias_gradient.as_mut_slice()).zip(&mut slope)
                        {
                            (*excess, *bias, *slope) = (*slope * scale, *bias - *slope, T::zero());
                        }
                    }
                });
                let patches = patches(grid, &strip.values);
                gemm_add(
                    view_mut(filter_gradient),
                    T::one(),
                    columns_of(&strip.excess, atoms),
                    view(&patches).transpose(),
                );
            }
        }
    }
}

dispatched! {
    /// Fills the values and the scales of `strip`.
    fn cut<T: Real, S: Simd>(
        simd: S,
        model: &PatchDictionaryModel<T>,
        grid: &Grid,
        clip: &[T],
        position: usize,
        strip: &mut Strip<T>,
    ) {
        grid.cut(clip, &model.band_means, position, 0, &mut strip.values);
        for (column, scale) in strip.scales.iter_mut().enumerate() {
            *scale = variance(simd, &strip.values[column * grid.stride_frames * grid.height..][..grid.patch_values()]);
        }
        let floor = T::of(model.settings.contrast_floor);
        strip.scales.iter_mut().for_each(|scale| *scale = (*scale + floor).sqrt().recip());
    }
}

/// The patches of a strip as the columns of a matrix, which overlap.
fn patches<'a, T: Real>(grid: &Grid, strip: &'a [T]) -> DMatrixView<'a, T, Dyn, Dyn> {
    let (size, step) = (grid.patch_values(), grid.stride_frames * grid.height);
    DMatrixView::from_slice_with_strides(strip, size, (strip.len() - size) / step + 1, 1, step)
}

/// The output rows that the atoms of one sign have in a region, or in the two blocks after the regions.
#[inline(always)]
fn block(grid: &Grid, block: usize, sign: usize, atoms: usize) -> Range<usize> {
    (block * grid.signs + sign) * atoms..(block * grid.signs + sign + 1) * atoms
}

/// The blocks that average a patch of `region`, each with the patch's weight in it.
#[inline(always)]
fn averages<T: Real>(grid: &Grid, region: usize) -> impl Iterator<Item = (usize, T)> {
    [(region, grid.region(region).len()), (grid.regions, grid.positions)]
        .into_iter()
        .take(1 + usize::from(grid.whole_spectrum))
        .map(|(block, count)| (block, T::of(count as f64).recip()))
}

/// Adds one patch's activations to its column `out`.
#[inline(always)]
fn gather<T: Real>(grid: &Grid, region: usize, excess: &[T], out: &mut [T]) {
    let larger = |a: T, b: T| if a > b { a } else { b };
    for (sign, direction) in [T::one(), -T::one()].into_iter().enumerate().take(grid.signs) {
        for (average, weight) in averages::<T>(grid, region) {
            let sums = out[block(grid, average, sign, excess.len())].iter_mut().zip(excess);
            sums.for_each(|(sum, &excess)| *sum += weight * larger(direction * excess, T::zero()));
        }
        if grid.whole_spectrum {
            let maxima = out[block(grid, grid.regions + 1, sign, excess.len())].iter_mut().zip(excess);
            maxima.for_each(|(maximum, &excess)| *maximum = larger(direction * excess, *maximum));
        }
    }
}

/// Adds to `out` the loss's slope in one patch's `excess`, given its `slopes` in the patch's column.
#[inline(always)]
fn scatter<T: Real>(
    grid: &Grid,
    region: usize,
    excess: &[T],
    activations: &[T],
    slopes: &mut [T],
    out: &mut [T],
) {
    let zero = T::zero();
    for (sign, direction) in [T::one(), -T::one()].into_iter().enumerate().take(grid.signs) {
        for (average, weight) in averages::<T>(grid, region) {
            for ((out, &excess), &slope) in
                out.iter_mut().zip(excess).zip(&slopes[block(grid, average, sign, excess.len())])
            {
                *out += if direction * excess > zero { direction * weight * slope } else { zero };
            }
        }
        if grid.whole_spectrum {
            let rows = block(grid, grid.regions + 1, sign, excess.len());
            let maxima = activations[rows.clone()].iter().zip(&mut slopes[rows]);
            for ((out, &excess), (&maximum, slope)) in out.iter_mut().zip(excess).zip(maxima) {
                // The first patch to reach the maximum takes all of its slope.
                let taken = if (direction * excess == maximum) & (maximum > zero) { *slope } else { zero };
                (*out, *slope) = (*out + direction * taken, *slope - taken);
            }
        }
    }
}
