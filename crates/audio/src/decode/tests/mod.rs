mod containers;
mod damage;
mod encoded;
mod fixtures;
mod headers;

use super::container::Container;
use super::decoder::{BLOCK_SAMPLES, Decode, Planes};
use super::reader::{AudioReader, guarded};
use super::section::Section;
use super::{aac, mp4, ogg};
use fixtures::{Audio, Scratch, assert_refused, damaged, seeded};
use proptest::prelude::*;
use sonodict_core::Result;
use std::sync::Arc;

const RATE_HZ: u32 = 48_000;
const PCM: u16 = 1;
const FLOAT: u16 = 3;

/// A rising tone, so that any shift in time shows as an error.
fn chirp(frames: usize) -> Vec<f32> {
    let seconds = (0..frames).map(|frame| frame as f64 / f64::from(RATE_HZ));
    seconds.map(|t| (0.4 * (std::f64::consts::TAU * (200.0 + 300.0 * t) * t).sin()) as f32).collect()
}

fn chunk(name: &[u8; 4], size: usize, content: &[u8]) -> Vec<u8> {
    [name, &(size as u32).to_le_bytes(), content].concat()
}

fn format(coding: u16, bits: u16, channels: u16, rate_hz: u32) -> Vec<u8> {
    let frame = channels.wrapping_mul(bits / 8);
    let rates = [rate_hz, rate_hz.wrapping_mul(frame.into())];
    let parts: [&[u8]; 3] = [&pair(coding, channels), bytemuck::cast_slice(&rates), &pair(frame, bits)];
    chunk(b"fmt ", 16, &parts.concat())
}

fn extensible(coding: u16, bits: u16) -> Vec<u8> {
    let plain = format(0xFFFE, bits, 1, RATE_HZ);
    let guid = b"\0\0\x10\0\x80\0\0\xAA\0\x38\x9B\x71";
    let extensible = [&plain[8..], &pair(22, bits), &[0; 4], &pair(coding, 0), guid].concat();
    chunk(b"fmt ", 40, &extensible)
}

fn pair(first: u16, second: u16) -> [u8; 4] {
    bytemuck::cast([first, second])
}

fn riff(chunks: &[&[u8]]) -> Vec<u8> {
    let body = [b"WAVE", chunks.concat().as_slice()].concat();
    chunk(b"RIFF", body.len(), &body)
}

fn encode(samples: &[f32], coding: u16, bits: u16) -> Vec<u8> {
    let bytes = |&sample: &f32| match (coding, bits) {
        (FLOAT, 32) => sample.to_le_bytes().to_vec(),
        (FLOAT, _) => f64::from(sample).to_le_bytes().to_vec(),
        (_, 8) => vec![(sample * 128.0 + 128.0) as u8],
        _ => ((sample * 2f32.powi(31)) as i32).to_le_bytes()[usize::from(4 - bits / 8)..].to_vec(),
    };
    samples.iter().flat_map(bytes).collect()
}

fn wav(interleaved: &[f32], coding: u16, bits: u16, channels: u16) -> Vec<u8> {
    let data = encode(interleaved, coding, bits);
    riff(&[&format(coding, bits, channels, RATE_HZ), &chunk(b"data", data.len(), &data)])
}

fn read_bytes(bytes: &[u8], channel: Option<usize>) -> Result<Audio> {
    Audio::read(Scratch::new().put("clip.wav", bytes), channel)
}

fn relative_error(found: &[f32], expected: &[f32]) -> f32 {
    let error: f32 = found.iter().zip(expected).map(|(found, expected)| (found - expected).powi(2)).sum();
    (error / expected.iter().map(|sample| sample * sample).sum::<f32>()).sqrt()
}

#[track_caller]
fn assert_clean(bytes: &[u8], channel: Option<usize>, expected: &[f32], tolerance: f32) {
    let audio = read_bytes(bytes, channel).unwrap();
    assert_eq!((audio.rate_hz, audio.samples.len(), audio.warnings), (RATE_HZ, expected.len(), vec![]));
    assert!(
        audio.samples.iter().zip(expected).all(|(found, expected)| (found - expected).abs() <= tolerance)
    );
}

#[test]
fn every_sample_type_gives_the_same_signal_with_a_plain_or_an_extensible_header() {
    let sound = chirp(3001);
    for (coding, bits) in [(PCM, 8), (PCM, 16), (PCM, 24), (PCM, 32), (FLOAT, 32), (FLOAT, 64)] {
        let step = 2f32.powi(1 - i32::from(bits.min(24)));
        assert_clean(&wav(&sound, coding, bits, 1), None, &sound, step);
        let data = encode(&sound, coding, bits);
        assert_clean(
            &riff(&[&extensible(coding, bits), &chunk(b"data", data.len(), &data)]),
            None,
            &sound,
            step,
        );
    }
}

