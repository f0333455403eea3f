//! One tenant's open index, and how it follows the journal.
//!
//! A search applies the last few changes in memory. Saving them takes longer, so searches go on meanwhile.

use std::{
    fs,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Instant,
};

use engine::Context;
use model::{Error, Result};
use parking_lot::{MappedRwLockReadGuard, Mutex, RwLock, RwLockReadGuard, RwLockWriteGuard};
use search::{Corpus, Position, Saved};
use store::Entry;

use super::{
    backlog::Backlog,
    documents::{self, Changed},
    fault,
    folders::Folders,
};

const JOURNAL_BATCH: usize = 1000;
/// A search that meets more changes than this, or more in memory, saves them itself.
const MOST_APPLIED: i64 = 200;
const MOST_UNSAVED_BYTES: usize = 16 << 20;

#[derive(Default)]
pub(super) struct Slot {
    pub library: RwLock<Option<Library>>,
    amending: Mutex<()>,
    saving: Mutex<()>,
    /// Set while the index is kept in memory, because its files could not be written.
    in_memory: AtomicBool,
    /// Set once a question has come in a language that the tenant's model cannot read.
    pub wants_bridge: AtomicBool,
    pub backlog: Backlog,
    pub bridge_backlog: Backlog,
}

pub(super) struct Library {
    pub corpus: Corpus,
    /// What the files hold. It is ahead of what they say while only other kinds of record change.
    saved: Option<Position>,
    /// What searches find. `None` until `saved` has been found in this database's journal.
    read: Option<Position>,
    /// When the index was last opened or changed.
    pub changed_at: Instant,
}

pub(super) type Current<'a> = MappedRwLockReadGuard<'a, Library>;

