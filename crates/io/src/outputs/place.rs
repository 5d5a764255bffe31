//! One spelling for each place in the file system.

use std::path::{Component, Path, PathBuf};

/// The absolute path, free of links, that `path` leads to, whether or not anything is there yet.
pub fn resolve_path(path: &Path) -> PathBuf {
    if let Ok(real) = path.canonicalize() {
        return real;
    }
    let mut parts = path.components();
    match parts.next_back() {
        Some(Component::Normal(name)) => {
            let path = resolve_path(parts.as_path()).join(name);
            path.canonicalize().unwrap_or(path)
        }
        Some(Component::ParentDir) => resolve_path(parts.as_path()).parent().unwrap_or(path).into(),
        Some(_) => path.into(),
        None => std::env::current_dir().and_then(|here| here.canonicalize()).unwrap_or_default(),
    }
}

/// The way from a resolved `folder` to `file`. It stays the same when a project that holds both is moved.
pub(super) fn way_to(file: &Path, folder: &Path) -> PathBuf {
    // A link to the newest recording is one clip, wherever it points today.
    let file = resolve_path(file.parent().unwrap_or(file)).join(file.file_name().unwrap_or_default());
    let shared = file.components().zip(folder.components()).take_while(|(one, other)| one == other).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(file.components().skip(shared)).collect()
}
