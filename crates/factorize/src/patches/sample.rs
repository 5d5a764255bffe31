//! Drawing patches as the statistics of a trainer, so that clips on other machines stay there.

use super::grid::Grid;
use super::settings::PatchDictionary;
use sonodict_core::{
    Clips, Context, Error, Random, Real, Restore, Result, Save, Source, Statistics, Trainer, check,
};
#[cfg(feature = "serde")]
use sonodict_core::{Settings, State};
use sonodict_kernels::parallel::*;
use sonodict_kernels::vectorized;

/// The clips read in one step.
const BATCH: usize = 64;

/// The first pass of a [`PatchDictionary`] fit, as a [`Trainer`]: it gathers each band's mean, and equally many patches
/// from each clip. The fit runs it by itself. A cluster registers it, so that its workers can restore it.
#[derive(Clone, Debug)]
pub struct PatchSampler<T> {
    settings: PatchDictionary,
    seed: u64,
    clips: usize,
    /// The patches from each clip.
    each: usize,
    done: usize,
    pub(super) frames: usize,
    /// With every clip counting the same.
    pub(super) band_means: Vec<f64>,
    /// Each patch's lowest band.
    pub(super) lowest_bands: Vec<usize>,
    /// Patch after patch, as they are in the clips.
    pub(super) values: Vec<T>,
}

impl<T: Real> PatchSampler<T> {
    fn new(settings: PatchDictionary, seed: u64, clips: usize, each: usize) -> Self {
        let (band_means, lowest_bands, values) = Default::default();
        Self { settings, seed, clips, each, done: 0, frames: 0, band_means, lowest_bands, values }
    }

    /// At least `count` patches, from one pass over `data`.
    pub(super) fn draw(
        settings: &PatchDictionary,
        count: usize,
        data: &dyn Source<T>,
        ctx: &Context,
    ) -> Result<Self> {
        check::some_clips(data.len())?;
        let mut sample = Self::new(settings.clone(), ctx.seed(), data.len(), count.div_ceil(data.len()));
        while let Some(ids) = sample.next_batch() {
            sample.step(data.statistics(&sample, &ids, &ids)?, ctx)?;
        }
        Ok(sample)
    }

    /// The clip's band means and patches; and its bands, its frames and each patch's lowest band.
    fn of_clip(&self, grid: &Grid, id: usize, clip: &[T]) -> (Vec<f64>, Vec<usize>) {
        let (frames, mut random) = (clip.len() / grid.bands, Random::new(self.seed, 2 + id as u64));
        let (mut values, mut places) = (vec![0.0; grid.bands], vec![grid.bands, frames]);
        vectorized!(|| {
            for frame in clip.chunks_exact(grid.bands) {
                values.iter_mut().zip(frame).for_each(|(sum, value)| *sum += value.as_f64());
            }
        });
        values.iter_mut().for_each(|sum| *sum /= frames as f64);
        values.reserve_exact(self.each * grid.patch_values());
        for _ in 0..self.each {
            let (position, column) = (random.below(grid.positions), random.below(grid.columns(frames)));
            for cells in grid.cells(position, column, frames).take(grid.frames) {
                values.extend(clip[cells].iter().map(|value| value.as_f64()));
            }
            places.push(grid.lowest_bands[position]);
        }
        (values, places)
    }
}

impl<T: Real> Trainer<T> for PatchSampler<T> {
    fn next_batch(&self) -> Option<Vec<usize>> {
        (self.done < self.clips).then(|| (self.done..self.clips).take(BATCH).collect())
    }

    fn statistics(&self, ids: &[usize], clips: &Clips<T>) -> Result<Statistics> {
        let grid = Grid::new(&self.settings, clips.rows());
        check::size(grid.patch_values(), self.each.saturating_mul(ids.len()))?;
        let of_clip = |(index, &id): (usize, &usize)| (id, self.of_clip(&grid, id, clips.clip_slice(index)));
        let mut statistics = Statistics::default();
        for (id, (values, places)) in
            ids.par_iter().take(clips.len()).enumerate().map(of_clip).collect::<Vec<_>>()
        {
            statistics.by_clip.insert(id, values);
            statistics.indices_by_clip.insert(id, places);
        }
        Ok(statistics)
    }

    fn step(&mut self, statistics: Statistics, ctx: &Context) -> Result<()> {
        for id in self.next_batch().unwrap_or_default() {
            let own = statistics.by_clip.get(&id).zip(statistics.indices_by_clip.get(&id).map(Vec::as_slice));
            let Some((values, &[bands, frames, ref lowest_bands @ ..])) = own else {
                return Err(Error::data(format!("clip {id} gave no patches"), "give all of the next batch"));
            };
            if id == 0 {
                self.band_means = vec![0.0; bands];
            }
            check::rows(bands, self.band_means.len())?;
            self.band_means.iter_mut().zip(values).for_each(|(mean, own)| *mean += own / self.clips as f64);
            self.values.extend(values.iter().skip(bands).map(|&value| T::of(value)));
            self.lowest_bands.extend(lowest_bands);
            (self.frames, self.done) = (self.frames + frames, id + 1);
        }
        ctx.check_cancelled()
    }

    fn progress(&self) -> (usize, usize) {
        (self.done.div_ceil(BATCH), self.clips.div_ceil(BATCH))
    }
}

/// Only what [`Trainer::statistics`] needs. A restored sample starts again.
impl<T: Real> Save for PatchSampler<T> {
    #[cfg(feature = "serde")]
    fn save(&self) -> Result<State> {
        let state = State::new(Self::KIND).with("settings", &self.settings).with("seed", &self.seed);
        Ok(state.with("clips", &self.clips).with("each", &self.each))
    }
}

impl<T: Real> Restore for PatchSampler<T> {
    const KIND: &'static str = "patch-sample";

    #[cfg(feature = "serde")]
    fn restore(state: &State) -> Result<Self> {
        let settings: PatchDictionary = state.get("settings")?;
        settings.check().map_err(|cause| state.damaged(cause))?;
        Ok(Self::new(settings, state.get("seed")?, state.get("clips")?, state.get("each")?))
    }
}
