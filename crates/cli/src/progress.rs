//! Progress bars and warnings, on standard error.

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use std::collections::{HashMap, HashSet};
use std::io::Write;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};

static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Quicker tasks get no bar.
const PATIENCE: Duration = Duration::from_millis(300);

/// Runs `write` with the bars off the screen.
pub fn suspend<R>(write: impl FnOnce() -> R) -> R {
    BARS.suspend(write)
}

/// Writes a line to standard error. If that is closed, there is nobody to tell.
pub fn note(line: &str) {
    let _ = suspend(|| writeln!(std::io::stderr(), "{line}"));
}

#[derive(Default)]
pub struct Terminal {
    tasks: Mutex<HashMap<String, (Instant, Option<ProgressBar>)>>,
    /// Folds repeat each other's warnings.
    said: Mutex<HashSet<String>>,
}

impl sonodict::Observer for Terminal {
    fn progress(&self, task: &str, done: usize, total: usize) {
        let mut tasks = self.tasks.lock().unwrap_or_else(PoisonError::into_inner);
        if done >= total {
            if let Some((_, Some(bar))) = tasks.remove(task) {
                bar.finish_and_clear();
                BARS.remove(&bar);
            }
            return;
        }
        let (start, bar) = tasks.entry(task.into()).or_insert_with(|| (Instant::now(), None));
        if start.elapsed() > PATIENCE {
            let bar = bar.get_or_insert_with(|| {
                let style = ProgressStyle::with_template("{prefix:>20} {bar:36} {pos}/{len}");
                let style = style.unwrap_or_else(|_| ProgressStyle::default_bar());
                BARS.add(ProgressBar::no_length().with_style(style).with_prefix(task.to_string()))
            });
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        }
    }

    fn warning(&self, message: &str) {
        if self.said.lock().unwrap_or_else(PoisonError::into_inner).insert(message.into()) {
            note(&format!("warning: {message}"));
        }
    }
}
