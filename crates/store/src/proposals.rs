//! What pending operations propose, and the records that they are about.

use std::time::Duration;

use model::{Id, Operation, OperationId, Result, ReviewMode, Scopes, Status, TenantId, Time};

use crate::{Bookkeeper, Global, Reader, Writer, locked::Counter};

/// An expired proposal can be asked again for this long, if its arguments are within [`MOST_KEPT_CHARACTERS`].
const KEPT_AFTER_EXPIRY: Duration = Duration::from_hours(30 * 24);
const MOST_KEPT_CHARACTERS: i64 = 256 << 10;

/// A write that needed approval, as JSON.
pub struct Proposal {
    /// Kept only while it is pending, or can be asked again.
    pub arguments: Option<String>,
    pub effect: String,
    /// What the author's connection allowed.
    pub scopes: Option<Scopes>,
    /// Rises whenever the rest changes.
    pub revision: i64,
    /// What reviewers have done to it.
    pub state: Option<String>,
}

/// An existing record that a proposal touches or names.
pub struct Subject {
    pub id: Id,
    /// In a batch, the first undecided step about it.
    pub step: Option<usize>,
    pub summary: Option<String>,
}

/// A pending operation, as one of its records knows it.
pub struct PendingWrite {
    pub operation: OperationId,
    pub step: Option<usize>,
    /// The step's summary, or else the operation's.
    pub summary: String,
    pub review: Option<ReviewMode>,
    pub account: Option<Id>,
}

/// Whose proposals can no longer run.
#[derive(Clone, Copy)]
pub enum Author {
    Connection(i64),
    ConnectionsOf(Id),
    /// In person or through any connection.
    Account(Id),
}

impl Reader<'_> {
    pub fn proposal(&self, operation: i64) -> Result<Option<Proposal>> {
        self.sql.row(
            "SELECT arguments, effect, scopes, revision, state FROM proposals WHERE tenant_id = $1 AND operation = $2",
            params![self.tenant, operation],
            |row| {
                Ok(Proposal {
                    arguments: row.get("arguments")?,
                    effect: row.get("effect")?,
                    scopes: row.get("scopes")?,
                    revision: row.get("revision")?,
                    state: row.get("state")?,
                })
            },
        )
    }

    /// The revision of a proposal that still has its arguments.
    pub fn proposal_revision(&self, operation: i64) -> Result<Option<i64>> {
        self.sql.row(
            "SELECT revision FROM proposals WHERE tenant_id = $1 AND operation = $2 AND arguments IS NOT NULL",
            params![self.tenant, operation],
            |row| row.next(),
        )
    }

    pub fn has_pending(&self) -> Result<bool> {
        let select = "SELECT number FROM operations WHERE tenant_id = $1 AND status = 'awaiting_approval' LIMIT 1";
        Ok(self.sql.number(select, params![self.tenant])? != 0)
    }

    /// The pending writes about a record, newest first.
    pub fn pending_writes(&self, record: Id, now: Time, limit: usize) -> Result<Vec<PendingWrite>> {
        self.sql.rows(
            "SELECT number, nonce, step, coalesce(r.summary, o.summary) AS summary, review, account_id
             FROM proposal_records r CROSS JOIN operations o
             WHERE r.tenant_id = $1 AND record_id = $2 AND is_decided = 0
               AND o.tenant_id = $1 AND number = r.operation AND status = 'awaiting_approval' AND expires_at > $3
             ORDER BY r.operation DESC LIMIT $4",
            params![self.tenant, record, now, limit],
            |row| {
                Ok(PendingWrite {
                    operation: OperationId {
                        number: row.get("number")?,
                        nonce: row.get("nonce")?,
                    },
                    step: row.get("step")?,
                    summary: row.get("summary")?,
                    review: row.get("review")?,
                    account: row.get("account_id")?,
                })
            },
        )
    }

    /// A record's kind, revision and JSON, whatever its kind.
    pub fn untyped_record(&self, id: Id) -> Result<Option<(String, i64, String)>> {
        self.sql.row(
            "SELECT kind, revision, data FROM records WHERE tenant_id = $1 AND id = $2",
            params![self.tenant, id],
            |row| Ok((row.get("kind")?, row.get("revision")?, row.get("data")?)),
        )
    }

    /// The newest record of a kind that this one holds.
    pub fn newest_within(&self, parent: Id, kind: &str) -> Result<Option<Id>> {
        self.sql.row(
            "SELECT id FROM records WHERE tenant_id = $1 AND parent_id = $2 AND kind = $3 ORDER BY id DESC LIMIT 1",
            params![self.tenant, parent, kind],
            |row| row.next(),
        )
    }
}

/// The proposals that have arguments, with their operations.
const OPEN: &str = "proposals p CROSS JOIN operations o
    WHERE p.arguments IS NOT NULL AND o.tenant_id = p.tenant_id AND o.number = p.operation";

