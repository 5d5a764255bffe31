//! Errors in the rows of a table.

use sonodict_core::{Error, Result};
use std::fmt::Display;
use std::path::Path;

/// A table with one fault in every row need not repeat it thousands of times.
const MOST_ERRORS: usize = 20;

/// The error for one line.
pub(crate) fn fault(line: usize, problem: impl Display, remedy: &str) -> Error {
    Error::data(format!("line {line}: {problem}"), remedy)
}

/// The number of faulty rows, and the errors of the first.
#[derive(Default)]
pub(crate) struct Faults {
    count: usize,
    first: Vec<Error>,
}

impl Faults {
    pub(crate) fn push(&mut self, error: Error) {
        self.count += 1;
        if self.count <= MOST_ERRORS {
            self.first.push(error);
        }
    }

    pub(crate) fn check(self, path: &Path) -> Result<()> {
        if self.count <= MOST_ERRORS {
            return Error::all(self.first.into_iter().map(|error| error.in_file(path)).collect());
        }
        let first: String = self.first.iter().map(|error| format!("\n  {error}")).collect();
        let problem = format!("{} rows cannot be used", self.count);
        Err(Error::file(
            path,
            problem,
            format!("correct them, of which these are the first {MOST_ERRORS}:{first}"),
        ))
    }
}
