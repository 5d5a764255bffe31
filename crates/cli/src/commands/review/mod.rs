mod server;

use crate::options::Common;
use crate::{output, progress, round::Round};
use sonodict::io::resolve_path;
use sonodict::survey::Review;
use sonodict::{Error, FrontEnd, Reader, Result};
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// The CSV of `search`, `detect` or `discover`, into which each verdict is written
    hits: PathBuf,
    /// The port on this computer [default: a free one]
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    port: u16,
    /// Only print the page's address, and open no browser
    #[arg(long)]
    no_open: bool,
    /// A folder that the paths in the CSV start from, if that is not its own or this one
    #[arg(long, value_name = "DIR")]
    recordings: Vec<PathBuf>,
}

impl Arguments {
    pub fn run(self, common: &Common) -> Result<()> {
        let earlier = Round::beside(&self.hits);
        let folders = self.recordings.iter().chain(earlier.iter().flat_map(|round| &round.folders)).cloned();
        let review = Review::open(&self.hits, folders.chain([".".into()]).collect())?;
        let recordings = Vec::from_iter(review.hits().map(|(_, hit)| hit.path.as_path()));
        let Some(first) = recordings.first() else {
            return Err(Error::file(
                &self.hits,
                "it has no hits",
                "search again, or detect with a lower --threshold",
            ));
        };
        if !recordings.iter().any(|path| path.is_file()) {
            let problem = format!("none of its recordings can be found, such as {}", first.display());
            return Err(Error::file(&self.hits, problem, "name their folder with --recordings"));
        }
        let round = earlier.unwrap_or_else(|| {
            Round::over(&[shared_folder(&recordings)], Vec::new(), common.reading().channel)
        });
        let reading = common.reading().channel(common.reading().channel.or(round.channel));

        let failed = |cause| Error::setting("port", cause, "choose another, or leave it out");
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, self.port)).map_err(failed)?;
        let (port, next) = (listener.local_addr().map_err(failed)?.port(), round.next(&self.hits));
        let site =
            server::Site::new(review, Reader::new(FrontEnd::default(), reading)?, round, &self.hits, port)?;
        output::print(format!("{}\n", site.address()))?;
        progress::note(&format!(
            "Each verdict is saved at once. Stop with Ctrl-C. The next round is:\n{next}"
        ));
        if !self.no_open && open::that_detached(site.address()).is_err() {
            progress::note("note: no browser could be started; open the address yourself");
        }
        site.serve(listener).map_err(failed)
    }
}

/// The deepest folder that holds all of `files`.
fn shared_folder(files: &[&Path]) -> PathBuf {
    let files = Vec::from_iter(files.chunk_by(PartialEq::eq).map(|same| resolve_path(same[0])));
    let folder =
        files[0].ancestors().skip(1).find(|folder| files.iter().all(|file| file.starts_with(folder)));
    folder.unwrap_or(Path::new(".")).into()
}
