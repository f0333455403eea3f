//! Group commit: every write that is waiting shares one transaction and one flush to disk.
//!
//! SQLite has one writer, which takes all tenants' writes together. PostgreSQL has a few, each taking one tenant's
//! writes at a time under that tenant's row lock. Either way a tenant's writes run one after another, and tenants
//! take turns.

mod checkpoints;
mod scrubber;
mod turns;
mod turnstile;

use std::{
    collections::HashSet,
    panic::{AssertUnwindSafe, catch_unwind},
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
    thread::JoinHandle,
    time::{Duration, Instant},
};

use model::{Error, Result};
use parking_lot::{Condvar, Mutex};
use tokio::sync::oneshot;

use self::{
    checkpoints::Checkpoints,
    scrubber::Scrubber,
    turns::{Lane, Turns},
    turnstile::Turnstile,
};
use crate::{GlobalWriter, Location, handles::Group, locked::Locked, sql::Sql};

const POSTGRES_WRITERS: usize = 4;
/// PostgreSQL slows down past 64 savepoints in a transaction.
const LARGEST_GROUP: usize = 60;
/// A group commits early after this long, so that quick writes do not wait for a row of slow ones.
const LONGEST_GROUP: Duration = Duration::from_millis(25);
const STATISTICS_EVERY: Duration = Duration::from_millis(500);
const LONGEST_QUEUE: usize = 10_000;
/// The places that a full queue still has for each tenant, so that one cannot shut out the others.
const RESERVED_FOR_EACH: usize = 100;
const LONGEST_STEP: Duration = Duration::from_millis(10);
/// Held by whoever migrates or writes outside a tenant.
pub(crate) const BEGIN_GLOBAL: &str = "BEGIN; SELECT pg_advisory_xact_lock(7305804385369681513)";

/// A write on its way to the disk. Await it, or [`wait`](Self::wait) on a thread.
#[must_use = "the write happens regardless, but only its answer says whether it worked"]
pub struct Pending<T>(oneshot::Receiver<Result<T>>);

impl<T> Pending<T> {
    pub fn wait(self) -> Result<T> {
        tokio::task::block_in_place(|| self.0.blocking_recv()).unwrap_or_else(|_| Err(stopped()))
    }
}

impl<T> Future for Pending<T> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<T>> {
        Pin::new(&mut self.0)
            .poll(context)
            .map(|answer| answer.unwrap_or_else(|_| Err(stopped())))
    }
}

fn stopped() -> Error {
    Error::unavailable("the database writer has stopped")
}

