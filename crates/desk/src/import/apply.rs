//! Applies an upload: as a job, or, for an assistant, in one write whose every change can be reviewed.

use std::collections::HashMap;

use engine::{Action, Done, Job, Preparation, Progress, Tool, Tx, counted, quoted};
use model::{Error, Id, Need, Permission, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    Counts, Part, Plan, Rules,
    articles::{Incoming, Verdict},
    categories::Tree,
    desk::DeskProgress,
    identity::Names,
    uploads::Upload,
};
use crate::{files::File, knowledge::Category};

/// The most that one write, and so one approval page, takes.
const MOST_REVIEWED: usize = 2000;
const MOST_REVIEWED_BYTES: usize = 64 << 20;
/// An export's other records are read past, though only its articles are imported.
const MOST_REVIEWED_ITEMS: usize = 20_000;
const READING_A_KIB: u64 = 4;
/// A preview gives this many of the upload's warnings. Its page has the rest.
const MOST_WARNINGS: usize = 20;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Import {
    pub upload_id: Id,
    /// Publish what states no status. Default: as chosen with the upload
    pub publish: Option<bool>,
    /// Replace articles edited here since their last import. Default: as chosen with the upload
    pub overwrite: Option<bool>,
}

impl Action for Import {
    const TOOL: Tool = Tool::new(
        "knowledge_import",
        "Import articles",
        Need::Permission(Permission::ImportKnowledge),
        "Imports a file that the person uploaded: a help desk's export, a Markdown site, HTML or a spreadsheet. \
         entry_list with kind upload gives the upload page to send them to, and then the uploadId. Preview it first.",
    )
    .destructive();

    const EXAMPLE: &str = r#"{"uploadId": "$upload"}"#;

    fn needs_preparation(_: &Value) -> bool {
        true
    }

    /// An assistant's import is one write, so its parts are read and hashed first. They never change.
    fn prepare(self, preparation: &mut Preparation<'_>) -> Result<()> {
        let upload = Upload::get(preparation, self.upload_id)?;
        if preparation.caller.connection().is_none()
            || upload.started
            || !upload.plan.is_reviewable()
        {
            return Ok(());
        }
        let mut parts = Vec::new();
        while let Some(part) = preparation.upload_part(upload.id, parts.len())? {
            preparation.require_client()?;
            match serde_json::from_str(&part)? {
                Part::File(_) => return Ok(()),
                part => parts.push(part),
            }
        }
        preparation.put(ReadAhead {
            upload: upload.id,
            parts,
        });
        Ok(())
    }

    fn run(self, tx: &mut Tx<'_>) -> Result<Done> {
        let upload = Upload::get(tx, self.upload_id).map_err(|error| error.at("uploadId"))?;
        if upload.started {
            return Err(Error::conflict(
                "This upload has been imported. To import it again, upload it again.",
            ));
        }
        tx.store().start_upload(upload.id)?;
        let chosen = &upload.plan.rules;
        let total = upload.plan.counts.total();
        let rules = Rules {
            publish: self.publish.unwrap_or(chosen.publish),
            overwrite: self.overwrite.unwrap_or(chosen.overwrite),
            source: chosen.source.clone(),
        };
        upload.plan.origin.remember(tx.store())?;
        let is_assistant = tx.caller.connection().is_some();
        let desk = match is_assistant {
            true => DeskProgress::default(),
            false => upload.plan.desk.start(tx)?,
        };
        let items = if is_assistant {
            0
        } else {
            upload.plan.desk.items
        };
        let mut job = Importing {
            upload: upload.id,
            names: upload.plan.names(),
            rules,
            total: total + items,
            desk,
            counts: Counts::default(),
            newest_category: None,
        };
        if is_assistant {
            job.finish_at_once(&upload.plan, &upload.address(tx), tx)?;
        } else {
            tx.continue_as(&job)?;
        }
        let tickets = upload.plan.desk.tickets.total();
        let contents = match (total, tickets) {
            _ if is_assistant || upload.plan.desk.changes_nothing() => counted(total, "article"),
            (0, 0) => upload.plan.desk.listed_records(),
            (0, _) => counted(tickets, "ticket"),
            (_, 0) => counted(total, "article"),
            _ => format!(
                "{} and {}",
                counted(total, "article"),
                counted(tickets, "ticket")
            ),
        };
        Done::new(
            format!("Import {contents} from {}", quoted(&upload.name)),
            job.result(),
        )
    }
}

/// The parts of a write's last import. They stay in the database until the upload expires.
struct ReadAhead {
    upload: Id,
    parts: Vec<Part>,
}

impl Plan {
    fn is_reviewable(&self) -> bool {
        self.counts.total() + self.translations <= MOST_REVIEWED
            && self.bytes <= MOST_REVIEWED_BYTES
            && self.desk.items <= MOST_REVIEWED_ITEMS
    }
}

