//! From the API key on a request to who is asking.

use std::num::NonZeroU32;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use quick_cache::sync::Cache;
use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, EntityTrait, JoinType, QueryFilter, QuerySelect};

use super::entity::account;
use super::entity::api_key::{Column, Entity};
use super::secret;
use crate::access::Door;
use crate::{Actor, Error, Pith, Result, Time, health, workspaces};

/// How long a key is believed without asking again, and so how late a change on another node can hold.
const BELIEVED_FOR: Duration = Duration::from_millis(500);
/// How exact a key's "last used" is. Noting every use would make each read a write.
const USE_PRECISION: Duration = Duration::from_mins(1);

/// What this node remembers of the keys that it has seen.
pub(crate) struct SeenKeys {
    limiter: Option<DefaultKeyedRateLimiter<i64>>,
    by_hash: Cache<String, Seen>,
    /// Rises with each change that could touch a key. What was read in an earlier one is read again.
    generation: AtomicU64,
}

#[derive(Clone)]
struct Seen {
    key_id: i64,
    actor: Actor,
    /// When the query began, and the generation then.
    read_at: Time,
    generation: u64,
    use_noted_at: Time,
}

impl SeenKeys {
    pub fn new(per_second: Option<NonZeroU32>) -> Self {
        let limiter = per_second.map(|rate| RateLimiter::keyed(Quota::per_second(rate)));
        Self { limiter, by_hash: Cache::new(1_024), generation: AtomicU64::new(0) }
    }

    /// Makes a change to a key or an account, which has just been committed, hold at once on this node.
    pub fn doubt_all(&self) {
        self.generation.fetch_add(1, SeqCst);
    }
}

/// Who a key speaks for. It counts against the key's rate.
pub async fn authenticate(pith: &Pith, key: &str) -> Result<Actor> {
    if !health::database_is_up(pith) {
        return Err(Error::outage());
    }
    let keys = &pith.seen_keys;
    let hash = secret::hash(key);
    let seen = match keys.by_hash.get(&hash) {
        Some(seen)
            if seen.generation == keys.generation.load(SeqCst)
                && pith.now().apart_from(seen.read_at) < BELIEVED_FOR =>
        {
            seen
        }
        _ => read(pith, hash).await?,
    };
    if keys.limiter.as_ref().is_some_and(|limiter| limiter.check_key(&seen.key_id).is_err()) {
        return Err(Error::RateLimited(Duration::from_secs(1)));
    }
    Ok(seen.actor)
}

/// As [`authenticate`], but a key that was good before an outage reads the metrics all through it,
/// since that is when they matter.
pub async fn authenticate_scraper(pith: &Pith, key: &str) -> Result<Actor> {
    authenticate(pith, key).await.or_else(|error| match error {
        Error::Unavailable(_) => {
            pith.seen_keys.by_hash.get(&secret::hash(key)).map(|seen| seen.actor).ok_or(error)
        }
        refusal => Err(refusal),
    })
}

async fn read(pith: &Pith, hash: String) -> Result<Seen> {
    let keys = &pith.seen_keys;
    let read_at = pith.now();
    let generation = keys.generation.load(SeqCst);
    let owner = Entity::belongs_to(account::Entity).from(Column::AccountId).to(account::Column::Id).into();
    let select = Entity::find().join(JoinType::InnerJoin, owner).select_also(account::Entity);
    let found = select.filter(Column::SecretHash.eq(&hash)).one(pith.store.read()).await?;
    let found = found.filter(|(key, _)| key.expires_at.is_none_or(|end| read_at < end));
    let speaker = match found {
        Some((key, Some(account))) => {
            let role = workspaces::role_of(pith.store.read(), key.workspace_id, account.id).await?;
            role.and_then(|role| account.actor(pith, key.workspace_id, role, Door::Key(key.scope)).ok())
                .zip(Some(key))
        }
        _ => None,
    };
    let Some((actor, key)) = speaker else {
        keys.by_hash.remove(&hash);
        return Err(Error::Unauthorized);
    };

    let noted = keys.by_hash.get(&hash).map(|seen| seen.use_noted_at);
    let use_noted_at =
        noted.filter(|at| read_at.apart_from(*at) < USE_PRECISION).unwrap_or_else(|| note_use(pith, key.id));
    let seen = Seen { key_id: key.id, actor, read_at, generation, use_noted_at };
    keys.by_hash.insert(hash, seen.clone());
    Ok(seen)
}

fn note_use(pith: &Pith, key_id: i64) -> Time {
    let db = pith.store.write().clone();
    let now = pith.now();
    let update =
        Entity::update_many().col_expr(Column::LastUsedAt, Expr::val(now)).filter(Column::Id.eq(key_id));
    pith.spawn(async move {
        if let Err(error) = update.exec(&db).await {
            tracing::warn!(%error, "couldn't note that a key was used");
        }
    });
    now
}
