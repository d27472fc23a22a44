//! Runs work without the GIL, where Ctrl-C can stop it.
//!
//! Nothing may start rayon's global pool: a forked process would inherit it without its threads,
//! and hang. Long work goes to a pool of this process, and brief work stays on the calling thread.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use pyo3::exceptions::{PyOSError, PyRuntimeError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};
use sigdet_core::{Cancelled, Monitor, Note, Windows};
use sigdet_workflow::{Listener, Notes};

use crate::error::{Result, refuse, warn};

const SIGNAL_PERIOD: Duration = Duration::from_millis(20);
/// Work that takes fewer nanoseconds than this gains less from a pool than waking it costs.
const BRIEF_NANOSECONDS: usize = 200_000;
const MOST_THREADS: i64 = 1024;
/// The windows that each thread scores between two chances to stop.
const SCORED_AT_ONCE: usize = 4096;

/// Where a job runs.
#[derive(Clone, Copy)]
pub(crate) enum Threads {
    Caller,
    /// A pool of this size. Zero means a thread for each core.
    Pool(usize),
}

impl Threads {
    pub(crate) const ALL: Self = Self::Pool(0);

    /// Stays on the calling thread if these factors multiply to a brief time, in nanoseconds.
    pub(crate) fn unless_brief<const N: usize>(self, factors: [usize; N]) -> Self {
        let nanoseconds = factors.into_iter().fold(1, usize::saturating_mul);
        if nanoseconds < BRIEF_NANOSECONDS { Self::Caller } else { self }
    }
}

impl FromPyObject<'_, '_> for Threads {
    type Error = PyErr;

    fn extract(threads: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        match threads.extract::<Option<i64>>()? {
            None | Some(-1) => Ok(Self::ALL),
            Some(count @ 1..=MOST_THREADS) => Ok(Self::Pool(count as usize)),
            Some(count) => {
                Err(refuse(format!("threads is {count}, but must be from 1 to {MOST_THREADS}")))
            }
        }
    }
}

/// A running job's link to Python.
pub(crate) struct Job {
    caller: ThreadId,
    last_poll: Mutex<Instant>,
    interruption: OnceLock<PyErr>,
    /// Those that are still here at the end become warnings.
    pub(crate) notes: Notes,
}

impl Job {
    /// Scores in batches, since a scorer takes no monitor. Each is told its first window's place.
    pub(crate) fn score(
        &self,
        windows: &Windows<'_>,
        score: impl Fn(usize, &Windows<'_>) -> Result<Vec<f64>>,
    ) -> Result<Vec<f64>> {
        let count = windows.len();
        let batch = SCORED_AT_ONCE * rayon::current_num_threads();
        let mut scores = Vec::with_capacity(count);
        for first in (0..count).step_by(batch) {
            self.report("scoring", first as u64, count as u64)?;
            scores.extend(score(first, &windows.slice(first..count.min(first + batch)))?);
        }
        Ok(scores)
    }

    /// Runs Python's signal handlers, which only the calling thread can do.
    fn poll(&self) {
        *locked(&self.last_poll) = Instant::now();
        if let Err(error) = Python::attach(|py| py.check_signals()) {
            self.interruption.get_or_init(|| error);
        }
    }
}

impl Monitor for Job {
    fn report(&self, _stage: &str, _done: u64, _total: u64) -> std::result::Result<(), Cancelled> {
        if thread::current().id() == self.caller
            && locked(&self.last_poll).elapsed() > SIGNAL_PERIOD
        {
            self.poll();
        }
        self.interruption.get().map_or(Ok(()), |_| Err(Cancelled))
    }
}

impl Listener for Job {
    fn note(&self, file: Option<&Path>, note: Note) {
        self.notes.note(file, note);
    }
}

/// Does the work, and then warns of its notes.
pub(crate) fn run<T: Send>(
    py: Python<'_>,
    threads: Threads,
    work: impl FnOnce(&Job) -> Result<T> + Send,
) -> PyResult<T> {
    let pool = prepare(py, threads)
        .map_err(|error| PyOSError::new_err(format!("cannot start the threads: {error}")))?;
    let mut job = Job {
        caller: thread::current().id(),
        last_poll: Instant::now().into(),
        interruption: OnceLock::new(),
        notes: Notes::default(),
    };
    let guarded = || catch_unwind(AssertUnwindSafe(|| work(&job))).ok();
    let outcome = py.detach(|| match pool {
        None => guarded(),
        Some(pool) => pool.in_place_scope(|scope| {
            let (sender, receiver) = mpsc::sync_channel(1);
            scope.spawn(move |_| drop(sender.send(guarded())));
            loop {
                match receiver.recv_timeout(SIGNAL_PERIOD) {
                    Err(RecvTimeoutError::Timeout) => job.poll(),
                    outcome => break outcome.ok().flatten(),
                }
            }
        }),
    });
    if let Some(interruption) = job.interruption.take() {
        return Err(interruption);
    }
    job.notes.grouped().iter().try_for_each(|note| warn(py, note))?;
    Ok(outcome.ok_or_else(|| PyRuntimeError::new_err("a fault in sigdet; please report it"))??)
}

/// Finds or starts the pool, if one is needed. It takes the GIL so that no fork finds a lock held.
fn prepare(
    _py: Python<'_>,
    threads: Threads,
) -> std::result::Result<Option<&'static ThreadPool>, ThreadPoolBuildError> {
    /// By process and size. They are never dropped, as an inherited one has no threads to stop.
    static POOLS: Mutex<BTreeMap<(u32, usize), &ThreadPool>> = Mutex::new(BTreeMap::new());

    let Threads::Pool(size) = threads else {
        if rayon::current_thread_index().is_none() {
            // As the only member of a pool, this thread does parallel work by itself. Rayon
            // cannot undo that, so it costs each thread 8 kB for good.
            let alone = ThreadPoolBuilder::new().num_threads(1).use_current_thread().build()?;
            std::mem::forget(alone);
        }
        return Ok(None);
    };
    let (mut pools, key) = (locked(&POOLS), (std::process::id(), size));
    if let Some(&pool) = pools.get(&key) {
        return Ok(Some(pool));
    }
    let pool = ThreadPoolBuilder::new().num_threads(size).build()?;
    Ok(Some(pools.entry(key).or_insert(Box::leak(pool.into()))))
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
