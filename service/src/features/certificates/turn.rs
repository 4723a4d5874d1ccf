//! One node orders at a time, and any node answers the challenge of that order.

use std::time::Duration;

use sea_orm::DbErr;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use super::Certificates;
use crate::Time;
use crate::storage::Store;
use crate::storage::settings::{self, Setting};

/// An order is given up before this has passed, and then the turn of a node that died is over.
pub(super) const LENGTH: Duration = Duration::from_secs(90);
pub(super) const LONGEST_PAUSE: Duration = Duration::from_mins(10);

#[derive(Default, Serialize, Deserialize)]
struct Turn {
    /// No other order starts before this.
    until: Time,
    /// No order is under way, and the server is only being left alone.
    is_pause: bool,
    /// The answer to the challenge, which is its token, a dot and the thumbprint of our account.
    answer: Option<String>,
}

impl Setting for Turn {
    const NAME: &str = "certificate_turn";
    const STAND_IN: Option<fn() -> Self> = Some(Self::default);
}

impl Turn {
    /// A later end was set by a clock that was ahead.
    fn is_running(&self, now: Time) -> bool {
        self.until > now && self.until.since(now) <= LONGEST_PAUSE * 2
    }
}

/// Whether it was free.
pub(super) async fn take(store: &Store) -> Result<bool, DbErr> {
    let is_running = |turn: Option<Turn>| turn.is_some_and(|turn| turn.is_running(store.now()));
    if is_running(settings::get(store.read()).await?) {
        return Ok(false);
    }
    let txn = store.begin().await?;
    settings::lock(&txn).await?;
    if is_running(settings::get(&txn).await?) {
        return Ok(false);
    }
    settings::set(&txn, &Turn { until: store.now().plus(LENGTH), ..Turn::default() }).await?;
    txn.commit().await.map(|()| true)
}

pub(super) async fn share_answer(store: &Store, answer: &str) -> Result<(), DbErr> {
    settings::set(
        store.write(),
        &Turn { until: store.now().plus(LENGTH), is_pause: false, answer: Some(answer.into()) },
    )
    .await
}

/// Lets the next order start after `pause`.
pub(super) async fn end(store: &Store, pause: Duration) -> Result<(), DbErr> {
    let until = store.now().plus(pause.min(LONGEST_PAUSE));
    settings::set(store.write(), &Turn { until, is_pause: true, answer: None }).await
}

pub(super) async fn end_pause(store: &Store) -> Result<(), DbErr> {
    let txn = store.begin().await?;
    settings::lock(&txn).await?;
    if settings::get::<Turn>(&txn).await?.is_some_and(|turn| turn.is_pause) {
        settings::set(&txn, &Turn::default()).await?;
    }
    txn.commit().await
}

/// The answer that the database had, and when it was asked.
pub(super) type LastReading = tokio::sync::Mutex<Option<(Instant, Option<String>)>>;

impl Certificates {
    /// What to say at `/.well-known/acme-challenge/TOKEN`. Anyone can ask, so those who ask together share
    /// one query.
    pub async fn answer_challenge(&self, token: &str) -> Option<String> {
        self.sources.acme.as_ref().filter(|_| self.store.is_up())?;
        let asked_at = Instant::now();
        let mut last = self.challenge.lock().await;
        if last.as_ref().is_none_or(|(read_at, _)| *read_at < asked_at) {
            let read_at = Instant::now();
            let turn = tokio::time::timeout(Duration::from_secs(5), settings::get::<Turn>(self.store.read()));
            *last = Some((read_at, turn.await.ok().and_then(|turn| turn.ok()??.answer)));
        }
        last.as_ref()?.1.clone().filter(|answer| answer.split('.').next() == Some(token))
    }
}
