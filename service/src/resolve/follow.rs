//! Keeps the cache, the filter and the moderation rules up with the events that any process writes.

use std::sync::Arc;
use std::time::{Duration, Instant};

use sea_orm::DbErr;
use tokio::sync::{Notify, watch};
use tokio_util::task::AbortOnDropHandle;

use super::cache::Tick;
use super::{Unsure, lookup, warm};
use crate::events::Cursor;
use crate::store::Store;
use crate::store::shards::Keys;
use crate::supervisor::Task;
use crate::{Pith, moderation};

const POLL: Duration = Duration::from_millis(200);
/// A database that takes longer over one step is taken to be away.
const STEP_LIMIT: Duration = Duration::from_secs(3);
const LINKS_PER_STEP: usize = 500;
/// With more changes than this while a shard is away, everything is loaded again on its return.
const MOST_OWED: usize = 100_000;

pub(super) struct Follower {
    wake: Notify,
    last_round: watch::Sender<Round>,
}

#[derive(Clone, Copy)]
struct Round {
    began: Tick,
    ended: Instant,
    /// When the last that succeeded began.
    caught_up: Instant,
    succeeded: bool,
}

impl Default for Follower {
    fn default() -> Self {
        Self {
            wake: Notify::new(),
            last_round: watch::Sender::new(Round {
                began: Tick::default(),
                ended: Instant::now(),
                caught_up: Instant::now(),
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

    pub fn lag(&self) -> Duration {
        self.last_round.borrow().caught_up.elapsed()
    }

    /// Waits for a round that began after `tick`. All who wait share it.
    pub async fn catch_up_past(&self, tick: Tick) -> Result<(), Unsure> {
        let mut rounds = self.last_round.subscribe();
        self.wake.notify_one();
        let succeeded = rounds.wait_for(|round| round.began > tick).await.is_ok_and(|round| round.succeeded);
        succeeded.then_some(()).ok_or(Unsure)
    }
}

/// The state outlives a panic, so a follower that starts again does its last round again and misses nothing.
pub(crate) fn start_following(pith: &Pith, cursor: Cursor) {
    let state = Arc::new(tokio::sync::Mutex::new(State::new(pith, cursor)));
    pith.supervise(Task::Follower, move |pith| {
        let state = state.clone();
        async move { follow(pith, &mut *state.lock().await).await }
    });
}

async fn follow(pith: Pith, state: &mut State) {
    let follower = &pith.resolver.follower;
    loop {
        let began = pith.resolver.cache.tick();
        let began_at = Instant::now();
        let writable = pith.store.writable();
        let mut outcome = state.catch_up(&pith).await;
        if outcome.is_err()
            && in_time(&pith.store, async { Ok(pith.store.have_shards_changed(writable).await) }).await
                == Ok(true)
        {
            outcome = state.catch_up(&pith).await;
        }
        match (&outcome, follower.is_following()) {
            (Err(error), true) => {
                tracing::error!(%error, "the database isn't answering; cached links go on working")
            }
            (Ok(()), false) => tracing::info!("the database is answering again"),
            _ => {}
        }
        let caught_up = if outcome.is_ok() { began_at } else { follower.last_round.borrow().caught_up };
        follower.last_round.send_replace(Round {
            began,
            ended: Instant::now(),
            caught_up,
            succeeded: outcome.is_ok(),
        });
        let _ = tokio::time::timeout(POLL, follower.wake.notified()).await;
        // Let the requests that have already arrived join the next round.
        tokio::task::yield_now().await;
    }
}

struct State {
    cursor: Cursor,
    /// When the database was last seen to have all that the cursor has passed.
    checked: Instant,
    reachable: Keys,
    /// The links that changed while a shard was away, whose addresses there are still to be read.
    owed: Vec<i64>,
    /// The loading of the cache and the filter, which ends when this is replaced.
    _loading: AbortOnDropHandle<()>,
}

impl State {
    fn new(pith: &Pith, cursor: Cursor) -> Self {
        let reachable = pith.store.reachable();
        Self {
            cursor,
            checked: Instant::now(),
            reachable,
            owed: Vec::new(),
            _loading: warm::start(pith, reachable),
        }
    }

    /// The cursor moves only when everything has been applied, so a failed round is done again.
    async fn catch_up(&mut self, pith: &Pith) -> Result<(), DbErr> {
        let store = &pith.store;
        let resolver = &pith.resolver;
        let is_check_due = !resolver.is_following() || self.checked.elapsed() >= POLL;
        let was_rewound = is_check_due && !in_time(store, self.cursor.is_intact(store)).await?;
        if is_check_due {
            self.checked = Instant::now();
        }
        let (mut changes, next) = in_time(store, self.cursor.read(store)).await?;
        let reachable = store.reachable();
        let has_returned = reachable.overlap(!self.reachable);
        if was_rewound || changes.everything || (has_returned && self.owed.len() > MOST_OWED) {
            tracing::warn!("this node has missed events, so it is loading its cache again");
            let cursor = in_time(store, Cursor::now(store)).await?;
            in_time(store, moderation::follow_rules(pith)).await?;
            resolver.filter.discard();
            resolver.edits.doubt_all(pith.now());
            resolver.cache.clear();
            *self = Self::new(pith, cursor);
            return Ok(());
        }
        if changes.rules {
            in_time(store, moderation::follow_rules(pith)).await?;
        }
        resolver.edits.note(&changes.edited, pith.now());
        resolver.cache.forget(&changes.freed_codes);
        if has_returned {
            changes.links.extend(&self.owed);
        }
        for link_ids in changes.links.chunks(LINKS_PER_STEP) {
            let began = resolver.cache.tick();
            for target in in_time(store, lookup::of_links(store.resolving(), link_ids, reachable)).await? {
                resolver.filter.add(target.key());
                resolver.cache.refresh(began, &target);
            }
        }
        self.cursor = next;
        if has_returned {
            self.owed.clear();
        }
        if reachable != Keys::ALL && self.owed.len() <= MOST_OWED {
            self.owed.extend(changes.links);
        }
        if resolver.filter.is_overfull() || reachable != self.reachable {
            resolver.filter.discard();
            self.reachable = reachable;
            self._loading = warm::start(pith, reachable);
        }
        Ok(())
    }
}

async fn in_time<T>(store: &Store, step: impl Future<Output = Result<T, DbErr>>) -> Result<T, DbErr> {
    tokio::time::timeout(store.allow_for_distance(STEP_LIMIT), step)
        .await
        .map_err(|_| DbErr::Custom("no answer in time".into()))?
}
