//! What lets a request with an `Idempotency-Key` be sent again. The first send holds a receipt and leaves its
//! answer there, and any other gets that answer, on whichever node.
//!
//! If the holder dies, the next send takes over, and skips the [steps](super::steps) that were done. The
//! database has only hashes of the API key, so it can't open what is sealed here.

use std::sync::Arc;
use std::time::{Duration, Instant};

use lz4_flex::block::{compress_prepend_size, decompress_size_prepended};
use sea_orm::sea_query::{Expr, OnConflict};
use sea_orm::{ColumnTrait, DbErr, EntityTrait, IntoActiveModel, QueryFilter};
use sha2::{Digest, Sha256};

use self::entity::{Column, Entity, Model};
use super::Actor;
use crate::clock::DAY;
use crate::error::Classify;
use crate::secret::Seal;
use crate::storage::{Store, delete_in_turns};
use crate::{Code, Error, Result, Time};

const KEPT_FOR: Duration = DAY;
const HELD_FOR: Duration = Duration::from_secs(5);
/// How long a second send waits for the first's answer.
const LONGEST_WAIT: Duration = Duration::from_secs(20);
const POLL: Duration = Duration::from_millis(50);

mod entity {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "request_receipt")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub key_hash: String,
        pub request_hash: String,
        pub answer: Option<Vec<u8>>,
        pub held_until: crate::Time,
        pub created_at: crate::Time,
    }

    no_relations!();
}

#[derive(Debug, thiserror::Error)]
enum KeyError {
    #[error("That Idempotency-Key was used for another request. Give each request its own.")]
    Reused,
    #[error("A request with that Idempotency-Key is still at work. Send it again shortly.")]
    InUse,
}

impl Classify for KeyError {
    fn classify(&self) -> (Code, Option<&'static str>) {
        match self {
            Self::Reused => (Code::IdempotencyKeyReused, None),
            Self::InUse => (Code::IdempotencyKeyInUse, None),
        }
    }
}

#[derive(Debug)]
pub struct Receipt {
    pub(super) key_hash: String,
    pub(super) seal: Seal,
    request_hash: String,
}

impl Receipt {
    /// `request` is the path with its query, and the body.
    pub fn new(api_key: &str, idempotency_key: &[u8], request: [&[u8]; 2]) -> Arc<Self> {
        let digest = |parts: &[&[u8]]| {
            parts.iter().fold(Sha256::new(), |all, it| all.chain_update(Sha256::digest(it))).finalize()
        };
        let secret = digest(&[api_key.as_bytes(), idempotency_key]);
        Arc::new(Self {
            key_hash: hex::encode(digest(&[&secret])),
            request_hash: hex::encode(digest(&[&secret, request[0], request[1]])),
            seal: Seal::new(secret.into()),
        })
    }

    /// Gives the first answer. With `None`, the caller holds the receipt, and must [`work`](Self::work).
    pub async fn claim(&self, store: &Store) -> Result<Option<Vec<u8>>> {
        let began = Instant::now();
        while began.elapsed() < LONGEST_WAIT {
            let now = store.now();
            let is_ours = match Entity::find_by_id(&self.key_hash).one(store.read()).await? {
                None => self.insert(store).await?,
                Some(old) if now.since(old.created_at) >= KEPT_FOR => {
                    let delete =
                        Entity::delete_by_id(old.key_hash).filter(Column::CreatedAt.eq(old.created_at));
                    delete.exec(store.write()).await?;
                    continue;
                }
                Some(other) if other.request_hash != self.request_hash => return Err(KeyError::Reused.into()),
                Some(Model { answer: Some(sealed), .. }) => {
                    let answer = self.seal.open(sealed).and_then(|it| decompress_size_prepended(&it).ok());
                    return answer.map(Some).ok_or_else(|| Error::internal("a stored answer can't be read"));
                }
                Some(held) if (now..now.plus(KEPT_FOR)).contains(&held.held_until) => false,
                Some(left) => {
                    let take = self.holding(now.plus(HELD_FOR)).filter(Column::HeldUntil.eq(left.held_until));
                    take.exec(store.write()).await?.rows_affected == 1
                }
            };
            if is_ours {
                return Ok(None);
            }
            tokio::time::sleep(POLL).await;
        }
        Err(KeyError::InUse.into())
    }

    async fn insert(&self, store: &Store) -> Result<bool, DbErr> {
        let row = Model {
            key_hash: self.key_hash.clone(),
            request_hash: self.request_hash.clone(),
            answer: None,
            held_until: store.now().plus(HELD_FOR),
            created_at: store.now(),
        };
        let insert =
            Entity::insert(row.into_active_model()).on_conflict(OnConflict::new().do_nothing().to_owned());
        Ok(insert.exec_without_returning(store.write()).await? == 1)
    }

    fn unanswered(&self) -> sea_orm::UpdateMany<Entity> {
        Entity::update_many().filter(Column::KeyHash.eq(&self.key_hash)).filter(Column::Answer.is_null())
    }

    fn holding(&self, until: Time) -> sea_orm::UpdateMany<Entity> {
        self.unanswered().col_expr(Column::HeldUntil, Expr::val(until))
    }

    /// Has their steps noted under this receipt.
    pub fn given_to(self: &Arc<Self>, actor: Actor) -> Actor {
        Actor { receipt: Some(self.clone()), ..actor }
    }

    /// Holds the receipt until the work ends, and keeps the answer that it gives. With none, the next send
    /// goes on with it.
    pub async fn work<T>(&self, store: &Store, work: impl Future<Output = (T, Option<Vec<u8>>)>) -> T {
        let hold = async {
            loop {
                tokio::time::sleep(HELD_FOR / 3).await;
                let _ = self.holding(store.now().plus(HELD_FOR)).exec(store.write()).await;
            }
        };
        let (outcome, answer) = tokio::select! { done = work => done, never = hold => never };
        let end = match answer {
            Some(answer) => self
                .unanswered()
                .col_expr(Column::Answer, Expr::val(self.seal.close(compress_prepend_size(&answer)))),
            None => self.holding(Time(0)),
        };
        // If this fails, the hold runs out, as after a crash.
        let _ = tokio::time::timeout(HELD_FOR, end.exec(store.write())).await;
        outcome
    }
}

pub(crate) async fn delete_old(store: &Store) -> Result<(), DbErr> {
    let is_old = Column::CreatedAt.lt(store.now().minus(KEPT_FOR));
    delete_in_turns(store.write(), "request_receipt", &["key_hash"], is_old).await
}
