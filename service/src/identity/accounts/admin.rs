//! What admins can do to other people's accounts.

use sea_orm::ActiveValue::Set;
use sea_orm::{
    ActiveModelTrait, ColumnTrait, ConnectionTrait, DbErr, EntityTrait, IntoActiveModel, PaginatorTrait,
    QueryFilter, QueryOrder, QueryTrait,
};

use super::tokens;
use crate::access::Permission::Administer;
use crate::access::{Note, Quota};
use crate::identity::entity::account::{self, Column, Entity};
use crate::identity::entity::token::Purpose;
use crate::identity::policy::QuotaEdit;
use crate::identity::{EmailState, Status};
use crate::storage::Store;
use crate::{AccountId, Actor, Error, Page, Result, TableQuery, Time};

#[derive(Clone, Debug)]
pub struct User {
    pub id: AccountId,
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

/// What a link that an admin passes on is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkPurpose {
    Reset,
    Verification,
}

pub async fn list_users(
    store: &Store,
    actor: &Actor,
    status: Option<Status>,
    query: &TableQuery,
) -> Result<Page<User>> {
    actor.require(Administer)?;
    let select = Entity::find().apply_if(status, |select, status| select.filter(Column::Status.eq(status)));
    Ok(query
        .run(store.read(), select, (Column::Id, Column::Email), |account| account.id)
        .await?
        .map(User::from))
}

pub async fn user(store: &Store, actor: &Actor, id: AccountId) -> Result<User> {
    actor.require(Administer)?;
    Ok(find(store.read(), id).await?.into())
}

pub(crate) async fn find(db: &impl ConnectionTrait, id: AccountId) -> Result<account::Model> {
    Entity::find_by_id(id).one(db).await?.ok_or(Error::NotFound)
}

/// When the oldest account was made.
pub(crate) async fn first_joined(store: &Store) -> Result<Option<crate::Time>, DbErr> {
    let oldest = account::Entity::find().order_by_asc(account::Column::Id).one(store.read()).await?;
    Ok(oldest.map(|account| account.created_at))
}

/// Of the admins who can sign in.
pub(crate) async fn emails(store: &Store) -> Result<Vec<String>, DbErr> {
    let admins = account::Entity::find().filter(account::Column::IsAdmin.eq(true)).all(store.read()).await?;
    Ok(admins.into_iter().filter(|admin| admin.status.can_sign_in()).map(|admin| admin.email).collect())
}

pub(crate) async fn count_pending(store: &Store) -> Result<u64, DbErr> {
    Entity::find().filter(Column::Status.eq(Status::Pending)).count(store.read()).await
}

/// On their own account, these would get round being asked for their password and code.
pub(crate) fn require_another(actor: &Actor, id: AccountId) -> Result<()> {
    if actor.account_id == id { Err(Error::refused("Use your own Account page for that.")) } else { Ok(()) }
}

pub async fn set_quota(store: &Store, actor: &Actor, id: AccountId, edit: QuotaEdit) -> Result<()> {
    actor.require(Administer)?;
    let txn = store.begin().await?;
    let account = find(&txn, id).await?;
    let quota = edit.over(Quota { total: account.total_quota, daily: account.daily_quota })?;
    let mut account = account.into_active_model();
    account.total_quota = Set(quota.total);
    account.daily_quota = Set(quota.daily);
    let text =
        format!("Set the quota of {} to {}.", account.update(&txn).await?.email, quota.in_words("the usual"));
    Ok(Note::by(actor, text).commit(store, txn).await?)
}

/// A link to pass on to someone, and their address. It replaces any earlier one.
pub async fn link_for(
    store: &Store,
    actor: &Actor,
    id: AccountId,
    link_purpose: LinkPurpose,
) -> Result<(String, String)> {
    actor.require(Administer)?;
    if link_purpose == LinkPurpose::Reset {
        require_another(actor, id)?;
    }
    let (purpose, name) = match link_purpose {
        LinkPurpose::Reset => (Purpose::Reset, "password reset"),
        LinkPurpose::Verification => (Purpose::Verification, "verification"),
    };
    let txn = store.begin().await?;
    let account = find(&txn, id).await?;
    tokens::revoke(&txn, purpose, id).await?;
    let link = tokens::Draft::about(purpose, &account).issue(store, &txn).await?.link;
    Note::by(actor, format!("Made a {name} link for {}.", account.email)).commit(store, txn).await?;
    Ok((link, account.email))
}
