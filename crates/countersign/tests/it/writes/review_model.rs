//! Random interleavings of reviewers, edits, stale steps and `secondPerson`, compared with a model that is plainly
//! right: an approval changes each article from what its page showed to what its page showed, or changes nothing.
//!
//! `TEST_SEEDS=500` runs longer. A failure prints its seed.

use std::collections::{BTreeMap, BTreeSet};

use engine::{Approval, Opened};
use fastrand::Rng;
use model::{Code, OperationId, ReviewMode, Role, Status};
use serde_json::json;

use super::*;
use crate::support::{Desk, User, operation_id};

const MOVES: usize = 160;
const DAY: u64 = 86_400;
/// The member whose role allows no change to an article.
const AGENT: usize = 3;

#[derive(Clone, Debug, PartialEq)]
struct Article {
    title: String,
    content: String,
    is_public: bool,
    revision: u64,
}

#[derive(Clone, Debug, PartialEq)]
enum Write {
    Retitle(String),
    Replace(String, String),
    Rewrite(String),
    Publish(bool),
}

#[derive(Clone)]
struct Step {
    article: usize,
    write: Write,
    /// The article as the step's writer saw it.
    seen: Article,
    has_run: Option<bool>,
}

struct Proposal {
    id: OperationId,
    author: usize,
    is_by_connection: bool,
    editors: BTreeSet<usize>,
    steps: Vec<Step>,
    status: Status,
    expires_on: u64,
}

/// A review page that somebody has open.
struct Page {
    proposal: usize,
    reader: usize,
    /// Each step that can be ticked, with its seal, its write, and the article before it.
    shown: BTreeMap<usize, (String, Write, Article)>,
}

struct Model {
    desk: Desk,
    random: Rng,
    members: Vec<User>,
    ids: Vec<Value>,
    articles: Vec<Article>,
    proposals: Vec<Proposal>,
    pages: Vec<Page>,
    second_person: bool,
    today: u64,
    words: usize,
    /// How often each outcome of an approval came up.
    outcomes: BTreeMap<&'static str, usize>,
}

impl Write {
    fn arguments(&self, id: &Value, seen: &Article) -> Value {
        match self {
            Self::Retitle(title) => json!({ "id": id, "body": { "title": title } }),
            Self::Replace(find, replace) => edit(id, find, replace),
            Self::Rewrite(content) => {
                json!({ "id": id, "baseRevision": seen.revision, "body": { "content": content } })
            }
            Self::Publish(on) => {
                json!({ "id": id, "body": { "status": if *on { "published" } else { "draft" } } })
            }
        }
    }

    fn applied_to(&self, old: &Article) -> Article {
        let mut new = old.clone();
        match self {
            Self::Retitle(title) => new.title.clone_from(title),
            Self::Replace(find, replace) => new.content = old.content.replace(find, replace),
            Self::Rewrite(content) => new.content.clone_from(content),
            Self::Publish(on) => new.is_public = *on,
        }
        new.revision += u64::from(new != *old);
        new
    }
}

impl Step {
    fn applies_to(&self, now: &Article) -> bool {
        match &self.write {
            Write::Retitle(_) => now.title == self.seen.title,
            Write::Replace(find, _) => now.content.contains(find),
            Write::Rewrite(_) => now.content == self.seen.content,
            Write::Publish(_) => true,
        }
    }
}

impl Proposal {
    fn undecided(&self) -> impl Iterator<Item = (usize, &Step)> {
        self.steps
            .iter()
            .enumerate()
            .filter(|(_, step)| step.has_run.is_none())
    }

    /// Skips the steps that are left.
    fn finish(&mut self) {
        self.steps
            .iter_mut()
            .for_each(|step| _ = step.has_run.get_or_insert(false));
        let has_run = self.steps.iter().any(|step| step.has_run == Some(true));
        self.status = if has_run {
            Status::Succeeded
        } else {
            Status::Rejected
        };
    }
}

impl Model {
    /// A word that no text has had.
    fn word(&mut self) -> String {
        self.words += 1;
        format!("w{}x", self.words)
    }

