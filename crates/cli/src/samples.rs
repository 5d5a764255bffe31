//! The generated files that the walkthroughs use.

use crate::options::Common;
use crate::{output, progress};
use sonodict::io::{Audio, OutputKind};
use sonodict::{Result, synthetic::Sounds};
use std::path::Path;

const CLIPS_PER_CLASS: usize = 10;

/// Writes `sounds/CLASS/N.wav`, `new.wav`, `mix.wav`, `archive/SITE_DAY_TIME.wav`, and `marked/N.wav` with its labels.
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

    // Each long recording has two bells among other sounds, over a hum.
    let (mut labels, mut number) = (Vec::new(), CLIPS_PER_CLASS);
    for name in
        ["marked/0", "marked/1", "marked/2", "archive/OAK_20240531_215950", "archive/POND_20240531_220000"]
    {
        let (mut samples, mut marks) = (Vec::new(), String::new());
        for class in ["hum", "bell", "hum", "chirp", "hum", "siren", "hum", "bell", "hum"] {
            number += 1;
            let (sound, hum) = (levelled(clip(class, number)?), levelled(clip("hum", number)?));
            let [onset, offset] =
                [0, sound.len()].map(|at| (samples.len() + at) as f64 / f64::from(sounds.rate_hz));
            if class == "bell" {
                marks += &format!("{onset}\t{offset}\tbell\n");
            }
            let gain = f32::from(class != "hum");
            samples.extend(sound.iter().zip(hum).map(|(sound, hum)| gain * sound + 0.2 * hum));
        }
        files.push((folder.join(name).with_extension("wav"), samples));
        labels.extend(name.starts_with("marked").then(|| (folder.join(name).with_extension("txt"), marks)));
    }

    let plan = common.plan().writes(OutputKind::Wav, files.iter().map(|file| &file.0));
    let outputs = plan.writes(OutputKind::Timeline, labels.iter().map(|file| &file.0)).check()?;
    let count = files.len();
    files.into_iter().try_for_each(|(path, samples)| Audio::new(samples, sounds.rate_hz).write(path))?;
    labels.into_iter().try_for_each(|(path, marks)| output::write(&outputs, &path, marks))?;
    progress::note(&format!("Wrote {count} generated sounds into {}.", folder.display()));
    Ok(())
}

/// At 26 dB under full scale.
fn levelled(samples: Vec<f32>) -> Vec<f32> {
    let level = (samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len() as f32).sqrt();
    samples.into_iter().map(|sample| 0.05 * sample / level).collect()
}
