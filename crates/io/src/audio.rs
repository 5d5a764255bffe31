//! A whole recording in memory, and its WAV file.

use crate::atomic::write_atomically;
use hound::{SampleFormat, WavSpec, WavWriter};
use sonodict_audio::AudioReader;
use sonodict_core::{Error, Result, check, limits};
use std::io::{Cursor, Read, Seek, SeekFrom};
use std::path::Path;

/// The last chunk of each file. It names the software, which tells our output from a recording.
const SIGNATURE: &[u8] = b"LIST\x16\0\0\0INFOISFT\x0a\0\0\0sonodict\0\0";
/// A WAV file counts its bytes in 32 bits.
const MOST_SAMPLES: usize = (1 << 30) - 64;
/// For floats hound writes the extensible header, with the first speaker, front left, for the first channel.
const CHANNEL_MASK: usize = 40;
const FRONT_CENTRE: u8 = 4;

/// A whole recording in memory. [`AudioReader`] lists the formats.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Audio {
    /// Mono samples, with full scale at 1.
    pub samples: Vec<f32>,
    /// Samples a second.
    pub rate_hz: u32,
    /// What [`AudioReader::warnings`] gave.
    pub warnings: Vec<String>,
}

impl Audio {
    /// Reads a file. `channel` picks one channel, counted from 0; without it a [`Mixer`](crate::Mixer) combines all.
    pub fn read(path: impl AsRef<Path>, channel: Option<usize>) -> Result<Self> {
        let path = path.as_ref();
        let mut reader = AudioReader::open(path, channel)?;
        // The stated length is trusted only as far as a file of this size is likely to reach.
        let plausible = path.metadata().map_or(0, |file| file.len().saturating_mul(16)).min(1 << 26);
        let mut samples = Vec::with_capacity(reader.stated_frames().unwrap_or(0).min(plausible) as usize);
        while let Some(block) = reader.next_block()? {
            if (samples.len() + block.len()) as u64 > limits::ARRAY_VALUES {
                let problem = format!("it is over the limit of {} samples in memory", limits::ARRAY_VALUES);
                return Err(Error::file(path, problem, "read it in blocks with `AudioReader`"));
            }
            samples.extend_from_slice(block);
        }
        Ok(Self { samples, rate_hz: reader.rate_hz(), warnings: reader.warnings().to_vec() })
    }

    /// Mono `samples`, with full scale at 1.
    pub fn new(samples: Vec<f32>, rate_hz: u32) -> Self {
        Self { samples, rate_hz, warnings: Vec::new() }
    }

    /// Writes a WAV file of 32-bit floats, which neither round nor clip. It appears whole or not at all.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("click.wav");
    /// let audio = sonodict_io::Audio::new(vec![0.0, 1.5, -0.25], 8000);
    /// audio.write(&path)?;
    /// assert_eq!(sonodict_io::Audio::read(&path, None)?, audio);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        let bytes = self.wav(SampleFormat::Float).map_err(|error| error.in_file(path.as_ref()))?;
        write_atomically(path, |file| file.write_all(&bytes))
    }

    /// The bytes of a WAV file of 16-bit integers, which every browser plays.
    pub fn to_wav_16_bit(&self) -> Result<Vec<u8>> {
        self.wav(SampleFormat::Int)
    }

    /// Whether [`write`](Self::write) made the file at `path`.
    pub fn was_written_by_sonodict(path: &Path) -> bool {
        let mut end = [0; SIGNATURE.len()];
        let read = std::fs::File::open(path).and_then(|mut file| {
            file.seek(SeekFrom::End(-(end.len() as i64))).and(file.read_exact(&mut end))
        });
        read.is_ok() && end == SIGNATURE
    }

    fn wav(&self, sample_format: SampleFormat) -> Result<Vec<u8>> {
        check::finite(&self.samples, 1)?;
        let (lowest, highest) = (limits::LOWEST_RATE_HZ, limits::HIGHEST_RATE_HZ);
        if !(lowest..=highest).contains(&self.rate_hz) {
            return Err(Error::data(
                format!("its rate is {} Hz", self.rate_hz),
                format!("give {lowest} to {highest} Hz"),
            ));
        }
        if !(1..=MOST_SAMPLES).contains(&self.samples.len()) {
            let problem = format!("a WAV file cannot hold {} samples", self.samples.len());
            return Err(Error::shape(problem, format!("give from 1 to {MOST_SAMPLES}")));
        }
        let bits_per_sample = if sample_format == SampleFormat::Float { 32 } else { 16 };
        let spec = WavSpec { channels: 1, sample_rate: self.rate_hz, bits_per_sample, sample_format };
        let mut file =
            Cursor::new(Vec::with_capacity(self.samples.len() * usize::from(bits_per_sample / 8) + 128));
        let written = WavWriter::new(&mut file, spec).and_then(|mut writer| {
            self.samples.iter().try_for_each(|&sample| match sample_format {
                SampleFormat::Float => writer.write_sample(sample),
                SampleFormat::Int => writer.write_sample((sample * f32::from(i16::MAX)).round() as i16),
            })?;
            writer.finalize()
        });
        written.map_err(|cause| {
            Error::data(format!("it cannot be encoded ({cause})"), "write fewer samples").with_source(cause)
        })?;
        let mut bytes = file.into_inner();
        if sample_format == SampleFormat::Float {
            bytes[CHANNEL_MASK] = FRONT_CENTRE;
        }
        bytes.extend(SIGNATURE);
        let after_size = bytes.len() as u32 - 8;
        bytes[4..8].copy_from_slice(&after_size.to_le_bytes());
        Ok(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_are_read_back_within_a_step_and_clip_at_full_scale() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.wav");
        std::fs::write(&path, Audio::new(vec![0.3, -2.0, 2.0], 4000).to_wav_16_bit().unwrap()).unwrap();
        let audio = Audio::read(&path, None).unwrap();
        assert_eq!((audio.samples.len(), audio.rate_hz, audio.warnings.len()), (3, 4000, 0));
        assert!(
            audio.samples.iter().zip([0.3, -1.0, 1.0]).all(|(found, wanted)| (found - wanted).abs() < 1e-4)
        );
    }

    #[test]
    fn a_mono_file_is_for_the_centre_speaker_or_names_none() {
        let audio = Audio::new(vec![0.5; 9], 8000);
        let [floats, integers] =
            [SampleFormat::Float, SampleFormat::Int].map(|format| audio.wav(format).unwrap());
        assert_eq!((&floats[20..22], &floats[40..44]), (&[0xFE, 0xFF][..], &[4, 0, 0, 0][..]));
        assert_eq!(integers[20..22], [1, 0]);
    }

    #[test]
    fn only_files_that_we_wrote_are_known_as_ours_and_bad_audio_writes_none() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.wav");
        for (samples, rate_hz) in [(vec![], 8000), (vec![f32::NAN], 8000), (vec![0.0], 0)] {
            assert!(Audio::new(samples, rate_hz).write(&path).unwrap_err().to_string().contains("a.wav"));
        }
        assert!(!path.exists() && !Audio::was_written_by_sonodict(&path));
        Audio::new(vec![0.5; 99], 8000).write(&path).unwrap();
        assert!(Audio::was_written_by_sonodict(&path));
        let bytes = std::fs::read(&path).unwrap();
        std::fs::write(&path, &bytes[..bytes.len() - SIGNATURE.len()]).unwrap();
        assert!(!Audio::was_written_by_sonodict(&path));
    }
}
