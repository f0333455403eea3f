//! A PostgreSQL connection that outlives a restart of the database, and never waits for one that has gone.

mod cells;
mod connect;
mod tls;
mod verifier;
mod watchdog;

use std::{
    collections::HashMap,
    error::Error as _,
    time::{Duration, Instant},
};

use futures_util::{FutureExt, future::BoxFuture};
use model::{Error, Result};
use parking_lot::Mutex;
use tokio::{runtime::Runtime, time::timeout};
use tokio_postgres::{Client, Row, Statement};

use self::{
    connect::{Link, Target},
    watchdog::Backend,
};
use super::Cell;

type Outcome<T> = std::result::Result<T, tokio_postgres::Error>;

/// After a server has failed to answer, connecting to it fails at once for this long. Otherwise each write in the queue
/// would wait its own turn to find that out.
const RESPITE: Duration = Duration::from_secs(1);
static LAST_UNANSWERED: Mutex<Option<(String, Instant)>> = Mutex::new(None);

/// Queries of tickets come in endless shapes, and the server keeps a plan for each statement that is kept here.
const MOST_PREPARED: usize = 1000;

/// Commits must reach the disk, and a node that hangs or vanishes must not hold a tenant's lock for ever. Every query is
/// written for an index, and a plan made for a small table or tenant must still serve once that has grown. Starting
/// parallel workers takes longer than such a query does, and the default compression of long texts longer than storing them.
const SESSION_SETTINGS: &str = "SET lock_timeout = '20s'; SET idle_in_transaction_session_timeout = '5min';
    SET tcp_keepalives_idle = 15; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3;
    SET client_min_messages = warning; SET jit = off; SET enable_seqscan = off; SET plan_cache_mode = force_generic_plan;
    SET max_parallel_workers_per_gather = 0;
    SELECT set_config(name, 'lz4', false) FROM pg_settings WHERE name = 'default_toast_compression' AND 'lz4' = ANY (enumvals);
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

pub(crate) struct Session {
    url: String,
    target: Target,
    link: Link,
    backend: Backend,
    /// An answer never came, so nothing more can be asked on this link.
    is_abandoned: bool,
    prepared: HashMap<String, Statement>,
    /// The outcomes of the statements that were sent without waiting.
    sent: Vec<BoxFuture<'static, Outcome<u64>>>,
    in_transaction: bool,
    /// Drives the connection, on whichever thread waits for it.
    runtime: Runtime,
}

/// Why a call has no result.
enum Failure {
    Driver(tokio_postgres::Error),
    /// Connecting failed both with TLS and without.
    Twice(tokio_postgres::Error, tokio_postgres::Error),
    /// This connection is dead, but a new one may work.
    Silent,
    Unreachable,
}

impl Failure {
    /// Whether the server itself said no.
    fn is_refusal(&self) -> bool {
        matches!(self, Self::Driver(error) | Self::Twice(error, _) if error.as_db_error().is_some())
    }
}

impl From<tokio_postgres::Error> for Failure {
    fn from(error: tokio_postgres::Error) -> Self {
        Self::Driver(error)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let detail = |error: tokio_postgres::Error| {
            // The server's further lines can quote a row, and so an address.
            if let Some(refusal) = error.as_db_error() {
                return format!("{}: {}", refusal.severity(), refusal.message());
            }
            error
                .source()
                .map_or_else(|| error.to_string(), ToString::to_string)
        };
        let cause = match failure {
            Failure::Driver(error) => detail(error),
            Failure::Twice(first, second) => {
                let mut causes = vec![detail(first), detail(second)];
                causes.dedup();
                causes.join("; then ")
            }
            Failure::Silent => "the connection went silent".to_owned(),
            Failure::Unreachable => "the server does not answer".to_owned(),
        };
        Self::unavailable(format_args!("PostgreSQL: {}", cause.replace('\n', " ")))
    }
}

pub fn fault(error: tokio_postgres::Error) -> Error {
    Failure::Driver(error).into()
}

impl Session {
    pub fn connect(url: &str) -> Result<Self> {
        Self::open(url).map_err(|error| {
            Error::unavailable(format_args!(
                "cannot reach the database at COUNTERSIGN_DATABASE_URL: {}",
                error.for_operator()
            ))
        })
    }

    fn open(url: &str) -> Result<Self> {
        if matches!(&*LAST_UNANSWERED.lock(), Some((last, at)) if last == url && at.elapsed() < RESPITE)
        {
            return Err(Failure::Unreachable.into());
        }
        let target = Target::parse(url)?;
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .map_err(Error::unavailable)?;
        let opening = async {
            let link = target.open().await?;
            link.client.batch_execute(SESSION_SETTINGS).await?;
            Ok::<_, Failure>((Backend::of(&link.client).await?, link))
        };
        let Ok(opened) = runtime.block_on(async { timeout(target.patience(), opening).await })
        else {
            *LAST_UNANSWERED.lock() = Some((url.to_owned(), Instant::now()));
            // Dropping it would wait for a name server that does not answer either.
            runtime.shutdown_background();
            return Err(Failure::Unreachable.into());
        };
        let (backend, link) = opened?;
        Ok(Self {
            url: url.to_owned(),
            target,
            link,
            backend,
            is_abandoned: false,
            prepared: HashMap::new(),
            sent: Vec::new(),
            in_transaction: false,
            runtime,
        })
    }

