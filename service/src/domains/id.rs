use std::borrow::Cow;

use domain::BaseUrl;
use sea_orm::{DbErr, EntityTrait, QuerySelect};
use serde::{Deserialize, Serialize};

use super::directory::Site;
use super::entity::domain::{Column, Entity};
use crate::{Error, Pith, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DomainId(pub(crate) i64);

impl Default for DomainId {
    fn default() -> Self {
        Self::MAIN
    }
}

impl DomainId {
    /// The first migration makes it.
    pub const MAIN: Self = Self(1);

    /// Every domain has the main one's scheme and port.
    pub fn base_url(self, pith: &Pith) -> BaseUrl {
        let main = &pith.link_settings.load().base_url;
        pith.domains
            .load()
            .get(self)
            .and_then(|site| site.host.as_deref())
            .map_or_else(|| main.clone(), |host| main.at(host))
    }

    /// An address as the caches know it, apart from the same spelling on other domains. No spelling has a NUL,
    /// and a prefix leaves its shard and its trailing punctuation as they are.
    pub(crate) fn key<'a>(self, spelling: impl Into<Cow<'a, str>>) -> Cow<'a, str> {
        if self == Self::MAIN { spelling.into() } else { format!("{}\0{}", self.0, spelling.into()).into() }
    }

    pub(crate) fn split(key: &str) -> (Self, &str) {
        key.split_once('\0')
            .and_then(|(id, spelling)| Some((Self(id.parse().ok()?), spelling)))
            .unwrap_or((Self::MAIN, key))
    }

    /// Whether a workspace may make new addresses on it.
    pub(crate) fn require_open_to(self, pith: &Pith, workspace_id: i64) -> Result<()> {
        let directory = pith.domains.load();
        // Once the base URL has taken its host, a new address on it could hide one of the main domain's.
        let is_theirs = |site: &Site| {
            site.workspace_id == Some(workspace_id)
                && site.host.as_ref().is_some_and(|host| !directory.is_main(pith, host))
        };
        let is_open = self == Self::MAIN || directory.get(self).is_some_and(is_theirs);
        is_open.then_some(()).ok_or_else(not_ours)
    }

    pub(crate) async fn all(pith: &Pith) -> Result<Vec<Self>, DbErr> {
        let ids = Entity::find().select_only().column(Column::Id).into_tuple().all(pith.store.read()).await?;
        Ok(ids.into_iter().map(Self).collect())
    }
}

pub(super) fn not_ours() -> Error {
    Error::invalid(
        "domain",
        "That domain isn’t one of this workspace’s. An owner can add it, and must then prove it.",
    )
}
