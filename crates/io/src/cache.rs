//! Spectrograms and indexes on disk, found again by the content of their audio and their settings.

use crate::atomic::{TEMPORARY_PREFIX, write_atomically};
use crate::fingerprint::content_hash;
use bytemuck::Pod;
use sonodict_audio::file;
use sonodict_core::{DMatrix, Error, Real, Result};
use std::env;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

const DEFAULT_MEGABYTES: u64 = 4000;
const EXTENSION: &str = ".matrix";
/// The age at which a temporary file must be what a killed process left behind.
const ABANDONED: Duration = Duration::from_secs(3600);
/// The coarsest step in which file systems record the time of a write, which is FAT's.
const CLOCK_STEP: Duration = Duration::from_secs(2);

/// Rows, columns, bytes in a value, and bytes of warnings.
type Sizes = [u64; 4];
/// A shape, its values, and warnings.
type Entry<T> = ((usize, usize), Vec<T>, Vec<String>);
const FIXED_BYTES: u64 = (blake3::OUT_LEN + size_of::<Sizes>()) as u64;

/// Stands for one file's content, the settings applied to it, and this release.
#[derive(Clone, Debug)]
pub struct CacheKey {
    hash: blake3::Hash,
    /// The file, and its state before it was hashed. Neither is part of the hash, since copies share an entry.
    path: PathBuf,
    stamp: Stamp,
    /// The hash of its content, if it was written so lately that a further write might leave the stamp as it is.
    recent_content: Option<[u8; 32]>,
}

/// What a write to a file changes, or putting another in its place.
#[derive(Clone, Debug, PartialEq)]
struct Stamp {
    bytes: u64,
    modified: Option<SystemTime>,
    /// The inode, and when it last changed: unlike the time of modification, no program can set that back.
    #[cfg(unix)]
    inode: (u64, i64, i64),
}

impl Stamp {
    fn of(path: &Path) -> Result<Self> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        let file = path.metadata().map_err(|cause| Error::io(path, cause))?;
        Ok(Self {
            bytes: file.len(),
            modified: file.modified().ok(),
            #[cfg(unix)]
            inode: (file.ino(), file.ctime(), file.ctime_nsec()),
        })
    }
}

impl CacheKey {
    /// Hashes the file. `settings` must cover all else that the result depends on. Make the key before
    /// reading the file, so that [`Cache::put`] can tell whether it changed in between.
    pub fn new(path: impl AsRef<Path>, settings: &str) -> Result<Self> {
        let path = path.as_ref();
        let stamp = Stamp::of(path)?;
        let is_old = stamp.modified.and_then(|time| time.elapsed().ok()).is_some_and(|age| age > CLOCK_STEP);
        let content = content_hash(path)?;
        let mut hasher = blake3::Hasher::new();
        hasher.update(&content).update(concat!(env!("CARGO_PKG_VERSION"), " ").as_bytes());
        Ok(Self {
            hash: hasher.update(settings.as_bytes()).finalize(),
            path: path.to_owned(),
            stamp,
            recent_content: (!is_old).then_some(content),
        })
    }

    /// The key of another result from the same file, without hashing it again.
    #[must_use]
    pub fn derived(&self, settings: &str) -> Self {
        Self { hash: blake3::keyed_hash(self.hash.as_bytes(), settings.as_bytes()), ..self.clone() }
    }

    /// A text that stands for it, by which another key's settings can depend on its file.
    pub fn fingerprint(&self) -> String {
        self.hash.to_string()
    }

    /// Whether the file has stayed as it was hashed.
    pub fn is_current(&self) -> bool {
        Stamp::of(&self.path).is_ok_and(|stamp| stamp == self.stamp)
            && self.recent_content.is_none_or(|content| content_hash(&self.path).ok() == Some(content))
    }

    /// How warnings name the file.
    fn mention(&self) -> String {
        format!("{}: ", self.path.display())
    }

