//! Where and when a recording was made, as its recorder noted it.

use chrono::{DateTime, Datelike, FixedOffset, NaiveDateTime, TimeDelta, Timelike};
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

/// A time on a recorder's clock, which is never converted. It has an offset from UTC only if the recorder stated one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ClockTime {
    local: NaiveDateTime,
    utc_offset_seconds: Option<i32>,
}

impl ClockTime {
    /// The time so many `seconds` later, to the millisecond.
    #[must_use]
    pub fn after(self, seconds: f64) -> Self {
        let later = TimeDelta::try_milliseconds((1000.0 * seconds).round() as i64);
        Self {
            local: later.and_then(|later| self.local.checked_add_signed(later)).unwrap_or(self.local),
            ..self
        }
    }

    /// The seconds since its hour began.
    pub fn seconds_into_hour(self) -> f64 {
        f64::from(60 * self.local.minute() + self.local.second()) + 1e-9 * f64::from(self.local.nanosecond())
    }

    /// The start of its hour.
    #[must_use]
    pub fn whole_hour(self) -> Self {
        Self { local: self.local.date().and_hms_opt(self.local.hour(), 0, 0).unwrap_or(self.local), ..self }
    }

    /// Its day, as `2024-05-31`, and its hour of that day.
    pub fn day_and_hour(self) -> (String, usize) {
        (self.local.date().to_string(), self.local.hour() as usize)
    }
}

/// ISO 8601, as `2024-05-31T22:00:01.250+02:00`.
impl std::fmt::Display for ClockTime {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}", self.local.format("%Y-%m-%dT%H:%M:%S%.f"))?;
        self.utc_offset_seconds.and_then(FixedOffset::east_opt).map_or(Ok(()), |offset| write!(f, "{offset}"))
    }
}

/// The site of a recording, and the time of its first sample.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Origin {
    /// The name of the site, of the recorder, or else of the recording's folder.
    pub site: String,
    /// `None` if neither the file nor its name says.
    pub start: Option<ClockTime>,
}

/// What one source says of the site and of the start.
type Noted = (Option<String>, Option<ClockTime>);

impl Origin {
    /// Each of the two comes from the first of these that has it: GUANO, AudioMoth's header, and a name as AudioMoth,
    /// Song Meter and SoundTrap give it. A file's time of modification is never used, since copying changes it.
    pub fn of(recording: &Path) -> Self {
        let [guano, list] = [b"guan", b"LIST"].map(|name| chunk(recording, name).unwrap_or_default());
        let stem = recording.file_stem().unwrap_or_default().to_string_lossy();
        let (sites, starts): (Vec<_>, Vec<_>) =
            [of_guano(&guano), of_audiomoth(&list), of_name(&stem)].into_iter().unzip();
        let folder = || {
            let whole = std::path::absolute(recording).ok()?;
            let real = whole.parent()?.canonicalize().unwrap_or_default();
            Some(whole.parent()?.file_name().or(real.file_name())?.to_string_lossy().into())
        };
        let site = sites.into_iter().flatten().find(|site| !site.is_empty()).or_else(folder);
        Self { site: site.unwrap_or_default(), start: starts.into_iter().flatten().next() }
    }
}

/// The text of the first chunk called `name` in a WAV file.
fn chunk(path: &Path, name: &[u8; 4]) -> Option<String> {
    const MOST_CHUNKS: usize = 64;
    const MOST_BYTES: u64 = 1 << 20;
    let (mut file, mut header) = (path.is_file().then(|| File::open(path).ok())??, [0; 12]);
    file.read_exact(&mut header)
        .ok()
        .filter(|()| header.starts_with(b"RIFF") && header.ends_with(b"WAVE"))?;
    for _ in 0..MOST_CHUNKS {
        file.read_exact(&mut header[..8]).ok()?;
        let (length, mut bytes) = (u32::from_le_bytes(header.as_chunks().0[1]), Vec::new());
        if header.starts_with(name) {
            file.take(MOST_BYTES.min(length.into())).read_to_end(&mut bytes).ok()?;
            return Some(String::from_utf8_lossy(&bytes).into());
        }
        file.seek(SeekFrom::Current(i64::from(length) + i64::from(length % 2))).ok()?;
    }
    None
}

/// A recorder whose clock was never set starts in 1970.
fn if_set(local: NaiveDateTime, utc_offset_seconds: Option<i32>) -> Option<ClockTime> {
    (1971..2100).contains(&local.year()).then_some(ClockTime { local, utc_offset_seconds })
}

fn of_guano(text: &str) -> Noted {
    let field = |name: &str| {
        let fields = text.lines().filter_map(|line| line.split_once(':'));
        let mut values =
            fields.filter(|(key, _)| key.trim() == name).map(|it| it.1.trim_matches(['\0', ' ', '\t']));
        values.find(|value| !value.is_empty())
    };
    let start = field("Timestamp").map(|text| text.replacen(' ', "T", 1)).and_then(|text| {
        let (local, zone) = NaiveDateTime::parse_and_remainder(&text, "%Y-%m-%dT%H:%M:%S%.f").ok()?;
        if_set(local, utc_offset(zone))
    });
    (["Site Name", "WA|Song Meter|Prefix", "Serial"].into_iter().find_map(field).map(Into::into), start)
}

/// The seconds of `Z`, `+02:00`, `-0330` or `+1`.
fn utc_offset(zone: &str) -> Option<i32> {
    let padded = match zone.trim().split_at_checked(1)? {
        (sign, rest) if rest.split(':').next()?.len() == 1 => format!("{sign}0{rest}"),
        _ => zone.trim().into(),
    };
    Some(
        DateTime::parse_from_str(&format!("2000-01-01 00:00 {padded}"), "%F %R %#z")
            .ok()?
            .offset()
            .local_minus_utc(),
    )
}

