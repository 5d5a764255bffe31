//! The constant-Q transform as a nonstationary Gabor frame, which has an exact inverse.

use crate::audio::{check_length, check_rate, check_samples, check_synthesised};
use crate::fourier::{ComplexFourier, RealFourier, complex_fourier, fast_length};
use realfft::num_complex::Complex;
use rustfft::FftDirection;
use sonodict_core::{Axes, DMatrix, DMatrixView, Error, Real, Result, check};
use std::f64::consts::FRAC_PI_2;

/// The most samples in a clip and the silence after it: 25 minutes at 44.1 kHz.
const MOST_SAMPLES: usize = 1 << 26;
/// Bands that are moved into or out of a spectrogram together, so that they share its cache lines.
const GROUP: usize = 8;

sonodict_core::parameters! {
    optional_serde;
    /// A constant-Q transform with complex values and an exact inverse, for whole clips.
    ///
    /// It is the nonstationary Gabor transform of Velasco, Holighaus, Dörfler and Grill (2011). The spectrum of the
    /// whole clip is cut into bands by Hann windows that reach to the neighbouring centres, and each band goes back
    /// to time. The inverse applies the dual windows, and so gives the signal whose transform is nearest.
    ///
    /// Row `k + 1` lies at `fmin 2^(k / b)`, for `b` bands an octave, as far as half the sample rate. The first row
    /// holds all that is below `fmin`, and the last what is left at the top, so nothing is lost. A unit cosine reads
    /// 0.5 in its band. All bands have the frames that the widest needs, which makes about
    /// `0.7 rate / b` a second, and the cost is one Fourier transform of that length for each band.
    ///
    /// ```
    /// use sonodict_tfr::InvertibleCqt;
    ///
    /// let tone = |hz: f64| (0..8000).map(move |n| (std::f64::consts::TAU * hz * f64::from(n) / 8000.0).sin());
    /// let third: Vec<f64> = tone(440.0).zip(tone(554.4)).map(|(a, c_sharp)| a + c_sharp).collect();
    /// let plan = InvertibleCqt::default().fmin_hz(110.0).plan(8000, third.len())?;
    /// let mut spectrogram = plan.transform(&third)?;
    /// // The A is in row 25, two octaves up, and the C sharp in row 29.
    /// spectrogram.rows_range_mut(28..).fill(0.0.into());
    /// let a_alone = plan.inverse(spectrogram.as_view())?;
    /// assert!(a_alone.iter().zip(tone(440.0)).skip(2000).take(4000).all(|(a, b)| (a - b).abs() < 0.01));
    /// # Ok::<(), sonodict_tfr::Error>(())
    /// ```
    pub struct InvertibleCqt {
        /// The frequency of the lowest constant-Q band. Its key is `fmin`.
        #[serde(rename = "fmin")]
        fmin_hz: f64 = 27.5,
        /// The number of bands in an octave.
        bands_per_octave: usize = 12,
        /// What is added to each side of every band. Above zero the Q is variable: low bands are wider, and so
        /// shorter in time. Its key is `bandwidth-offset`.
        #[serde(rename = "bandwidth-offset")]
        bandwidth_offset_hz: f64 = 0.0,
    }
}

