use crate::files::Kind;
use crate::options::{ColumnNames, Common};
use crate::{output, progress, tables};
use sonodict::{Context, Error, Inspection, Result, io::Dataset};
use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder with a subfolder for each class, a manifest, or a published data set
    #[arg(value_name = "DATA")]
    data: PathBuf,
    /// Also write everything as JSON, even when files are missing
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    columns: ColumnNames,
}

impl Arguments {
    pub fn run(self, common: &Common, ctx: &Context) -> Result<()> {
        let dataset = Dataset::open(&self.data, &self.columns.columns())?;
        common.files().reads([&self.data]).writes(Kind::Json, &self.json).check()?;
        let inspection = Inspection::of(&dataset, &common.reading(), ctx)?;
        if let Some(path) = &self.json {
            output::write_json(path, &serde_json::json!(inspection))?;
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
    let if_any = |count: usize| if count > 0 { count.to_string() } else { String::new() };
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
    let lines = facts
        .iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| format!("{name:<12}{value}\n"));
    format!("{}\n{}", tables::table(&["class", "clips"], classes), lines.collect::<String>())
}

fn tally(clips_by_value: &BTreeMap<impl Display, usize>) -> String {
    let counts: Vec<_> = clips_by_value.iter().map(|(value, clips)| format!("{value} in {clips}")).collect();
    counts.join(", ")
}