    fn invent(&mut self, article: usize) -> Step {
        let seen = self.articles[article].clone();
        let write = match self.random.u8(..6) {
            0 => Write::Retitle(self.word()),
            1 => Write::Rewrite(format!("{} {}", self.word(), self.word())),
            2 => Write::Publish(!seen.is_public),
            _ => {
                let words: Vec<_> = seen.content.split(' ').collect();
                Write::Replace(self.random.choice(words).unwrap().to_owned(), self.word())
            }
        };
        Step {
            article,
            write,
            seen,
            has_run: None,
        }
    }

    fn arguments(&self, step: &Step) -> Value {
        step.write.arguments(&self.ids[step.article], &step.seen)
    }

    fn note(&mut self, id: OperationId, author: usize, is_by_connection: bool, steps: Vec<Step>) {
        self.proposals.push(Proposal {
            id,
            author,
            is_by_connection,
            editors: BTreeSet::new(),
            steps,
            status: Status::AwaitingApproval,
            expires_on: self.today + 30,
        });
    }

    /// A person's own edit, which runs at once unless it needs a second person.
    async fn edit_in_person(&mut self, member: usize) {
        let article = self.random.usize(..self.articles.len());
        let step = self.invent(article);
        let engine = &self.desk.engine;
        let request_id = engine.new_request_id();
        let written = engine.write(
            &self.members[member].person,
            UPDATE,
            &request_id,
            self.arguments(&step),
        );
        let operation = written.await.unwrap();
        let new = step.write.applied_to(&step.seen);
        if self.second_person && (step.seen.is_public || new.is_public) {
            assert_eq!(operation.review, Some(ReviewMode::Team));
            self.note(operation.id, member, false, vec![step]);
        } else {
            self.articles[article] = new;
        }
    }

    async fn propose(&mut self, author: usize) {
        let mut articles: Vec<_> = (0..self.articles.len()).collect();
        self.random.shuffle(&mut articles);
        articles.truncate(self.random.usize(1..4));
        let steps: Vec<_> = articles.into_iter().map(|it| self.invent(it)).collect();
        let calls: Vec<_> = steps
            .iter()
            .map(|it| step(UPDATE, self.arguments(it)))
            .collect();
        let batch = json!({ "title": "Overnight", "steps": calls });
        let pending = self.members[author].ask_team("mcp_batch", batch).await;
        self.note(operation_id(&pending), author, true, steps);
    }

    async fn open(&mut self, index: usize, reader: usize) {
        let proposal = &self.proposals[index];
        let opened = self
            .desk
            .engine
            .open_proposal(&self.members[reader].person, proposal.id)
            .await;
        if reader == AGENT {
            return assert_eq!(opened.err().unwrap().code, Code::NotFound);
        }
        let Ok(Opened::Pending(open)) = opened else {
            panic!("the proposal is not pending");
        };
        assert_eq!(open.steps.len(), proposal.undecided().count());
        let stale: Vec<_> = open.stale.iter().map(|it| it.step.unwrap_or(0)).collect();
        let mut shown = BTreeMap::new();
        for ((place, step), actual) in proposal.undecided().zip(&open.steps) {
            let now = &self.articles[step.article];
            assert_eq!(stale.contains(&place), now.revision != step.seen.revision);
            assert_eq!(
                actual.obstacle.is_none(),
                step.applies_to(now),
                "{:?}",
                step.write
            );
            if actual.obstacle.is_some() {
                continue;
            }
            let new = step.write.applied_to(now);
            let change = open.review.changes().iter().find(|it| it.step == place);
            let after = change.map(|it| it.sides::<desk::knowledge::Article>().unwrap().1.unwrap());
            let after = after.map(|it| (it.is_public(), it.content, it.title));
            let content = model::BlobId::of(new.content.as_bytes());
            assert_eq!(
                after,
                (new != *now).then_some((new.is_public, content, new.title))
            );
            shown.insert(
                place,
                (actual.seal.clone(), step.write.clone(), now.clone()),
            );
        }
        self.pages.push(Page {
            proposal: index,
            reader,
            shown,
        });
    }

