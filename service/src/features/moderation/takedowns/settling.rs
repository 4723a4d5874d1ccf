//! Bringing links and accounts into line with a takedown, or with its undoing.

use std::sync::Arc;

use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QuerySelect};
use serde::{Deserialize, Serialize};

use super::{Takedown, live_bans};
use crate::access::Note;
use crate::features::moderation::entity::takedown::{Column, Entity};
use crate::features::moderation::entity::{takedown_account as bans, takedown_link as covers};
use crate::identity::Status;
use crate::identity::entity::account;
use crate::links::{self, BATCH_SIZE, LinkStore};
use crate::storage::jobs::{Job, Outcome};
use crate::{Result, TakedownId};

/// It is safe to repeat.
pub(crate) async fn settle(link_store: &LinkStore, id: TakedownId) -> Result<()> {
    let db = link_store.store.read();
    let Some(takedown) = Entity::find_by_id(id).filter(Column::IsSettled.eq(false)).one(db).await? else {
        return Ok(());
    };
    let is_undoing = takedown.undone_at.is_some();
    let ids = covers::Entity::find()
        .select_only()
        .column(covers::Column::LinkId)
        .filter(covers::Column::TakedownId.eq(id));
    let ids: Vec<_> = ids.into_tuple().all(db).await?;
    for ids in ids.chunks(BATCH_SIZE) {
        links::set_taken_down(link_store, takedown.account_id, ids, super::covered(ids), is_undoing).await?;
    }
    for ban in bans::Entity::find().filter(bans::Column::TakedownId.eq(id)).all(db).await? {
        settle_ban(link_store, &takedown, ban).await?;
    }
    let same = if is_undoing { Column::UndoneAt.is_not_null() } else { Column::UndoneAt.is_null() };
    let update = Entity::update_many().col_expr(Column::IsSettled, Expr::val(true)).filter(Column::Id.eq(id));
    update.filter(same).exec(link_store.store.write()).await?;
    Ok(())
}

async fn settle_ban(link_store: &LinkStore, takedown: &Takedown, ban: bans::Model) -> Result<()> {
    let txn = link_store.store.begin().await?;
    let Some(account) = account::Entity::find_by_id(ban.account_id).lock_exclusive().one(&txn).await? else {
        return Ok(());
    };
    let (status, verb) = match (live_bans(&txn, vec![account.id]).await?.get(&account.id), account.status) {
        (Some(_), Status::Active | Status::Pending | Status::Disabled)
            if takedown.undone_at.is_none() && !account.is_admin =>
        {
            (Status::Banned, "Banned")
        }
        (None, Status::Banned) if ban.status_before != Status::Banned => {
            (ban.status_before, "Lifted the ban on")
        }
        _ => return Ok(()),
    };
    let note = Note::by_account(takedown.account_id, format!("{verb} {}.", account.email));
    crate::features::moderation::bans::commit_status(link_store, txn, account, status, note).await
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SettleTakedown {
    pub takedown: TakedownId,
}

impl Job for SettleTakedown {
    const NAME: &str = "settle_takedown";
    const ABOUT: &str = "Applying a takedown";

    type Context = LinkStore;

    async fn run(self, link_store: &Arc<LinkStore>, _: i16) -> Result<Outcome> {
        settle(link_store, self.takedown).await?;
        Ok(Outcome::Done)
    }
}
