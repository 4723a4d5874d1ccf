//! Who changed what. A change to a link is its own event, and every other change records a [`Note`].

mod search;
mod wording;

use sea_orm::{DatabaseTransaction, DbErr};

pub use search::{Entry, Query, of_instance, of_workspace};

use crate::clock::DAY;
use crate::events::{self, Event, Kind};
use crate::{Actor, Pith, accounts, moderation};

/// A sentence for the log, which lands in the same transaction as the change that it tells of.
#[must_use]
pub(crate) struct Note {
    account_id: Option<i64>,
    workspace_id: Option<i64>,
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

    pub fn by_account(id: i64, text: impl Into<String>) -> Self {
        Self { account_id: Some(id), ..Self::by_pith(text) }
    }

    /// For commands and background work.
    pub fn by_pith(text: impl Into<String>) -> Self {
        Self { account_id: None, workspace_id: None, text: text.into() }
    }

    pub fn within(self, workspace_id: i64) -> Self {
        Self { workspace_id: Some(workspace_id), ..self }
    }

    pub async fn record(self, pith: &Pith, txn: &DatabaseTransaction) -> Result<(), DbErr> {
        self.record_as(Kind::Noted, pith, txn).await
    }

    /// Once this returns, this node's keys can do only what their owners now can.
    pub async fn commit(self, pith: &Pith, txn: DatabaseTransaction) -> Result<(), DbErr> {
        self.record(pith, &txn).await?;
        txn.commit().await.inspect(|()| pith.seen_keys.doubt_all())
    }

    /// For a change to what every node keeps in memory. Once this returns, this node applies it.
    pub async fn commit_rules(self, pith: &Pith, txn: DatabaseTransaction) -> Result<(), DbErr> {
        self.record_as(Kind::RulesChanged, pith, &txn).await?;
        txn.commit().await?;
        moderation::reload_all(pith).await.inspect(|()| pith.seen_keys.doubt_all())
    }

    async fn record_as(self, kind: Kind, pith: &Pith, txn: &DatabaseTransaction) -> Result<(), DbErr> {
        let Self { account_id, workspace_id, text } = self;
        let event = Event {
            kind,
            account_id,
            workspace_id,
            link_id: None,
            before: None,
            after: Some(events::json(&text)),
        };
        events::record(txn, pith.now(), vec![event]).await
    }
}

/// Deletes links' history and the log past their time, and the names of those who are no longer in it.
pub(crate) async fn delete_old(pith: &Pith) -> Result<(), DbErr> {
    let horizon = pith.now().minus(DAY * pith.history_days);
    events::delete_before(pith.store.write(), horizon).await?;
    accounts::former::forget_before(pith.store.write(), horizon).await
}

/// `a, b and 3 more`
pub(crate) fn some_of(names: &[&str]) -> String {
    match names.split_at(names.len().min(20)) {
        (all, []) => all.join(", "),
        (some, more) => format!("{} and {} more", some.join(", "), more.len()),
    }
}
