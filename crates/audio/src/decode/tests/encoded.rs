//! Formats that need an encoder. Run with `cargo test -- --ignored`.

use super::*;
use std::process::Command;

pub(super) const FRAMES: usize = 60_123;

/// A file's name, how ffmpeg makes it, and the relative error that its codec may have.
const ENCODINGS: [(&str, &str, f32); 29] = [
    ("alaw.wav", "-c:a pcm_alaw", 0.03),
    ("mulaw.wav", "-c:a pcm_mulaw", 0.03),
    ("ima.wav", "-c:a adpcm_ima_wav", 0.03),
    ("ms.wav", "-c:a adpcm_ms", 0.03),
    ("rf64.wav", "-rf64 always -c:a pcm_s24le", 1e-5),
    ("bext.wav", "-write_bext 1 -metadata title=odd", 1e-4),
    ("64.wav", "-c:a pcm_s64le", 1e-5),
    ("16.au", "", 1e-4),
    ("mulaw.au", "-c:a pcm_mulaw", 0.03),
    ("big.mov", "-c:a pcm_s24be", 1e-5),
    ("little.mov", "-c:a pcm_s24le", 1e-5),
    ("float.mov", "-c:a pcm_f32be", 1e-5),
    ("16.aiff", "", 1e-4),
    ("24.aiff", "-c:a pcm_s24be", 1e-5),
    ("pcm.caf", "", 1e-4),
    ("mulaw.caf", "-c:a pcm_mulaw", 0.03),
    ("alac.caf", "-c:a alac", 1e-4),
    ("16.flac", "-sample_fmt s16", 1e-4),
    ("24.flac", "-sample_fmt s32", 1e-5),
    ("vorbis.ogg", "-c:a libvorbis -page_duration 100000", 0.05),
    ("mono.opus", "-c:a libopus -page_duration 100000", 0.05),
    ("stereo.opus", "-af pan=stereo|c0=c0|c1=c0 -c:a libopus", 0.05),
    ("cbr.mp3", "-b:a 128k -metadata title=Café -write_id3v1 1", 0.07),
    ("vbr.mp3", "-q:a 2", 0.05),
    ("art.mp3", "-f lavfi -i color=d=1:r=1 -map 0 -map 1 -c:v mjpeg -q:a 2", 0.05),
    ("aac.m4a", "-c:a aac", 0.1),
    ("streamable.m4a", "-c:a aac -movflags faststart", 0.1),
    ("alac.m4a", "-c:a alac", 1e-4),
    ("video.mp4", "-f lavfi -i color=d=1:r=1 -map 1 -map 0 -c:v mjpeg -c:a aac", 0.1),
];

pub(super) fn encoded(name: &str, options: &str) -> Vec<u8> {
    let scratch = Scratch::new();
    let source = scratch.put("source.wav", wav(&chirp(FRAMES), FLOAT, 32, 1));
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg
        .args(["-v", "error", "-i"])
        .arg(source)
        .args(options.split_whitespace())
        .args(["-fflags", "+bitexact"]);
    assert!(ffmpeg.arg(scratch.path(name)).status().unwrap().success(), "{name}");
    std::fs::read(scratch.path(name)).unwrap()
}

#[test]
#[ignore = "needs ffmpeg"]
fn every_format_gives_the_signal_on_time_and_never_hides_damage() {
    let sound = chirp(FRAMES);
    for (name, options, tolerance) in ENCODINGS {
        let bytes = encoded(name, options);
        let audio = read_bytes(&bytes, None).unwrap();
        assert_eq!((audio.rate_hz, audio.warnings), (RATE_HZ, vec![]), "{name}");
        // ADPCM comes in whole blocks.
        let padding = if options.contains("adpcm") { 2048 } else { 0 };
        assert!(
            (FRAMES..=FRAMES + padding).contains(&audio.samples.len()),
            "{name}: {}",
            audio.samples.len()
        );
        assert!(relative_error(&audio.samples, &sound) < tolerance, "{name}");

        let said = read_bytes(&bytes[..bytes.len() * 4 / 5], None)
            .map_or_else(|error| error.to_string(), |audio| audio.warnings.concat());
        assert!(said.contains("clip.wav"), "{name} was cut without a word");
        proptest!(seeded(10), |(bytes in damaged(bytes, 600))| prop_assert!(named_error_or_finite_samples(&bytes)));
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_stream_that_states_no_length_is_warned_about_only_when_cut() {
    for (name, options) in
        [("bare.mp3", "-q:a 2 -write_xing 0 -write_id3v1 1 -metadata title=x"), ("bare.aac", "")]
    {
        let bytes = encoded(name, options);
        assert_eq!(read_bytes(&bytes, None).unwrap().warnings, [""; 0], "{name}");
        assert!(
            read_bytes(&bytes[..bytes.len() / 2 + 1], None).unwrap().warnings[0].contains("cut off"),
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_file_joined_to_itself_is_read_whole() {
    for name in ["joined.ogg", "joined.mp3", "joined.flac", "joined.aac"] {
        let part = encoded(name, "");
        let audio = read_bytes(&part.repeat(2), None).unwrap();
        assert!(
            audio.samples.len() >= 2 * FRAMES && audio.warnings.is_empty(),
            "{name}: {:?}",
            audio.warnings
        );
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_vorbis_clip_does_not_depend_on_the_one_before() {
    let [clip, alike, unlike] =
        ["", "-af areverse", "-q:a 9 -ac 2"].map(|options| encoded("clip.ogg", options));
    let alone = read_bytes(&clip, None).unwrap();
    for before in [alike, unlike] {
        read_bytes(&before, None).unwrap();
        assert!(read_bytes(&clip, None).unwrap() == alone);
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn opus_agrees_with_the_reference_decoder_in_every_mode() {
    let scratch = Scratch::new();
    let surround = "-af pan=quad|c0=c0|c1=0.5*c0|c2=0.3*c0|c3=0.2*c0";
    for options in
        ["-b:a 10k -application voip", "-b:a 24k -application voip", "-frame_duration 120", surround]
    {
        let path = scratch.put("clip.opus", encoded("clip.opus", options));
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg.args(["-v", "error", "-c:a", "libopus", "-i"]).arg(&path).args([
            "-af",
            "pan=mono|c0=c0",
            "-f",
            "f32le",
            "-",
        ]);
        let bytes = ffmpeg.output().unwrap().stdout;
        let reference: Vec<f32> = bytes.as_chunks().0.iter().map(|&raw| f32::from_le_bytes(raw)).collect();
        let samples = Audio::read(&path, Some(0)).unwrap().samples;
        assert!(samples.len() == reference.len() && relative_error(&samples, &reference) < 2e-3, "{options}");
    }
}

#[test]
fn apples_tag_gives_the_delay_and_the_length() {
    assert_eq!(mp4::gapless_tag(" 00000000 00000840 000001CA 00000000003F31F6 0"), Some((2112, 4_141_558)));
    assert_eq!(mp4::gapless_tag("00000000 00000840"), None);
}
