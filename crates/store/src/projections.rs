//! What rebuilding a side table needs: the versions built, the records in order, and the counts' errors.

use std::{borrow::Cow, ops::RangeInclusive};

use model::{Id, Result};

use crate::{Bookkeeper, Global, GlobalWriter, Reader, counts::CountTable};

const TALLIES: CountTable = CountTable {
    name: "tallies",
    key: "kind, parent_id, state",
};

/// An amount to add to the count of one kind's records in one parent and state.
pub struct Tally<'a> {
    pub kind: &'static str,
    pub parent: Option<Id>,
    pub state: Cow<'a, str>,
    pub change: i64,
}

impl Global<'_> {
    /// 0 for a projection that has never been built.
    pub fn projection_version(&self, name: &str) -> Result<i64> {
        self.sql.number(
            "SELECT version FROM projections WHERE name = $1",
            params![name],
        )
    }
}

impl GlobalWriter<'_> {
    pub fn set_projection_version(&self, name: &str, version: i64) -> Result<()> {
        self.sql.send(
            "INSERT INTO projections (name, version) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET version = $2",
            params![name, version],
        )
    }
}

impl Reader<'_> {
    /// The first records of these kinds after `after`, in order of id.
    pub fn ids_of_kinds(&self, kinds: &[&str], after: Id, limit: usize) -> Result<Vec<Id>> {
        let mut ids = Vec::new();
        for kind in kinds {
            ids.extend(self.sql.rows(
                "SELECT id FROM records WHERE tenant_id = $1 AND kind = $2 AND id > $3 ORDER BY id LIMIT $4",
                params![self.tenant, kind, after, limit],
                |row| row.next::<Id>(),
            )?);
        }
        ids.sort_unstable();
        ids.truncate(limit);
        Ok(ids)
    }

    /// What the tallies lack. One statement reads both sides, so the answer stays right while records change.
    pub fn tally_errors(&self, kind: &'static str) -> Result<Vec<Tally<'static>>> {
        self.sql.rows(
            "SELECT parent_id, state, CAST(sum(amount) AS BIGINT) AS change FROM (
                 SELECT coalesce(parent_id, 0) AS parent_id, state, 1 AS amount FROM records WHERE tenant_id = $1 AND kind = $2
                 UNION ALL SELECT parent_id, state, -count FROM tallies WHERE tenant_id = $1 AND kind = $2
             ) AS sides GROUP BY parent_id, state HAVING sum(amount) <> 0",
            params![self.tenant, kind],
            |row| {
                Ok(Tally {
                    kind,
                    parent: Some(row.get("parent_id")?).filter(|parent| *parent != Id(0)),
                    state: row.get::<String>("state")?.into(),
                    change: row.get("change")?,
                })
            },
        )
    }
}

impl Bookkeeper<'_> {
    pub fn tally(&self, tally: &Tally<'_>) -> Result<()> {
        let parent = tally.parent.unwrap_or(Id(0));
        let key = params![self.tenant, tally.kind, parent, tally.state];
        self.add_to_count(&TALLIES, key, tally.change)
    }

    /// Makes every node read again what it has cached or is showing.
    pub fn note_rebuilt(&self) -> Result<()> {
        self.signal_change();
        self.locked.renew_knowledge_stamp(self.tenant);
        Ok(())
    }

    /// Deletes a table's rows whose `column` names a record that is gone.
    pub(crate) fn delete_orphans(
        &self,
        table: &str,
        column: &str,
        ids: &RangeInclusive<Id>,
    ) -> Result<()> {
        let delete = format!(
            "DELETE FROM {table} WHERE tenant_id = $1 AND {column} BETWEEN $2 AND $3
             AND NOT EXISTS (SELECT 1 FROM records WHERE records.tenant_id = $1 AND records.id = {table}.{column})"
        );
        self.sql
            .send(&delete, params![self.tenant, ids.start(), ids.end()])
    }
}
