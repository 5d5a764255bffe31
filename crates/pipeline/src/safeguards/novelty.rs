//! How unlike the training clips a clip is.
//!
//! Two things make a clip novel: it lies far from every training clip, and it supports no class as well as
//! that class's own clips do. Each is put in units of its spread over held-out training clips.

use super::survey::quantile;
use serde::{Deserialize, Serialize};
use sonodict_core::Random;
use sonodict_core::{DMatrix, Real, Result, State};
use sonodict_kernels::{Rounded, product, squared_distance, view};

/// The most training clips that a model keeps a sketch of.
pub(crate) const EXEMPLARS: usize = 1024;
/// The novelty of input that is like nothing, such as silence.
pub const HIGHEST_NOVELTY: f32 = 1000.0;

/// A count sketch: each feature is added to one of a few sums with a random sign, which keeps distances.
pub(crate) struct Sketch {
    places: Vec<(usize, f32)>,
    rows: usize,
}

impl Sketch {
    /// Fewer exemplars get longer sketches, so that they have about 2^18 values together.
    pub(crate) fn new(features: usize, exemplars: usize) -> Self {
        Self::with_rows(features, ((1 << 18) / exemplars.max(1)).clamp(256, 2048))
    }

    fn with_rows(features: usize, rows: usize) -> Self {
        let (rows, mut random) = (rows.min(features), Random::new(0, 0));
        let mut place = |feature: usize| match (rows == features, random.bits()) {
            (true, _) => (feature, 1.0),
            (false, bits) => (((bits >> 1) % rows as u64) as usize, if bits & 1 == 0 { 1.0 } else { -1.0 }),
        };
        Self { places: (0..features).map(&mut place).collect(), rows }
    }

    pub(crate) fn rows(&self) -> usize {
        self.rows
    }

    /// The sketch of each column.
    pub(crate) fn of<T: Real>(&self, features: &[T]) -> DMatrix<f32> {
        let vectors = features.chunks_exact(self.places.len());
        let mut sketches = DMatrix::zeros(self.rows, vectors.len());
        for (sums, vector) in sketches.as_mut_slice().chunks_exact_mut(self.rows).zip(vectors) {
            for (&(row, sign), value) in self.places.iter().zip(vector) {
                sums[row] += sign * value.as_f64() as f32;
            }
        }
        sketches
    }
}

pub(crate) fn columns<T: Real>(matrix: &DMatrix<T>) -> std::slice::ChunksExact<'_, T> {
    matrix.as_slice().chunks_exact(matrix.nrows())
}

/// The sketches of some training clips.
pub(crate) struct Exemplars {
    pub sketches: DMatrix<f32>,
    half_squared_norms: Vec<f32>,
}

impl Exemplars {
    pub(crate) fn new(sketches: DMatrix<f32>) -> Self {
        let half_squared_norms = sketches.column_iter().map(|sketch| 0.5 * sketch.norm_squared()).collect();
        Self { sketches, half_squared_norms }
    }

    /// In 8 bits, unless they are small already, or that would be felt beside the squared distance of `near` ones.
    fn rounded(self, near: f64) -> Self {
        if self.sketches.len() < 1 << 15 {
            return self;
        }
        let mut sketches = self.sketches.clone();
        Rounded::new(self.sketches.as_slice()).write(sketches.as_mut_slice());
        let error = squared_distance(sketches.as_slice(), self.sketches.as_slice()) / sketches.ncols() as f64;
        if error < 0.005 * near { Self::new(sketches) } else { self }
    }

    /// For each column of `queries`, the log of its squared distance to the nearest exemplar for which
    /// `counts(query, exemplar)`.
    ///
    /// One product finds the nearest. Its distance is then taken afresh, since that of the product cancels.
    pub(crate) fn log_distances(
        &self,
        queries: &DMatrix<f32>,
        counts: impl Fn(usize, usize) -> bool,
    ) -> Vec<f64> {
        let products = product(view(&self.sketches).transpose(), view(queries));
        let log_distance = |(query, (sketch, products)): (usize, (&[f32], &[f32]))| {
            let mut nearest = (f32::INFINITY, None);
            for (exemplar, (half, product)) in self.half_squared_norms.iter().zip(products).enumerate() {
                if half - product < nearest.0 && counts(query, exemplar) {
                    nearest = (half - product, Some(exemplar));
                }
            }
            let distance = |exemplar| squared_distance(sketch, self.sketches.column(exemplar).as_slice());
            nearest.1.map_or(f64::MAX, distance).clamp(f64::MIN_POSITIVE, f64::MAX).ln()
        };
        columns(queries).zip(columns(&products)).enumerate().map(log_distance).collect()
    }
}

