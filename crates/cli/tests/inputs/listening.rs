//! The pictures and the sounds that `explain`, `factorize` and `spectrogram` write.

use super::{Desk, RATE_HZ, TRAIN, assert_mentions, npy, tone, wav};
use sonodict::io::Audio;
use std::fs;

fn sound(desk: &Desk, name: &str) -> Audio {
    Audio::read(desk.path(name), None).unwrap()
}

/// A low tone and then a high one, which overlap.
fn two_tones(desk: &Desk, rate_hz: u32) -> Vec<f32> {
    let silence = vec![0.0; rate_hz as usize / 2 + 7];
    let [low, high] =
        [[tone(200.0, rate_hz), silence.clone()].concat(), [silence, tone(1200.0, rate_hz)].concat()];
    let mix = Vec::from_iter(low.iter().zip(high).map(|(low, high)| low + high));
    desk.put("mix.wav", wav(&mix, rate_hz));
    mix
}

#[test]
fn the_name_chooses_the_picture_and_the_audio_has_the_rate_and_length_of_its_input() {
    let desk = Desk::new();
    desk.run(TRAIN, 0);
    let mix = two_tones(&desk, 11_025);
    desk.run("explain model mix.wav --label high --out e.PNG --audio e.wav", 0);
    assert!(fs::read(desk.path("e.PNG")).unwrap().starts_with(b"\x89PNG"));
    assert_eq!((sound(&desk, "e.wav").samples.len(), sound(&desk, "e.wav").rate_hz), (mix.len(), 11_025));
    assert_mentions(
        &desk.run("explain model set/low/0.wav --label high --out -", 0).0,
        &["Why not high?", "kHz", " s<", ".wav<"],
    );

    assert_mentions(
        &desk.run("explain model mix.wav --label rooster --out no.svg", 2).1,
        &["rooster", "high, low"],
    );
    desk.run("spectrogram mix.wav --model model --png --out .", 0);
    assert_eq!(
        fs::read(desk.path("mix.png")).unwrap()[16..24],
        [1000u32, 440].map(u32::to_be_bytes).concat()
    );
    assert_mentions(
        &desk.run("explain model mix.npy --out no.svg --audio no.wav", 1).1,
        &["mix.npy", "no sound"],
    );
    assert!(!desk.path("no.svg").exists() && !desk.path("no.wav").exists());
}

#[test]
fn the_sounds_of_the_atoms_add_up_to_the_input_and_replace_those_of_an_earlier_run() {
    let desk = Desk::new();
    let mix = two_tones(&desk, RATE_HZ);
    for (options, atoms) in [
        ("", 8),
        (" --recipe pca --set atoms=3", 3),
        (" --recipe conv-nmf --set atoms=2", 2),
        (" --set atoms=2", 2),
        (" --dictionary parts/dictionary.npy", 2),
    ] {
        desk.run(&format!("factorize mix.wav --out parts{options}"), 0);
        assert_eq!(desk.path("parts").read_dir().unwrap().count(), atoms + 3, "{options}");
        let parts =
            Vec::from_iter((0..atoms).map(|atom| sound(&desk, &format!("parts/atom-{atom:02}.wav")).samples));
        let sum = |at: usize| parts.iter().map(|part| part[at]).sum::<f32>();
        assert!(
            parts[0].len() == mix.len()
                && mix.iter().enumerate().all(|(at, sample)| (sum(at) - sample).abs() < 1e-5)
        );
    }
    // Where only the low tone sounds, one atom has all of it.
    let peak = |name: &str| sound(&desk, name).samples[1000..3000].iter().copied().fold(0.0, f32::max);
    let peaks = [peak("parts/atom-00.wav"), peak("parts/atom-01.wav")];
    assert!(peaks[0].max(peaks[1]) > 0.48 && peaks[0].min(peaks[1]) < 0.02, "{peaks:?}");
}

#[test]
fn factorize_keeps_recordings_and_refuses_what_has_no_sound() {
    let desk = Desk::new();
    two_tones(&desk, RATE_HZ);
    fs::create_dir(desk.path("parts")).unwrap();
    fs::copy(desk.path("mix.wav"), desk.path("parts/atom-01.wav")).unwrap();
    assert_mentions(
        &desk.run("factorize mix.wav --set atoms=2 --out parts", 1).1,
        &["atom-01.wav", "--force"],
    );
    desk.run("factorize mix.wav --set atoms=1 --out parts", 0);
    assert!(fs::read(desk.path("parts/atom-01.wav")).unwrap() == fs::read(desk.path("mix.wav")).unwrap());

    desk.put("w.npy", npy(2, &[1.0, 2.0]));
    assert_mentions(&desk.run("factorize mix.wav --dictionary w.npy --out no", 1).1, &["w.npy", "257 bins"]);
    assert_mentions(&desk.run("factorize mix.wav --recipe kernel-pca --out no", 2).1, &["no sound"]);
    assert!(!desk.path("no/activations.npy").exists());
}
