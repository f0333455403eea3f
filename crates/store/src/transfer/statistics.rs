//! The side tables that no record can rebuild and that move with a desk: votes, views, and what visitors asked.

use model::{Error, Id, Permission, Result};
use serde_json::{Map, Value};

use crate::{
    Bookkeeper, Reader,
    sql::{Cell, Row, ToCell},
};

/// A row by its columns' names. Bytes are in hex.
pub type Cells = Map<String, Value>;

const KEYS_AT_ONCE: usize = 500;

#[derive(Clone, Copy, PartialEq)]
enum Column {
    Number,
    Record,
    /// Ids with spaces between them.
    Records,
    Text,
    Bytes,
}

use Column::{Bytes, Number, Record, Records, Text};

pub struct Statistic {
    pub table: &'static str,
    /// What lets somebody read it.
    pub permission: Permission,
    /// The first is a number, and leads the table's key.
    required: &'static [(&'static str, Column)],
    optional: &'static [(&'static str, Column)],
}

pub const STATISTICS: &[Statistic] = &[
    Statistic {
        table: "article_votes",
        permission: Permission::ReadKnowledge,
        required: &[
            ("article_id", Record),
            ("text_hash", Bytes),
            ("helpful", Number),
            ("unhelpful", Number),
        ],
        optional: &[],
    },
    Statistic {
        table: "vote_counts",
        permission: Permission::ReadKnowledge,
        required: &[
            ("quarter", Number),
            ("article_id", Record),
            ("helpful", Number),
            ("unhelpful", Number),
        ],
        optional: &[],
    },
    Statistic {
        table: "view_counts",
        permission: Permission::ReadKnowledge,
        required: &[
            ("quarter", Number),
            ("article_id", Record),
            ("views", Number),
        ],
        optional: &[],
    },
    Statistic {
        table: "stage_counts",
        permission: Permission::ReadReports,
        required: &[("quarter", Number), ("stage", Text), ("count", Number)],
        optional: &[],
    },
    // Those that still run are there already when these arrive, since they follow from the records.
    Statistic {
        table: "ticket_clocks",
        permission: Permission::ReadTickets,
        required: &[
            ("ticket_id", Record),
            ("metric", Text),
            ("started_at", Number),
            ("is_paused", Number),
            ("is_counted", Number),
        ],
        optional: &[
            ("target_id", Record),
            ("near_at", Number),
            ("due_at", Number),
            ("ended_at", Number),
            ("warned_at", Number),
            ("told_at", Number),
            ("alarm_at", Number),
            ("settled_at", Number),
        ],
    },
    Statistic {
        table: "questions",
        permission: Permission::ReadAllTickets,
        required: &[("number", Number), ("at", Number), ("text", Text)],
        optional: &[
            ("conversation", Bytes),
            ("locale", Text),
            ("stage", Text),
            ("answer", Text),
            ("source_id", Record),
            ("sources", Records),
            ("signal", Text),
            ("vote", Number),
            ("visitor_id", Text),
            ("visitor", Text),
        ],
    },
];

/// A cell that owns its bytes.
enum Owned {
    Null,
    Number(i64),
    Text(String),
    Bytes(Vec<u8>),
}

