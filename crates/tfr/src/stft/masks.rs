//! Gains from 0 to 1 for the cells of a spectrogram.

use sonodict_core::{Axes, DMatrix, DMatrixView, Error, Real, Result, check};

/// Shares each cell of a spectrogram among sources, in proportion to a power of their estimated magnitudes:
/// `|estimate|^power / sum of all |estimate|^power`. A power of 2 is the Wiener filter.
///
/// The masks add up to one, also where every estimate is zero. Only their common denominator is stored, so
/// many sources take no more memory than two.
///
/// ```
/// # use sonodict_tfr::{DMatrix, SoftMasks};
/// let estimates = [3.0f32, 1.0].map(|magnitude| DMatrix::from_element(4, 6, magnitude));
/// let masks = SoftMasks::new(estimates.clone(), 2.0)?;
/// assert_eq!(masks.of(estimates[0].clone())?[0], 0.9);
/// # Ok::<(), sonodict_tfr::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SoftMasks {
    totals: DMatrix<f64>,
    sources: usize,
    power: f64,
}

impl SoftMasks {
    /// The masks for sources with these `estimates`, which have one shape. `power` is from 0.1 to 4.
    pub fn new<T: Real>(estimates: impl IntoIterator<Item = DMatrix<T>>, power: f64) -> Result<Self> {
        check::within("power", power, 0.1..=4.0)?;
        let mut masks = Self { totals: DMatrix::zeros(0, 0), sources: 0, power };
        estimates.into_iter().try_for_each(|estimate| masks.add(&estimate))?;
        if masks.sources == 0 {
            return Err(Error::shape("there is no estimate to make a mask of", "give one for each source"));
        }
        if masks.totals.iter().any(|total| total.is_infinite()) {
            return Err(Error::data("the powers of the estimates overflow", "scale them all down"));
        }
        Ok(masks)
    }

    /// The mask of the source that has this `estimate`, which is one of those given before.
    pub fn of<T: Real>(&self, mut estimate: DMatrix<T>) -> Result<DMatrix<T>> {
        self.check(&estimate)?;
        for (value, &total) in estimate.as_mut_slice().iter_mut().zip(self.totals.as_slice()) {
            let share =
                if total > 0.0 { raised(*value, self.power) / total } else { 1.0 / self.sources as f64 };
            *value = T::of(share.min(1.0));
        }
        Ok(estimate)
    }

    fn add<T: Real>(&mut self, estimate: &DMatrix<T>) -> Result<()> {
        if self.sources == 0 {
            self.totals = DMatrix::zeros(estimate.nrows(), estimate.ncols());
        }
        self.check(estimate)?;
        let pairs = self.totals.as_mut_slice().iter_mut().zip(estimate.as_slice());
        pairs.for_each(|(total, &value)| *total += raised(value, self.power));
        self.sources += 1;
        Ok(())
    }

    fn check<T: Real>(&self, estimate: &DMatrix<T>) -> Result<()> {
        if estimate.shape() != self.totals.shape() {
            let problem =
                format!("estimates have the shapes {:?} and {:?}", self.totals.shape(), estimate.shape());
            return Err(Error::shape(problem, "give each the shape of the spectrogram"));
        }
        check::finite(estimate.as_slice(), estimate.nrows())
    }
}

fn raised<T: Real>(magnitude: T, power: f64) -> f64 {
    let magnitude = magnitude.abs().as_f64();
    match power {
        1.0 => magnitude,
        2.0 => magnitude * magnitude,
        _ => magnitude.powf(power),
    }
}

/// A mask on the bands and frames of a front end, as the bins and frames of an STFT see it.
pub(super) struct OnBands<'a, T> {
    mask: DMatrixView<'a, T>,
    /// For each bin, its place among the bands, counted from an added band of zeros below the lowest.
    places: Vec<f64>,
    /// The mask's frames in one frame of the STFT.
    pace: f64,
}

impl<'a, T: Real> OnBands<'a, T> {
    pub(super) fn new(mask: DMatrixView<'a, T>, axes: &Axes, bins: &Axes) -> Result<Self> {
        let rising = |hz: &&Vec<f64>| !hz.is_empty() && hz.is_sorted_by(|a, b| a < b);
        let Some(hz) = axes.frequencies_hz.as_ref().filter(rising).filter(|_| !mask.is_empty()) else {
            let problem = "the mask is empty, or its bands have no rising frequencies";
            return Err(Error::data(problem, "give the axes of the front end that it was made on"));
        };
        check::rows(mask.nrows(), hz.len()).and(check::positive("hop-seconds", axes.hop_seconds))?;
        let (below, above) = match hz[..] {
            [only] => (0.5 * only, 2.0 * only),
            _ => (2.0 * hz[0] - hz[1], 2.0 * hz[hz.len() - 1] - hz[hz.len() - 2]),
        };
        let edges = [&[below], &hz[..], &[above]].concat();
        let place = |&bin: &f64| match edges.partition_point(|&edge| edge <= bin) {
            next if next == 0 || next == edges.len() => 0.0,
            next => (next - 1) as f64 + (bin - edges[next - 1]) / (edges[next] - edges[next - 1]),
        };
        let places = bins.frequencies_hz.iter().flatten().map(place).collect();
        Ok(Self { mask, places, pace: bins.hop_seconds / axes.hop_seconds })
    }

    /// Writes the gain of each bin in a frame of the STFT.
    pub(super) fn fill(&self, frame: usize, gains: &mut [T]) {
        let time = (frame as f64 * self.pace).min((self.mask.ncols() - 1) as f64);
        let (before, after) = (self.mask.column(time as usize), self.mask.column(time.ceil() as usize));
        let between = before.iter().zip(after.iter()).map(|(&a, &b)| a + T::of(time.fract()) * (b - a));
        let bands: Vec<T> = [T::zero()].into_iter().chain(between).chain([T::zero(); 2]).collect();
        for (gain, &place) in gains.iter_mut().zip(&self.places) {
            let band = place as usize;
            *gain = bands[band] + T::of(place - band as f64) * (bands[band + 1] - bands[band]);
        }
    }
}