    async fn approve(&mut self, page: usize) {
        let keeps_rest = self.random.bool();
        let Page {
            proposal,
            reader,
            shown,
        } = &self.pages[page];
        let ticked: BTreeMap<_, _> = shown.iter().filter(|_| self.random.u8(..4) > 0).collect();
        let approval = Approval {
            seals: ticked
                .iter()
                .map(|(step, it)| (**step, it.0.clone()))
                .collect(),
            keeps_rest,
            ..Approval::default()
        };
        let proposal = &mut self.proposals[*proposal];
        let actual = self
            .desk
            .engine
            .approve_shown(&self.members[*reader].person, proposal.id, approval)
            .await;

        let is_as_shown = |(place, (_, write, before)): (&&usize, &&(String, Write, Article))| {
            let step = &proposal.steps[**place];
            step.has_run.is_none() && step.write == *write && self.articles[step.article] == *before
        };
        let is_public = |(_, write, before): &&(String, Write, Article)| {
            let after = write.applied_to(before);
            after != *before && (before.is_public || after.is_public)
        };
        let is_writer = proposal.author == *reader || proposal.editors.contains(reader);
        let has_run = |place: &&usize| proposal.steps[**place].has_run == Some(true);
        let (outcome, expected) = if proposal.status != Status::AwaitingApproval {
            ("ended", Ok(()))
        } else if ticked.is_empty() {
            ("empty", Err(Code::InvalidArguments))
        } else if keeps_rest && ticked.keys().all(has_run) {
            ("repeated", Ok(()))
        } else if !ticked.iter().all(is_as_shown) {
            ("changed", Err(Code::VersionConflict))
        } else if self.second_person && is_writer && ticked.values().any(is_public) {
            ("own", Err(Code::Forbidden))
        } else {
            for (place, (_, write, before)) in ticked {
                let step = &mut proposal.steps[*place];
                self.articles[step.article] = write.applied_to(before);
                step.has_run = Some(true);
            }
            if !keeps_rest || proposal.undecided().next().is_none() {
                proposal.finish();
            }
            ("ran", Ok(()))
        };
        let actual = actual.map(|it| it.status).map_err(|it| it.code);
        assert_eq!(actual, expected.map(|()| proposal.status), "{outcome}");
        *self.outcomes.entry(outcome).or_default() += 1;
    }

    async fn revise(&mut self, index: usize, member: usize, place: usize) {
        let id = self.proposals[index].id;
        let step = self.invent(self.proposals[index].steps[place].article);
        if step.write == self.proposals[index].steps[place].write {
            return;
        }
        let person = &self.members[member].person;
        let Ok(Opened::Pending(open)) = self.desk.engine.open_proposal(person, id).await else {
            panic!("the proposal is not pending");
        };
        let revised =
            self.desk
                .engine
                .revise(person, id, open.revision, place, self.arguments(&step));
        assert!(revised.await.unwrap().edited);
        self.proposals[index].steps[place] = step;
        self.proposals[index].editors.insert(member);
    }

    async fn discard(&mut self, index: usize, member: usize, place: usize) {
        let proposal = &mut self.proposals[index];
        let skipped = self.desk.engine.skip_steps(
            &self.members[member].person,
            proposal.id,
            [place].into(),
            "",
        );
        skipped.await.unwrap();
        proposal.steps[place].has_run = Some(false);
        if proposal.undecided().next().is_none() {
            proposal.finish();
        }
    }

    fn end_where(&mut self, status: Status, applies: impl Fn(&Proposal) -> bool) {
        let pending = self
            .proposals
            .iter_mut()
            .filter(|it| it.status == Status::AwaitingApproval);
        pending
            .filter(|it| applies(it))
            .for_each(|it| it.status = status);
    }

