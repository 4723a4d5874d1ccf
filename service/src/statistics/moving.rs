//! Statistics follow their links to another workspace.

use std::sync::Arc;

use sea_orm::sea_query::ExprTrait;
use sea_orm::{ColumnTrait, Condition, DbErr};
use serde::{Deserialize, Serialize};

use super::summary::{self, Column};
use super::{hand_over, upgrade};
use crate::links::clicks::{self, Home};
use crate::storage::Store;
use crate::storage::jobs::{Job, Outcome, Priority};
use crate::{LinkId, Result};

/// It is safe to repeat, and to run while the links move again.
pub(crate) async fn follow_links(store: &Store, link_ids: &[LinkId]) -> Result<(), DbErr> {
    loop {
        let txn = summary::begin(store).await?;
        // Under this lock, every later click is recorded where the links are now.
        let homes = clicks::homes(store.read(), link_ids).await?;
        let heirs = homes.iter().map(|(link, home)| (*link, Some(home.workspace_id))).collect();
        let is_astray = |(link, home): (&LinkId, &Home)| {
            Column::LinkId.eq(*link).and(Column::WorkspaceId.ne(home.workspace_id))
        };
        let astray = homes.iter().map(is_astray).fold(Condition::any(), Condition::add);
        if hand_over::some_summaries(&txn, astray, &heirs).await? {
            txn.commit().await?;
            continue;
        }
        hand_over::unfolded(&txn, &heirs).await?;
        txn.commit().await?;
        for link in homes.into_keys() {
            upgrade::move_rows(store, link).await?;
        }
        return Ok(());
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct MoveStatistics {
    pub links: Vec<LinkId>,
}

impl Job for MoveStatistics {
    const NAME: &str = "move_statistics";
    const ABOUT: &str = "Moving links’ statistics";
    const LANE: &str = "statistics";
    const PRIORITY: Priority = Priority::Normal;

    type Context = Store;

    async fn run(self, store: &Arc<Store>, _: i16) -> Result<Outcome> {
        follow_links(store, &self.links).await?;
        Ok(Outcome::Done)
    }
}
