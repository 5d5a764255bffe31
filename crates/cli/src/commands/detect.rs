use crate::files::Kind;
use crate::options::Common;
use crate::output;
use sonodict::{Context, Detection, Event, Result};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// A model file
    model: PathBuf,
    /// The recording
    file: PathBuf,
    /// Write the timeline here instead of to standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The length of the sliding window [default: 2, or the training clips' length if less]
    #[arg(long, value_name = "S")]
    window_seconds: Option<f64>,
    /// The resolution of the timeline [default: a quarter of the window]
    #[arg(long, value_name = "S")]
    step_seconds: Option<f64>,
    /// The least probability that earns a label
    #[arg(long, value_name = "P", default_value_t = Detection::default().threshold)]
    threshold: f64,
    /// How far below the loudest step a step counts as silence
    #[arg(long, value_name = "DB", default_value_t = Detection::default().silence_db)]
    silence_db: f64,
    /// The highest novelty that earns a label
    #[arg(long, value_name = "X", default_value_t = Detection::default().most_novelty)]
    most_novelty: f64,
}

impl Arguments {
    pub fn run(self, common: &Common, ctx: &Context) -> Result<()> {
        let files =
            |text| common.files().reads([&self.model, &self.file]).writes(Kind::Timeline(text), &self.out);
        files(None).check()?;
        let settings =
            Detection::default().window_seconds(self.window_seconds).step_seconds(self.step_seconds);
        let settings =
            settings.threshold(self.threshold).silence_db(self.silence_db).most_novelty(self.most_novelty);
        let events = common.model(&self.model)?.detect(&self.file.as_path().into(), &settings, ctx)?;
        // Label tracks have no quoting, so a tab or line break in a label becomes a space.
        let line = |event: &Event| {
            let label = event.label.replace(char::is_control, " ");
            format!("{:.3}\t{:.3}\t{label}\n", event.onset_seconds, event.offset_seconds)
        };
        let text: String = events.iter().map(line).collect();
        files(Some(text.clone())).check()?;
        match &self.out {
            Some(path) => output::write(path, text),
            None => output::print(text),
        }
    }
}
