//! Bookkeeping of imports: what waits to be imported, what each record came from, and where it used to be.

mod records;
mod statistics;
mod uploads;

use std::collections::{HashMap, HashSet};

use model::{BlobId, Id, Locale, Record, Result};
pub use records::AnyRecord;
pub use statistics::{Cells, STATISTICS, Statistic};
pub use uploads::Upload;

use crate::{
    Bookkeeper, Reader,
    sql::{Conditions, Json},
};

impl Reader<'_> {
    /// The record that a source's key stands for, and the marks that imports left on it.
    pub fn imported(&self, key: &[u8]) -> Result<Option<(Id, Option<String>)>> {
        let select = "SELECT record_id, marks FROM imported WHERE tenant_id = $1 AND key = $2";
        self.sql.row(select, params![self.tenant, key], |row| {
            Ok((row.next()?, row.next()?))
        })
    }

    /// The record that each of these keys stands for, if any.
    pub fn imported_among(&self, keys: &[BlobId]) -> Result<HashMap<BlobId, Id>> {
        let mut query = Conditions::new("SELECT key, record_id FROM imported");
        query
            .with("WHERE tenant_id = ? AND key", &self.tenant)
            .among(keys);
        let found = self.sql.rows(&query.text, &query.params, |row| {
            Ok((row.next()?, row.next()?))
        })?;
        Ok(found.into_iter().collect())
    }

    /// Those of the ids that no record has, or has ever had.
    pub fn unused_ids(&self, ids: &[Id]) -> Result<HashSet<Id>> {
        let mut unused = HashSet::from_iter(ids.iter().copied());
        for (table, column) in [("records", "id"), ("journal", "record_id")] {
            let left = Vec::from_iter(unused.iter().copied());
            let mut query = Conditions::new(&format!("SELECT DISTINCT {column} FROM {table}"));
            query
                .with("WHERE tenant_id = ? AND", &self.tenant)
                .push(column)
                .among(&left);
            for id in self
                .sql
                .rows(&query.text, &query.params, |row| row.next())?
            {
                unused.remove(&id);
            }
        }
        Ok(unused)
    }

    /// A record's latest states, newest first, each with the tool that left it so. A deletion leaves none.
    pub fn states<T: Record>(&self, id: Id, limit: usize) -> Result<Vec<(Option<T>, String)>> {
        self.sql.rows(
            "SELECT after, tool
             FROM journal JOIN operations ON operations.tenant_id = journal.tenant_id AND number = operation
             WHERE journal.tenant_id = $1 AND record_id = $2 AND kind = $3 ORDER BY revision DESC LIMIT $4",
            params![self.tenant, id, T::KIND, limit],
            |row| Ok((row.next::<Option<Json<T>>>()?.map(|it| it.0), row.next()?)),
        )
    }

    pub fn old_addresses(&self, article: Id) -> Result<Vec<(String, Locale)>> {
        let select =
            "SELECT path, locale FROM old_addresses WHERE tenant_id = $1 AND article_id = $2";
        self.sql.rows(select, params![self.tenant, article], |row| {
            Ok((row.next()?, row.next()?))
        })
    }

    /// The articles that were once at this path, oldest first. Some may have been deleted since.
    pub fn once_at(&self, path: &str, limit: usize) -> Result<Vec<(Id, Locale)>> {
        self.sql.rows(
            "SELECT article_id, locale FROM old_addresses WHERE tenant_id = $1 AND path = $2 ORDER BY article_id + 0 LIMIT $3",
            params![self.tenant, path, limit],
            |row| Ok((row.next()?, row.next()?)),
        )
    }
}

impl Bookkeeper<'_> {
    pub fn save_imported(&self, key: &[u8], record: Id, marks: Option<&str>) -> Result<()> {
        self.sql.send(
            "INSERT INTO imported (tenant_id, key, record_id, marks) VALUES ($1, $2, $3, $4)
             ON CONFLICT (tenant_id, key) DO UPDATE SET record_id = excluded.record_id, marks = excluded.marks",
            params![self.tenant, key, record, marks],
        )
    }

    pub fn delete_imported(&self, key: &[u8]) -> Result<()> {
        let delete = "DELETE FROM imported WHERE tenant_id = $1 AND key = $2";
        self.sql.send(delete, params![self.tenant, key])
    }

    pub fn insert_old_address(&self, article: Id, path: &str, locale: &Locale) -> Result<()> {
        let insert = "INSERT INTO old_addresses (tenant_id, article_id, path, locale) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING";
        self.sql
            .send(insert, params![self.tenant, article, path, locale])
    }
}
