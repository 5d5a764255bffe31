//! Files that are joined, trimmed, streamed or unusual in their channels. They need ffmpeg.

use super::encoded::{FRAMES, encoded};
use super::*;

#[track_caller]
fn read_clean(bytes: &[u8]) -> Vec<f32> {
    let audio = read_bytes(bytes, None).unwrap();
    assert_eq!(audio.warnings, [""; 0]);
    audio.samples
}

#[track_caller]
fn assert_warned(bytes: &[u8], word: &str) {
    let warnings = read_bytes(bytes, None).unwrap().warnings;
    assert!(warnings.concat().contains(word), "{warnings:?}");
}

fn position_of(bytes: &[u8], mark: &[u8]) -> usize {
    memchr::memmem::find(bytes, mark).unwrap()
}

#[test]
#[ignore = "needs ffmpeg"]
fn joined_files_give_what_each_gives_alone_unless_their_rates_differ() {
    for name in ["a.ogg", "a.opus", "a.flac", "a.mp3", "a.mp2", "a.aac"] {
        let [mono, stereo] = ["-b:a 96k", "-b:a 96k -ac 2 -t 0.7"].map(|options| encoded(name, options));
        let joined = [mono.as_slice(), &stereo, &mono].concat();
        assert!(
            read_clean(&joined) == [&mono, &stereo, &mono].map(|part| read_clean(part)).concat(),
            "{name}"
        );
        let reader = AudioReader::open(Scratch::new().put(name, joined), None).unwrap();
        assert_eq!(reader.stated_frames(), None);
        // Opus is always decoded at one rate.
        if name != "a.opus" {
            let mixed = [mono, encoded(name, "-b:a 96k -ar 32000")].concat();
            assert_refused(read_bytes(&mixed, None), &["48000 to 32000 Hz"]);
        }
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn tags_around_a_stream_are_no_damage() {
    let (opening, closing) =
        (b"ID3\x04\0\0\0\0\0\x0A\0\0\0\0\0\0\0\0\0\0", [b"TAG".as_slice(), &[b' '; 125]].concat());
    for name in ["a.flac", "a.mp3", "a.aac", "a.ogg"] {
        let bytes = encoded(name, "");
        assert!(read_clean(&[opening.as_slice(), &bytes, &closing].concat()) == read_clean(&bytes), "{name}");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_stream_that_starts_late_is_whole() {
    for name in ["a.ogg", "a.opus", "a.oga", "a.webm"] {
        for pages in ["", "-page_duration 100000", "-t 0.5"] {
            let late = read_clean(&encoded(name, &format!("{pages} -output_ts_offset 100")));
            let early = read_clean(&encoded(name, pages));
            assert!(
                late.len().abs_diff(early.len()) < 1024 && relative_error(&late, &early) < 1e-6,
                "{name} {pages}"
            );
        }
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_fragmented_mp4_gives_what_a_plain_one_does() {
    for codec in ["libopus", "alac", "aac"] {
        let plain = read_clean(&encoded("a.mp4", &format!("-c:a {codec}")));
        for flags in ["delay_moov", "delay_moov+empty_moov", "delay_moov+dash", "frag_keyframe"] {
            let bytes = encoded("a.mp4", &format!("-c:a {codec} -frag_duration 300000 -movflags {flags}"));
            // Without the delayed header there is no edit list to state AAC's delay.
            let delay = if (codec, flags) == ("aac", "frag_keyframe") { 1024 } else { 0 };
            let samples = read_clean(&bytes);
            assert!(
                samples[delay..delay + FRAMES] == plain && samples.len() < delay + FRAMES + 1024,
                "{codec} {flags}"
            );
            let last = memchr::memmem::rfind(&bytes, b"moof").unwrap();
            let samples = memchr::memmem::rfind(&bytes, b"mdat").unwrap();
            for end in [last, last + 30, samples - 4, samples + 20] {
                assert_warned(&bytes[..end], "cut off");
            }
        }
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn reading_stops_at_a_fragment_that_claims_billions_of_packets() {
    let mut bytes = encoded("a.mp4", "-frag_duration 300000");
    let run = memchr::memmem::rfind(&bytes, b"trun").unwrap();
    bytes[run + 4..run + 12].copy_from_slice(&[0, 0, 0, 1, 255, 255, 255, 255]);
    let file = Section::whole(
        Arc::new(std::fs::File::open(Scratch::new().put("a.mp4", &bytes)).unwrap()),
        bytes.len() as u64,
    );
    let fragment = memchr::memmem::rfind(&bytes, b"moof").unwrap() - 4;
    assert_eq!(mp4::first_absurd_fragment(&file, 0), Some(fragment as u64));
    assert_warned(&bytes, "damaged");
}

/// An M4A file with other edits, each a length in milliseconds and a start in frames.
fn with_edits(file: &[u8], edits: &[(i32, i32)]) -> Vec<u8> {
    let list = memchr::memmem::rfind(file, b"elst").unwrap();
    let entries = edits.iter().flat_map(|&(length, start)| [length, start, 1 << 16]);
    let content = Vec::from_iter([edits.len() as i32].into_iter().chain(entries).flat_map(i32::to_be_bytes));
    let mut file = [&file[..list + 8], &content, &file[list + 24..]].concat();
    for name in [b"moov", b"trak", b"edts", b"elst"] {
        let size = position_of(&file, name) - 4;
        let grown = u32::from_be_bytes(*file[size..].first_chunk().unwrap()) + content.len() as u32 - 16;
        file[size..size + 4].copy_from_slice(&grown.to_be_bytes());
    }
    file
}

#[test]
#[ignore = "needs ffmpeg"]
fn only_what_an_edit_list_plays_is_read() {
    for (codec, delay) in [("aac", 1024), ("alac", 0), ("libopus", 312)] {
        let file = encoded("a.mp4", &format!("-c:a {codec}"));
        let whole = read_clean(&file);
        let edited = |edits: &[(i32, i32)]| read_clean(&with_edits(&file, edits));
        assert!(edited(&[(500, delay)]) == whole[..24_000], "{codec}");
        assert!(edited(&[(300, -1), (250, delay + 10_000)]) == whole[10_000..22_000], "{codec}");
        assert!(
            edited(&[(100, delay), (9000, delay + 5000)]) == [&whole[..4800], &whole[5000..]].concat(),
            "{codec}"
        );
        assert_warned(&with_edits(&file, &[(100, 30_000), (100, delay)]), "edit list");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn rates_beyond_a_containers_field_come_from_the_codec() {
    let expected = read_clean(&encoded("a.wav", "-ar 96000"));
    let cases =
        [("a.m4a", "aac"), ("a.m4a", "alac"), ("a.mp4", "flac"), ("a.mov", "aac"), ("a.wav", "adpcm_ms")];
    for (name, codec) in cases {
        let audio = read_bytes(&encoded(name, &format!("-ar 96000 -c:a {codec} -strict -2")), None).unwrap();
        assert_eq!((audio.rate_hz, audio.warnings), (96_000, vec![]), "{codec}");
        assert!(audio.samples.len() == expected.len() || codec == "adpcm_ms", "{codec}");
        assert!(relative_error(&audio.samples, &expected) < 0.1, "{codec}");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_browsers_webm_is_warned_about_only_when_cut() {
    const CLUSTER: &[u8] = b"\x1F\x43\xB6\x75";
    let streamed = encoded("a.webm", "-c:a libopus -live 1 -cluster_time_limit 300");
    // A browser does not state the sizes of the clusters either.
    let mut recorded = streamed.clone();
    for cluster in memchr::memmem::find_iter(&streamed, CLUSTER) {
        let size = cluster + CLUSTER.len();
        let zeros = streamed[size].leading_zeros() as usize;
        recorded[size..=size + zeros].fill(0xFF);
        recorded[size] >>= zeros;
    }
    for bytes in [streamed, recorded] {
        let samples = read_clean(&bytes);
        assert!(samples.len() >= FRAMES && relative_error(&samples, &chirp(FRAMES)) < 0.05);
        assert_warned(&bytes[..bytes.len() - 9], "cut off");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn channels_have_the_order_of_wav_in_every_format() {
    let surround = [("3.0", 3), ("quad", 4), ("5.0", 5), ("5.1", 6), ("6.1", 7), ("7.1", 8)];
    let mut cases =
        Vec::from_iter(surround.map(|(layout, channels)| ("a.opus", "-mapping_family 1", layout, channels)));
    cases.extend([
        ("a.webm", "-c:a libopus", "5.1", 6),
        ("a.mp4", "-c:a libopus", "5.1", 6),
        ("a.ogg", "-q:a 8", "5.1", 6),
        ("a.m4a", "-c:a alac", "5.1", 6),
        ("a.opus", "-mapping_family 2", "4c", 4),
        ("a.opus", "-mapping_family 255", "octagonal", 8),
    ]);
    let level = |samples: &[f32]| {
        (samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len() as f32).sqrt()
    };
    for (name, options, layout, channels) in cases {
        let gain = |channel: usize| 0.7f32.powi(channel as i32);
        let gains =
            String::from_iter((0..channels).map(|channel| format!("|c{channel}={}*c0", gain(channel))));
        // The tone is lowered so that the channel for a subwoofer carries it too.
        let filters = format!("-af asetrate=12000,aresample=48000,pan={layout}{gains} -t 0.5");
        let bytes = encoded(name, &format!("{filters} {options}"));
        for channel in 0..channels {
            let audio = read_bytes(&bytes, Some(channel)).unwrap();
            let ratio = level(&audio.samples) / level(&chirp(FRAMES)) / gain(channel);
            assert!(
                (0.8..1.25).contains(&ratio) && audio.warnings.is_empty(),
                "{name} {layout} {channel}: {ratio}"
            );
        }
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn surround_vorbis_with_coupled_channels_agrees_with_ffmpeg() {
    let pans = ["c0=c0|c1=0.8*c0|c2=-0.6*c0|c4=0.4*c0|c5=0.2*c0", "c2=c0", "c1=c0|c5=c0"];
    for (quality, pan) in
        ["-q:a 0", "-q:a 3", "-b:a 200k"].into_iter().flat_map(|quality| pans.map(|pan| (quality, pan)))
    {
        let bytes = encoded("a.ogg", &format!("-af pan=5.1|{pan} -t 0.3 {quality}"));
        let scratch = Scratch::new();
        let mut ffmpeg = std::process::Command::new("ffmpeg");
        ffmpeg.args(["-v", "error", "-i"]).arg(scratch.put("a.ogg", &bytes)).args(["-f", "f32le", "-"]);
        let decoded = ffmpeg.output().unwrap().stdout;
        let reference: Vec<f32> = decoded.as_chunks().0.iter().map(|&raw| f32::from_le_bytes(raw)).collect();
        for channel in 0..6 {
            let samples = read_bytes(&bytes, Some(channel)).unwrap().samples;
            let errors =
                samples.iter().zip(reference[channel..].iter().step_by(6)).map(|(a, b)| (a - b).abs());
            assert!(errors.fold(0.0, f32::max) < 1e-3, "{quality} {pan} {channel}");
        }
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_caf_file_may_end_in_a_byte_of_padding() {
    let bytes = encoded("a.caf", "-c:a alac");
    assert!(read_clean(&[bytes.as_slice(), &[0]].concat()) == read_clean(&bytes));
}

#[test]
#[ignore = "needs ffmpeg"]
fn what_is_not_decoded_is_called_unsupported_and_not_cut() {
    let cases = [
        ("a.w64", ""),
        ("a.wma", ""),
        ("a.wv", ""),
        ("a.ac3", ""),
        ("a.ts", ""),
        ("a.avi", ""),
        ("a.mp4", "-c:a ac3"),
        ("a.mka", "-c:a ac3"),
        ("a.m4a", "-ac 6"),
        ("a.aac", "-ac 6"),
        ("a.mp2", "-b:a 384k"),
        ("a.caf", "-c:a libopus"),
        ("a.mov", "-c:a pcm_s16le -ac 6"),
        ("a.aiff", "-c:a adpcm_ima_qt"),
        ("a.wav", "-c:a adpcm_yamaha"),
    ];
    for (name, options) in cases {
        assert_refused(read_bytes(&encoded(name, options), None), &["unsupported", "convert"]);
    }
}
