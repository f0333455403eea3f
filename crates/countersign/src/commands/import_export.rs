//! `import` and `export`.

use std::path::PathBuf;

use desk::import::{self, Counts, Import, Phase, Plan, Prepared, Request, Rules, uploads};
use engine::{Engine, counted};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use model::{Caller, Error, Id, Operation, Result};
use serde_json::{Value, json};
use tokio::task::block_in_place;

use super::{
    InTenant,
    output::{print, warn},
};
use crate::settings::Settings;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Bring in articles, tickets or a whole export, from a file, folder or zip
    Import(ImportFlags),
    /// Write the whole desk, with its articles as Markdown, into a new or empty folder
    Export {
        #[command(flatten)]
        tenant: InTenant,
        /// A new or empty folder
        dir: PathBuf,
    },
}

#[derive(clap::Args)]
pub struct ImportFlags {
    #[command(flatten)]
    tenant: InTenant,
    /// A file, a folder or a zip; with --from, the folder to fetch into
    path: PathBuf,
    /// Show the plan and the losses, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Publish whatever states no status; drafts stay drafts
    #[arg(long)]
    publish: bool,
    /// Replace articles that were edited here since their last import
    #[arg(long)]
    overwrite: bool,
    /// Print the counts and warnings as JSON
    #[arg(long)]
    json: bool,
    /// zendesk, intercom, helpscout, freshdesk, chatwoot, docusaurus, mkdocs, hugo, gitbook, starlight,
    /// vitepress, fern, mintlify, markdown, html, csv, tsv, xlsx, jsonl, mbox or countersign [default: recognised]
    #[arg(long)]
    format: Option<transfer::Format>,
    /// The language of text that states none [default: the tenant's]
    #[arg(long, value_name = "TAG")]
    locale: Option<String>,
    /// The encoding of text without a byte-order mark, such as windows-1252 [default: detected]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// The column that holds titles, by heading or number
    #[arg(long, value_name = "COLUMN")]
    title_column: Option<String>,
    /// The column that holds bodies, by heading or number
    #[arg(long, value_name = "COLUMN")]
    body_column: Option<String>,
    /// Copy remote images, from public addresses only
    #[arg(long)]
    fetch_images: bool,
    /// Names the source: the same name updates its articles, and a new one adds them [default: recognised]
    #[arg(long, value_name = "NAME")]
    source: Option<String>,
    #[command(flatten)]
    fetch: super::fetch::FetchFlags,
}

impl Command {
    pub fn only_reads(&self) -> bool {
        matches!(
            self,
            Self::Export { .. } | Self::Import(ImportFlags { dry_run: true, .. })
        )
    }

    pub async fn run(self, settings: &Settings) -> Result<()> {
        let engine = settings.engine()?;
        match self {
            Self::Import(flags) => flags.run(&engine).await,
            Self::Export { tenant, dir } => {
                let bar = progress_bar();
                let report = |done, total| show(&bar, "Exporting", done, Some(total));
                let exported =
                    desk::export::write_folder(&engine, &tenant.operator(&engine)?, &dir, report)?;
                drop(bar);
                let articles = counted(exported.articles, "article");
                let faqs = counted(exported.faqs, "FAQ");
                let tickets = counted(exported.tickets, "ticket");
                print(format_args!(
                    "Wrote {articles}, {faqs} and {tickets} into {}.",
                    dir.display()
                ))
            }
        }
    }
}

impl ImportFlags {
    async fn run(self, engine: &Engine) -> Result<()> {
        let caller = self.tenant.operator(engine)?;
        let bar = progress_bar();
        let json = self.json;
        self.fetch.run(engine, &self.path, &bar).await?;
        if !self.dry_run {
            resume(engine, &caller, &bar).await?;
        }
        let mut report = |phase| match phase {
            Phase::Reading { pages } => show(&bar, "Reading", pages, None),
            Phase::Checking { done, total } => show(&bar, "Checking", done, Some(total)),
        };
        let Prepared { upload, mut plan } =
            block_in_place(|| import::prepare(engine, &caller, self.request(engine), &mut report))?;
        let mut operation = None;
        match upload {
            Some(upload) if plan.changes_nothing() => {
                uploads::discard(engine, &caller, upload).await?
            }
            Some(upload) => {
                let finished = apply(engine, &caller, upload, &bar).await?;
                let result = finished.result.unwrap_or_default();
                plan.desk.tickets = serde_json::from_value(result["tickets"].clone())?;
                plan.counts = serde_json::from_value(result)?;
                operation = Some(finished.id.to_string());
            }
            None => {}
        }
        drop(bar);
        if json {
            return print(as_json(&plan, operation));
        }
        describe(&plan, upload.is_none())?;
        let review = |id| {
            print(format_args!(
                "Review or undo it at {}/activity/{id}",
                engine.public_url()
            ))
        };
        operation.map_or(Ok(()), review)
    }

