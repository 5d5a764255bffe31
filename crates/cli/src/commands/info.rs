use crate::options::Common;
use crate::{output, tables};
use serde_json::json;
use sonodict::io::OutputKind;
use sonodict::{Error, Model, Result};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// A model file
    model: PathBuf,
    /// Also write it as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

fn listed<V: ToString>(values: &[V], unit: &str, if_none: &str) -> String {
    if values.is_empty() {
        if_none.into()
    } else {
        Vec::from_iter(values.iter().map(V::to_string)).join(", ") + unit
    }
}

/// The number of training clips whose features novelty keeps a sketch of.
fn sketched_clips(model: &Model) -> usize {
    model.pipeline().safeguards().map_or(0, |safeguards| safeguards.exemplars().len())
}

/// What whoever gets the model can read of its training clips.
fn held(model: &Model) -> String {
    let (names, sketched) = (model.gallery_names(), sketched_clips(model));
    let kind = if names.iter().any(|name| Path::new(name).has_root()) { "full paths" } else { "names" };
    let gallery = names.first().map(|first| {
        format!(
            "{kind} (such as {first}), labels and thumbnails of {}, which `train --no-gallery` leaves out",
            names.len()
        )
    });
    let sketches = (sketched > 0).then(|| format!("sketches of the features of {sketched}"));
    let of_windows = model
        .scorer()
        .and_then(|scorer| scorer.novelty.as_ref())
        .map(|_| "sketches of the features of some windows".into());
    let parts =
        Vec::from_iter(gallery.into_iter().chain(sketches).chain(of_windows).chain(["no audio".into()]));
    parts.join("; ")
}

/// What a paper would cite: the version, the amounts of data, and each class with its band and threshold.
fn card(model: &Model) -> String {
    let (classes, data) = (model.classes(), model.training_data());
    let kind = if model.is_detector() { "detector" } else { "classifier" };
    let mut text = format!(
        "A sonodict {kind} of {} {}",
        classes.len(),
        if classes.len() == 1 { "class" } else { "classes" }
    );
    if let Some(data) = data {
        let length = data.seconds.map(|seconds| format!(" ({:.1} min)", seconds / 60.0)).unwrap_or_default();
        text += &format!(", trained by version {} on {} recordings{length}", data.version, data.recordings);
        text += &data
            .precision
            .map(|precision| format!(", with thresholds for a precision of {precision}"))
            .unwrap_or_default();
    }
    let row = |class: usize| {
        let verdicts = data.and_then(|data| data.verdicts.get(class));
        [
            Some(classes[class].clone()),
            data.and_then(|data| data.examples.get(class)).map(usize::to_string),
            verdicts.map(|own| own.0.to_string()),
            verdicts.map(|own| own.1.to_string()),
            model.band_hz(class).map(|(low, high)| format!("{low:.0}-{high:.0}")),
            model.thresholds().get(class).map(|threshold| format!("{threshold:.3}")),
        ]
    };
    let (rows, header) = (
        Vec::from_iter((0..classes.len()).map(row)),
        ["class", "examples", "judged right", "judged wrong", "band (Hz)", "threshold"],
    );
    let shown =
        Vec::from_iter((0..header.len()).filter(|&column| rows.iter().any(|row| row[column].is_some())));
    let cells = |row: &[Option<String>; 6]| {
        shown.iter().map(|&column| row[column].clone().unwrap_or("-".into())).collect()
    };
    format!(
        "{text}.\n\n{}",
        tables::table(&Vec::from_iter(shown.iter().map(|&column| header[column])), rows.iter().map(cells))
    )
}

impl Arguments {
    pub fn run(self, common: &Common) -> Result<()> {
        let outputs = common.plan().reads([&self.model]).writes(OutputKind::Json, &self.json).check()?;
        let model = Model::load(&self.model)?;
        let version = sonodict::io::model::version(
            &std::fs::read(&self.model).map_err(|cause| Error::io(&self.model, cause))?,
        )?;
        if let Some(path) = &self.json {
            let facts = json!({
                "classes": model.classes(),
                "front_end": model.front_end(),
                "training_rates_hz": model.training_rates_hz(),
                "channel": model.channel(),
                "bandwidths_hz": model.bandwidths_hz(),
                "novelty": model.has_novelty(),
                "detector": model.is_detector(),
                "gallery_clips": model.gallery_names().len(),
                "sketched_clips": sketched_clips(&model),
                "format_version": version,
                "recipe": model.recipe(),
                "training_data": model.training_data(),
                "bands_hz": Vec::from_iter((0..model.classes().len()).map(|class| model.band_hz(class))),
                "thresholds": model.thresholds(),
            });
            output::write_json(&outputs, path, &facts)?;
        }
        let front_end = json!(model.front_end());
        let settings = front_end
            .as_object()
            .into_iter()
            .flatten()
            .map(|(key, value)| format!("{key}={value}").replace('"', ""));
        let rows = [
            ("classes", listed(model.classes(), "", "none")),
            ("front end", listed(&Vec::from_iter(settings), "", "none: it was trained on arrays")),
            ("training rates", listed(model.training_rates_hz(), " Hz", "not recorded")),
            ("channel", listed(model.channel().as_slice(), "", "the mean of all")),
            ("narrower bandwidths", listed(&model.bandwidths_hz(), " Hz", "none")),
            ("novelty", if model.has_novelty() { "yes" } else { "no" }.into()),
            ("detector", if model.is_detector() { "yes" } else { "no" }.into()),
            ("of training clips", held(&model)),
            ("format version", version.to_string()),
        ];
        let rows = rows.map(|(name, value)| format!("{name:<21}{}\n", value.replace(char::is_control, " ")));
        output::print(format!(
            "{}\n{}\nrecipe:\n{}",
            card(&model),
            rows.concat(),
            model.recipe().unwrap_or("none: its pipeline was built in code\n")
        ))
    }
}