#[derive(Serialize, Deserialize)]
pub struct Importing {
    upload: Id,
    names: Names,
    rules: Rules,
    total: usize,
    counts: Counts,
    #[serde(default)]
    newest_category: Option<Id>,
    #[serde(default)]
    desk: DeskProgress,
}

impl Job for Importing {
    const NAME: &str = "import";

    fn advance(&mut self, tx: &mut Tx<'_>) -> Result<Progress> {
        Ok(if self.apply_next(tx)? {
            Progress::Running(self.result())
        } else {
            Progress::Finished(self.result())
        })
    }
}

impl Importing {
    fn finish_at_once(&mut self, plan: &Plan, page: &str, tx: &mut Tx<'_>) -> Result<()> {
        if plan.desk.is_history {
            return Err(Error::conflict(format!(
                "This upload holds tickets or customers, which only a person can import. Ask them to do so at {page}"
            )));
        }
        if !plan.desk.changes_nothing() {
            tx.warn("Only this export's articles are imported. For the rest, a person must upload and import it again.");
        }
        if !plan.is_reviewable() {
            return Err(Error::conflict(format!(
                "This upload is too large to review change by change (over {MOST_REVIEWED} articles and translations, \
                 or {} MB). Ask the person to import it at {page}",
                MOST_REVIEWED_BYTES >> 20
            )));
        }
        plan.warnings
            .iter()
            .take(MOST_WARNINGS)
            .for_each(|loss| tx.warn(engine::piece(&loss.to_string(), 400)));
        let more = (plan.warnings.len() + plan.warnings_left_out).saturating_sub(MOST_WARNINGS);
        if more > 0 {
            tx.warn(format!("{more} more warnings are listed at {page}"));
        }
        if let Some(ahead) = tx
            .prepared::<ReadAhead>()
            .filter(|it| it.upload == self.upload)
        {
            return ahead
                .parts
                .iter()
                .try_for_each(|part| self.apply(part.clone(), &[], tx));
        }
        while self.apply_next(tx)? {}
        Ok(())
    }

    /// Tells whether there was a part left.
    fn apply_next(&mut self, tx: &mut Tx<'_>) -> Result<bool> {
        let Some((part, bytes)) = tx.store().take_upload_part(self.upload)? else {
            return Ok(false);
        };
        // Unlike a part that was read ahead, this one is parsed and hashed within the write.
        tx.charge(part.len() as u64 * READING_A_KIB / 1024)?;
        self.apply(serde_json::from_str(&part)?, &bytes, tx)
            .map(|()| true)
    }

    fn apply(&mut self, part: Part, bytes: &[u8], tx: &mut Tx<'_>) -> Result<()> {
        match part {
            Part::Categories(categories) => {
                let mut tree = Tree::new(tx, &self.rules, &self.names, &mut self.newest_category)?;
                categories
                    .iter()
                    .try_for_each(|category| tree.apply(tx, category))?;
            }
            Part::StagedFile(file) => drop(file.save_staged(tx)?),
            Part::File(name) => drop(File::save(&name, bytes, tx)?),
            Part::Articles(articles) => self.apply_articles(articles, tx)?,
            Part::History(_) | Part::Records(_) if tx.caller.connection().is_some() => {}
            Part::History(items) => {
                self.desk.items += items.len();
                items
                    .into_iter()
                    .try_for_each(|item| item.apply(&mut self.desk, tx))?;
            }
            Part::Records(items) => {
                self.desk.items += items.len();
                items
                    .into_iter()
                    .try_for_each(|item| item.apply(&mut self.desk, tx))?;
            }
        }
        Ok(())
    }

    fn apply_articles(&mut self, articles: Vec<Incoming>, tx: &mut Tx<'_>) -> Result<()> {
        let ids: Vec<_> = articles.iter().map(|it| it.id).collect();
        let mut unused = tx.unused_ids(&ids)?;
        let mut categories = HashMap::new();
        for article in articles {
            let category = match categories.get(&article.category) {
                Some(id) => *id,
                None => article
                    .category
                    .known(tx)?
                    .map_or(super::categories::NEW, |known| known.id),
            };
            let decision = article.decide(tx, category, &self.rules, unused.remove(&article.id))?;
            let is_new_here = categories.insert(article.category, category).is_none();
            if is_new_here
                && decision.verdict == Verdict::Create
                && tx.find::<Category>(category)?.is_none()
            {
                return Err(Error::conflict(
                    "A category was deleted during the import. Import again to finish.",
                ));
            }
            decision.verdict.count(&mut self.counts);
            if decision.verdict.writes() {
                article.apply(tx, decision)?;
            }
        }
        Ok(())
    }

    fn result(&self) -> Value {
        let Counts {
            created,
            updated,
            unchanged,
        } = self.counts;
        json!({ "id": self.upload, "created": created, "updated": updated, "unchanged": unchanged, "tickets": self.desk.tickets, "done": self.counts.total() + self.desk.items, "total": self.total })
    }
}
