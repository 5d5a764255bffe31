//! Raven tables and Audacity labels: a file for each recording.

use sonodict::io::{AudioReader, EventFormat, OutputKind, resolve_path};
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

/// For each of `files`, its path from the folder that holds all inputs, without its extension. An output folder
/// then mirrors the archive, and the archive itself gets each table beside its recording.
pub fn stems(given: &[PathBuf], files: &[PathBuf]) -> Vec<PathBuf> {
    let folders: Vec<_> =
        given.iter().filter(|path| path.is_dir()).map(|path| (path, resolve_path(path))).collect();
    // Links within a folder are not resolved, since they may lead anywhere.
    let locate = |file: &PathBuf| {
        let within = folders.iter().find_map(|(given, real)| Some(real.join(file.strip_prefix(given).ok()?)));
        within.unwrap_or_else(|| {
            resolve_path(file.parent().unwrap_or(file)).join(file.file_name().unwrap_or_default())
        })
    };
    let places: Vec<_> = files.iter().map(locate).collect();
    let homes =
        places.iter().filter_map(|file| file.parent()).chain(folders.iter().map(|(_, real)| real.as_path()));
    let first = homes.clone().next().unwrap_or(Path::new(""));
    let shared = |home: &Path| {
        first.components().zip(home.components()).take_while(|(one, other)| one == other).count()
    };
    let depth = homes.map(shared).min().unwrap_or(0);
    let from_root = |file: &PathBuf| -> PathBuf {
        file.components().skip(depth).filter(|part| matches!(part, Component::Normal(_))).collect()
    };
    let paths: Vec<_> = places.iter().map(from_root).collect();
    let key = |path: &Path| path.with_extension("").to_string_lossy().to_lowercase();
    let mut namesakes = HashMap::new();
    paths.iter().for_each(|path| *namesakes.entry(key(path)).or_insert(0) += 1);
    // `night.wav` and `night.flac` keep their extensions.
    paths
        .iter()
        .map(|path| if namesakes[&key(path)] > 1 { path.clone() } else { path.with_extension("") })
        .collect()
}

#[derive(Clone, Copy)]
pub enum Program {
    Raven,
    Audacity,
}

impl Program {
    pub fn kind(self) -> OutputKind {
        match self {
            Self::Raven => OutputKind::Table,
            Self::Audacity => OutputKind::Timeline,
        }
    }

    /// The name that the program itself would suggest.
    pub fn path(self, folder: &Path, stem: &Path) -> PathBuf {
        let mut path = folder.join(stem).into_os_string();
        path.push(match self {
            Self::Raven => ".Table.1.selections.txt",
            Self::Audacity => ".txt",
        });
        path.into()
    }

    /// `channel` is the one that is read of a recording that has several.
    pub fn format(self, recording: &Path, channel: Option<usize>) -> EventFormat {
        match self {
            Self::Raven => {
                let audio = AudioReader::open(recording, None).ok();
                let (rate_hz, channels) = audio.map_or((0, 1), |audio| (audio.rate_hz(), audio.channels()));
                EventFormat::Raven {
                    high_hz: rate_hz / 2,
                    channel: channel.filter(|_| channels > 1).unwrap_or(0),
                }
            }
            Self::Audacity => EventFormat::Audacity,
        }
    }
}
