//! How unlike the training clips a clip is.
//!
//! Two things make a clip strange: it lies far from every training clip, and it supports no class as well as
//! that class's own clips do. Each is put in units of its spread over held-out training clips.

use super::{columns, survey::quantile};
use serde::{Deserialize, Serialize};
use sonodict_core::Random;
use sonodict_core::{DMatrix, Real, Result, State};
use sonodict_kernels::{Simd, Vector, dispatched};

/// The most training clips that a model keeps a sketch of.
pub(super) const EXEMPLARS: usize = 1024;
/// The novelty of input that is like nothing, such as silence.
pub const HIGHEST_NOVELTY: f32 = 1000.0;

/// A count sketch: each feature is added to one of a few sums with a random sign, which keeps distances.
pub(super) struct Sketch {
    places: Vec<(usize, f32)>,
    rows: usize,
}

impl Sketch {
    /// Fewer exemplars get longer sketches, so that they take about a megabyte together.
    pub(super) fn new(features: usize, exemplars: usize) -> Self {
        let (rows, mut random) =
            (((1 << 18) / exemplars.max(1)).clamp(256, 2048).min(features), Random::new(0, 0));
        let mut place = |feature: usize| match (rows == features, random.bits()) {
            (true, _) => (feature, 1.0),
            (false, bits) => (((bits >> 1) % rows as u64) as usize, if bits & 1 == 0 { 1.0 } else { -1.0 }),
        };
        Self { places: (0..features).map(&mut place).collect(), rows }
    }

    pub(super) fn rows(&self) -> usize {
        self.rows
    }

    pub(super) fn of(&self, features: &[f32]) -> Vec<f32> {
        let mut sums = vec![0.0; self.rows];
        self.places.iter().zip(features).for_each(|(&(row, sign), value)| sums[row] += sign * value);
        sums
    }
}

dispatched! {
    /// In the sketches' own precision, which is twice as fast as double and ample for a logarithm.
    fn squared_distance<T: Real, S: Simd>(simd: S, a: &[T], b: &[T]) -> f64 {
        let (lanes, mut sums) = (Vector::<T, S>::LANES, [Vector::splat(simd, T::zero()); 4]);
        let (a, b) = (a.chunks_exact(4 * lanes), b.chunks_exact(4 * lanes));
        for (a, b) in a.remainder().chunks(lanes).zip(b.remainder().chunks(lanes)) {
            let gap = Vector::load_partial(simd, a) - Vector::load_partial(simd, b);
            sums[0] = gap.mul_add(gap, sums[0]);
        }
        for (a, b) in a.zip(b) {
            for (index, sum) in sums.iter_mut().enumerate() {
                let gap = Vector::load(simd, &a[index * lanes..]) - Vector::load(simd, &b[index * lanes..]);
                *sum = gap.mul_add(gap, *sum);
            }
        }
        ((sums[0] + sums[1]) + (sums[2] + sums[3])).sum().as_f64()
    }
}

/// The log of the least squared distance from `sketch` to any of `exemplars`.
pub(super) fn log_distance<'e>(sketch: &[f32], exemplars: impl Iterator<Item = &'e [f32]>) -> f64 {
    exemplars
        .map(|exemplar| squared_distance(sketch, exemplar))
        .fold(f64::MAX, f64::min)
        .max(f64::MIN_POSITIVE)
        .ln()
}

/// The scores that a classifier gives its own training clips. A score is a log probability less the mean
/// over classes.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Margins {
    /// Each class's score for the average class.
    centre: Vec<f64>,
    /// How far above that each class scores on its own clips. It is zero for a class with none.
    own: Vec<f64>,
}

impl Margins {
    pub(super) fn new(log_probabilities: &DMatrix<f64>, labels: &[usize]) -> Self {
        let classes = log_probabilities.nrows();
        let (mut sums, mut counts) = (vec![Vec::new(); classes], vec![0.0; classes]);
        for (column, &label) in columns(log_probabilities).zip(labels) {
            sums[label].resize(classes, 0.0);
            sums[label].iter_mut().zip(column).for_each(|(sum, value)| *sum += value);
            counts[label] += 1.0;
        }
        let present = Vec::from_iter((0..classes).filter(|&class| counts[class] > 0.0));
        let (mut centre, mut own) = (vec![0.0; classes], vec![0.0; classes]);
        for &label in &present {
            let mean = present.iter().map(|&other| sums[label][other]).sum::<f64>() / present.len() as f64;
            let score = |class: usize| (sums[label][class] - mean) / counts[label];
            present.iter().for_each(|&class| centre[class] += score(class) / present.len() as f64);
            own[label] = score(label);
        }
        present.iter().for_each(|&class| own[class] = (own[class] - centre[class]).max(f64::MIN_POSITIVE));
        Self { centre, own }
    }

    /// How far the clip falls short of the class that it comes nearest to: 0 at that class's mean, 1 at the centre.
    pub(super) fn shortfall(&self, log_probabilities: &[f64]) -> f64 {
        let known =
            || log_probabilities.iter().zip(&self.centre).zip(&self.own).filter(|(_, own)| **own > 0.0);
        let mean = known().map(|((value, _), _)| value).sum::<f64>() / known().count() as f64;
        1.0 - known().map(|((value, centre), own)| (value - mean - centre) / own).fold(0.0, f64::max).min(1.0)
    }
}

