//! Moves knowledge bases in and out, knowing nothing of the database.
//!
//! [`read`] checks a whole file, folder or zip and converts it into a temporary file, so a malformed input fails
//! before anything is imported and memory holds only an index. The resulting [`Import`] hands out one article at a
//! time. [`export::Writer`] writes the folder that [`read`] restores byte for byte.

mod anchors;
mod archive;
mod assets;
mod collect;
pub mod connectors;
mod details;
mod encoding;
mod error;
pub mod export;
mod extras;
mod groups;
mod hidden;
pub mod history;
mod html;
mod import;
mod json;
pub mod keys;
mod limits;
mod links;
mod locale;
mod markdown;
mod model;
mod options;
mod page;
mod position;
mod site;
mod source;
mod sparse_tables;
mod syntax;
mod table;
mod tickets;

pub use assets::safe_name;
pub use details::Details;
pub use error::{Error, Result};
pub use html::convert as html_to_markdown;
pub use html::parse::within_limits as parse_html;
pub use import::Import;
pub use limits::Limits;
pub use links::{address_path, in_any_portal, is_contact_form, is_overview};
pub use model::{Article, Asset, Category, Content, Loss, Status, Version};
pub use options::{Fetch, Format, Options};
pub use sparse_tables::has_affordable_tables;
pub use syntax::escape as escape_markdown;

use std::path::Path;

use collect::Collector;
use source::{FileKind, Source};

/// The longest title, in characters. A longer one is cut.
pub const MAX_TITLE_CHARS: usize = 300;
/// The largest article, in bytes of Markdown. A larger one is left out.
pub const MAX_CONTENT_BYTES: usize = 1 << 20;
/// The largest image or attachment, in bytes. A larger one is left out.
pub const MAX_FILE_BYTES: u64 = 10 << 20;

/// Reads everything at `path`, calling `progress` with the number of pages read so far.
pub fn read(
    path: &Path,
    options: &Options,
    limits: Limits,
    progress: &mut dyn FnMut(usize),
) -> Result<Import> {
    let source = Source::open(path, options)?;
    require_articles(read_articles(&source, options, limits, progress)?, path)
}

/// All that a source holds.
pub struct Desk {
    pub articles: Import,
    pub history: history::History,
    /// An export's other records.
    pub records: Option<export::Records>,
}

/// Like [`read`], with tickets and an export's records. `progress` is first told the number of tickets.
pub fn read_desk(
    path: &Path,
    options: &Options,
    limits: Limits,
    setting: &history::Setting<'_>,
    progress: &mut dyn FnMut(usize),
) -> Result<Desk> {
    let mut source = Source::open(path, options)?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let history = history::read(&mut source, &name, options, limits, setting, progress)?;
    let mut articles = read_articles(&source, options, limits, progress)?;
    if history.is_empty() {
        if let ([loss, ..], true) = (history.losses().0, articles.is_empty()) {
            return Err(Error::file(&loss.file, &loss.message));
        }
        articles = require_articles(articles, path)?;
    }
    let records = match export::is_export(&source, options) {
        true => export::Records::of(source)?,
        false => None,
    };
    Ok(Desk {
        articles,
        history,
        records,
    })
}

fn read_articles(
    source: &Source,
    options: &Options,
    limits: Limits,
    progress: &mut dyn FnMut(usize),
) -> Result<Import> {
    let mut out = Collector::new(source, options, limits, progress)?;
    if export::is_export(source, options) {
        export::read(source, &mut out)?;
    } else {
        read_foreign(source, options, &mut out)?;
    }
    note_encodings(source, &mut out);
    Import::new(out)
}

fn require_articles(import: Import, path: &Path) -> Result<Import> {
    if import.is_empty() && !import.formats().any(|format| format == Format::Countersign) {
        let is_tickets = |loss: &&Loss| loss.message.contains(tickets::REFUSAL);
        if let Some(loss) = import.losses().iter().find(is_tickets) {
            return Err(Error::file(&loss.file, &loss.message));
        }
        let why = import
            .losses()
            .first()
            .map(|loss| format!(" ({loss})"))
            .unwrap_or_default();
        let advice = if import.formats().next().is_none() {
            "; --format names the format"
        } else {
            ""
        };
        let name = path.file_name().unwrap_or_default().display();
        return Err(Error::file(name, format!("no articles found{why}{advice}")));
    }
    Ok(import)
}

/// A detector can be wrong, so the plan says what it chose.
fn note_encodings(source: &Source, out: &mut Collector) {
    for (encoding, files) in source.detected.take() {
        let more = match files.len() {
            1 => String::new(),
            count => format!(" ({count} files, of which this is the first)"),
        };
        let message = format!(
            "it is not UTF-8, and was read as {encoding}{more}; if letters look wrong, name its encoding and import again"
        );
        out.lose(files.first().map_or("", String::as_str), message);
    }
}

fn read_foreign(source: &Source, options: &Options, out: &mut Collector) -> Result<()> {
    if connectors::read(source, out)? {
        return Ok(());
    }
    let files_of = |kind| {
        source
            .files
            .iter()
            .filter(move |file| source.kind(file, options.format) == kind)
    };
    let pages: Vec<&str> = files_of(Some(FileKind::Page)).map(String::as_str).collect();
    // Data files inside a generated site are its settings and downloads.
    let is_site = site::read(source, &pages, out)?;
    let is_content = |file: &&String| !is_site || source.picked.contains(file);
    // So are those that a page links to.
    let unlinked = |kind, out: &Collector| {
        Vec::from_iter(
            files_of(kind)
                .filter(is_content)
                .filter(|file| !out.assets.is_used(file)),
        )
    };
    // Among many pages, a data file that cannot be read is an odd one out and not what was meant to come in.
    let data = files_of(Some(FileKind::Json)).chain(files_of(Some(FileKind::Table)));
    let is_mostly_pages = !is_site && pages.len() > data.count();
    let mut records = json::Reader::default();
    for file in unlinked(Some(FileKind::Json), out) {
        match records.read(source, file, out) {
            Err(error) if is_mostly_pages => out.pass_over(error)?,
            other => other?,
        }
    }
    records.finish(out);
    for file in unlinked(Some(FileKind::Table), out) {
        match table::read(source, file, out) {
            Err(error @ Error::NoColumns { .. }) if !pages.is_empty() => {
                out.lose(file, error.cause())
            }
            Err(error) if is_mostly_pages => out.pass_over(error)?,
            other => other?,
        }
    }
    for file in unlinked(None, out) {
        out.lose(
            file,
            format!(
                "not imported: {}",
                source::advice(file).unwrap_or("no article uses it")
            ),
        );
    }
    Ok(())
}
