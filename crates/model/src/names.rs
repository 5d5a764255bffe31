//! Names for recordings that are safe to share.

use std::collections::{HashMap, HashSet};

/// For each of `paths`, its file name with only as many folders as tell it from the others. Models and reports
/// hold these names, since the folders above a data set often name a person or a place.
///
/// ```
/// let paths = ["/home/ada/set/dog/1.wav", "/home/ada/set/cat/1.wav", "/home/ada/set/cat/tom.wav"];
/// assert_eq!(sonodict_model::short_names(&paths), ["dog/1.wav", "cat/1.wav", "tom.wav"]);
/// ```
pub fn short_names(paths: &[impl AsRef<str>]) -> Vec<String> {
    let is_name = |part: &&str| !matches!(*part, "" | "." | "..");
    let paths: Vec<Vec<&str>> =
        paths.iter().map(|path| path.as_ref().split(['/', '\\']).filter(is_name).collect()).collect();
    let mut paths_by_ending: HashMap<&[&str], usize> = HashMap::new();
    for parts in HashSet::<&Vec<&str>>::from_iter(&paths) {
        (0..parts.len()).for_each(|first| *paths_by_ending.entry(&parts[first..]).or_default() += 1);
    }
    let shortest = |parts: &Vec<&str>| {
        let first = (0..parts.len()).rfind(|&first| paths_by_ending[&parts[first..]] == 1);
        parts[first.unwrap_or(0)..].join("/")
    };
    paths.iter().map(shortest).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_folder_above_the_clips_is_kept_wherever_they_lie_and_however_often_they_are_listed() {
        let paths =
            ["/home/ada/a.wav", r"C:\Users\bo\b.wav", "../../cy/c.wav", "/home/ada/./a.wav", "clip 4", ""];
        assert_eq!(short_names(&paths), ["a.wav", "b.wav", "c.wav", "a.wav", "clip 4", ""]);
        let sets = ["/home/ada/train/dog/1.wav", "/mnt/test/dog/1.wav", "dog/1.wav"];
        assert_eq!(short_names(&sets), ["train/dog/1.wav", "test/dog/1.wav", "dog/1.wav"]);
    }
}