    async fn make_a_move(&mut self) {
        let member = self.random.usize(..AGENT);
        let pending = (0..self.proposals.len()).rev();
        let pending = pending.filter(|it| self.proposals[*it].status == Status::AwaitingApproval);
        let proposal = self.random.choice(pending.take(3).collect::<Vec<_>>());
        let step = proposal.and_then(|it| {
            let places: Vec<_> = self.proposals[it]
                .undecided()
                .map(|(place, _)| place)
                .collect();
            self.random.choice(places)
        });
        let page = self
            .random
            .choice(self.pages.len().saturating_sub(3)..self.pages.len());
        match (self.random.u8(..100), proposal.zip(step), page) {
            (0..28, Some((proposal, _)), _) => {
                let reader = self.random.usize(..=AGENT);
                self.open(proposal, reader).await;
            }
            (28..58, _, Some(page)) => self.approve(page).await,
            (58..64, Some((proposal, step)), _) => self.revise(proposal, member, step).await,
            (64..67, Some((proposal, step)), _) => self.discard(proposal, member, step).await,
            (67..80, ..) => self.edit_in_person(member).await,
            (80..84, ..) => {
                self.second_person ^= true;
                let engine = &self.desk.engine;
                let body = json!({ "body": { "secondPerson": self.second_person } });
                let request_id = engine.new_request_id();
                engine
                    .write(
                        &self.members[0].person,
                        "settings_update",
                        &request_id,
                        body,
                    )
                    .await
                    .unwrap();
            }
            (84, ..) => {
                self.members[member].revoke().await;
                self.members[member] = self.members[member].reconnect().await;
                self.end_where(Status::Cancelled, |it| {
                    it.author == member && it.is_by_connection
                });
            }
            (85, ..) if self.today < 2 * 16 => {
                self.desk.advance(16 * DAY);
                self.today += 16;
                let today = self.today;
                self.end_where(Status::Expired, |it| it.expires_on <= today);
                self.desk.engine.upkeep().await.unwrap();
            }
            _ => self.propose(member).await,
        }
    }

    async fn compare(&self) {
        for (index, (id, article)) in self.ids.iter().zip(&self.articles).enumerate() {
            let stored = self.members[AGENT].call(READ, json!({ "id": id })).await;
            let actual = json!([
                stored["title"],
                stored["content"],
                stored["status"] == "published",
                stored["revision"]
            ]);
            assert_eq!(
                actual,
                json!([
                    article.title,
                    article.content,
                    article.is_public,
                    article.revision
                ])
            );
            let pending = self.proposals.iter().rev().filter(|it| {
                it.status == Status::AwaitingApproval
                    && it.undecided().any(|(_, step)| step.article == index)
            });
            let expected: Vec<_> = pending
                .take(10)
                .map(|it| json!(it.id.to_string()))
                .collect();
            let named = stored["pending"].as_array().unwrap().iter();
            assert_eq!(
                named
                    .map(|it| it["operationId"].clone())
                    .collect::<Vec<_>>(),
                expected
            );
        }
    }
}

async fn simulate(seed: u64) -> BTreeMap<&'static str, usize> {
    println!("seed {seed}");
    let desk = Desk::new();
    let admin = desk.tenant().await;
    admin
        .write(
            "settings_update",
            json!({ "body": { "connectionDays": 365 } }),
        )
        .await;
    let mut members = vec![admin.reconnect().await];
    for role in [Role::Editor, Role::Editor, Role::Agent] {
        members.push(admin.colleague(role).await);
    }
    let mut ids = Vec::new();
    let mut articles = Vec::new();
    for is_public in [true, true, false, false] {
        let status = if is_public { "published" } else { "draft" };
        let content = "ay bee cee".to_owned();
        ids.push(
            admin
                .article(json!({ "title": "T", "content": content, "status": status }))
                .await,
        );
        articles.push(Article {
            title: "T".to_owned(),
            content,
            is_public,
            revision: 1,
        });
    }
    let mut model = Model {
        desk,
        random: Rng::with_seed(seed),
        members,
        ids,
        articles,
        proposals: Vec::new(),
        pages: Vec::new(),
        second_person: false,
        today: 0,
        words: 0,
        outcomes: BTreeMap::new(),
    };
    for _ in 0..MOVES {
        model.make_a_move().await;
        model.compare().await;
    }
    model.outcomes
}

#[tokio::test(flavor = "multi_thread")]
async fn nothing_runs_that_its_approver_was_not_shown() {
    let mut outcomes = BTreeSet::new();
    for seed in 0..std::env::var("TEST_SEEDS").map_or(4, |seeds| seeds.parse().unwrap()) {
        outcomes.extend(simulate(seed).await.into_keys());
    }
    for outcome in ["ran", "changed", "own", "ended"] {
        assert!(outcomes.contains(outcome), "no approval was {outcome}");
    }
}
