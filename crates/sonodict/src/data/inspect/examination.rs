//! The form, length and fingerprint of one clip.

use crate::data::confounds::Properties;
use sonodict_core::{Context, Result};
use sonodict_io::npy;
use sonodict_model::Reader;
use std::path::Path;

pub(super) enum Form {
    Array {
        bands: usize,
    },
    #[cfg(feature = "audio")]
    Audio {
        rate_hz: u32,
        channels: usize,
    },
}

pub(super) struct Examination {
    pub(super) form: Form,
    pub(super) seconds: f64,
    /// Zero for an array.
    bandwidth_hz: f64,
    /// The hash of the decoded values, which tags and lossless conversion do not change. Silence has none.
    pub(super) content: Option<blake3::Hash>,
    pub(super) warnings: Vec<String>,
}

#[derive(Default)]
struct Fingerprint {
    hasher: blake3::Hasher,
    sounds: bool,
}

impl Fingerprint {
    fn add(&mut self, values: &[f32]) {
        self.hasher.update(bytemuck::cast_slice(values));
        self.sounds = self.sounds || values.iter().any(|&value| value != 0.0);
    }

    fn finish(&self) -> Option<blake3::Hash> {
        self.sounds.then(|| self.hasher.finalize())
    }
}

impl Examination {
    pub(super) fn properties(&self) -> Properties {
        let unknown =
            Properties { seconds: self.seconds, bandwidth_hz: self.bandwidth_hz, ..Properties::default() };
        match self.form {
            Form::Array { .. } => unknown,
            #[cfg(feature = "audio")]
            Form::Audio { rate_hz, channels } => {
                Properties { rate_hz: rate_hz.into(), channels: channels as f64, ..unknown }
            }
        }
    }

    pub(super) fn of(path: &Path, reader: &Reader, ctx: &Context) -> Result<Self> {
        if !npy::is_npy(path) {
            #[cfg(feature = "audio")]
            return Self::of_audio(path, reader.reading().channel, ctx);
        }
        let (clip, mut fingerprint) = (reader.spectrogram(&path.into(), ctx)?, Fingerprint::default());
        fingerprint.add(clip.as_slice());
        Ok(Self {
            form: Form::Array { bands: clip.rows() },
            seconds: clip.columns() as f64 * clip.axes().hop_seconds,
            bandwidth_hz: 0.0,
            content: fingerprint.finish(),
            warnings: Vec::new(),
        })
    }

    #[cfg(feature = "audio")]
    fn of_audio(path: &Path, channel: Option<usize>, ctx: &Context) -> Result<Self> {
        let mut audio = sonodict_io::AudioReader::open(path, channel)?;
        let (mut fingerprint, mut frames) = (Fingerprint::default(), 0u64);
        // Its top five octaves are enough to find where a recording ends.
        let nyquist_hz = f64::from(audio.rate_hz()) / 2.0;
        let top = sonodict_tfr::Cqt::default()
            .fmin_hz(nyquist_hz / 32.0)
            .fmax_hz(nyquist_hz)
            .bands_per_octave(8)
            .hop_seconds(0.05);
        let (mut stream, frequencies_hz) =
            (top.plan::<f32>(audio.rate_hz())?.stream()?, top.axes()?.frequencies_hz.unwrap_or_default());
        let mut powers = vec![0.0; frequencies_hz.len()];
        while let Some(block) = audio.next_block()? {
            for frame in stream.push(block)?.column_iter() {
                powers
                    .iter_mut()
                    .zip(&frame)
                    .for_each(|(power, &magnitude)| *power += f64::from(magnitude).powi(2));
            }
            fingerprint.add(block);
            frames += block.len() as u64;
            ctx.check_cancelled()?;
        }
        Ok(Self {
            form: Form::Audio { rate_hz: audio.rate_hz(), channels: audio.channels() },
            seconds: frames as f64 / f64::from(audio.rate_hz()),
            bandwidth_hz: sonodict_pipeline::safeguards::bandwidth_hz(&powers, &frequencies_hz),
            content: fingerprint.finish(),
            warnings: audio.warnings().to_vec(),
        })
    }
}
