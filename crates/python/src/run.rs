//! Runs work on Rust threads, while the calling thread answers signals and does what needs Python.

use crate::errors::exception;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use sonodict::{Context, Error, Observer, Result};
use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

enum Event {
    Errand(Box<dyn FnOnce(Python<'_>) -> PyResult<()> + Send>),
    Done,
}

/// The Python thread that started the work, as the work sees it.
pub struct Caller {
    events: Sender<Event>,
    stopped: AtomicBool,
}

impl Caller {
    /// Has the calling thread run `errand`. An exception cancels the work, and is raised when it ends.
    pub fn ask<R: Send + 'static>(
        &self,
        errand: impl FnOnce(Python<'_>) -> PyResult<R> + Send + 'static,
    ) -> Result<R> {
        let (reply, answer) = channel();
        _ = self
            .events
            .send(Event::Errand(Box::new(move |py| errand(py).map(|value| _ = reply.send(value)))));
        answer.recv().map_err(|_| Error::Cancelled)
    }

    /// Serves the work until it ends, and returns the first exception that came up meanwhile.
    fn serve(&self, events: Receiver<Event>) -> PyResult<()> {
        let mut outcome = Ok(());
        loop {
            match events.recv_timeout(SIGNAL_INTERVAL) {
                Ok(Event::Done) => return outcome,
                Ok(Event::Errand(errand)) => outcome = outcome.and_then(|()| Python::attach(errand)),
                Err(_) => outcome = outcome.and_then(|()| Python::attach(|py| py.check_signals())),
            }
            self.stopped.store(outcome.is_err(), Ordering::Relaxed);
        }
    }
}

impl Observer for Caller {
    fn warning(&self, message: &str) {
        let message = message.to_owned();
        _ = self.ask(|py| py.import("sonodict._warnings")?.call_method1("warn", (message,)).map(drop));
    }

    fn cancelled(&self) -> bool {
        self.stopped.load(Ordering::Relaxed)
    }
}

/// Ends the caller's wait, even if the work panics.
struct Finish<'a>(&'a Caller);

impl Drop for Finish<'_> {
    fn drop(&mut self) {
        _ = self.0.events.send(Event::Done);
    }
}

/// Runs `work` without the GIL. Ctrl-C cancels its context, and its warnings reach `warnings`.
pub fn run<R: Send>(py: Python, seed: u64, work: impl FnOnce(&Context) -> Result<R> + Send) -> PyResult<R> {
    run_with_caller(py, seed, |ctx, _| work(ctx))
}

/// [`run`] for work that calls back into Python.
pub fn run_with_caller<R: Send>(
    py: Python,
    seed: u64,
    work: impl FnOnce(&Context, &Arc<Caller>) -> Result<R> + Send,
) -> PyResult<R> {
    let mut result = Err(Error::Cancelled);
    drive(py, seed, Box::new(|ctx, caller| result = work(ctx, caller)))?;
    result.map_err(exception)
}

type Work<'a> = Box<dyn FnOnce(&Context, &Arc<Caller>) + Send + 'a>;

fn drive(py: Python, seed: u64, work: Work) -> PyResult<()> {
    let (sender, events) = channel();
    let caller = Arc::new(Caller { events: sender, stopped: AtomicBool::new(false) });
    let ctx = Context::default().with_seed(seed).with_observer(caller.clone());
    let threads = Threads::take()?;
    let outcome = py.detach(|| {
        threads.pool.in_place_scope(|scope| {
            scope.spawn(|_| {
                let _finish = Finish(&caller);
                work(&ctx, &caller);
            });
            caller.serve(events)
        })
    });
    IDLE.set(Some(threads));
    outcome
}

/// Each Python thread has a pool, so that the thread limit is one for each call, as Dask and joblib
/// expect, and a call that waits on another never holds its threads.
struct Threads {
    pool: ThreadPool,
    process: u32,
    wanted: usize,
}

thread_local! {
    static IDLE: Cell<Option<Threads>> = const { Cell::new(None) };
}

impl Threads {
    fn take() -> PyResult<Self> {
        let limit = |name| std::env::var(name).ok()?.trim().parse().ok();
        let wanted = ["RAYON_NUM_THREADS", "OMP_NUM_THREADS"].into_iter().find_map(limit).unwrap_or(0);
        let process = std::process::id();
        match IDLE.take() {
            // A forked child has none of its parent's threads, and their locks may be held for ever.
            Some(idle) if idle.process != process => std::mem::forget(idle),
            Some(idle) if idle.wanted == wanted => return Ok(idle),
            _ => {}
        }
        let pool = ThreadPoolBuilder::new().num_threads(wanted).build();
        let pool = pool.map_err(|cause| PyRuntimeError::new_err(format!("cannot start threads: {cause}")))?;
        Ok(Self { pool, process, wanted })
    }
}