#[test]
fn extra_chunks_are_passed_over_wherever_they_are() {
    let sound = chirp(3000);
    for bits in [16, 24] {
        let (format, data) = (format(PCM, bits, 1, RATE_HZ), encode(&sound, PCM, bits));
        let data = chunk(b"data", data.len(), &data);
        let (padded, unpadded) = (chunk(b"bext", 3, b"odd\0"), chunk(b"iXML", 3, b"odd"));
        let (list, tag) =
            (chunk(b"LIST", 5000, &[b'x'; 5000]), [b"ID3\x03".as_slice(), &[255; 5000]].concat());
        assert_clean(&riff(&[&padded, &format, &unpadded, &list, &data, &list]), None, &sound, 1e-4);
        assert_clean(&riff(&[&data, &format]), None, &sound, 1e-4);
        assert_clean(&[riff(&[&format, &data]), tag].concat(), None, &sound, 1e-4);
    }
}

#[test]
fn sizes_that_were_never_filled_in_are_read_to_the_end() {
    let sound = chirp(5000);
    for bits in [16, 24] {
        for size in [0, u32::MAX, 0x7FFF_F000, 600] {
            let mut bytes = wav(&sound, PCM, bits, 1);
            [4, 40].into_iter().for_each(|at| bytes[at..at + 4].copy_from_slice(&size.to_le_bytes()));
            assert_clean(&bytes, None, &sound, 1e-4);
        }
    }
}

#[test]
fn rf64_takes_its_length_from_the_long_size() {
    let sound = chirp(3000);
    let data = encode(&sound, FLOAT, 32);
    let sizes = chunk(b"ds64", 24, bytemuck::cast_slice(&[0, data.len() as u64, 0]));
    let (data, list) = (chunk(b"data", usize::MAX, &data), chunk(b"LIST", 4, b"INFO"));
    let bytes =
        [b"RF64\xFF\xFF\xFF\xFFWAVE".to_vec(), sizes, format(FLOAT, 32, 1, RATE_HZ), data, list].concat();
    assert_clean(&bytes, None, &sound, 0.0);
}

#[test]
fn a_stream_too_long_to_state_its_size_ends_without_a_warning() {
    let mut bytes = wav(&chirp(2000), FLOAT, 32, 1);
    [4, 40].into_iter().for_each(|at| bytes[at..at + 4].fill(0xFF));
    let unused = Section::whole(Arc::new(tempfile::tempfile().unwrap()), 0);
    let (mut stream, mut planes) =
        (Container::of_wav(Box::new(std::io::Cursor::new(bytes)), unused, 1.0).unwrap(), Planes::new());
    stream.next(&mut planes).unwrap();
    assert_eq!((planes, stream.warnings()), (vec![chirp(2000)], vec![]));
}

#[test]
fn channels_are_averaged_or_one_is_picked() {
    let sound = chirp(12_000);
    let scaled = |gain: f32| sound.iter().map(|sample| sample * gain).collect::<Vec<_>>();
    for (channels, bits) in (1..=8).flat_map(|channels| [(channels, 16), (channels, 24)]) {
        let frames =
            sound.iter().flat_map(|sample| (1..=channels).map(move |gain| sample * f32::from(gain) / 8.0));
        let bytes = wav(&frames.collect::<Vec<_>>(), PCM, bits, channels);
        assert_clean(&bytes, None, &scaled(f32::from(channels + 1) / 16.0), 1e-4);
        assert_clean(&bytes, Some(usize::from(channels - 1)), &scaled(f32::from(channels) / 8.0), 1e-4);
        assert_refused(read_bytes(&bytes, Some(channels.into())), &["clip.wav", "no channel"]);
    }
}

#[test]
fn of_channels_that_cancel_one_is_used_and_a_silent_channel_is_averaged() {
    let stereo = |gain: f32| {
        wav(&Vec::from_iter(chirp(3000).iter().flat_map(|&left| [left, gain * left])), PCM, 16, 2)
    };
    let Audio { samples, warnings, .. } = read_bytes(&stereo(-0.9), None).unwrap();
    assert!(relative_error(&samples, &chirp(3000)) < 1e-3);
    assert!(matches!(&warnings[..], [only] if only.contains("clip.wav") && only.contains("cancel")));
    assert!(read_bytes(&stereo(-0.9), Some(1)).unwrap().warnings.is_empty());
    assert!(read_bytes(&stereo(0.0), None).unwrap().warnings.is_empty());
}

