//! Invitations, to the site from an admin or to a workspace from an owner. Each admits one person.

use sea_orm::{ColumnTrait, Condition, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder};

use super::entity::account;
use super::entity::token::{Column, Entity, Model, Purpose};
use super::{AccountError, Email, Status, Throttle, tokens};
use crate::access::Permission::{Administer, ManageAccount, ManageWorkspace};
use crate::audit::Note;
use crate::clock::DAY;
use crate::mail::{self, Letter};
use crate::policy::SignUp;
use crate::{Actor, Error, Pith, Result, Role, Time, workspaces};

const MOST_WAITING: u64 = 200;
const MOST_MAILED_A_DAY: i64 = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum To {
    Site,
    /// The actor's.
    Workspace,
}

#[derive(Clone, Debug)]
pub struct Invitation {
    pub id: i64,
    pub email: Option<String>,
    pub role: Option<Role>,
    pub expires_at: Time,
}

pub enum Sent {
    ByMail,
    /// For the actor to pass on.
    AsLink(String),
}

/// What someone who opens an invitation to a workspace is told.
#[derive(Clone, Debug)]
pub struct Offer {
    pub workspace: String,
    pub role: Role,
    pub from: String,
    pub admits_newcomers: bool,
}

/// An invitation whose sender may still give it.
pub(super) struct ValidInvitation {
    pub token: Model,
    pub sender: account::Model,
}

impl To {
    /// Checks the actor, and picks the invitations that can still be used.
    fn open(self, pith: &Pith, actor: &Actor) -> Result<Condition> {
        match self {
            Self::Site => actor.require(Administer).map(|()| tokens::live(Purpose::Invitation, pith.now())),
            Self::Workspace => actor.require(ManageWorkspace).map(|()| {
                tokens::live(Purpose::Membership, pith.now()).add(Column::WorkspaceId.eq(actor.workspace_id))
            }),
        }
    }

    fn note(self, actor: &Actor, text: String) -> Note {
        if self == Self::Site { Note::by(actor, text) } else { Note::here(actor, text) }
    }
}

/// With a role it is to the actor's workspace. With an address, only that can take it.
pub async fn invite(pith: &Pith, actor: &Actor, role: Option<Role>, email: Option<&Email>) -> Result<Sent> {
    let (to, purpose) =
        if role.is_some() { (To::Workspace, Purpose::Membership) } else { (To::Site, Purpose::Invitation) };
    if Entity::find().filter(to.open(pith, actor)?).count(pith.store.read()).await? >= MOST_WAITING {
        return Err(Error::refused("At most 200 invitations can be waiting. Revoke some first."));
    }
    match to {
        To::Site if pith.policy.load().sign_up == SignUp::Closed => {
            return Err(Error::invalid("mode", "Set sign-up to “By invitation” first."));
        }
        To::Site => {}
        To::Workspace => _ = workspaces::team_name(pith.store.read(), actor.workspace_id).await?,
    }
    let is_mailed = email.is_some() && pith.sends_mail();
    if is_mailed && !actor.is_admin {
        Throttle::new(format!("invitations {}", actor.account_id), MOST_MAILED_A_DAY, DAY)
            .spend(pith)
            .await?;
    }
    let draft = tokens::Draft {
        email: email.map(|email| email.0.clone()),
        workspace_id: role.map(|_| actor.workspace_id),
        role,
        ..tokens::Draft::new(purpose, Some(actor.account_id))
    };

    let txn = pith.store.begin().await?;
    let issued = draft.issue(pith, &txn).await?;
    if is_mailed {
        mail::post(pith, &txn, Letter::Token { id: issued.id }).await?;
    }
    let what = role.map_or("to sign up".into(), |role| format!("as {}", role.name()));
    to.note(actor, format!("Invited {} {what}.", email.map_or("someone", Email::as_str)))
        .commit(pith, txn)
        .await?;
    Ok(if is_mailed { Sent::ByMail } else { Sent::AsLink(issued.link) })
}

