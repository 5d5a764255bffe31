//! Compression of magnitudes.

use sonodict_core::{Clips, DMatrix, Real, Result, Settings, Stage, check};
use sonodict_kernels::{peak, vectorized};

/// The curve that [`Compress`] applies to a magnitude `x`.
///
/// ```
/// # use sonodict_tfr::{Compress, Compression, DMatrix, Stage};
/// let cube_root = Compress::default().compression(Compression::Root).exponent(1.0 / 3.0);
/// assert!((cube_root.transform_matrix(DMatrix::from_element(1, 1, 8.0f32).as_view())?[0] - 2.0).abs() < 1e-5);
/// # Ok::<(), sonodict_tfr::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Compression {
    /// `x` itself.
    None,
    /// `x^exponent`.
    Root,
    /// `ln(x + floor)`, which keeps the clip's level and can be negative.
    Log,
    /// `ln(1 + x / floor)`, which ignores the clip's level and is never negative.
    LogAboveFloor,
    /// Per-channel energy normalisation (Wang and others, 2017), which is never negative:
    /// `(x / (floor + m)^pcen_gain + pcen_bias)^exponent - pcen_bias^exponent`, where `m` is the band's
    /// running mean, which starts at its mean over the first `pcen_seconds`.
    Pcen,
}

sonodict_core::parameters! {
    optional_serde;
    /// Compresses the range of magnitudes, value by value.
    ///
    /// The floor lies `floor_db` below the clip's largest value, so quiet clips are treated like loud ones.
    /// A clip of digital silence has the floor of a clip whose largest value is one.
    ///
    /// ```
    /// # use sonodict_tfr::{Compress, DMatrix, Stage};
    /// assert_eq!(Compress::default().transform_matrix(DMatrix::from_element(1, 1, 9.0f32).as_view())?[0], 3.0);
    /// # Ok::<(), sonodict_tfr::Error>(())
    /// ```
    pub struct Compress {
        /// The curve.
        compression: Compression = Compression::Root,
        /// The power that the root and PCEN raise to.
        exponent: f64 = 0.5,
        /// How far below the clip's largest value the floor of the logarithms and of PCEN lies.
        floor_db: f64 = 100.0,
        /// The time constant of PCEN's running mean.
        pcen_seconds: f64 = 0.4,
        /// How fully PCEN divides by the running mean, from 0 to 1.
        pcen_gain: f64 = 0.98,
        /// What PCEN adds before the power.
        pcen_bias: f64 = 2.0,
    }
}
sonodict_core::saved_as_settings!(Compress, "compress", optional_serde);

impl Settings for Compress {
    fn check(&self) -> Result<()> {
        check::within("exponent", self.exponent, 0.01..=1.0)?;
        check::within("floor-db", self.floor_db, 0.0..=300.0)?;
        check::positive("pcen-seconds", self.pcen_seconds)?;
        check::within("pcen-gain", self.pcen_gain, 0.0..=1.0)?;
        check::within("pcen-bias", self.pcen_bias, 0.0..=1e6)
    }
}

impl<T: Real> Stage<T> for Compress {
    fn transform(&self, clips: &Clips<T>) -> Result<Clips<T>> {
        self.check()?;
        if self.compression == Compression::None {
            return Ok(clips.clone());
        }
        check::nonnegative("compression", clips.as_slice(), clips.rows())?;
        clips.map(clips.axes().clone(), |index| {
            let mut values = clips.clip_slice(index).to_vec();
            vectorized!(|| self.compress(&mut values, clips.rows(), clips.axes().hop_seconds));
            Ok(DMatrix::from_vec(clips.rows(), clips.span(index).len(), values))
        })
    }

    fn receptive_field(&self) -> Option<usize> {
        (self.compression != Compression::Pcen).then_some(1)
    }
}

impl Compress {
    #[inline(always)]
    fn compress<T: Real>(&self, values: &mut [T], rows: usize, hop_seconds: f64) {
        let exponent = T::of(self.exponent);
        match self.compression {
            Compression::None => {}
            Compression::Root if self.exponent == 0.5 => apply(values, T::sqrt),
            Compression::Root => apply(
                values,
                #[inline(always)]
                |x| power(x, exponent),
            ),
            Compression::Log => {
                let floor = floor(values, self.floor_db);
                apply(
                    values,
                    #[inline(always)]
                    |x| (x + floor).ln_fast(),
                );
            }
            Compression::LogAboveFloor => {
                let scale = floor(values, self.floor_db).recip();
                apply(
                    values,
                    #[inline(always)]
                    |x| (T::one() + x * scale).ln_fast(),
                );
            }
            Compression::Pcen => self.normalise_energy(values, rows, self.pcen_seconds / hop_seconds),
        }
    }

    /// PCEN with a time constant of `frames`.
    #[inline(always)]
    fn normalise_energy<T: Real>(&self, values: &mut [T], rows: usize, frames: f64) {
        let [gain, bias, exponent] = [self.pcen_gain, self.pcen_bias, self.exponent].map(T::of);
        let (floor, rest) = (floor(values, self.floor_db), power(bias, exponent));
        let rate = T::of(-(-frames.recip()).exp_m1());
        let opening = (frames.ceil() as usize).clamp(1, values.len() / rows);
        // The mean includes the floor, so that it never decays into denormal numbers.
        let mut means = vec![floor; rows];
        for column in values.chunks_exact(rows).take(opening) {
            means.iter_mut().zip(column).for_each(|(mean, &x)| *mean += x / T::of(opening as f64));
        }
        for column in values.chunks_exact_mut(rows) {
            for (x, mean) in column.iter_mut().zip(&mut means) {
                *mean = (*mean + rate * (*x + floor - *mean)).max(floor);
                *x = (power(*x * power(*mean, -gain) + bias, exponent) - rest).max(T::zero());
            }
        }
    }
}

/// Magnitudes in decibels, raised to a floor `floor_db` below the largest; and that floor in decibels.
pub(super) fn decibels<T: Real>(magnitudes: &[T], floor_db: f64) -> (Vec<T>, T) {
    let (mut values, scale) = (magnitudes.to_vec(), T::of(20.0 / std::f64::consts::LN_10));
    vectorized!(|| {
        let floor = floor(magnitudes, floor_db);
        apply(
            &mut values,
            #[inline(always)]
            |x| scale * x.max(floor).ln_fast(),
        );
        (values, scale * floor.ln_fast())
    })
}

/// The level `floor_db` below the largest of `values`, or below one if all are zero. It is a normal number.
#[inline(always)]
fn floor<T: Real>(values: &[T], floor_db: f64) -> T {
    let peak = peak(values);
    let peak = if peak > T::zero() { peak } else { T::one() };
    (peak * T::of(10f64.powf(-floor_db / 20.0))).max(T::min_positive_value())
}

#[inline(always)]
fn apply<T: Real>(values: &mut [T], curve: impl Fn(T) -> T) {
    for value in values {
        *value = curve(*value);
    }
}

#[inline(always)]
fn power<T: Real>(x: T, exponent: T) -> T {
    let raised = (exponent * x.max(T::min_positive_value()).ln_fast()).exp_fast();
    if x > T::zero() { raised } else { T::zero() }
}
