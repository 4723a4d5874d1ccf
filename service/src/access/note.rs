//! What the audit log is told of a change that isn’t to a link.

use sea_orm::{DatabaseTransaction, DbErr};

use super::actor::Actor;
use crate::storage::Store;
use crate::storage::events::{self, Event, Kind};
use crate::{AccountId, WorkspaceId};

/// A sentence for the log, which lands in the same transaction as the change that it tells of.
#[must_use]
pub(crate) struct Note {
    account_id: Option<AccountId>,
    workspace_id: Option<WorkspaceId>,
    text: String,
}

impl Note {
    /// Only admins see it.
    pub fn by(actor: &Actor, text: impl Into<String>) -> Self {
        Self::by_account(actor.account_id, text)
    }

    /// The owners of the actor's workspace see it too.
    pub fn here(actor: &Actor, text: impl Into<String>) -> Self {
        Self::by(actor, text).within(actor.workspace_id)
    }

    pub fn by_account(id: AccountId, text: impl Into<String>) -> Self {
        Self { account_id: Some(id), ..Self::by_pith(text) }
    }

    /// For commands and background work.
    pub fn by_pith(text: impl Into<String>) -> Self {
        Self { account_id: None, workspace_id: None, text: text.into() }
    }

    pub fn within(self, workspace_id: WorkspaceId) -> Self {
        Self { workspace_id: Some(workspace_id), ..self }
    }

    pub async fn record(self, store: &Store, txn: &DatabaseTransaction) -> Result<(), DbErr> {
        self.record_as(Kind::Noted, store, txn).await
    }

    /// Once this returns, this node's keys can do only what their owners now can.
    pub async fn commit(self, store: &Store, txn: DatabaseTransaction) -> Result<(), DbErr> {
        self.record(store, &txn).await?;
        txn.commit().await.inspect(|()| store.next_generation())
    }

    /// For a change to what every node keeps in memory. The others read it again, and this one is left to the
    /// caller.
    pub async fn commit_rules(self, store: &Store, txn: DatabaseTransaction) -> Result<(), DbErr> {
        self.record_as(Kind::RulesChanged, store, &txn).await?;
        txn.commit().await.inspect(|()| store.next_generation())
    }

    async fn record_as(self, kind: Kind, store: &Store, txn: &DatabaseTransaction) -> Result<(), DbErr> {
        let Self { account_id, workspace_id, text } = self;
        let event = Event { account_id, workspace_id, ..Event::sentence(kind, &text) };
        events::record(txn, store.now(), vec![event]).await
    }
}

/// `a, b and 3 more`
pub(crate) fn some_of(names: &[&str]) -> String {
    match names.split_at(names.len().min(20)) {
        (all, []) => all.join(", "),
        (some, more) => format!("{} and {} more", some.join(", "), more.len()),
    }
}
