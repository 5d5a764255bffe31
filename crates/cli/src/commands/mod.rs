//! A file for each command: its arguments and its `run`.

pub mod compare;
pub mod demo;
pub mod detect;
pub mod discover;
pub mod evaluate;
pub mod explain;
pub mod factorize;
pub mod features;
pub mod info;
pub mod inspect;
pub mod listen;
pub mod predict;
pub mod recipes;
pub mod review;
pub mod search;
pub mod spectrogram;
pub mod train;
pub mod tune;

use rayon::prelude::*;
use sonodict::{Context, Error, Result};

/// Runs `job` on the items in parallel and passes the results to `take` in order. A bad file stops
/// nothing: the error at the end names them all.
fn for_each_file<I: Sync, O: Send>(
    items: &[I],
    ctx: &Context,
    job: impl Fn(&I) -> Result<O> + Sync + Send,
    mut take: impl FnMut(&I, O) -> Result<()>,
) -> Result<()> {
    let (mut faults, mut done) = (Vec::new(), 0);
    for batch in items.chunks(16 * rayon::current_num_threads()) {
        for (item, result) in batch.iter().zip(batch.par_iter().map(&job).collect::<Vec<_>>()) {
            match result {
                Ok(output) => take(item, output)?,
                Err(fault @ Error::Setting { .. }) => return Err(fault),
                Err(fault) => faults.push(fault),
            }
        }
        done += batch.len();
        ctx.progress("files", done, items.len())?;
    }
    Error::all(faults)
}