    fn checksum(&self, sizes: &Sizes, notes: &[u8], values: &[u8]) -> blake3::Hash {
        let mut hasher = blake3::Hasher::new_keyed(self.hash.as_bytes());
        hasher.update(bytemuck::bytes_of(sizes)).update(notes).update(values).finalize()
    }
}

/// Matrices on disk, each with the warnings that computing it gave. Past its size cap, the entries that
/// were used longest ago go first.
///
/// A cache never fails a job: a damaged entry is a miss, and what cannot be written is not kept. Any
/// number of threads and processes may share a folder.
///
/// ```
/// # use sonodict_core::DMatrix;
/// # use sonodict_io::{Cache, CacheKey};
/// # let folder = tempfile::tempdir()?;
/// # let clip = folder.path().join("rain.wav");
/// # std::fs::write(&clip, "samples")?;
/// let cache = Cache::new(folder.path(), 1 << 20);
/// let key = CacheKey::new(&clip, "settings")?;
/// cache.put(&key, &DMatrix::<f32>::identity(2, 3), &[]);
/// assert_eq!(cache.get::<f32>(&key), Some((DMatrix::identity(2, 3), vec![])));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
    cap_bytes: u64,
    /// The bytes that may be added before the folder is measured again.
    allowance: Arc<Mutex<u64>>,
}

impl Cache {
    /// A cache of at most `cap_bytes`. The first entry creates the folder, and other files in it are
    /// left alone.
    pub fn new(folder: impl Into<PathBuf>, cap_bytes: u64) -> Self {
        Self { folder: folder.into(), cap_bytes, allowance: Arc::default() }
    }

    /// The cache in `SONODICT_CACHE_DIR`, or else in the platform's cache folder if there is one. Its
    /// cap is `SONODICT_CACHE_MB` megabytes, or else 4000.
    pub fn from_environment() -> Option<Self> {
        let chosen = env::var_os("SONODICT_CACHE_DIR").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let folder = chosen.or_else(|| Some(dirs::cache_dir()?.join("sonodict")))?;
        let megabytes = env::var("SONODICT_CACHE_MB").ok().and_then(|text| text.trim().parse().ok());
        Some(Self::new(folder, megabytes.unwrap_or(DEFAULT_MEGABYTES).saturating_mul(1_000_000)))
    }

    /// The matrix and the warnings under `key`, if they are there and intact.
    pub fn get<T: Real>(&self, key: &CacheKey) -> Option<(DMatrix<T>, Vec<String>)> {
        self.read(key)
            .map(|((rows, columns), values, warnings)| (DMatrix::from_vec(rows, columns, values), warnings))
    }

    /// As [`get`](Self::get), for what [`put_bytes`](Self::put_bytes) kept.
    pub fn get_bytes(&self, key: &CacheKey) -> Option<(Vec<u8>, Vec<String>)> {
        self.read(key).map(|(_, bytes, warnings)| (bytes, warnings))
    }

    fn read<T: Pod>(&self, key: &CacheKey) -> Option<Entry<T>> {
        let (mut entry, length) = file::open(&self.path::<T>(key)).ok()?;
        let (mut checksum, mut sizes) = ([0; blake3::OUT_LEN], Sizes::default());
        entry.read_exact(&mut checksum).ok()?;
        entry.read_exact(bytemuck::bytes_of_mut(&mut sizes)).ok()?;
        if entry_bytes(sizes) != Some(length) || sizes[2] != size_of::<T>() as u64 {
            return None;
        }
        let [rows, columns, _, note_bytes] = sizes.map(|size| size as usize);
        let (mut notes, mut values) = (vec![0; note_bytes], vec![T::zeroed(); rows * columns]);
        entry.read_exact(&mut notes).ok()?;
        entry.read_exact(bytemuck::cast_slice_mut(&mut values)).ok()?;
        if key.checksum(&sizes, &notes, bytemuck::cast_slice(&values)) != checksum {
            return None;
        }
        let notes: Vec<Vec<String>> = serde_json::from_slice(&notes).ok()?;
        // The time of modification records the last use. A read-only cache still serves.
        let _ = File::options()
            .write(true)
            .open(self.path::<T>(key))
            .map(|file| file.set_modified(SystemTime::now()));
        let warnings = notes.iter().map(|pieces| pieces.join(&key.mention())).collect();
        Some(((rows, columns), values, warnings))
    }

