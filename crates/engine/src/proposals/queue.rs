//! Finding proposals: by who may decide them, and by the records that they are about.

use std::collections::{BTreeSet, HashSet};

use model::{Code, Id, Need, Operation, OperationId, Permission, Result, ReviewMode, Status};
use serde::{Serialize, Serializer};
use store::{QueueFilter, QueueView};

use super::Proposal;
use crate::{Context, PageQuery, effect::Effect};

/// A record names this many of its pending writes, and a preview warns of as many.
const MOST_NAMED: usize = 10;

/// A pending write about a record.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Pending {
    #[serde(serialize_with = "as_text")]
    pub operation_id: OperationId,
    /// In a batch, the step about this record.
    pub step: Option<usize>,
    pub summary: String,
    pub review: Option<ReviewMode>,
    #[serde(skip)]
    pub author: Option<Id>,
}

/// An existing record that a proposal is or was about.
#[derive(Serialize)]
pub struct ProposedRecord {
    pub kind: String,
    pub id: Id,
    /// In a batch, the first step about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<usize>,
}

fn as_text<S: Serializer>(id: &OperationId, to: S) -> Result<S::Ok, S::Error> {
    to.collect_str(id)
}

/// A page of the caller's review queue, newest first.
#[derive(Default)]
pub struct ReviewQueue {
    pub view: QueueView,
    /// Part of the summary.
    pub containing: Option<String>,
    /// Only operations with a lower number.
    pub before: Option<i64>,
    pub limit: usize,
}

pub struct QueueItem {
    pub operation: Operation,
    pub comments: usize,
}

impl PageQuery for ReviewQueue {
    const NEED: Need = Need::Account;
    type Output = Vec<QueueItem>;

    fn read(self, cx: &Context<'_>) -> Result<Vec<QueueItem>> {
        let Some(mut filter) = cx.queue_filter(self.view)? else {
            return Ok(Vec::new());
        };
        filter.containing = self.containing;
        let item = |mut operation: Operation| {
            if operation.is_overdue(cx.now) {
                operation.status = Status::Expired;
            }
            let comments = operation
                .review
                .map(|_| cx.count_comments(operation.id.number));
            Ok(QueueItem {
                comments: comments.transpose()?.unwrap_or(0) as usize,
                operation,
            })
        };
        let operations = cx.review_queue(&filter, self.before, self.limit, cx.now)?;
        operations.into_iter().map(item).collect()
    }
}

impl Context<'_> {
    /// The pending writes about a record that the caller may read, newest first.
    pub fn pending(&self, record: Id) -> Result<Vec<Pending>> {
        let writes = self.pending_writes(record, self.now, MOST_NAMED)?;
        let pending = |it: store::PendingWrite| Pending {
            operation_id: it.operation,
            step: it.step,
            summary: it.summary,
            review: it.review,
            author: it.account,
        };
        Ok(writes.into_iter().map(pending).collect())
    }

    /// The first records of a proposal that still exist and are in the caller's sight. An erased proposal has none.
    pub fn proposed_records(&self, id: OperationId, limit: usize) -> Result<Vec<ProposedRecord>> {
        let proposal = match Proposal::read(self, id) {
            Err(error) if error.code == Code::NotFound => return Ok(Vec::new()),
            proposal => proposal?,
        };
        let mut seen = HashSet::new();
        let mut records = Vec::new();
        for (step, id) in proposal.baseline.topics() {
            if records.len() == limit {
                break;
            }
            if seen.insert(id)
                && self.hidden_by(id)?.is_none()
                && let Some(kind) = self.kind_of(id)?
            {
                let step = proposal.effect.is_batch.then_some(step);
                records.push(ProposedRecord { kind, id, step });
            }
        }
        Ok(records)
    }

    /// How many proposals this view of the caller's queue holds.
    pub fn count_queue(&self, view: QueueView) -> Result<i64> {
        self.queue_filter(view)?
            .map_or(Ok(0), |filter| self.count_review_queue(&filter, self.now))
    }

    fn queue_filter(&self, view: QueueView) -> Result<Option<QueueFilter>> {
        let may_see = view != QueueView::Others || self.caller.can(Permission::ManageTeam);
        let Some(account) = self.caller.account().filter(|_| may_see) else {
            return Ok(None);
        };
        Ok(Some(QueueFilter {
            account,
            permissions: self.caller.permissions(),
            second_person: view == QueueView::Waiting && self.settings()?.second_person,
            view,
            containing: None,
        }))
    }

    /// A preview's warnings of other pending writes about the records that it changes or answers.
    pub(crate) fn rival_warnings(&self, effect: &Effect) -> Result<Vec<String>> {
        let changed = effect.changes.iter().map(|change| change.id);
        let records: BTreeSet<_> = changed
            .chain(effect.threads.iter().map(|thread| thread.parent))
            .filter(|id| !effect.created.contains_key(id))
            .collect();
        if records.is_empty() || (records.len() > 1 && !self.has_pending()?) {
            return Ok(Vec::new());
        }
        let mut seen = HashSet::new();
        let mut warnings = Vec::new();
        for record in records {
            for rival in self.pending(record)? {
                let Pending {
                    operation_id,
                    summary,
                    ..
                } = rival;
                if !seen.insert((operation_id, rival.step)) {
                    continue;
                }
                warnings.push(match self.caller.connection() {
                    Some(_) => format!(
                        "Another pending write touches the same record: {summary} ({operation_id})."
                    ),
                    None => format!("Another change to this is pending: {summary}."),
                });
            }
        }
        if warnings.len() > MOST_NAMED {
            let more = warnings.split_off(MOST_NAMED).len();
            warnings.push(format!(
                "{more} more pending changes touch the same records."
            ));
        }
        Ok(warnings)
    }
}
