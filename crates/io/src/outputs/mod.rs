//! The one rule for what an output may replace.

mod kind;
mod place;
mod record;
#[cfg(test)]
mod tests;

pub use kind::OutputKind;
pub use place::resolve_path;

use crate::atomic::{PendingFile, is_stream, write_atomically};
use place::way_to;
use record::{Entry, Record};
use sonodict_core::{Error, Result};
use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// The files that a job reads and writes, checked against each other and the disk before any work.
///
/// An output may be new, be a pipe or a device, or replace an empty file. Beyond that, unless it is forced:
///
/// - It never replaces an input.
/// - A model, a page, JSON, a picture or a sound replaces a file of its [kind](OutputKind).
/// - An array, a table, a timeline or a recipe replaces only a file that is still as [`Outputs`] wrote it, and
///   that has no verdicts, unless it [carries verdicts](Self::writes_verdicts) itself. The hashes are in the file `.sonodict-outputs` in the output's folder.
/// - An output that is [named after a clip](Self::writes_for) replaces only one that came from a clip of this job.
///
/// No two outputs share a path, even when forced.
///
/// ```
/// use sonodict_io::{OutputKind, OutputPlan};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("found.csv");
/// let plan = || OutputPlan::new(false).writes(OutputKind::Table, [&path]);
/// plan().check()?.write(&path, "onset,label\n1.5,owl\n")?;
/// assert!(plan().check().is_ok());
/// std::fs::write(&path, "onset,label\n1.5,fox\n")?;
/// assert!(plan().check().is_err(), "somebody corrected it");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is protected until `check` is called"]
pub struct OutputPlan {
    force: bool,
    inputs: Vec<PathBuf>,
    outputs: Vec<Output>,
}

#[derive(Clone, Debug)]
struct Output {
    kind: OutputKind,
    path: PathBuf,
    /// The clip that it is named after.
    source: Option<PathBuf>,
    has_verdicts: bool,
}

/// The length of a file that has content, and when it last changed.
type Stamp = Option<(u64, Option<SystemTime>)>;

/// The outputs of an [`OutputPlan`] that passed its check. Writing through it keeps the record that lets a later
/// job replace them.
#[derive(Debug)]
pub struct Outputs {
    force: bool,
    /// Each by its path as given, with the stamp of the file that it may replace.
    planned: HashMap<PathBuf, (Output, Stamp)>,
}

impl OutputPlan {
    /// An empty plan. With `force`, an output replaces any file.
    pub fn new(force: bool) -> Self {
        Self { force, inputs: Vec::new(), outputs: Vec::new() }
    }

    /// Adds files that the job reads.
    pub fn reads(mut self, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.inputs.extend(paths.into_iter().map(Into::into));
        self
    }

    /// Adds outputs whose names the user chose.
    pub fn writes(mut self, kind: OutputKind, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.outputs.extend(paths.into_iter().map(|path| Output::new(kind, path.into())));
        self
    }

    /// Adds tables of hits that carry the verdicts of earlier rounds.
    pub fn writes_verdicts(mut self, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        let table = |path: PathBuf| Output { has_verdicts: true, ..Output::new(OutputKind::Table, path) };
        self.outputs.extend(paths.into_iter().map(|path| table(path.into())));
        self
    }

    /// Adds outputs whose names the job chose, as pairs of a clip and the output that is made from it.
    pub fn writes_for(
        mut self,
        kind: OutputKind,
        pairs: impl IntoIterator<Item = (impl Into<PathBuf>, impl Into<PathBuf>)>,
    ) -> Self {
        for (source, path) in pairs {
            self.outputs.push(Output { source: Some(source.into()), ..Output::new(kind, path.into()) });
        }
        self
    }

    /// Fails now, and not after a long run, if an output must not or could not be written.
    pub fn check(self) -> Result<Outputs> {
        // Opening a pipe to try it would tell its reader that all is over.
        let files = Vec::from_iter(self.outputs.iter().filter(|output| !is_stream(&output.path)));
        check_apart(&files)?;
        let stamps = Vec::from_iter(self.outputs.iter().map(|output| stamp(&output.path)));
        if !self.force {
            check_losses(&files, &self.inputs)?;
        }
        // One new file shows whether its folder can be written.
        let mut folders = HashSet::new();
        let paths = files.iter().map(|output| &output.path);
        paths.filter(|path| path.exists() || folders.insert(path.parent())).try_for_each(|path| {
            PendingFile::reserve(path).map(drop).map_err(|cause| Error::io(path, cause))
        })?;
        let planned = self.outputs.into_iter().zip(stamps).map(|planned| (planned.0.path.clone(), planned));
        Ok(Outputs { force: self.force, planned: planned.collect() })
    }
}

impl Outputs {
    /// Writes one of the planned outputs whole, or leaves what was there.
    pub fn write(&self, path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
        self.write_with(path, |draft| std::fs::write(draft, content).map_err(|cause| Error::io(draft, cause)))
    }

