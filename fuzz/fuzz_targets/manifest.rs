#![no_main]

use sonodict_io::{Columns, Dataset};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(data) = Dataset::open(sonodict_fuzz::file_with(bytes), &Columns::default()) else { return };
    assert!(data.entries().iter().all(|entry| !data.classes()[entry.class].is_empty()));
    for split in data.splits() {
        assert!(!split.train.is_empty() && !split.test.is_empty());
        assert_eq!(split.train.len() + split.test.len(), data.entries().len());
    }
});
