//! Names for one output file an input.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use unicode_normalization::UnicodeNormalization;

/// Leaves room for a number and an extension within the 255 bytes that file systems allow.
const LONGEST_STEM: usize = 230;

/// A file stem for each path, such that no two are equal, even where case is ignored. The first path
/// with a stem keeps it; later ones get the lowest number that no other input's stem has.
///
/// ```
/// let stems = sonodict_io::unique_stems(["dog/1.wav", "cat/1.wav", "1-2.flac"]);
/// assert_eq!(stems, ["1", "1-3", "1-2"]);
/// ```
pub fn unique_stems(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Vec<String> {
    let mut stems: Vec<String> = paths.into_iter().map(|path| stem(path.as_ref())).collect();
    let mut taken: HashSet<String> = stems.iter().map(|stem| fold_case(stem)).collect();
    let mut last_number: HashMap<String, usize> = HashMap::new();
    for stem in &mut stems {
        let number = last_number.entry(fold_case(stem)).or_default();
        *number += 1;
        if *number > 1 {
            while !taken.insert(fold_case(&format!("{stem}-{number}"))) {
                *number += 1;
            }
            *stem = format!("{stem}-{number}");
        }
    }
    stems
}

fn stem(path: &Path) -> String {
    let mut stem = path.file_stem().map_or("clip".into(), |stem| stem.to_string_lossy().into_owned());
    while stem.len() > LONGEST_STEM {
        stem.pop();
    }
    stem
}

/// Going through both cases also unites letters with two lower-case forms, such as the Greek sigma.
/// macOS also ignores how an accent is stored.
fn fold_case(name: &str) -> String {
    name.to_lowercase().to_uppercase().nfc().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn stems_that_differ_only_in_case_or_beyond_the_longest_name_are_numbered() {
        assert_eq!(
            unique_stems(["a/Café.wav", "b/CAFÉ.flac", "take.1.wav", ".."]),
            ["Café", "CAFÉ-2", "take.1", "clip"]
        );
        assert_eq!(unique_stems(["é.wav", "e\u{301}.wav"]), ["é", "e\u{301}-2"]);
        let long = unique_stems(["a", "b"].map(|last| "é".repeat(120) + last));
        assert_eq!(long[1], long[0].clone() + "-2");
    }

    proptest! {
        #![proptest_config(crate::fixtures::seeded(300))]
        #[test]
        fn no_two_stems_collide(paths in proptest::collection::vec("[xy]/[aA](-[23]){0,2}\\.wav", 0..12)) {
            let stems: HashSet<_> = unique_stems(&paths).iter().map(|stem| stem.to_lowercase()).collect();
            prop_assert_eq!(stems.len(), paths.len());
        }
    }
}
