//! Statistics of each band over a slice of time.

use crate::shape::slice_spans;
use sonodict_core::{Clips, DMatrix, Pool, Pooling, Real, Result, Settings, Stage, check};
use sonodict_kernels::vectorized;

/// One way in which [`Describe`] sums up a band. None is negative unless the mean is.
///
/// ```
/// # use sonodict_tfr::{DMatrix, Describe, Descriptor, Stage};
/// let rhythm = Describe::default().descriptors(vec![Descriptor::Modulation]).modulation_octaves(4);
/// assert_eq!(rhythm.transform_matrix(DMatrix::<f32>::zeros(3, 50).as_view())?.nrows(), 4 * 3);
/// # Ok::<(), sonodict_tfr::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Descriptor {
    /// The mean.
    Mean,
    /// The standard deviation.
    Deviation,
    /// The mean absolute change from one frame to the next.
    Flux,
    /// The modulation spectrum in octaves, fastest first: the flux of the means of 1, 2, 4 and more
    /// frames. An octave that is too slow for the slice repeats the one before.
    Modulation,
}

sonodict_core::parameters! {
    optional_serde;
    /// Cuts each clip into slices as [`Slice`](crate::Slice) does, and stacks descriptors of their bands.
    ///
    /// ```
    /// # use sonodict_tfr::{DMatrix, Describe, Stage};
    /// let band = DMatrix::from_row_slice(1, 2, &[1.0f32, 5.0]);
    /// assert_eq!(Describe::default().transform_matrix(band.as_view())?.as_slice(), [3.0, 2.0, 4.0]);
    /// # Ok::<(), sonodict_tfr::Error>(())
    /// ```
    pub struct Describe {
        /// The descriptors.
        descriptors: Vec<Descriptor> = vec![Descriptor::Mean, Descriptor::Deviation, Descriptor::Flux],
        /// The length of a slice. With none, each clip is one slice.
        slice_seconds: Option<f64> = None,
        /// The number of octaves in the modulation spectrum.
        modulation_octaves: usize = 6,
    }
}
sonodict_core::saved_as_settings!(Describe, "describe", optional_serde);

impl Settings for Describe {
    fn check(&self) -> Result<()> {
        self.slice_seconds.map_or(Ok(()), |seconds| check::positive("slice-seconds", seconds))?;
        check::within("modulation-octaves", self.modulation_octaves, 1..=24)?;
        check::listed("descriptors", &self.descriptors, "name one, such as \"mean\"")
    }
}

impl<T: Real> Stage<T> for Describe {
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        self.check()?;
        let blocks =
            |&descriptor| if descriptor == Descriptor::Modulation { self.modulation_octaves } else { 1 };
        let (rows, copies) = (clips.rows(), self.descriptors.iter().map(blocks).sum());
        let mut axes = clips.axes().stacked(copies, 1);
        axes.hop_seconds = axes.hop_seconds.max(self.slice_seconds.unwrap_or(0.0));
        let slice_frames =
            self.slice_seconds.map_or(f64::INFINITY, |_| axes.hop_seconds / clips.axes().hop_seconds);
        clips.map(axes, |index| {
            let spans = slice_spans(clips.span(index).len(), slice_frames);
            let slices = spans.len();
            check::size(rows * copies, slices)?;
            let mut values = Vec::with_capacity(rows * copies * slices);
            for slice in spans {
                self.describe(
                    &clips.clip_slice(index)[slice.start * rows..slice.end * rows],
                    rows,
                    &mut values,
                );
            }
            Ok(DMatrix::from_vec(rows * copies, slices, values))
        })
    }

    /// Every descriptor but the mean grows with a band's swings, as its deviation does.
    fn locate(&self, clip: &Clips<T>, output: &Clips<T>, evidence: &DMatrix<T>) -> Option<DMatrix<T>> {
        let like = |descriptor: &Descriptor| match descriptor {
            Descriptor::Mean => vec![Pooling::Mean],
            Descriptor::Modulation => vec![Pooling::Deviation; self.modulation_octaves],
            Descriptor::Deviation | Descriptor::Flux => vec![Pooling::Deviation],
        };
        let (pool, rows) =
            (Pool::default().pooling(self.descriptors.iter().flat_map(like).collect()), clip.rows());
        let slices = slice_spans(clip.columns(), clip.columns() as f64 / output.columns() as f64);
        let columns = output
            .as_slice()
            .chunks_exact(output.rows())
            .zip(evidence.as_slice().chunks_exact(output.rows()));
        let mut located = Vec::with_capacity(clip.as_slice().len());
        for (slice, (features, evidence)) in slices.zip(columns) {
            let frames = &clip.as_slice()[slice.start * rows..slice.end * rows];
            located.extend_from_slice(pool.locate_in(frames, rows, features, evidence).as_slice());
        }
        Some(DMatrix::from_vec(rows, clip.columns(), located))
    }
}

impl Describe {
    fn describe<T: Real>(&self, slice: &[T], rows: usize, out: &mut Vec<T>) {
        for descriptor in &self.descriptors {
            match descriptor {
                Descriptor::Mean => out.extend(mean(slice, rows)),
                Descriptor::Deviation => {
                    let means = mean(slice, rows);
                    let pairs = slice.chunks_exact(rows).map(|frame| (frame, &means[..]));
                    out.extend(average(pairs, rows, |a, b| (a - b).powi(2)).into_iter().map(T::sqrt));
                }
                Descriptor::Flux => out.extend(flux(slice, rows)),
                Descriptor::Modulation => {
                    let mut frames = slice.to_vec();
                    for _ in 0..self.modulation_octaves {
                        out.extend(flux(&frames, rows));
                        if frames.len() >= 4 * rows {
                            frames = halved(&frames, rows);
                        }
                    }
                }
            }
        }
    }
}

/// For each row, the mean of `term` over pairs of frames, or zero if there is no pair.
fn average<'a, T: Real>(
    pairs: impl ExactSizeIterator<Item = (&'a [T], &'a [T])>,
    rows: usize,
    term: impl Fn(f64, f64) -> f64,
) -> Vec<T> {
    let (mut sums, count) = (vec![0.0; rows], pairs.len().max(1) as f64);
    vectorized!(|| {
        for (first, second) in pairs {
            for ((sum, a), b) in sums.iter_mut().zip(first).zip(second) {
                *sum += term(a.as_f64(), b.as_f64());
            }
        }
    });
    sums.into_iter().map(|sum| T::of(sum / count)).collect()
}

fn mean<T: Real>(frames: &[T], rows: usize) -> Vec<T> {
    average(frames.chunks_exact(rows).map(|frame| (frame, frame)), rows, |value, _| value)
}

fn flux<T: Real>(frames: &[T], rows: usize) -> Vec<T> {
    average(frames.chunks_exact(rows).zip(frames[rows..].chunks_exact(rows)), rows, |a, b| (a - b).abs())
}

/// The means of frames two by two. An odd last frame is left out.
fn halved<T: Real>(frames: &[T], rows: usize) -> Vec<T> {
    let mut means = Vec::with_capacity(frames.len() / 2);
    for pair in frames.chunks_exact(2 * rows) {
        means.extend(pair.iter().zip(&pair[rows..]).map(|(&a, &b)| T::of(0.5) * (a + b)));
    }
    means
}
