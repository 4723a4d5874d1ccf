//! From the API key on a request to who is asking.

use std::num::NonZeroU32;
use std::time::Duration;

use quick_cache::sync::Cache;
use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, EntityTrait, JoinType, QueryFilter, QuerySelect};

use crate::access::Credential;
use crate::identity::entity::account;
use crate::identity::entity::api_key::{Column, Entity};
use crate::identity::{Identity, workspaces};
use crate::storage::{Limit, Limiter};
use crate::{Actor, Error, KeyId, Result, Time, secret};

/// How long a key is believed without asking again, and so how late a change on another node can hold.
const BELIEVED_FOR: Duration = Duration::from_millis(500);
/// How exact a key's "last used" is. Noting every use would make each read a write.
const USE_PRECISION: Duration = Duration::from_mins(1);

/// What this node remembers of the keys that it has seen.
pub(crate) struct SeenKeys {
    limiter: Option<Limiter<KeyId>>,
    by_hash: Cache<String, Seen>,
}

#[derive(Clone)]
struct Seen {
    key_id: KeyId,
    actor: Actor,
    /// When the query began, and the generation then.
    read_at: Time,
    generation: u64,
    use_noted_at: Time,
}

impl SeenKeys {
    pub fn new(per_second: Option<NonZeroU32>) -> Self {
        let limiter =
            per_second.map(|rate| Limiter::new(Limit::gradual(rate.get().into(), Duration::from_secs(1))));
        Self { limiter, by_hash: Cache::new(1_024) }
    }
}

/// Who a key speaks for. It counts against the key's rate.
pub async fn authenticate(identity: &Identity, key: &str) -> Result<Actor> {
    if !identity.store.is_up() {
        return Err(Error::outage());
    }
    let keys = &identity.seen_keys;
    let hash = secret::hash(key);
    let seen = match keys.by_hash.get(&hash) {
        Some(seen)
            if seen.generation == identity.store.generation()
                && identity.store.now().apart_from(seen.read_at) < BELIEVED_FOR =>
        {
            seen
        }
        _ => read(identity, hash).await?,
    };
    if let Some(limiter) = &keys.limiter {
        limiter.spend(seen.key_id, identity.store.now())?;
    }
    Ok(seen.actor)
}

/// As [`authenticate`], but a key that was good before an outage reads the metrics all through it,
/// since that is when they matter.
pub async fn authenticate_scraper(identity: &Identity, key: &str) -> Result<Actor> {
    authenticate(identity, key).await.or_else(|error| match error {
        Error::Unavailable(_) => {
            identity.seen_keys.by_hash.get(&secret::hash(key)).map(|seen| seen.actor).ok_or(error)
        }
        refusal => Err(refusal),
    })
}

async fn read(identity: &Identity, hash: String) -> Result<Seen> {
    let keys = &identity.seen_keys;
    let read_at = identity.store.now();
    let generation = identity.store.generation();
    let owner = Entity::belongs_to(account::Entity).from(Column::AccountId).to(account::Column::Id).into();
    let select = Entity::find().join(JoinType::InnerJoin, owner).select_also(account::Entity);
    let found = select.filter(Column::SecretHash.eq(&hash)).one(identity.store.read()).await?;
    let found = found.filter(|(key, _)| key.expires_at.is_none_or(|end| read_at < end));
    let speaker = match found {
        Some((key, Some(account))) => {
            let within = workspaces::membership(identity.store.read(), key.workspace_id, account.id).await?;
            within.and_then(|it| account.actor(identity, &it, Credential::Key(key.scope)).ok()).zip(Some(key))
        }
        _ => None,
    };
    let Some((actor, key)) = speaker else {
        keys.by_hash.remove(&hash);
        return Err(Error::Unauthorized);
    };

    let noted = keys.by_hash.get(&hash).map(|seen| seen.use_noted_at);
    let use_noted_at = noted
        .filter(|at| read_at.apart_from(*at) < USE_PRECISION)
        .unwrap_or_else(|| note_use(identity, key.id));
    let seen = Seen { key_id: key.id, actor, read_at, generation, use_noted_at };
    keys.by_hash.insert(hash, seen.clone());
    Ok(seen)
}

fn note_use(identity: &Identity, key_id: KeyId) -> Time {
    let db = identity.store.write().clone();
    let now = identity.store.now();
    let update =
        Entity::update_many().col_expr(Column::LastUsedAt, Expr::val(now)).filter(Column::Id.eq(key_id));
    identity.tasks.spawn(async move {
        if let Err(error) = update.exec(&db).await {
            tracing::warn!(%error, "couldn't note that a key was used");
        }
    });
    now
}