impl Statistic {
    pub fn named(table: &str) -> Option<&'static Self> {
        STATISTICS.iter().find(|it| it.table == table)
    }

    pub fn column_names(&self) -> Vec<&'static str> {
        self.columns().map(|(name, _)| name).collect()
    }

    /// Refuses a row that the table would.
    pub fn check(&self, row: &Cells) -> Result<()> {
        self.cells(row, &mut Ok).map(drop)
    }

    fn columns(&self) -> impl Iterator<Item = (&'static str, Column)> {
        self.required.iter().chain(self.optional).copied()
    }

    fn read(&self, row: &mut Row<'_>) -> Result<Cells> {
        let mut cells = Cells::new();
        for (name, column) in self.columns() {
            let value: Option<Value> = match column {
                Number | Record => row.next::<Option<i64>>()?.map(Value::from),
                Text | Records => row.next::<Option<String>>()?.map(Value::from),
                Bytes => row
                    .next::<Option<Vec<u8>>>()?
                    .map(|it| hex::encode(it).into()),
            };
            cells.extend(value.map(|value| (name.to_owned(), value)));
        }
        Ok(cells)
    }

    fn cells(&self, row: &Cells, relocate: &mut dyn FnMut(Id) -> Result<Id>) -> Result<Vec<Owned>> {
        let mut cells = Vec::new();
        for (place, (name, column)) in self.columns().enumerate() {
            let value = row.get(name).unwrap_or(&Value::Null);
            let cell = match column {
                _ if value.is_null() => (place >= self.required.len()).then_some(Owned::Null),
                Number => value.as_i64().map(Owned::Number),
                Record => {
                    let id = value.as_i64().map(Id).map(&mut *relocate).transpose()?;
                    id.map(|id| Owned::Number(id.0))
                }
                Records => {
                    let ids = value.as_str().unwrap_or_default().split_whitespace();
                    let ids = ids.map(|id| Ok(relocate(id.parse()?)?.to_string()));
                    Some(Owned::Text(ids.collect::<Result<Vec<_>>>()?.join(" ")))
                }
                Text => value.as_str().map(|it| Owned::Text(it.to_owned())),
                Bytes => value
                    .as_str()
                    .and_then(|it| hex::decode(it).ok())
                    .map(Owned::Bytes),
            };
            let unfit = || Error::invalid(format!("its {name} is missing or of the wrong type"));
            cells.push(cell.ok_or_else(unfit)?);
        }
        Ok(cells)
    }
}

impl Reader<'_> {
    /// The rows that follow a key, and the key to go on from. There is none at the end.
    pub fn statistic_rows(&self, of: &Statistic, after: i64) -> Result<Option<(Vec<Cells>, i64)>> {
        let table = of.table;
        let (key, _) = of.required[0];
        let keys = format!(
            "SELECT {key} FROM {table} WHERE tenant_id = $1 AND {key} > $2 ORDER BY {key} LIMIT $3"
        );
        let keys = self
            .sql
            .rows(&keys, params![self.tenant, after, KEYS_AT_ONCE], |row| {
                row.next::<i64>()
            })?;
        let Some(&last) = keys.last() else {
            return Ok(None);
        };
        let select = format!(
            "SELECT {} FROM {table} WHERE tenant_id = $1 AND {key} > $2 AND {key} <= $3 ORDER BY {key}",
            of.column_names().join(", ")
        );
        let rows = self
            .sql
            .rows(&select, params![self.tenant, after, last], |row| {
                of.read(row)
            })?;
        Ok(Some((rows, last)))
    }
}

impl Bookkeeper<'_> {
    /// Adds a row from another desk, unless one has its key. `relocate` gives the id that a record has here.
    pub fn insert_statistic_row(
        &self,
        of: &Statistic,
        row: &Cells,
        relocate: &mut dyn FnMut(Id) -> Result<Id>,
    ) -> Result<()> {
        let owned = of.cells(row, relocate)?;
        let mut cells = vec![Cell::Int(self.tenant.0)];
        cells.extend(owned.iter().map(|cell| match cell {
            Owned::Null => Cell::Null,
            Owned::Number(number) => Cell::Int(*number),
            Owned::Text(text) => text.to_cell(),
            Owned::Bytes(bytes) => Cell::Blob(bytes.into()),
        }));
        let marks: Vec<_> = (1..=cells.len()).map(|it| format!("${it}")).collect();
        let insert = format!(
            "INSERT INTO {} (tenant_id, {}) VALUES ({}) ON CONFLICT DO NOTHING",
            of.table,
            of.column_names().join(", "),
            marks.join(", ")
        );
        self.sql.send(&insert, &cells)
    }
}
