//! API keys.

use std::num::NonZeroU32;
use std::time::Duration;

use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use parking_lot::Mutex;
use quick_cache::sync::Cache;
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::sea_query::Expr;
use sea_orm::{ActiveModelTrait, ColumnTrait, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder};

use super::entity::account;
pub use super::entity::api_key::Model as Key;
use super::entity::api_key::{ActiveModel, Column, Entity};
use super::secret;
use crate::access::Permission::{Administer, ManageAccount};
use crate::{Actor, Error, Pith, Result, Scope, Time, health};

const MOST_KEYS: u64 = 100;
const MAX_NAME_CHARS: usize = 100;
/// How exact a key's "last used" is. Noting every use would make each read a write.
const USE_PRECISION: Duration = Duration::from_mins(1);

/// What this node remembers of the keys that it has seen.
pub(crate) struct SeenKeys {
    limiter: Option<DefaultKeyedRateLimiter<i64>>,
    noted: Cache<i64, Time>,
    /// The hashes of the keys that have read the metrics, with their owners.
    scrapers: Mutex<Vec<(String, Actor)>>,
}

impl SeenKeys {
    pub fn new(per_second: Option<NonZeroU32>) -> Self {
        let limiter = per_second.map(|rate| RateLimiter::keyed(Quota::per_second(rate)));
        Self { limiter, noted: Cache::new(1024), scrapers: Mutex::default() }
    }
}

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
    Error::unless_found(delete.exec(pith.store.write()).await?)
}

/// Who a key speaks for, as their account stands now. It counts against the key's rate.
pub async fn authenticate(pith: &Pith, key: &str) -> Result<Actor> {
    let owner = Entity::belongs_to(account::Entity).from(Column::AccountId).to(account::Column::Id).into();
    let select = sea_orm::QuerySelect::join(Entity::find(), sea_orm::JoinType::InnerJoin, owner);
    let select = select.select_also(account::Entity).filter(Column::SecretHash.eq(secret::hash(key)));
    let Some((key, Some(account))) = select.one(pith.store.read()).await? else {
        return Err(Error::Unauthorized);
    };
    let actor = Actor { workspace_id: key.workspace_id, ..account.actor(Some(key.scope))? };

    if pith.seen_keys.limiter.as_ref().is_some_and(|limiter| limiter.check_key(&key.id).is_err()) {
        return Err(Error::RateLimited(Duration::from_secs(1)));
    }
    note_use(pith, key.id);
    Ok(actor)
}

/// As [`authenticate`], but a key that read the metrics before an outage goes on reading them through
/// it, since that is when they matter.
pub async fn authenticate_scraper(pith: &Pith, key: &str) -> Result<Actor> {
    let hash = secret::hash(key);
    let outcome = match health::database_is_up(pith) {
        true => authenticate(pith, key).await,
        false => Err(Error::outage()),
    };
    let mut known = pith.seen_keys.scrapers.lock();
    if let Err(Error::Unavailable(_)) = outcome {
        return known
            .iter()
            .find(|(known, _)| *known == hash)
            .map_or(outcome, |(_, actor)| Ok(actor.clone()));
    }
    known.retain(|(known, _)| *known != hash);
    known.extend(outcome.iter().filter(|actor| actor.is_admin).map(|actor| (hash.clone(), actor.clone())));
    outcome
}

fn note_use(pith: &Pith, id: i64) {
    let now = pith.now();
    if pith.seen_keys.noted.get(&id).is_some_and(|noted| now.since(noted) < USE_PRECISION) {
        return;
    }
    pith.seen_keys.noted.insert(id, now);
    let update = Entity::update_many().col_expr(Column::LastUsedAt, Expr::val(now)).filter(Column::Id.eq(id));
    let db = pith.store.write().clone();
    pith.spawn(async move {
        if let Err(error) = update.exec(&db).await {
            tracing::warn!(%error, "couldn't note that a key was used");
        }
    });
}
