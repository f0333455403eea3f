//! Counts the work that a write does, so that none holds the writer for long.
//!
//! It counts and never times, so a preview refuses exactly what the write would, on any machine and database.
//! A unit is roughly a microsecond of SQLite's writer.

use std::{cell::Cell as Counter, ops::Deref};

use model::{Error, Result};

use super::Group;
use crate::{
    Bookkeeper, Reader, Writer,
    counts::CountTable,
    sql::{Cell, Row, Sql},
};

/// Each of a statement's values costs one more.
const STATEMENT: u64 = 3;
const ROW: u64 = 2;
const WRITTEN_BYTES_A_UNIT: usize = 256;
const READ_BYTES_A_UNIT: usize = 1024;

#[derive(Default)]
pub(crate) struct Meter {
    spent: Counter<u64>,
    is_limited: Counter<bool>,
}

impl Meter {
    pub fn reset(&self) {
        self.spent.set(0);
        self.is_limited.set(false);
    }

    fn is_over_budget(&self) -> bool {
        self.is_limited.get() && self.spent.get() > Writer::BUDGET
    }
}

/// A connection that charges its statements to a write's meter, and lets them see the counts as the group has left them.
/// Outside a write it has no group.
#[derive(Clone, Copy)]
pub(crate) struct Metered<'a> {
    pub unmetered: &'a Sql,
    pub group: Option<&'a Group>,
}

impl Metered<'_> {
    pub fn send(&self, statement: &str, params: &[Cell<'_>]) -> Result<()> {
        self.admit(statement, statement_cost(params))?;
        self.unmetered.send(statement, params)
    }

    pub fn run(&self, statement: &str, params: &[Cell<'_>]) -> Result<u64> {
        self.admit(statement, statement_cost(params))?;
        let changed = self.unmetered.run(statement, params)?;
        self.charge(changed * ROW)?;
        Ok(changed)
    }

    pub fn rows<T>(
        &self,
        statement: &str,
        params: &[Cell<'_>],
        mut read: impl FnMut(&mut Row<'_>) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.admit(statement, statement_cost(params))?;
        self.unmetered.rows(statement, params, |row| {
            self.charge(ROW)?;
            read(row)
        })
    }

    pub fn row<T>(
        &self,
        statement: &str,
        params: &[Cell<'_>],
        read: impl FnMut(&mut Row<'_>) -> Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.rows(statement, params, read)?.pop())
    }

    pub fn number(&self, statement: &str, params: &[Cell<'_>]) -> Result<i64> {
        self.admit(statement, statement_cost(params) + ROW)?;
        self.unmetered.number(statement, params)
    }

    fn admit(&self, statement: &str, cost: u64) -> Result<()> {
        self.charge(cost)?;
        self.group.map_or(Ok(()), |group| {
            group.counts.write_before(statement, self.unmetered)
        })
    }

    fn charge(&self, units: u64) -> Result<()> {
        let Some(Group { meter, .. }) = self.group else {
            return Ok(());
        };
        meter.spent.set(meter.spent.get().saturating_add(units));
        if meter.is_over_budget() {
            return Err(too_much_work());
        }
        Ok(())
    }
}

impl Deref for Metered<'_> {
    type Target = Sql;

    fn deref(&self) -> &Sql {
        self.unmetered
    }
}

fn statement_cost(params: &[Cell<'_>]) -> u64 {
    let size = |cell: &Cell<'_>| match cell {
        Cell::Null | Cell::Int(_) => 0,
        Cell::Text(text) => text.len(),
        Cell::Blob(bytes) => bytes.len(),
    };
    let bytes: usize = params.iter().map(size).sum();
    STATEMENT + (params.len() + bytes / WRITTEN_BYTES_A_UNIT) as u64
}

fn too_much_work() -> Error {
    Error::invalid(
        "This is more than one change may do at once. The limit leaves room for 1,000 ordinary steps, or for \
         rewriting 32 MiB of text. Split it into smaller changes.",
    )
}

impl Reader<'_> {
    /// Within a write, pays for work that is no statement. Refuses once the write's budget is spent.
    pub fn charge(&self, units: u64) -> Result<()> {
        self.sql.charge(units)
    }

    /// Pays for going through this many bytes once.
    pub fn charge_reading(&self, bytes: usize) -> Result<()> {
        self.charge(1 + (bytes / READ_BYTES_A_UNIT) as u64)
    }
}

impl Bookkeeper<'_> {
    /// Moves one count. Its `key` starts with the tenant.
    pub(crate) fn add_to_count(
        &self,
        table: &'static CountTable,
        key: &[Cell<'_>],
        amount: i64,
    ) -> Result<()> {
        self.group.counts.add(table, key, amount);
        self.charge(ROW)
    }
}

impl Writer<'_> {
    /// The units that one action may spend.
    pub const BUDGET: u64 = 400_000;

    /// Runs an action, and refuses it once it has spent the [`Self::BUDGET`].
    pub fn within_budget<T>(&self, run: impl FnOnce() -> Result<T>) -> Result<T> {
        let meter = &self.group.meter;
        meter.reset();
        meter.is_limited.set(true);
        let outcome = run().and_then(|value| self.charge(0).map(|()| value));
        meter.is_limited.set(false);
        outcome
    }

    /// The units that this write has spent, or that its action has.
    pub fn work_done(&self) -> u64 {
        self.group.meter.spent.get()
    }

    pub fn is_over_budget(&self) -> bool {
        self.group.meter.is_over_budget()
    }

    /// Undoes what an action has done, and gives it its budget again.
    pub fn start_over(&self) -> Result<()> {
        self.group.meter.spent.set(0);
        self.rewind()
    }
}
