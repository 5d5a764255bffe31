//! Output that appears whole or not at all.

use sonodict_core::{Error, Result};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use tempfile::TempPath;

/// How the name of a file that is still being written starts.
pub(crate) const TEMPORARY_PREFIX: &str = ".sonodict-partial-";

/// Writes a file under a temporary name and renames it, so that an error, a kill or a full disk leaves
/// whatever was at `path` as it was.
///
/// Missing folders are created. A file that is replaced keeps its permissions, a link keeps pointing to
/// its target, and a pipe or device such as `/dev/stdout` is written to directly. So is the file
/// that a shell has opened for such a name, after what it holds.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("score.txt");
/// sonodict_io::write_atomically(&path, |out| writeln!(out, "0.83"))?;
/// assert_eq!(std::fs::read_to_string(&path)?, "0.83\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write_atomically(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<()> {
    let path = path.as_ref();
    let attempt = PendingFile::create(path).and_then(|mut file| {
        write(&mut file.writer)?;
        file.commit()
    });
    attempt.map_err(|cause| Error::io(path, cause))
}

/// Like [`write_atomically`], and the bytes are on the disk before the name is, in case the power fails.
pub(crate) fn write_durably(path: &Path, bytes: &[u8]) -> Result<()> {
    let attempt = PendingFile::create(path).and_then(|mut file| {
        file.writer.write_all(bytes)?;
        file.writer.flush()?;
        if file.rename.is_some() {
            file.writer.get_ref().sync_all()?;
        }
        file.commit()
    });
    attempt.map_err(|cause| Error::io(path, cause))
}

/// A file that takes its name on [`commit`](Self::commit), and vanishes if dropped before.
#[derive(Debug)]
pub(crate) struct PendingFile {
    pub(crate) writer: BufWriter<File>,
    /// The temporary and the final name. A pipe or device has neither.
    rename: Option<(TempPath, PathBuf)>,
}

impl PendingFile {
    pub(crate) fn create(path: &Path) -> io::Result<Self> {
        if is_stream(path) {
            return Ok(Self { writer: BufWriter::new(open_stream(path)?), rename: None });
        }
        let (file, temporary, target) = Self::beside(path)?;
        Ok(Self { writer: BufWriter::with_capacity(1 << 16, file), rename: Some((temporary, target)) })
    }

    /// An empty temporary file for another writer to fill, and the name to give it then.
    pub(crate) fn reserve(path: &Path) -> io::Result<(TempPath, PathBuf)> {
        Self::beside(path).map(|(_, temporary, target)| (temporary, target))
    }

    fn beside(path: &Path) -> io::Result<(File, TempPath, PathBuf)> {
        let existing = path.metadata().ok();
        let target = match &existing {
            None => path.to_owned(),
            Some(found) if found.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            // A rename would get past the protection that the owner gave the file.
            Some(found) if found.permissions().readonly() => {
                return Err(io::ErrorKind::PermissionDenied.into());
            }
            Some(_) => path.canonicalize()?,
        };
        let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(".".as_ref());
        fs::create_dir_all(folder)?;
        // `File::create_new` gives the usual permissions, where a temporary file's are private.
        let (file, temporary) = tempfile::Builder::new()
            .prefix(TEMPORARY_PREFIX)
            .make_in(folder, |name| File::create_new(name))?
            .into_parts();
        if let Some(existing) = existing {
            // File systems without permissions refuse this, and then there are none to keep.
            let _ = file.set_permissions(existing.permissions());
        }
        Ok((file, temporary, target))
    }

    pub(crate) fn commit(self) -> io::Result<()> {
        drop(self.writer.into_inner()?);
        match self.rename {
            Some((temporary, target)) => Ok(temporary.persist(target)?),
            None => Ok(()),
        }
    }
}

/// Whether `path` is a pipe, a device, or a name for an open descriptor such as `/dev/stdout`. Writing to it
/// replaces nothing.
pub fn is_stream(path: &Path) -> bool {
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let names_descriptor = |link: PathBuf| {
        let folder = link.parent().and_then(|folder| folder.canonicalize().ok()).unwrap_or_default();
        folder.ends_with("fd") && (folder.starts_with("/dev") || folder.starts_with("/proc"))
    };
    // The path exists, so its links end.
    path.metadata().is_ok_and(|found| {
        !found.is_dir()
            && (!found.is_file() || std::iter::successors(Some(path.into()), follow).any(names_descriptor))
    })
}

fn open_stream(path: &Path) -> io::Result<File> {
    // Linux opens `/dev/stdout` anew, with a position of its own, so what is printed next would overwrite this.
    #[cfg(unix)]
    {
        use std::os::{fd::AsFd, unix::fs::MetadataExt};
        let identity = |found: fs::Metadata| (found.dev(), found.ino());
        let wanted = identity(path.metadata()?);
        for descriptor in [io::stdout().as_fd(), io::stderr().as_fd()] {
            let file = File::from(descriptor.try_clone_to_owned()?);
            if identity(file.metadata()?) == wanted {
                return Ok(file);
            }
        }
    }
    File::options().append(true).open(path)
}

#[cfg(test)]
mod tests;
