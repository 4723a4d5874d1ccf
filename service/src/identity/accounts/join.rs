//! The ways to get an account: the set-up link, open sign-up and invitations.

use std::net::IpAddr;
use std::time::Duration;

use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::{
    ActiveModelTrait, ColumnTrait, ConnectionTrait, DatabaseTransaction, DbErr, EntityTrait, QueryFilter,
};

use super::email::{self, Email};
use super::invitations::ValidInvitation;
use super::sign_in::Proof;
use super::{tokens, verification};
use crate::access::Note;
use crate::identity::entity::account;
use crate::identity::entity::token::{self, Purpose};
use crate::identity::error::AccountError;
use crate::identity::policy::SignUp;
use crate::identity::{EmailState, Identity, Status, workspaces};
use crate::storage::{Store, Throttle, settings};
use crate::{Operator, Result, Role, WorkspaceId};

const MOST_FROM_A_NETWORK_AN_HOUR: i64 = 10;

pub(super) struct Newcomer<'a> {
    pub email: &'a Email,
    pub password_hash: Option<String>,
    pub is_email_verified: bool,
}

/// Whether the instance is still waiting for its first admin.
pub async fn needs_set_up(store: &Store) -> Result<bool> {
    Ok(!has_admin(store.read()).await?)
}

async fn has_admin(db: &impl ConnectionTrait) -> Result<bool, DbErr> {
    Ok(account::Entity::find().filter(account::Column::IsAdmin.eq(true)).one(db).await?.is_some())
}

/// The link that creates the first admin, unless there is one.
pub async fn set_up_link(store: &Store, _: Operator) -> Result<Option<String>> {
    if !needs_set_up(store).await? {
        return Ok(None);
    }
    Ok(Some(tokens::Draft::new(Purpose::SetUp, None).issue(store, store.write()).await?.link))
}

pub async fn check_set_up(store: &Store, token: &str) -> Result<()> {
    if !needs_set_up(store).await? {
        return Err(AccountError::SpentLink.into());
    }
    tokens::find(store, Purpose::SetUp, token).await?.map(drop).ok_or(AccountError::SetUpLinkNeeded.into())
}

pub async fn set_up(identity: &Identity, token: &str, email: &Email, password: &str) -> Result<Proof> {
    check_set_up(&identity.store, token).await?;
    let hash = identity.hasher.hash_new(password, &email.0).await?;
    let txn = identity.store.begin().await?;
    settings::lock(&txn).await?;
    if has_admin(&txn).await? {
        return Err(AccountError::SpentLink.into());
    }
    token::Entity::delete_many().filter(token::Column::Purpose.eq(Purpose::SetUp)).exec(&txn).await?;
    add_trusted(&identity.store, txn, email, hash, true).await
}

/// Adds someone whom the operator has named, and commits.
pub(super) async fn add_trusted(
    store: &Store,
    txn: DatabaseTransaction,
    email: &Email,
    hash: String,
    is_admin: bool,
) -> Result<Proof> {
    let account =
        create(store, &txn, email, Some(hash), Status::Active, EmailState::Unverified, is_admin).await?;
    Note::by_pith(format!("Added {}{}.", email.0, if is_admin { " as an admin" } else { "" }))
        .commit(store, txn)
        .await?;
    Ok(Proof::of(store, &account))
}

/// The address that the invitation is for, if it names one.
pub async fn check_sign_up(identity: &Identity, token: &str) -> Result<Option<String>> {
    Ok(Admission::find(identity, token, false).await?.invitation.and_then(|valid| valid.token.email))
}

/// The proof, and the workspace that they were invited to.
pub async fn sign_up(
    identity: &Identity,
    token: &str,
    email: &Email,
    password: &str,
    from: IpAddr,
) -> Result<(Proof, Option<WorkspaceId>)> {
    let admission = Admission::find(identity, token, false).await?;
    let throttle = admission.check(identity, email, from).await?;
    let hash = identity.hasher.hash_new(password, &email.0).await;
    // Finding a good password isn't what the throttle is against.
    if let (Err(_), Some(throttle)) = (&hash, throttle) {
        throttle.refund(identity.store.write()).await?;
    }
    let txn = identity.store.begin().await?;
    let account = admission
        .enter(identity, &txn, Newcomer { email, password_hash: Some(hash?), is_email_verified: false })
        .await?;
    txn.commit().await?;
    Ok((Proof::of(&identity.store, &account), admission.workspace_id()))
}

