//! The bytes of a model file: a [`State`] as one safetensors file with a format version and a checksum.

use crate::error::{Error, Result};
use crate::state::{State, Tensor, Values};
use crate::{check, limits};
use bytemuck::Pod;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensorError, SafeTensors};
use serde::{Deserialize, Serialize};
use sonodict_kernels::Rounded;
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt::Display;
use std::ops::Range;

/// The format version that this release writes, and the newest that it reads.
pub const FORMAT_VERSION: u64 = 3;

const METADATA_KEY: &str = "sonodict";
const ROOT: &str = "model";
/// Follows the name of a tensor of 8-bit levels, in that of its steps.
const STEPS: &str = "#steps";
/// What stands in the checksum's place while the file is hashed.
pub const BLANK_CHECKSUM: &str = "0000000000000000000000000000000000000000000000000000000000000000";

#[derive(Serialize, Deserialize)]
struct Description {
    format_version: u64,
    checksum: String,
    state: Node,
}

/// A [`State`] with names in place of its tensors.
#[derive(Serialize, Deserialize)]
struct Node {
    kind: String,
    settings: serde_json::Map<String, serde_json::Value>,
    tensors: BTreeSet<String>,
    parts: Vec<Node>,
}

/// A tensor as the file has it.
struct Stored<'a> {
    name: String,
    dtype: Dtype,
    shape: [usize; 2],
    bytes: Cow<'a, [u8]>,
}

/// The bytes of a model file. Equal states give equal bytes.
pub fn to_bytes(state: &State) -> Result<Vec<u8>> {
    let mut tensors = Vec::new();
    let state = flatten(state, ROOT, &mut tensors)?;
    check_length(tensors.iter().map(|tensor| tensor.bytes.len() as u64).sum())?;
    let tensors = tensors.iter().map(|Stored { name, dtype, shape, bytes }| {
        TensorView::new(*dtype, shape.to_vec(), bytes).map(|view| (name, view)).map_err(unsavable)
    });
    let tensors = tensors.collect::<Result<Vec<_>>>()?;
    let description = Description { format_version: FORMAT_VERSION, checksum: BLANK_CHECKSUM.into(), state };
    let json = serde_json::to_string(&description).map_err(unsavable)?;
    // The parser limits nesting, and a file that cannot be loaded must not replace one that can.
    serde_json::from_str::<Description>(&json).map_err(unsavable)?;
    let metadata = [(METADATA_KEY.to_owned(), json)].into_iter().collect();
    let mut bytes = safetensors::serialize(tensors, Some(metadata)).map_err(unsavable)?;
    check_length(bytes.len() as u64)?;
    let place = find(&bytes, BLANK_CHECKSUM).ok_or_else(|| unsavable("it has no place for a checksum"))?;
    let checksum = checksum(&bytes, place.clone());
    bytes[place].copy_from_slice(checksum.as_bytes());
    Ok(bytes)
}

/// The format version in the bytes of a model file.
pub fn version(bytes: &[u8]) -> Result<u64> {
    Ok(description(bytes)?.format_version)
}

/// The state in the bytes of a model file.
pub fn from_bytes(bytes: &[u8]) -> Result<State> {
    rebuild(description(bytes)?.state, ROOT, &SafeTensors::deserialize(bytes).map_err(damaged)?)
}

fn description(bytes: &[u8]) -> Result<Description> {
    check_start(bytes, bytes.len() as u64)?;
    let (_, header) = SafeTensors::read_metadata(bytes).map_err(|cause| match cause {
        SafeTensorError::MetadataIncompleteBuffer => damaged("it is cut short, or has bytes added"),
        other => damaged(other),
    })?;
    let json = header.metadata().as_ref().and_then(|keys| keys.get(METADATA_KEY)).ok_or_else(foreign)?;
    check_version(json)?;
    let description: Description = serde_json::from_str(json).map_err(damaged)?;
    let stated = &description.checksum;
    if find(bytes, stated).is_none_or(|place| checksum(bytes, place) != *stated) {
        return Err(damaged("its checksum does not match, so it was altered after it was saved"));
    }
    Ok(description)
}

/// Judges a file of `length` bytes by its first nine, before the rest is read.
pub fn check_start(start: &[u8], length: u64) -> Result<()> {
    match start.split_first_chunk() {
        Some((&header, [b'{', ..])) if u64::from_le_bytes(header) > length.saturating_sub(8) => {
            Err(damaged("it is cut short"))
        }
        Some((_, [b'{', ..])) => check_length(length),
        _ => Err(foreign()),
    }
}

fn check_length(length: u64) -> Result<()> {
    if length <= limits::MODEL_BYTES {
        return Ok(());
    }
    let problem = format!("a model of {length} bytes is over the limit of {}", limits::MODEL_BYTES);
    Err(Error::data(problem, "train with fewer atoms or landmarks"))
}

