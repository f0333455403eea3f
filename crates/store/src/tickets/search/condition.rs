//! What a query asks of a ticket, and the same as SQL.

use std::ops::Range;

use model::{Id, Time};

use crate::{sql::Conditions, tickets::Label};

/// A time in a ticket's facts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    Opened,
    /// Of its latest message.
    Active,
    /// A ticket without one is in no span.
    Due,
}

impl Moment {
    pub(super) fn column(self) -> &'static str {
        match self {
            Self::Opened => "opened_at",
            Self::Active => "active_at",
            Self::Due => "due_order",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    Status(&'static str),
    /// `Id(0)` for nobody.
    Assignee(Id),
    Label(Label),
    /// One of the ticket's folded texts contains this needle.
    Text(String),
    Within(Moment, Range<Time>),
    All(Vec<Condition>),
    Any(Vec<Condition>),
    Not(Box<Condition>),
}

impl Condition {
    /// Whether it asks for nothing but texts that must be there.
    pub(super) fn is_text(&self) -> bool {
        match self {
            Self::Text(_) => true,
            Self::All(parts) | Self::Any(parts) => parts.iter().all(Self::is_text),
            _ => false,
        }
    }

    /// Whether it asks for a text anywhere.
    pub fn has_text(&self) -> bool {
        match self {
            Self::Text(_) => true,
            Self::All(parts) | Self::Any(parts) => parts.iter().any(Self::has_text),
            _ => false,
        }
    }

    /// The conditions that must all hold for this one to.
    pub(super) fn parts(&self) -> Vec<&Self> {
        match self {
            Self::All(parts) => parts.iter().flat_map(Self::parts).collect(),
            Self::Any(alternatives) if alternatives.len() == 1 => alternatives[0].parts(),
            other => vec![other],
        }
    }

    /// Whether it holds for a ticket of this status, if that alone decides.
    pub(super) fn for_status(&self, status: &str) -> Option<bool> {
        let each = |parts: &[Self]| -> Option<Vec<bool>> {
            parts.iter().map(|it| it.for_status(status)).collect()
        };
        match self {
            Self::Status(wanted) => Some(*wanted == status),
            Self::All(parts) => Some(!each(parts)?.contains(&false)),
            Self::Any(parts) => Some(each(parts)?.contains(&true)),
            Self::Not(inner) => inner.for_status(status).map(|holds| !holds),
            _ => None,
        }
    }

    /// Whether `ticket_counts` has the columns that it reads.
    pub(super) fn is_about_status_or_assignee(&self) -> bool {
        match self {
            Self::Status(_) | Self::Assignee(_) => true,
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().all(Self::is_about_status_or_assignee)
            }
            Self::Not(inner) => inner.is_about_status_or_assignee(),
            _ => false,
        }
    }

    /// The labels of which it asks for any, if their kept counts add up to its own.
    pub(super) fn counted_apart(&self) -> Option<Vec<&Label>> {
        let alternatives = match self.parts()[..] {
            [Self::Any(alternatives)] => alternatives.as_slice(),
            [only] => std::slice::from_ref(only),
            _ => return None,
        };
        let mut labels: Vec<&Label> = Vec::new();
        for alternative in alternatives {
            let [Self::Label(label)] = alternative.parts()[..] else {
                return None;
            };
            if !label.is_counted || !labels.iter().all(|it| it.excludes(label)) {
                return None;
            }
            labels.push(label);
        }
        Some(labels)
    }

    /// Appends it as a test of the row `f` that neither planner can see into, so that neither picks another index.
    pub(super) fn write_as_filter<'a>(&'a self, sql: &mut Conditions<'a>) {
        sql.push("AND CASE WHEN");
        self.write(sql);
        sql.push("THEN 1 ELSE 0 END <> 0");
    }

    fn write<'a>(&'a self, sql: &mut Conditions<'a>) {
        match self {
            Self::Status(status) => sql.with("f.status = ?", status),
            Self::Assignee(account) => sql.with("f.assignee_id = ?", account),
            Self::Label(label) => sql.with_text("instr(f.labels, ?) > 0", label.delimited()),
            Self::Text(needle) => sql
                .push("(SELECT 1 FROM ticket_texts t WHERE t.tenant_id = $1 AND t.ticket_id = f.ticket_id")
                .with("AND instr(t.text, ?) > 0 LIMIT 1) IS NOT NULL", needle.as_str()),
            Self::Within(moment, span) => sql
                .with(&format!("(f.{} >= ?", moment.column()), &span.start)
                .with(&format!("AND f.{} < ?)", moment.column()), &span.end),
            Self::All(parts) => Self::write_each(parts, "(1 = 1", "AND", sql),
            Self::Any(parts) => Self::write_each(parts, "(1 = 0", "OR", sql),
            Self::Not(inner) => {
                inner.write(sql.push("NOT ("));
                sql.push(")")
            }
        };
    }

    fn write_each<'a, 's>(
        parts: &'a [Self],
        start: &str,
        operator: &str,
        sql: &'s mut Conditions<'a>,
    ) -> &'s mut Conditions<'a> {
        sql.push(start);
        for part in parts {
            part.write(sql.push(operator));
        }
        sql.push(")")
    }
}
