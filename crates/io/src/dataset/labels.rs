//! Labels are text, and a slip of the pen must not quietly make a class of its own.

use super::Listing;
use sonodict_core::{Error, Result};
use std::collections::{HashMap, HashSet};
use unicode_normalization::UnicodeNormalization;

/// Gives each label one spelling for its accents, which macOS stores apart from their letters. Labels that
/// differ only in case are an error, and those that look alike get a warning.
pub(super) fn settle(listings: &mut [Listing]) -> Result<Vec<String>> {
    for listing in listings.iter_mut().filter(|listing| !listing.label.is_ascii()) {
        listing.label = listing.label.nfc().collect();
    }
    let (mut seen, mut by_letters, mut by_look) = (HashSet::new(), HashMap::new(), HashMap::new());
    let mut warnings = Vec::new();
    for listing in listings.iter().filter(|listing| seen.insert(&listing.label)) {
        let both = |first| format!("the labels {} and {}", described(first), described(listing));
        if let Some(first) = by_letters.insert(listing.label.to_lowercase(), listing) {
            let remedy = "spell them alike if they are one class, or rename one";
            return Err(Error::data(format!("{} differ only in case", both(first)), remedy));
        }
        if let Some(first) = by_look.insert(look(&listing.label), listing) {
            warnings.push(format!("{} look alike, but count as two classes", both(first)));
        }
    }
    Ok(warnings)
}

fn described(listing: &Listing) -> String {
    match listing.line {
        0 => format!("`{}`", listing.label),
        line => format!("`{}` (line {line})", listing.label),
    }
}

/// A number's value, or the text without what separates its words or ends a sentence.
pub(super) fn look(label: &str) -> String {
    let plain = label.nfkc().collect::<String>().to_lowercase();
    let words = || {
        plain
            .trim_end_matches(['.', ','])
            .replace(|letter: char| letter.is_whitespace() || "_-".contains(letter), "")
    };
    plain.parse::<f64>().map_or_else(|_| words(), |number| number.to_string())
}
