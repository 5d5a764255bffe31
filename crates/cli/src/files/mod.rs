//! The files that a command reads and writes, checked against each other before any work.

mod kind;

pub use kind::Kind;

use sonodict::io::write_atomically;
use sonodict::{Error, Result};
use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

/// An output may be new, be a device, or replace an empty file or one of its own [`Kind`] that is not
/// an input. Anything else takes `--force`. No two outputs share a path, even then.
#[must_use = "nothing is protected until `check` is called"]
pub struct Files {
    force: bool,
    inputs: Vec<PathBuf>,
    outputs: Vec<(Kind, PathBuf)>,
}

impl Files {
    pub fn new(force: bool) -> Self {
        Self { force, inputs: Vec::new(), outputs: Vec::new() }
    }

    pub fn reads(mut self, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.inputs.extend(paths.into_iter().map(Into::into));
        self
    }

    pub fn writes(mut self, kind: Kind, paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.outputs.extend(paths.into_iter().map(|path| (kind.clone(), path.into())));
        self
    }

    /// Fails now, and not after a long run, if an output must not or could not be written.
    pub fn check(mut self) -> Result<()> {
        // Pipes and devices lose nothing, and opening a pipe to try it would tell its reader that all is over.
        self.outputs.retain(|(_, path)| path.is_file() || path.is_dir() || !path.exists());
        self.check_apart()?;
        if !self.force {
            self.check_losses()?;
        }
        // One new file shows whether its folder can be written.
        let mut folders = HashSet::new();
        let paths = self.outputs.iter().map(|(_, path)| path);
        paths
            .filter(|path| path.exists() || folders.insert(path.parent()))
            .try_for_each(|path| try_writing(path))
    }

    fn check_apart(&self) -> Result<()> {
        let mut places: Vec<_> = self.outputs.iter().map(|(_, path)| (place(path), path)).collect();
        places.sort();
        // A path sorts directly before those that would need it to be a folder.
        match places.windows(2).find(|pair| pair[1].0.starts_with(&pair[0].0)) {
            Some(pair) => Err(Error::file(pair[0].1, "two outputs need this path", "give each its own")),
            None => Ok(()),
        }
    }

    fn check_losses(&self) -> Result<()> {
        let has_content = |path: &Path| path.metadata().is_ok_and(|found| found.is_file() && found.len() > 0);
        let replaced: Vec<_> = self.outputs.iter().filter(|(_, path)| has_content(&place(path))).collect();
        if replaced.is_empty() {
            return Ok(());
        }
        let inputs: HashSet<_> = self.inputs.iter().map(|path| place(path)).collect();
        let mut refused =
            replaced.into_iter().filter_map(|(kind, path)| match inputs.contains(&place(path)) {
                true => Some((path, "it is an input of this command".into())),
                false => Some((path, kind.objection(&place(path), &self.inputs)?)),
            });
        let Some((path, problem)) = refused.next() else { return Ok(()) };
        let remedy = match refused.count() {
            0 => "name another output, or add --force to replace it".into(),
            more => format!("name another output, or add --force to replace it and {more} more such files"),
        };
        Err(Error::file(path, problem, remedy))
    }
}

/// One spelling for all paths that lead to the same place, whether or not anything is there yet.
pub fn place(path: &Path) -> PathBuf {
    if let Ok(real) = path.canonicalize() {
        return real;
    }
    let mut parts = path.components();
    match parts.next_back() {
        Some(Component::Normal(name)) => {
            let path = place(parts.as_path()).join(name);
            path.canonicalize().unwrap_or(path)
        }
        Some(Component::ParentDir) => place(parts.as_path()).parent().unwrap_or(path).into(),
        Some(_) => path.into(),
        None => std::env::current_dir().and_then(|here| here.canonicalize()).unwrap_or_default(),
    }
}

fn try_writing(path: &Path) -> Result<()> {
    match write_atomically(path, |_| Err(ErrorKind::Interrupted.into())) {
        Err(Error::Io { cause, .. }) if cause.kind() == ErrorKind::Interrupted => Ok(()),
        other => other,
    }
}
