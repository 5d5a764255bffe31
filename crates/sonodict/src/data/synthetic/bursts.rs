//! The second paper's synthetic set, in which the order of two events matters.

use rayon::prelude::*;
use sonodict_core::Random;
use sonodict_core::{Axes, Clips, DMatrix, DMatrixView, Result, Source, Targets, check};
use sonodict_kernels::{gemm, view, view_mut};
use std::borrow::Cow;
use std::f64::consts::TAU;

const RATE_HZ: f64 = 20_000.0;
const SAMPLES: usize = 60_000;
/// The bands, and also the frames, of a spectrogram.
const SIDE: usize = 25;
/// The samples in a window of the Fourier transform.
const WINDOW: usize = 2 * SIDE;

sonodict_core::parameters! {
    /// Two bursts of a tone in uniform noise, as spectrograms of 25 x 25. A clip lasts 3 s at 20 kHz. The
    /// tone is at 2000 or 9000 Hz, and each burst is short (0.25 s) or long (0.9 s), which gives 8 classes.
    /// "Short, long" and "long, short" differ only in order, so pooling over time cannot tell them apart.
    ///
    /// ```
    /// use sonodict::{Source, synthetic::Bursts};
    /// let data = Bursts::default().source(0)?;
    /// assert_eq!((data.len(), data.read(&[7])?.clip(0).shape()), (400, (25, 25)));
    /// # Ok::<(), sonodict::Error>(())
    /// ```
    pub struct Bursts {
        /// The number of clips of each class.
        clips_per_class: usize = 50,
        /// The peak of the noise, relative to that of the tone.
        noise: f64 = 1.0,
        /// The most that a burst comes early or late, up to 0.3 s.
        jitter_seconds: f64 = 0.1,
    }
}

impl Bursts {
    /// The labels. Clip number `index` has label number `index % 8`.
    pub const CLASSES: [&str; 8] = [
        "low short short",
        "low long short",
        "low short long",
        "low long long",
        "high short short",
        "high long short",
        "high short long",
        "high long long",
    ];

    /// The labelled spectrograms. Each is made when it is read, so a set of any size takes little memory.
    pub fn source(&self, seed: u64) -> Result<impl Source<f32> + use<>> {
        check::within("clips-per-class", self.clips_per_class, 1..=1_000_000)?;
        check::within("noise", self.noise, 0.0..=1000.0)?;
        check::within("jitter-seconds", self.jitter_seconds, 0.0..=0.3)?;
        let classes = Self::CLASSES.len();
        let targets =
            Targets::new((0..self.clips_per_class * classes).map(|clip| clip % classes).collect(), classes)?;
        let fourier = DMatrix::from_fn(2 * SIDE, WINDOW, |row, at| {
            let hann = (TAU / 2.0 * (at as f64 + 0.5) / WINDOW as f64).sin().powi(2);
            let phase = TAU * centre_hz(row / 2) * at as f64 / RATE_HZ;
            (hann * if row.is_multiple_of(2) { phase.cos() } else { phase.sin() }) as f32 * 4.0
                / WINDOW as f32
        });
        Ok(Generator { settings: self.clone(), seed, targets, fourier })
    }
}

fn centre_hz(band: usize) -> f64 {
    (band as f64 + 0.5) * RATE_HZ / WINDOW as f64
}

struct Generator {
    settings: Bursts,
    seed: u64,
    targets: Targets,
    /// A windowed cosine and sine for each band, scaled so that a unit tone at its centre reads one.
    fourier: DMatrix<f32>,
}

impl Generator {
    fn samples(&self, index: usize) -> Vec<f32> {
        let mut random = Random::new(self.seed, index as u64);
        let mut within = |peak: f64| peak * (2.0 * random.uniform::<f64>() - 1.0);
        let mut samples: Vec<f32> = (0..SAMPLES).map(|_| within(self.settings.noise) as f32).collect();
        let hz = if index & 4 == 0 { 2000.0 } else { 9000.0 };
        for (burst, middle) in [0.75, 2.25].into_iter().enumerate() {
            let seconds = if index >> burst & 1 == 0 { 0.25 } else { 0.9 };
            let onset = middle - seconds / 2.0 + within(self.settings.jitter_seconds);
            // Both tones repeat every 20 samples.
            let period =
                (0..20).map(|at| (TAU * hz * f64::from(at) / RATE_HZ).sin() as f32).collect::<Vec<_>>();
            let span = samples.iter_mut().skip((onset * RATE_HZ) as usize).take((seconds * RATE_HZ) as usize);
            span.zip(period.iter().cycle()).for_each(|(sample, tone)| *sample += tone);
        }
        samples
    }

    fn spectrogram(&self, index: usize) -> DMatrix<f32> {
        let (samples, windows) = (self.samples(index), SAMPLES / WINDOW);
        let mut parts = DMatrix::zeros(2 * SIDE, windows);
        gemm(
            view_mut(&mut parts),
            view(&self.fourier),
            view(&DMatrixView::from_slice(&samples, WINDOW, windows)),
        );
        let each = windows / SIDE;
        DMatrix::from_fn(SIDE, SIDE, |band, frame| {
            let pairs = parts.view((2 * band, frame * each), (2, each));
            pairs.column_iter().map(|pair| (pair[0] * pair[0] + pair[1] * pair[1]).sqrt()).sum::<f32>()
                / each as f32
        })
    }
}

impl Source<f32> for Generator {
    fn len(&self) -> usize {
        self.targets.labels().len()
    }

    fn read(&self, indices: &[usize]) -> Result<Cow<'_, Clips>> {
        self.targets.select(indices)?;
        let spectrograms: Vec<_> = indices.par_iter().map(|&index| self.spectrogram(index)).collect();
        let axes = Axes::new(SAMPLES as f64 / RATE_HZ / SIDE as f64);
        Clips::from_matrices(&spectrograms, axes.with_frequencies_hz((0..SIDE).map(centre_hz).collect()))
            .map(Cow::Owned)
    }

    fn targets(&self) -> Option<&Targets> {
        Some(&self.targets)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classes_differ_in_the_band_and_in_the_length_of_each_burst() {
        let source = Bursts::default().clips_per_class(1).noise(0.0).source(3).unwrap();
        let clips = source.read_all().unwrap();
        for (index, name) in Bursts::CLASSES.iter().enumerate() {
            let clip = clips.clip(index);
            let band = clip.column_sum().imax();
            let hz = clips.axes().frequencies_hz.as_ref().unwrap()[band];
            let length = |first| if clip.view((band, first), (1, 12)).sum() > 4.0 { "long" } else { "short" };
            let pitch = [("low", 2000.0), ("high", 9000.0)]
                .iter()
                .find(|tone| (tone.1 - hz).abs() <= 200.0)
                .unwrap()
                .0;
            assert_eq!(format!("{pitch} {} {}", length(0), length(13)), *name);
        }
        assert!(source.read(&[8]).is_err());
    }
}
