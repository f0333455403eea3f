//! Lets calls that arrive together share one read, as writes that wait together share one commit.
//!
//! This is no cache. A read starts only after the last of its sharers has arrived, so none gets an answer from before
//! it asked.

use std::{collections::HashMap, hash::Hash, sync::Arc};

use parking_lot::Mutex;
use tokio::sync::OnceCell;

pub(crate) struct SharedReads<K, V> {
    /// The reads that have not started, and may still be joined.
    open: Mutex<HashMap<K, Arc<OnceCell<V>>>>,
}

impl<K, V> Default for SharedReads<K, V> {
    fn default() -> Self {
        Self {
            open: Mutex::default(),
        }
    }
}

impl<K: Clone + Eq + Hash, V: Clone> SharedReads<K, V> {
    pub async fn get(&self, key: K, read: impl FnOnce() -> V) -> V {
        let answer = self.open.lock().entry(key.clone()).or_default().clone();
        let lead = async || {
            let gathering = Gathering {
                reads: self,
                key,
                answer: &answer,
            };
            // The calls that have already arrived get as far as this.
            tokio::task::yield_now().await;
            drop(gathering);
            read()
        };
        answer.get_or_init(lead).await.clone()
    }
}

/// Closes a read to newcomers when it is dropped, also if its caller has hung up.
struct Gathering<'a, K: Eq + Hash, V> {
    reads: &'a SharedReads<K, V>,
    key: K,
    answer: &'a Arc<OnceCell<V>>,
}

impl<K: Eq + Hash, V> Drop for Gathering<'_, K, V> {
    fn drop(&mut self) {
        let mut open = self.reads.open.lock();
        let is_this = |it| Arc::ptr_eq(it, self.answer);
        if open.get(&self.key).is_some_and(is_this) {
            open.remove(&self.key);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::{
        pin::pin,
        task::{Context, Poll, Waker},
    };

    use super::*;

    fn poll<T>(future: std::pin::Pin<&mut impl Future<Output = T>>) -> Poll<T> {
        future.poll(&mut Context::from_waker(Waker::noop()))
    }

    #[tokio::test]
    async fn those_who_arrive_together_share_a_read_of_their_own_key() {
        let reads = SharedReads::default();
        let answers = tokio::join!(
            biased;
            reads.get("a", || 1),
            reads.get("a", || 2),
            reads.get("b", || 3)
        );
        assert_eq!(answers, (1, 1, 3));
        assert_eq!(reads.get("a", || 4).await, 4);
    }

    #[tokio::test]
    async fn one_who_arrives_during_a_read_gets_a_later_one() {
        let reads = SharedReads::default();
        let mut late = pin!(reads.get("a", || "revoked"));
        let early = reads.get("a", || {
            assert!(poll(late.as_mut()).is_pending());
            "valid"
        });
        assert_eq!(early.await, "valid");
        assert_eq!(late.await, "revoked");
    }

    #[tokio::test]
    async fn a_caller_who_hangs_up_strands_nobody_and_leaves_nothing_behind() {
        let reads = SharedReads::default();
        let mut first = Box::pin(reads.get("a", || 1));
        let mut second = pin!(reads.get("a", || 2));
        assert!(poll(first.as_mut()).is_pending() && poll(second.as_mut()).is_pending());
        drop(first);
        assert!(reads.open.lock().is_empty());
        assert_eq!(second.await, 2);
    }
}
