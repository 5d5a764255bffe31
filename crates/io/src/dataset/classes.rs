//! A folder with a subfolder for each class.

use crate::events::pairing;
use crate::folder::{Contents, InputFile, format, is_named_like_a_clip};
use crate::listing::row::Listing;
use sonodict_audio::Format;
use sonodict_core::{Error, Result};
use std::collections::HashSet;
use std::path::Path;

/// The clips labelled by the subfolder of `root` that holds them, and the number that are in none. All that
/// is left out gets a warning.
pub(super) fn listings(root: &Path, warnings: &mut Vec<String>) -> Result<(Vec<Listing>, usize)> {
    let Contents { clips, texts, subfolders } = Contents::of(root)?;
    let annotated = pairing::count_annotation_files(&clips, &texts);
    let (mut listings, mut unsupported, mut loose) = (Vec::new(), Vec::new(), 0);
    for InputFile { path, name } in clips {
        let Some(label) = name.split_once('/').map(|(label, _)| label.to_owned()) else {
            loose += 1;
            continue;
        };
        match (!is_named_like_a_clip(&name)).then(|| format(&path)).flatten() {
            Some(Format::Unsupported(format)) => unsupported.push(format!("`{name}` ({format})")),
            _ => listings.push(Listing { path, name, label, ..Listing::default() }),
        }
    }
    let unsupported = unsupported.first().map(|first| match unsupported.len() {
        1 => format!("{first} is in an unsupported format"),
        count => format!("{count} files, such as {first}, are in unsupported formats"),
    });
    if listings.is_empty() {
        let remedy =
            "put each class's clips in a subfolder, or give a manifest with the columns `path,label`";
        return Err(match unsupported {
            Some(problem) => Error::file(root, problem, "convert the clips to WAV or FLAC"),
            None => pairing::why_unused(&texts).unwrap_or_else(|| {
                Error::file(root, "none of its subfolders holds audio or .npy files", remedy)
            }),
        });
    }

    let mut warn = |text: String| warnings.push(format!("{}: {text}", root.display()));
    if annotated > 0 {
        warn(format!(
            "{annotated} annotation files are ignored, since subfolders are classes; ask for events to use them"
        ));
    }
    if loose > 0 {
        warn(format!("{loose} clips are in no class folder, and are left out"));
    }
    if let Some(problem) = unsupported {
        warn(format!("{problem}, and left out; convert such files to WAV or FLAC"));
    }
    let labels: HashSet<&String> = listings.iter().map(|listing| &listing.label).collect();
    for (name, is_text) in &subfolders {
        if !labels.contains(name) {
            warn(format!("the folder `{name}` holds no clip that can be read, and is not a class"));
        } else if !is_text {
            warn(format!("the name of the folder `{name}` is not UTF-8, so its label spells the bytes out"));
        }
    }
    Ok((listings, loose))
}
