use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use domain::address;
use sea_orm::{ColumnTrait, Condition};

use super::entity::url;
use crate::store::shards::Keys;
use crate::{Error, Result};

/// A link's number, with its shard in the low six bits. It is never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub struct LinkId(pub(crate) i64);

impl LinkId {
    pub(super) fn new(number: i64, code: &str) -> Self {
        Self(number << 6 | i64::from(address::shard(code)))
    }

    pub(super) fn shard(self) -> i16 {
        (self.0 & 63) as i16
    }

    pub(crate) fn key(self) -> Keys {
        Keys::from_iter([self.shard() as u8])
    }

    /// Picks these links' rows, naming their shards.
    pub(crate) fn rows(ids: &[Self]) -> Condition {
        let shards: BTreeSet<_> = ids.iter().map(|id| id.shard()).collect();
        Condition::all()
            .add(url::Column::Id.is_in(ids.iter().map(|id| id.0)))
            .add(url::Column::Shard.is_in(shards))
    }
}

impl FromStr for LinkId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.parse().map(Self).map_err(|_| Error::NotFound)
    }
}

impl fmt::Display for LinkId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