impl InvertibleCqt {
    /// Prepares the transform of clips of `length` samples at `rate_hz`.
    pub fn plan<T: Real>(&self, rate_hz: u32, length: usize) -> Result<InvertibleCqtPlan<T>> {
        let rate = check_rate(rate_hz)?;
        check_length(length as u64)?;
        check::within("fmin", self.fmin_hz, 0.1..=rate / 4.0)?;
        check::within("bands-per-octave", self.bands_per_octave, 1..=120)?;
        check::within("bandwidth-offset", self.bandwidth_offset_hz, 0.0..=1000.0)?;
        let step = (self.bands_per_octave as f64).recip().exp2();
        let below = |hz: f64| hz - hz / step + self.bandwidth_offset_hz;
        let above = |hz: f64| hz * step - hz + self.bandwidth_offset_hz;

        // The transform is circular. Silence as long as the lowest band rings keeps the end from the start.
        let padded = length.saturating_add((2.0 * rate / below(self.fmin_hz)) as usize);
        if padded > MOST_SAMPLES {
            let problem = format!(
                "the clip and the ringing of its lowest band take {padded} samples, over {MOST_SAMPLES}"
            );
            return Err(Error::shape(problem, "cut the clip into parts, or raise `fmin`"));
        }
        let points = fast_length(padded);

        let pitched =
            (0..).map(|band| self.fmin_hz * (f64::from(band) / self.bands_per_octave as f64).exp2());
        let pitched = pitched.take_while(|&hz| hz < rate / 2.0);
        let centres_hz = Vec::from_iter([0.0].into_iter().chain(pitched).chain([rate / 2.0]));
        let band = |&hz: &f64| {
            let in_bins = |edges: [f64; 4]| edges.map(|edge| edge * points as f64 / rate);
            let flat_to = if hz == 0.0 { self.fmin_hz / step } else { hz };
            Band::new(in_bins([hz - below(hz), hz, flat_to, flat_to + above(flat_to)]), points / 2)
        };
        let bands: Vec<Band<T>> = centres_hz.iter().map(band).collect();
        let frames = fast_length(bands.iter().map(|band| band.window.len()).max().unwrap_or(1));
        check::size(2 * bands.len(), frames)?;

        let mut powers = vec![0.0; points / 2 + 1];
        for band in &bands {
            powers[band.first..].iter_mut().zip(&band.window).for_each(|(sum, w)| *sum += w.as_f64().powi(2));
        }
        Ok(InvertibleCqtPlan {
            length,
            axes: Axes::new(points as f64 / frames as f64 / rate).with_frequencies_hz(centres_hz),
            bands,
            frames,
            dual_scales: powers.iter().map(|power| T::of((power * frames as f64).recip())).collect(),
            whole: RealFourier::new(points),
            to_time: complex_fourier(frames, FftDirection::Inverse),
            to_bins: complex_fourier(frames, FftDirection::Forward),
        })
    }
}

/// A window on the clip's spectrum, from the bin `first` on.
struct Band<T> {
    first: usize,
    window: Vec<T>,
}

impl<T: Real> Band<T> {
    /// It rises from bin `start` to `flat_from`, and falls from `flat_to` to `end`. There is no bin past `last`.
    fn new([start, flat_from, flat_to, end]: [f64; 4], last: usize) -> Self {
        let weight = |bin: usize| {
            let outside = match bin as f64 {
                bin if bin < flat_from => (flat_from - bin) / (flat_from - start),
                bin => (bin - flat_to).max(0.0) / (end - flat_to),
            };
            T::of((FRAC_PI_2 * outside).cos().powi(2))
        };
        let first = start.ceil() as usize;
        Self { first, window: (first..=last.min(end as usize)).map(weight).collect() }
    }

    /// Where each of its bins lies in a spectrum of so many `frames`. Folding keeps the phase of the signal.
    fn folded(&self, frames: usize) -> impl Iterator<Item = usize> {
        (self.first % frames..frames).chain(0..frames)
    }
}

/// An [`InvertibleCqt`] for one sample rate and length. Its matrices are bands x frames, lowest band first.
///
/// Frame `t` lies `t` hops into the clip. The frames go on past its end, for as long as the lowest band rings: those
/// hold what rings after the clip's end, and the very last what rings before its start.
pub struct InvertibleCqtPlan<T: Real = f32> {
    length: usize,
    axes: Axes,
    bands: Vec<Band<T>>,
    frames: usize,
    /// For each bin, what turns a band's window into its dual, with the scale of the transforms.
    dual_scales: Vec<T>,
    whole: RealFourier<T>,
    to_time: ComplexFourier<T>,
    to_bins: ComplexFourier<T>,
}

impl<T: Real> std::fmt::Debug for InvertibleCqtPlan<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("InvertibleCqtPlan")
            .field("length", &self.length)
            .field("bands", &self.bands.len())
            .field("frames", &self.frames)
            .finish_non_exhaustive()
    }
}

impl<T: Real> InvertibleCqtPlan<T> {
    /// The hop and the bands' frequencies, from 0 Hz to half the sample rate.
    pub fn axes(&self) -> &Axes {
        &self.axes
    }

