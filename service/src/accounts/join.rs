//! The ways to get an account: the set-up link, open sign-up and invitations.

use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::{
    ActiveModelTrait, ColumnTrait, ConnectionTrait, DatabaseTransaction, DbErr, EntityTrait, QueryFilter,
};
use serde::{Deserialize, Serialize};

use super::entity::token::Purpose;
use super::entity::{account, token, workspace};
use super::{AccountError, Email, Proof, Status, email, tokens};
use crate::instance::{self, Setting};
use crate::{Operator, Pith, Result};

/// Who may make an account for themselves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SignUp {
    Open,
    Invitation,
    #[default]
    Closed,
}

impl Setting for SignUp {
    const NAME: &str = "sign_up";
}

pub async fn sign_up_mode(pith: &Pith) -> Result<SignUp> {
    Ok(instance::get(pith.store.read()).await?.unwrap_or_default())
}

/// Whether the instance is still waiting for its first admin.
pub async fn needs_set_up(pith: &Pith) -> Result<bool> {
    Ok(!has_admin(pith.store.read()).await?)
}

async fn has_admin(db: &impl ConnectionTrait) -> Result<bool, DbErr> {
    Ok(account::Entity::find().filter(account::Column::IsAdmin.eq(true)).one(db).await?.is_some())
}

/// The link that creates the first admin, unless there is one.
pub async fn set_up_link(pith: &Pith, _: Operator) -> Result<Option<String>> {
    if !needs_set_up(pith).await? {
        return Ok(None);
    }
    Ok(Some(tokens::issue(pith, pith.store.write(), Purpose::SetUp, None).await?))
}

pub async fn check_set_up(pith: &Pith, token: &str) -> Result<()> {
    if !needs_set_up(pith).await? {
        return Err(AccountError::SpentLink.into());
    }
    tokens::find(pith, Purpose::SetUp, token).await?.map(drop).ok_or(AccountError::SetUpLinkNeeded.into())
}

pub async fn set_up(pith: &Pith, token: &str, email: &Email, password: &str) -> Result<Proof> {
    check_set_up(pith, token).await?;
    let hash = pith.hasher.hash_new(password, &email.0).await?;
    let txn = pith.store.begin().await?;
    instance::lock(&txn).await?;
    if has_admin(&txn).await? {
        return Err(AccountError::SpentLink.into());
    }
    token::Entity::delete_many().filter(token::Column::Purpose.eq(Purpose::SetUp)).exec(&txn).await?;
    create(pith, txn, email, hash, true).await
}

pub async fn check_sign_up(pith: &Pith, token: &str) -> Result<()> {
    admit(pith, token).await.map(drop)
}

/// Checks that sign-up is allowed, and finds the invitation if it takes one.
async fn admit(pith: &Pith, token: &str) -> Result<Option<token::Model>> {
    match sign_up_mode(pith).await? {
        SignUp::Open => Ok(None),
        SignUp::Closed => Err(AccountError::SignUpClosed.into()),
        SignUp::Invitation if token.is_empty() => Err(AccountError::InvitationNeeded.into()),
        SignUp::Invitation => tokens::find(pith, Purpose::Invitation, token)
            .await?
            .map(Some)
            .ok_or(AccountError::SpentLink.into()),
    }
}

pub async fn sign_up(pith: &Pith, token: &str, email: &Email, password: &str) -> Result<Proof> {
    let invitation = admit(pith, token).await?;
    let hash = pith.hasher.hash_new(password, &email.0).await?;
    let txn = pith.store.begin().await?;
    if let Some(invitation) = invitation
        && !tokens::spend(&txn, &invitation).await?
    {
        return Err(AccountError::SpentLink.into());
    }
    create(pith, txn, email, hash, false).await
}

/// Adds the account and its workspace, and commits.
pub(super) async fn create(
    pith: &Pith,
    txn: DatabaseTransaction,
    email: &Email,
    password_hash: String,
    is_admin: bool,
) -> Result<Proof> {
    let created_at = Set(pith.now());
    let workspace = workspace::ActiveModel {
        id: NotSet,
        standing: Set(workspace::Standing::Good),
        created_at: created_at.clone(),
    };
    let account = account::ActiveModel {
        id: NotSet,
        email: Set(email.0.clone()),
        password_hash: Set(password_hash),
        is_admin: Set(is_admin),
        status: Set(Status::Active),
        workspace_id: Set(workspace.insert(&txn).await?.id),
        created_at,
    };
    let account = account.insert(&txn).await.map_err(email::taken_if_conflict)?;
    txn.commit().await?;
    Ok(Proof::of(&account))
}