    fn request(self, engine: &Engine) -> Request {
        let Self {
            path,
            format,
            locale,
            encoding,
            title_column,
            body_column,
            publish,
            overwrite,
            dry_run,
            ..
        } = self;
        let whole = path.canonicalize().unwrap_or_default();
        let fetch = self.fetch_images.then(|| import::image_fetcher(engine));
        Request {
            name: whole
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            path,
            options: transfer::Options {
                format,
                locale,
                encoding,
                title_column,
                body_column,
                fetch,
                ..transfer::Options::default()
            },
            rules: Rules {
                publish,
                overwrite,
                source: self.source.unwrap_or_default(),
            },
            dry_run,
        }
    }
}

/// Finishes what an interrupted run left, so that this one plans against the outcome.
async fn resume(engine: &Engine, caller: &Caller, bar: &ProgressBar) -> Result<()> {
    let installation = engine.installation();
    for number in installation
        .tenant(caller.tenant.id)
        .read(|reader| reader.running_jobs())?
    {
        let operation = finish(engine, caller, number, bar).await?;
        let Operation {
            status, summary, ..
        } = operation;
        bar.suspend(|| {
            warn(format_args!(
                "an earlier operation was still running, and has now {status}: {summary}"
            ))
        });
    }
    uploads::sweep(engine).await
}

async fn apply(
    engine: &Engine,
    caller: &Caller,
    upload: Id,
    bar: &ProgressBar,
) -> Result<Operation> {
    let started = engine
        .act::<Import>(
            caller,
            &engine.new_request_id(),
            json!({ "uploadId": upload }),
        )
        .await?;
    let finished = finish(engine, caller, started.id.number, bar).await?;
    match &finished.error {
        Some(error) => Err(Error::conflict(format!(
            "the import {} stopped part of the way: {error}",
            finished.id
        ))),
        None => Ok(finished),
    }
}

async fn finish(
    engine: &Engine,
    caller: &Caller,
    number: i64,
    bar: &ProgressBar,
) -> Result<Operation> {
    let report = |operation: &Operation| {
        let count = |name: &str| usize::try_from(operation.result.as_ref()?[name].as_u64()?).ok();
        show(bar, "Importing", count("done").unwrap_or(0), count("total"));
    };
    engine.finish(caller.tenant.id, number, report).await
}

fn as_json(plan: &Plan, operation: Option<String>) -> Value {
    let mut result = json!(plan.counts);
    result["tickets"] = json!(plan.desk.tickets);
    result["warnings"] = plan.warnings.iter().map(ToString::to_string).collect();
    if let Some(id) = operation {
        result["operationId"] = id.into();
    }
    result
}

fn describe(plan: &Plan, is_dry_run: bool) -> Result<()> {
    plan.warnings.iter().for_each(warn);
    print(format_args!("Read {}.", plan.contents()))?;
    let outcome = |Counts {
                       created,
                       updated,
                       unchanged,
                   }| match is_dry_run {
        true => {
            format!("Would create {created}, update {updated} and leave {unchanged} unchanged.")
        }
        false => format!("Created {created}, updated {updated}, left {unchanged} unchanged."),
    };
    let tickets = plan.desk.tickets;
    if tickets.total() == 0 {
        print(outcome(plan.counts))?;
    } else if plan.counts.total() > 0 {
        print(format_args!("Articles: {}", outcome(plan.counts)))?;
    }
    if plan.counts.created + plan.counts.updated > 0 {
        let categories = counted(plan.categories, "category");
        let files = counted(plan.files, "file");
        let public = counted(plan.public, "article");
        print(format_args!(
            "With them: {categories} and {files}. Visible to customers: {public}."
        ))?;
    }
    if tickets.total() > 0 {
        print(format_args!("Tickets: {}", outcome(tickets)))?;
    }
    if !plan.desk.records.is_empty() {
        print(format_args!("Also: {}.", plan.desk.listed_records()))?;
    }
    if let Some(notice) = plan.desk.gap_notice() {
        print(notice)?;
    }
    if is_dry_run {
        print("Nothing was imported.")?;
    }
    Ok(())
}

/// Drawn only on a terminal.
fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{msg:10} {wide_bar} {human_pos} {elapsed}");
    ProgressBar::no_length()
        .with_style(style.expect("a valid template"))
        .with_finish(ProgressFinish::AndClear)
}

fn show(bar: &ProgressBar, phase: &'static str, done: usize, total: Option<usize>) {
    if bar.message() != phase {
        bar.set_message(phase);
        total.map_or_else(|| bar.unset_length(), |total| bar.set_length(total as u64));
    }
    bar.set_position(done as u64);
}