/// The median and the spread of a measure over held-out clips.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Scale {
    median: f64,
    spread: f64,
}

impl Scale {
    /// The least spread keeps clips that are all but identical from making every other clip strange.
    fn of(values: Vec<f64>, least_spread: f64) -> Self {
        let [median, high] = [0.5, 0.84].map(|share| quantile(values.clone(), share));
        Self { median, spread: (high - median).max(least_spread) }
    }

    fn units(self, value: f64) -> f64 {
        (value - self.median) / self.spread
    }
}

/// What is measured of one clip.
#[derive(Clone, Copy)]
pub(super) struct Strangeness {
    pub(super) log_distance: f64,
    /// Zero for a classifier that was not calibrated on held-out clips.
    pub(super) shortfall: f64,
}

#[derive(Clone, Serialize, Deserialize)]
struct Calibration {
    distance: Scale,
    shortfall: Scale,
    /// Centred on the combined measure that 95 % of clips stay under, and spread down to its median.
    novelty: Scale,
}

impl Calibration {
    fn combined(&self, clip: Strangeness) -> f64 {
        const DISTANCE_WEIGHT: f64 = 0.6;
        let distance = self.distance.units(clip.log_distance);
        // A clip can support a class strongly and still be like no training clip, as noise does.
        distance.max(self.shortfall.units(clip.shortfall) + DISTANCE_WEIGHT * distance)
    }
}

pub(super) struct Novelty {
    sketch: Sketch,
    exemplars: DMatrix<f32>,
    /// The training clip that each exemplar is, or is a copy of.
    pub(super) clips: Vec<usize>,
    margins: Option<Margins>,
    calibration: Calibration,
}

impl Novelty {
    /// `held_out` is measured without the clip's own group. With under three, there is nothing to calibrate on.
    pub(super) fn new(
        sketch: Sketch,
        exemplars: DMatrix<f32>,
        clips: Vec<usize>,
        margins: Option<Margins>,
        held_out: &[Strangeness],
    ) -> Option<Self> {
        const FAMILIAR: f64 = 0.95;
        let mut calibration = Calibration {
            distance: Scale::of(held_out.iter().map(|clip| clip.log_distance).collect(), 0.1),
            shortfall: Scale::of(held_out.iter().map(|clip| clip.shortfall).collect(), 0.05),
            novelty: Scale { median: 0.0, spread: 1.0 },
        };
        let combined = Vec::from_iter(held_out.iter().map(|&clip| calibration.combined(clip)));
        // A new clip is as likely to take any rank among these. Too few to show the 95th percentile get a margin.
        let (count, rank) = (combined.len() as f64, (FAMILIAR * (combined.len() + 1) as f64).ceil());
        let median = quantile(combined.clone(), 0.5);
        let limit = (quantile(combined, (rank - 0.5) / count) + f64::from(rank > count)).max(median + 1.0);
        calibration.novelty = Scale { median: limit, spread: limit - median };
        (held_out.len() >= 3).then_some(Self { sketch, exemplars, clips, margins, calibration })
    }

    /// A half for the median familiar clip, 1 at the 95th percentile, and double for each such step further.
    pub(super) fn of(&self, features: &[f32], log_probabilities: &[f64]) -> f32 {
        let clip = Strangeness {
            log_distance: log_distance(&self.sketch.of(features), columns(&self.exemplars)),
            shortfall: self.margins.as_ref().map_or(0.0, |margins| margins.shortfall(log_probabilities)),
        };
        (self.calibration.novelty.units(self.calibration.combined(clip)).exp2() as f32).min(HIGHEST_NOVELTY)
    }

    /// The clips of the exemplars, from the nearest to `features`.
    pub(super) fn nearest(&self, features: &[f32]) -> Vec<usize> {
        let sketch = self.sketch.of(features);
        let distances = columns(&self.exemplars).map(|exemplar| squared_distance(&sketch, exemplar));
        let mut ranked = Vec::from_iter(distances.zip(&self.clips));
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        ranked.into_iter().map(|(_, &clip)| clip).collect()
    }

    pub(super) fn save(&self) -> State {
        let state =
            State::new("novelty").with("features", &self.sketch.places.len()).with("margins", &self.margins);
        state
            .with("calibration", &self.calibration)
            .with_matrix("exemplars", &self.exemplars)
            .with_indices("clips", &self.clips)
    }

    pub(super) fn restore(state: &State) -> Result<Self> {
        let (features, exemplars): (usize, DMatrix<f32>) =
            (state.get("features")?, state.matrix("exemplars")?);
        state.check_shapes((1..=1 << 28).contains(&features) && !exemplars.is_empty())?;
        let sketch = Sketch::new(features, exemplars.ncols());
        state.check_shapes(sketch.rows == exemplars.nrows())?;
        // Without them the model still predicts, and only shows no training clips.
        let clips = state.indices("clips").unwrap_or_default();
        Ok(Self {
            sketch,
            exemplars,
            clips,
            margins: state.get("margins")?,
            calibration: state.get("calibration")?,
        })
    }
}
