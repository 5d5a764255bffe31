//! What the fuzz targets share.

use std::io::Write;
use tempfile::NamedTempFile;

/// The readers take paths, so each input becomes a file.
pub fn file_with(bytes: &[u8]) -> NamedTempFile {
    let mut file = NamedTempFile::new().expect("a temporary file");
    file.write_all(bytes).expect("room for the input");
    file
}

/// libFuzzer's hook aborts on every panic, even one in a dependency that the reader turns into an error.
/// Without the hook, only a panic that reaches the target counts as a crash.
pub fn allow_caught_panics() {
    drop(std::panic::take_hook());
}
