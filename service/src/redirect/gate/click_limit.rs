//! A click limit. The database decides each place, so it is exact across nodes and restarts. Visitors
//! who arrive while one transaction is under way share the next.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::Mutex;
use sea_orm::DbErr;
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::presses::{self, Admission};
use crate::LinkId;
use crate::links::clicks;
use crate::redirect::Redirector;
use crate::storage::Store;
use crate::tasks::catch_panic;

const LONGEST_WAIT: Duration = Duration::from_secs(5);
const A_LARGE_GROUP: usize = 256;

/// The page whose button they pressed, if any, and where they wait for the answer.
type Visitor = (Option<i64>, oneshot::Sender<Admission>);

#[derive(Debug, Default)]
pub(super) struct ClickLimit {
    /// `Some` while a task is letting visitors in.
    waiting: Mutex<Option<Vec<Visitor>>>,
    /// Only an edit can undo this, and that replaces the click limit.
    is_used_up: AtomicBool,
}

impl ClickLimit {
    /// As far as can be told without taking a place.
    pub async fn is_used_up(&self, store: &Store, link_id: LinkId) -> bool {
        if !self.is_used_up.load(Relaxed)
            && store.is_answering()
            && let Ok(Ok(places)) = timeout(LONGEST_WAIT, clicks::places_left(store.read(), link_id)).await
        {
            self.is_used_up.fetch_or(places == 0, Relaxed);
        }
        self.is_used_up.load(Relaxed)
    }

    /// Whether the visitor got a place, unless the database didn't say.
    pub async fn admit(
        self: &Arc<Self>,
        redirector: &Arc<Redirector>,
        link_id: LinkId,
        page: Option<i64>,
    ) -> Option<Admission> {
        if self.is_used_up.load(Relaxed) {
            let pages = page.filter(|_| redirector.store.is_answering());
            let recent = timeout(
                LONGEST_WAIT,
                presses::recent(redirector.store.read(), link_id, pages.as_slice(), redirector.store.now()),
            );
            return Some(if recent.await.ok()?.ok()?.is_empty() {
                Admission::UsedUp
            } else {
                Admission::Again
            });
        }
        let (reply, answer) = redirector.store.is_answering().then(oneshot::channel)?;
        {
            let mut waiting = self.waiting.lock();
            if waiting.is_none() {
                tokio::spawn(self.clone().turn(redirector.clone(), link_id));
            }
            waiting.get_or_insert_default().push((page, reply));
        }
        answer.await.ok()
    }

    async fn turn(self: Arc<Self>, redirector: Arc<Redirector>, link_id: LinkId) {
        while let Some(visitors) = self.next_group().await {
            let pages = Vec::from_iter(visitors.iter().map(|(page, _)| *page));
            let decided = timeout(LONGEST_WAIT, catch_panic(take(&redirector.store, link_id, &pages))).await;
            let Ok(Ok(Ok((admissions, places_left)))) = decided else { continue };
            self.is_used_up.fetch_or(places_left == 0, Relaxed);
            for ((_, reply), admission) in visitors.into_iter().zip(admissions) {
                let _ = reply.send(admission);
            }
        }
    }

    async fn next_group(&self) -> Option<Vec<Visitor>> {
        // Requests that have already arrived join it, and so do those that arrive meanwhile.
        let size = || self.waiting.lock().as_ref().map_or(0, Vec::len);
        loop {
            let before = size();
            tokio::task::yield_now().await;
            if size() == before || size() >= A_LARGE_GROUP {
                break;
            }
        }
        let mut waiting = self.waiting.lock();
        let mut visitors = waiting.take()?;
        visitors.retain(|(_, reply)| !reply.is_closed());
        *waiting = (!visitors.is_empty()).then(Vec::new);
        waiting.is_some().then_some(visitors)
    }
}

/// Decides for each visitor in turn, and says how many places are left.
async fn take(store: &Store, link_id: LinkId, pages: &[Option<i64>]) -> Result<(Vec<Admission>, i64), DbErr> {
    let txn = store.begin().await?;
    if pages.iter().all(Option::is_none)
        && let Some(places_left) = clicks::take_places(&txn, link_id, pages.len() as i64).await?
    {
        txn.commit().await?;
        return Ok((vec![Admission::First; pages.len()], places_left));
    }
    let places = clicks::lock_places(&txn, link_id).await?;
    let pressed = Vec::from_iter(pages.iter().flatten().copied());
    let mut let_through = presses::recent(&txn, link_id, &pressed, store.now()).await?;

    let mut taken = 0;
    let mut admissions = Vec::with_capacity(pages.len());
    for page in pages {
        admissions.push(match page {
            Some(page) if let_through.contains(page) => Admission::Again,
            _ if taken == places => Admission::UsedUp,
            _ => {
                if let Some(page) = *page {
                    let_through.insert(page);
                    presses::remember(&txn, link_id, page, store.now()).await?;
                }
                taken += 1;
                Admission::First
            }
        });
    }
    if taken > 0 {
        clicks::take_places(&txn, link_id, taken).await?;
    }
    txn.commit().await?;
    Ok((admissions, places - taken))
}
