//! Expiring idle links, as far as every node’s clicks have been counted.

use std::sync::Arc;
use std::time::Duration;

use sea_orm::QueryOrder;
use sea_orm::entity::prelude::*;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, sleep};

use crate::redirect::Redirector;
use crate::storage::jobs::{Job, Outcome};
use crate::storage::nodes::{Column, GIVEN_UP_AFTER, REPORT_EVERY, others};
use crate::{Result, Time, links};

/// The moment before which every click has been counted. Nodes that are well are waited for, to make it now.
pub(crate) async fn counted_until(redirector: &Redirector) -> Result<Time, DbErr> {
    let now = redirector.store.now();
    let began = Instant::now();
    let others = others(&redirector.store)
        .filter(Column::SeenAt.gt(now.minus(GIVEN_UP_AFTER)))
        .order_by_asc(Column::CountedUntil);
    loop {
        let slowest =
            others.clone().one(redirector.store.read()).await?.map_or(now, |node| node.counted_until);
        let until = [slowest, redirector.journal.counted_until()].into_iter().fold(now, Ord::min);
        if until == now || began.elapsed() > REPORT_EVERY * 3 {
            return Ok(until);
        }
        sleep(REPORT_EVERY / 10).await;
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct ExpireIdle {}

impl Job for ExpireIdle {
    const NAME: &str = "expire_idle";
    const ABOUT: &str = "Expiring idle links";
    const DELETES_BY_AGE: bool = true;

    type Context = Redirector;

    async fn run(self, redirector: &Arc<Redirector>, _: i16) -> Result<Outcome> {
        let found_any = links::expire_idle(&redirector.link_store, counted_until(redirector)).await?;
        // It reads every link, so it is seldom. After an expiry it soon looks for clicks that crossed it.
        Ok(Outcome::RepeatIn(Duration::from_mins(if found_any { 1 } else { 60 })))
    }
}