/// `Recorded at 22:00:00 31/05/2024 (UTC+2) by AudioMoth 24E144085F256A11 at ...`, or `during deployment ID`.
fn of_audiomoth(text: &str) -> Noted {
    let word_after = |words: &str| Some(text.split_once(words)?.1.split([' ', '\0']).next()?.to_owned());
    let start = text.split_once("Recorded at ").and_then(|(_, rest)| {
        let (local, rest) = NaiveDateTime::parse_and_remainder(rest, "%H:%M:%S%.f %d/%m/%Y").ok()?;
        let zone = rest.strip_prefix(" (UTC")?.split_once(')')?.0;
        if_set(local, if zone.is_empty() { Some(0) } else { utc_offset(zone) })
    });
    (word_after("by AudioMoth ").or_else(|| word_after("during deployment ")), start)
}

/// `[SITE_]20240531_220000`, perhaps with Song Meter's channels in between, or SoundTrap's `SERIAL.240531220000`.
fn of_name(stem: &str) -> Noted {
    let is_digits =
        |text: &str, count: usize| text.len() == count && text.bytes().all(|byte| byte.is_ascii_digit());
    let parsed = |text: &str| if_set(NaiveDateTime::parse_from_str(text, "%Y%m%d%H%M%S").ok()?, None);
    if let Some((serial, time)) = stem.split_once('.')
        && is_digits(time, 12)
        && is_digits(serial, serial.len())
    {
        return parsed(&format!("20{time}")).map_or((None, None), |start| (Some(serial.into()), Some(start)));
    }
    let parts = Vec::from_iter(stem.split(['_', '$']));
    let start = parts.windows(2).enumerate().find_map(|(at, pair)| {
        // AudioMoth ends the name of a triggered recording in T.
        let (day, time) = (pair[0], pair[1].trim_end_matches('T'));
        Some((at, parsed(&format!("{day}{time}")).filter(|_| is_digits(day, 8) && is_digits(time, 6))?))
    });
    let Some((at, start)) = start else { return (None, None) };
    let prefix = parts[..at].join("_");
    let site =
        ["_0+1", "__0_", "__1_"].iter().find_map(|channels| prefix.strip_suffix(channels)).unwrap_or(&prefix);
    (Some(site.trim_end_matches('_').into()), Some(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn origin(name: &str, chunks: &[(&[u8; 4], &str)]) -> (String, Option<String>) {
        let (folder, mut bytes) =
            (tempfile::tempdir().unwrap(), b"RIFF\0\0\0\0WAVEdata\x03\0\0\0abc\0".to_vec());
        for (name, text) in chunks {
            let padding = vec![0; text.len() % 2];
            bytes.extend([&name[..], &(text.len() as u32).to_le_bytes(), text.as_bytes(), &padding].concat());
        }
        std::fs::create_dir(folder.path().join("pond")).unwrap();
        std::fs::write(folder.path().join("pond").join(name), bytes).unwrap();
        let Origin { site, start } = Origin::of(&folder.path().join("pond").join(name));
        (site, start.map(|start| start.to_string()))
    }

    #[test]
    fn names_give_a_time_without_a_zone_and_no_other_name_gives_one() {
        for (name, site, start) in [
            ("20240531_220000.WAV", "pond", Some("2024-05-31T22:00:00")),
            ("24E144085F256A11_20240531_220000T.WAV", "24E144085F256A11", Some("2024-05-31T22:00:00")),
            ("OAK_WOOD_0+1_20240531$220000.wav", "OAK_WOOD", Some("2024-05-31T22:00:00")),
            ("SM3__0__20240531_220000.wav", "SM3", Some("2024-05-31T22:00:00")),
            ("5842.240531220005.wav", "5842", Some("2024-05-31T22:00:05")),
            ("20241331_220000.wav", "pond", None),
            ("19700101_000012.WAV", "pond", None),
            ("take_12345678.wav", "pond", None),
        ] {
            assert_eq!(origin(name, &[]), (site.into(), start.map(Into::into)), "{name}");
        }
    }

    #[test]
    fn guano_wins_over_the_header_and_that_over_the_name() {
        let header = |zone| {
            format!(
                "INFOICMT....Recorded at 23:59:58 30/06/2024 (UTC{zone}) by AudioMoth 24E1 at medium gain"
            )
        };
        for (zone, offset) in [("", "+00:00"), ("+1", "+01:00"), ("-3:30", "-03:30"), ("+10", "+10:00")] {
            let expected = ("24E1".into(), Some(format!("2024-06-30T23:59:58{offset}")));
            assert_eq!(origin("A_20200101_000000.WAV", &[(b"LIST", &header(zone))]), expected);
        }
        for (stamp, start) in [
            ("2023-04-05 06:07:08.25-05:00", "08.250-05:00"),
            ("2023-04-05T06:07:08Z", "08+00:00"),
            ("2023-04-05T06:07:08", "08"),
        ] {
            let guano = format!("GUANO|Version: 1.0\nSerial: 7\nSite Name: Mill Lane\nTimestamp: {stamp}\n");
            let expected = ("Mill Lane".into(), Some(format!("2023-04-05T06:07:{start}")));
            assert_eq!(origin("a.wav", &[(b"LIST", &header("")), (b"guan", &guano)]), expected);
        }
    }
}