/// The scores that a classifier gives its own training clips. A score is a log probability less the mean
/// over classes.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Margins {
    /// Each class's score for the average class.
    centre: Vec<f64>,
    /// How far above that each class scores on its own clips. It is zero for a class with none.
    own: Vec<f64>,
}

impl Margins {
    pub(crate) fn new(log_probabilities: &DMatrix<f64>, labels: &[usize]) -> Self {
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
    pub(crate) fn shortfall(&self, log_probabilities: &[f64]) -> f64 {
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

/// The two measures of one clip that its novelty combines.
#[derive(Clone, Copy)]
pub(crate) struct Measures {
    pub(crate) log_distance: f64,
    /// Zero for a classifier that was not calibrated on held-out clips.
    pub(crate) shortfall: f64,
}

#[derive(Clone, Serialize, Deserialize)]
struct Calibration {
    distance: Scale,
    shortfall: Scale,
    /// Centred on the combined measure that 95 % of clips stay under, and spread down to its median.
    novelty: Scale,
}

impl Calibration {
    fn combined(&self, clip: Measures) -> f64 {
        const DISTANCE_WEIGHT: f64 = 0.6;
        let distance = self.distance.units(clip.log_distance);
        // A clip can support a class strongly and still be like no training clip, as noise does.
        distance.max(self.shortfall.units(clip.shortfall) + DISTANCE_WEIGHT * distance)
    }
}

pub(crate) struct Novelty {
    sketch: Sketch,
    exemplars: Exemplars,
    /// The training clip that each exemplar is, or is a copy of.
    pub(crate) clips: Vec<usize>,
    margins: Option<Margins>,
    calibration: Calibration,
}

impl Novelty {
    /// `held_out` is measured without the clip's own group. With under three, there is nothing to calibrate on.
    pub(crate) fn new(
        sketch: Sketch,
        exemplars: Exemplars,
        clips: Vec<usize>,
        margins: Option<Margins>,
        held_out: &[Measures],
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
        let exemplars =
            exemplars.rounded(quantile(held_out.iter().map(|clip| clip.log_distance).collect(), 0.1).exp());
        (held_out.len() >= 3).then_some(Self { sketch, exemplars, clips, margins, calibration })
    }

    /// The novelty of each column: a half for the median familiar clip, 1 at the 95th percentile, and double for
    /// each such step further.
    pub(crate) fn of<T: Real>(&self, features: &[T], log_probabilities: &DMatrix<f64>) -> Vec<f32> {
        let novelty = |(log_distance, scores): (f64, &[f64])| {
            let shortfall = self.margins.as_ref().map_or(0.0, |margins| margins.shortfall(scores));
            let combined = self.calibration.combined(Measures { log_distance, shortfall });
            (self.calibration.novelty.units(combined).exp2() as f32).min(HIGHEST_NOVELTY)
        };
        let distances = self.exemplars.log_distances(&self.sketch.of(features), |_, _| true);
        distances.into_iter().zip(columns(log_probabilities)).map(novelty).collect()
    }

    /// The number of features that it takes.
    pub(crate) fn features(&self) -> usize {
        self.sketch.places.len()
    }

    /// The clips of the exemplars, from the nearest to one vector of `features`.
    pub(crate) fn nearest<T: Real>(&self, features: &[T]) -> Vec<usize> {
        let sketch = self.sketch.of(features);
        let distances =
            columns(&self.exemplars.sketches).map(|other| squared_distance(sketch.as_slice(), other));
        let mut ranked = Vec::from_iter(distances.zip(&self.clips));
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        ranked.into_iter().map(|(_, &clip)| clip).collect()
    }

    pub(crate) fn save(&self) -> State {
        let state =
            State::new("novelty").with("features", &self.sketch.places.len()).with("margins", &self.margins);
        state
            .with("calibration", &self.calibration)
            .with_matrix("exemplars", &self.exemplars.sketches)
            .with_indices("clips", &self.clips)
    }

    pub(crate) fn restore(state: &State) -> Result<Self> {
        let (features, exemplars): (usize, DMatrix<f32>) =
            (state.get("features")?, state.matrix("exemplars")?);
        state.check_shapes((1..=1 << 28).contains(&features) && !exemplars.is_empty())?;
        let sketch = Sketch::with_rows(features, exemplars.nrows());
        state.check_shapes(sketch.rows == exemplars.nrows())?;
        // Without them the model still predicts, and only shows no training clips.
        let clips = state.indices("clips").unwrap_or_default();
        Ok(Self {
            sketch,
            exemplars: Exemplars::new(exemplars),
            clips,
            margins: state.get("margins")?,
            calibration: state.get("calibration")?,
        })
    }
}

/// The novelty of feature vectors by distance alone, for a model that has no classifier of clips.
pub struct VectorNovelty(Novelty);

impl VectorNovelty {
    /// From familiar `vectors`, each with its group, and `None` if they are under three or all of one group.
    pub fn fit(vectors: &DMatrix<f32>, groups: &[usize]) -> Option<Self> {
        if groups.len() != vectors.ncols() || groups.iter().min() == groups.iter().max() {
            return None;
        }
        let sketch = Sketch::new(vectors.nrows(), vectors.ncols());
        let exemplars = Exemplars::new(sketch.of(vectors.as_slice()));
        let distances =
            exemplars.log_distances(&exemplars.sketches, |one, other| groups[one] != groups[other]);
        let held_out = distances.into_iter().map(|log_distance| Measures { log_distance, shortfall: 0.0 });
        Novelty::new(sketch, exemplars, Vec::new(), None, &Vec::from_iter(held_out)).map(Self)
    }

    /// A half for the median familiar vector, and 1 at the 95th percentile.
    pub fn of(&self, vector: &[f32]) -> f32 {
        self.0.of(vector, &DMatrix::zeros(1, 1)).first().copied().unwrap_or(HIGHEST_NOVELTY)
    }

    /// Its state.
    pub fn save(&self) -> State {
        self.0.save()
    }

    /// The inverse of [`save`](Self::save).
    pub fn restore(state: &State) -> Result<Self> {
        Novelty::restore(state).map(Self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_exemplar_is_that_of_a_plain_search() {
        let mut random = Random::new(0, 0);
        let mut points = |count| DMatrix::from_fn(37, count, |_, _| 5.0 + random.normal::<f32>());
        let (exemplars, queries) = (Exemplars::new(points(50)), points(20));
        let counts = |query: usize, exemplar: usize| query % 3 != exemplar % 3;
        for (query, found) in exemplars.log_distances(&queries, counts).into_iter().enumerate() {
            let distance = |at| (exemplars.sketches.column(at) - queries.column(query)).norm_squared();
            let least = (0..50).filter(|&at| counts(query, at)).map(distance).fold(f32::MAX, f32::min);
            assert!((found - f64::from(least).ln()).abs() < 1e-4);
        }
    }

    #[test]
    fn exemplars_are_rounded_only_where_that_hardly_moves_a_distance() {
        let mut random = Random::new(0, 0);
        for (offset, is_rounded) in [(0.0, true), (300.0, false)] {
            let vectors = DMatrix::from_fn(200, 200, |_, _| offset + random.normal::<f32>());
            let VectorNovelty(novelty) = VectorNovelty::fit(&vectors, &Vec::from_iter(0..200)).unwrap();
            assert_eq!(Rounded::exactly(novelty.exemplars.sketches.as_slice()).is_some(), is_rounded);
        }
    }

    #[test]
    fn a_sketch_nearly_keeps_distances() {
        let mut random = Random::new(1, 0);
        let features = DMatrix::from_fn(3000, 2, |_, _| random.normal::<f32>());
        let sketches = Sketch::new(3000, EXEMPLARS).of(features.as_slice());
        let [exact, sketched] = [&features, &sketches].map(|all| (all.column(0) - all.column(1)).norm());
        assert!(sketches.nrows() == 256 && (sketched / exact - 1.0).abs() < 0.15);
    }
}