    /// Keeps a matrix and its warnings, if they fit, the folder can be written, and the key's file has not
    /// changed since the key was made.
    pub fn put<T: Real>(&self, key: &CacheKey, matrix: &DMatrix<T>, warnings: &[String]) {
        self.write(key, matrix.shape(), matrix.as_slice(), warnings);
    }

    /// As [`put`](Self::put), for bytes of any meaning.
    pub fn put_bytes(&self, key: &CacheKey, bytes: &[u8], warnings: &[String]) {
        self.write(key, (bytes.len(), 1), bytes, warnings);
    }

    fn write<T: Pod>(
        &self,
        key: &CacheKey,
        (rows, columns): (usize, usize),
        values: &[T],
        warnings: &[String],
    ) {
        if !key.is_current() {
            return;
        }
        // The file's name is cut out, so that a copy of the file is warned about under its own.
        let notes: Vec<Vec<&str>> =
            warnings.iter().map(|text| text.splitn(2, &key.mention()).collect()).collect();
        let Ok(notes) = serde_json::to_vec(&notes) else { return };
        let sizes = [rows, columns, size_of::<T>(), notes.len()].map(|size| size as u64);
        let Some(bytes) = entry_bytes(sizes).filter(|&bytes| bytes <= self.cap_bytes) else { return };
        self.make_room(bytes);
        let values = bytemuck::cast_slice(values);
        let checksum = key.checksum(&sizes, &notes, values);
        let parts = [checksum.as_bytes(), bytemuck::bytes_of(&sizes), &notes, values];
        let _ = write_atomically(self.path::<T>(key), |out| {
            parts.iter().try_for_each(|part| out.write_all(part))
        });
    }

    fn path<T>(&self, key: &CacheKey) -> PathBuf {
        self.folder.join(format!("{}-f{}{EXTENSION}", key.hash, 8 * size_of::<T>()))
    }

    /// Measuring the folder for every entry would take quadratic time, so each measurement clears a
    /// tenth of the cap and lasts until that is used.
    fn make_room(&self, bytes: u64) {
        let mut allowance = self.allowance.lock().unwrap_or_else(PoisonError::into_inner);
        if *allowance < bytes {
            *allowance = bytes.max(self.cap_bytes / 10);
            self.shrink_to(self.cap_bytes - *allowance);
        }
        *allowance -= bytes;
    }

    fn shrink_to(&self, target_bytes: u64) {
        let mut entries = Vec::new();
        for found in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let Ok((Ok(used), bytes)) = found.metadata().map(|data| (data.modified(), data.len())) else {
                continue;
            };
            let name = found.file_name().to_string_lossy().into_owned();
            if name.ends_with(EXTENSION)
                && name.get(..64).is_some_and(|hex| blake3::Hash::from_hex(hex).is_ok())
            {
                entries.push((used, bytes, found.path()));
            } else if name.starts_with(TEMPORARY_PREFIX) && used.elapsed().is_ok_and(|age| age > ABANDONED) {
                let _ = fs::remove_file(found.path());
            }
        }
        entries.sort_unstable();
        let mut total: u64 = entries.iter().map(|&(_, bytes, _)| bytes).sum();
        for (_, bytes, path) in entries {
            if total <= target_bytes {
                break;
            }
            // Another process may have removed it first.
            let _ = fs::remove_file(path);
            total -= bytes;
        }
    }
}

fn entry_bytes([rows, columns, width, notes]: Sizes) -> Option<u64> {
    rows.checked_mul(columns)?.checked_mul(width)?.checked_add(notes)?.checked_add(FIXED_BYTES)
}

#[cfg(test)]
mod tests;