/// A queued write, with its types erased.
trait Job: Send {
    /// Returns whether what it wrote was kept.
    fn run(&mut self, writer: &GlobalWriter<'_>) -> bool;
    fn answer(self: Box<Self>, commit: &Result<()>);
}

struct Queued<F, T> {
    write: Option<F>,
    outcome: Option<Result<T>>,
    reply: oneshot::Sender<Result<T>>,
}

impl<T: Send, F: FnOnce(&GlobalWriter<'_>) -> Result<T> + Send> Job for Queued<F, T> {
    fn run(&mut self, writer: &GlobalWriter<'_>) -> bool {
        self.outcome = self.write.take().map(|write| {
            let outcome = catch_unwind(AssertUnwindSafe(|| write(writer)));
            let value = outcome.unwrap_or_else(|_| Err(Error::unavailable("a write panicked")))?;
            // Also fails if the database has abandoned the transaction, which `COMMIT` would not report.
            writer
                .sql
                .control("RELEASE job;SAVEPOINT job")
                .map(|()| value)
        });
        matches!(self.outcome, Some(Ok(_)))
    }

    /// Even a refusal waits for the commit, since it may rest on what an earlier write in the group did.
    fn answer(self: Box<Self>, commit: &Result<()>) {
        let outcome = self.outcome.unwrap_or_else(|| Err(stopped()));
        let _ = self.reply.send(commit.clone().and(outcome));
    }
}

/// Repeats a small deletion for as long as one step of upkeep may take. Returns whether it ran out of rows.
pub(crate) fn in_one_step(mut delete: impl FnMut() -> Result<u64>) -> Result<bool> {
    let started = Instant::now();
    while delete()? > 0 {
        if started.elapsed() >= LONGEST_STEP {
            return Ok(false);
        }
    }
    Ok(true)
}

#[derive(Default)]
struct Waiting {
    jobs: Turns<Box<dyn Job>>,
    /// The lanes that a PostgreSQL writer is serving.
    busy: HashSet<Lane>,
    closed: bool,
}

struct Shared {
    waiting: Mutex<Waiting>,
    arrived: Condvar,
    scrubber: Scrubber,
}

pub(crate) struct Queue {
    shared: Arc<Shared>,
    writers: Vec<JoinHandle<()>>,
}

impl Queue {
    pub fn start(location: &Location) -> Result<Self> {
        let shared = Arc::new(Shared {
            waiting: Mutex::default(),
            arrived: Condvar::new(),
            scrubber: Scrubber::start(location)?,
        });
        let start = |_| {
            let worker = Worker {
                shared: shared.clone(),
                location: location.clone(),
                turnstile: Turnstile::of(location),
                sql: None,
            };
            std::thread::Builder::new()
                .name("writer".to_owned())
                .spawn(|| worker.serve())
                .map_err(Error::unavailable)
        };
        let count = if location.is_postgres() {
            POSTGRES_WRITERS
        } else {
            1
        };
        Ok(Self {
            writers: (0..count).map(start).collect::<Result<_>>()?,
            shared,
        })
    }

    pub fn length(&self) -> usize {
        self.shared.waiting.lock().jobs.length()
    }

    pub fn push<T: Send + 'static>(
        &self,
        lane: Lane,
        write: impl FnOnce(&GlobalWriter<'_>) -> Result<T> + Send + 'static,
    ) -> Pending<T> {
        let (reply, answer) = oneshot::channel();
        let job = Box::new(Queued {
            write: Some(write),
            outcome: None,
            reply,
        });
        let mut waiting = self.shared.waiting.lock();
        if waiting.jobs.length() < LONGEST_QUEUE || waiting.jobs.length_of(lane) < RESERVED_FOR_EACH
        {
            waiting.jobs.push(lane, job);
            if !waiting.busy.contains(&lane) {
                self.shared.arrived.notify_one();
            }
        } else {
            job.answer(&Err(Error::unavailable("too many writes are waiting")));
        }
        Pending(answer)
    }
}

impl Drop for Queue {
    /// Lets the writers finish what is queued. A write may itself hold the last handle, and cannot wait for itself.
    fn drop(&mut self) {
        self.shared.waiting.lock().closed = true;
        self.shared.arrived.notify_all();
        if self
            .writers
            .iter()
            .all(|writer| writer.thread().id() != std::thread::current().id())
        {
            self.writers
                .drain(..)
                .for_each(|writer| drop(writer.join()));
        }
    }
}

struct Worker {
    shared: Arc<Shared>,
    location: Location,
    turnstile: Turnstile,
    sql: Option<Sql>,
}

impl Worker {
    fn serve(mut self) {
        let mut refreshed = Instant::now();
        let mut checkpoints = Checkpoints::default();
        while let Some((lane, first)) = self.claim() {
            let mut group = vec![first];
            let commit = self.run(lane, &mut group);
            self.shared.waiting.lock().busy.remove(&lane);
            group.into_iter().for_each(|job| job.answer(&commit));
            if let Some(sql) = self.sql.as_ref().filter(|it| !it.is_postgres()) {
                let advanced = checkpoints.advance(sql, &self.location);
                advanced.unwrap_or_else(|error| error.log());
            }
            if let Some(sql) = self
                .sql
                .as_ref()
                .filter(|_| refreshed.elapsed() > STATISTICS_EVERY)
            {
                sql.refresh_statistics().unwrap_or_else(|error| error.log());
                refreshed = Instant::now();
            }
        }
    }

