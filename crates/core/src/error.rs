use sonodict_kernels::NumericalError;
use std::fmt::Display;
use std::io::ErrorKind;
use std::path::PathBuf;

/// The result of any sonodict operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

type Cause = Box<dyn std::error::Error + Send + Sync>;

/// What went wrong, with what, and how to put it right.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is unknown, out of range or at odds with the data.
    #[error("`{key}`: {problem}; {remedy}")]
    #[non_exhaustive]
    Setting {
        /// The setting's name, as recipes spell it.
        key: String,
        /// What is wrong with its value.
        problem: String,
        /// What to change.
        remedy: String,
        /// The error that led to this one, if there was one.
        source: Option<Cause>,
    },
    /// Input has the wrong number of rows, columns, clips or labels.
    #[error("{problem}; {remedy}")]
    #[non_exhaustive]
    Shape {
        /// What is wrong.
        problem: String,
        /// What to change.
        remedy: String,
    },
    /// Input of a usable shape holds a value that cannot be used.
    #[error("{problem}; {remedy}")]
    #[non_exhaustive]
    Data {
        /// What is wrong.
        problem: String,
        /// What to change.
        remedy: String,
        /// The error that led to this one, if there was one.
        source: Option<Cause>,
    },
    /// A file's content cannot be used.
    #[error("{}: {problem}; {remedy}", path.display())]
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        problem: String,
        /// What to change.
        remedy: String,
        /// The error that led to this one, if there was one.
        source: Option<Cause>,
    },
    /// The operating system could not read or write a file.
    #[error("{}: {cause}; {}", path.display(), io_remedy(cause))]
    #[non_exhaustive]
    Io {
        /// The file.
        path: PathBuf,
        /// The system's error.
        #[source]
        cause: std::io::Error,
    },
    /// Several inputs are bad, so that all can be fixed in one go.
    #[error("{} inputs cannot be used:{}", .0.len(), indented(.0))]
    Several(Vec<Error>),
    /// The [`Observer`](crate::Observer) asked for the work to stop.
    #[error("cancelled")]
    Cancelled,
}

fn io_remedy(cause: &std::io::Error) -> &'static str {
    match cause.kind() {
        ErrorKind::NotFound => "check the path",
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
            "free some space or write elsewhere"
        }
        ErrorKind::IsADirectory => "name a file instead",
        _ => "check the path and its permissions",
    }
}

fn indented(errors: &[Error]) -> String {
    errors.iter().map(|error| format!("\n  {error}")).collect()
}

impl Error {
    /// An [`Error::Setting`].
    pub fn setting(key: impl Display, problem: impl Display, remedy: impl Display) -> Self {
        Self::Setting {
            key: key.to_string(),
            problem: problem.to_string(),
            remedy: remedy.to_string(),
            source: None,
        }
    }

    /// An [`Error::Shape`].
    pub fn shape(problem: impl Display, remedy: impl Display) -> Self {
        Self::Shape { problem: problem.to_string(), remedy: remedy.to_string() }
    }

    /// An [`Error::Data`].
    pub fn data(problem: impl Display, remedy: impl Display) -> Self {
        Self::Data { problem: problem.to_string(), remedy: remedy.to_string(), source: None }
    }

    /// An [`Error::Data`] for a kernel that failed. A `From` in its place would make callers name the error type of
    /// closures that use `?`.
    pub fn numerical(cause: NumericalError) -> Self {
        Self::data(cause, cause.remedy()).with_source(cause)
    }

    /// An [`Error::File`].
    pub fn file(path: impl Into<PathBuf>, problem: impl Display, remedy: impl Display) -> Self {
        Self::File {
            path: path.into(),
            problem: problem.to_string(),
            remedy: remedy.to_string(),
            source: None,
        }
    }

    /// An [`Error::Io`].
    pub fn io(path: impl Into<PathBuf>, cause: std::io::Error) -> Self {
        Self::Io { path: path.into(), cause }
    }

    /// Names the file that bad values came from. Other errors pass unchanged.
    #[must_use]
    pub fn in_file(self, path: impl Into<PathBuf>) -> Self {
        match self {
            Self::Data { problem, remedy, source } => {
                Self::File { path: path.into(), problem, remedy, source }
            }
            Self::Shape { problem, remedy } => {
                Self::File { path: path.into(), problem, remedy, source: None }
            }
            other => other,
        }
    }

    /// Keeps `cause` as the [`source`](std::error::Error::source) of an error in a setting, a value or a file.
    #[must_use]
    pub fn with_source(mut self, cause: impl Into<Cause>) -> Self {
        if let Self::Setting { source, .. } | Self::Data { source, .. } | Self::File { source, .. } =
            &mut self
        {
            *source = Some(cause.into());
        }
        self
    }

    /// Succeeds when `errors` is empty, and otherwise fails with all of them.
    pub fn all(mut errors: Vec<Error>) -> Result<()> {
        match errors.len() {
            0 => Ok(()),
            1 => Err(errors.remove(0)),
            _ => Err(Self::Several(errors)),
        }
    }
}
