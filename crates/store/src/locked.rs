//! What a transaction knows of the tenants that it has locked. Nobody else can change them, so each is read once.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use model::{Id, Result, TenantId};

use crate::{
    knowledge_stamp,
    migrate::{self, FORMAT},
    records::RecordRow,
    sql::Sql,
};

/// One of a tenant's sequences.
#[derive(Clone, Copy)]
pub(crate) enum Counter {
    Record,
    Operation,
    Journal,
    Change,
}

#[derive(Clone, Default)]
struct Counters {
    last: [i64; 4],
    changed: bool,
    knowledge_changed: bool,
}

#[derive(Default)]
pub(crate) struct Locked {
    /// Written once, before the commit.
    counters: RefCell<HashMap<TenantId, Counters>>,
    at_savepoint: RefCell<HashMap<TenantId, Counters>>,
    /// The writes of a group or a batch mostly read the same settings and categories.
    records: RefCell<HashMap<TenantId, HashMap<Id, Rc<RecordRow>>>>,
    /// The records that a rewind would change back.
    changed: RefCell<Vec<(TenantId, Id)>>,
}

impl Locked {
    /// Returns whether the tenant exists.
    pub fn lock(&self, sql: &Sql, tenant: TenantId) -> Result<bool> {
        if self.counters.borrow().contains_key(&tenant) {
            return Ok(true);
        }
        let lock = if sql.is_postgres() {
            "FOR NO KEY UPDATE"
        } else {
            ""
        };
        let last = sql.row(
            &format!("SELECT last_record, last_operation, last_change, change_counter, ({FORMAT}) AS format FROM tenants WHERE id = $1 {lock}"),
            params![tenant],
            |row| {
                migrate::require_known(row.get("format")?)?;
                Ok([row.next()?, row.next()?, row.next()?, row.next()?])
            },
        )?;
        self.counters.borrow_mut().extend(last.map(|last| {
            (
                tenant,
                Counters {
                    last,
                    ..Counters::default()
                },
            )
        }));
        Ok(last.is_some())
    }

    /// Moves a sequence on, and returns where it stands.
    pub fn raise(
        &self,
        tenant: TenantId,
        counter: Counter,
        raised: impl FnOnce(i64) -> i64,
    ) -> i64 {
        let mut tenants = self.counters.borrow_mut();
        let Counters { last, changed, .. } = tenants.entry(tenant).or_default();
        *changed = true;
        last[counter as usize] = raised(last[counter as usize]);
        last[counter as usize]
    }

    /// Has the commit draw a new [knowledge stamp](knowledge_stamp).
    pub fn renew_knowledge_stamp(&self, tenant: TenantId) {
        let mut tenants = self.counters.borrow_mut();
        let counters = tenants.entry(tenant).or_default();
        counters.changed = true;
        counters.knowledge_changed = true;
    }

    /// A record as it was read before, or else as `read` finds it.
    pub fn record(
        &self,
        tenant: TenantId,
        id: Id,
        read: impl FnOnce() -> Result<Option<Rc<RecordRow>>>,
    ) -> Result<Option<Rc<RecordRow>>> {
        let mut tenants = self.records.borrow_mut();
        let records = tenants.entry(tenant).or_default();
        if let Some(row) = records.get(&id) {
            return Ok(Some(row.clone()));
        }
        let row = read()?;
        records.extend(row.clone().map(|row| (id, row)));
        Ok(row)
    }

    /// Notes a change of a record. Given the row as it was, if that is known, `change` returns what it becomes, or
    /// nothing to have it read again.
    pub fn change(
        &self,
        tenant: TenantId,
        id: Id,
        change: impl FnOnce(Option<&RecordRow>) -> Option<RecordRow>,
    ) {
        self.changed.borrow_mut().push((tenant, id));
        let mut tenants = self.records.borrow_mut();
        let records = tenants.entry(tenant).or_default();
        let row = change(records.remove(&id).as_deref());
        records.extend(row.map(|row| (id, Rc::new(row))));
    }

    pub fn forget(&self, tenant: TenantId, id: Id) {
        self.change(tenant, id, |_| None);
    }

    pub fn will_delete_any(&self, tenant: TenantId) {
        self.records.borrow_mut().remove(&tenant);
    }

    /// Notes where [`Self::rewind`] returns to: the savepoint just set.
    pub fn mark(&self) {
        self.changed.borrow_mut().clear();
        self.at_savepoint
            .borrow_mut()
            .clone_from(&self.counters.borrow());
    }

    /// Follows a rollback to the savepoint, which also gives up the locks taken since.
    pub fn rewind(&self) {
        let still_locked = self.at_savepoint.borrow();
        self.counters.borrow_mut().clone_from(&still_locked);
        let mut tenants = self.records.borrow_mut();
        tenants.retain(|tenant, _| still_locked.contains_key(tenant));
        for (tenant, id) in self.changed.take() {
            if let Some(records) = tenants.get_mut(&tenant) {
                records.remove(&id);
            }
        }
    }

    pub fn save(&self, sql: &Sql) -> Result<()> {
        for (tenant, counters) in self
            .counters
            .borrow()
            .iter()
            .filter(|(_, counters)| counters.changed)
        {
            let [record, operation, change, change_counter] = counters.last;
            let stamp = match counters.knowledge_changed {
                true => knowledge_stamp::drawn(sql),
                false => "knowledge_stamp",
            };
            let update = format!(
                "UPDATE tenants SET last_record = $2, last_operation = $3, last_change = $4, change_counter = $5,
                     knowledge_stamp = {stamp} WHERE id = $1"
            );
            sql.send(
                &update,
                params![tenant, record, operation, change, change_counter],
            )?;
        }
        Ok(())
    }
}
