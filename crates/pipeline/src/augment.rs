//! Altered copies of training clips.

use crate::conditions::{Condition, Noises, Powers};
use crate::flow::Flow;
use sonodict_core::Random;
use sonodict_core::{Clips, Context, DMatrix, Real, Result, Settings, Source, Targets, check};
use sonodict_kernels::copied;
use std::borrow::Cow;

sonodict_core::parameters! {
    /// Adds altered copies of each training clip. It works on magnitudes, so it goes before compression.
    /// A copy stays in its original's group, and new clips are never altered.
    pub struct Augment {
        /// The number of copies of each clip.
        copies: usize = 1,
        /// The largest change of level, up or down.
        gain_db: f64 = 6.0,
        /// The largest circular shift in time, as a share of the clip's length.
        time_shift: f64 = 0.1,
        /// The largest shift in frequency, up or down. The edge band is repeated.
        band_shift: usize = 1,
        /// The largest change of length, longer or shorter, as a share of the shorter. The pitch stays.
        time_stretch: f64 = 0.0,
        /// The largest share of a copy's power that comes from another training clip of its class.
        mixing: f64 = 0.5,
        /// The share of copies that get noise, from white to brown. Given background recordings, half get those.
        noise_share: f64 = 0.0,
        /// The ratio of sound to noise in the noisiest copies.
        lowest_snr_db: f64 = 5.0,
        /// The ratio of sound to noise in the least noisy of those that get any.
        highest_snr_db: f64 = 35.0,
        /// The share of copies that get the reverberation of a room, of 0.15 to 1.2 s.
        room_share: f64 = 0.0,
        /// The share of copies that lose some of their lowest and highest octaves to a band-pass filter, and get three
        /// resonances of up to 12 dB.
        filter_share: f64 = 0.0,
        /// The share of copies that are clipped, by up to 15 dB.
        clipping_share: f64 = 0.0,
    }
}

/// How one copy is made.
struct Alteration {
    original: usize,
    partner: usize,
    gain: f64,
    time_shift: f64,
    band_shift: isize,
    /// The copy's length over the original's.
    stretch: f64,
    mixing: f64,
}

/// The clips of a flow, followed by the copies.
pub(crate) struct Augmented<'a, T> {
    originals: Flow<'a, T>,
    copies: Vec<Alteration>,
    settings: Augment,
    noises: Noises,
    /// Each copy draws its conditions from its own stream of this seed.
    seed: u64,
}

impl Settings for Augment {
    fn check(&self) -> Result<()> {
        check::within("copies", self.copies, 0..=100)?;
        check::within("gain-db", self.gain_db, 0.0..=60.0)?;
        check::within("time-shift", self.time_shift, 0.0..=1.0)?;
        check::within("band-shift", self.band_shift, 0..=1000)?;
        check::within("time-stretch", self.time_stretch, 0.0..=3.0)?;
        check::within("noise-share", self.noise_share, 0.0..=1.0)?;
        check::within("lowest-snr-db", self.lowest_snr_db, -60.0..=200.0)?;
        check::within("highest-snr-db", self.highest_snr_db, self.lowest_snr_db..=200.0)?;
        check::within("room-share", self.room_share, 0.0..=1.0)?;
        check::within("filter-share", self.filter_share, 0.0..=1.0)?;
        check::within("clipping-share", self.clipping_share, 0.0..=1.0)?;
        check::within("mixing", self.mixing, 0.0..=1.0)
    }
}

