//! Finding the links and the users that a takedown would cover.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};

use crate::access::Permission::Administer;
use crate::links::{Filter, LinkStore, Scan};
use crate::{AccountId, Actor, LinkId, Result};

const MOST_LINKS: usize = 100_000;
const MOST_USERS: usize = 10_000;
const TIME_TO_COUNT: Duration = Duration::from_secs(3);

#[derive(Clone, Debug, Default)]
pub struct Matches {
    pub(super) links: Vec<LinkId>,
    pub(super) makers: BTreeSet<AccountId>,
    /// Otherwise there are more than these.
    pub is_complete: bool,
}

/// What a takedown would cover now. With no filter there can be none.
pub async fn preview(link_store: &LinkStore, actor: &Actor, mut filter: Filter) -> Result<Option<Matches>> {
    actor.require(Administer)?;
    Matches::of(link_store, &mut filter, TIME_TO_COUNT).await
}

impl Matches {
    /// `None` for a filter that has only a status, which would take in nearly everyone.
    pub(super) async fn of(
        link_store: &LinkStore,
        filter: &mut Filter,
        time_limit: Duration,
    ) -> Result<Option<Self>> {
        filter.look_for_users(&link_store.store).await?;
        // A word that happens to be in someone's address is no reason to stop their links.
        if !filter.search.contains('@') {
            filter.makers.clear();
        }
        if filter.search.trim().is_empty() && filter.admin_filter.is_empty() {
            return Ok(None);
        }
        let mut scan = Scan::new(link_store, filter).await?;
        let mut found = Self::default();
        let began = Instant::now();
        while let Some(links) = scan.next(&link_store.rules).await? {
            found.links.extend(links.iter().map(|link| link.id));
            found.makers.extend(links.iter().map(|link| link.made_by));
            if found.links() > MOST_LINKS || found.makers() > MOST_USERS || began.elapsed() > time_limit {
                return Ok(Some(found));
            }
        }
        Ok(Some(Self { is_complete: true, ..found }))
    }

    /// Differs for any other set of links.
    pub fn digest(&self) -> String {
        let ids = self.links.iter().fold(Sha256::new(), |all, id| all.chain_update(id.0.to_le_bytes()));
        hex::encode(&ids.finalize()[..8])
    }

    pub fn links(&self) -> usize {
        self.links.len()
    }

    pub fn makers(&self) -> usize {
        self.makers.len()
    }
}