impl Global<'_> {
    /// The tenants with a proposal that expired too long ago to be asked again.
    pub fn tenants_with_lapsed_proposals(&self, now: Time) -> Result<Vec<TenantId>> {
        self.sql.rows(
            &format!("SELECT DISTINCT p.tenant_id FROM {OPEN} AND o.finished_at <= $1"),
            params![lapsed_by(now)],
            |row| row.next(),
        )
    }
}

fn lapsed_by(now: Time) -> Time {
    Time(now.0 - KEPT_AFTER_EXPIRY.as_millis() as i64)
}

impl Bookkeeper<'_> {
    /// Cancels what an author has pending, and sees that nothing of theirs can be asked again.
    pub fn cancel_proposals(&self, author: Author, now: Time) -> Result<()> {
        let revoked = "Its connection was revoked.";
        let (condition, id, reason) = match author {
            Author::Connection(id) => ("o.connection_id = $2", id, revoked),
            Author::ConnectionsOf(Id(id)) => (
                "o.account_id + 0 = $2 AND o.connection_id IS NOT NULL",
                id,
                revoked,
            ),
            Author::Account(Id(id)) => (
                "o.account_id + 0 = $2",
                id,
                "Its author's account was suspended or removed.",
            ),
        };
        // However much is pending, access must end, so none of this is charged to the write's budget.
        let sql = self.sql.unmetered;
        let theirs = format!("SELECT p.operation FROM {OPEN} AND p.tenant_id = $1 AND {condition}");
        sql.send(
            &format!(
                "UPDATE text_holds SET ends_at = grace + $3
                 WHERE tenant_id = $1 AND ends_at > grace + $3 AND operation IN ({theirs})"
            ),
            params![self.tenant, id, now],
        )?;
        sql.send(
            &format!(
                "UPDATE operations SET status = 'cancelled', undoable = 0, finished_at = $3, reason = $4
                 WHERE tenant_id = $1 AND status = 'awaiting_approval' AND expires_at > $3 AND number IN ({theirs})"
            ),
            params![self.tenant, id, now, reason],
        )?;
        self.draw(Counter::Change);
        sql.send(
            &format!("UPDATE proposals SET arguments = NULL WHERE tenant_id = $1 AND operation IN ({theirs})"),
            params![self.tenant, id],
        )
    }
}

impl Writer<'_> {
    /// Stores a new proposal, or what an edit or a decision has made of one.
    pub fn put_proposal(&self, operation: i64, it: &Proposal, subjects: &[Subject]) -> Result<()> {
        // Cached articles say what is pending about them.
        self.locked.renew_knowledge_stamp(self.tenant);
        self.sql.send(
            "INSERT INTO proposals (tenant_id, operation, arguments, effect, scopes, revision, state)
             VALUES ($1, $2, $3, $4, $5, $6, $7)
             ON CONFLICT (tenant_id, operation) DO UPDATE SET arguments = excluded.arguments,
                 effect = excluded.effect, revision = excluded.revision, state = excluded.state",
            params![self.tenant, operation, it.arguments, it.effect, it.scopes, it.revision, it.state],
        )?;
        if it.revision > 0 {
            // Erasure must still find the records that it is no longer about.
            self.sql.send(
                "UPDATE proposal_records SET is_decided = 1 WHERE tenant_id = $1 AND operation = $2",
                params![self.tenant, operation],
            )?;
        }
        subjects.iter().try_for_each(|subject| {
            self.sql.send(
                "INSERT INTO proposal_records (tenant_id, operation, record_id, step, summary) VALUES ($1, $2, $3, $4, $5)
                 ON CONFLICT (tenant_id, operation, record_id)
                 DO UPDATE SET step = excluded.step, summary = excluded.summary, is_decided = 0",
                params![self.tenant, operation, subject.id, subject.step, subject.summary],
            )
        })
    }

    /// Lets go of what only a pending operation needs.
    pub(crate) fn close_proposal(&self, it: &Operation) -> Result<()> {
        if let Some(ended_at) = it.finished_at {
            self.move_holds(it.id.number, ended_at)?;
        }
        let kept = if it.status == Status::Expired {
            MOST_KEPT_CHARACTERS
        } else {
            0
        };
        self.forget_arguments(it.id.number, kept)
    }

    /// Drops a proposal's arguments, unless they are within this length.
    pub fn forget_arguments(&self, operation: i64, kept: i64) -> Result<()> {
        self.sql.send(
            "UPDATE proposals SET arguments = NULL
             WHERE tenant_id = $1 AND operation = $2 AND CAST(length(arguments) AS BIGINT) > $3",
            params![self.tenant, operation, kept],
        )
    }

    pub fn forget_lapsed_proposals(&self, now: Time) -> Result<()> {
        self.sql.send(
            &format!(
                "UPDATE proposals SET arguments = NULL WHERE tenant_id = $1 AND operation IN (
                     SELECT p.operation FROM {OPEN} AND p.tenant_id = $1 AND o.finished_at <= $2 LIMIT 100)"
            ),
            params![self.tenant, lapsed_by(now)],
        )
    }
}
