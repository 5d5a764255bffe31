//! Altered copies of training clips.

use crate::flow::Flow;
use sonodict_core::kernels::copied;
use sonodict_core::{Clips, Context, DMatrix, Real, Result, Settings, Source, Targets, check};
use std::borrow::Cow;

sonodict_core::parameters! {
    /// Adds altered copies of each training clip. It works on magnitudes, so it goes before compression.
    /// A copy stays in its original's group, and new clips are never altered.
    ///
    /// ```
    /// use sonodict_pipeline::{Augment, Pipeline};
    /// let pipeline = Pipeline::<f32>::new().augment(Augment::default().copies(2).gain_db(3.0));
    /// ```
    pub struct Augment {
        /// The number of copies of each clip.
        copies: usize = 1,
        /// The largest change of level, up or down.
        gain_db: f64 = 6.0,
        /// The largest circular shift in time, as a share of the clip's length.
        time_shift: f64 = 0.1,
        /// The largest shift in frequency, up or down. The edge band is repeated.
        band_shift: usize = 1,
        /// The largest share of a copy's power that comes from another training clip of its class.
        mixing: f64 = 0.5,
    }
}

/// How one copy is made.
struct Alteration {
    original: usize,
    partner: usize,
    gain: f64,
    time_shift: f64,
    band_shift: isize,
    mixing: f64,
}

/// The clips of a flow, followed by the copies.
pub(crate) struct Augmented<'a, T> {
    originals: Flow<'a, T>,
    copies: Vec<Alteration>,
}

impl Settings for Augment {
    fn check(&self) -> Result<()> {
        check::within("copies", self.copies, 0..=100)?;
        check::within("gain-db", self.gain_db, 0.0..=60.0)?;
        check::within("time-shift", self.time_shift, 0.0..=1.0)?;
        check::within("band-shift", self.band_shift, 0..=1000)?;
        check::within("mixing", self.mixing, 0.0..=1.0)
    }
}

impl Augment {
    pub(crate) fn extend<'a, T: Real>(
        &self,
        originals: Flow<'a, T>,
        targets: &Targets,
        training: &[usize],
        ctx: &Context,
    ) -> Result<(Augmented<'a, T>, Targets)> {
        let mut by_class = vec![Vec::new(); targets.classes()];
        training.iter().for_each(|&clip| by_class[targets.labels()[clip]].push(clip));
        let mut random = ctx.random(u64::from_le_bytes(*b"augment "));
        let mut alter = |original: usize| {
            let classmates = &by_class[targets.labels()[original]];
            Alteration {
                original,
                partner: classmates[random.below(classmates.len())],
                gain: 10f64.powf(self.gain_db * (2.0 * random.uniform::<f64>() - 1.0) / 20.0),
                time_shift: self.time_shift * (2.0 * random.uniform::<f64>() - 1.0),
                band_shift: random.below(2 * self.band_shift + 1) as isize - self.band_shift as isize,
                mixing: self.mixing * random.uniform::<f64>(),
            }
        };
        let copies: Vec<_> = training.repeat(self.copies).into_iter().map(&mut alter).collect();
        let parents: Vec<usize> =
            (0..originals.len()).chain(copies.iter().map(|copy| copy.original)).collect();
        Ok((Augmented { originals, copies }, targets.select(&parents)?))
    }
}

impl<T> Augmented<'_, T> {
    /// For each copy, the clips that it is made of.
    pub(crate) fn parents(&self) -> impl Iterator<Item = [usize; 2]> {
        self.copies
            .iter()
            .map(|copy| [copy.original, if copy.mixing > 0.0 { copy.partner } else { copy.original }])
    }
}

impl Alteration {
    /// `pair` holds the original and its partner.
    fn apply<T: Real>(&self, pair: &Clips<T>) -> Result<DMatrix<T>> {
        check::nonnegative("augmentation", pair.as_slice(), pair.rows())?;
        let (original, partner) = (pair.clip(0), pair.clip(1));
        let (bands, frames) = original.shape();
        let delay = ((self.time_shift * frames as f64) as isize).rem_euclid(frames as isize) as usize;
        Ok(DMatrix::from_fn(bands, frames, |band, frame| {
            let band = band.saturating_add_signed(self.band_shift).min(bands - 1);
            let own = original[(band, (frame + delay) % frames)].as_f64();
            let other = partner[(band, frame % partner.ncols())].as_f64();
            T::of(self.gain * ((1.0 - self.mixing) * own * own + self.mixing * other * other).sqrt())
        }))
    }
}

impl<T: Real> Source<T> for Augmented<'_, T> {
    fn len(&self) -> usize {
        self.originals.len() + self.copies.len()
    }

    fn read(&self, indices: &[usize]) -> Result<Cow<'_, Clips<T>>> {
        let copy = |index: usize| self.copies.get(index.checked_sub(self.originals.len())?);
        let parents: Vec<usize> =
            indices.iter().map(|&index| copy(index).map_or(index, |c| c.original)).collect();
        let clips = self.originals.read(&parents)?;
        let altered = clips.map(clips.axes().clone(), |at| match copy(indices[at]) {
            Some(copy) => copy.apply(&*self.originals.read(&[copy.original, copy.partner])?),
            None => Ok(copied(clips.clip(at))),
        });
        altered.map(Cow::Owned)
    }
}
