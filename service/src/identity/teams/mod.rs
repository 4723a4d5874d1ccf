//! Shared workspaces: making and renaming them, and their members.

mod members;

use domain::Title;
use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

pub use members::{Member, leave, members, remove_member, set_role};
pub(crate) use members::{adopt, has_owner, leave_all, owner_emails, require_owner};

use super::entity::workspace::{Column, Entity};
use super::workspaces::{self, insert, require_room, team_name};
use crate::access::Note;
use crate::access::Permission::ManageAccount;
use crate::storage::Store;
use crate::{Actor, Error, Result, Role, WorkspaceId};

const MAX_NAME_CHARS: usize = 64;

/// Returns its id.
pub async fn create(store: &Store, actor: &Actor, name: &str) -> Result<WorkspaceId> {
    actor.require(ManageAccount)?;
    let name = parse_name(name)?;
    let txn = store.begin().await?;
    require_room(&txn, actor.account_id).await?;
    let id = insert(store, &txn, Some(name.clone())).await?;
    workspaces::insert_member(store, &txn, id, actor.account_id, Role::Owner).await?;
    Note::by(actor, format!("Made the workspace “{name}”.")).within(id).commit(store, txn).await?;
    Ok(id)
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
