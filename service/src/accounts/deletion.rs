//! Deleting an account. What they made in a team stays there, and their own links are handed on or deleted.

use sea_orm::{ColumnTrait, DatabaseTransaction, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder};

use super::entity::account::{self, Column, Entity};
use super::{Email, Status, admin, former, profile, standing};
use crate::access::Permission::{Administer, SecureAccount};
use crate::audit::Note;
use crate::workspaces::{self, Standing};
use crate::{Actor, Error, Operator, Pith, Result, Role};

/// What becomes of the links and domains in their own workspace.
#[derive(Clone, Debug)]
pub enum Links {
    /// To that user's own workspace.
    ToUser(Email),
    /// To a workspace in which they can make links.
    ToTeam(i64),
    /// To the admin who has been here longest.
    ToAdmin,
    /// Their addresses answer 410 from then on.
    Delete,
}

/// The links in an account's own workspace, the trash too. It is for that user, and for admins.
pub async fn count_links(pith: &Pith, actor: &Actor, id: i64) -> Result<u64> {
    use crate::links::entity::link_total;
    actor.require(if id == actor.account_id { SecureAccount } else { Administer })?;
    let own = admin::find(pith.store.read(), id).await?.workspace_id;
    Ok(link_total::Entity::find()
        .filter(link_total::Column::WorkspaceId.eq(own))
        .count(pith.store.read())
        .await?)
}

/// Nobody can push their links on just any user.
pub async fn delete_own(pith: &Pith, actor: &Actor, current_password: &str, links: Links) -> Result<()> {
    let account = profile::confirm(pith, actor, current_password).await?;
    if matches!(links, Links::ToUser(_)) {
        return Err(Error::invalid("links", "Choose a team of yours, or the site’s admin."));
    }
    let note = |fate| Note::by(actor, format!("Deleted their account, {}. {fate}", actor.email));
    delete(pith, account, &links, false, note).await
}

pub async fn delete_user(pith: &Pith, actor: &Actor, id: i64, links: Links) -> Result<()> {
    actor.require(Administer)?;
    admin::require_another(actor, id)?;
    let account = admin::find(pith.store.read(), id).await?;
    let email = account.email.clone();
    delete(pith, account, &links, true, |fate| {
        Note::by(actor, format!("Deleted the account {email}. {fate}"))
    })
    .await
}

pub async fn delete_as_operator(pith: &Pith, _: Operator, email: &Email, links: Links) -> Result<()> {
    let account = email.account(pith.store.read()).await?;
    delete(pith, account, &links, true, |fate| {
        Note::by_pith(format!("Deleted the account {}. {fate}", email.0))
    })
    .await
}

/// Someone who deletes their own account can find their teams an owner first. For anyone else, that is done here.
async fn delete(
    pith: &Pith,
    account: account::Model,
    links: &Links,
    finds_owners: bool,
    note: impl FnOnce(String) -> Note,
) -> Result<()> {
    let txn = pith.store.begin().await?;
    standing::step_down(&txn, account.id).await?;
    let user = match links {
        Links::ToUser(email) => Some(active_user(&txn, email, account.id).await?),
        _ => first_admin(&txn, account.id).await?,
    };
    let heir = match (links, &user) {
        (Links::Delete, _) => None,
        (Links::ToTeam(id), _) => Some((*id, format!("“{}”", team_of(&txn, *id, account.id).await?))),
        (_, Some(user)) => Some((user.workspace_id, user.email.clone())),
        (_, None) => return Err(Error::invalid("links", "This site has no admin to take the links.")),
    };

    workspaces::leave_all(pith, &txn, &account, user.filter(|_| finds_owners).map(|user| user.id)).await?;
    Error::unless_found(Entity::delete_by_id(account.id).exec(&txn).await?)?;
    former::remember(&txn, &account, pith.now()).await?;
    let own = account.workspace_id;
    match heir {
        Some((id, name)) => {
            workspaces::commit_heir(pith, txn, own, id, note(format!("Its links go to {name}."))).await
        }
        None => {
            workspaces::commit_standing(
                pith,
                txn,
                own,
                Standing::Deleted,
                note("Its links are deleted.".into()),
            )
            .await
        }
    }
}

async fn active_user(txn: &DatabaseTransaction, email: &Email, leaving: i64) -> Result<account::Model> {
    let user = email.account(txn).await.map_err(|error| error.at("links_to"))?;
    if user.id == leaving || user.status != Status::Active {
        return Err(Error::invalid("links_to", "The links must go to another user, who can sign in."));
    }
    Ok(user)
}

async fn first_admin(txn: &DatabaseTransaction, leaving: i64) -> Result<Option<account::Model>> {
    let admins = Entity::find().filter(Column::IsAdmin.eq(true)).filter(Column::Status.eq(Status::Active));
    Ok(admins.filter(Column::Id.ne(leaving)).order_by_asc(Column::Id).one(txn).await?)
}

/// Gives its name.
async fn team_of(txn: &DatabaseTransaction, id: i64, account_id: i64) -> Result<String> {
    if workspaces::role_of(txn, id, account_id).await? < Some(Role::Editor) {
        return Err(Error::invalid("links", "Choose a workspace in which you can make links."));
    }
    workspaces::team_name(txn, id).await
}
