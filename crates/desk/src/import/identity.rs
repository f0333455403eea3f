//! Which record a source's article or category is, and whether anybody has edited it since it was imported.

use engine::Context;
use model::{BlobId, Id, Locale, Record, Result};
use serde::{Deserialize, Serialize};
use store::Bookkeeper;
use transfer::keys;

/// An export's ids are kept up to here, which leaves room below JSON's largest exact number.
const HIGHEST_KEPT_ID: i64 = 1 << 40;

pub const UNDO: &str = "mcp_undo";

/// A source's key, as it is stored.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Key(pub(super) BlobId);

/// How an import left a record.
#[derive(Clone, Serialize, Deserialize)]
pub struct Mark {
    pub digest: BlobId,
    /// The translations that the digest covers, and whether it covers the status.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub locales: Vec<Locale>,
    pub with_status: bool,
    pub position: i64,
    /// An article's title and content.
    pub text: Option<(String, BlobId)>,
    /// An article's tags in its source.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
}

pub struct Known {
    pub id: Id,
    /// The latest first. The one before it is how undoing that import leaves the record.
    pub marks: Vec<Mark>,
}

/// Turns one source's keys into stored ones.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Names {
    /// The name that the person gave the source, if any.
    pub(super) chosen: String,
    /// The name of the source, given or recognised, for keys that mean nothing outside it.
    pub(super) local: String,
    pub(super) table: Option<String>,
}

impl Names {
    pub fn key(&self, key: &str) -> Key {
        let source = if keys::is_local(key) {
            &self.local
        } else {
            &self.chosen
        };
        Key(BlobId::of(
            format!("{source}\0{}", keys::in_table(key, self.table.as_deref())).as_bytes(),
        ))
    }
}

impl Key {
    /// The record that it stands for, and its marks as they are stored.
    pub fn record(self, reader: &store::Reader<'_>) -> Result<Option<(Id, String)>> {
        let found = reader.imported(&self.0.0)?;
        Ok(found.map(|(id, marks)| (id, marks.unwrap_or_default())))
    }

    pub fn stand_for(self, id: Id, writer: &Bookkeeper<'_>) -> Result<()> {
        self.remember(writer, id, None, None)
    }

    /// For a record that is neither an article nor a category, and has marks of its own shape.
    pub fn mark(self, id: Id, marks: &str, writer: &Bookkeeper<'_>) -> Result<()> {
        writer.save_imported(&self.0.0, id, Some(marks))
    }

    pub fn known(self, reader: &store::Reader<'_>) -> Result<Option<Known>> {
        let Some((id, marks)) = reader.imported(&self.0.0)? else {
            return Ok(None);
        };
        Ok(Some(Known {
            id,
            marks: marks
                .as_deref()
                .map(serde_json::from_str)
                .transpose()?
                .unwrap_or_default(),
        }))
    }

    /// Notes that the key stands for this record, which an import has just left as `mark` says.
    pub fn remember(
        self,
        writer: &Bookkeeper<'_>,
        id: Id,
        mark: Option<Mark>,
        earlier: Option<&Known>,
    ) -> Result<()> {
        let marks: Vec<&Mark> = mark
            .iter()
            .chain(earlier.into_iter().flat_map(|known| &known.marks))
            .take(2)
            .collect();
        writer.save_imported(&self.0.0, id, Some(&serde_json::to_string(&marks)?))
    }
}

/// An article that needs an id.
pub struct Applicant {
    pub key: Key,
    /// The record that it is, if it comes from this tenant's own export.
    pub own: Option<Id>,
    /// The id that it had in an export.
    pub wished: Option<Id>,
}

/// Gives articles their ids ahead of time, so that links can point to them. An export's ids are kept where they are
/// still free, and its articles then come back byte for byte.
pub fn reserve(applicants: &[Applicant], writer: &Bookkeeper<'_>) -> Result<Vec<Id>> {
    let keys: Vec<_> = applicants.iter().map(|it| it.key.0).collect();
    let mut reserved = writer.imported_among(&keys)?;
    let mut ids = Vec::new();
    for &Applicant {
        key: Key(key),
        own,
        wished,
    } in applicants
    {
        if let Some(id) = reserved.get(&key) {
            ids.push(*id);
            continue;
        }
        let id = own.unwrap_or_else(|| {
            let next = writer.draw_id();
            wished
                .filter(|wished| *wished > next && wished.0 <= HIGHEST_KEPT_ID)
                .unwrap_or(next)
        });
        writer.skip_ids_through(id);
        writer.save_imported(&key.0, id, None)?;
        reserved.insert(key, id);
        ids.push(id);
    }
    Ok(ids)
}

impl Known {
    /// An article's title and content, as the last import left them.
    pub fn imported_text(&self, cx: &Context<'_>) -> Result<Option<(String, String)>> {
        let Some((title, text)) = self.marks.first().and_then(|mark| mark.text.as_ref()) else {
            return Ok(None);
        };
        let text = cx.find_bytes(*text)?.unwrap_or_default();
        Ok(Some((
            title.clone(),
            String::from_utf8_lossy(&text).into_owned(),
        )))
    }

    /// Whether the record is as an import left it. `digest` describes it in the way that a mark does.
    pub fn is_untouched(
        &self,
        cx: &Context<'_>,
        digest: impl Fn(&Mark) -> Result<BlobId>,
    ) -> Result<bool> {
        let fits = |place: usize| {
            self.marks
                .get(place)
                .map_or(Ok(false), |mark| digest(mark).map(|now| now == mark.digest))
        };
        Ok(fits(0)? || (fits(1)? && self.was_last_undone(cx)?))
    }

    fn was_last_undone(&self, cx: &Context<'_>) -> Result<bool> {
        let Some(latest) = cx.revisions(self.id, None, 1)?.pop() else {
            return Ok(false);
        };
        Ok(cx
            .operation(latest.operation)?
            .is_some_and(|operation| operation.tool == UNDO))
    }
}

/// The id that a key from any export had.
pub fn exported_id(key: &str) -> Option<Id> {
    transfer::export::identity(key).map(|(_, id)| Id(id))
}

/// The record, present or deleted, that a key from this tenant's own export names.
pub fn own_record<T: Record>(cx: &Context<'_>, key: &str) -> Result<Option<Id>> {
    match transfer::export::identity(key).filter(|(origin, _)| *origin == super::own_origin(cx)) {
        Some((_, id)) => Ok(cx.recall::<T>(Id(id))?.map(|_| Id(id))),
        None => Ok(None),
    }
}

pub fn digest(value: &impl Serialize) -> Result<BlobId> {
    Ok(BlobId::of(&serde_json::to_vec(value)?))
}
