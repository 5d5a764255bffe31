//! Cepstral coefficients and their differences over time.

use super::compress::decibels;
use sonodict_core::{Axes, Clips, DMatrix, Error, Real, Result, Settings, Stage, check};
use std::f64::consts::PI;

sonodict_core::parameters! {
    optional_serde;
    /// Cepstral coefficients: the orthonormal DCT-II of each frame's bands in decibels, then their first
    /// and second differences over time.
    ///
    /// It takes magnitudes from any front end. After [`Mel`](crate::Mel) the result is the MFCC of Davis and
    /// Mermelstein (1980). A difference is the derivative of a polynomial fitted to the frames around;
    /// near the ends of a clip, to its first or last frames.
    pub struct Mfcc {
        /// The number of coefficients, counting the first, which is the frame's level.
        coefficients: usize = 20,
        /// The highest order of difference: 0, 1 or 2.
        differences: usize = 2,
        /// The number of frames on each side that a difference is fitted to, if the clip has them.
        difference_frames: usize = 4,
        /// How far below the clip's largest value its bands are floored.
        floor_db: f64 = 80.0,
    }
}
sonodict_core::saved_as_settings!(Mfcc, "mfcc", optional_serde);

impl Settings for Mfcc {
    fn check(&self) -> Result<()> {
        check::atoms("coefficients", self.coefficients)?;
        check::within("differences", self.differences, 0..=2)?;
        check::within("difference-frames", self.difference_frames, 1..=100)?;
        check::within("floor-db", self.floor_db, 0.0..=300.0)
    }
}

impl<T: Real> Stage<T> for Mfcc {
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        let (bands, count) = (clips.rows(), self.coefficients);
        self.check()?;
        self.check_bands(bands)?;
        check::nonnegative("MFCC", clips.as_slice(), bands)?;
        let cosines = DMatrix::from_fn(count, bands, |order, band| {
            let scale = (if order == 0 { 1.0 } else { 2.0 } / bands as f64).sqrt();
            T::of(scale * (PI * order as f64 * (band as f64 + 0.5) / bands as f64).cos())
        });
        clips.map(Axes::new(clips.axes().hop_seconds), |index| {
            let frames = clips.span(index).len();
            let levels = DMatrix::from_vec(bands, frames, decibels(clips.clip_slice(index), self.floor_db).0);
            let mut out = DMatrix::zeros(count * (1 + self.differences), frames);
            out.rows_mut(0, count).copy_from(&(&cosines * levels));
            (1..=self.differences).for_each(|order| self.differentiate(&mut out, order));
            Ok(out)
        })
    }
}

impl Mfcc {
    fn check_bands(&self, bands: usize) -> Result<()> {
        if self.coefficients > bands {
            let problem = format!("{} coefficients are more than the {bands} bands", self.coefficients);
            return Err(Error::setting("coefficients", problem, format!("choose at most {bands}")));
        }
        check::size(self.coefficients, bands)
    }

    /// Fills block number `order` of the rows of `out` from block 0.
    fn differentiate<T: Real>(&self, out: &mut DMatrix<T>, order: usize) {
        let ((rows, frames), count) = (out.shape(), self.coefficients);
        let half = self.difference_frames.min((frames - 1) / 2);
        if half == 0 {
            return;
        }
        // The highest coefficient of a fit is the projection on the orthogonal polynomial of its degree.
        let offsets = (0..=2 * half).map(|tap| tap as f64 - half as f64);
        let mean_square = (half * (half + 1)) as f64 / 3.0;
        let polynomial = offsets.map(|x| if order == 1 { x } else { x * x - mean_square });
        let scale = order as f64 / polynomial.clone().map(|value| value * value).sum::<f64>();
        let weights: Vec<T> = polynomial.map(|value| T::of(scale * value)).collect();

        let (values, mut sums) = (out.as_mut_slice(), vec![T::zero(); count]);
        for frame in 0..frames {
            let first = frame.clamp(half, frames - 1 - half) - half;
            sums.fill(T::zero());
            for (column, &weight) in values[first * rows..].chunks_exact(rows).zip(&weights) {
                sums.iter_mut().zip(column).for_each(|(sum, &value)| *sum += weight * value);
            }
            values[frame * rows + order * count..][..count].copy_from_slice(&sums);
        }
    }
}