    pub fn send(&mut self, text: &str, params: &[Cell<'_>]) -> Result<()> {
        if !self.in_transaction {
            return self.run(text, params).map(drop);
        }
        let client = self.link.client.clone();
        let statement = self.prepare(text)?;
        let params: Vec<_> = params.iter().map(Cell::to_static).collect();
        let mut outcome = async move { client.execute_raw(&statement, params).await }.boxed();
        // Its first poll gives it its place in the connection's queue.
        match (&mut outcome).now_or_never() {
            Some(outcome) => drop(outcome.map_err(fault)?),
            None => self.sent.push(outcome),
        }
        Ok(())
    }

    pub fn run(&mut self, text: &str, params: &[Cell<'_>]) -> Result<u64> {
        self.attempt(|session| {
            let statement = session.prepare(text)?;
            session.wait(async |client| client.execute_raw(&statement, params).await)
        })
    }

    pub fn query(&mut self, text: &str, params: &[Cell<'_>]) -> Result<Vec<Row>> {
        self.attempt(|session| {
            let statement = session.prepare(text)?;
            let params = params.iter().map(|cell| cell as _).collect::<Vec<_>>();
            session.wait(async |client| client.query(&statement, &params).await)
        })
    }

    pub fn script(&mut self, statements: &str) -> Result<()> {
        self.attempt(|session| session.wait(async |client| client.batch_execute(statements).await))
    }

    pub fn begin(&mut self, statements: &str) -> Result<()> {
        let begun = self.script(statements);
        self.in_transaction = true;
        begun
    }

    pub fn end(&mut self, statement: &str) -> Result<()> {
        let ended = self.script(statement);
        self.in_transaction = false;
        ended
    }

    /// Autovacuum looks once a minute, and a table that fills within that minute is read through the wrong indexes.
    pub fn analyze_grown_tables(&mut self) -> Result<()> {
        let grown = "SELECT oid::regclass::text FROM pg_class
            WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace AND relpages < 20000
              AND pg_relation_size(oid) / 8192 > 3 * relpages + 8";
        let tables: Vec<String> = self
            .query(grown, &[])?
            .iter()
            .map(|row| row.get(0))
            .collect();
        tables
            .iter()
            .try_for_each(|table| self.script(&format!("ANALYZE (SKIP_LOCKED) {table}")))
    }

    /// Outside a transaction nothing is written, so a call that finds the connection dead is repeated on a new one.
    fn attempt<T>(&mut self, call: impl Fn(&mut Self) -> Result<T, Failure>) -> Result<T> {
        match call(self) {
            Err(failure) if !self.in_transaction && self.is_lost(&failure) => {
                *self = Self::connect(&self.url)?;
                Ok(call(self)?)
            }
            outcome => Ok(outcome?),
        }
    }

    /// Makes a call, in one round trip with whatever was sent before it. The first failure is the cause of the rest.
    fn wait<T>(&mut self, call: impl AsyncFnOnce(&Client) -> Outcome<T>) -> Result<T, Failure> {
        let sent = std::mem::take(&mut self.sent);
        if self.is_abandoned {
            return Err(Failure::Silent);
        }
        let earlier = async {
            for outcome in sent {
                outcome.await?;
            }
            Ok(())
        };
        let answers = async { tokio::join!(earlier, call(&self.link.client)) };
        let answers = self.runtime.block_on(async {
            tokio::select! {
                biased;
                answers = answers => Ok(answers),
                failure = self.backend.silence(&self.link, &self.target) => Err(failure),
            }
        });
        self.is_abandoned = answers.is_err();
        let (earlier, outcome) = answers?;
        Ok(earlier.and(outcome)?)
    }

    fn is_lost(&self, failure: &Failure) -> bool {
        match failure {
            Failure::Driver(error) => {
                self.link.client.is_closed()
                    || error
                        .as_db_error()
                        .is_none_or(|error| error.severity() == "FATAL")
            }
            Failure::Silent => true,
            Failure::Twice(..) | Failure::Unreachable => false,
        }
    }

    fn prepare(&mut self, text: &str) -> Result<Statement, Failure> {
        if let Some(statement) = self.prepared.get(text) {
            return Ok(statement.clone());
        }
        let statement = self.wait(async |client| client.prepare(text).await)?;
        if self.prepared.len() == MOST_PREPARED {
            self.prepared.clear();
        }
        self.prepared.insert(text.to_owned(), statement.clone());
        Ok(statement)
    }
}
