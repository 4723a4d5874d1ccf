//! Keeps the cache, the filter and the moderation rules up with the events that any process writes.

use std::time::{Duration, Instant};

use sea_orm::DbErr;
use tokio::sync::{Notify, watch};
use tokio_util::task::AbortOnDropHandle;

use super::cache::Tick;
use super::{Unsure, lookup, warm};
use crate::events::Cursor;
use crate::{Pith, moderation};

const POLL: Duration = Duration::from_millis(200);
/// A database that takes longer over one step is taken to be away.
const STEP_LIMIT: Duration = Duration::from_secs(3);
const LINKS_PER_STEP: usize = 500;

pub(super) struct Follower {
    wake: Notify,
    last_round: watch::Sender<Round>,
}

#[derive(Clone, Copy)]
struct Round {
    began: Tick,
    ended: Instant,
    succeeded: bool,
}

impl Default for Follower {
    fn default() -> Self {
        Self {
            wake: Notify::new(),
            last_round: watch::Sender::new(Round {
                began: Tick::default(),
                ended: Instant::now(),
                succeeded: true,
            }),
        }
    }
}

impl Follower {
    /// Asks for a round now. A stream of changes is left to share the rounds that come anyway.
    pub fn nudge(&self) {
        if self.last_round.borrow().ended.elapsed() > POLL / 4 {
            self.wake.notify_one();
        }
    }

    pub fn is_following(&self) -> bool {
        self.last_round.borrow().succeeded
    }

    /// Waits for a round that began after `tick`. All who wait share it.
    pub async fn catch_up_past(&self, tick: Tick) -> Result<(), Unsure> {
        let mut rounds = self.last_round.subscribe();
        self.wake.notify_one();
        let succeeded = rounds.wait_for(|round| round.began > tick).await.is_ok_and(|round| round.succeeded);
        succeeded.then_some(()).ok_or(Unsure)
    }
}

pub(crate) async fn follow(pith: Pith, cursor: Cursor) {
    let follower = &pith.resolver.follower;
    let mut state = State { cursor, checked: Instant::now(), _loading: warm::start(&pith) };
    loop {
        let began = pith.resolver.cache.tick();
        let outcome = state.catch_up(&pith).await;
        match (&outcome, follower.is_following()) {
            (Err(error), true) => {
                tracing::error!(%error, "the database isn't answering; cached links go on working")
            }
            (Ok(()), false) => tracing::info!("the database is answering again"),
            _ => {}
        }
        follower.last_round.send_replace(Round { began, ended: Instant::now(), succeeded: outcome.is_ok() });
        let _ = tokio::time::timeout(POLL, follower.wake.notified()).await;
        // Let the requests that have already arrived join the next round.
        tokio::task::yield_now().await;
    }
}

struct State {
    cursor: Cursor,
    /// When the database was last seen to have all that the cursor has passed.
    checked: Instant,
    /// The loading of the cache and the filter, which ends when this is replaced.
    _loading: AbortOnDropHandle<()>,
}

impl State {
    /// The cursor moves only when everything has been applied, so a failed round is done again.
    async fn catch_up(&mut self, pith: &Pith) -> Result<(), DbErr> {
        let (store, resolver) = (&pith.store, &pith.resolver);
        let is_check_due = !resolver.is_following() || self.checked.elapsed() >= POLL;
        let was_rewound = is_check_due && !in_time(self.cursor.is_intact(store)).await?;
        if is_check_due {
            self.checked = Instant::now();
        }
        let (changes, next) = in_time(self.cursor.read(store)).await?;
        if was_rewound || changes.everything {
            tracing::warn!("this node has missed events, so it is loading its cache again");
            let cursor = in_time(Cursor::now(store)).await?;
            in_time(moderation::reload_rules(pith)).await?;
            resolver.filter.discard();
            resolver.cache.clear();
            *self = Self { cursor, checked: Instant::now(), _loading: warm::start(pith) };
            return Ok(());
        }
        if changes.rules {
            in_time(moderation::reload_rules(pith)).await?;
        }
        resolver.cache.forget(&changes.freed_codes);
        for link_ids in changes.links.chunks(LINKS_PER_STEP) {
            let began = resolver.cache.tick();
            for target in in_time(lookup::of_links(store.resolving(), link_ids)).await? {
                resolver.filter.add(target.spelling());
                resolver.cache.refresh(began, &target);
            }
        }
        self.cursor = next;
        if resolver.filter.is_overfull() {
            resolver.filter.discard();
            self._loading = warm::start(pith);
        }
        Ok(())
    }
}

async fn in_time<T>(step: impl Future<Output = Result<T, DbErr>>) -> Result<T, DbErr> {
    tokio::time::timeout(STEP_LIMIT, step)
        .await
        .map_err(|_| DbErr::Custom("no answer in three seconds".into()))?
}
