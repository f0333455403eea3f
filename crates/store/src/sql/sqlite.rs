//! The embedded database.

use std::{fmt::Display, path::Path, time::Duration};

use model::{Error, Result};
use rusqlite::{
    CachedStatement, Connection, RowIndex,
    config::DbConfig,
    functions::{Context, FunctionFlags},
    types::ValueRef,
};

use super::{Cell, Source, Visit};

pub(crate) const FILE: &str = "countersign.db";

/// How long a write waits for another process, such as an operator's command.
const BUSY_PATIENCE: Duration = Duration::from_secs(20);
const BUSY_PAUSE: Duration = Duration::from_micros(250);

pub fn fault(error: rusqlite::Error) -> Error {
    Error::unavailable(format_args!("SQLite: {error}"))
}

pub fn connect(folder: &Path) -> Result<Connection> {
    let open = || -> rusqlite::Result<_> {
        let mut connection = Connection::open(folder.join(FILE))?;
        // SQLite's own handler backs off to 100 ms, and so loses the lock to a busy neighbour again and again.
        connection.busy_handler(Some(|tries: i32| {
            std::thread::sleep(BUSY_PAUSE);
            BUSY_PAUSE * tries.unsigned_abs() < BUSY_PATIENCE
        }))?;
        connection.set_prepared_statement_cache_capacity(256);
        // Without this, binding a new value can make SQLite plan the statement again.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        connection.create_scalar_function(
            "instr",
            2,
            FunctionFlags::SQLITE_DETERMINISTIC,
            instr,
        )?;
        let mode: String =
            connection.pragma_update_and_check(None, "journal_mode", "wal", |row| row.get(0))?;
        connection.execute_batch(
            "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
             PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;
             PRAGMA wal_autocheckpoint = 8000; PRAGMA journal_size_limit = 67108864;",
        )?;
        Ok((mode == "wal").then_some(connection))
    };
    let refuse = |cause: &dyn Display| {
        Error::unavailable(format_args!(
            "cannot open the database in {}: {cause}",
            folder.display()
        ))
    };
    open()
        .map_err(|error| refuse(&error))?
        .ok_or_else(|| refuse(&"it needs a local disk for its write-ahead log"))
}

/// Replaces SQLite's own, which compares byte by byte. It counts in bytes; queries only ask whether it is above 0.
fn instr(call: &mut Context<'_>) -> rusqlite::Result<Option<i64>> {
    let text = call.get_raw(0).as_bytes_or_null()?;
    let sought = call.get_raw(1).as_bytes_or_null()?;
    Ok(text.zip(sought).map(|(text, sought)| {
        memchr::memmem::find(text, sought).map_or(0, |place| place as i64 + 1)
    }))
}

pub fn run(connection: &Connection, statement: &str, params: &[Cell<'_>]) -> Result<u64> {
    let changed = prepare(connection, statement, params)?
        .raw_execute()
        .map_err(fault)?;
    Ok(changed as u64)
}

pub fn visit(
    connection: &Connection,
    statement: &str,
    params: &[Cell<'_>],
    visit: Visit<'_>,
) -> Result<()> {
    let mut statement = prepare(connection, statement, params)?;
    let mut rows = statement.raw_query();
    while let Some(row) = rows.next().map_err(fault)? {
        visit(Source::Sqlite(row))?;
    }
    Ok(())
}

pub fn cell<'a>(row: &'a rusqlite::Row<'_>, column: impl RowIndex) -> Result<Cell<'a>> {
    Ok(match row.get_ref(column).map_err(fault)? {
        ValueRef::Null => Cell::Null,
        ValueRef::Integer(number) => Cell::Int(number),
        ValueRef::Text(bytes) => Cell::Text(
            std::str::from_utf8(bytes)
                .map_err(Error::unavailable)?
                .into(),
        ),
        ValueRef::Blob(bytes) => Cell::Blob(bytes.into()),
        ValueRef::Real(_) => return Err(Error::unavailable("a query returned a fraction")),
    })
}

fn prepare<'c>(
    connection: &'c Connection,
    statement: &str,
    params: &[Cell<'_>],
) -> Result<CachedStatement<'c>> {
    // To SQLite, `$2` is a name and `?2` a position.
    let mut statement = connection
        .prepare_cached(&statement.replace('$', "?"))
        .map_err(fault)?;
    for (index, cell) in params.iter().enumerate() {
        let value = match cell {
            Cell::Null => ValueRef::Null,
            Cell::Int(number) => ValueRef::Integer(*number),
            Cell::Text(text) => ValueRef::Text(text.as_bytes()),
            Cell::Blob(bytes) => ValueRef::Blob(bytes),
        };
        statement
            .raw_bind_parameter(index + 1, value)
            .map_err(fault)?;
    }
    Ok(statement)
}
