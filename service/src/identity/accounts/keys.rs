//! Making, listing and revoking API keys.

use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder};

pub use crate::identity::entity::api_key::Model as Key;

use crate::access::Note;
use crate::access::Permission::ManageAccount;
use crate::clock::DAY;
use crate::identity::entity::api_key::{ActiveModel, Column, Entity};
use crate::storage::Store;
use crate::{Actor, Error, KeyId, Result, Scope, secret};

const MOST_KEYS: u64 = 100;
const MAX_NAME_CHARS: usize = 100;

/// Makes a key for the actor's workspace and returns its secret, which can't be shown again. With no days,
/// it never expires.
pub async fn create(
    store: &Store,
    actor: &Actor,
    name: &str,
    scope: Scope,
    days: Option<i64>,
) -> Result<String> {
    actor.require(ManageAccount)?;
    if scope.is_for_admins() && !actor.is_admin() {
        return Err(Error::Forbidden("Only an admin can have a key with that scope."));
    }
    let name = domain::Title::fitted(name).map_or("Unnamed".into(), |name| name.as_str().to_owned());
    if name.chars().count() > MAX_NAME_CHARS {
        return Err(Error::invalid("name", "A key’s name can have at most 100 characters."));
    }
    let theirs = Entity::find().filter(Column::AccountId.eq(actor.account_id));
    if theirs.count(store.read()).await? >= MOST_KEYS {
        return Err(Error::invalid("name", "An account can have at most 100 keys. Revoke one first."));
    }
    let expires_at = match days {
        None => None,
        Some(days @ 1..=3_650) => Some(store.now().plus(DAY * days as u32)),
        Some(_) => return Err(Error::invalid("days", "A key can last from 1 to 3,650 days.")),
    };
    let note = Note::here(actor, format!("Made the {} key “{name}”.", scope.name()));
    let key = format!("pith_{}", secret::generate());
    let row = ActiveModel {
        id: NotSet,
        secret_hash: Set(secret::hash(&key)),
        hint: Set(key[..9].to_owned()),
        name: Set(name),
        scope: Set(scope),
        account_id: Set(actor.account_id),
        workspace_id: Set(actor.workspace_id),
        created_at: Set(store.now()),
        last_used_at: Set(None),
        expires_at: Set(expires_at),
    };
    let txn = store.begin().await?;
    row.insert(&txn).await?;
    note.commit(store, txn).await?;
    Ok(key)
}

pub async fn list(store: &Store, actor: &Actor) -> Result<Vec<Key>> {
    actor.require(ManageAccount)?;
    let select = Entity::find().filter(Column::AccountId.eq(actor.account_id)).order_by_desc(Column::Id);
    Ok(select.all(store.read()).await?)
}

pub async fn revoke(store: &Store, actor: &Actor, id: KeyId) -> Result<()> {
    actor.require(ManageAccount)?;
    let txn = store.begin().await?;
    let key = Entity::find_by_id(id).filter(Column::AccountId.eq(actor.account_id)).one(&txn).await?;
    let key = key.ok_or(Error::NotFound)?;
    Entity::delete_by_id(id).exec(&txn).await?;
    Ok(Note::by(actor, format!("Revoked the key “{}”.", key.name))
        .within(key.workspace_id)
        .commit(store, txn)
        .await?)
}
