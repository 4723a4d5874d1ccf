//! What admins can do to other people's accounts.

use sea_orm::ActiveValue::Set;
use sea_orm::{
    ActiveModelTrait, ColumnTrait, ConnectionTrait, DatabaseTransaction, DbErr, EntityTrait, IntoActiveModel,
    PaginatorTrait, QueryFilter, QuerySelect, QueryTrait,
};

use super::entity::account::{self, Column, Entity};
use super::entity::token::Purpose;
use super::{EmailState, Status, second_factor, standing, tokens};
use crate::access::Permission::Administer;
use crate::audit::Note;
use crate::mail::{self, Letter};
use crate::moderation::takedowns;
use crate::policy::{Quota, QuotaEdit};
use crate::{Actor, Error, Page, Pith, Result, TableQuery, Time, workspaces};

#[derive(Clone, Debug)]
pub struct User {
    pub id: i64,
    pub email: String,
    pub email_state: EmailState,
    pub is_admin: bool,
    pub status: Status,
    pub has_second_factor: bool,
    /// Where it is set, in place of the instance's.
    pub quota: Quota,
    pub created_at: Time,
}

impl From<account::Model> for User {
    fn from(account: account::Model) -> Self {
        let account::Model { id, email, email_state, is_admin, status, created_at, .. } = account;
        let quota = Quota { total: account.total_quota, daily: account.daily_quota };
        Self {
            id,
            email,
            email_state,
            is_admin,
            status,
            has_second_factor: account.totp_secret.is_some(),
            quota,
            created_at,
        }
    }
}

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

/// What a link that an admin passes on is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Errand {
    Reset,
    Verification,
}

pub async fn list_users(
    pith: &Pith,
    actor: &Actor,
    status: Option<Status>,
    query: &TableQuery,
) -> Result<Page<User>> {
    actor.require(Administer)?;
    let select = Entity::find().apply_if(status, |select, status| select.filter(Column::Status.eq(status)));
    Ok(query
        .run(pith.store.read(), select, (Column::Id, Column::Email), |account| account.id)
        .await?
        .map(User::from))
}

pub async fn user(pith: &Pith, actor: &Actor, id: i64) -> Result<User> {
    actor.require(Administer)?;
    Ok(find(pith.store.read(), id).await?.into())
}

pub(super) async fn find(db: &impl ConnectionTrait, id: i64) -> Result<account::Model> {
    Entity::find_by_id(id).one(db).await?.ok_or(Error::NotFound)
}

pub(crate) async fn count_pending(pith: &Pith) -> Result<u64, DbErr> {
    Entity::find().filter(Column::Status.eq(Status::Pending)).count(pith.store.read()).await
}

/// `shown` is the status that the admin saw them have.
pub async fn change_user(
    pith: &Pith,
    actor: &Actor,
    id: i64,
    change: UserChange,
    shown: Option<Status>,
) -> Result<()> {
    use UserChange::*;
    actor.require(Administer)?;
    if change == RemoveSecondFactor {
        require_another(actor, id)?;
    }
    let txn = pith.store.begin().await?;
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
            workspaces::adopt(pith, &txn, actor, id).await?;
            format!("Took over the teams of {email}.")
        }
        Enable => return set_status(pith, txn, actor, account, Status::Active).await,
        Disable => return set_status(pith, txn, actor, account, Status::Disabled).await,
        Ban => return set_status(pith, txn, actor, account, Status::Banned).await,
    };
    Ok(Note::by(actor, text).commit(pith, txn).await?)
}

async fn set_admin(txn: &DatabaseTransaction, account: account::Model, is_admin: bool) -> Result<(), DbErr> {
    account::ActiveModel { is_admin: Set(is_admin), ..account.into_active_model() }
        .update(txn)
        .await
        .map(drop)
}

async fn set_status(
    pith: &Pith,
    txn: DatabaseTransaction,
    actor: &Actor,
    account: account::Model,
    status: Status,
) -> Result<()> {
    let verb = match (account.status, status) {
        (_, Status::Banned) => "Banned",
        (_, Status::Disabled) => "Disabled",
        (Status::Pending, _) => {
            mail::post(pith, &txn, Letter::Approved { email: account.email.clone() }).await?;
            "Approved"
        }
        _ => "Enabled",
    };
    // From now on it is this admin's decision, which undoing a takedown leaves alone.
    takedowns::forget_account(&txn, account.id).await?;
    let note = Note::by(actor, format!("{verb} {}.", account.email));
    standing::commit_status(pith, txn, account, status, note).await
}

/// On their own account, these would get round being asked for their password and code.
pub(super) fn require_another(actor: &Actor, id: i64) -> Result<()> {
    if actor.account_id == id { Err(Error::refused("Use your own Account page for that.")) } else { Ok(()) }
}

pub async fn set_quota(pith: &Pith, actor: &Actor, id: i64, edit: QuotaEdit) -> Result<()> {
    actor.require(Administer)?;
    let txn = pith.store.begin().await?;
    let account = find(&txn, id).await?;
    let quota = edit.over(Quota { total: account.total_quota, daily: account.daily_quota })?;
    let mut account = account.into_active_model();
    account.total_quota = Set(quota.total);
    account.daily_quota = Set(quota.daily);
    let text =
        format!("Set the quota of {} to {}.", account.update(&txn).await?.email, quota.in_words("the usual"));
    Ok(Note::by(actor, text).commit(pith, txn).await?)
}

/// A link to pass on to someone, and their address. It replaces any earlier one.
pub async fn link_for(pith: &Pith, actor: &Actor, id: i64, errand: Errand) -> Result<(String, String)> {
    actor.require(Administer)?;
    if errand == Errand::Reset {
        require_another(actor, id)?;
    }
    let (purpose, name) = match errand {
        Errand::Reset => (Purpose::Reset, "password reset"),
        Errand::Verification => (Purpose::Verification, "verification"),
    };
    let txn = pith.store.begin().await?;
    let account = find(&txn, id).await?;
    tokens::revoke(&txn, purpose, id).await?;
    let link = tokens::Draft::about(purpose, &account).issue(pith, &txn).await?.link;
    Note::by(actor, format!("Made a {name} link for {}.", account.email)).commit(pith, txn).await?;
    Ok((link, account.email))
}
