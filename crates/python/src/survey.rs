//! The files of a survey.

use crate::inputs::Options;
use crate::model::Model;
use crate::run::run;
use pyo3::prelude::*;
use sonodict::Event;
use sonodict::io::{OutputKind, OutputPlan, Span};
use sonodict::survey::{Activity, EventTable, Excerpts, RavenTable, Recording};
use std::path::PathBuf;

/// `sonodict._survey.Files`.
#[derive(FromPyObject)]
pub struct Files {
    csv: Option<PathBuf>,
    counts: Option<PathBuf>,
    raven_table: Option<PathBuf>,
    excerpts: Option<PathBuf>,
    force: bool,
}

/// `events` has the onset, offset, label and confidence of those in each recording.
#[pyfunction]
pub fn write_survey(
    py: Python,
    model: &Model,
    recordings: Vec<PathBuf>,
    events: Vec<Vec<(f64, f64, String, f32)>>,
    options: Options,
    files: Files,
) -> PyResult<()> {
    let reading = options.reading().channel(options.reading().channel.or(model.0.channel()));
    let (model, plan) =
        (model.0.clone().with_reading(options.reading()), OutputPlan::new(files.force).reads(&recordings));
    let event = |(onset, offset, label, confidence): (f64, f64, String, f32)| {
        let band_hz =
            model.classes().iter().position(|class| *class == label).and_then(|class| model.band_hz(class));
        Event::new(Span::new(onset, offset), label, confidence).with_band_hz(band_hz)
    };
    run(py, 0, |ctx| {
        let tables = [&files.csv, &files.counts, &files.raven_table];
        let outputs = plan.clone().writes(OutputKind::Table, tables.into_iter().flatten()).check()?;
        let (table, mut raven) = (EventTable::default().clock(true).bands(true), RavenTable::default());
        let (mut rows, mut selections, mut activity) =
            (table.header(), RavenTable::HEADER.to_owned(), Activity::new(model.classes()));
        let excerpts = files.excerpts.as_ref().map(|folder| Excerpts::new(folder, &recordings));
        for (index, (path, events)) in recordings.iter().zip(events).enumerate() {
            path.metadata().map_err(|cause| sonodict::Error::io(path, cause)).and(ctx.check_cancelled())?;
            let (recording, events) =
                (Recording::open(path, &reading), Vec::from_iter(events.into_iter().map(event)));
            rows.extend(
                events.iter().map(|event| table.row(&path.to_string_lossy(), &recording, event, None)),
            );
            selections += &raven.rows(&recording, &events);
            activity.add(&recording, &events);
            excerpts
                .iter()
                .try_for_each(|excerpts| excerpts.write(index, &events, model.reader(), plan.clone()))?;
        }
        let mut texts = tables.into_iter().zip([rows, activity.csv(), selections]);
        texts.try_for_each(|(path, text)| path.iter().try_for_each(|path| outputs.write(path, &text)))
    })
}
