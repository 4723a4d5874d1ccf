//! Group commit. Links that are asked for while a transaction is under way share the next one, and
//! with it one wait for the disk. A request on its own waits for nothing.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Notify, oneshot};
use tokio::time::timeout;

use super::Created;
use super::draft::Draft;
use super::write::write;
use crate::links::LinkStore;
use crate::links::batch::BATCH_SIZE;
use crate::{Error, Result};

/// A connection that has silently died would otherwise hold up every batch after it.
const BATCH_LIMIT: Duration = Duration::from_secs(15);

const A_CROWD: usize = 8;
const LONGEST_REGROUPING: Duration = Duration::from_millis(3);

type Reply = oneshot::Sender<Result<Created>>;

#[derive(Default)]
pub(crate) struct CreateQueue {
    /// `Some` while a task is writing.
    waiting: Mutex<Option<VecDeque<(Draft, Reply)>>>,
    arrived: Notify,
}

/// Queues a draft at once. The future gives the answer when it is durable.
pub(super) fn submit(
    link_store: &Arc<LinkStore>,
    draft: Result<Draft>,
) -> impl Future<Output = Result<Created>> + use<> {
    let answer = draft.map(|draft| {
        let (reply, answer) = oneshot::channel();
        let mut queue = link_store.create_queue.waiting.lock();
        if queue.is_none() {
            tokio::spawn(write_all(link_store.clone()));
        }
        queue.get_or_insert_default().push_back((draft, reply));
        link_store.create_queue.arrived.notify_one();
        answer
    });
    async { answer?.await.map_err(|_| Error::outage())? }
}

async fn write_all(link_store: Arc<LinkStore>) {
    while let Some((drafts, replies)) = next_batch(&link_store) {
        // In a task of its own, so that even a panic fails only this batch.
        let writer = link_store.clone();
        let outcome = tokio::spawn(async move { timeout(BATCH_LIMIT, write(&writer, &drafts)).await }).await;
        let results = match outcome {
            Ok(in_time) => in_time.unwrap_or_else(|_| Err(Error::outage())),
            Err(panic) => Err(Error::internal(panic)),
        };
        let results = results.unwrap_or_else(|error| vec![Err(error); replies.len()]);
        let clients = replies.len() + waiting(&link_store);
        for (reply, result) in replies.into_iter().zip(results) {
            let _ = reply.send(result);
        }
        if clients >= A_CROWD {
            regroup(&link_store, clients.min(BATCH_SIZE)).await;
        }
    }
}

/// Busy clients come straight back. Without a moment to regroup they would split into ever smaller batches,
/// each with the whole cost of a transaction.
async fn regroup(link_store: &LinkStore, clients: usize) {
    let all_back = async {
        while waiting(link_store) < clients {
            link_store.create_queue.arrived.notified().await;
        }
    };
    let _ = timeout(LONGEST_REGROUPING, all_back).await;
}

fn waiting(link_store: &LinkStore) -> usize {
    link_store.create_queue.waiting.lock().as_ref().map_or(0, VecDeque::len)
}

fn next_batch(link_store: &LinkStore) -> Option<(Vec<Draft>, Vec<Reply>)> {
    let mut queue = link_store.create_queue.waiting.lock();
    let waiting = queue.as_mut()?;
    // A request that gave up was told that it failed.
    waiting.retain(|(_, reply)| !reply.is_closed());
    if waiting.is_empty() {
        *queue = None;
        return None;
    }
    Some(waiting.drain(..waiting.len().min(BATCH_SIZE)).unzip())
}
