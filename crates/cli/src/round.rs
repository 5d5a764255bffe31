//! What `search` and `discover` leave beside their CSV, for `review`.

use serde::{Deserialize, Serialize};
use sonodict::io::{Span, is_stream, resolve_path, write_atomically};
use sonodict::{Examples, Input, Result};
use std::path::{Path, PathBuf};

#[derive(Clone, Deserialize, Serialize)]
pub struct Example {
    pub label: String,
    pub path: PathBuf,
    /// `None` for a whole clip.
    pub span: Option<Span>,
    pub band_hz: Option<(f64, f64)>,
}

#[derive(Default, Deserialize, Serialize)]
pub struct Round {
    /// Where the command ran.
    pub folder: PathBuf,
    /// The folders that the paths of hits may start from.
    pub folders: Vec<PathBuf>,
    pub channel: Option<usize>,
    pub examples: Vec<Example>,
    /// The arguments of the next round's `search`, but for `--verdicts` and `--csv`.
    arguments: Vec<String>,
    /// Whether those start with examples. Otherwise the judged hits are the examples.
    has_examples: bool,
}

impl Round {
    /// That of the `search` that is running.
    pub fn of_search(examples: &Examples, folders: Vec<PathBuf>, channel: Option<usize>) -> Self {
        let (mut given, mut arguments) =
            (std::env::args_os().skip(1).map(|it| it.to_string_lossy().into_owned()), Vec::new());
        while let Some(argument) = given.next() {
            match argument.split_once('=').map_or(argument.as_str(), |(name, _)| name) {
                "--verdicts" | "--csv" if !argument.contains('=') => drop(given.next()),
                "--verdicts" | "--csv" | "--force" => {}
                _ => arguments.push(argument),
            }
        }
        let example = |(input, mark): (&Input, &sonodict::Mark)| {
            let Input::File(path) = input else { return None };
            let span = Some(mark.span).filter(|span| span.offset_seconds.is_finite());
            Some(Example { label: mark.label.clone(), path: resolve_path(path), span, band_hz: mark.band_hz })
        };
        let examples = examples.given().filter_map(example).collect();
        Self { examples, arguments, has_examples: true, ..Self::over(&[], folders, channel) }
    }

    /// That of a command which went over `inputs` without examples.
    pub fn over(inputs: &[PathBuf], mut folders: Vec<PathBuf>, channel: Option<usize>) -> Self {
        let (folder, inputs) =
            (resolve_path(Path::new(".")), inputs.iter().map(|path| path.to_string_lossy().into()));
        folders.insert(0, folder.clone());
        let arguments = inputs.chain(channel.map(|channel| format!("--channel={channel}"))).collect();
        Self { folder, folders, channel, examples: Vec::new(), arguments, has_examples: false }
    }

    fn path(csv: &Path) -> PathBuf {
        let csv = resolve_path(csv);
        csv.with_file_name(format!(".{}.round", csv.file_name().unwrap_or_default().display()))
    }

    pub fn write(&self, csv: &Path) -> Result<()> {
        // A path that is not Unicode has no JSON, and `review` does without.
        let text = serde_json::to_vec(self).ok().filter(|_| !is_stream(csv));
        text.map_or(Ok(()), |text| write_atomically(Self::path(csv), |out| out.write_all(&text)))
    }

    /// Removes that of an earlier command, whose CSV was replaced.
    pub fn forget(csv: &Path) {
        let _none_is_fine = std::fs::remove_file(Self::path(csv));
    }

    pub fn beside(csv: &Path) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(Self::path(csv)).ok()?).ok()
    }

    /// The command line of the next round, which learns from the verdicts in `csv` and writes a new file.
    pub fn next(&self, csv: &Path) -> String {
        let csv = resolve_path(csv);
        let stem = csv.file_stem().unwrap_or_default().to_string_lossy();
        let stem = stem
            .rsplit_once("-round")
            .filter(|(_, number)| number.parse::<u32>().is_ok())
            .map_or(&*stem, |own| own.0);
        let next = (2..)
            .map(|round| csv.with_file_name(format!("{stem}-round{round}.csv")))
            .find(|path| !path.exists());
        let [csv, next] =
            [&csv, &next.unwrap_or_default()].map(|path| match path.strip_prefix(&self.folder) {
                Ok(within) if within.to_string_lossy().starts_with('-') => {
                    Path::new(".").join(within).display().to_string()
                }
                within => within.unwrap_or(path).display().to_string(),
            });
        let arguments = self.arguments.iter().map(String::as_str);
        let words: Vec<&str> = match self.has_examples {
            true => arguments.chain(["--verdicts", &csv]).collect(),
            false => ["search", &csv].into_iter().chain(arguments).collect(),
        };
        format!("sonodict {}", shlex::try_join(words.into_iter().chain(["--csv", &next])).unwrap_or_default())
    }
}
