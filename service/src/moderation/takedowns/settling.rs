//! Bringing links and accounts into line with a takedown, or with its undoing.

use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QuerySelect};

use super::{Column, Entity, Takedown, bans, covers, live_bans};
use crate::accounts::entity::account;
use crate::accounts::{Status, standing};
use crate::audit::Note;
use crate::links::{self, BATCH_SIZE, LinkId};
use crate::{Pith, Result};

/// It is safe to repeat.
pub(crate) async fn settle(pith: &Pith, id: i64) -> Result<()> {
    let db = pith.store.read();
    let Some(takedown) = Entity::find_by_id(id).filter(Column::IsSettled.eq(false)).one(db).await? else {
        return Ok(());
    };
    let is_undoing = takedown.undone_at.is_some();
    let ids = covers::Entity::find()
        .select_only()
        .column(covers::Column::LinkId)
        .filter(covers::Column::TakedownId.eq(id));
    let ids: Vec<_> = ids.into_tuple().all(db).await?.into_iter().map(LinkId).collect();
    for ids in ids.chunks(BATCH_SIZE) {
        links::set_taken_down(pith, takedown.account_id, ids, is_undoing).await?;
    }
    for ban in bans::Entity::find().filter(bans::Column::TakedownId.eq(id)).all(db).await? {
        settle_ban(pith, &takedown, ban).await?;
    }
    let same = if is_undoing { Column::UndoneAt.is_not_null() } else { Column::UndoneAt.is_null() };
    let update = Entity::update_many().col_expr(Column::IsSettled, Expr::val(true)).filter(Column::Id.eq(id));
    update.filter(same).exec(pith.store.write()).await?;
    Ok(())
}

async fn settle_ban(pith: &Pith, takedown: &Takedown, ban: bans::Model) -> Result<()> {
    let txn = pith.store.begin().await?;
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
    standing::commit_status(pith, txn, account, status, note).await
}
