//! Pairing annotation files with the recordings that they are named after.

use super::sheet::Sheet;
use super::{AnnotationOptions, raven};
use crate::dataset::InputFile;
use crate::dataset::folder::{self, Contents};
use sonodict_core::{Error, Result};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

/// Recordings by their file names, with and without the extension.
struct Recordings<'a>(HashMap<String, Vec<&'a InputFile>>);

impl<'a> Recordings<'a> {
    fn new(files: &'a [InputFile]) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for file in files {
            let names: HashSet<_> =
                [file.path.file_name(), file.path.file_stem()].into_iter().flatten().collect();
            names.into_iter().for_each(|name| by_name.entry(folder::spelled(name)).or_default().push(file));
        }
        Self(by_name)
    }

    /// The recording of that name in the folder `home`, or else the only one anywhere.
    fn called(&self, name: &str, home: Option<&Path>) -> Option<&'a InputFile> {
        let namesakes = self.0.get(name)?;
        let beside = namesakes.iter().find(|file| file.path.parent() == home);
        beside.or(namesakes.first().filter(|_| namesakes.len() == 1)).copied()
    }

    /// `night.wav` for `night.txt`, `night.wav.csv`, `night.Table.1.selections.txt` or `night_labels.txt`.
    fn of(&self, sheet: &Path) -> Option<&'a InputFile> {
        let name = folder::spelled(sheet.file_name()?);
        name.rmatch_indices('.').find_map(|(dot, _)| {
            let stems = ["", "_labels", "_annotations"].map(|suffix| name[..dot].strip_suffix(suffix));
            stems.into_iter().flatten().find_map(|stem| self.called(stem, sheet.parent()))
        })
    }

    /// Raven states paths on the machine where the table was made, so the file's name has to do.
    fn relocate(&self, sheet: &mut Sheet) {
        let is_elsewhere =
            |name: &str| name.starts_with(['/', '\\']) || name.contains(":\\") || !name.contains(['/', '\\']);
        for listing in sheet.marks.iter_mut().map(|mark| &mut mark.listing) {
            if is_elsewhere(&listing.name)
                && let Some(found) = self.called(raven::file_name(&listing.name), sheet.path.parent())
                && !listing.path.exists()
            {
                listing.path = found.path.clone();
            }
        }
    }
}

/// The files in the folder that holds `path`.
fn neighbours(path: &Path) -> Vec<InputFile> {
    let home = path.parent().unwrap_or(path);
    let entries = home.join(".").read_dir().into_iter().flatten().flatten();
    let file = |name: std::ffi::OsString| InputFile { path: home.join(&name), name: folder::spelled(&name) };
    let mut files: Vec<_> = entries.map(|entry| file(entry.file_name())).collect();
    files.sort_by(|one, other| one.name.cmp(&other.name));
    files
}

/// Finds the recordings of a file that was given by itself.
pub(super) fn with_its_recording(mut sheet: Sheet) -> Sheet {
    let mut files = neighbours(&sheet.path);
    files.retain(|file| folder::is_named_like_a_clip(&file.name));
    let recordings = Recordings::new(&files);
    if sheet.names_recordings() {
        recordings.relocate(&mut sheet);
        // `detect` and `search` write paths as they were given, wherever their CSV goes.
        if !sheet.marks.iter().any(|mark| mark.listing.path.exists()) {
            let listings = sheet.marks.iter_mut().map(|mark| &mut mark.listing);
            listings
                .filter(|row| Path::new(&row.name).is_file())
                .for_each(|row| row.path = row.name.clone().into());
        }
    } else if let Some(InputFile { path, name }) = recordings.of(&sheet.path) {
        sheet.assign(path, name);
    } else {
        let name = folder::spelled(sheet.path.file_name().unwrap_or_default());
        let name = format!("{}.wav", name.split('.').next().unwrap_or_default());
        sheet.assign(&sheet.path.with_file_name(&name), &name);
    }
    sheet
}

