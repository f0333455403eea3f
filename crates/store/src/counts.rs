//! The tables that keep counts, and the changes to them that a transaction has yet to write.
//!
//! The writes of a group or a batch mostly move the same few counts. So their changes are added up, and written before
//! the commit or before a statement that names the table, whichever comes first.

use std::{cell::RefCell, collections::BTreeMap};

use memchr::memmem;
use model::Result;

use crate::sql::{Cell, Sql};

/// A table whose key is the tenant and some columns, and whose last column is `count`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct CountTable {
    pub name: &'static str,
    /// The columns after `tenant_id`, with commas.
    pub key: &'static str,
}

struct Change {
    table: &'static CountTable,
    /// It starts with the tenant.
    key: Vec<Cell<'static>>,
    amount: i64,
}

#[derive(Default)]
struct Log {
    changes: Vec<Change>,
    /// How many of the changes the database has.
    written: usize,
    /// The tables of the others.
    behind: Vec<&'static str>,
}

/// How far the log had got at a savepoint.
#[derive(Clone, Default)]
struct Mark {
    changes: usize,
    written: usize,
    behind: Vec<&'static str>,
}

#[derive(Default)]
pub(crate) struct Counts {
    log: RefCell<Log>,
    at_savepoint: RefCell<Mark>,
}

impl Counts {
    pub fn add(&self, table: &'static CountTable, key: &[Cell<'_>], amount: i64) {
        let log = &mut *self.log.borrow_mut();
        if !log.behind.contains(&table.name) {
            log.behind.push(table.name);
        }
        let key = key.iter().map(Cell::to_static).collect();
        log.changes.push(Change { table, key, amount });
    }

    /// Writes the changes if the statement might see them.
    pub fn write_before(&self, statement: &str, sql: &Sql) -> Result<()> {
        let is_named =
            |table: &&str| memmem::find(statement.as_bytes(), table.as_bytes()).is_some();
        let is_needed = self.log.borrow().behind.iter().any(is_named);
        if is_needed { self.write(sql) } else { Ok(()) }
    }

    pub fn write(&self, sql: &Sql) -> Result<()> {
        let log = &mut *self.log.borrow_mut();
        let mut sums = BTreeMap::<_, i64>::new();
        for change in &log.changes[log.written..] {
            *sums.entry((change.table, &change.key)).or_default() += change.amount;
        }
        for ((table, key), sum) in sums.into_iter().filter(|(_, sum)| *sum != 0) {
            let values = [key.as_slice(), &[Cell::Int(sum)]].concat();
            sql.send(&table.upsert(values.len()), &values)?;
        }
        log.written = log.changes.len();
        log.behind.clear();
        Ok(())
    }

    /// Notes where [`Self::rewind`] returns to: the savepoint just set.
    pub fn mark(&self) {
        let log = self.log.borrow();
        self.at_savepoint.replace(Mark {
            changes: log.changes.len(),
            written: log.written,
            behind: log.behind.clone(),
        });
    }

    /// Earlier writes' changes that were written since the savepoint are rolled back too, and so wait again.
    pub fn rewind(&self) {
        let mark = self.at_savepoint.borrow().clone();
        let log = &mut *self.log.borrow_mut();
        log.changes.truncate(mark.changes);
        log.written = mark.written;
        log.behind = mark.behind;
    }
}

impl CountTable {
    fn upsert(&self, values: usize) -> String {
        let Self { name, key } = self;
        let places: Vec<_> = (1..=values).map(|place| format!("${place}")).collect();
        format!(
            "INSERT INTO {name} (tenant_id, {key}, count) VALUES ({})
             ON CONFLICT (tenant_id, {key}) DO UPDATE SET count = {name}.count + excluded.count",
            places.join(", ")
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Location;

    const VOTES: CountTable = CountTable {
        name: "votes",
        key: "choice",
    };

    #[test]
    fn counts_read_as_if_each_change_were_written_at_once() {
        let folder = tempfile::tempdir().unwrap();
        let sql = Sql::connect(&Location::Folder(folder.path().to_owned())).unwrap();
        let create =
            "CREATE TABLE votes (tenant_id, choice, count, PRIMARY KEY (tenant_id, choice))";
        sql.script(create).unwrap();
        let select = "SELECT count FROM votes WHERE tenant_id = 1 AND choice = $1";
        for seed in 0..50 {
            let mut random = fastrand::Rng::with_seed(seed);
            let counts = Counts::default();
            let mut expected = [0; 3];
            let mut at_savepoint = expected;
            sql.script("BEGIN; SAVEPOINT job").unwrap();
            for _ in 0..100 {
                let choice = random.usize(..expected.len());
                match random.u8(..8) {
                    0 => {
                        sql.script("RELEASE job; SAVEPOINT job").unwrap();
                        counts.mark();
                        at_savepoint = expected;
                    }
                    1 => {
                        sql.script("ROLLBACK TO job").unwrap();
                        counts.rewind();
                        expected = at_savepoint;
                    }
                    2 => {
                        counts.write_before(select, &sql).unwrap();
                        let read = sql.number(select, params![choice]).unwrap();
                        assert_eq!(read, expected[choice], "seed {seed}");
                    }
                    _ => {
                        let amount = random.i64(-2..3);
                        counts.add(&VOTES, params![1i64, choice], amount);
                        expected[choice] += amount;
                    }
                }
            }
            counts.write(&sql).unwrap();
            let read = [0usize, 1, 2].map(|choice| sql.number(select, params![choice]).unwrap());
            assert_eq!(read, expected, "seed {seed}");
            sql.script("ROLLBACK").unwrap();
        }
    }
}
