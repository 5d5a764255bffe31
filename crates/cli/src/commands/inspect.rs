use crate::options::{ColumnNames, Common, EventOptions};
use crate::{output, progress, tables};
use sonodict::io::{Annotations, Dataset, OutputKind};
use sonodict::{AnnotationInspection, Context, Error, Inspection, Result};
use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder with a subfolder for each class, a manifest, a published data set, or annotations
    #[arg(value_name = "DATA")]
    data: PathBuf,
    /// Also write everything as JSON, even when files are missing
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    columns: ColumnNames,
    #[command(flatten)]
    events: EventOptions,
}

impl Arguments {
    pub fn run(self, common: &Common, ctx: &Context) -> Result<()> {
        if let Some(annotations) = self.events.open(&self.data, &self.columns)? {
            return self.run_on_events(&annotations, common, ctx);
        }
        let dataset = Dataset::open(&self.data, &self.columns.columns())?;
        let outputs = common.plan().reads([&self.data]).writes(OutputKind::Json, &self.json).check()?;
        let inspection = Inspection::of(&dataset, &common.reading(), ctx)?;
        if let Some(path) = &self.json {
            output::write_json(&outputs, path, &serde_json::json!(inspection))?;
        }
        output::print(summary(&inspection))?;
        inspection.warnings.iter().for_each(|warning| ctx.warn(warning));
        let Inspection { clips, missing, unreadable, bad_files, .. } = inspection;
        if bad_files.is_empty() {
            return Ok(());
        }
        progress::note(&bad_files.join("\n"));
        Err(Error::file(
            self.data,
            format!("of its {clips} clips, {missing} cannot be found and {unreadable} cannot be read"),
            "repair those above, or train with --skip-bad",
        ))
    }

    fn run_on_events(self, data: &Annotations, common: &Common, ctx: &Context) -> Result<()> {
        let inputs = data.recordings().iter().flat_map(|recording| [&recording.path, &recording.source]);
        let outputs =
            common.plan().reads([&self.data]).reads(inputs).writes(OutputKind::Json, &self.json).check()?;
        let inspection = AnnotationInspection::of(data, &common.reading(), ctx)?;
        if let Some(path) = &self.json {
            output::write_json(&outputs, path, &serde_json::json!(inspection))?;
        }
        output::print(event_summary(&inspection))?;
        inspection.warnings.iter().for_each(|warning| ctx.warn(warning));
        let AnnotationInspection { recordings, missing, unreadable, bad_files, .. } = inspection;
        if missing == recordings {
            ctx.warn(format!(
                "{}: no recording was found, so only the annotations are checked",
                self.data.display()
            ));
        }
        if bad_files.is_empty() || missing == recordings {
            return Ok(());
        }
        progress::note(&bad_files.join("\n"));
        Err(Error::file(
            self.data,
            format!(
                "of its {recordings} recordings, {missing} cannot be found and {unreadable} cannot be used"
            ),
            "repair those above",
        ))
    }
}

fn event_summary(found: &AnnotationInspection) -> String {
    let classes = found.by_class.iter().map(|(label, class)| {
        let lengths =
            [class.shortest_seconds, class.median_seconds, class.longest_seconds, class.total_seconds];
        [tables::row(label, &lengths), vec![class.events.to_string()]].concat()
    });
    let minutes =
        (found.total_seconds > 0.0).then(|| format!("{:.1} min in all", found.total_seconds / 60.0));
    let facts = [
        ("events", found.events.to_string()),
        ("points", if_any(found.points)),
        ("classes", found.classes.to_string()),
        ("recordings", found.recordings.to_string()),
        ("folds", if_any(found.folds)),
        ("groups", found.groups.to_string()),
        ("length", minutes.unwrap_or_default()),
        ("missing", found.missing.to_string()),
        ("unreadable", found.unreadable.to_string()),
    ];
    let header = ["class", "shortest (s)", "median (s)", "longest (s)", "in all (s)", "events"];
    let tags = found.by_tag.iter().map(|(label, recordings)| vec![label.clone(), recordings.to_string()]);
    let events = (found.events > 0 || found.by_tag.is_empty()).then(|| tables::table(&header, classes));
    let tags = (!found.by_tag.is_empty()).then(|| tables::table(&["tag", "recordings"], tags));
    Vec::from_iter(events.into_iter().chain(tags).chain([lines(&facts)])).join("\n")
}

fn summary(found: &Inspection) -> String {
    let classes = found.clips_by_class.iter().map(|(label, clips)| vec![label.clone(), clips.to_string()]);
    let origin = if found.official_folds { "as the data states them" } else { "made from the groups" };
    let length = match (found.shortest_seconds, found.median_seconds, found.longest_seconds) {
        (Some(shortest), Some(median), Some(longest)) => {
            format!(
                "{shortest:.2} to {longest:.2} s, median {median:.2} s, {:.1} min in all",
                found.total_seconds / 60.0
            )
        }
        _ => String::new(),
    };
    let facts = [
        ("clips", found.clips.to_string()),
        ("classes", found.classes.to_string()),
        ("folds", format!("{}, {origin}", found.folds)),
        ("groups", found.groups.to_string()),
        ("length", length),
        ("rates (Hz)", tally(&found.clips_by_rate_hz)),
        ("channels", tally(&found.clips_by_channels)),
        ("bands", tally(&found.clips_by_bands)),
        ("silent", if_any(found.silent)),
        ("left out", if_any(found.unlisted)),
        ("missing", found.missing.to_string()),
        ("unreadable", found.unreadable.to_string()),
    ];
    format!("{}\n{}", tables::table(&["class", "clips"], classes), lines(&facts))
}

fn if_any(count: usize) -> String {
    if count > 0 { count.to_string() } else { String::new() }
}

/// A line for each fact that has a value.
fn lines(facts: &[(&str, String)]) -> String {
    facts
        .iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| format!("{name:<12}{value}\n"))
        .collect()
}

fn tally(clips_by_value: &BTreeMap<impl Display, usize>) -> String {
    let counts: Vec<_> = clips_by_value.iter().map(|(value, clips)| format!("{value} in {clips}")).collect();
    counts.join(", ")
}
