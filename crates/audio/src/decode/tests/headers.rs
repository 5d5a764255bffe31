//! Headers and streams that are simple enough to write by hand.

use super::*;
use ropus::opus::multistream::OpusProjectionEncoder;

/// A WAV file whose header gives the bytes of a sample apart from its bits.
fn padded_wav(data: &[u8], coding: u16, bits: u16, width: u16, channels: u16) -> Vec<u8> {
    let mut header = format(coding, 8 * width, channels, RATE_HZ);
    header[22..24].copy_from_slice(&bits.to_le_bytes());
    riff(&[&header, &chunk(b"data", data.len(), data)])
}

fn integers(sound: &[f32], bits: i32) -> impl Iterator<Item = i64> {
    sound.iter().map(move |&sample| (f64::from(sample) * 2f64.powi(bits - 1)) as i64)
}

#[test]
fn integers_of_any_width_give_the_same_signal() {
    let sound = chirp(3001);
    for bits in [12u16, 18, 20, 28, 40, 64] {
        let width = bits.div_ceil(8);
        let bytes = |sample: i64| (sample << (8 * width - bits)).to_le_bytes()[..width.into()].to_vec();
        let data = Vec::from_iter(integers(&sound, bits.into()).flat_map(bytes));
        let step = 2f32.powi(1 - i32::from(bits.min(24)));
        assert_clean(&padded_wav(&data, PCM, bits, width, 1), None, &sound, step);
    }
}

#[test]
fn twenty_four_bits_are_found_at_either_end_of_four_bytes() {
    // After a start this quiet, the two layouts still look alike.
    let sound = [vec![-1.0 / 32768.0; 80_000], chirp(3000)].concat();
    let layouts: [fn(i32) -> i32; 3] = [|sample| sample, |sample| sample & 0xFF_FFFF, |sample| sample << 8];
    for layout in layouts {
        let data =
            Vec::from_iter(integers(&sound, 24).flat_map(|sample| layout(sample as i32).to_le_bytes()));
        assert_clean(&padded_wav(&data, PCM, 24, 4, 1), None, &sound, 2e-7);
    }
    let floats = padded_wav(&encode(&chirp(3000), FLOAT, 32), PCM, 24, 4, 1);
    assert_refused(read_bytes(&floats, None), &["24 bits", "fill 32"]);
}

#[test]
fn every_channel_up_to_the_limit_can_be_picked() {
    for (coding, bits, channels) in [(PCM, 8, 19), (PCM, 24, 19), (PCM, 32, 33), (FLOAT, 32, 64)] {
        let frame = Vec::from_iter((0..channels).map(|channel| f32::from(channel) / 128.0));
        let bytes = wav(&frame.repeat(1500), coding, bits, channels);
        assert_clean(&bytes, Some(frame.len() - 1), &[frame[frame.len() - 1]; 1500], 0.0);
    }
}

#[test]
fn companded_samples_are_read_under_any_header() {
    for (coding, data, levels) in
        [(7, [0xFF, 0x80, 0], [0, 32124, -32124]), (6, [0xD5, 0xAA, 0x2A], [8, 32256, -32256])]
    {
        let expected = levels.map(|level| level as f32 / 32768.0);
        assert_clean(&padded_wav(&data, coding, 8, 1, 1), None, &expected, 0.0);
        assert_clean(&riff(&[&extensible(coding, 8), &chunk(b"data", 3, &data)]), None, &expected, 0.0);
    }
}

fn sun(encoding: u32, size: u32, data: &[u8]) -> Vec<u8> {
    [b".snd", [28, size, encoding, RATE_HZ, 1].map(u32::to_be_bytes).as_flattened(), b"note", data].concat()
}

#[test]
fn sun_audio_gives_the_signal_and_never_hides_a_cut() {
    let sound = chirp(4800);
    for (encoding, coding, bits) in [(3, PCM, 16), (4, PCM, 24), (5, PCM, 32), (6, FLOAT, 32), (7, FLOAT, 64)]
    {
        let mut data = encode(&sound, coding, bits);
        data.chunks_exact_mut(usize::from(bits / 8)).for_each(<[u8]>::reverse);
        let size = data.len() as u32;
        assert_clean(&sun(encoding, size, &data), None, &sound, 1e-4);
        assert_clean(&sun(encoding, u32::MAX, &data), None, &sound, 1e-4);
        let warnings = read_bytes(&sun(encoding, 2 * size, &data), None).unwrap().warnings;
        assert!(warnings[0].contains("0.10 s of the stated 0.20 s"));
    }
}

/// One Ogg page for each packet, with the time at which it ends.
fn ogg_stream(packets: &[(u64, Vec<u8>)]) -> Vec<u8> {
    let page = |(number, (time, packet)): (usize, &(u64, Vec<u8>))| {
        let flags = 2 * u8::from(number == 0) + 4 * u8::from(number + 1 == packets.len());
        let sizes = [vec![255; packet.len() / 255], vec![(packet.len() % 255) as u8]].concat();
        let numbers = [7, number as u32, 0].map(u32::to_le_bytes);
        let header =
            [b"OggS\0", &[flags][..], &time.to_le_bytes(), numbers.as_flattened(), &[sizes.len() as u8]];
        let mut page = [&header.concat(), &sizes, packet.as_slice()].concat();
        let sum = ogg::checksum(&page);
        page[22..26].copy_from_slice(&sum);
        page
    };
    packets.iter().enumerate().flat_map(page).collect()
}