/// The right to make an account.
pub(super) struct Admission {
    invitation: Option<ValidInvitation>,
}

impl Admission {
    /// `is_welcome` is for someone who needs no invitation, whatever the policy.
    pub async fn find(identity: &Identity, token: &str, is_welcome: bool) -> Result<Self> {
        let mode = if is_welcome { SignUp::Open } else { identity.policy().sign_up };
        let invitation = match (token, ValidInvitation::find(&identity.store, token).await) {
            (_, Ok(valid)) if is_welcome || valid.admits_newcomers(identity) => Some(valid),
            (_, Err(failure)) if failure.is_failure() => return Err(failure),
            _ if mode == SignUp::Open => None,
            _ if mode == SignUp::Closed => return Err(AccountError::SignUpClosed.into()),
            ("", _) | (_, Ok(_)) => return Err(AccountError::InvitationNeeded.into()),
            (_, Err(spent)) => return Err(spent),
        };
        Ok(Self { invitation })
    }

    pub fn workspace_id(&self) -> Option<WorkspaceId> {
        self.invitation.as_ref()?.token.workspace_id
    }

    /// What keeps out strangers doesn't apply to someone whom an admin has asked in.
    pub fn is_vouched_for(&self) -> bool {
        self.invitation.as_ref().is_some_and(|valid| valid.sender.is_admin)
    }

    /// Returns the throttle that it has spent, if any.
    pub async fn check(&self, identity: &Identity, email: &Email, from: IpAddr) -> Result<Option<Throttle>> {
        if self.is_vouched_for() {
            return Ok(None);
        }
        check_email_domain(identity, email)?;
        let subject = format!("sign-up {}", domain::neighbourhood_of(from));
        let throttle = Throttle::new(subject, MOST_FROM_A_NETWORK_AN_HOUR, Duration::from_hours(1));
        throttle.spend(&identity.store).await.map(|()| Some(throttle))
    }

    pub async fn enter(
        &self,
        identity: &Identity,
        txn: &DatabaseTransaction,
        newcomer: Newcomer<'_>,
    ) -> Result<account::Model> {
        let policy = identity.policy();
        let is_stranger = !self.is_vouched_for();
        let status = if policy.needs_approval && is_stranger { Status::Pending } else { Status::Active };
        let was_mailed = self.invitation.as_ref().is_some_and(|valid| valid.token.was_mailed);
        let email_state = match newcomer.is_email_verified || was_mailed {
            true => EmailState::Verified,
            false if policy.wants_verified_email() && is_stranger => EmailState::Awaited,
            false => EmailState::Unverified,
        };
        let account =
            create(&identity.store, txn, newcomer.email, newcomer.password_hash, status, email_state, false)
                .await?;
        Note::by_account(account.id, format!("Signed up as {}.", account.email))
            .record(&identity.store, txn)
            .await?;
        if let Some(valid) = &self.invitation {
            valid.spend(&identity.store, txn, account.id, &account.email).await?;
        }
        verification::post(identity, txn, &account).await?;
        Ok(account)
    }
}

pub(super) fn check_email_domain(identity: &Identity, email: &Email) -> Result<()> {
    let policy = identity.policy();
    let refused =
        policy.refusing(email.domain()).or((!policy.allows(email.domain())).then(|| email.domain()));
    refused.map_or(Ok(()), |name| Err(AccountError::EmailDomainRefused(name.into()).into()))
}

/// Adds the account and its own workspace.
async fn create(
    store: &Store,
    txn: &DatabaseTransaction,
    email: &Email,
    password_hash: Option<String>,
    status: Status,
    email_state: EmailState,
    is_admin: bool,
) -> Result<account::Model> {
    let account = account::ActiveModel {
        id: NotSet,
        email: Set(email.0.clone()),
        email_state: Set(email_state),
        password_hash: Set(password_hash),
        totp_step: Set(0),
        is_admin: Set(is_admin),
        status: Set(status),
        workspace_id: Set(workspaces::insert(store, txn, None).await?),
        created_at: Set(store.now()),
        ..Default::default()
    };
    let account = account.insert(txn).await.map_err(email::taken_if_conflict)?;
    workspaces::insert_member(store, txn, account.workspace_id, account.id, Role::Owner).await?;
    Ok(account)
}
