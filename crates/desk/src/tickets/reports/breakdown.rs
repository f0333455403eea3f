//! A table of figures, with a row for each agent, group, tag or the like.

use std::cmp::Reverse;

use engine::Context;
use model::Result;
use serde::{Serialize, Serializer, ser::SerializeMap};

use super::{Definition, Dimension, Window, counting::Rows};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Breakdown {
    pub by: Dimension,
    #[serde(serialize_with = "names")]
    pub columns: Vec<&'static Definition>,
    pub rows: Vec<Row>,
    pub total: usize,
    pub next_cursor: Option<String>,
}

pub struct Row {
    pub key: String,
    pub name: String,
    /// One for each column.
    pub cells: Vec<(&'static Definition, Option<i64>)>,
}

fn names<S: Serializer>(columns: &[&Definition], to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(columns.iter().map(|it| it.name))
}

/// Each value goes by its figure's name.
impl Serialize for Row {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let mut map = to.serialize_map(None)?;
        map.serialize_entry("key", &self.key)?;
        map.serialize_entry("name", &self.name)?;
        for (figure, value) in &self.cells {
            map.serialize_entry(figure.name, value)?;
        }
        map.end()
    }
}

impl Breakdown {
    /// The latest day comes first, and otherwise the row with the most.
    pub(super) fn of(
        by: Dimension,
        counted: Rows,
        window: Window,
        cx: &Context<'_>,
    ) -> Result<Self> {
        let columns = by.columns(cx)?;
        let mut all = Vec::from_iter(counted);
        all.sort_unstable();
        match by {
            Dimension::Day => all.reverse(),
            _ => all.sort_by_cached_key(|(_, values)| Reverse(values.clone())),
        }
        let total = all.len();
        let mut rows = Vec::new();
        for (key, values) in window.of(all) {
            rows.push(Row {
                name: by.name(&key, cx)?,
                key,
                cells: columns.iter().copied().zip(values).collect(),
            });
        }
        Ok(Self {
            by,
            columns,
            rows,
            total,
            next_cursor: window.next_cursor(total),
        })
    }
}
