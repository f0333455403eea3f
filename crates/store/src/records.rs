//! Single records of any kind. Only the engine's journalling transaction writes them.

use std::rc::Rc;

use model::{Error, Id, Keys, Record, Result, Settings, Stored, Time};

use crate::{Bookkeeper, Reader, Writer, locked::Counter, sql::Row};

pub(crate) const COLUMNS: &str = "id, revision, created_at, updated_at, data";
const READING_A_RECORD: u64 = 3;

/// Reads `id, revision, created_at, updated_at, data`.
pub(crate) fn stored<T: Record>(row: &mut Row<'_>) -> Result<Stored<T>> {
    let id = row.next()?;
    let revision = row.next()?;
    let created_at = row.next()?;
    let updated_at = row.next()?;
    Ok(Stored {
        id,
        revision,
        created_at,
        updated_at,
        value: model::decode(&row.next::<String>()?)?,
    })
}

/// A record as it was read, with its type erased.
pub(crate) struct RecordRow {
    kind: String,
    revision: i64,
    created_at: Time,
    updated_at: Time,
    data: String,
}

/// A record about to be written, with its type erased.
pub struct RawRecord<'a> {
    pub kind: &'static str,
    pub id: Id,
    pub revision: i64,
    pub keys: Keys<'a>,
    pub data: &'a str,
}

impl RawRecord<'_> {
    fn row(&self, created_at: Time, updated_at: Time) -> RecordRow {
        RecordRow {
            kind: self.kind.to_owned(),
            revision: self.revision,
            created_at,
            updated_at,
            data: self.data.to_owned(),
        }
    }
}

impl Reader<'_> {
    pub fn find<T: Record>(&self, id: Id) -> Result<Option<Stored<T>>> {
        let Some(row) = self.record_row(id)?.filter(|row| row.kind == T::KIND) else {
            return Ok(None);
        };
        if self.may_hide(T::KIND) && self.hidden_by(id)?.is_some() {
            return Ok(None);
        }
        let RecordRow {
            revision,
            created_at,
            updated_at,
            ..
        } = *row;
        Ok(Some(Stored {
            id,
            revision,
            created_at,
            updated_at,
            value: model::decode(&row.data)?,
        }))
    }

    /// Refuses with `not_found`.
    pub fn get<T: Record>(&self, id: Id) -> Result<Stored<T>> {
        self.find(id)?.ok_or_else(|| {
            Error::not_found(format!(
                "There is no {} with id {id}. List them to find the right id.",
                T::KIND
            ))
            .plainly(format!(
                "That {} has been deleted in the meantime.",
                T::NOUN
            ))
        })
    }

    pub fn by_key<T: Record>(&self, key: &str) -> Result<Option<Stored<T>>> {
        let select = format!(
            "SELECT {COLUMNS} FROM records WHERE kind = $1 AND key = $2 AND tenant_id = $3"
        );
        let found = self
            .sql
            .row(&select, params![T::KIND, key, self.tenant], stored)?;
        match found {
            Some(Stored { id, .. }) if self.may_hide(T::KIND) => self.find(id),
            found => Ok(found),
        }
    }

    pub fn settings(&self) -> Result<Stored<Settings>> {
        self.get(Settings::ID)
    }

    /// The highest id that has been drawn.
    pub fn last_id(&self) -> Result<Id> {
        self.sql
            .number(
                "SELECT last_record FROM tenants WHERE id = $1",
                params![self.tenant],
            )
            .map(Id)
    }

    pub fn kind_of(&self, id: Id) -> Result<Option<String>> {
        Ok(self.record_row(id)?.map(|row| row.kind.clone()))
    }

    fn record_row(&self, id: Id) -> Result<Option<Rc<RecordRow>>> {
        let select = "SELECT kind, revision, created_at, updated_at, data FROM records WHERE tenant_id = $1 AND id = $2";
        let read = || {
            self.sql
                .unmetered
                .row(select, params![self.tenant, id], |row| {
                    let kind = row.next()?;
                    let revision = row.next()?;
                    let created_at = row.next()?;
                    let updated_at = row.next()?;
                    Ok(Rc::new(RecordRow {
                        kind,
                        revision,
                        created_at,
                        updated_at,
                        data: row.next()?,
                    }))
                })
        };
        let row = self
            .locked
            .map_or_else(read, |locked| locked.record(self.tenant, id, read))?;
        // It costs the same whether or not an earlier write in the group has read it.
        self.charge(READING_A_RECORD)?;
        self.charge_reading(row.as_ref().map_or(0, |row| row.data.len()))?;
        Ok(row)
    }

    /// The kind of some record that this one holds.
    pub fn kind_within(&self, parent: Id) -> Result<Option<String>> {
        let select = "SELECT kind FROM records WHERE tenant_id = $1 AND parent_id = $2 LIMIT 1";
        self.sql
            .row(select, params![self.tenant, parent], |row| row.next())
    }

    /// How many records of a tallied kind each parent holds in each state.
    pub fn tallies<T: Record>(&self) -> Result<Vec<(Id, String, i64)>> {
        self.sql.rows(
            "SELECT parent_id, state, count FROM tallies WHERE tenant_id = $1 AND kind = $2 AND count > 0",
            params![self.tenant, T::KIND],
            |row| Ok((row.next()?, row.next()?, row.next()?)),
        )
    }
}

