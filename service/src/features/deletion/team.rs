//! Deleting a shared workspace.

use crate::identity::policy;
use domain::address::fold;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

use crate::access::Note;
use crate::clock::DAY;
use crate::identity::entity::workspace::Standing;
use crate::identity::entity::{api_key, member, token};
use crate::identity::teams::require_owner;
use crate::identity::workspaces::team_name;
use crate::links::{self, LinkStore, matching};
use crate::{Actor, Error, Result};

/// Deletes it with its links, whose addresses answer 410 from then on. `name` shows that they mean this one.
pub async fn delete_team(link_store: &LinkStore, actor: &Actor, name: &str) -> Result<()> {
    let txn = require_owner(&link_store.store, actor).await?;
    let id = actor.workspace_id;
    let real = team_name(&txn, id).await?;
    if fold(name.trim()) != fold(&real) {
        return Err(Error::invalid("name", "Type the workspace’s name to delete it."));
    }
    if actor.quota.daily.is_some()
        && matching::any_added_since(&txn, id, link_store.store.now().minus(DAY)).await?
    {
        return Err(Error::refused(
            "Its newest links still count against a daily quota. Delete it a day after the last was made.",
        ));
    }

    member::Entity::delete_many().filter(member::Column::WorkspaceId.eq(id)).exec(&txn).await?;
    api_key::Entity::delete_many().filter(api_key::Column::WorkspaceId.eq(id)).exec(&txn).await?;
    token::Entity::delete_many().filter(token::Column::WorkspaceId.eq(id)).exec(&txn).await?;
    let note = Note::here(actor, format!("Deleted the workspace “{real}”."));
    links::commit_standing(link_store, txn, id, Standing::Deleted, note).await?;
    policy::end_joining(&link_store.identity, id).await
}
