use crate::options::Common;
use crate::output;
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
    let parts = Vec::from_iter(gallery.into_iter().chain(sketches).chain(["no audio".into()]));
    parts.join("; ")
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
            "{}\nrecipe:\n{}",
            rows.concat(),
            model.recipe().unwrap_or("none: its pipeline was built in code\n")
        ))
    }
}