    /// Waits for a write whose lane is free, and takes the lane.
    fn claim(&self) -> Option<(Lane, Box<dyn Job>)> {
        let mut waiting = self.shared.waiting.lock();
        loop {
            let Waiting { jobs, busy, .. } = &mut *waiting;
            if let Some((lane, job)) = jobs.take(|lane| !busy.contains(&lane)) {
                waiting.busy.insert(lane);
                return Some((lane, job));
            }
            if waiting.closed {
                return None;
            }
            self.shared.arrived.wait(&mut waiting);
        }
    }

    /// The next waiting write that may join this group. Nobody is answered before the commit, so on SQLite a tenant
    /// whose writes are slow starts a group of its own.
    fn next(&self, lane: Lane) -> Option<(Lane, Box<dyn Job>)> {
        let jobs = &mut self.shared.waiting.lock().jobs;
        if self.location.is_postgres() {
            jobs.take(|other| other == lane)
        } else if jobs.is_next_slow() {
            None
        } else {
            jobs.take(|_| true)
        }
    }

    fn run(&mut self, lane: Lane, group: &mut Vec<Box<dyn Job>>) -> Result<()> {
        let sql = self.sql.take().map_or_else(|| self.connect(), Ok)?;
        let state = Group::default();
        let commit = self
            .fill(&sql, &state, lane, group)
            .and_then(|()| sql.commit());
        if state.has_erased.get() {
            self.shared.scrubber.request();
        }
        // After a failure the connection is closed, which rolls back whatever is left of the transaction.
        self.sql = commit.is_ok().then_some(sql);
        commit
    }

    fn connect(&self) -> Result<Sql> {
        let sql = Sql::connect(&self.location)?;
        if !sql.is_postgres() {
            // In memory, a savepoint's journal is a list that each statement walks, so a long batch would take
            // quadratic time.
            sql.script("PRAGMA temp_store = FILE")?;
            sql.script("PRAGMA cache_size = -8000; PRAGMA wal_autocheckpoint = 0")?;
        }
        Ok(sql)
    }

    /// Runs the first write and as many as are waiting, each under a savepoint. Later ones form the next group, which
    /// keeps the writer busy while this one's clients are answered.
    fn fill(
        &self,
        sql: &Sql,
        state: &Group,
        lane: Lane,
        group: &mut Vec<Box<dyn Job>>,
    ) -> Result<()> {
        let on_postgres = lane.map_or(BEGIN_GLOBAL, |_| "BEGIN");
        self.turnstile
            .pass(|| sql.begin("BEGIN IMMEDIATE", on_postgres))?;
        let started = Instant::now();
        let locked = Locked::default();
        let writer = GlobalWriter::new(sql, &locked, state);
        if let Some(tenant) = lane {
            // Before the savepoint, because rolling back to one gives up the locks taken since.
            locked.lock(sql, tenant)?;
        }
        sql.send("SAVEPOINT job", &[])?;
        let size = LARGEST_GROUP.min(1 + self.shared.waiting.lock().jobs.length());
        let mut running = lane;
        while let Some(job) = group.last_mut() {
            let job_started = Instant::now();
            locked.mark();
            state.counts.mark();
            state.meter.reset();
            if !job.run(&writer) {
                state.counts.rewind();
                locked.rewind();
                sql.control("ROLLBACK TO job")?;
            }
            let was_slow = job_started.elapsed() >= LONGEST_GROUP;
            self.shared.waiting.lock().jobs.finish(running, was_slow);
            let has_room = group.len() < size && started.elapsed() < LONGEST_GROUP;
            let Some((next_lane, next)) = has_room.then(|| self.next(lane)).flatten() else {
                break;
            };
            running = next_lane;
            group.push(next);
        }
        // Within a savepoint, updating the locked row would leave a multixact for each of its readers to look up.
        sql.send("RELEASE job", &[])?;
        state.counts.write(sql)?;
        locked.save(sql)
    }
}