#[test]
fn ambisonic_opus_is_unmixed_into_its_channels() {
    const MUSIC: i32 = 2049;
    const DELAY: usize = 312;
    let (sound, gains) = (chirp(9600), [0.5, 0.4, -0.3, 0.2]);
    let samples =
        Vec::from_iter(sound.iter().flat_map(|sample| gains.map(|gain| (sample * gain * 32768.0) as i16)));
    let (mut encoder, streams, coupled) = OpusProjectionEncoder::new(48_000, 4, 3, MUSIC).unwrap();
    encoder.set_bitrate(512_000);
    let gain = encoder.get_demixing_matrix_gain() as u16;
    let header: [&[u8]; 6] = [
        b"OpusHead\x01\x04",
        &(DELAY as u16).to_le_bytes(),
        &RATE_HZ.to_le_bytes(),
        &gain.to_le_bytes(),
        &[3, streams as u8, coupled as u8],
        &encoder.get_demixing_matrix(),
    ];
    let mut packets = vec![(0, header.concat()), (0, b"OpusTags\0\0\0\0\0\0\0\0".to_vec())];
    for (frames, end) in samples.chunks(4 * 960).zip((960..).step_by(960)) {
        let mut packet = vec![0; 4000];
        let length = encoder.encode(frames, 960, &mut packet, 4000).unwrap();
        packets.push((end, packet[..length as usize].to_vec()));
    }
    for (channel, gain) in gains.into_iter().enumerate() {
        let audio = read_bytes(&ogg_stream(&packets), Some(channel)).unwrap();
        assert_eq!((audio.samples.len(), audio.warnings), (sound.len() - DELAY, vec![]));
        assert!(
            relative_error(&audio.samples, &Vec::from_iter(sound.iter().map(|sample| sample * gain))) < 0.1
        );
    }
}

/// Silent mono AAC at 24 kHz, in which each packet has a fill element of this type.
fn silent_aac(fill_type: u8, fill_bytes: usize) -> Vec<u8> {
    let channel = "000 0000 10001100 0 00 0 000000 0 000";
    let count =
        if fill_bytes < 15 { format!("{fill_bytes:04b}") } else { format!("1111{:08b}", fill_bytes - 14) };
    // The filling looks like one element of band replication after another.
    let filling = "110 0001 1101 0000".replace(' ', "").repeat(fill_bytes);
    let bits = format!("{channel} 110 {count} {fill_type:04b} {} 111", &filling[..8 * fill_bytes - 4])
        .replace(' ', "");
    let byte = |bits: &[u8]| bits.iter().zip((0..8).rev()).map(|(bit, place)| (bit & 1) << place).sum::<u8>();
    let packet = Vec::from_iter(bits.as_bytes().chunks(8).map(byte));
    let length = packet.len() + 7;
    [[0xFF, 0xF1, 0x58, 0x40, (length >> 3) as u8, (length << 5) as u8 | 0x1F, 0xFC].as_slice(), &packet]
        .concat()
        .repeat(6)
}

#[test]
fn he_aac_gets_a_warning_and_other_filling_does_not() {
    for bytes in [3, 14, 40] {
        for band_replication in [13, 14] {
            let warnings = read_bytes(&silent_aac(band_replication, bytes), None).unwrap().warnings;
            assert!(matches!(&warnings[..], [only] if only.contains("HE-AAC") && only.contains("12000 Hz")));
        }
        assert_eq!(read_bytes(&silent_aac(1, bytes), None).unwrap().warnings, [""; 0]);
    }
}

#[test]
fn announced_he_aac_is_decoded_as_its_core() {
    // Stereo at 22,050 Hz, doubled to 44,100.
    assert_eq!(aac::core_configuration(&[0x2B, 0x92, 0x08, 0x00]).as_deref(), Some(&[0x13, 0x90][..]));
    assert_eq!(aac::core_configuration(&[0x13, 0x90, 0x56, 0xE5, 0xA0]), None);
}

#[test]
fn a_format_that_is_not_read_is_called_unsupported() {
    let speex = ogg_stream(&[(0, b"Speex   1.2".to_vec()), (0, vec![0; 8]), (160, vec![1; 38])]);
    let cases = [
        (b"#!AMR\n".to_vec(), "AMR"),
        (b"RIFF\0\0\0\0AVI LIST".to_vec(), "AVI"),
        (padded_wav(&[0; 65], 0x31, 0, 65, 1), "0x0031"),
        (sun(23, 4, &[0; 4]), "encoding 23"),
        (speex, "Ogg with a codec"),
    ];
    for (bytes, name) in cases {
        assert_refused(read_bytes(&bytes, None), &["clip.wav", "unsupported", name, "convert"]);
    }
}

#[test]
fn samples_without_a_header_are_not_taken_for_mp3() {
    for gain in [0.0005, 0.005, 0.05, 1.0] {
        let sound = Vec::from_iter(chirp(48_000).iter().map(|sample| sample * gain));
        assert_refused(read_bytes(&encode(&sound, PCM, 16), None), &["not audio"]);
    }
}

#[test]
fn he_aac_is_refused_where_its_top_octave_is_needed() {
    let scratch = Scratch::new();
    let first_block = |fill_type, highest_hz| {
        let reader = AudioReader::open(scratch.put("a.aac", silent_aac(fill_type, 8)), None);
        reader?.needing_band(highest_hz).next_block().map(|block| block.is_some())
    };
    assert_refused(first_block(13, 16_000.0), &["a.aac", "HE-AAC", "12000 Hz", "16000 Hz"]);
    assert!(first_block(13, 11_000.0).unwrap() && first_block(1, 16_000.0).unwrap());
}
