//! The ways to get an account: the set-up link, open sign-up and invitations.

use std::net::IpAddr;
use std::time::Duration;

use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::{
    ActiveModelTrait, ColumnTrait, ConnectionTrait, DatabaseTransaction, DbErr, EntityTrait, QueryFilter,
};

use super::entity::token::Purpose;
use super::entity::{account, token};
use super::invitations::ValidInvitation;
use super::{AccountError, Email, EmailState, Proof, Status, Throttle, email, tokens, verification};
use crate::audit::Note;
use crate::policy::SignUp;
use crate::{Operator, Pith, Result, instance, workspaces};

const MOST_FROM_A_NETWORK_AN_HOUR: i64 = 10;

pub(super) struct Newcomer<'a> {
    pub email: &'a Email,
    pub password_hash: Option<String>,
    pub is_email_verified: bool,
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
    Ok(Some(tokens::Draft::new(Purpose::SetUp, None).issue(pith, pith.store.write()).await?.link))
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
    add_trusted(pith, txn, email, hash, true).await
}

/// Adds someone whom the operator has named, and commits.
pub(super) async fn add_trusted(
    pith: &Pith,
    txn: DatabaseTransaction,
    email: &Email,
    hash: String,
    is_admin: bool,
) -> Result<Proof> {
    let account =
        create(pith, &txn, email, Some(hash), Status::Active, EmailState::Unverified, is_admin).await?;
    Note::by_pith(format!("Added {}{}.", email.0, if is_admin { " as an admin" } else { "" }))
        .commit(pith, txn)
        .await?;
    Ok(Proof::of(pith, &account))
}

/// The address that the invitation is for, if it names one.
pub async fn check_sign_up(pith: &Pith, token: &str) -> Result<Option<String>> {
    Ok(Admission::find(pith, token, false).await?.invitation.and_then(|valid| valid.token.email))
}

/// The proof, and the workspace that they were invited to.
pub async fn sign_up(
    pith: &Pith,
    token: &str,
    email: &Email,
    password: &str,
    from: IpAddr,
) -> Result<(Proof, Option<i64>)> {
    let admission = Admission::find(pith, token, false).await?;
    let throttle = admission.check(pith, email, from).await?;
    let hash = pith.hasher.hash_new(password, &email.0).await;
    // Finding a good password isn't what the throttle is against.
    if let (Err(_), Some(throttle)) = (&hash, throttle) {
        throttle.refund(pith.store.write()).await?;
    }
    let txn = pith.store.begin().await?;
    let account = admission
        .enter(pith, &txn, Newcomer { email, password_hash: Some(hash?), is_email_verified: false })
        .await?;
    txn.commit().await?;
    Ok((Proof::of(pith, &account), admission.workspace_id()))
}

/// The right to make an account.
pub(super) struct Admission {
    invitation: Option<ValidInvitation>,
}

impl Admission {
    /// `is_welcome` is for someone who needs no invitation, whatever the policy.
    pub async fn find(pith: &Pith, token: &str, is_welcome: bool) -> Result<Self> {
        let mode = if is_welcome { SignUp::Open } else { pith.policy.load().sign_up };
        let invitation = match (token, ValidInvitation::find(pith, token).await) {
            (_, Ok(valid)) if is_welcome || valid.admits_newcomers(pith) => Some(valid),
            (_, Err(failure)) if failure.is_failure() => return Err(failure),
            _ if mode == SignUp::Open => None,
            _ if mode == SignUp::Closed => return Err(AccountError::SignUpClosed.into()),
            ("", _) | (_, Ok(_)) => return Err(AccountError::InvitationNeeded.into()),
            (_, Err(spent)) => return Err(spent),
        };
        Ok(Self { invitation })
    }

    pub fn workspace_id(&self) -> Option<i64> {
        self.invitation.as_ref()?.token.workspace_id
    }

    /// What keeps out strangers doesn't apply to someone whom an admin has asked in.
    fn is_vouched_for(&self) -> bool {
        self.invitation.as_ref().is_some_and(|valid| valid.sender.is_admin)
    }

    /// Returns the throttle that it has spent, if any.
    pub async fn check(&self, pith: &Pith, email: &Email, from: IpAddr) -> Result<Option<Throttle>> {
        if self.is_vouched_for() {
            return Ok(None);
        }
        check_email_domain(pith, email)?;
        let subject = format!("sign-up {}", domain::neighbourhood_of(from));
        let throttle = Throttle::new(subject, MOST_FROM_A_NETWORK_AN_HOUR, Duration::from_hours(1));
        throttle.spend(pith).await.map(|()| Some(throttle))
    }

    pub async fn enter(
        &self,
        pith: &Pith,
        txn: &DatabaseTransaction,
        newcomer: Newcomer<'_>,
    ) -> Result<account::Model> {
        let policy = pith.policy();
        let is_stranger = !self.is_vouched_for();
        let status = if policy.needs_approval && is_stranger { Status::Pending } else { Status::Active };
        let was_mailed = self.invitation.as_ref().is_some_and(|valid| valid.token.was_mailed);
        let email_state = match newcomer.is_email_verified || was_mailed {
            true => EmailState::Verified,
            false if policy.needs_verified_email && is_stranger => EmailState::Awaited,
            false => EmailState::Unverified,
        };
        let account =
            create(pith, txn, newcomer.email, newcomer.password_hash, status, email_state, false).await?;
        Note::by_account(account.id, format!("Signed up as {}.", account.email)).record(pith, txn).await?;
        if let Some(valid) = &self.invitation {
            valid.spend(pith, txn, account.id, &account.email).await?;
        }
        verification::post(pith, txn, &account).await?;
        Ok(account)
    }
}

pub(super) fn check_email_domain(pith: &Pith, email: &Email) -> Result<()> {
    let refused = pith.policy.load().refusing(email.domain());
    refused.map_or(Ok(()), |name| Err(AccountError::EmailDomainRefused(name.into()).into()))
}

/// Adds the account and its own workspace.
async fn create(
    pith: &Pith,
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
        workspace_id: Set(workspaces::insert(pith, txn, None).await?),
        created_at: Set(pith.now()),
        ..Default::default()
    };
    let account = account.insert(txn).await.map_err(email::taken_if_conflict)?;
    workspaces::insert_member(pith, txn, account.workspace_id, account.id, crate::Role::Owner).await?;
    Ok(account)
}