/// Newest first.
pub async fn list(pith: &Pith, actor: &Actor, to: To) -> Result<Vec<Invitation>> {
    let rows =
        Entity::find().filter(to.open(pith, actor)?).order_by_desc(Column::Id).all(pith.store.read()).await?;
    Ok(rows
        .into_iter()
        .map(|Model { id, email, role, expires_at, .. }| Invitation { id, email, role, expires_at })
        .collect())
}

pub async fn revoke(pith: &Pith, actor: &Actor, to: To, id: i64) -> Result<()> {
    let select = Entity::find_by_id(id).filter(to.open(pith, actor)?);
    let txn = pith.store.begin().await?;
    let token = select.one(&txn).await?.ok_or(Error::NotFound)?;
    tokens::spend(&txn, &token).await?;
    let text = format!("Revoked the invitation of {}.", token.email.as_deref().unwrap_or("someone"));
    Ok(to.note(actor, text).commit(pith, txn).await?)
}

/// For anyone who has the link.
pub async fn offer(pith: &Pith, secret: &str) -> Result<Offer> {
    let valid = ValidInvitation::find(pith, secret).await?;
    let (id, role) = valid.token.workspace_id.zip(valid.token.role).ok_or(AccountError::SpentLink)?;
    let workspace = workspaces::team_name(pith.store.read(), id).await?;
    let admits_newcomers = valid.admits_newcomers(pith);
    Ok(Offer { workspace, role, from: valid.sender.email, admits_newcomers })
}

/// Returns the workspace that they have joined.
pub async fn accept(pith: &Pith, actor: &Actor, secret: &str) -> Result<i64> {
    actor.require(ManageAccount)?;
    let valid = ValidInvitation::find(pith, secret).await?;
    let workspace_id = valid.token.workspace_id.ok_or(AccountError::SpentLink)?;
    let txn = pith.store.begin().await?;
    valid.spend(pith, &txn, actor.account_id, &actor.email).await?;
    txn.commit().await?;
    Ok(workspace_id)
}

impl ValidInvitation {
    pub async fn find(pith: &Pith, secret: &str) -> Result<Self> {
        let db = pith.store.read();
        let token = match tokens::find(pith, Purpose::Invitation, secret).await? {
            None => tokens::find(pith, Purpose::Membership, secret).await?,
            found => found,
        };
        let token = token.ok_or(AccountError::SpentLink)?;
        let sender = account::Entity::find_by_id(token.account_id.unwrap_or_default()).one(db).await?;
        let sender = sender.filter(|it| it.status == Status::Active).ok_or(AccountError::SpentLink)?;
        let may_give = match token.workspace_id {
            Some(id) => workspaces::role_of(db, id, sender.id).await? == Some(Role::Owner),
            None => sender.is_admin,
        };
        may_give.then_some(Self { token, sender }).ok_or(AccountError::SpentLink.into())
    }

    /// Only an admin can let in someone who couldn't sign up anyway.
    pub fn admits_newcomers(&self, pith: &Pith) -> bool {
        match pith.policy.load().sign_up {
            SignUp::Open => true,
            SignUp::Invitation => self.sender.is_admin,
            SignUp::Closed => self.sender.is_admin && self.token.workspace_id.is_some(),
        }
    }

    pub async fn spend(
        &self,
        pith: &Pith,
        txn: &sea_orm::DatabaseTransaction,
        account_id: i64,
        email: &str,
    ) -> Result<()> {
        if let Some(invited) = self.token.email.as_ref().filter(|invited| *invited != email) {
            return Err(AccountError::InvitedAnother(invited.clone()).into());
        }
        if let Some((id, role)) = self.token.workspace_id.zip(self.token.role) {
            workspaces::admit(pith, txn, id, account_id, role).await?;
        }
        tokens::spend(txn, &self.token).await?.then_some(()).ok_or(AccountError::SpentLink.into())
    }
}
