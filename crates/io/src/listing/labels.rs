//! Labels are text, and a typing error must not quietly make a class of its own.

use sonodict_core::{Error, Result};
use std::collections::{HashMap, HashSet};
use unicode_normalization::UnicodeNormalization;

/// One spelling for a label's accents, which macOS stores apart from their letters.
pub(crate) fn compose_accents(label: &mut String) {
    if !label.is_ascii() {
        *label = label.nfc().collect();
    }
}

/// Refuses labels that differ only in case, unless `may_differ_in_case`, and warns of those that look alike. Each
/// label comes with its place, which `describe` puts in words.
pub(crate) fn check<'a, P: Copy>(
    labels: impl Iterator<Item = (&'a str, P)>,
    describe: impl Fn(P) -> String,
    may_differ_in_case: impl Fn(&str) -> bool,
) -> Result<Vec<String>> {
    let (mut seen, mut by_letters, mut by_look) = (HashSet::new(), HashMap::new(), HashMap::new());
    let mut warnings = Vec::new();
    for (label, place) in labels.filter(|(label, _)| seen.insert(*label)) {
        let both =
            |(first, at)| format!("the labels `{first}`{} and `{label}`{}", describe(at), describe(place));
        if let Some(first) = by_letters.insert(label.to_lowercase(), (label, place))
            && !may_differ_in_case(label)
        {
            let remedy = "spell them alike if they are one class, or rename one";
            return Err(Error::data(format!("{} differ only in case", both(first)), remedy));
        }
        if let Some(first) = by_look.insert(look(label), (label, place)) {
            warnings.push(format!("{} look alike, but count as two classes", both(first)));
        }
    }
    Ok(warnings)
}

/// A number's value, or the text without what separates its words or ends a sentence.
fn look(label: &str) -> String {
    let plain = label.nfkc().collect::<String>().to_lowercase();
    let words = || {
        plain
            .trim_end_matches(['.', ','])
            .replace(|letter: char| letter.is_whitespace() || "_-".contains(letter), "")
    };
    plain.parse::<f64>().map_or_else(|_| words(), |number| number.to_string())
}
