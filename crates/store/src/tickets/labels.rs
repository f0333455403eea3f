//! The labels that tickets are filtered by, and how many tickets have each.

use model::{Id, Result};

use super::Facts;
use crate::{Bookkeeper, Reader, counts::CountTable, sql::Conditions};

const TICKET_COUNTS: CountTable = CountTable {
    name: "ticket_counts",
    key: "label, status, assignee_id",
};

/// Something that a ticket has or lacks, such as a tag or a field's value. It is one line.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub text: String,
    /// Whether a count of its tickets is kept. That suits the labels of which there are few.
    pub is_counted: bool,
    /// Whether a ticket has at most one label of this name, as with priorities.
    pub is_exclusive: bool,
}

impl Label {
    /// `Id(0)` for none.
    pub fn group(group: Id) -> Self {
        Self {
            text: format!("group:{group}"),
            is_counted: true,
            is_exclusive: true,
        }
    }

    /// Whether no ticket can have both.
    pub(crate) fn excludes(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|it| it.text.split(':').next());
        self.is_exclusive && own == others && self.text != other.text
    }

    /// As `instr` finds it in the column of labels.
    pub(crate) fn delimited(&self) -> String {
        format!("\n{}\n", self.text)
    }
}

/// What one kept count lacks.
pub struct CountError {
    label: String,
    status: String,
    assignee: Id,
    change: i64,
}

impl Reader<'_> {
    /// One statement reads both sides, so the answer stays right while tickets change.
    pub fn ticket_count_errors(&self) -> Result<Vec<CountError>> {
        self.sql.rows(
            "SELECT label, status, assignee_id, CAST(sum(amount) AS BIGINT) AS change FROM (
                 SELECT '' AS label, status, assignee_id, 1 AS amount FROM ticket_facts WHERE tenant_id = $1
                 UNION ALL SELECT l.label, f.status, f.assignee_id, 1 FROM ticket_labels l CROSS JOIN ticket_facts f
                     WHERE l.tenant_id = $1 AND l.is_counted = 1 AND f.tenant_id = $1 AND f.ticket_id = l.ticket_id
                 UNION ALL SELECT label, status, assignee_id, -count FROM ticket_counts WHERE tenant_id = $1
             ) AS sides GROUP BY label, status, assignee_id HAVING sum(amount) <> 0",
            params![self.tenant],
            |row| {
                Ok(CountError {
                    label: row.get("label")?,
                    status: row.get("status")?,
                    assignee: row.get("assignee_id")?,
                    change: row.get("change")?,
                })
            },
        )
    }
}

impl Bookkeeper<'_> {
    pub fn replace_ticket_labels(&self, ticket: Id, facts: &Facts<'_>) -> Result<()> {
        let delete = "DELETE FROM ticket_labels WHERE tenant_id = $1 AND ticket_id = $2";
        self.sql.send(delete, params![self.tenant, ticket])?;
        let Some((first, others)) = facts.labels.split_first() else {
            return Ok(());
        };
        let mut insert = Conditions::new(
            "INSERT INTO ticket_labels (tenant_id, ticket_id, status, label, is_counted) VALUES",
        );
        insert
            .with("(?,", &self.tenant)
            .with("?,", &ticket)
            .with("?,", facts.status)
            .with("?,", &first.text)
            .with("?)", &first.is_counted);
        for label in others {
            insert
                .with(", ($1, $2, $3, ?,", &label.text)
                .with("?)", &label.is_counted);
        }
        insert.push("ON CONFLICT DO NOTHING");
        self.sql.send(&insert.text, &insert.params)
    }

    /// Adds a ticket to the counts that it belongs in, or with -1 takes it out of them.
    pub fn count_ticket_in(&self, facts: &Facts<'_>, change: i64) -> Result<()> {
        let assignee = facts.assignee.unwrap_or(Id(0));
        let counted = facts.labels.iter().filter(|label| label.is_counted);
        for label in counted.map(|label| label.text.as_str()).chain([""]) {
            let key = params![self.tenant, label, facts.status, assignee];
            self.add_to_count(&TICKET_COUNTS, key, change)?;
        }
        Ok(())
    }

    /// Forgets the labels that no ticket has any more.
    pub fn drop_empty_ticket_counts(&self) -> Result<()> {
        let delete = "DELETE FROM ticket_counts WHERE tenant_id = $1 AND count = 0";
        self.sql.send(delete, params![self.tenant])
    }

    pub fn correct_ticket_count(&self, error: &CountError) -> Result<()> {
        let key = params![self.tenant, error.label, error.status, error.assignee];
        self.add_to_count(&TICKET_COUNTS, key, error.change)
    }
}
