//! The hidden file in which a folder keeps the hashes of our outputs, as a line of JSON for each.
//!
//! Lines are appended under a lock, so several processes can write into one folder. A line that is lost or
//! damaged only makes its file look like somebody else's.

use super::kind::OutputKind;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

pub(super) const FILE_NAME: &str = ".sonodict-outputs";

/// One version of one output.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Entry {
    pub name: String,
    pub kind: OutputKind,
    /// The BLAKE3 hash of its content.
    pub hash: String,
    /// The hash of the way to the clip that it is named after. The path itself could be private.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

/// The last two versions of each output, by its name. A version is noted just before it replaces the one before,
/// so after a kill either may be there.
pub(super) type Record = HashMap<String, Vec<Entry>>;

/// The record of `folder`. A file that has grown far longer than that is cut down to it.
pub(super) fn read(folder: &Path) -> Record {
    let (path, mut bytes, mut record) = (folder.join(FILE_NAME), Vec::new(), Record::new());
    let Ok(mut file) = File::options().read(true).append(true).open(&path).or_else(|_| File::open(&path))
    else {
        return record;
    };
    let is_whole = file.lock().is_ok() & file.read_to_end(&mut bytes).is_ok();
    let lines = Vec::from_iter(bytes.split(|&byte| byte == b'\n').filter(|line| !line.is_empty()));
    for entry in lines.iter().filter_map(|line| serde_json::from_slice::<Entry>(line).ok()) {
        let versions = record.entry(entry.name.clone()).or_default();
        versions.push(entry);
        versions.drain(..versions.len().saturating_sub(2));
    }
    if is_whole && lines.len() > 100 + 4 * record.len() && file.set_len(0).is_ok() {
        let _lost_lines_are_safe =
            file.write_all(String::from_iter(record.values().flatten().map(line)).as_bytes());
    }
    record
}

pub(super) fn append(folder: &Path, entry: &Entry) -> io::Result<()> {
    let mut file = File::options().create(true).append(true).open(folder.join(FILE_NAME))?;
    // Where the file system has no locks, nobody shortens the file either.
    let _ = file.lock();
    file.write_all(line(entry).as_bytes())
}

/// The line break comes first, so that a line which a full disk cut short does not spoil the next.
fn line(entry: &Entry) -> String {
    format!("\n{}", serde_json::json!(entry))
}
