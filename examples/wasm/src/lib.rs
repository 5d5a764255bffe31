//! Loads a model from bytes and labels samples, with no file system, no decoder and no thread.
//!
//! The host asks for a [`buffer`], fills it, and calls [`load`] or [`label`]. Either leaves its answer, or its
//! error, in the same buffer. `label.mjs` is such a host, and `docs/devices.md` has the commands.
#![allow(unsafe_code, reason = "an exported name is an unsafe attribute")]

use sonodict_model::{Context, Error, Input, Model, Result};
use std::cell::RefCell;

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static MODEL: RefCell<Option<Model>> = const { RefCell::new(None) };
}

/// The address of the buffer, after it is cut or extended to `length` bytes.
#[unsafe(no_mangle)]
pub extern "C" fn buffer(length: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|bytes| {
        bytes.resize(length, 0);
        bytes.as_mut_ptr()
    })
}

/// Takes the buffer as a model file. The answer lists its classes.
#[unsafe(no_mangle)]
pub extern "C" fn load() -> isize {
    answer(|bytes| {
        let model = Model::from_bytes(bytes)?;
        let classes = model.classes().join("\t");
        MODEL.set(Some(model));
        Ok(classes)
    })
}

/// Takes the buffer as mono 32-bit floats. The answer is the label, a tab and the confidence.
#[unsafe(no_mangle)]
pub extern "C" fn label(rate_hz: u32) -> isize {
    answer(|bytes| {
        let samples = bytes.as_chunks().0.iter().map(|&sample| f32::from_le_bytes(sample)).collect();
        MODEL.with_borrow(|model| {
            let model =
                model.as_ref().ok_or_else(|| Error::data("there is no model", "call `load` first"))?;
            let prediction = model.predict(&Input::samples(samples, rate_hz), &Context::default())?;
            Ok(format!("{}\t{}", prediction.label, prediction.confidence))
        })
    })
}

/// Replaces the buffer with the text that `work` makes of it, and gives its length. That of an error is negative.
fn answer(work: impl FnOnce(&[u8]) -> Result<String>) -> isize {
    let (text, sign) = work(&BUFFER.take()).map_or_else(|error| (error.to_string(), -1), |text| (text, 1));
    let length = sign * text.len() as isize;
    BUFFER.set(text.into_bytes());
    length
}
