//! Files for the tests: a folder to put them in, and seeded damage to do to them.

use crate::decode::reader::AudioReader;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use sonodict_core::Result;
use std::fmt::Debug;
use std::path::{Path, PathBuf};

/// All that a reader gives.
#[derive(Debug, PartialEq)]
pub(crate) struct Audio {
    pub(crate) samples: Vec<f32>,
    pub(crate) rate_hz: u32,
    pub(crate) warnings: Vec<String>,
}

impl Audio {
    pub(crate) fn read(path: impl AsRef<Path>, channel: Option<usize>) -> Result<Self> {
        let (mut reader, mut samples) = (AudioReader::open(path, channel)?, Vec::new());
        while let Some(block) = reader.next_block()? {
            samples.extend_from_slice(block);
        }
        Ok(Self { samples, rate_hz: reader.rate_hz(), warnings: reader.warnings().to_vec() })
    }
}

pub(crate) struct Scratch(tempfile::TempDir);

impl Scratch {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn put(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::write(&path, content).unwrap();
        path
    }
}

/// Requires an error whose message has all the `words`.
#[track_caller]
pub(crate) fn assert_refused<V: Debug>(outcome: Result<V>, words: &[&str]) {
    let message = outcome.unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{words:?} are not all in: {message}");
}

pub(crate) fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

/// `bytes` with a few of the first `reach` replaced, and perhaps cut off.
pub(crate) fn damaged(bytes: Vec<u8>, reach: usize) -> impl Strategy<Value = Vec<u8>> {
    let value = prop_oneof![any::<u8>(), Just(0), Just(255)];
    let edits = proptest::collection::vec((0..reach.min(bytes.len()), value), 1..6);
    (edits, proptest::option::weighted(0.2, any::<Index>())).prop_map(move |(edits, cut)| {
        let mut bytes = bytes.clone();
        edits.into_iter().for_each(|(at, value)| bytes[at] = value);
        bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len())));
        bytes
    })
}
