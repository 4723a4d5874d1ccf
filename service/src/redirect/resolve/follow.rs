//! Keeps the cache, the filter and the moderation rules up with the events that any process writes.

use std::sync::Arc;
use std::time::{Duration, Instant};

use sea_orm::DbErr;
use tokio::sync::{Notify, watch};
use tokio_util::task::AbortOnDropHandle;

use super::cache::Tick;
use super::target::Target;
use super::{Unsure, upkeep, warm};
use crate::LinkId;
use crate::links::lookup;
use crate::redirect::Redirector;
use crate::redirect::snapshot::Entry;
use crate::storage::Store;
use crate::storage::events::Cursor;
use crate::storage::shards::Keys;
use crate::tasks::Task;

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
pub(crate) fn start_following(redirector: &Arc<Redirector>, cursor: Cursor) {
    let state = Arc::new(tokio::sync::Mutex::new(State::new(redirector, cursor)));
    redirector.tasks.supervise(Task::Follower, redirector, move |redirector| {
        let state = state.clone();
        async move { follow(redirector, &mut *state.lock().await).await }
    });
    if redirector.store.keeps_local_files() {
        redirector.tasks.supervise(Task::Snapshot, redirector, upkeep::run);
    }
}

async fn follow(redirector: Arc<Redirector>, state: &mut State) {
    let follower = &redirector.resolver.follower;
    loop {
        let began = redirector.resolver.cache.tick();
        let began_at = Instant::now();
        let writable = redirector.store.writable();
        let mut outcome = state.catch_up(&redirector).await;
        if outcome.is_err()
            && in_time(&redirector.store, async { Ok(redirector.store.have_shards_changed(writable).await) })
                .await
                == Ok(true)
        {
            outcome = state.catch_up(&redirector).await;
        }
        match (&outcome, redirector.store.is_answering()) {
            (Err(error), true) => {
                tracing::error!(%error, "the database isn't answering; links go on working")
            }
            (Ok(()), false) => tracing::info!("the database is answering again"),
            _ => {}
        }
        let caught_up = if outcome.is_ok() { began_at } else { follower.last_round.borrow().caught_up };
        redirector.store.set_answering(outcome.is_ok());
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
    owed: Vec<LinkId>,
    /// The loading of the cache and the filter, which ends when this is replaced.
    _loading: AbortOnDropHandle<()>,
}

impl State {
    fn new(redirector: &Arc<Redirector>, cursor: Cursor) -> Self {
        let reachable = redirector.store.reachable();
        Self {
            cursor,
            checked: Instant::now(),
            reachable,
            owed: Vec::new(),
            _loading: warm::start(redirector, reachable),
        }
    }

    /// The cursor moves only when everything has been applied, so a failed round is done again.
    async fn catch_up(&mut self, redirector: &Arc<Redirector>) -> Result<(), DbErr> {
        let store = &redirector.store;
        let resolver = &redirector.resolver;
        let is_check_due = !redirector.store.is_answering() || self.checked.elapsed() >= POLL;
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
            in_time(store, follow_rules(redirector)).await?;
            resolver.snapshot.discard();
            resolver.filter.discard();
            resolver.edits.mark_all_edited(redirector.store.now());
            resolver.cache.clear();
            *self = Self::new(redirector, cursor);
            return Ok(());
        }
        if changes.rules {
            in_time(store, follow_rules(redirector)).await?;
        }
        resolver.edits.note(&changes.edited, redirector.store.now());
        resolver.forget(&changes.freed_codes);
        if has_returned {
            changes.links.extend(&self.owed);
        }
        for link_ids in changes.links.chunks(LINKS_PER_STEP) {
            let began = resolver.cache.tick();
            let redirects = in_time(store, lookup::of_links(store.resolving(), link_ids, reachable)).await?;
            resolver.snapshot.write(began.of_a_read(), || Entry::all(&redirects));
            for target in Target::all(redirects) {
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
        resolver.snapshot.advance(self.owed.is_empty().then_some(&self.cursor));
        if resolver.filter.is_overfull() || reachable != self.reachable {
            resolver.filter.discard();
            self.reachable = reachable;
            self._loading = warm::start(redirector, reachable);
        }
        Ok(())
    }
}

async fn in_time<T>(store: &Store, step: impl Future<Output = Result<T, DbErr>>) -> Result<T, DbErr> {
    tokio::time::timeout(store.allow_for_distance(STEP_LIMIT), step)
        .await
        .map_err(|_| DbErr::Custom("no answer in time".into()))?
}

/// The block lists, which can be long, are read in the background while the old ones hold.
async fn follow_rules(redirector: &Redirector) -> Result<(), DbErr> {
    redirector.link_store.reload_rules().await?;
    let rules = redirector.rules.clone();
    redirector.tasks.spawn(async move {
        while rules.reload_block_lists().await.is_err() {
            tokio::time::sleep(Duration::from_secs(5)).await;
        }
    });
    Ok(())
}
