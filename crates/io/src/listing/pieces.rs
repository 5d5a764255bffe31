//! The recording that a file's name says it is a piece or a take of.

/// Words that count pieces, as in `night_part3`.
const PIECE_WORDS: [&str; 10] =
    ["", "p", "part", "piece", "seg", "segment", "chunk", "slice", "clip", "take"];
/// Before a number, these count recordings: `audio_17` is no piece of `audio`.
const GENERIC_NAMES: [&str; 10] =
    ["", "audio", "clip", "example", "file", "rec", "recording", "sample", "sound", "track"];
const SEPARATORS: [char; 4] = ['_', '-', ' ', '('];

/// The rules, from the likeliest. Each takes the piece off a file's stem, if it has one.
pub(super) const RULES: [fn(&str) -> Option<&str>; 2] = [without_piece, without_range];

/// What the pieces of one recording share under `rule`: their folder, and their stem without the piece. A folder
/// that is named for the `label` does not count, since a recording may have pieces in several classes.
pub(super) fn source(name: &str, label: &str, rule: fn(&str) -> Option<&str>) -> String {
    let mut parts: Vec<&str> = name.split(['/', '\\']).filter(|part| *part != ".").collect();
    let file = parts.pop().unwrap_or_default();
    parts.retain(|folder| *folder != label);
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    let is_generic = |rest: &str| {
        rest.eq_ignore_ascii_case(label) || GENERIC_NAMES.iter().any(|name| name.eq_ignore_ascii_case(rest))
    };
    let rest = rule(stem).filter(|_| !ends_with_date(stem)).map(|rest| rest.trim_end_matches(SEPARATORS));
    match rest {
        Some(rest) if !is_generic(rest) => parts.push(rest),
        // `rec07.wav` goes with its pieces, but `1.wav` of one class is not `1.wav` of another.
        _ => {
            parts.extend([stem].into_iter().chain((rest.is_some() || !is_distinctive(stem)).then_some(name)))
        }
    }
    parts.join("/")
}

fn is_distinctive(stem: &str) -> bool {
    stem.contains(char::is_alphabetic) && stem.contains(|letter: char| letter.is_ascii_digit())
}

/// `rec07` of `rec07_003`, `rec07-B`, `rec07 (2)`, `rec07_take2` and `rec07b`.
fn without_piece(stem: &str) -> Option<&str> {
    let unlettered = stem.strip_suffix(|letter: char| letter.is_ascii_alphabetic());
    if let Some(rest) = unlettered
        .filter(|rest| rest.ends_with(|letter: char| letter.is_ascii_digit() || SEPARATORS.contains(&letter)))
    {
        return Some(rest);
    }
    let (rest, last) = stem.trim_end_matches(')').rsplit_once(SEPARATORS)?;
    let word = last.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
    // A longer number is an identifier or a time.
    let is_count = (1..=6).contains(&(last.len() - word.len()));
    (is_count && PIECE_WORDS.iter().any(|known| known.eq_ignore_ascii_case(word))).then_some(rest)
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
