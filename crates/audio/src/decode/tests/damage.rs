//! Damage never moves later sound in time. They need ffmpeg.

use super::encoded::encoded;
use super::*;
use std::ops::Range;

const LONG: &str = "-af aloop=3:60123";
const PAGES: &str = "-page_duration 200000";

/// `bytes` with a stretch, in hundredths of their length, zeroed and taken out.
fn holed(bytes: &[u8], share: Range<usize>) -> [Vec<u8>; 2] {
    let [start, end] = [share.start, share.end].map(|share| bytes.len() * share / 100);
    [end - start, 0].map(|zeros| [&bytes[..start], &vec![0; zeros], &bytes[end..]].concat())
}

/// The last half second must be where it is in `whole`.
#[track_caller]
fn assert_on_time(damaged: &[u8], whole: &[u8], case: &str) {
    let [found, whole] = [damaged, whole].map(|bytes| read_bytes(bytes, None).unwrap());
    assert!(found.warnings.concat().contains("read as silence"), "{case}: {:?}", found.warnings);
    assert_eq!(found.samples.len(), whole.samples.len(), "{case}");
    let tail = whole.samples.len() - 24_000;
    assert!(relative_error(&found.samples[tail..], &whole.samples[tail..]) < 0.05, "{case}");
}

#[test]
#[ignore = "needs ffmpeg"]
fn sound_after_a_hole_keeps_its_time_where_the_container_gives_it() {
    for (name, options) in [("a.flac", ""), ("a.ogg", PAGES), ("a.opus", PAGES), ("a.oga", PAGES)] {
        let whole = encoded(name, &format!("{LONG} {options}"));
        for damaged in holed(&whole, 50..62) {
            assert_on_time(&damaged, &whole, name);
            assert_on_time(&[&whole, &damaged, &whole].map(Vec::as_slice).concat(), &whole.repeat(3), name);
        }
    }
    // An MP4's index holds the place of each packet, so only overwriting keeps it valid.
    for codec in ["aac", "alac"] {
        let whole = encoded("a.m4a", &format!("{LONG} -c:a {codec}"));
        let mut damaged = whole.clone();
        damaged[whole.len() / 2..whole.len() * 3 / 5].fill(0x55);
        assert_on_time(&damaged, &whole, codec);
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn the_first_page_after_a_hole_is_on_time_too() {
    let whole = encoded("a.ogg", LONG);
    let [found, whole] =
        [&holed(&whole, 55..56)[0], &whole].map(|bytes| read_bytes(bytes, None).unwrap().samples);
    let resumes =
        (0..found.len() - 100).rfind(|&frame| found[frame..frame + 100] == [0.0; 100]).unwrap() + 4096;
    assert!(relative_error(&found[resumes..resumes + 10_000], &whole[resumes..resumes + 10_000]) < 1e-3);
}

#[test]
#[ignore = "needs ffmpeg"]
fn damage_to_the_first_frames_is_silence_too() {
    for (name, options, mark, skipped) in
        [("a.flac", "", b"\xFF\xF8".as_slice(), 0), ("a.opus", PAGES, b"OggS", 2)]
    {
        let whole = encoded(name, &format!("{LONG} {options}"));
        let first = memchr::memmem::find_iter(&whole, mark).nth(skipped).unwrap();
        let mut damaged = whole.clone();
        damaged[first..first + whole.len() / 10].fill(0);
        assert_on_time(&damaged, &whole, name);
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_gap_between_the_timestamps_of_webm_is_silence() {
    let gapped = encoded("a.webm", "-af asetpts=PTS+gte(T\\,0.5)*2/TB -c:a libopus");
    let audio = read_bytes(&gapped, None).unwrap();
    assert!(audio.samples.len().abs_diff(60_123 + 96_000) < 2000, "{}", audio.samples.len());
    assert!(audio.warnings[0].contains("2.00 s"), "{:?}", audio.warnings);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_hole_of_unknown_length_is_an_error() {
    for (name, options) in [("a.mp3", "-q:a 2"), ("a.mp3", "-write_xing 0"), ("a.aac", "")] {
        for damaged in holed(&encoded(name, options), 50..62) {
            assert_refused(read_bytes(&damaged, None), &["clip.wav", "damaged at 0.", "later times"]);
        }
    }
    for (name, options) in [("a.ogg", PAGES), ("a.opus", PAGES), ("a.flac", ""), ("a.aac", "")] {
        let mut whole = encoded(name, options);
        if name == "a.flac" {
            // As from a pipe, it states no length.
            whole[22..26].fill(0);
        }
        let cut = &whole[..whole.len() * 3 / 4];
        assert_refused(read_bytes(&[cut, &whole].concat(), None), &["later times"]);
        assert!(read_bytes(&[&whole, cut].concat(), None).unwrap().warnings[0].contains("cut off"), "{name}");
    }
}