    /// Lets `write` make one of the planned outputs at a temporary path, and then gives that file its name. A pipe
    /// gets a copy, so `write` may seek. It fails if somebody has edited the old file since the check.
    pub fn write_with(&self, path: &Path, write: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let unplanned = || Error::file(path, "it is not among the planned outputs", "add it to the plan");
        let (output, checked) = self.planned.get(path).ok_or_else(unplanned)?;
        let failed = |cause| Error::io(path, cause);
        let (draft, target) = match is_stream(path) {
            true => (tempfile::NamedTempFile::new().map_err(failed)?.into_temp_path(), None),
            false => {
                PendingFile::reserve(path).map(|(draft, target)| (draft, Some(target))).map_err(failed)?
            }
        };
        write(&draft).map_err(|error| match error {
            Error::Io { path, cause, .. } if path == *draft => failed(cause),
            other => other,
        })?;
        let Some(target) = target else {
            return write_atomically(path, |out| io::copy(&mut File::open(&draft)?, out).map(drop));
        };
        if !self.force && stamp(path) != *checked {
            check_losses(&[output], &[])?;
        }
        if output.needs_record() {
            let (folder, name) = folder_and_name(path);
            let (hash, source) = (hash(&draft).map_err(failed)?, output.source_hash(&folder));
            record::append(&folder, &Entry { name, kind: output.kind, hash, source })
                .map_err(|cause| Error::io(folder.join(record::FILE_NAME), cause))?;
        }
        draft.persist(target).map_err(|fault| failed(fault.into()))
    }
}

impl Output {
    fn new(kind: OutputKind, path: PathBuf) -> Self {
        Self { kind, path, source: None, has_verdicts: false }
    }

    fn needs_record(&self) -> bool {
        self.kind.needs_record() || self.source.is_some()
    }

    fn source_hash(&self, folder: &Path) -> Option<String> {
        let way = way_to(self.source.as_ref()?, folder);
        Some(blake3::hash(way.as_os_str().as_encoded_bytes()).to_string())
    }

    /// Why the file at its path, of which the folder's record has these `versions`, must stay, if it must.
    /// `sources` are those of the job's outputs in that folder.
    fn objection(&self, versions: &[Entry], sources: &HashSet<String>) -> Option<String> {
        let file = resolve_path(&self.path);
        if !self.needs_record() {
            return self.kind.mismatch(&file).map(|kind| format!("it is there already, and is not {kind}"));
        }
        let hash = hash(&file).ok();
        let problem = match versions.iter().rfind(|version| Some(&version.hash) == hash.as_ref()) {
            ours if self.kind == OutputKind::Table
                && !(self.has_verdicts && ours.is_some())
                && has_verdicts(&file) =>
            {
                "it holds somebody's verdicts"
            }
            None if versions.is_empty() => {
                "it is there already, and is not recorded as an output of sonodict"
            }
            None => "it has been changed since sonodict wrote it",
            Some(version) if version.kind != self.kind => {
                "it is there already, and is not this kind of output"
            }
            // Clips of one stem are numbered in order, so a new clip can pass a name on to another of the job.
            Some(Entry { source: Some(source), .. }) if self.source.is_some() && sources.contains(source) => {
                return None;
            }
            Some(Entry { source: None, .. }) if self.source.is_none() => return None,
            Some(_) => "it was made from another input",
        };
        Some(problem.into())
    }
}

fn check_apart(outputs: &[&Output]) -> Result<()> {
    let mut places = Vec::from_iter(outputs.iter().map(|output| (resolve_path(&output.path), &output.path)));
    places.sort();
    // A path sorts directly before those that would need it to be a folder.
    match places.windows(2).find(|pair| pair[1].0.starts_with(&pair[0].0)) {
        Some(pair) => Err(Error::file(pair[0].1, "two outputs need this path", "give each its own")),
        None => Ok(()),
    }
}

fn check_losses(outputs: &[&Output], inputs: &[PathBuf]) -> Result<()> {
    let replacing = Vec::from_iter(outputs.iter().filter(|output| stamp(&output.path).is_some()));
    if replacing.is_empty() {
        return Ok(());
    }
    let inputs: HashSet<_> = inputs.iter().map(|path| resolve_path(path)).collect();
    let mut folders: HashMap<PathBuf, (Record, HashSet<String>)> = HashMap::new();
    for output in outputs {
        let folder = folder_and_name(&output.path).0;
        let source = output.source_hash(&folder);
        folders
            .entry(folder)
            .or_insert_with_key(|folder| (record::read(folder), HashSet::new()))
            .1
            .extend(source);
    }
    let mut refused = replacing.into_iter().filter_map(|output| {
        if inputs.contains(&resolve_path(&output.path)) {
            return Some((&output.path, "it is an input of this command".into()));
        }
        let (folder, name) = folder_and_name(&output.path);
        let (record, sources) = folders.entry(folder).or_default();
        Some((&output.path, output.objection(record.get(&name).map_or(&[], Vec::as_slice), sources)?))
    });
    let Some((path, problem)) = refused.next() else { return Ok(()) };
    let remedy = match refused.count() {
        0 => "name another output, or add --force to replace it".into(),
        more => format!("name another output, or add --force to replace it and {more} more such files"),
    };
    Err(Error::file(path, problem, remedy))
}

fn folder_and_name(path: &Path) -> (PathBuf, String) {
    let file = resolve_path(path);
    (file.parent().unwrap_or(&file).into(), file.file_name().unwrap_or_default().to_string_lossy().into())
}

fn stamp(path: &Path) -> Stamp {
    let file = resolve_path(path).metadata().ok().filter(|file| file.is_file() && file.len() > 0)?;
    Some((file.len(), file.modified().ok()))
}

fn hash(path: &Path) -> io::Result<String> {
    Ok(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize().to_string())
}

/// Whether a table's header has the column `verdict`.
fn has_verdicts(path: &Path) -> bool {
    let mut header = String::new();
    let _ = File::open(path).and_then(|file| BufReader::new(file.take(1 << 16)).read_line(&mut header));
    header.split([',', ';', '\t']).any(|name| name.trim().trim_matches('"').eq_ignore_ascii_case("verdict"))
}