fn if_read(open: RwLockReadGuard<'_, Option<Library>>, last: i64) -> Option<Current<'_>> {
    RwLockReadGuard::try_map(open, |open| {
        open.as_ref().filter(|library| library.has_read(last))
    })
    .ok()
}

impl Slot {
    /// The index, if it holds the changes up to `last` and nobody is changing it.
    pub fn at_once(&self, last: i64) -> Option<Current<'_>> {
        if_read(self.library.try_read()?, last)
    }

    /// The index, with the changes up to `last`.
    pub fn caught_up(&self, cx: &Context<'_>, last: i64, folders: &Folders) -> Result<Current<'_>> {
        if let Some(library) = self.amended(cx, last)? {
            return Ok(library);
        }
        let _alone = self.saving.lock();
        if let Some(library) = self.amended(cx, last)? {
            return Ok(library);
        }
        self.save_or_rebuild(cx, cx.last_seq()?.max(last), folders)?;
        if_read(self.library.read(), last).ok_or_else(|| Error::unavailable("an index fell behind"))
    }

    /// One search applies the changes for all that wait behind it. Were each to apply its own, each would wait for the
    /// one before it to finish reading, and on a busy desk that queue never ends.
    fn amended(&self, cx: &Context<'_>, last: i64) -> Result<Option<Current<'_>>> {
        let _alone = self.amending.lock();
        if let Some(library) = if_read(self.library.read(), last) {
            return Ok(Some(library));
        }
        let mut open = self.library.write();
        if let Some(library) = open.as_mut() {
            library.amend(cx, cx.last_seq()?.max(last))?;
        }
        Ok(if_read(RwLockWriteGuard::downgrade(open), last))
    }

    /// Writes every change that `cx` can see to the index's files.
    pub fn save(&self, cx: &Context<'_>, folders: &Folders) -> Result<()> {
        let _alone = self.saving.lock();
        self.save_or_rebuild(cx, cx.last_seq()?, folders)
    }

    pub fn is_in_memory(&self) -> bool {
        self.in_memory.load(Relaxed)
    }

    /// Lets the next search try the files again.
    pub fn return_to_disk(&self) {
        let _alone = self.saving.lock();
        self.library.write().take();
        self.in_memory.store(false, Relaxed);
    }

    /// Returns whether it did. The next search then rebuilds the index.
    pub fn close_if_damaged(&self) -> bool {
        let _alone = self.saving.lock();
        let is_damaged = self
            .library
            .read()
            .as_ref()
            .is_some_and(|it| it.corpus.is_damaged());
        if is_damaged {
            self.library.write().take();
        }
        is_damaged
    }

    fn save_or_rebuild(&self, cx: &Context<'_>, last: i64, folders: &Folders) -> Result<()> {
        let folder = || folders.of(cx.tenant_id());
        let on_disk = || Corpus::open(&folder()?).map_err(fault);
        let in_memory = || Corpus::in_memory().map_err(fault);
        let attempt = |corpus: &dyn Fn() -> Result<Corpus>| {
            self.try_saving(cx, last, corpus)
                .inspect_err(|_| drop(self.library.write().take()))
        };
        if self.is_in_memory() {
            return attempt(&in_memory);
        }
        // Opening it again finds out whether its files were lost or damaged, and rebuilds them if so.
        let Err(error) = attempt(&on_disk).or_else(|_| attempt(&on_disk)) else {
            return Ok(());
        };
        // If it was the database that failed, this fails too.
        attempt(&in_memory)?;
        self.in_memory.store(true, Relaxed);
        tracing::warn!(
            cause = error.for_operator(),
            "cannot save a search index, so it is kept in memory"
        );
        // On a full disk, the database needs the room more.
        let _ = folder().map(fs::remove_dir_all);
        Ok(())
    }

    fn try_saving(
        &self,
        cx: &Context<'_>,
        last: i64,
        corpus: &dyn Fn() -> Result<Corpus>,
    ) -> Result<()> {
        let open = || {
            RwLockWriteGuard::try_map(self.library.write(), Option::as_mut)
                .map_err(|_| Error::unavailable("an index was closed while it was being saved"))
        };
        if self.library.read().is_none() {
            *self.library.write() = Some(Library::new(corpus()?));
        }
        let (saved, has_read) =
            open().map(|library| (library.saved.clone(), library.has_read(last)))?;
        if has_read && saved.as_ref().is_some_and(|saved| saved.sequence >= last) {
            return Ok(());
        }
        let target = position_at(cx, last)?;
        let changed = changes_since(cx, saved.as_ref(), last)?;
        let mut library = open()?;
        match &changed {
            Some(changed) if changed.is_empty() && library.corpus.unsaved_bytes() == 0 => {
                library.skip_to(target);
                return Ok(());
            }
            Some(_) => {}
            None => library.clear()?,
        }
        let mut update = library.corpus.update().map_err(fault)?;
        drop(library);
        match changed {
            Some(changed) => changed.apply(cx, &mut update)?,
            None => documents::put_all(cx, &mut update)?,
        }
        let saved = update.save(target).map_err(fault)?;
        open().map(|mut library| library.adopt(saved))
    }
}

impl Library {
    fn new(corpus: Corpus) -> Self {
        Self {
            saved: corpus.position().cloned(),
            read: None,
            corpus,
            changed_at: Instant::now(),
        }
    }

    fn has_read(&self, sequence: i64) -> bool {
        self.read
            .as_ref()
            .is_some_and(|read| read.sequence >= sequence)
    }

    /// Applies the changes up to `last` in memory, if they are few.
    fn amend(&mut self, cx: &Context<'_>, last: i64) -> Result<()> {
        let has_room = self.corpus.unsaved_bytes() < MOST_UNSAVED_BYTES;
        let near = self
            .read
            .as_ref()
            .filter(|read| has_room && (1..=MOST_APPLIED).contains(&(last - read.sequence)));
        if let Some(changed) = changes_since(cx, near, last)? {
            if !changed.is_empty() {
                changed.apply(cx, &mut self.corpus)?;
                self.changed_at = Instant::now();
            }
            self.read = Some(position_at(cx, last)?);
        }
        Ok(())
    }

    fn skip_to(&mut self, target: Position) {
        if !self.has_read(target.sequence) {
            self.read = Some(target.clone());
        }
        self.saved = Some(target);
    }

    fn clear(&mut self) -> Result<()> {
        (self.saved, self.read) = (None, None);
        self.corpus.clear().map_err(fault)
    }

    /// Whatever was applied in memory meanwhile is dropped, and the next search applies it again.
    fn adopt(&mut self, saved: Saved) {
        self.corpus.adopt(saved);
        self.saved = self.corpus.position().cloned();
        if self
            .saved
            .as_ref()
            .is_some_and(|saved| !self.has_read(saved.sequence))
        {
            self.changed_at = Instant::now();
        }
        self.read.clone_from(&self.saved);
    }
}

pub(super) fn position_at(cx: &Context<'_>, sequence: i64) -> Result<Position> {
    let describe =
        |Entry {
             seq,
             operation,
             at,
             change,
         }: Entry| format!("{seq} {operation} {} {}", at.0, change.id);
    let entry = cx
        .journal_after(sequence - 1, 1)?
        .pop()
        .map(describe)
        .unwrap_or_default();
    Ok(Position {
        sequence,
        witness: cx.sign("search index", entry.as_bytes()).to_string(),
    })
}

/// `None` without a position in this journal: after a restore, the same number names another entry or none.
pub(super) fn changes_since(
    cx: &Context<'_>,
    position: Option<&Position>,
    last: i64,
) -> Result<Option<Changed>> {
    let mut after = match position {
        Some(position) if position_at(cx, position.sequence)? == *position => position.sequence,
        _ => return Ok(None),
    };
    let mut changed = Changed::default();
    while after < last {
        let entries = cx.journal_after(after, JOURNAL_BATCH)?;
        entries.iter().try_for_each(|entry| changed.note(entry))?;
        after = entries.last().map_or(last, |entry| entry.seq);
    }
    Ok(Some(changed))
}
