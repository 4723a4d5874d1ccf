//! Shutting people out and letting them back in, with all that follows for their links.

use std::collections::HashSet;
use std::time::Duration;

use sea_orm::ActiveValue::Set;
use sea_orm::{
    ActiveModelTrait, ColumnTrait, ConnectionTrait, DatabaseTransaction, DbErr, EntityTrait, IntoActiveModel,
    QueryFilter, QuerySelect,
};

use super::entity::account::{self, Column, Entity};
use super::entity::token::{self, Purpose};
use super::{AccountError, Status, invitations, sessions, tokens};
use crate::audit::Note;
use crate::jobs::{self, Job};
use crate::links::{self, SETTLED_AT_ONCE, Whose};
use crate::workspaces::{self, Standing};
use crate::{Pith, Result, instance, revocation};

/// By then no node still believes their keys, so no new link comes after the job.
const KEYS_HAVE_LAPSED: Duration = Duration::from_secs(2);

/// A ban stops their own workspace, and the links that they made in others.
pub(crate) async fn commit_status(
    pith: &Pith,
    txn: DatabaseTransaction,
    account: account::Model,
    status: Status,
    note: Note,
) -> Result<()> {
    let maker = Whose::Maker(account.id);
    let own = account.workspace_id;
    let is_ban_changed = (account.status == Status::Banned) != (status == Status::Banned);
    if status.can_sign_in() {
        revocation::let_back_in(&txn, account.id).await?;
    } else {
        sessions::end_all(&txn, account.id).await?;
        tokens::revoke_own(&txn, account.id).await?;
        revocation::shut_out(&txn, account.id).await?;
    }
    account::ActiveModel { status: Set(status), ..account.into_active_model() }.update(&txn).await?;
    if !is_ban_changed {
        return Ok(note.commit(pith, txn).await?);
    }
    jobs::enqueue(&txn, pith.now(), [Job::settle(maker).after(KEYS_HAVE_LAPSED)]).await?;
    let standing = if status == Status::Banned { Standing::Banned } else { Standing::Good };
    workspaces::commit_standing(pith, txn, own, standing, note).await?;
    links::settle(pith, maker, Some(SETTLED_AT_ONCE)).await
}

/// Those among them who are banned.
pub(crate) async fn banned(
    db: &impl ConnectionTrait,
    ids: impl IntoIterator<Item = i64>,
) -> Result<HashSet<i64>, DbErr> {
    let select = Entity::find().select_only().column(Column::Id).filter(Column::Status.eq(Status::Banned));
    let select = select.filter(Column::Id.is_in(HashSet::<i64>::from_iter(ids)));
    Ok(HashSet::from_iter(select.into_tuple::<i64>().all(db).await?))
}

/// Ends whatever power an account has as an admin, unless it is the last. Two admins who remove each
/// other take turns here.
pub(super) async fn step_down(txn: &DatabaseTransaction, leaving: i64) -> Result<()> {
    instance::lock(txn).await?;
    let admins = Entity::find()
        .filter(Column::IsAdmin.eq(true))
        .filter(Column::Status.eq(Status::Active))
        .all(txn)
        .await?;
    if admins.iter().all(|admin| admin.id != leaving) {
        return Ok(());
    }
    if admins.len() == 1 {
        return Err(AccountError::LastAdmin.into());
    }
    // They may hold a reset link for anyone.
    tokens::revoke_passed_on(txn).await?;
    let to_the_site = invitations::sent_by(leaving).add(token::Column::Purpose.eq(Purpose::Invitation));
    Ok(invitations::void(txn, to_the_site).await?)
}