#[test]
fn the_name_does_not_matter() {
    let scratch = Scratch::new();
    for name in ["LOUD.WAV", "café 公園 1.wav", "no-extension", "wrong.mp3"] {
        assert_eq!(
            Audio::read(scratch.put(name, wav(&chirp(99), FLOAT, 32, 1)), None).unwrap().samples,
            chirp(99)
        );
    }
}

#[test]
fn silence_an_offset_loud_floats_and_one_sample_are_ordinary() {
    for sound in [vec![0.0; 500], vec![0.3; 500], vec![100.0, -32768.0], vec![0.5]] {
        [32, 64].into_iter().for_each(|bits| assert_clean(&wav(&sound, FLOAT, bits, 1), None, &sound, 0.0));
    }
}

#[test]
fn a_cut_file_gives_what_is_there_and_says_so() {
    for (coding, bits) in [(PCM, 16), (FLOAT, 32)] {
        let bytes = wav(&chirp(48_000), coding, bits, 1);
        let audio = read_bytes(&bytes[..44 + 12_000 * usize::from(bits / 8) + 1], None).unwrap();
        assert_eq!(audio.samples.len(), 12_000);
        assert!(
            matches!(&audio.warnings[..], [only] if only.contains("clip.wav") && only.contains("0.25 s of the stated 1.00 s"))
        );
    }
}

#[test]
fn unusable_files_are_refused_with_name_and_cause() {
    let with_format =
        |channels, rate_hz| riff(&[&format(PCM, 16, channels, rate_hz), &chunk(b"data", 400, &[1; 400])]);
    let cases = [
        (Vec::new(), "empty"),
        (wav(&[], PCM, 16, 1), "no samples"),
        ([wav(&[], FLOAT, 32, 1), chunk(b"LIST", 4, b"INFO")].concat(), "no samples"),
        (b"<html>404</html>\n".to_vec(), "not audio"),
        (wav(&[0.0], PCM, 16, 1)[..20].to_vec(), "cut short"),
        (wav(&[0.0], PCM, 16, 1)[..44].to_vec(), "cut off"),
        (wav(&[0.0], FLOAT, 32, 1)[..44].to_vec(), "cut off"),
        (wav(&[0.0, 0.0, 0.0, f32::NAN], FLOAT, 32, 2), "sample 1 is NaN"),
        (wav(&[f32::INFINITY], FLOAT, 64, 1), "sample 0 is inf"),
        (wav(&[1e30], FLOAT, 32, 1), "1e30"),
        (with_format(0, RATE_HZ), "0 channels"),
        (with_format(65, RATE_HZ), "65 channels"),
        (with_format(1, 0), "0 Hz"),
        (with_format(1, u32::MAX), "outside the limits"),
    ];
    for (bytes, cause) in cases {
        assert_refused(read_bytes(&bytes, None), &["clip.wav", cause]);
    }
    assert_refused(Audio::read(Scratch::new().path("absent.wav"), None), &["absent.wav", "check the path"]);
}

#[test]
fn blocks_are_bounded_and_add_up_to_the_file() {
    let (scratch, sound) = (Scratch::new(), chirp(3 * BLOCK_SAMPLES));
    for bits in [16, 24] {
        let mut reader = AudioReader::open(scratch.put("long.wav", wav(&sound, PCM, bits, 1)), None).unwrap();
        assert_eq!((reader.stated_frames(), reader.channels()), (Some(sound.len() as u64), 1));
        let lengths = Vec::from_iter(std::iter::from_fn(|| reader.next_block().unwrap().map(<[f32]>::len)));
        assert!(lengths.iter().all(|length| (1..2 * BLOCK_SAMPLES).contains(length)));
        assert_eq!((lengths.iter().sum::<usize>(), reader.next_block().unwrap()), (sound.len(), None));
    }
}

#[test]
fn a_decoder_that_panics_gives_an_error() {
    assert_refused(
        guarded::<()>("clip.wav".as_ref(), || panic!("out of range")),
        &["clip.wav", "decoder failed"],
    );
}

fn named_error_or_finite_samples(bytes: &[u8]) -> bool {
    match read_bytes(bytes, None) {
        Ok(audio) => !audio.samples.is_empty() && audio.samples.iter().all(|sample| sample.is_finite()),
        Err(error) => error.to_string().contains("clip.wav"),
    }
}

proptest! {
    #![proptest_config(seeded(500))]
    #[test]
    fn a_damaged_header_gives_a_named_error_or_finite_samples(
        bytes in prop_oneof![damaged(wav(&chirp(99), PCM, 16, 1), 44), damaged(wav(&chirp(98), FLOAT, 32, 2), 60)],
    ) {
        prop_assert!(named_error_or_finite_samples(&bytes));
    }
}
