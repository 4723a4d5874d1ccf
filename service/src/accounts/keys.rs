//! Making, listing and revoking API keys.

use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder};

pub use super::entity::api_key::Model as Key;
use super::entity::api_key::{ActiveModel, Column, Entity};
use super::secret;
use crate::access::Permission::{Administer, ManageAccount};
use crate::{Actor, Error, Pith, Result, Scope};

const MOST_KEYS: u64 = 100;
const MAX_NAME_CHARS: usize = 100;

/// Makes a key and returns its secret, which can't be shown again.
pub async fn create(pith: &Pith, actor: &Actor, name: &str, scope: Scope) -> Result<String> {
    actor.require(ManageAccount)?;
    if scope.is_for_admins() && actor.require(Administer).is_err() {
        return Err(Error::Forbidden("Only an admin can have a key with that scope."));
    }
    let name = domain::Title::fitted(name).map_or("Unnamed".into(), |name| name.as_str().to_owned());
    if name.chars().count() > MAX_NAME_CHARS {
        return Err(Error::invalid("name", "A key’s name can have at most 100 characters."));
    }
    if Entity::find().filter(Column::AccountId.eq(actor.account_id)).count(pith.store.read()).await?
        >= MOST_KEYS
    {
        return Err(Error::invalid("name", "An account can have at most 100 keys. Revoke one first."));
    }
    let key = format!("pith_{}", secret::generate());
    let row = ActiveModel {
        id: NotSet,
        secret_hash: Set(secret::hash(&key)),
        hint: Set(key[..9].to_owned()),
        name: Set(name),
        scope: Set(scope),
        account_id: Set(actor.account_id),
        workspace_id: Set(actor.workspace_id),
        created_at: Set(pith.now()),
        last_used_at: Set(None),
    };
    row.insert(pith.store.write()).await?;
    Ok(key)
}

pub async fn list(pith: &Pith, actor: &Actor) -> Result<Vec<Key>> {
    actor.require(ManageAccount)?;
    let select = Entity::find().filter(Column::AccountId.eq(actor.account_id)).order_by_desc(Column::Id);
    Ok(select.all(pith.store.read()).await?)
}

pub async fn revoke(pith: &Pith, actor: &Actor, id: i64) -> Result<()> {
    actor.require(ManageAccount)?;
    let delete =
        Entity::delete_many().filter(Column::Id.eq(id)).filter(Column::AccountId.eq(actor.account_id));
    let deleted = delete.exec(pith.store.write()).await?;
    pith.seen_keys.doubt_all();
    Error::unless_found(deleted)
}
