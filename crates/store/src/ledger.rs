//! The ledger: one row for each write that was accepted, kept for ever.

use model::{Error, Id, Operation, OperationId, Result, Status, TenantId, Time};
use serde_json::Value;

use crate::{
    Global, Reader, Writer,
    counts::CountTable,
    locked::Counter,
    sql::{Conditions, Json, Row},
};

pub(crate) const COLUMNS: &str = "number, nonce, via, account_id, email, connection_id, application, request_id, tool, \
    fingerprint, version, status, summary, reads, audience, undoable, result, error, reason, approved_by, created_at, \
    expires_at, finished_at, review, needs, is_public, edited";

pub(crate) fn operation(row: &mut Row<'_>) -> Result<Operation> {
    Ok(Operation {
        id: OperationId {
            number: row.get("number")?,
            nonce: row.get("nonce")?,
        },
        via: row.get("via")?,
        account: row.get("account_id")?,
        email: row.get("email")?,
        connection: row.get("connection_id")?,
        application: row.get("application")?,
        request_id: row.get("request_id")?,
        tool: row.get("tool")?,
        fingerprint: row.get("fingerprint")?,
        version: row.get("version")?,
        status: row.get("status")?,
        summary: row.get("summary")?,
        reads: row.get("reads")?,
        audience: row.get("audience")?,
        undoable: row.get("undoable")?,
        result: row.get::<Option<Json<Value>>>("result")?.map(|json| json.0),
        error: row.get::<Option<Json<Error>>>("error")?.map(|json| json.0),
        reason: row.get("reason")?,
        approved_by: row.get("approved_by")?,
        created_at: row.get("created_at")?,
        expires_at: row.get("expires_at")?,
        finished_at: row.get("finished_at")?,
        review: row.get("review")?,
        needs: row.get("needs")?,
        is_public: row.get("is_public")?,
        edited: row.get("edited")?,
    })
}

const OPERATION_COUNTS: CountTable = CountTable {
    name: "operation_counts",
    key: "account_id, via, application, tool, reads",
};

impl Reader<'_> {
    pub fn operation(&self, id: OperationId) -> Result<Option<Operation>> {
        let mut query = Conditions::new(&format!("SELECT {COLUMNS} FROM operations"));
        query
            .with("WHERE tenant_id = ?", &self.tenant)
            .with("AND number = ?", &id.number);
        self.skip_hidden_operations(&mut query);
        let found = self.sql.row(&query.text, &query.params, operation)?;
        Ok(found.filter(|operation| operation.id == id))
    }

    pub fn operation_numbered(&self, number: i64) -> Result<Option<Operation>> {
        let select =
            format!("SELECT {COLUMNS} FROM operations WHERE tenant_id = $1 AND number = $2");
        self.sql
            .row(&select, params![self.tenant, number], operation)
    }

    pub fn operation_by_request(&self, request_key: &[u8]) -> Result<Option<Operation>> {
        let select =
            format!("SELECT {COLUMNS} FROM operations WHERE tenant_id = $1 AND request_key = $2");
        self.sql
            .row(&select, params![self.tenant, request_key], operation)
    }

    /// How many of an account's team reviews and drafts are pending, or else of its ordinary proposals.
    pub fn count_pending(&self, account: Id, reviews: bool, now: Time) -> Result<i64> {
        let review = if reviews { "NOT NULL" } else { "NULL" };
        self.sql.number(
            &format!(
                "SELECT count(*) FROM operations WHERE tenant_id = $1 AND account_id = $2
                 AND status = 'awaiting_approval' AND expires_at > $3 AND review IS {review}"
            ),
            params![self.tenant, account, now],
        )
    }

    pub fn overdue_operations(&self, now: Time) -> Result<Vec<Operation>> {
        let select = format!(
            "SELECT {COLUMNS} FROM operations WHERE tenant_id = $1 AND status = 'awaiting_approval' AND expires_at + 0 <= $2"
        );
        self.sql.rows(&select, params![self.tenant, now], operation)
    }
}

impl Global<'_> {
    /// The tenants with a pending operation that expires by then.
    pub fn tenants_with_pending(&self, expiring_by: Time) -> Result<Vec<TenantId>> {
        let select = "SELECT DISTINCT tenant_id FROM operations WHERE status = 'awaiting_approval' AND expires_at <= $1";
        self.sql
            .rows(select, params![expiring_by], |row| row.next())
    }
}

impl Writer<'_> {
    pub fn draw_operation_number(&self) -> i64 {
        self.draw(Counter::Operation)
    }

    pub fn insert_operation(&self, it: &Operation) -> Result<()> {
        let (result, error) = outcome(it)?;
        self.signal_change();
        let account = it.account.unwrap_or(Id(0));
        let counted = params![
            self.tenant,
            account,
            it.via,
            it.application,
            it.tool,
            it.reads
        ];
        self.add_to_count(&OPERATION_COUNTS, counted, 1)?;
        self.sql.send(
            &format!(
                "INSERT INTO operations (tenant_id, request_key, {COLUMNS}) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, \
                 $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21, $22, $23, $24, $25, $26, $27, $28, $29)"
            ),
            params![
                self.tenant, it.version[..16], it.id.number, it.id.nonce, it.via, it.account, it.email, it.connection,
                it.application, it.request_id, it.tool, it.fingerprint, it.version, it.status, it.summary, it.reads,
                it.audience, it.undoable, result, error, it.reason, it.approved_by, it.created_at, it.expires_at,
                it.finished_at, it.review, it.needs, it.is_public, it.edited,
            ],
        )
    }

    /// Saves how an operation that was pending or running has moved on.
    pub fn update_operation(&self, it: &Operation) -> Result<()> {
        let (result, error) = outcome(it)?;
        self.signal_change();
        self.sql.send(
            "UPDATE operations SET status = $3, summary = $4, audience = $5, undoable = $6, result = $7, error = $8,
                 reason = $9, approved_by = $10, finished_at = $11, expires_at = $12, review = $13,
                 needs = $14, is_public = $15, edited = $16
             WHERE tenant_id = $1 AND number = $2",
            params![
                self.tenant,
                it.id.number,
                it.status,
                it.summary,
                it.audience,
                it.undoable,
                result,
                error,
                it.reason,
                it.approved_by,
                it.finished_at, it.expires_at, it.review, it.needs, it.is_public, it.edited
            ],
        )?;
        if it.expires_at.is_some() && it.status != Status::AwaitingApproval {
            self.close_proposal(it)?;
        }
        Ok(())
    }
}

fn outcome(operation: &Operation) -> Result<(Option<String>, Option<String>)> {
    let result = operation
        .result
        .as_ref()
        .map(serde_json::to_string)
        .transpose()?;
    Ok((
        result,
        operation
            .error
            .as_ref()
            .map(serde_json::to_string)
            .transpose()?,
    ))
}

impl Reader<'_> {
    /// The number of an account's latest operation with this tool, or 0.
    pub fn last_use_of(&self, tool: &str, account: model::Id) -> Result<i64> {
        self.sql.number(
            "SELECT number FROM operations WHERE tenant_id = $1 AND account_id = $2 AND tool = $3
             ORDER BY number DESC LIMIT 1",
            params![self.tenant, account, tool],
        )
    }
}
