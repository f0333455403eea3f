//! The folder that a fetch fills: a file for each page, the attachments, and how far it has got.

use std::collections::VecDeque;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tempfile::NamedTempFile;

use super::lists::{Part, Step};
use super::{Failure, Order, Result, Wanted};
use crate::collect::Collector;
use crate::source::Source;

// A leading dot keeps these from the readers, which would take an attached page or table for an article.
const STATE: &str = ".fetch.json";
const LOCK: &str = ".fetch.lock";
const ATTACHMENTS: &str = ".attachments";
const DRAFTS: &str = ".drafts";

#[derive(Default, Serialize, Deserialize)]
pub struct State {
    /// The help desk's address, and what it is called.
    pub root: String,
    pub name: String,
    pub wanted: Wanted,
    /// Empty once the fetch has finished.
    pub queue: VecDeque<Step>,
    pub began_at: Timestamp,
    /// The tickets that last changed before this are all in the folder.
    pub since: Option<Timestamp>,
    /// Part of a ticket is missing that a later fetch may get.
    pub has_gaps: bool,
    pub pages: u64,
    pub bytes: u64,
    pub notes: Vec<String>,
    pub notes_left_out: u64,
}

/// Whether a fetch filled this folder, so that it comes from a help desk which may still be in use.
pub fn is_fetched(path: &Path) -> bool {
    path.join(STATE).is_file()
}

pub struct Folder<'a> {
    path: &'a Path,
    most_bytes: u64,
    pub state: State,
    _lock: File,
}

/// A file that takes its name only when it is whole.
pub struct Draft(BufWriter<NamedTempFile>);

impl Draft {
    pub fn add_line(&mut self, record: &Value) -> io::Result<()> {
        serde_json::to_writer(&mut self.0, record)?;
        self.0.write_all(b"\n")
    }
}

impl<'a> Folder<'a> {
    pub fn open(order: &Order<'a>) -> Result<Self> {
        let path = order.folder;
        let mut builder = fs::DirBuilder::new();
        // It will hold customers' data.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(path)?;
        let refused = |why: &str| {
            Failure::Refused(format!(
                "{} {why}. Fetch into a new or empty folder.",
                path.display()
            ))
        };
        if !path.join(LOCK).exists() && fs::read_dir(path)?.next().is_some() {
            return Err(refused("holds other files"));
        }
        let lock = File::create(path.join(LOCK))?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => {
                Failure::Unavailable("Another fetch is using the same folder.".to_owned())
            }
            TryLockError::Error(error) => error.into(),
        })?;
        let state = match load(&path.join(STATE))? {
            Some(state) if state.root != order.access.root() => {
                return Err(refused(&format!("was fetched from {}", state.name)));
            }
            Some(state) => state,
            None => State {
                root: order.access.root().to_owned(),
                name: order.access.name(),
                ..State::default()
            },
        };
        let folder = Self {
            path,
            most_bytes: order.most_bytes,
            state,
            _lock: lock,
        };
        folder.clear(DRAFTS)?;
        Ok(folder)
    }

    /// Leaves a subfolder empty.
    pub fn clear(&self, name: &str) -> io::Result<()> {
        let path = self.path.join(name);
        if path.exists() {
            fs::remove_dir_all(&path)?;
        }
        fs::create_dir(path)
    }

    pub fn has(&self, file: &str) -> bool {
        self.path.join(file).is_file()
    }

    pub fn draft(&self) -> io::Result<Draft> {
        NamedTempFile::new_in(self.path.join(DRAFTS)).map(|file| Draft(BufWriter::new(file)))
    }

    /// Later pages sort after earlier ones, so that the later copy of a message wins.
    pub fn keep_page(&mut self, draft: Draft, part: Part, list: &str) -> Result<()> {
        self.state.pages += 1;
        let file = format!(
            "{}/{}-{:07}.jsonl",
            part.folder(),
            list.replace(' ', "-"),
            self.state.pages
        );
        self.keep(draft, &file)
    }

    pub fn keep_file(&mut self, file: &str, bytes: &[u8]) -> Result<()> {
        let mut draft = self.draft()?;
        draft.0.write_all(bytes)?;
        self.keep(draft, file)
    }

    fn keep(&mut self, draft: Draft, file: &str) -> Result<()> {
        self.state.bytes += persist(draft, self.path.join(file))?;
        if self.state.bytes > self.most_bytes {
            return Err(Failure::Refused(format!(
                "{} holds more than {} GiB. Have the operator fetch it from the command line.",
                self.state.name,
                self.most_bytes >> 30
            )));
        }
        Ok(())
    }

    pub fn save(&self) -> io::Result<()> {
        let mut draft = self.draft()?;
        serde_json::to_writer(&mut draft.0, &self.state)?;
        persist(draft, self.path.join(STATE)).map(drop)
    }
}

/// Returns the file's size.
fn persist(draft: Draft, path: PathBuf) -> io::Result<u64> {
    let file = draft
        .0
        .into_inner()
        .map_err(io::IntoInnerError::into_error)?;
    file.as_file().sync_data()?;
    path.parent().map(fs::create_dir_all).transpose()?;
    Ok(file.persist(path)?.metadata()?.len())
}

fn load(path: &Path) -> io::Result<Option<State>> {
    match fs::read(path) {
        Ok(bytes) => Ok(Some(serde_json::from_slice(&bytes)?)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

/// Where a fetch keeps the file at this address, within its folder.
pub fn copy_of(address: &str) -> String {
    let hash = blake3::hash(address.as_bytes()).to_hex();
    format!("{ATTACHMENTS}/{}/{}", &hash[..2], &hash[2..32])
}

/// Reads the articles of a fetched folder, and lists what the fetch missed. Tells whether the source is one.
pub fn read(source: &Source, out: &mut Collector) -> crate::Result<bool> {
    let text = source.text(STATE).ok().filter(|_| !source.single_file);
    let Some(state) = text.and_then(|text| serde_json::from_str::<State>(&text).ok()) else {
        return Ok(false);
    };
    if !state.queue.is_empty() {
        out.lose(
            &state.name,
            "the fetch has not finished; start it again to get the rest",
        );
    }
    for note in &state.notes {
        out.lose(&state.name, note);
        out.check_size(STATE)?;
    }
    if state.notes_left_out > 0 {
        out.lose(
            &state.name,
            format!("{} more things could not be fetched", state.notes_left_out),
        );
    }
    let articles = format!("{}/", Part::Articles.folder());
    let mut records = crate::json::Reader::default();
    for file in &source.files {
        if file.starts_with(&articles) {
            records.read(source, file, out)?;
        } else {
            // The readers of tickets have had their turn, and a macro or a person must never pass for an article.
            out.lose(file, "not imported: its records could not be recognised");
        }
    }
    records.finish(out);
    Ok(true)
}
