//! Users' labels and paths, made to fit a picture or a page.

/// `text` cut to `most` characters, with an ellipsis if it was longer.
pub(crate) fn shorten(text: &str, most: usize) -> String {
    if text.chars().count() <= most {
        return text.into();
    }
    text.chars().take(most.saturating_sub(1)).chain(['…']).collect()
}

/// `path` cut to its last `most` characters, since the end tells one path from another.
pub(crate) fn shorten_path(path: &str, most: usize) -> String {
    shorten(&String::from_iter(path.chars().rev()), most).chars().rev().collect()
}

/// `text` with U+FFFD for the characters that XML has no way to write.
pub(crate) fn printable(text: &str) -> String {
    text.replace(|character| matches!(character, '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}
