//! The committed journal: every change of every record, numbered in commit order.

use model::{Change, Id, Record, Result, Stored, Time, Via};

use crate::{Reader, Writer, knowledge_stamp, locked::Counter, sql::Row};

const COLUMNS: &str =
    "seq, operation, at, step, kind, record_id, revision, before, after, audience";

/// A change in its place in the journal.
#[derive(Clone, Debug)]
pub struct Entry {
    pub seq: i64,
    /// The number of its operation.
    pub operation: i64,
    pub at: Time,
    pub change: Change,
}

/// Who made one revision of a record.
#[derive(Clone, Debug)]
pub struct Revision {
    pub revision: i64,
    pub at: Time,
    pub operation: model::OperationId,
    pub via: Via,
    pub email: String,
    pub application: String,
}

fn entry(row: &mut Row<'_>) -> Result<Entry> {
    Ok(Entry {
        seq: row.get("seq")?,
        operation: row.get("operation")?,
        at: row.get("at")?,
        change: Change {
            step: row.get("step")?,
            kind: row.get("kind")?,
            id: row.get("record_id")?,
            revision: row.get("revision")?,
            before: row.get("before")?,
            after: row.get("after")?,
            audience: row.get("audience")?,
        },
    })
}

impl Reader<'_> {
    /// The number of the last committed change.
    pub fn last_seq(&self) -> Result<i64> {
        self.sql.number(
            "SELECT last_change FROM tenants WHERE id = $1",
            params![self.tenant],
        )
    }

    /// The changes that follow `seq`, for whatever is derived from the records.
    pub fn journal_after(&self, seq: i64, limit: usize) -> Result<Vec<Entry>> {
        let select = format!(
            "SELECT {COLUMNS} FROM journal WHERE tenant_id = $1 AND seq > $2 ORDER BY seq LIMIT $3"
        );
        self.sql
            .rows(&select, params![self.tenant, seq, limit], entry)
    }

    /// An operation's changes in order, from the one at `offset`.
    pub fn changes_of(&self, operation: i64, offset: usize, limit: usize) -> Result<Vec<Entry>> {
        let select = format!(
            "SELECT {COLUMNS} FROM journal WHERE tenant_id = $1 AND operation = $2 ORDER BY seq LIMIT $3 OFFSET $4"
        );
        self.sql.rows(
            &select,
            params![self.tenant, operation, limit, offset],
            entry,
        )
    }

    /// An operation's changes backwards, from the one before `seq`.
    pub fn changes_before(&self, operation: i64, seq: i64, limit: usize) -> Result<Vec<Entry>> {
        let select = format!(
            "SELECT {COLUMNS} FROM journal WHERE tenant_id = $1 AND operation = $2 AND seq < $3 ORDER BY seq DESC LIMIT $4"
        );
        self.sql
            .rows(&select, params![self.tenant, operation, seq, limit], entry)
    }

    pub fn count_changes(&self, operation: i64) -> Result<i64> {
        let select = "SELECT count(*) FROM journal WHERE tenant_id = $1 AND operation = $2";
        self.sql.number(select, params![self.tenant, operation])
    }

    /// The latest deletion of each record of a kind that is still gone, newest first, from the one before `seq`.
    pub fn deletions<T: Record>(
        &self,
        containing: &str,
        seq: Option<i64>,
        limit: usize,
    ) -> Result<Vec<Entry>> {
        let select = format!(
            "SELECT {COLUMNS} FROM journal
             WHERE tenant_id = $1 AND kind = $2 AND after IS NULL AND instr(lower(before), lower($5)) > 0 AND seq < $3
               AND NOT EXISTS (SELECT 1 FROM journal later WHERE later.tenant_id = $1
                               AND later.record_id = journal.record_id AND later.revision > journal.revision)
             ORDER BY seq DESC LIMIT $4"
        );
        self.sql.rows(
            &select,
            params![
                self.tenant,
                T::KIND,
                seq.unwrap_or(i64::MAX),
                limit,
                containing
            ],
            entry,
        )
    }

    pub fn last_change(&self, id: Id) -> Result<Option<Entry>> {
        let select = format!(
            "SELECT {COLUMNS} FROM journal WHERE tenant_id = $1 AND record_id = $2 ORDER BY revision DESC LIMIT 1"
        );
        self.sql.row(&select, params![self.tenant, id], entry)
    }

    /// A record as it was at one of its revisions.
    pub fn at_revision<T: Record>(
        &self,
        record: &Stored<T>,
        revision: i64,
    ) -> Result<Option<Stored<T>>> {
        self.sql.row(
            "SELECT at, after FROM journal WHERE tenant_id = $1 AND record_id = $2 AND revision = $3 AND after IS NOT NULL",
            params![self.tenant, record.id, revision],
            |row| {
                let updated_at = row.next()?;
                let value = model::decode(&row.next::<String>()?)?;
                Ok(Stored { id: record.id, revision, created_at: record.created_at, updated_at, value })
            },
        )
    }

    /// A record's revisions, newest first, from the one before `revision`.
    pub fn revisions(&self, id: Id, revision: Option<i64>, limit: usize) -> Result<Vec<Revision>> {
        self.sql.rows(
            "SELECT revision, at, number, nonce, via, email, application
             FROM journal JOIN operations ON operations.tenant_id = journal.tenant_id AND number = operation
             WHERE journal.tenant_id = $1 AND record_id = $2 AND revision < $3 AND after IS NOT NULL
             ORDER BY revision DESC LIMIT $4",
            params![self.tenant, id, revision.unwrap_or(i64::MAX), limit],
            |row| {
                Ok(Revision {
                    revision: row.next()?,
                    at: row.next()?,
                    operation: model::OperationId { number: row.next()?, nonce: row.next()? },
                    via: row.next()?,
                    email: row.next()?,
                    application: row.next()?,
                })
            },
        )
    }

    /// A deleted record as it last was, unless it was erased.
    pub fn last_state<T: Record>(&self, id: Id) -> Result<Option<T>> {
        if self.hidden_by(id)?.is_some() {
            return Ok(None);
        }
        self.sql.row(
            "SELECT after FROM journal WHERE tenant_id = $1 AND record_id = $2 AND kind = $3 AND after IS NOT NULL
             ORDER BY revision DESC LIMIT 1",
            params![self.tenant, id, T::KIND],
            |row| model::decode(&row.next::<String>()?),
        )
    }

    /// When a deleted record was created, and its last revision.
    pub fn past_of(&self, id: Id) -> Result<(Time, i64)> {
        let select =
            "SELECT min(at), max(revision) FROM journal WHERE tenant_id = $1 AND record_id = $2";
        let past = self.sql.row(select, params![self.tenant, id], |row| {
            Ok((row.next()?, row.next()?))
        })?;
        past.ok_or_else(|| model::Error::unavailable("a record has no past"))
    }
}

impl Writer<'_> {
    pub fn append(&self, operation: i64, change: &Change, now: Time) -> Result<()> {
        let Change {
            step,
            kind,
            id,
            revision,
            before,
            after,
            audience,
        } = change;
        let seq = self.draw(Counter::Journal);
        if knowledge_stamp::covers(kind) {
            self.locked.renew_knowledge_stamp(self.tenant);
        }
        self.sql.send(
            "INSERT INTO journal (tenant_id, seq, operation, step, kind, record_id, revision, audience, at,
                 before, after)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)",
            params![
                self.tenant,
                seq,
                operation,
                step,
                kind,
                id,
                revision,
                audience,
                now,
                before,
                after
            ],
        )
    }
}
