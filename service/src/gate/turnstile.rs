//! A click limit. The database decides each place, so it is exact across nodes and restarts. Visitors
//! who arrive while one transaction is under way share the next.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::Mutex;
use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, DbErr, EntityTrait, QueryFilter, QuerySelect};
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::presses::{self, Admission};
use crate::Pith;
use crate::links::entity::link_total::{Column, Entity, Model};
use crate::supervisor::catch_panic;

const PATIENCE: Duration = Duration::from_secs(5);

/// The page whose button they pressed, if any, and where they wait for the answer.
type Visitor = (Option<i64>, oneshot::Sender<Admission>);

#[derive(Debug, Default)]
pub(super) struct Turnstile {
    /// `Some` while a task is letting visitors in.
    waiting: Mutex<Option<Vec<Visitor>>>,
    /// Only an edit can undo this, and that replaces the turnstile.
    is_used_up: AtomicBool,
}

impl Turnstile {
    /// As far as can be told without taking a place.
    pub async fn is_used_up(&self, pith: &Pith, link_id: i64) -> bool {
        if !self.is_used_up.load(Relaxed)
            && pith.resolver.is_following()
            && let Ok(Ok(total)) = timeout(PATIENCE, Entity::find_by_id(link_id).one(pith.store.read())).await
        {
            self.is_used_up.fetch_or(places_in(total.as_ref()) == 0, Relaxed);
        }
        self.is_used_up.load(Relaxed)
    }

    /// Whether the visitor got a place, unless the database didn't say.
    pub async fn admit(self: &Arc<Self>, pith: &Pith, link_id: i64, page: Option<i64>) -> Option<Admission> {
        if self.is_used_up.load(Relaxed) {
            let pages = page.filter(|_| pith.resolver.is_following());
            let recent =
                timeout(PATIENCE, presses::recent(pith.store.read(), link_id, pages.as_slice(), pith.now()));
            return Some(if recent.await.ok()?.ok()?.is_empty() {
                Admission::UsedUp
            } else {
                Admission::Again
            });
        }
        let (reply, answer) = pith.resolver.is_following().then(oneshot::channel)?;
        {
            let mut waiting = self.waiting.lock();
            if waiting.is_none() {
                tokio::spawn(self.clone().turn(pith.clone(), link_id));
            }
            waiting.get_or_insert_default().push((page, reply));
        }
        answer.await.ok()
    }

    async fn turn(self: Arc<Self>, pith: Pith, link_id: i64) {
        while let Some(visitors) = self.next_group() {
            let pages = Vec::from_iter(visitors.iter().map(|(page, _)| *page));
            let decided = timeout(PATIENCE, catch_panic(take(&pith, link_id, &pages))).await;
            let Ok(Ok(Ok((admissions, places_left)))) = decided else { continue };
            self.is_used_up.fetch_or(places_left == 0, Relaxed);
            for ((_, reply), admission) in visitors.into_iter().zip(admissions) {
                let _ = reply.send(admission);
            }
        }
    }

    fn next_group(&self) -> Option<Vec<Visitor>> {
        let mut waiting = self.waiting.lock();
        let mut visitors = waiting.take()?;
        visitors.retain(|(_, reply)| !reply.is_closed());
        *waiting = (!visitors.is_empty()).then(Vec::new);
        waiting.is_some().then_some(visitors)
    }
}

/// Decides for each visitor in turn, and says how many places are left.
async fn take(pith: &Pith, link_id: i64, pages: &[Option<i64>]) -> Result<(Vec<Admission>, i64), DbErr> {
    let txn = pith.store.begin().await?;
    let total = Entity::find_by_id(link_id).lock_exclusive().one(&txn).await?;
    let places = places_in(total.as_ref());
    let pressed = Vec::from_iter(pages.iter().flatten().copied());
    let mut let_through = presses::recent(&txn, link_id, &pressed, pith.now()).await?;

    let mut taken = 0;
    let mut admissions = Vec::with_capacity(pages.len());
    for page in pages {
        admissions.push(match page {
            Some(page) if let_through.contains(page) => Admission::Again,
            _ if taken == places => Admission::UsedUp,
            _ => {
                if let Some(page) = *page {
                    let_through.insert(page);
                    presses::remember(&txn, link_id, page, pith.now()).await?;
                }
                taken += 1;
                Admission::First
            }
        });
    }
    if let Some(total) = total.filter(|_| taken > 0) {
        let update = Entity::update_many().col_expr(Column::Admitted, Expr::val(total.admitted + taken));
        update.filter(Column::LinkId.eq(link_id)).exec(&txn).await?;
    }
    txn.commit().await?;
    Ok((admissions, places - taken))
}

/// The limit may have been lifted a moment ago, or the link deleted for good.
fn places_in(total: Option<&Model>) -> i64 {
    total.map_or(0, |total| (total.click_limit.unwrap_or(i64::MAX) - total.admitted).max(0))
}
