//! A click limit. The database decides each place, so it is exact across nodes and restarts. Visitors
//! who arrive while one transaction is under way share the next.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use parking_lot::Mutex;
use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, DbErr, EntityTrait, QueryFilter, QuerySelect};
use tokio::sync::oneshot;
use tokio::time::timeout;

use crate::Pith;
use crate::links::entity::link_total::{Column, Entity, Model};

const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Debug, Default)]
pub(super) struct Turnstile {
    /// `Some` while a task is letting visitors in.
    waiting: Mutex<Option<Vec<oneshot::Sender<bool>>>>,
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
    pub async fn admit(self: &Arc<Self>, pith: &Pith, link_id: i64) -> Option<bool> {
        if self.is_used_up.load(Relaxed) {
            return Some(false);
        }
        let (reply, answer) = pith.resolver.is_following().then(oneshot::channel)?;
        {
            let mut waiting = self.waiting.lock();
            if waiting.is_none() {
                tokio::spawn(self.clone().turn(pith.clone(), link_id));
            }
            waiting.get_or_insert_default().push(reply);
        }
        answer.await.ok()
    }

    async fn turn(self: Arc<Self>, pith: Pith, link_id: i64) {
        while let Some(visitors) = self.next_group() {
            let Ok(Ok(places)) = timeout(PATIENCE, take(&pith, link_id, visitors.len() as i64)).await else {
                continue;
            };
            self.is_used_up.fetch_or(places <= visitors.len() as i64, Relaxed);
            for (place, visitor) in (0..).zip(visitors) {
                let _ = visitor.send(place < places);
            }
        }
    }

    fn next_group(&self) -> Option<Vec<oneshot::Sender<bool>>> {
        let mut waiting = self.waiting.lock();
        let mut visitors = waiting.take()?;
        visitors.retain(|visitor| !visitor.is_closed());
        *waiting = (!visitors.is_empty()).then(Vec::new);
        waiting.is_some().then_some(visitors)
    }
}

/// Takes up to `wanted` places, and says how many there were.
async fn take(pith: &Pith, link_id: i64, wanted: i64) -> Result<i64, DbErr> {
    let txn = pith.store.begin().await?;
    let total = Entity::find_by_id(link_id).lock_exclusive().one(&txn).await?;
    let places = places_in(total.as_ref());
    if let Some(total) = total.filter(|_| places > 0) {
        let update =
            Entity::update_many().col_expr(Column::Admitted, Expr::val(total.admitted + places.min(wanted)));
        update.filter(Column::LinkId.eq(link_id)).exec(&txn).await?;
    }
    txn.commit().await?;
    Ok(places)
}

/// The limit may have been lifted a moment ago, or the link deleted for good.
fn places_in(total: Option<&Model>) -> i64 {
    total.map_or(0, |total| (total.click_limit.unwrap_or(i64::MAX) - total.admitted).max(0))
}