/// Comes before all else in the description, which a later version may lay out differently.
fn check_version(json: &str) -> Result<()> {
    #[derive(Deserialize)]
    struct Version {
        format_version: u64,
    }
    match serde_json::from_str::<Version>(json).map_err(damaged)?.format_version {
        0 => Err(damaged("there is no format version 0")),
        1..=FORMAT_VERSION => Ok(()),
        newer => Err(Error::data(
            format!("the model has format version {newer}, newer than this release's {FORMAT_VERSION}"),
            "upgrade sonodict",
        )),
    }
}

/// Where `checksum` stands in `bytes`.
pub fn find(bytes: &[u8], checksum: &str) -> Option<Range<usize>> {
    let start = bytes.windows(BLANK_CHECKSUM.len()).position(|window| window == checksum.as_bytes())?;
    Some(start..start + checksum.len())
}

/// The hash of `bytes` with blanks at `place`.
pub fn checksum(bytes: &[u8], place: Range<usize>) -> String {
    let mut hasher = blake3::Hasher::new();
    hasher.update(&bytes[..place.start]).update(BLANK_CHECKSUM.as_bytes()).update(&bytes[place.end..]);
    hasher.finalize().to_string()
}

fn flatten<'a>(state: &'a State, place: &str, stored: &mut Vec<Stored<'a>>) -> Result<Node> {
    for (name, tensor) in &state.tensors {
        let (rows, columns) = tensor.shape();
        let (dtype, finite) = match tensor.values() {
            Values::F32(values) => (Dtype::F32, check::finite(values, rows).is_ok()),
            Values::F64(values) => (Dtype::F64, check::finite(values, rows).is_ok()),
            Values::U64(_) => (Dtype::U64, true),
            Values::U8(_) => (Dtype::U8, true),
        };
        if !finite {
            return Err(unsavable(format!("`{name}` of `{}` holds NaN or infinite values", state.kind)));
        }
        // Safetensors is row-major, so a column-major matrix appears transposed.
        let (name, shape) = (format!("{place}/{name}"), [columns, rows]);
        if let Values::F32(values) = tensor.values()
            && values.len() >= Rounded::BLOCK
            && let Some(Rounded { levels, steps }) = Rounded::exactly(values)
        {
            let bytes = Cow::Owned(bytemuck::cast_slice(&steps).to_vec());
            stored.push(Stored { name: format!("{name}{STEPS}"), dtype, shape: [1, steps.len()], bytes });
            stored.push(Stored {
                name,
                dtype: Dtype::I8,
                shape,
                bytes: bytemuck::cast_slice(&levels).to_vec().into(),
            });
        } else {
            stored.push(Stored { name, dtype, shape, bytes: tensor.values().as_bytes().into() });
        }
    }
    let parts = state.parts.iter().enumerate();
    Ok(Node {
        kind: state.kind.clone(),
        settings: state.settings.clone(),
        tensors: state.tensors.keys().cloned().collect(),
        parts: parts
            .map(|(i, part)| flatten(part, &format!("{place}.{i}"), stored))
            .collect::<Result<_>>()?,
    })
}

fn rebuild(node: Node, place: &str, file: &SafeTensors) -> Result<State> {
    let mut state = State::new(node.kind);
    state.settings = node.settings;
    for name in node.tensors {
        let view = file.tensor(&format!("{place}/{name}")).map_err(damaged)?;
        let &[columns, rows] = view.shape() else {
            return Err(damaged(format!("`{name}` is not a matrix")));
        };
        let values = match view.dtype() {
            Dtype::F32 => Values::F32(aligned_copy(view.data())),
            Dtype::F64 => Values::F64(aligned_copy(view.data())),
            Dtype::U64 => Values::U64(aligned_copy(view.data())),
            Dtype::U8 => Values::U8(view.data().to_vec()),
            Dtype::I8 => {
                let steps = file.tensor(&format!("{place}/{name}{STEPS}")).map_err(damaged)?;
                let rounded =
                    Rounded { levels: aligned_copy(view.data()), steps: aligned_copy(steps.data()) };
                if steps.dtype() != Dtype::F32
                    || rounded.steps.len() != rounded.levels.len().div_ceil(Rounded::BLOCK)
                {
                    return Err(damaged(format!("`{name}` does not have a step for each block")));
                }
                let mut values = vec![0.0; rounded.levels.len()];
                rounded.write(&mut values);
                Values::F32(values)
            }
            other => return Err(damaged(format!("`{name}` has the type {other}"))),
        };
        state.tensors.insert(name, Tensor::new(rows, columns, values)?);
    }
    for (i, part) in node.parts.into_iter().enumerate() {
        state.parts.push(rebuild(part, &format!("{place}.{i}"), file)?);
    }
    Ok(state)
}

fn aligned_copy<V: Pod>(bytes: &[u8]) -> Vec<V> {
    bytes.chunks_exact(size_of::<V>()).map(bytemuck::pod_read_unaligned).collect()
}

fn foreign() -> Error {
    Error::data("it is not a sonodict model", "give a file that `sonodict train` wrote")
}

fn damaged(why: impl Display) -> Error {
    Error::data(format!("the model is damaged: {why}"), "restore a copy or train again")
}

fn unsavable(why: impl Display) -> Error {
    Error::data(format!("the model cannot be saved: {why}"), "check the step that made it")
}