    /// The complex spectrogram of a clip of the planned length.
    pub fn transform(&self, samples: &[T]) -> Result<DMatrix<Complex<T>>> {
        if samples.len() != self.length {
            let problem =
                format!("the clip has {} samples, and the plan is for {}", samples.len(), self.length);
            return Err(Error::shape(problem, "plan for its length, or pad it with zeros"));
        }
        check_samples(samples, T::one(), 0)?;
        let scale = T::of((self.whole.points() as f64).recip());
        let mut signal = Vec::from_iter(samples.iter().map(|&sample| sample * scale));
        signal.resize(self.whole.points(), T::zero());
        let mut spectrum = zeros(self.whole.bins());
        self.whole.forward(&mut signal, &mut spectrum, &mut zeros(self.whole.scratch_len()));

        let (rows, frames) = (self.bands.len(), self.frames);
        let mut values = zeros(rows * frames);
        for (group, bands) in self.bands.chunks(GROUP).enumerate() {
            let mut signals = zeros(bands.len() * frames);
            for (band, signal) in bands.iter().zip(signals.chunks_exact_mut(frames)) {
                for ((&weight, bin), at) in
                    band.window.iter().zip(&spectrum[band.first..]).zip(band.folded(frames))
                {
                    signal[at] = bin.scale(weight);
                }
            }
            (self.to_time)(&mut signals);
            for (frame, column) in values.chunks_exact_mut(rows).enumerate() {
                let own = column[group * GROUP..].iter_mut().zip(signals.chunks_exact(frames));
                own.for_each(|(value, signal)| *value = signal[frame]);
            }
        }
        Ok(DMatrix::from_vec(rows, frames, values))
    }

    /// The clip whose transform is nearest to `spectrogram`.
    pub fn inverse(&self, spectrogram: DMatrixView<'_, Complex<T>>) -> Result<Vec<T>> {
        let ((rows, columns), frames) = (spectrogram.shape(), self.frames);
        if (rows, columns) != (self.bands.len(), frames) {
            let problem =
                format!("the spectrogram is {rows} x {columns}, not {} x {frames}", self.bands.len());
            return Err(Error::shape(problem, "make it with this plan"));
        }
        let mut spectrum = zeros(self.whole.bins());
        for (group, bands) in self.bands.chunks(GROUP).enumerate() {
            let mut signals = zeros(bands.len() * frames);
            for (frame, column) in spectrogram.column_iter().enumerate() {
                let own = column.as_slice()[group * GROUP..].iter().zip(signals.chunks_exact_mut(frames));
                own.for_each(|(&value, signal)| signal[frame] = value);
            }
            (self.to_bins)(&mut signals);
            for (band, bins) in bands.iter().zip(signals.chunks_exact(frames)) {
                for ((&weight, sum), at) in
                    band.window.iter().zip(&mut spectrum[band.first..]).zip(band.folded(frames))
                {
                    *sum += bins[at].scale(weight);
                }
            }
        }
        spectrum.iter_mut().zip(&self.dual_scales).for_each(|(bin, &scale)| *bin = bin.scale(scale));
        let mut samples = vec![T::zero(); self.whole.points()];
        self.whole.inverse(&mut spectrum, &mut samples, &mut zeros(self.whole.scratch_len()));
        samples.truncate(self.length);
        check_synthesised(&samples).map(|()| samples)
    }
}

fn zeros<T: Real>(count: usize) -> Vec<Complex<T>> {
    vec![Complex::default(); count]
}

#[cfg(test)]
mod tests {
    use super::*;
    use sonodict_kernels::Random;
    use std::f64::consts::TAU;

    fn round_trip_db<T: Real>(cqt: &InvertibleCqt, rate_hz: u32, length: usize, random: &mut Random) -> f64 {
        let samples: Vec<T> = (0..length).map(|_| random.normal()).collect();
        let plan = cqt.plan(rate_hz, length).unwrap();
        let again = plan.inverse(plan.transform(&samples).unwrap().as_view()).unwrap();
        assert_eq!(again.len(), length);
        let error: f64 = samples.iter().zip(again).map(|(&a, b)| (a - b).as_f64().powi(2)).sum();
        10.0 * (samples.iter().map(|sample| sample.as_f64().powi(2)).sum::<f64>() / error).log10()
    }

