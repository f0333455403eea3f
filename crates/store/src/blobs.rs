//! Long texts, stored once for each tenant under their hash.
//!
//! A text that a change has committed is kept for good, since the journal refers to it. One that was only proposed has
//! *holds* instead, and is collected when the last of them ends.

use std::{collections::HashMap, time::Duration};

use model::{BlobId, Error, Result, TenantId, Time};

use crate::{Global, Reader, Writer, sql::Conditions};

/// The log shows what an ended proposal would have done for this long, if its texts are within [`SMALL_PROPOSAL`].
const KEPT_FOR_THE_LOG: Duration = Duration::from_secs(30 * 86_400);
const SMALL_PROPOSAL: usize = 64 << 10;

/// Holds the texts that are stored ahead of their write, which has no number yet.
pub(crate) const NO_OPERATION: i64 = 0;
const KEPT_FOR_THE_WRITE: Duration = Duration::from_secs(600);

const HOLDS_A_STEP: usize = 200;
const BYTES_A_STEP: i64 = 2 << 20;

impl Reader<'_> {
    pub fn bytes(&self, id: BlobId) -> Result<Vec<u8>> {
        self.find_bytes(id)?
            .ok_or_else(|| Error::unavailable(format_args!("the stored text {id} is missing")))
    }

    pub fn find_bytes(&self, id: BlobId) -> Result<Option<Vec<u8>>> {
        // Charged by size alone, as a text that the write has in memory is.
        let select = "SELECT body FROM texts WHERE tenant_id = $1 AND hash = $2";
        let bytes: Option<Vec<u8>> =
            self.sql
                .unmetered
                .row(select, params![self.tenant, id], |row| row.next())?;
        self.charge_reading(bytes.as_ref().map_or(0, Vec::len))?;
        Ok(bytes)
    }

    pub fn text(&self, id: BlobId) -> Result<String> {
        String::from_utf8(self.bytes(id)?).map_err(Error::unavailable)
    }

    /// Several texts in one round trip. Those that are missing are left out.
    pub fn texts(&self, ids: &[BlobId]) -> Result<HashMap<BlobId, String>> {
        if ids.is_empty() {
            return Ok(HashMap::new());
        }
        let mut query = Conditions::new("SELECT hash, body FROM texts");
        query
            .with("WHERE tenant_id = ? AND hash", &self.tenant)
            .among(ids);
        let texts = self.sql.rows(&query.text, &query.params, |row| {
            let id = row.next()?;
            let text = String::from_utf8(row.next()?).map_err(Error::unavailable)?;
            Ok((id, text))
        })?;
        Ok(texts.into_iter().collect())
    }

    /// In bytes. Neither database reads a text to tell its length.
    pub fn text_lengths(&self, ids: &[BlobId]) -> Result<HashMap<BlobId, usize>> {
        let mut query = Conditions::new("SELECT hash, CAST(length(body) AS BIGINT) FROM texts");
        query
            .with("WHERE tenant_id = ? AND hash", &self.tenant)
            .among(ids);
        let lengths = self.sql.rows(&query.text, &query.params, |row| {
            Ok((row.next()?, row.next()?))
        })?;
        Ok(lengths.into_iter().collect())
    }

    pub fn has_blob(&self, id: BlobId) -> Result<bool> {
        let select = "SELECT count(*) FROM texts WHERE tenant_id = $1 AND hash = $2";
        Ok(self.sql.number(select, params![self.tenant, id])? > 0)
    }
}

