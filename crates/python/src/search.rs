//! Search by example.

use crate::errors::json;
use crate::inputs::{self, Options, Recording, View};
use crate::model::Model;
use crate::run::{run, run_with_caller};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use sonodict::io::model::{from_bytes, to_bytes};
use sonodict::{Examples, Hit, Input, Result, Search};
use std::path::PathBuf;

/// The place of a recording, an onset and an offset in it, and whether that is the sound.
type Verdict = (usize, f64, f64, bool);
/// The place of a recording, and an event in it.
type Row = (usize, f64, f64, String, f32);

/// `sonodict._search.Query`.
#[derive(FromPyObject)]
pub struct Query<'py> {
    path: Option<PathBuf>,
    clips: Vec<Recording<'py>>,
    label: Option<String>,
    verdicts: Vec<Verdict>,
}

/// `spread` takes an order for [`scan`], and gives the first recording and the result of each part of the archive.
#[pyfunction]
pub fn search(
    py: Python,
    query: Query,
    archive: Vec<Recording>,
    settings: &str,
    options: Options,
    seed: u64,
    spread: Option<Py<PyAny>>,
) -> PyResult<(Vec<Row>, Model)> {
    let (Query { path, clips, label, verdicts }, search) =
        (query, json(serde_json::from_str::<Search>(settings))?);
    let (clips, archive) = (inputs::views(&clips)?, inputs::views(&archive)?);
    run_with_caller(py, seed, |ctx, caller| {
        let archive: Vec<Input> = archive.iter().map(View::to_input).collect();
        let mut annotations = sonodict::io::AnnotationOptions::default();
        annotations.channel = options.reading().channel;
        let mut examples = match &path {
            Some(path) => Examples::open(path, label.as_deref(), &annotations, ctx)?,
            None => Examples::new(label.as_deref().unwrap_or("event")),
        };
        examples = clips.iter().map(View::to_input).fold(examples, Examples::with_clip);
        for (index, recording) in archive.iter().enumerate() {
            let [right, wrong] = [true, false].map(|side| {
                let own = verdicts.iter().filter(|verdict| (verdict.0, verdict.3) == (index, side));
                Vec::from_iter(own.map(|verdict| (verdict.1, verdict.2)))
            });
            if right.len() + wrong.len() > 0 {
                examples = examples.with_ranges(recording.clone(), &right, &wrong)?;
            }
        }
        let reading = options.reading();
        let ranking = match spread {
            None => search.run(&examples, &archive, &reading, ctx)?,
            Some(spread) => {
                let prepared = search.prepare(&examples, &archive, &reading, ctx)?;
                let order = to_bytes(&prepared.order()?)?;
                let parts: Vec<(usize, PyBackedBytes)> =
                    caller.ask(move |py| spread.bind(py).call1((order,))?.extract())?;
                let parts = parts.iter().map(|(first, part)| Ok((*first, from_bytes(part)?)));
                prepared.finish(&parts.collect::<Result<Vec<_>>>()?, ctx)?
            }
        };
        ranking.faults.iter().for_each(|fault| ctx.warn(format!("skipped {fault}")));
        let row = |Hit { recording, event, .. }| {
            (recording, event.onset_seconds, event.offset_seconds, event.label, event.confidence)
        };
        Ok((ranking.hits.into_iter().map(row).collect(), Model(ranking.model)))
    })
}

/// A worker's part of a search.
#[pyfunction]
pub fn scan(py: Python, order: &[u8], recordings: Vec<Recording>, options: Options) -> PyResult<Vec<u8>> {
    let views = inputs::views(&recordings)?;
    run(py, 0, |ctx| {
        let recordings = Vec::from_iter(views.iter().map(View::to_input));
        to_bytes(&Search::scan_part(&from_bytes(order)?, &recordings, &options.reading(), ctx)?)
    })
}
