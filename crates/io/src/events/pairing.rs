//! Pairing annotation files with their recordings.

use super::options::AnnotationOptions;
use super::read::{Content, read};
use super::recordings::Recordings;
use super::sheet::Sheet;
use crate::folder::{self, Contents, InputFile};
use crate::listing::row::locate;
use sonodict_core::{Error, Result};
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

/// Finds the recordings of a file that was given by itself.
pub(super) fn with_its_recordings(mut sheet: Sheet) -> Sheet {
    let Contents { mut clips, .. } = Contents::beside(&sheet.path);
    if !sheet.names_recordings {
        let name = folder::spelled(sheet.path.file_name().unwrap_or_default());
        let name = format!("{}.wav", name.split('.').next().unwrap_or_default());
        let expected = InputFile { path: sheet.path.with_file_name(&name), name };
        let InputFile { path, name } = Recordings::new(&clips).namesake_of(&sheet.path).unwrap_or(&expected);
        sheet.assign(path, name);
        return sheet;
    }
    // `detect` and `search` write paths as they were given, wherever their CSV goes.
    let is_from_here = !sheet.marks.iter().any(|mark| mark.listing.path.exists());
    for listing in sheet.marks.iter_mut().map(|mark| &mut mark.listing).filter(|_| is_from_here) {
        if Path::new(&listing.name).is_file() {
            listing.path = listing.name.clone().into();
        }
    }
    // The last folders of a path from another computer may be below this file.
    let home = sheet.path.parent().unwrap_or(&sheet.path);
    let names = sheet
        .marks
        .iter()
        .flat_map(|mark| mark.last_file.iter().map(|file| &file.0).chain([&mark.listing.name]));
    let tails: BTreeSet<String> = BTreeSet::from_iter(names)
        .into_iter()
        .flat_map(|name| name.match_indices(['/', '\\']).map(|(at, _)| name[at + 1..].replace('\\', "/")))
        .filter(|tail| tail.contains('/') && !tail.starts_with('/'))
        .collect();
    clips.extend(
        tails
            .into_iter()
            .map(|name| InputFile { path: locate(home, &name), name })
            .filter(|file| file.path.is_file()),
    );
    Recordings::new(&clips).relocate(&mut sheet);
    sheet
}

/// The annotation files of one recording.
pub(super) fn of_recording(
    path: &Path,
    options: &AnnotationOptions,
    warnings: &mut Vec<String>,
) -> Result<Vec<Sheet>> {
    let Contents { mut clips, mut texts, .. } = Contents::beside(path);
    clips.retain(|clip| clip.path.file_stem() != path.file_stem());
    clips.push(InputFile { path: path.into(), name: folder::spelled(path.file_name().unwrap_or_default()) });
    // `a.2.txt` belongs to `a.wav` only if there is no `a.2.wav`.
    let neighbours = Recordings::new(&clips);
    texts.retain(|text| neighbours.namesake_of(text).is_some_and(|clip| clip.path == path));
    pair(path, &clips[clips.len() - 1..], texts, options, warnings)
}

/// The annotation files of a folder's recordings. Unless events are asked for, a folder with clips in its
/// subfolders has none: those are classes.
pub(super) fn of_folder(
    path: &Path,
    options: &AnnotationOptions,
    warnings: &mut Vec<String>,
) -> Result<Vec<Sheet>> {
    let Contents { clips, texts, .. } = Contents::of(path)?;
    if !options.asks_for_events() && clips.iter().any(|clip| clip.name.contains('/')) {
        return Ok(Vec::new());
    }
    pair(path, &clips, texts, options, warnings)
}

fn pair(
    root: &Path,
    clips: &[InputFile],
    texts: Vec<PathBuf>,
    options: &AnnotationOptions,
    warnings: &mut Vec<String>,
) -> Result<Vec<Sheet>> {
    let recordings = Recordings::new(clips);
    let (mut sheets, mut errors, mut unreadable, mut strays) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for text in texts {
        match (read(&text, options), recordings.namesake_of(&text)) {
            (Ok(Content::Events(mut sheet)), _) if sheet.names_recordings => {
                recordings.relocate(&mut sheet);
                sheets.push(sheet);
            }
            (Ok(Content::Events(mut sheet)), Some(InputFile { path, name })) => {
                sheet.assign(path, name);
                sheets.push(sheet);
            }
            (Ok(Content::Events(sheet)), None) if clips.is_empty() => sheets.push(with_its_recordings(sheet)),
            (Ok(Content::Events(_)), None) => strays.push(text),
            (Ok(Content::Unreadable(error)), namesake) => unreadable.push((error, namesake)),
            (Ok(Content::Clips | Content::Notes), Some(_)) => {
                warnings.push(format!("{}: it has no times, and is ignored", text.display()));
            }
            (Ok(Content::Clips | Content::Notes), None) => {}
            (Err(error), _) => errors.push(error),
        }
    }
    let annotated: HashSet<_> =
        sheets.iter().flat_map(|sheet| &sheet.marks).map(|mark| &mark.listing.path).collect();
    // A file that cannot be read is passed over only if no recording has to do without it.
    for (error, namesake) in unreadable {
        let is_needed = match namesake {
            Some(clip) => !annotated.contains(&clip.path),
            None => sheets.is_empty() && (options.asks_for_events() || clips.is_empty()),
        };
        if is_needed { errors.push(error) } else { warnings.push(format!("ignored {error}")) }
    }
    Error::all(errors)?;
    let (root, bare) =
        (root.display(), Vec::from_iter(clips.iter().filter(|clip| !annotated.contains(&clip.path))));
    warnings.extend(bare.first().map(|InputFile { name, .. }| {
        format!(
            "{root}: {} recordings, such as `{name}`, have no annotation file and are left out; an empty .txt \
             file marks one as all background",
            bare.len()
        )
    }));
    warnings.extend(strays.first().map(|first| {
        let (count, first) = (strays.len(), first.display());
        format!("{root}: {count} annotation files, such as {first}, are named after no one recording and are left out")
    }));
    Ok(sheets)
}

/// How many of `texts` mark events in `clips`.
pub(crate) fn count_annotation_files(clips: &[InputFile], texts: &[PathBuf]) -> usize {
    let recordings = Recordings::new(if texts.is_empty() { &[] } else { clips });
    let marks_events = |text: &&PathBuf| match read(text, &AnnotationOptions::default()) {
        Ok(Content::Events(sheet)) => {
            sheet.names_recordings || (!sheet.marks.is_empty() && recordings.namesake_of(text).is_some())
        }
        _ => false,
    };
    texts.iter().filter(marks_events).count()
}

/// Why the first of `texts` that may be meant as annotations is not read as such.
pub(crate) fn why_unused(texts: &[PathBuf]) -> Option<Error> {
    texts.iter().find_map(|text| match read(text, &AnnotationOptions::default()) {
        Ok(Content::Events(sheet)) if !sheet.names_recordings && !sheet.marks.is_empty() => {
            Some(Error::file(
                text,
                "no recording has its name",
                "name it after its recording, as `night.txt` for `night.wav`",
            ))
        }
        Ok(Content::Clips) => Some(Error::file(
            text,
            "a folder's manifest is read only if it is called meta.csv",
            "give this file as the data",
        )),
        Ok(Content::Unreadable(error)) | Err(error) => Some(error),
        Ok(_) => None,
    })
}
