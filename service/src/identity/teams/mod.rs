//! Shared workspaces: making and renaming them, and their members.

mod members;

use domain::Title;
use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

pub use members::{Member, leave, members, remove_member, set_role};
pub(crate) use members::{adopt, has_owner, leave_all, owner_emails, require_owner};

use super::Identity;
use super::entity::workspace::{Column, Entity};
use super::workspaces::{self, insert, require_room, team_name};
use crate::access::Permission::{ManageAccount, ReadMembers};
use crate::access::{Note, Personal, Terms};
use crate::storage::Store;
use crate::{Actor, Error, Result, Role, WorkspaceId};

const MAX_NAME_CHARS: usize = 64;

/// Returns its id.
pub async fn create(identity: &Identity, actor: &Actor, name: &str) -> Result<WorkspaceId> {
    require_may_create(identity, actor)?;
    let store = &identity.store;
    let name = parse_name(name)?;
    let txn = store.begin().await?;
    require_room(&txn, actor.account_id).await?;
    let id = insert(store, &txn, Some(name.clone())).await?;
    workspaces::insert_member(store, &txn, id, actor.account_id, Role::Owner).await?;
    Note::by(actor, format!("Made the workspace “{name}”.")).within(id).commit(store, txn).await?;
    Ok(id)
}

/// A team of one would be a way round what the site keeps from personal workspaces.
pub fn require_may_create(identity: &Identity, actor: &Actor) -> Result<()> {
    actor.require(ManageAccount)?;
    if identity.policy().personal != Personal::On && !actor.is_admin {
        return Err(Error::Forbidden("On this site, only an admin can make a shared workspace."));
    }
    Ok(())
}

/// A field that is `None` stays as it is.
#[derive(Clone, Copy, Debug)]
pub struct TermsEdit {
    pub links_for_members: Option<bool>,
    pub editors_change_own: Option<bool>,
}

pub fn terms(actor: &Actor) -> Result<Terms> {
    actor.require(ReadMembers).map(|()| actor.terms)
}

pub async fn set_terms(store: &Store, actor: &Actor, edit: TermsEdit) -> Result<Terms> {
    let txn = require_owner(store, actor).await?;
    team_name(&txn, actor.workspace_id).await?;
    let now = workspaces::membership(&txn, actor.workspace_id, actor.account_id).await?;
    let old = now.ok_or(Error::NotFound)?.terms;
    let new = Terms {
        links_for_members: edit.links_for_members.unwrap_or(old.links_for_members),
        editors_change_own: edit.editors_change_own.unwrap_or(old.editors_change_own),
    };
    Entity::update_many()
        .col_expr(Column::LinksForMembers, Expr::val(new.links_for_members))
        .col_expr(Column::EditorsChangeOwn, Expr::val(new.editors_change_own))
        .filter(Column::Id.eq(actor.workspace_id))
        .exec(&txn)
        .await?;
    let text = format!(
        "Made new links {}, and let editors change {}.",
        if new.links_for_members { "for members only" } else { "public" },
        if new.editors_change_own { "only their own" } else { "any" }
    );
    Note::here(actor, text).commit_rules(store, txn).await?;

    Ok(new)
}

pub async fn rename(store: &Store, actor: &Actor, name: &str) -> Result<()> {
    let txn = require_owner(store, actor).await?;
    let old = team_name(&txn, actor.workspace_id).await?;
    let new = parse_name(name)?;
    Entity::update_many()
        .col_expr(Column::Name, Expr::val(&new))
        .filter(Column::Id.eq(actor.workspace_id))
        .exec(&txn)
        .await?;
    Ok(Note::here(actor, format!("Renamed the workspace from “{old}” to “{new}”."))
        .commit(store, txn)
        .await?)
}

fn parse_name(text: &str) -> Result<String> {
    let name = Title::fitted(text).map(|name| name.as_str().to_owned());
    let name = name.filter(|name| name.chars().count() <= MAX_NAME_CHARS);
    name.ok_or_else(|| Error::invalid("name", "A workspace’s name needs from 1 to 64 characters."))
}
