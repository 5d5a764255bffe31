//! The generated files that the walkthroughs use.

use crate::files::Kind;
use crate::options::Common;
use crate::progress;
use sonodict::{Result, io::Audio, synthetic::Sounds};
use std::path::Path;

const CLIPS_PER_CLASS: usize = 10;

/// Writes `sounds/CLASS/N.wav`, `new.wav` and `mix.wav` into `folder`.
pub fn write(folder: &Path, common: &Common, seed: u64) -> Result<()> {
    let (sounds, classes) = (Sounds::default(), Sounds::CLASSES.len());
    let clip = |class: &str, number: usize| {
        let class = Sounds::CLASSES.iter().position(|&own| own == class).unwrap_or(0);
        sounds.samples(number * classes + class, seed)
    };
    let mut files = Vec::new();
    for class in Sounds::CLASSES {
        for number in 0..CLIPS_PER_CLASS {
            files.push((folder.join(format!("sounds/{class}/{number}.wav")), clip(class, number)?));
        }
    }
    files.push((folder.join("new.wav"), clip("bell", CLIPS_PER_CLASS)?));
    let (chirp, hum) = (levelled(clip("chirp", CLIPS_PER_CLASS)?), levelled(clip("hum", CLIPS_PER_CLASS)?));
    files.push((folder.join("mix.wav"), chirp.iter().zip(hum).map(|(chirp, hum)| chirp + hum).collect()));

    common.files().writes(Kind::Wav, files.iter().map(|file| &file.0)).check()?;
    let count = files.len();
    files.into_iter().try_for_each(|(path, samples)| Audio::new(samples, sounds.rate_hz).write(path))?;
    progress::note(&format!("Wrote {count} generated sounds into {}.", folder.display()));
    Ok(())
}

/// At 26 dB under full scale.
fn levelled(samples: Vec<f32>) -> Vec<f32> {
    let level = (samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len() as f32).sqrt();
    samples.into_iter().map(|sample| 0.05 * sample / level).collect()
}
