//! The number under which nodes cache what they have read of a tenant's knowledge base.
//!
//! It is random because a restore or a failover rewinds a counter, which then reaches the same values with other contents.

use crate::sql::Sql;

/// The kinds of record that a cached tool may read.
const KINDS: [&str; 5] = ["article", "category", "file", "settings", "translation"];

pub(crate) fn covers(kind: &str) -> bool {
    KINDS.contains(&kind)
}

/// SQL for a new stamp.
pub(crate) fn drawn(sql: &Sql) -> &'static str {
    if sql.is_postgres() {
        "(random() * 9e18)::BIGINT"
    } else {
        "random()"
    }
}
