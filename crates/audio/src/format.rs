//! What a file's first bytes say that it is.

/// The formats of clips, told apart as far as they are read differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// NumPy's `.npy`.
    Array,
    /// WAV, RF64 or BW64.
    Wav,
    /// Sun's `.au`.
    Sun,
    /// Ogg, with any codec.
    Ogg,
    /// FLAC on its own.
    Flac,
    /// Apple's CAF.
    Caf,
    /// MP4, M4A or QuickTime.
    Mp4,
    /// Bare frames of MPEG audio or AAC, or the tag in front of them.
    Frames,
    /// AIFF or Matroska.
    Other,
    /// Sound or video that is not read, with the format's name.
    Unsupported(&'static str),
}

use Format::*;

/// `?` stands for any byte. No mark is likely to begin a text.
const MARKS: &[(&[u8], Format)] = &[
    (b"\x93NUMPY", Array),
    (b"RIFF????WAVE", Wav),
    (b"RF64????WAVE", Wav),
    (b"BW64????WAVE", Wav),
    (b".snd\0", Sun),
    (b"OggS\0", Ogg),
    (b"fLaC", Flac),
    (b"ID3\x02", Frames),
    (b"ID3\x03", Frames),
    (b"ID3\x04", Frames),
    (b"FORM????AIF", Other),
    (b"caff\0", Caf),
    (b"\0???ftyp", Mp4),
    (b"\x1A\x45\xDF\xA3", Other),
    (b"riff\x2E\x91\xCF\x11", Unsupported("Wave64")),
    (b"RIFX????WAVE", Unsupported("big-endian WAV")),
    (b"RIFF????AVI ", Unsupported("AVI")),
    (b"\x30\x26\xB2\x75\x8E\x66\xCF\x11", Unsupported("Windows Media")),
    (b"#!AMR", Unsupported("AMR")),
    (b"wvpk", Unsupported("WavPack")),
    (b"MAC ?\x0F", Unsupported("Monkey's Audio")),
    (b"TTA1?\0", Unsupported("True Audio")),
    (b"NIST_1A\n", Unsupported("NIST SPHERE")),
    (b"Creative Voi", Unsupported("Creative Voice")),
    (b"DSD \x1C\0", Unsupported("DSD")),
    (b"FRM8\0", Unsupported("DSD")),
    (b"\x0B\x77", Unsupported("AC-3")),
    (b"\x7F\xFE\x80\x01", Unsupported("DTS")),
    (b"FLV\x01", Unsupported("Flash Video")),
    (b".RMF\0", Unsupported("RealMedia")),
    (b"\0\0\x01\xBA", Unsupported("MPEG program stream")),
    (b"G@\0", Unsupported("MPEG transport stream")),
    (b"G@\x11", Unsupported("MPEG transport stream")),
    (b"????G@\0", Unsupported("MPEG transport stream")),
    (b"????G@\x11", Unsupported("MPEG transport stream")),
];

/// Photographs that are stored in MP4's boxes.
const PICTURE_BRANDS: [&[u8]; 7] = [b"heic", b"heix", b"mif1", b"msf1", b"avif", b"avis", b"crx "];

impl Format {
    /// The format of a file with this [`signature`](crate::file::signature), if it is sound, video or an array.
    pub fn of(start: &[u8]) -> Option<Self> {
        // UTF-16 text starts with FF FE, which is not among these.
        if let [0xFF, 0xFA..=0xFD | 0xF0..=0xF5 | 0xF8 | 0xF9 | 0xE2 | 0xE3, ..] = start {
            return Some(Frames);
        }
        if start.get(8..12).is_some_and(|brand| PICTURE_BRANDS.contains(&brand)) {
            return None;
        }
        let fits = |mark: &[u8]| {
            mark.len() <= start.len()
                && mark.iter().zip(start).all(|(&mark, &byte)| mark == byte || mark == b'?')
        };
        MARKS.iter().find(|(mark, _)| fits(mark)).map(|&(_, format)| format)
    }
}
