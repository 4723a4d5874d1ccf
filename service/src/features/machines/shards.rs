//! What commands do with shards.

use crate::Operator;
use crate::storage::Store;
use crate::storage::shards::{self, Keys, NewShard, Shard, ShardError};

/// Returns how many links were moved to it.
pub async fn add(store: &Store, _: Operator, new: NewShard) -> Result<u64, ShardError> {
    shards::add(store, new).await
}

pub async fn list(store: &Store, _: Operator) -> Result<Vec<Shard>, ShardError> {
    shards::list(store).await
}

/// Returns how many links were moved.
pub async fn move_to(store: &Store, _: Operator, keys: Keys, name: &str) -> Result<u64, ShardError> {
    shards::move_to(store, keys, name).await
}
