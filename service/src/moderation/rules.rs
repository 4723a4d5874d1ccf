//! The lists in memory, where every new link and every redirect consults them.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use arc_swap::{ArcSwap, Guard};
use domain::Destination;
use domain::words::{BlockedWords, Word, readings};
use sea_orm::{ColumnTrait, DbErr, EntityTrait, QueryFilter, QuerySelect, QueryTrait};

use super::ModerationError;
use super::blocks::{Places, Verdicts};
use super::entity::{destination_rule, word};
use super::lists::editions;
use crate::accounts::entity::account;
use crate::pith::off_thread;
use crate::{Actor, Pith, domains, instance};

/// Who wants an alias, and for which workspace.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Taker {
    pub workspace_id: i64,
    pub account_id: i64,
}

impl Taker {
    pub fn of(actor: &Actor) -> Self {
        Self { workspace_id: actor.workspace_id, account_id: actor.account_id }
    }
}

#[derive(Default)]
pub(crate) struct Rules {
    /// Whose own each workspace is that has a word reserved for it. They can use the word in their teams too.
    clients: HashMap<i64, i64>,
    /// By likeness.
    reserved: HashMap<String, Vec<word::Model>>,
    blocked: BlockedWords,
    pub(super) places: Verdicts,
}

impl Rules {
    fn new(
        words: Vec<word::Model>,
        clients: HashMap<i64, i64>,
        places: Vec<destination_rule::Model>,
    ) -> Self {
        let mut rules = Self { clients, places: Verdicts::new(places), ..Self::default() };
        // People may have good reason to choose these, but nobody wants one by chance.
        censor::Sex.list().for_each(|word| rules.blocked.insert_for_codes(word));
        for row in words {
            match row.kind {
                word::Kind::Reserved => {
                    rules.reserved.entry(Word::likeness(&row.word)).or_default().push(row)
                }
                word::Kind::Blocked => rules.blocked.insert(&row.word, row.anywhere),
            }
        }
        rules
    }

    fn reservations(&self, alias: &str) -> Vec<&word::Model> {
        readings(alias).iter().filter_map(|it| self.reserved.get(it)).flatten().collect()
    }

    /// The workspace of the user for whom an alias is reserved.
    pub fn reserved_for(&self, alias: &str) -> Option<i64> {
        self.reservations(alias).into_iter().find_map(|row| row.workspace_id)
    }

    /// Whether someone, or with `None` just anyone, may take an alias.
    pub fn check_alias(&self, alias: &str, taker: Option<Taker>) -> Result<(), ModerationError> {
        let reservations = self.reservations(alias);
        let is_theirs = |(own, taker): (i64, Taker)| {
            own == taker.workspace_id || self.clients.get(&own) == Some(&taker.account_id)
        };
        if reservations.iter().any(|row| row.workspace_id.zip(taker).is_some_and(is_theirs)) {
            // An admin chose this very alias for them, so a blocked brand name can still go to its owner.
            return Ok(());
        }
        if let Some(row) = reservations.first() {
            return Err(ModerationError::Reserved(row.word.clone()));
        }
        self.blocked.in_alias(alias).map_or(Ok(()), |word| Err(ModerationError::BlockedWord(word.into())))
    }

    pub fn allows_code(&self, code: &str) -> bool {
        !self.blocks_in_code(code) && !self.reserved.contains_key(&code.to_ascii_lowercase())
    }

    pub fn blocks_in_code(&self, part: &str) -> bool {
        self.blocked.in_code(part).is_some()
    }
}

#[derive(Default)]
pub(crate) struct CurrentRules {
    rules: ArcSwap<Rules>,
    /// The entries of every block list.
    listed: ArcSwap<Places>,
    /// Reloads take turns, so that an older reading never replaces a newer one.
    reloading: tokio::sync::Mutex<()>,
    /// The same, with the editions that are in `listed`.
    editions: tokio::sync::Mutex<Vec<i64>>,
}

impl CurrentRules {
    pub fn get(&self) -> Guard<Arc<Rules>> {
        self.rules.load()
    }

    pub fn blocks_nothing(&self) -> bool {
        self.get().places.blocks.is_empty() && self.listed.load().is_empty()
    }

    /// For redirects, which have each destination's host at hand. A visitor's query could complete a blocked address.
    pub fn blocks_any<'a>(&self, mut places: impl Iterator<Item = (&'a str, &'a str)>, query: &str) -> bool {
        let rules = self.get();
        let listed = self.listed.load();
        places.any(|(host, destination)| rules.places.block_on(&listed, host, destination, query).is_some())
    }

    pub fn check_blocks(&self, destination: &Destination) -> Result<(), ModerationError> {
        let host = destination.host().unwrap_or_default();
        let block = self.get().places.block_on(&self.listed.load(), &host, destination.as_str(), "");
        block.map_or(Ok(()), |cover| Err(ModerationError::BlockedDomain(cover.in_words(&host))))
    }

    /// The allowlist binds only new destinations, since a link that is in print must go on working.
    pub fn check_new(&self, destination: &Destination) -> Result<(), ModerationError> {
        self.check_blocks(destination)?;
        let refused = destination.host().filter(|host| !self.get().places.allows(host, destination.as_str()));
        refused.map_or(Ok(()), |host| Err(ModerationError::NotAllowed(host)))
    }
}

/// Reads all that [`Kind::RulesChanged`](crate::events::Kind::RulesChanged) can tell of.
pub(crate) async fn reload_all(pith: &Pith) -> Result<(), DbErr> {
    reload_rules(pith).await?;
    reload_lists(pith).await
}

/// The same, but the lists, which can be long, are read in the background while the old ones hold.
pub(crate) async fn follow_rules(pith: &Pith) -> Result<(), DbErr> {
    reload_rules(pith).await?;
    let node = pith.clone();
    pith.spawn(async move {
        while reload_lists(&node).await.is_err() {
            tokio::time::sleep(Duration::from_secs(5)).await;
        }
    });
    Ok(())
}

async fn reload_rules(pith: &Pith) -> Result<(), DbErr> {
    let _turn = pith.rules.reloading.lock().await;
    let db = pith.store.read();
    pith.store.reload_shards().await?;
    pith.policy.store(Arc::new(instance::get(db).await?.unwrap_or_default()));
    pith.domains.store(Arc::new(domains::Directory::load(db).await?));
    let words = word::Entity::find().all(db).await?;
    let places = destination_rule::Entity::find().all(db).await?;
    let with_words = word::Entity::find().select_only().column(word::Column::WorkspaceId).into_query();
    let clients =
        account::Entity::find().filter(account::Column::WorkspaceId.in_subquery(with_words)).all(db).await?;
    let clients = clients.into_iter().map(|client| (client.workspace_id, client.id)).collect();
    pith.rules.rules.store(Arc::new(off_thread(|| Rules::new(words, clients, places)).await));
    Ok(())
}

async fn reload_lists(pith: &Pith) -> Result<(), DbErr> {
    let mut loaded = pith.rules.editions.lock().await;
    let mut wanted = editions::current(pith).await?;
    while *loaded != wanted {
        let places = editions::load(pith, &wanted).await?;
        // An edition that was replaced meanwhile may have lost parts.
        let read = std::mem::replace(&mut wanted, editions::current(pith).await?);
        if read == wanted {
            pith.rules.listed.store(Arc::new(places));
            *loaded = read;
        }
    }
    Ok(())
}
