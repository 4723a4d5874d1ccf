//! Giving and taking users’ rights, shutting them out and letting them back in.

use sea_orm::ActiveValue::Set;
use sea_orm::{ActiveModelTrait, DatabaseTransaction, DbErr, EntityTrait, IntoActiveModel, QuerySelect};

use super::{bans, takedowns};
use crate::access::Note;
use crate::access::Permission::Administer;
use crate::identity::accounts::admin::require_another;
use crate::identity::accounts::{self, Letter, second_factor, standing};
use crate::identity::entity::account::{self, Entity};
use crate::identity::{Status, teams};
use crate::links::LinkStore;
use crate::{AccountId, Actor, Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum UserChange {
    Promote,
    Demote,
    /// Approves them, or undoes disabling or a ban.
    Enable,
    Disable,
    Ban,
    RemoveSecondFactor,
    /// Makes the admin an owner of the teams that this user, who is shut out, has left with none.
    TakeOverTeams,
}

/// `shown` is the status that the admin saw them have.
pub async fn change_user(
    link_store: &LinkStore,
    actor: &Actor,
    id: AccountId,
    change: UserChange,
    shown: Option<Status>,
) -> Result<()> {
    use UserChange::*;
    actor.require(Administer)?;
    if change == RemoveSecondFactor {
        require_another(actor, id)?;
    }
    let txn = link_store.store.begin().await?;
    if matches!(change, Demote | Disable | Ban) {
        standing::step_down(&txn, id).await?;
    }
    let account = Entity::find_by_id(id).lock_exclusive().one(&txn).await?.ok_or(Error::NotFound)?;
    let email = account.email.clone();
    let is_stale = shown.is_some_and(|shown| shown != account.status);
    match (change, account.status) {
        (Disable, Status::Banned) => return Err(Error::refused(format!("{email} is banned, and stays so."))),
        (Enable, Status::Disabled | Status::Banned) | (Disable, Status::Active) if is_stale => {
            let status = format!("{:?}", account.status).to_lowercase();
            return Err(Error::refused(format!("{email} has become {status} meanwhile, and stays so.")));
        }
        _ => {}
    }
    let text = match change {
        Promote => {
            set_admin(&txn, account, true).await?;
            format!("Made {email} an admin.")
        }
        Demote => {
            set_admin(&txn, account, false).await?;
            format!("Took admin rights from {email}.")
        }
        RemoveSecondFactor => {
            second_factor::remove(&txn, id).await?;
            format!("Turned off two-step sign-in for {email}.")
        }
        TakeOverTeams => {
            teams::adopt(&link_store.store, &txn, actor, id).await?;
            format!("Took over the teams of {email}.")
        }
        Enable => return set_status(link_store, txn, actor, account, Status::Active).await,
        Disable => return set_status(link_store, txn, actor, account, Status::Disabled).await,
        Ban => return set_status(link_store, txn, actor, account, Status::Banned).await,
    };
    Ok(Note::by(actor, text).commit(&link_store.store, txn).await?)
}

async fn set_admin(txn: &DatabaseTransaction, account: account::Model, is_admin: bool) -> Result<(), DbErr> {
    account::ActiveModel { is_admin: Set(is_admin), ..account.into_active_model() }
        .update(txn)
        .await
        .map(drop)
}

async fn set_status(
    link_store: &LinkStore,
    txn: DatabaseTransaction,
    actor: &Actor,
    account: account::Model,
    status: Status,
) -> Result<()> {
    let verb = match (account.status, status) {
        (_, Status::Banned) => "Banned",
        (_, Status::Disabled) => "Disabled",
        (Status::Pending, _) => {
            accounts::post(&link_store.identity, &txn, Letter::Approved { email: account.email.clone() })
                .await?;
            "Approved"
        }
        _ => "Enabled",
    };
    // From now on it is this admin's decision, which undoing a takedown leaves alone.
    takedowns::forget_account(&txn, account.id).await?;
    let note = Note::by(actor, format!("{verb} {}.", account.email));
    bans::commit_status(link_store, txn, account, status, note).await
}
