//! Reads a source, works out what importing it would do, and stores it as an upload.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    path::{Path, PathBuf},
};

use engine::{Context, Engine};
use model::{Account, Actor, Caller, Error, Id, Locale, Permission, Result};
use store::Select;
use transfer::{Limits, Loss, history::Setting};

use super::refusal;
use super::{
    DeskPlan, Outset, Plan, Rules, categories, history,
    origin::{Origin, Recognised},
    planner::Planner,
    restore,
    staging::Staging,
};
use crate::{tickets::email::Mailbox, time::time_zone};

pub struct Request {
    pub path: PathBuf,
    /// What to call it in the log.
    pub name: String,
    /// Its `locale` defaults to the tenant's.
    pub options: transfer::Options,
    pub rules: Rules,
    /// Plans without writing anything.
    pub dry_run: bool,
}

pub struct Prepared {
    /// Absent after a dry run.
    pub upload: Option<Id>,
    pub plan: Plan,
}

pub enum Phase {
    Reading { pages: usize },
    Checking { done: usize, total: usize },
}

/// Blocks until the whole source is read. If any of it is malformed, nothing is kept.
pub fn prepare(
    engine: &Engine,
    caller: &Caller,
    request: Request,
    progress: &mut dyn FnMut(Phase),
) -> Result<Prepared> {
    caller.require(Permission::ImportKnowledge)?;
    let Request {
        path,
        name,
        mut options,
        rules,
        dry_run,
    } = request;
    let locale = match &options.locale {
        Some(tag) => tag.parse()?,
        None => engine.read(caller, |cx| cx.settings())?.value.locale,
    };
    options.locale = Some(Locale::to_string(&locale));
    options.today = engine
        .now()
        .to_string()
        .split('T')
        .next()
        .map(str::to_owned);
    let limits = if matches!(caller.actor, Actor::Operator) {
        Limits::NONE
    } else {
        Limits::UPLOAD
    };
    let transfer::Desk {
        articles: mut source,
        history,
        records,
    } = read(engine, caller, &path, &options, limits, progress)?;
    if !history.is_empty() && !history::NEEDS.iter().all(|it| caller.can(*it)) {
        return Err(Error::forbidden(
            "This holds tickets or customers, which only an admin can import.",
        ));
    }
    let (planned, is_empty) =
        engine.read(caller, |cx| Ok((Outset::of(cx)?, restore::is_empty(cx)?)))?;
    let formats: BTreeSet<_> = source.formats().chain(history.formats()).collect();
    let mut notes = Vec::new();
    let categories = categories::of(&source, &mut notes)?;
    let Recognised {
        origin,
        is_inferred,
        warning,
    } = engine.read(caller, |cx| {
        Origin::recognise(cx, &mut source, &path, &name, &rules.source)
    })?;
    let notes = warning.into_iter().chain(notes).map(|message| Loss {
        file: name.clone(),
        article: None,
        message,
    });
    let warnings = notes.chain(source.losses().iter().cloned()).collect();
    let plan = Plan {
        formats: formats.into_iter().collect(),
        desk: DeskPlan {
            planned,
            ..DeskPlan::default()
        },
        rules,
        origin,
        warnings,
        is_fetched: transfer::connectors::is_fetched(&path),
        ..Plan::default()
    };
    let staging = (!dry_run)
        .then(|| Staging::open(engine, caller.tenant.id, &name))
        .transpose()?;
    let mut planner = Planner {
        engine,
        caller,
        names: plan.names(),
        is_inferred,
        locale,
        staging,
        plan,
        ids: HashMap::new(),
        unused: HashSet::new(),
        moves: HashMap::new(),
        files: HashSet::new(),
    };
    let plan_all = || {
        planner.run(&mut source, categories, progress)?;
        if !history.is_empty() {
            history::plan(&mut planner, &history, &name, progress)?;
        }
        if let Some(records) = &records {
            restore::plan(&mut planner, records, is_empty, progress)?;
        }
        planner
            .staging
            .as_mut()
            .map_or(Ok(()), |staging| staging.complete(&planner.plan))
    };
    let outcome = plan_all();
    if let (Err(_), Some(staging)) = (&outcome, &mut planner.staging) {
        staging.abandon()?;
    }
    outcome.map(|()| Prepared {
        upload: planner.staging.map(|staging| staging.id),
        plan: planner.plan,
    })
}

fn read(
    engine: &Engine,
    caller: &Caller,
    path: &Path,
    options: &transfer::Options,
    limits: Limits,
    progress: &mut dyn FnMut(Phase),
) -> Result<transfer::Desk> {
    let zone = engine.read(caller, time_zone)?;
    let team = engine.read(caller, team_addresses)?;
    let setting = Setting {
        zone,
        read_mailboxes: &|files, out| letter::read_mailboxes(files, &team, out),
    };
    let mut report = |pages| progress(Phase::Reading { pages });
    transfer::read_desk(path, options, limits, &setting, &mut report).map_err(refusal)
}

/// Mail from these is the team's, and not a customer's.
fn team_addresses(cx: &Context<'_>) -> Result<Vec<String>> {
    let members = cx
        .list(&Select::<Account>::all())?
        .into_iter()
        .map(|it| it.value.email);
    let mailboxes = Mailbox::all(cx)?.into_iter().map(|it| it.value.address);
    Ok(members.chain(mailboxes).collect())
}
