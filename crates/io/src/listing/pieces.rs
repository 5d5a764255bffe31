//! The recording that a file's name says it is a piece or a take of.

use super::row::Listing;
use std::collections::HashSet;

/// Words that count pieces, as in `night_part3`.
const PIECE_WORDS: [&str; 10] =
    ["", "p", "part", "piece", "seg", "segment", "chunk", "slice", "clip", "take"];
/// Before a number, these count recordings: `audio_17` is no piece of `audio`.
const GENERIC_NAMES: [&str; 10] =
    ["", "audio", "clip", "example", "file", "rec", "recording", "sample", "sound", "track"];
const SEPARATORS: [char; 4] = ['_', '-', ' ', '('];

/// Takes the piece off a file's stem, if it has one.
type Rule = fn(&str) -> Option<&str>;

/// From the likeliest.
pub(super) const RULES: [Rule; 2] = [without_piece, without_range];

/// For each file, the recording that it is a piece of under `rule`, or that it is the whole of.
pub(super) fn sources(files: &[Listing], rule: Rule) -> Vec<Option<String>> {
    let sources: Vec<_> = files.iter().map(|file| source(file, rule)).collect();
    let with_pieces: HashSet<_> =
        sources.iter().filter(|(_, is_piece)| *is_piece).map(|(name, _)| name).collect();
    sources.iter().map(|(name, _)| with_pieces.contains(name).then(|| name.clone())).collect()
}

/// A file's folders and its stem without the piece, and whether it had one. A folder that is named for the label
/// does not count, since a recording may have pieces in several classes.
fn source(Listing { name, label, .. }: &Listing, rule: Rule) -> (String, bool) {
    let mut parts: Vec<&str> = name.split(['/', '\\']).filter(|part| *part != ".").collect();
    let file = parts.pop().unwrap_or_default();
    parts.retain(|folder| folder != label);
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    let is_generic = |rest: &str| {
        GENERIC_NAMES.iter().chain([&label.as_str()]).any(|name| name.eq_ignore_ascii_case(rest))
    };
    let rest = rule(stem)
        .map(|rest| rest.trim_end_matches(SEPARATORS))
        .filter(|rest| !is_generic(rest) && !ends_with_date(stem));
    parts.push(rest.unwrap_or(stem));
    (parts.join("/"), rest.is_some())
}

/// `rec07` of `rec07_003`, `rec07-B`, `rec07 (2)`, `rec07_take2` and `rec07b`. ESC-50 has the class's number after
/// the take, as in `2-122104-B-0`.
fn without_piece(stem: &str) -> Option<&str> {
    let is_digit = |letter: char| letter.is_ascii_digit();
    let without_take = |stem: &'_ str| {
        let rest = stem.strip_suffix(|letter: char| letter.is_ascii_alphabetic())?;
        (rest.ends_with(is_digit) || rest.ends_with(SEPARATORS)).then_some(rest.len())
    };
    if let Some(end) = without_take(stem) {
        return Some(&stem[..end]);
    }
    let (rest, last) = stem.trim_end_matches(')').rsplit_once(SEPARATORS)?;
    let word = last.trim_end_matches(|letter| is_digit(letter) || letter == '.');
    // A longer number is an identifier or a time.
    let is_count = (1..=6).contains(&(last.len() - word.len()));
    let before_take = without_take(rest)
        .map(|end| &rest[..end])
        .filter(|it| it.trim_end_matches('-').ends_with(is_digit) && it.ends_with('-'));
    (is_count && PIECE_WORDS.iter().any(|known| known.eq_ignore_ascii_case(word)))
        .then_some(before_take.unwrap_or(rest))
}

/// `a001` of `a001_30_60` and `a001_3.0s_6.0s`, which give a piece's start and end.
fn without_range(stem: &str) -> Option<&str> {
    let (rest, end) = stem.rsplit_once(SEPARATORS)?;
    let (rest, start) = rest.rsplit_once(SEPARATORS)?;
    let number = |text: &str| text.trim_end_matches(['m', 's']).parse::<f64>().ok();
    (number(start)? < number(end)?).then_some(rest)
}

/// Whether the stem ends in a date, with or without a time of day. Those number recordings, not pieces.
fn ends_with_date(stem: &str) -> bool {
    let mut digits = String::new();
    stem.rsplit(|letter| SEPARATORS.contains(&letter) || letter == 'T' || letter == '$').any(|part| {
        let number = &part[part.trim_end_matches(|letter: char| letter.is_ascii_digit()).len()..];
        digits.insert_str(0, if number.is_empty() { "?" } else { number });
        let within = |start: usize, least, most| (least..=most).contains(&&digits[start..start + 2]);
        matches!(digits.len(), 8 | 12 | 14)
            && !digits.contains('?')
            && within(0, "19", "20")
            && within(4, "01", "12")
            && within(6, "01", "31")
    })
}
