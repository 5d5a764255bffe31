//! The library's errors as Python's usual exceptions.

use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError, PyValueError};
use pyo3::{PyErr, PyResult};
use sonodict::Error;

/// `OSError` picks its subclass, such as `FileNotFoundError`, from the error number.
pub fn exception(error: Error) -> PyErr {
    match &error {
        Error::Cancelled => PyKeyboardInterrupt::new_err(()),
        Error::Io { path, cause, .. } => match cause.raw_os_error() {
            Some(number) => {
                let reason = cause.to_string().replace(&format!(" (os error {number})"), "");
                PyOSError::new_err((number, reason, path.as_os_str().to_owned()))
            }
            None => std::io::Error::new(cause.kind(), error.to_string()).into(),
        },
        Error::Several(errors) => match errors.first() {
            Some(Error::Io { cause, .. }) if errors.iter().all(|each| matches!(each, Error::Io { .. })) => {
                std::io::Error::new(cause.kind(), error.to_string()).into()
            }
            _ => PyValueError::new_err(error.to_string()),
        },
        _ => PyValueError::new_err(error.to_string()),
    }
}

/// Reads or writes JSON that crosses to or from Python.
pub fn json<V>(result: serde_json::Result<V>) -> PyResult<V> {
    result.map_err(|cause| PyValueError::new_err(cause.to_string()))
}