impl Augment {
    pub(crate) fn extend<'a, T: Real>(
        &self,
        originals: Flow<'a, T>,
        targets: &Targets,
        training: &[usize],
        noises: &Noises,
        ctx: &Context,
    ) -> Result<(Augmented<'a, T>, Targets)> {
        let mut by_class = vec![Vec::new(); targets.classes()];
        training.iter().for_each(|&clip| by_class[targets.labels()[clip]].push(clip));
        let mut random = ctx.random(u64::from_le_bytes(*b"augment "));
        // A stream of its own, so that a recipe without stretching makes the copies that it always has.
        let mut stretches = ctx.random(u64::from_le_bytes(*b"stretch "));
        let mut alter = |original: usize| {
            let classmates = &by_class[targets.labels()[original]];
            Alteration {
                original,
                partner: classmates[random.below(classmates.len())],
                gain: 10f64.powf(self.gain_db * (2.0 * random.uniform::<f64>() - 1.0) / 20.0),
                time_shift: self.time_shift * (2.0 * random.uniform::<f64>() - 1.0),
                band_shift: random.below(2 * self.band_shift + 1) as isize - self.band_shift as isize,
                stretch: (1.0 + self.time_stretch).powf(2.0 * stretches.uniform::<f64>() - 1.0),
                mixing: self.mixing * random.uniform::<f64>(),
            }
        };
        let copies: Vec<_> = training.repeat(self.copies).into_iter().map(&mut alter).collect();
        let parents: Vec<usize> =
            (0..originals.len()).chain(copies.iter().map(|copy| copy.original)).collect();
        let (settings, noises, seed) = (self.clone(), noises.clone(), random.bits());
        Ok((Augmented { originals, copies, settings, noises, seed }, targets.select(&parents)?))
    }

    /// The conditions of one copy, in the order in which a sound meets them.
    fn conditions(&self, frequencies_hz: &[f64], backgrounds: bool, random: &mut Random) -> Vec<Condition> {
        let mut between = |low: f64, high: f64| low + (high - low) * random.uniform::<f64>();
        let (lowest, highest) =
            (frequencies_hz[0].max(1.0), frequencies_hz[frequencies_hz.len() - 1].max(1.0));
        let at_height = |share: f64| lowest * (highest / lowest).powf(share);
        let room = Condition::Room { seconds: between(0.15, 1.2), share: between(0.1, 2.0) };
        let snr_db = between(self.lowest_snr_db, self.highest_snr_db);
        let noise = match backgrounds && between(0.0, 1.0) < 0.5 {
            true => Condition::Background { snr_db },
            false => Condition::Noise { snr_db, slope: between(-2.0, 0.7).min(0.0) },
        };
        let (low_hz, high_hz) = (at_height(between(0.0, 0.58)), at_height(between(0.68, 1.0)));
        let filter = Condition::Filter { low_hz, high_hz, order: between(2.0, 6.0) as i32 };
        let clipping = Condition::Clipping { depth_db: between(3.0, 15.0) };
        let resonances = [(); 3].map(|()| Condition::Resonance {
            hz: at_height(between(0.3, 1.0)),
            octaves: between(0.3, 1.5),
            gain_db: between(-12.0, 12.0),
        });
        let chances = [
            (self.room_share, vec![room]),
            (self.noise_share, vec![noise]),
            (self.filter_share, [&resonances[..], &[filter]].concat()),
            (self.clipping_share, vec![clipping]),
        ];
        chances.into_iter().filter(|&(share, _)| between(0.0, 1.0) < share).flat_map(|it| it.1).collect()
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
        let length = ((frames as f64 * self.stretch).round() as usize).max(1);
        let mut values = Vec::with_capacity(bands * length);
        for frame in 0..length {
            // The nearest frame, since a blend of two would be smoother than any real recording.
            let own = original.column(((2 * frame + 1) * frames / (2 * length) + delay) % frames);
            let other = partner.column(frame % partner.ncols());
            values.extend((0..bands).map(|band| {
                let band = band.saturating_add_signed(self.band_shift).min(bands - 1);
                let (own, other) = (own[band].as_f64(), other[band].as_f64());
                T::of(self.gain * ((1.0 - self.mixing) * own * own + self.mixing * other * other).sqrt())
            }));
        }
        Ok(DMatrix::from_vec(bands, length, values))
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
            Some(copy) => {
                let mixed = copy.apply(&*self.originals.read(&[copy.original, copy.partner])?)?;
                // Numbered among the copies, so that it does not matter which other clips the flow holds.
                let mut random = Random::new(self.seed, (indices[at] - self.originals.len()) as u64);
                let mut powers = Powers::new(&mixed, clips.axes());
                let conditions = self.settings.conditions(
                    &powers.frequencies_hz,
                    self.noises.backgrounds.is_some(),
                    &mut random,
                );
                conditions
                    .iter()
                    .try_for_each(|&condition| powers.change(condition, &self.noises, &mut random))?;
                Ok(if conditions.is_empty() { mixed } else { powers.magnitudes() })
            }
            None => Ok(copied(clips.clip(at))),
        });
        altered.map(Cow::Owned)
    }
}