    #[test]
    fn a_round_trip_is_exact_to_rounding_for_any_settings() {
        let mut random = Random::new(0, 0);
        for _ in 0..24 {
            let cqt = InvertibleCqt::default()
                .fmin_hz(30.0 * 60f64.powf(random.uniform()))
                .bands_per_octave(1 + random.below(30))
                .bandwidth_offset_hz([0.0, 20.0, 1000.0][random.below(3)]);
            let (rate_hz, length) = ([8000, 11_025][random.below(2)], [1, 2, 777, 5000][random.below(4)]);
            let double = round_trip_db::<f64>(&cqt, rate_hz, length, &mut random);
            let single = round_trip_db::<f32>(&cqt, rate_hz, length, &mut random);
            assert!(double > 250.0 && single > 100.0, "{cqt:?}: {double} and {single} dB");
        }
    }

    #[test]
    fn a_band_is_the_plain_sum_over_the_windowed_spectrum() {
        let mut random = Random::new(1, 0);
        let samples: Vec<f64> = (0..200).map(|_| random.normal()).collect();
        let plan = InvertibleCqt::default().fmin_hz(100.0).bands_per_octave(1).plan(1000, 200).unwrap();
        let (found, hop) = (plan.transform(&samples).unwrap(), plan.axes().hop_seconds);
        assert_eq!(plan.axes().frequencies_hz, Some(vec![0.0, 100.0, 200.0, 400.0, 500.0]));
        let period = hop * found.ncols() as f64;
        for frame in 0..found.ncols() {
            let term = |bin: usize| {
                let hz = bin as f64 / period;
                let outside = if hz < 200.0 { (200.0 - hz) / 100.0 } else { (hz - 200.0) / 200.0 };
                let turned = |(n, sample): (usize, &f64)| {
                    Complex::cis(TAU * hz * (frame as f64 * hop - n as f64 / 1e3)) * sample
                };
                samples.iter().enumerate().map(turned).sum::<Complex<f64>>()
                    * (FRAC_PI_2 * outside.min(1.0)).cos().powi(2)
            };
            let expected = (0..(500.0 * period) as usize).map(term).sum::<Complex<f64>>() / (1000.0 * period);
            assert!((found[(2, frame)] - expected).norm() < 1e-10, "frame {frame}");
        }
    }

    #[test]
    fn a_unit_cosine_reads_one_half_with_its_own_phase() {
        let phase = |seconds: f64| TAU * 440.0 * seconds + 1.0;
        let tone = Vec::from_iter((0..16_000).map(|n| phase(f64::from(n) / 8000.0).cos()));
        let plan = InvertibleCqt::default().fmin_hz(55.0).plan(8000, tone.len()).unwrap();
        let frame = plan.axes().frames(1.0);
        let expected = Complex::cis(phase(frame as f64 * plan.axes().hop_seconds)) * 0.5;
        assert!((plan.transform(&tone).unwrap()[(37, frame)] - expected).norm() < 1e-3);
    }

    #[test]
    fn the_end_of_a_clip_does_not_ring_into_its_start() {
        let click = Vec::from_iter((0..8192).map(|n| f64::from(n == 8191)));
        let plan = InvertibleCqt::default().fmin_hz(55.0).plan(8000, click.len()).unwrap();
        let lowest = plan.transform(&click).unwrap().row(1).map(|value| value.norm());
        assert!(lowest[0] < 0.01 * lowest.max());
    }

    #[test]
    fn bad_settings_shapes_and_values_are_refused_by_name() {
        let (cqt, plan) = (InvertibleCqt::default(), InvertibleCqt::default().plan::<f32>(8000, 2).unwrap());
        let not_finite = plan.transform(&[1.0, 0.0]).unwrap().map(|value| value * f32::NAN);
        let refusals = [
            (cqt.clone().fmin_hz(3000.0).plan::<f32>(8000, 2).err(), "fmin"),
            (cqt.clone().bandwidth_offset_hz(f64::NAN).plan::<f32>(8000, 2).err(), "bandwidth-offset"),
            (cqt.plan::<f32>(8000, 0).err(), "no samples"),
            (cqt.plan::<f32>(8000, usize::MAX).err(), "cut the clip"),
            (plan.transform(&[0.0; 3]).err(), "3 samples"),
            (plan.transform(&[0.0, f32::NAN]).err(), "sample 1"),
            (plan.inverse(not_finite.columns(0, 4)).err(), "x 4"),
            (plan.inverse(not_finite.as_view()).err(), "not finite"),
        ];
        for (error, name) in refusals {
            assert!(error.is_some_and(|error| error.to_string().contains(name)), "{name}");
        }
    }
}
