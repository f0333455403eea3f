//! Decides how long a search waits for vectors that are still being made.

use std::time::Instant;

use parking_lot::Mutex;

/// More documents than this take longer to embed than any search waits.
pub(super) const FEW: usize = 50;

/// Since when many documents have been waiting.
#[derive(Default)]
pub(super) struct Backlog(Mutex<Option<Instant>>);

impl Backlog {
    /// The moment from which a search's patience counts. That is `usually`, but a long backlog is waited for only
    /// at its start: otherwise every search would be slow for as long as it lasts.
    pub fn patience_from(&self, usually: Instant, waiting: usize) -> Instant {
        let mut since = self.0.lock();
        if waiting <= FEW {
            *since = None;
            return usually;
        }
        usually.min(*since.get_or_insert(usually))
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_long_backlog_is_waited_for_once_and_a_few_changes_each_time() {
        let start = Instant::now();
        let at = |seconds| start + Duration::from_secs(seconds);
        let backlog = Backlog::default();
        let asked = [(1, 900), (2, 800), (3, 2), (4, 2), (5, 700), (6, 600)];
        let counted_from = asked.map(|(time, waiting)| backlog.patience_from(at(time), waiting));
        assert_eq!(counted_from, [1, 1, 3, 4, 5, 5].map(at));
    }
}
