//! Deleting a tenant in short steps. In one transaction, a large one would hold up every other tenant's writes.

use model::{Result, TenantId};

use crate::{Global, GlobalWriter, queue::in_one_step};

/// Matches the slug of a tenant that is being deleted. No other slug can.
pub(crate) const IS_LEAVING: &str = "slug LIKE '#%'";

/// Whatever lets anybody in, or acts by itself.
const AT_ONCE: &[&str] = &[
    "sessions",
    "connections",
    "codes",
    "passwords",
    "passkeys",
    "password_links",
    "sso_clients",
    "mailbox_secrets",
    "tasks",
];

/// The tables that can be large, each with the column of its key that follows the tenant.
const LARGE: &[(&str, &str)] = &[
    ("previews", "number"),
    ("upload_parts", "number"),
    ("questions", "number"),
    ("rule_runs", "ticket_id"),
    ("webhook_deliveries", "id"),
    ("ticket_texts", "seq"),
    ("ticket_labels", "ticket_id"),
    ("directory_words", "record_id"),
    ("article_languages", "article_id"),
    ("article_votes", "article_id"),
    ("vote_counts", "quarter"),
    ("view_counts", "quarter"),
    ("links", "source_id"),
    ("mail_digests", "digest"),
    ("imported", "key"),
    ("old_addresses", "article_id"),
    ("vectors", "record_id"),
    ("texts", "hash"),
    ("journal", "seq"),
    ("proposals", "operation"),
    ("operations", "number"),
];
/// A row of these, with what goes with it, can take megabytes.
const HEAVY: [&str; 4] = ["previews", "upload_parts", "texts", "proposals"];
const ROWS_AT_ONCE: usize = 20;

impl Global<'_> {
    pub fn leaving_tenant(&self) -> Result<Option<TenantId>> {
        self.sql.row(
            &format!("SELECT id FROM tenants WHERE {IS_LEAVING} LIMIT 1"),
            &[],
            |row| row.next(),
        )
    }
}

impl GlobalWriter<'_> {
    /// Shuts a tenant for good, and frees its slug and its domain.
    pub fn start_deleting_tenant(&self, id: TenantId) -> Result<()> {
        let shut = "UPDATE tenants SET slug = $2, domain = NULL, suspended = 1 WHERE id = $1";
        self.sql.send(shut, params![id, format!("#{}", id.0)])?;
        let clear = |table| {
            self.sql.send(
                &format!("DELETE FROM {table} WHERE tenant_id = $1"),
                params![id],
            )
        };
        AT_ONCE.iter().try_for_each(clear)
    }

    /// Deletes some more of its data, and with the last of it the tenant.
    pub fn go_on_deleting_tenant(&self, id: TenantId) -> Result<()> {
        self.locked.will_delete_any(id);
        // Later, its counts might have no tenant to belong to.
        self.group.counts.write(self.sql)?;
        self.tenant(id)?.scrub_after_commit();
        if self.tenant(id)?.delete_some_file_pieces()? {
            return Ok(());
        }
        let delete = |table: &str, column: &str, which: &str| {
            let limit = if HEAVY.contains(&table) {
                1
            } else {
                ROWS_AT_ONCE
            };
            let statement = format!(
                "DELETE FROM {table} WHERE tenant_id = $1 AND {column} IN (
                     SELECT {column} FROM {table} candidate WHERE tenant_id = $1 {which} LIMIT {limit})"
            );
            in_one_step(|| self.sql.run(&statement, params![id]))
        };
        for (table, column) in LARGE {
            if !delete(table, column, "")? {
                return Ok(());
            }
        }
        let empty = "AND NOT EXISTS (SELECT 1 FROM records WHERE tenant_id = $1 AND parent_id = candidate.id) ORDER BY id DESC";
        if !delete("records", "id", empty)? {
            return Ok(());
        }
        self.sql
            .send("DELETE FROM tasks WHERE tenant_id = $1", params![id])?;
        self.sql
            .send("DELETE FROM tenants WHERE id = $1", params![id])
    }
}