/// The annotation files of a folder's recordings, or of one recording. Unless events are asked for, a folder
/// with clips in its subfolders has none: those are classes.
pub(super) fn sheets(
    path: &Path,
    options: &AnnotationOptions,
    warnings: &mut Vec<String>,
) -> Result<Vec<Sheet>> {
    let (clips, texts): (Vec<InputFile>, Vec<PathBuf>) = if path.is_dir() {
        let Contents { clips, texts, .. } = Contents::of(path)?;
        (clips, texts)
    } else if options.asks_for_events() && folder::starts_like_a_clip(path) {
        // `a.2.txt` belongs to `a.wav` only if there is no `a.2.wav`.
        let is_clip = |file: &InputFile| file.path == path || folder::is_named_like_a_clip(&file.name);
        let (mut clips, others): (Vec<_>, _) = neighbours(path).into_iter().partition(is_clip);
        clips.retain(|clip| clip.path == path || clip.path.file_stem() != path.file_stem());
        let all = Recordings::new(&clips);
        let is_its_own = |text: &PathBuf| {
            folder::is_named_like_annotations(text) && all.of(text).is_some_and(|clip| clip.path == path)
        };
        let texts = others.into_iter().map(|file| file.path).filter(is_its_own).collect();
        clips.retain(|clip| clip.path == path);
        (clips, texts)
    } else {
        return Ok(Vec::new());
    };
    if !options.asks_for_events() && clips.iter().any(|clip| clip.name.contains('/')) {
        return Ok(Vec::new());
    }
    let recordings = Recordings::new(&clips);
    let (mut sheets, mut errors, mut strays) = (Vec::new(), Vec::new(), Vec::new());
    for text in texts {
        let namesake = recordings.of(&text);
        match (Sheet::read(&text, options), namesake) {
            (Ok(Some(mut sheet)), _) if sheet.names_recordings() => {
                recordings.relocate(&mut sheet);
                sheets.push(sheet);
            }
            (Ok(Some(mut sheet)), Some(InputFile { path, name })) => {
                sheet.assign(path, name);
                sheets.push(sheet);
            }
            (Ok(Some(sheet)), None) if clips.is_empty() => sheets.push(with_its_recording(sheet)),
            (Ok(Some(_)), None) => strays.push(text),
            (Ok(None), Some(_)) => {
                warnings.push(format!("{}: it marks no events, and is ignored", text.display()))
            }
            (Ok(None), None) => {}
            (Err(error), None) if !clips.is_empty() => warnings.push(format!("ignored {error}")),
            (Err(error), _) => errors.push(error),
        }
    }
    Error::all(errors)?;
    let annotated: HashSet<_> =
        sheets.iter().flat_map(|sheet| &sheet.marks).map(|mark| &mark.listing.path).collect();
    let bare: Vec<_> = clips.iter().filter(|clip| !annotated.contains(&clip.path)).collect();
    let path = path.display();
    warnings.extend(bare.first().map(|InputFile { name, .. }| {
        format!(
            "{path}: {} recordings, such as `{name}`, have no annotation file and are left out; an empty .txt \
             file marks one as all background",
            bare.len()
        )
    }));
    warnings.extend(strays.first().map(|first| {
        let (count, first) = (strays.len(), first.display());
        format!(
            "{path}: {count} annotation files, such as {first}, are named after no recording and are left out"
        )
    }));
    Ok(sheets)
}

/// For class folders: how many of the annotation files in `texts` are named after one of `clips`.
pub(in crate::dataset) fn annotated(clips: &[InputFile], texts: &[PathBuf]) -> usize {
    let recordings = Recordings::new(if texts.is_empty() { &[] } else { clips });
    let has_events = |text: &Path| {
        Sheet::read(text, &AnnotationOptions::default())
            .ok()
            .flatten()
            .is_some_and(|sheet| !sheet.marks.is_empty())
    };
    texts.iter().filter(|text| recordings.of(text).is_some() && has_events(text)).count()
}
