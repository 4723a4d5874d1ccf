//! Invitations, to the site from an admin or to a workspace from an owner. Each admits one person.

use sea_orm::sea_query::{Expr, OnConflict};
use sea_orm::{
    ColumnTrait, Condition, ConnectionTrait, DbErr, EntityTrait, IntoActiveModel, PaginatorTrait,
    QueryFilter, QueryOrder,
};

use super::entity::account;
use super::entity::token::{Column, Entity, Fault, Model, Purpose};
use super::{AccountError, Email, Status, Throttle, tokens};
use crate::access::Permission::{Administer, ManageAccount, ManageWorkspace};
use crate::audit::Note;
use crate::clock::DAY;
use crate::mail::{self, Letter};
use crate::policy::SignUp;
use crate::workspaces::former_member;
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
    pub state: State,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Waiting,
    /// The mail server didn't take it.
    Undelivered,
    /// Its sender has lost the right to give it.
    Void,
    /// Its address has no account, and it can't make one.
    NeedsAccount,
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
    let db = pith.store.read();
    let mut invitations = Vec::new();
    for token in Entity::find().filter(to.open(pith, actor)?).order_by_desc(Column::Id).all(db).await? {
        let state = match ValidInvitation::of(pith, token.clone()).await? {
            _ if token.fault == Some(Fault::Undelivered) => State::Undelivered,
            None => State::Void,
            Some(valid) if valid.admits_newcomers(pith) => State::Waiting,
            Some(_) => match &token.email {
                Some(email) if Email(email.clone()).find(db).await?.is_none() => State::NeedsAccount,
                _ => State::Waiting,
            },
        };
        let Model { id, email, role, expires_at, .. } = token;
        invitations.push(Invitation { id, email, role, expires_at, state });
    }
    Ok(invitations)
}

/// Replaces an invitation with a new one from the actor.
pub async fn send_again(pith: &Pith, actor: &Actor, to: To, id: i64) -> Result<Sent> {
    let old = Entity::find_by_id(id)
        .filter(to.open(pith, actor)?)
        .one(pith.store.read())
        .await?
        .ok_or(Error::NotFound)?;
    let sent = invite(pith, actor, old.role, old.email.clone().map(Email).as_ref()).await?;
    tokens::spend(pith.store.write(), &old).await?;
    Ok(sent)
}

pub(crate) fn sent_by(account_id: i64) -> Condition {
    let purposes = [Purpose::Invitation, Purpose::Membership];
    Condition::all().add(Column::Purpose.is_in(purposes)).add(Column::AccountId.eq(account_id))
}

/// They stay listed, so that someone can send them again.
pub(crate) async fn void(txn: &impl ConnectionTrait, which: Condition) -> Result<(), DbErr> {
    Entity::update_many()
        .col_expr(Column::Fault, Expr::val(Fault::Void))
        .filter(which)
        .exec(txn)
        .await
        .map(drop)
}

/// Someone who leaves may hold other invitations, which name no address. None from before lets them back in.
pub(crate) async fn end_for_leaver(
    txn: &impl ConnectionTrait,
    workspace_id: i64,
    account_id: i64,
) -> Result<(), DbErr> {
    use former_member::Column::{AccountId, LastToken, WorkspaceId};
    if let Some(account) = account::Entity::find_by_id(account_id).one(txn).await? {
        delete_for(txn, workspace_id, &account.email).await?;
    }
    let newest = Entity::find().filter(Column::WorkspaceId.eq(workspace_id)).order_by_desc(Column::Id);
    let Some(Model { id: last_token, .. }) = newest.one(txn).await? else { return Ok(()) };
    let row = former_member::Model { workspace_id, account_id, last_token }.into_active_model();
    let replace = OnConflict::columns([WorkspaceId, AccountId]).update_column(LastToken).to_owned();
    former_member::Entity::insert(row).on_conflict(replace).exec_without_returning(txn).await.map(drop)
}

async fn delete_for(txn: &impl ConnectionTrait, workspace_id: i64, email: &str) -> Result<(), DbErr> {
    let theirs =
        Entity::delete_many().filter(Column::WorkspaceId.eq(workspace_id)).filter(Column::Email.eq(email));
    theirs.exec(txn).await.map(drop)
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
        let token = match tokens::find(pith, Purpose::Invitation, secret).await? {
            None => tokens::find(pith, Purpose::Membership, secret).await?,
            found => found,
        };
        Self::of(pith, token.ok_or(AccountError::SpentLink)?).await?.ok_or(AccountError::SpentLink.into())
    }

    async fn of(pith: &Pith, token: Model) -> Result<Option<Self>, DbErr> {
        let db = pith.store.read();
        let sender = account::Entity::find_by_id(token.account_id.unwrap_or_default()).one(db).await?;
        let Some(sender) = sender.filter(|it| it.status == Status::Active) else { return Ok(None) };
        let may_give = match token.workspace_id {
            Some(id) => workspaces::role_of(db, id, sender.id).await? == Some(Role::Owner),
            None => sender.is_admin,
        };
        Ok((may_give && token.fault != Some(Fault::Void)).then_some(Self { token, sender }))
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
        tokens::spend(txn, &self.token).await?.then_some(()).ok_or(AccountError::SpentLink)?;
        if let Some((id, role)) = self.token.workspace_id.zip(self.token.role) {
            workspaces::admit(pith, txn, id, account_id, role).await?;
            let left = former_member::Entity::find_by_id((id, account_id)).one(txn).await?;
            if left.is_some_and(|left| self.token.id <= left.last_token) {
                return Err(AccountError::SpentLink.into());
            }
            delete_for(txn, id, email).await?;
        }
        Ok(())
    }
}
