//! Making, renaming and deleting shared workspaces.

use domain::Title;
use domain::address::fold;
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::sea_query::Expr;
use sea_orm::{
    ActiveModelTrait, ColumnTrait, ConnectionTrait, DatabaseTransaction, DbErr, EntityTrait, QueryFilter,
};

use super::entity::member;
use super::entity::workspace::{ActiveModel, Column, Entity, Standing};
use super::members::require_owner;
use super::membership::require_room;
use crate::access::Permission::ManageAccount;
use crate::accounts::entity::{api_key, token};
use crate::audit::Note;
use crate::clock::DAY;
use crate::{Actor, Error, Pith, Result, Role, links};

const MAX_NAME_CHARS: usize = 64;

/// Returns its id.
pub async fn create(pith: &Pith, actor: &Actor, name: &str) -> Result<i64> {
    actor.require(ManageAccount)?;
    let name = parse_name(name)?;
    let txn = pith.store.begin().await?;
    require_room(&txn, actor.account_id).await?;
    let id = insert(pith, &txn, Some(name.clone())).await?;
    super::insert_member(pith, &txn, id, actor.account_id, Role::Owner).await?;
    Note::by(actor, format!("Made the workspace “{name}”.")).within(id).commit(pith, txn).await?;
    Ok(id)
}

pub async fn rename(pith: &Pith, actor: &Actor, name: &str) -> Result<()> {
    let txn = require_owner(pith, actor).await?;
    let old = team_name(&txn, actor.workspace_id).await?;
    let new = parse_name(name)?;
    Entity::update_many()
        .col_expr(Column::Name, Expr::val(&new))
        .filter(Column::Id.eq(actor.workspace_id))
        .exec(&txn)
        .await?;
    Ok(Note::here(actor, format!("Renamed the workspace from “{old}” to “{new}”.")).commit(pith, txn).await?)
}

/// Deletes it with its links, whose addresses answer 410 from then on. `name` shows that they mean this one.
pub async fn delete(pith: &Pith, actor: &Actor, name: &str) -> Result<()> {
    let txn = require_owner(pith, actor).await?;
    let id = actor.workspace_id;
    let real = team_name(&txn, id).await?;
    if fold(name.trim()) != fold(&real) {
        return Err(Error::invalid("name", "Type the workspace’s name to delete it."));
    }
    if actor.quota.daily.is_some() && links::has_any_since(&txn, id, pith.now().minus(DAY)).await? {
        return Err(Error::refused(
            "Its newest links still count against a daily quota. Delete it a day after the last was made.",
        ));
    }
    member::Entity::delete_many().filter(member::Column::WorkspaceId.eq(id)).exec(&txn).await?;
    api_key::Entity::delete_many().filter(api_key::Column::WorkspaceId.eq(id)).exec(&txn).await?;
    token::Entity::delete_many().filter(token::Column::WorkspaceId.eq(id)).exec(&txn).await?;
    let note = Note::here(actor, format!("Deleted the workspace “{real}”."));
    super::commit_standing(pith, txn, id, Standing::Deleted, note).await
}

pub(crate) async fn insert(
    pith: &Pith,
    txn: &DatabaseTransaction,
    name: Option<String>,
) -> Result<i64, DbErr> {
    let row = ActiveModel {
        id: NotSet,
        name: Set(name),
        standing: Set(Standing::Good),
        heir_id: Set(None),
        created_at: Set(pith.now()),
    };
    Ok(row.insert(txn).await?.id)
}

/// Refuses an account's own workspace, which is never shared.
pub(crate) async fn team_name(db: &impl ConnectionTrait, id: i64) -> Result<String> {
    let name = Entity::find_by_id(id).one(db).await?.and_then(|workspace| workspace.name);
    name.ok_or_else(|| Error::refused("Your personal workspace is yours alone. Make a new one to share."))
}

fn parse_name(text: &str) -> Result<String> {
    let name = Title::fitted(text).map(|name| name.as_str().to_owned());
    let name = name.filter(|name| name.chars().count() <= MAX_NAME_CHARS);
    name.ok_or_else(|| Error::invalid("name", "A workspace’s name needs from 1 to 64 characters."))
}
