//! The lists in memory, where every new link and every redirect consults them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use arc_swap::{ArcSwap, Guard};
use domain::words::{BlockedWords, Word, readings};
use domain::{Destination, Host};
use sea_orm::{DatabaseTransaction, DbErr, EntityTrait};
use serde_json::Value;

use super::ModerationError;
use super::entity::{blocked_domain, word};
use crate::events::{self, Event};
use crate::pith::off_thread;
use crate::{Actor, Pith};

#[derive(Default)]
pub(crate) struct Rules {
    /// By likeness.
    reserved: HashMap<String, Vec<word::Model>>,
    blocked: BlockedWords,
    domains: HashSet<String>,
}

impl Rules {
    fn new(words: Vec<word::Model>, domains: Vec<blocked_domain::Model>) -> Self {
        let mut rules =
            Self { domains: domains.into_iter().map(|row| row.domain).collect(), ..Self::default() };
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

    /// Whether a workspace, or with `None` just anyone, may take an alias.
    pub fn check_alias(&self, alias: &str, workspace_id: Option<i64>) -> Result<(), ModerationError> {
        let reservations: Vec<_> =
            readings(alias).iter().filter_map(|it| self.reserved.get(it)).flatten().collect();
        if workspace_id.is_some() && reservations.iter().any(|row| row.workspace_id == workspace_id) {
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

    pub fn check_destination(&self, destination: &Destination) -> Result<(), ModerationError> {
        let host = destination.host().unwrap_or_default();
        self.block_on(&host).map_or(Ok(()), |domain| Err(ModerationError::BlockedDomain(domain.into())))
    }

    pub fn blocks_any<'a>(&self, mut hosts: impl Iterator<Item = &'a str>) -> bool {
        hosts.any(|host| self.block_on(host).is_some())
    }

    /// The blocked domain that covers a host.
    fn block_on<'a>(&self, host: &'a str) -> Option<&'a str> {
        if self.domains.is_empty() {
            None
        } else {
            Host::covering(host).find(|name| self.domains.contains(*name))
        }
    }
}

#[derive(Default)]
pub(crate) struct CurrentRules {
    rules: ArcSwap<Rules>,
    /// Reloads take turns, so that an older reading never replaces a newer one.
    reloading: tokio::sync::Mutex<()>,
}

impl CurrentRules {
    pub fn get(&self) -> Guard<Arc<Rules>> {
        self.rules.load()
    }
}

/// Reads all that an event with no link can have changed.
pub(crate) async fn reload_rules(pith: &Pith) -> Result<(), DbErr> {
    let _turn = pith.rules.reloading.lock().await;
    pith.store.reload_shards().await?;
    let words = word::Entity::find().all(pith.store.read()).await?;
    let domains = blocked_domain::Entity::find().all(pith.store.read()).await?;
    pith.rules.rules.store(Arc::new(off_thread(|| Rules::new(words, domains)).await));
    Ok(())
}

/// Commits a change to the lists with its event. Once this returns, this node applies the change.
pub(super) async fn commit(
    pith: &Pith,
    actor: &Actor,
    txn: DatabaseTransaction,
    removed: Option<Value>,
    added: Option<Value>,
) -> Result<(), DbErr> {
    let account_id = Some(actor.account_id);
    let event =
        Event { kind: events::Kind::RulesChanged, account_id, link: None, before: removed, after: added };
    events::record(&txn, pith.now(), vec![event]).await?;
    txn.commit().await?;
    reload_rules(pith).await
}
