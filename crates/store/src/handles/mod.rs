//! What code is handed to reach the database: bound to one tenant, or, for sign-in and operators, to none.

mod bookkeeping;
mod meter;

use std::{cell::Cell, ops::Deref};

use model::{Confinement, Error, Result, TenantId};

pub use self::bookkeeping::{Bookkeeping, Installation};
use self::meter::{Meter, Metered};
use crate::{
    counts::Counts,
    locked::{Counter, Locked},
    sql::Sql,
};

/// Reads one tenant's data.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub(crate) sql: Metered<'a>,
    pub(crate) tenant: TenantId,
    /// Present within a write.
    pub(crate) locked: Option<&'a Locked>,
    /// See [`Self::as_seen_by`].
    pub(crate) confinement: Option<&'a Confinement>,
}

/// Writes one tenant's side tables, holding its lock. It cannot write records, texts, the journal or the ledger.
#[derive(Clone, Copy)]
pub struct Bookkeeper<'a> {
    reader: Reader<'a>,
    pub(crate) locked: &'a Locked,
    pub(crate) group: &'a Group,
}

/// Writes all of one tenant's data. Only the engine holds one.
#[derive(Clone, Copy)]
pub struct Writer<'a>(Bookkeeper<'a>);

/// Reads what belongs to no tenant, or finds the tenant.
pub struct Global<'a> {
    pub(crate) sql: &'a Sql,
}

/// Writes what belongs to no tenant.
pub struct GlobalWriter<'a> {
    global: Global<'a>,
    pub(crate) locked: &'a Locked,
    pub(crate) group: &'a Group,
}

/// What the writes that share a commit tell their queue.
#[derive(Default)]
pub(crate) struct Group {
    /// The work of the write that is running.
    pub meter: Meter,
    pub counts: Counts,
    /// Whether the database's files must be scrubbed after the commit.
    pub has_erased: Cell<bool>,
}

impl Reader<'_> {
    pub fn tenant_id(&self) -> TenantId {
        self.tenant
    }
}

impl<'a> Global<'a> {
    pub fn tenant(&self, tenant: TenantId) -> Reader<'a> {
        Reader {
            sql: Metered {
                unmetered: self.sql,
                group: None,
            },
            tenant,
            locked: None,
            confinement: None,
        }
    }
}

impl<'a> GlobalWriter<'a> {
    pub(crate) fn new(sql: &'a Sql, locked: &'a Locked, group: &'a Group) -> Self {
        Self {
            global: Global { sql },
            locked,
            group,
        }
    }

    /// Takes a tenant's lock.
    pub(crate) fn tenant(&self, tenant: TenantId) -> Result<Writer<'a>> {
        if !self.locked.lock(self.sql, tenant)? {
            return Err(Error::not_found("This tenant no longer exists."));
        }
        Ok(Writer(Bookkeeper {
            reader: Reader {
                sql: Metered {
                    unmetered: self.sql,
                    group: Some(self.group),
                },
                tenant,
                locked: Some(self.locked),
                confinement: None,
            },
            locked: self.locked,
            group: self.group,
        }))
    }
}

impl Writer<'_> {
    /// Undoes everything that this write has done so far, and lets it carry on.
    pub fn rewind(&self) -> Result<()> {
        self.group.counts.rewind();
        self.locked.rewind();
        self.sql.unmetered.send("ROLLBACK TO job", &[])?;
        self.locked.lock(self.sql.unmetered, self.tenant).map(drop)
    }
}

impl Bookkeeper<'_> {
    /// Makes sure that no id up to this one is drawn from now on.
    pub fn skip_ids_through(&self, id: model::Id) {
        self.locked
            .raise(self.tenant, Counter::Record, |last| last.max(id.0));
    }

    /// Wakes whoever is waiting for news of this tenant, on any node.
    pub fn signal_change(&self) {
        self.draw(Counter::Change);
    }

    /// The next number of one of the tenant's sequences.
    pub(crate) fn draw(&self, counter: Counter) -> i64 {
        self.locked.raise(self.tenant, counter, |last| last + 1)
    }
}

impl<'a> Deref for Writer<'a> {
    type Target = Bookkeeper<'a>;

    fn deref(&self) -> &Bookkeeper<'a> {
        &self.0
    }
}

impl<'a> Deref for Bookkeeper<'a> {
    type Target = Reader<'a>;

    fn deref(&self) -> &Reader<'a> {
        &self.reader
    }
}

impl<'a> Deref for GlobalWriter<'a> {
    type Target = Global<'a>;

    fn deref(&self) -> &Global<'a> {
        &self.global
    }
}