impl Bookkeeper<'_> {
    pub fn draw_id(&self) -> Id {
        Id(self.draw(Counter::Record))
    }
}

impl Writer<'_> {
    pub fn insert_record(&self, record: &RawRecord<'_>, created_at: Time, now: Time) -> Result<()> {
        let RawRecord {
            kind,
            id,
            revision,
            keys:
                Keys {
                    parent,
                    owner,
                    key,
                    state,
                    text,
                },
            data,
        } = record;
        self.locked
            .change(self.tenant, *id, |_| Some(record.row(created_at, now)));
        self.sql.send(
            "INSERT INTO records (tenant_id, id, kind, revision, parent_id, owner_id, key, state, text_hash,
                 created_at, updated_at, data)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)",
            params![
                self.tenant,
                id,
                kind,
                revision,
                parent,
                owner,
                key,
                state,
                text,
                created_at,
                now,
                data
            ],
        )
    }

    /// Leaves the keys' indexes alone when `old` shows that no key changed.
    pub fn update_record(&self, record: &RawRecord<'_>, old: &Keys<'_>, now: Time) -> Result<()> {
        let RawRecord {
            id,
            revision,
            keys:
                Keys {
                    parent,
                    owner,
                    key,
                    state,
                    text,
                },
            data,
            ..
        } = record;
        self.locked.change(self.tenant, *id, |old| {
            Some(record.row(old?.created_at, now))
        });
        if (parent, owner, key, state) != (&old.parent, &old.owner, &old.key, &old.state) {
            self.sql.send(
                "UPDATE records SET parent_id = $3, owner_id = $4, key = $5, state = $6 WHERE tenant_id = $1 AND id = $2",
                params![self.tenant, id, parent, owner, key, state],
            )?;
        }
        self.sql.send(
            "UPDATE records SET revision = $3, text_hash = $4, updated_at = $5, data = $6 WHERE tenant_id = $1 AND id = $2",
            params![self.tenant, id, revision, text, now, data],
        )
    }

    pub fn delete_record(&self, id: Id) -> Result<()> {
        self.locked.forget(self.tenant, id);
        self.sql.send(
            "DELETE FROM records WHERE tenant_id = $1 AND id = $2",
            params![self.tenant, id],
        )
    }

    /// Gives a record the times that it had elsewhere. That is neither journalled nor a new revision.
    pub fn backdate(&self, id: Id, created_at: Time, updated_at: Time) -> Result<()> {
        self.locked.forget(self.tenant, id);
        let update =
            "UPDATE records SET created_at = $3, updated_at = $4 WHERE tenant_id = $1 AND id = $2";
        self.sql
            .send(update, params![self.tenant, id, created_at, updated_at])
    }
}
