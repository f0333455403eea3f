//! Makes processes take turns at SQLite's write lock, as a server and an operator's import must.
//!
//! SQLite lets whoever asks at the right moment have it, which on a busy machine is mostly the process that has just let
//! go. So a process holds a second lock while it waits for the first, and nobody else may ask meanwhile.

use std::{
    fs::{File, TryLockError},
    time::{Duration, Instant},
};

use crate::Location;

const PAUSE: Duration = Duration::from_micros(250);
/// A process that was stopped while it waited holds the others up for no longer.
const PATIENCE: Duration = Duration::from_millis(500);

/// The data folder itself is what is locked. Where it cannot be, processes go by SQLite's lock alone.
pub(super) struct Turnstile(Option<File>);

impl Turnstile {
    pub fn of(location: &Location) -> Self {
        match location {
            Location::Folder(folder) => Self(File::open(folder).ok()),
            Location::Postgres(_) => Self(None),
        }
    }

    /// Runs `begin` once the process that was waiting for the write lock has got it.
    pub fn pass<T>(&self, begin: impl FnOnce() -> T) -> T {
        let Some(folder) = &self.0 else {
            return begin();
        };
        let started = Instant::now();
        while matches!(folder.try_lock(), Err(TryLockError::WouldBlock))
            && started.elapsed() < PATIENCE
        {
            std::thread::sleep(PAUSE);
        }
        let begun = begin();
        let _ = folder.unlock();
        begun
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::sync::mpsc;

    use super::*;
    use crate::sql::Sql;

    #[test]
    fn the_one_that_waited_writes_before_the_one_that_has_just_committed() {
        let folder = tempfile::tempdir().unwrap();
        let location = Location::Folder(folder.path().to_owned());
        let eager = Sql::connect(&location).unwrap();
        let patient = Sql::connect(&location).unwrap();
        eager.script("CREATE TABLE t (x); BEGIN IMMEDIATE").unwrap();
        let (waiting, is_waiting) = mpsc::channel();
        let turnstile = Turnstile::of(&location);
        let other = std::thread::spawn(move || {
            turnstile.pass(|| {
                waiting.send(()).unwrap();
                patient.script("BEGIN IMMEDIATE").unwrap();
            });
            patient.script("INSERT INTO t VALUES (1); COMMIT").unwrap();
        });
        is_waiting.recv().unwrap();
        eager.script("COMMIT").unwrap();
        Turnstile::of(&location).pass(|| eager.script("BEGIN IMMEDIATE").unwrap());
        assert_eq!(eager.number("SELECT count(*) FROM t", &[]).unwrap(), 1);
        other.join().unwrap();
    }
}