impl Writer<'_> {
    /// Keeps a text for good.
    pub fn insert_blob(&self, id: BlobId, bytes: &[u8]) -> Result<()> {
        // Asking costs a round trip, which only a long text repays.
        if bytes.len() < SMALL_PROPOSAL || !self.has_blob(id)? {
            self.store_blob(id, bytes)?;
        }
        self.sql.send(
            "DELETE FROM text_holds WHERE tenant_id = $1 AND hash = $2",
            params![self.tenant, id],
        )
    }

    /// Stores a text ahead of a large write, which then has less to do.
    pub fn stage_blob(&self, id: BlobId, bytes: &[u8], now: Time) -> Result<()> {
        self.hold(id, bytes, NO_OPERATION, now + KEPT_FOR_THE_WRITE, 0)
    }

    /// Keeps a proposal's texts until it ends, at `expires_at` or before.
    pub fn hold_blobs(
        &self,
        blobs: &[(BlobId, &[u8])],
        operation: i64,
        expires_at: Time,
    ) -> Result<()> {
        let size = blobs.iter().map(|(_, bytes)| bytes.len()).sum();
        let grace = grace_for(size);
        for (id, bytes) in blobs {
            self.hold(*id, bytes, operation, Time(expires_at.0 + grace), grace)?;
            self.delete_hold(*id, NO_OPERATION)?;
        }
        Ok(())
    }

    /// Lets go of the texts that an edit of a proposal has replaced. Holding one again keeps it.
    pub fn drop_holds(&self, operation: i64, now: Time) -> Result<()> {
        self.sql.send(
            "UPDATE text_holds SET ends_at = $3, grace = 0 WHERE tenant_id = $1 AND operation = $2",
            params![self.tenant, operation, now],
        )
    }

    /// Keeps a proposal's texts until it ends at this time, and for their grace after that.
    pub fn move_holds(&self, operation: i64, ends_at: Time) -> Result<()> {
        self.sql.send(
            "UPDATE text_holds SET ends_at = grace + $3 WHERE tenant_id = $1 AND operation = $2",
            params![self.tenant, operation, ends_at],
        )
    }

    /// Ends some of the holds that are due, and deletes each text with its last.
    pub fn collect_blobs(&self, now: Time) -> Result<()> {
        let due = self.sql.rows(
            "SELECT hash, operation FROM text_holds WHERE tenant_id = $1 AND ends_at <= $2 LIMIT $3",
            params![self.tenant, now, HOLDS_A_STEP],
            |row| Ok((row.next()?, row.next()?)),
        )?;
        let mut freed = 0;
        for (id, operation) in due {
            self.delete_hold(id, operation)?;
            freed += self.sql.number(
                "DELETE FROM texts WHERE tenant_id = $1 AND hash = $2
                     AND NOT EXISTS (SELECT 1 FROM text_holds WHERE tenant_id = $1 AND hash = $2)
                 RETURNING length(body)",
                params![self.tenant, id],
            )?;
            if freed >= BYTES_A_STEP {
                break;
            }
        }
        Ok(())
    }

    fn hold(&self, id: BlobId, bytes: &[u8], by: i64, ends_at: Time, grace: i64) -> Result<()> {
        let holds = "SELECT 1 FROM text_holds WHERE tenant_id = $1 AND hash = $2 LIMIT 1";
        if !self.has_blob(id)? {
            self.store_blob(id, bytes)?;
        } else if self.sql.number(holds, params![self.tenant, id])? == 0 {
            // It is kept for good.
            return Ok(());
        }
        self.sql.send(
            "INSERT INTO text_holds (tenant_id, hash, operation, ends_at, grace) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (tenant_id, hash, operation) DO UPDATE SET ends_at = excluded.ends_at, grace = excluded.grace",
            params![self.tenant, id, by, ends_at, grace],
        )
    }

    fn delete_hold(&self, id: BlobId, operation: i64) -> Result<()> {
        self.sql.send(
            "DELETE FROM text_holds WHERE tenant_id = $1 AND hash = $2 AND operation = $3",
            params![self.tenant, id, operation],
        )
    }

    fn store_blob(&self, id: BlobId, bytes: &[u8]) -> Result<()> {
        self.sql.send(
            "INSERT INTO texts (tenant_id, hash, body) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
            params![self.tenant, id, bytes],
        )
    }
}

impl Global<'_> {
    pub fn tenant_with_blobs_to_collect(&self, now: Time) -> Result<Option<TenantId>> {
        self.sql.row(
            "SELECT tenant_id FROM text_holds WHERE ends_at <= $1 ORDER BY ends_at LIMIT 1",
            params![now],
            |row| row.next(),
        )
    }
}

/// The milliseconds by which texts of this size outlive their proposal.
pub(crate) fn grace_for(size: usize) -> i64 {
    if size <= SMALL_PROPOSAL {
        KEPT_FOR_THE_LOG.as_millis() as i64
    } else {
        0
    }
}
