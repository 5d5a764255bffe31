//! Search by example, and discovery.

use crate::errors::json;
use crate::inputs::{self, Options, Recording, View};
use crate::model::Model;
use crate::recipes;
use crate::run::{run, run_with_caller};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use sonodict::io::model::{from_bytes, to_bytes};
use sonodict::io::{Span, Verdict};
use sonodict::{Discovery, Examples, Hit, Input, Mark, Result, Search};
use std::path::PathBuf;

/// The place of a recording, an onset and an offset in it, the label if it has one, and whether it is that sound.
type Judged = (usize, f64, f64, Option<String>, bool);
/// The place of a recording, and an event in it.
type Row = (usize, f64, f64, String, f32);

/// `sonodict._search.Query`.
#[derive(FromPyObject)]
pub struct Query<'py> {
    path: Option<PathBuf>,
    clips: Vec<Recording<'py>>,
    /// That of each clip, or none.
    labels: Vec<String>,
    label: Option<String>,
    verdicts: Vec<Judged>,
    recipe: String,
}

fn row(Hit { recording, event, .. }: Hit) -> Row {
    (recording, event.onset_seconds, event.offset_seconds, event.label, event.confidence)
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
    let Query { path, clips, labels, label, verdicts, recipe } = query;
    let search = json(serde_json::from_str::<Search>(settings))?.recipe(recipes::parse(&recipe)?);
    let (clips, archive) = (inputs::views(&clips)?, inputs::views(&archive)?);
    run_with_caller(py, seed, |ctx, caller| {
        let archive: Vec<Input> = archive.iter().map(View::to_input).collect();
        let mut annotations = sonodict::io::AnnotationOptions::default();
        annotations.channel = options.reading().channel;
        let mut examples = match &path {
            Some(path) => Examples::open(path, label.as_deref(), &annotations, ctx)?,
            None => Examples::new(label.as_deref().unwrap_or("event")),
        };
        for (at, clip) in clips.iter().map(View::to_input).enumerate() {
            examples = match labels.get(at) {
                Some(label) => examples.with_clip_of(label, clip),
                None => examples.with_clip(clip),
            };
        }
        // The one sound of a search may have had another name in the last round.
        let mut named = verdicts.iter().filter_map(|verdict| verdict.3.as_ref());
        let is_one = named.next().is_none_or(|first| named.all(|other| other == first));
        let is_renamed = is_one && (examples.labels().len() == 1 || label.is_some());
        for (recording, onset, offset, own, is_right) in verdicts {
            let label = own.filter(|_| !is_renamed).unwrap_or_else(|| examples.label().into());
            let verdict = if is_right { Verdict::Right } else { Verdict::Wrong };
            examples = examples.with_mark(
                archive[recording].clone(),
                Mark::event(Span::new(onset, offset), label),
                Some(verdict),
            )?;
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

#[pyfunction]
pub fn discover(
    py: Python,
    archive: Vec<Recording>,
    recipe: &str,
    settings: &str,
    options: Options,
    seed: u64,
) -> PyResult<Vec<Row>> {
    let discovery = json(serde_json::from_str::<Discovery>(settings))?.recipe(recipes::parse(recipe)?);
    let archive = inputs::views(&archive)?;
    run(py, seed, |ctx| {
        let groups =
            discovery.run(&Vec::from_iter(archive.iter().map(View::to_input)), &options.reading(), ctx)?;
        groups.faults.iter().for_each(|fault| ctx.warn(format!("skipped {fault}")));
        Ok(groups.members.into_iter().map(row).collect())
    })
}
