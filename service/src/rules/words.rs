//! Which aliases and codes the reserved and blocked words allow.

use domain::address::parents;
use std::collections::HashMap;

use domain::words::{BlockedWords, Word, readings};

use super::blocks::AdminEntries;
use super::entity::{destination_rule, word};
use super::error::ModerationError;
use crate::{AccountId, Actor, WorkspaceId};

/// Who wants an alias, and for which workspace.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Requester {
    pub workspace_id: WorkspaceId,
    pub account_id: AccountId,
}

impl Requester {
    pub fn of(actor: &Actor) -> Self {
        Self { workspace_id: actor.workspace_id, account_id: actor.account_id }
    }
}

/// One reading of the words, and of the places that admins have entered by hand.
#[derive(Default)]
pub(crate) struct Lists {
    /// Whose own each workspace is that has a word reserved for it. They can use the word in their teams too.
    clients: HashMap<WorkspaceId, AccountId>,
    /// By likeness.
    reserved: HashMap<String, Vec<word::Model>>,
    blocked: BlockedWords,
    pub(crate) places: AdminEntries,
}

impl Lists {
    pub(crate) fn new(
        words: Vec<word::Model>,
        clients: HashMap<WorkspaceId, AccountId>,
        places: Vec<(destination_rule::Kind, String)>,
    ) -> Self {
        let mut rules = Self { clients, places: AdminEntries::new(places), ..Self::default() };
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
        let of =
            |name| Vec::from_iter(readings(name).iter().filter_map(|it| self.reserved.get(it)).flatten());
        // A word that is reserved for someone covers what lies under it. The nearest reservation decides.
        let above = parents(alias)
            .map(|parent| Vec::from_iter(of(parent).into_iter().filter(|row| row.workspace_id.is_some())));
        [of(alias)].into_iter().chain(above).find(|rows| !rows.is_empty()).unwrap_or_default()
    }

    /// The workspace of the user for whom an alias is reserved.
    pub fn reserved_for(&self, alias: &str) -> Option<WorkspaceId> {
        self.reservations(alias).into_iter().find_map(|row| row.workspace_id)
    }

    /// Whether someone, or with `None` just anyone, may take an alias.
    pub fn check_alias(&self, alias: &str, requester: Option<Requester>) -> Result<(), ModerationError> {
        let reservations = self.reservations(alias);
        let is_theirs = |(own, requester): (WorkspaceId, Requester)| {
            own == requester.workspace_id || self.clients.get(&own) == Some(&requester.account_id)
        };
        let theirs = reservations.iter().find(|row| row.workspace_id.zip(requester).is_some_and(is_theirs));
        let chosen_parts = match (theirs, reservations.first()) {
            (Some(row), _) => row.word.split('/').count(),
            (None, Some(row)) => return Err(ModerationError::Reserved(row.word.clone())),
            (None, None) => 0,
        };
        // An admin chose those parts for them, so a blocked brand name can still go to its owner.
        let rest = alias.splitn(chosen_parts + 1, '/').nth(chosen_parts).unwrap_or_default();
        self.blocked.in_alias(rest).map_or(Ok(()), |word| Err(ModerationError::BlockedWord(word.into())))
    }

    pub fn allows_code(&self, code: &str) -> bool {
        !self.blocks_in_code(code) && !self.reserved.contains_key(&code.to_ascii_lowercase())
    }

    pub fn blocks_in_code(&self, part: &str) -> bool {
        self.blocked.in_code(part).is_some()
    }
}
