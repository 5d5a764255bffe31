//! Finding a recording by its name, among others that may share it.

use super::sheet::Sheet;
use crate::folder::{InputFile, file_name, spelled};
use crate::table::faults::fault;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use unicode_normalization::UnicodeNormalization;

/// Recordings by their file names, with and without the extension.
pub(super) struct Recordings<'a>(HashMap<String, Vec<&'a InputFile>>);

/// The recordings that fit a name best.
struct Matches<'a> {
    files: Vec<&'a InputFile>,
    /// How many of the folders above them agree with the stated ones.
    folders: usize,
}

/// The folders and the file in a path from any system, with one spelling for accents.
fn parts(path: &str) -> Vec<String> {
    path.split(['/', '\\'])
        .filter(|part| !["", "."].contains(part))
        .map(|part| part.nfc().collect())
        .collect()
}

fn folders(path: &Path) -> Vec<String> {
    parts(&spelled(path.parent().unwrap_or(path).as_os_str()))
}

fn shared<'a>(one: impl Iterator<Item = &'a String>, other: impl Iterator<Item = &'a String>) -> usize {
    one.zip(other).take_while(|(one, other)| one == other).count()
}

impl<'a> Recordings<'a> {
    pub(super) fn new(files: &'a [InputFile]) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for file in files {
            for name in
                HashSet::<_>::from_iter([file.path.file_name(), file.path.file_stem()].into_iter().flatten())
            {
                by_name.entry(spelled(name).nfc().collect()).or_default().push(file);
            }
        }
        Self(by_name)
    }

    /// The recordings called `name` whose folders end most like the `stated` ones, and of those the nearest to the
    /// annotation file `sheet`.
    fn called(&self, name: &str, stated: &[String], sheet: &Path) -> Option<Matches<'a>> {
        let home = folders(sheet);
        let fit = |file: &InputFile| {
            let own = folders(&file.path);
            (shared(own.iter().rev(), stated.iter().rev()), own == home, shared(own.iter(), home.iter()))
        };
        let namesakes = self.0.get(&name.nfc().collect::<String>())?;
        let best = namesakes.iter().map(|file| fit(file)).max()?;
        let mut files: Vec<_> = namesakes.iter().copied().filter(|file| fit(file) == best).collect();
        // `night.wav` and `night.flac` in one folder are one recording.
        files.dedup_by(|one, other| one.path.parent() == other.path.parent());
        Some(Matches { files, folders: best.0 })
    }

    /// `night.wav` for `night.txt`, `night.wav.csv`, `night.Table.1.selections.txt` or `night_labels.txt`.
    pub(super) fn namesake_of(&self, sheet: &Path) -> Option<&'a InputFile> {
        let name = spelled(sheet.file_name()?);
        let found = name.rmatch_indices('.').find_map(|(dot, _)| {
            let stems = ["", "_labels", "_annotations"].map(|suffix| name[..dot].strip_suffix(suffix));
            stems.into_iter().flatten().find_map(|stem| self.called(stem, &folders(sheet), sheet))
        })?;
        (found.files.len() == 1).then(|| found.files[0])
    }

    /// Finds the recordings that are not where `sheet` says, as when it has the paths of another computer. Two
    /// paths never become one recording.
    pub(super) fn relocate(&self, sheet: &mut Sheet) {
        let stated: BTreeMap<Vec<String>, _> =
            sheet.marks.iter().rev().map(|mark| (parts(&mark.listing.name), &mark.listing)).collect();
        let mut claims: BTreeMap<&Path, Vec<_>> = BTreeMap::new();
        for (parts, &listing) in &stated {
            if listing.path.exists() {
                claims.entry(&listing.path).or_default().push((usize::MAX, parts, listing));
            } else if let Some(Matches { files, folders }) = self.find(&listing.name, &sheet.path) {
                if let [one, other, ..] = files[..] {
                    let problem = format!(
                        "`{}` could be {} or {}",
                        listing.name,
                        one.path.display(),
                        other.path.display()
                    );
                    sheet.faults.push(fault(listing.line, problem, "give its folder too"));
                }
                claims.entry(&files[0].path).or_default().push((folders, parts, listing));
            }
        }
        let mut found: HashMap<Vec<String>, PathBuf> = HashMap::new();
        for (path, mut claims) in claims {
            claims.sort_by_key(|claim| std::cmp::Reverse(claim.0));
            if let [(best, _, one), (second, _, other), ..] = claims[..]
                && best == second
                && best < usize::MAX
            {
                let problem = format!("both `{}` and `{}` could be {}", one.name, other.name, path.display());
                sheet.faults.push(fault(other.line, problem, "put the recordings in folders of those names"));
            }
            found.insert(claims[0].1.clone(), path.into());
        }
        for mark in &mut sheet.marks {
            if let Some(path) = found.get(&parts(&mark.listing.name)) {
                mark.listing.path.clone_from(path);
            }
            if let Some((name, path)) = mark.last_file.as_mut().filter(|(_, path)| !path.exists())
                && let Some(Matches { files, .. }) = self.find(name, &sheet.path)
            {
                path.clone_from(&files[0].path);
            }
        }
    }

    /// A path from another computer may have led anywhere. A relative one must end as the recording's does, or
    /// the other way round.
    fn find(&self, name: &str, sheet: &Path) -> Option<Matches<'a>> {
        let is_absolute = name.starts_with(['/', '\\']) || name.get(1..2) == Some(":");
        let mut stated = parts(name);
        stated.pop();
        let found = self.called(file_name(name), &stated, sheet)?;
        let depth = found.files[0].name.matches('/').count();
        (is_absolute || found.folders >= stated.len().min(depth)).then_some(found)
    }
}
