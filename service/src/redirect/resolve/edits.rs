//! Which links have been edited lately, and so must be read from the primary. This is why nothing in
//! Valkey is ever invalidated.

use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use sea_orm::DbErr;

use crate::redirect::Redirector;
use crate::storage::events;
use crate::{LinkId, Time};

/// Longer than any copy can be behind, with minutes to spare for nodes' clocks to differ.
const REMEMBERED_FOR: Duration = Duration::from_mins(10);
/// Links share slots. Another's edit only costs a read of the primary.
const SLOTS: usize = 1 << 18;

/// The minute of the last edit in each slot. It has no slots where there are no copies.
pub(super) struct Edits(Box<[AtomicI32]>);

impl Edits {
    pub fn new(has_copies: bool) -> Self {
        Self((0..if has_copies { SLOTS } else { 0 }).map(|_| AtomicI32::new(0)).collect())
    }

    pub fn note(&self, link_ids: &[LinkId], at: Time) {
        link_ids
            .iter()
            .filter_map(|id| self.slot(*id))
            .for_each(|slot| _ = slot.fetch_max(minute(at), SeqCst));
    }

    /// For when events have been missed.
    pub fn mark_all_edited(&self, now: Time) {
        self.0.iter().for_each(|slot| _ = slot.fetch_max(minute(now), SeqCst));
    }

    pub fn is_settled(&self, link_id: LinkId, now: Time) -> bool {
        self.slot(link_id).is_some_and(|slot| slot.load(SeqCst) < minute(now.minus(REMEMBERED_FOR)))
    }

    /// An id is a number and six bits of shard key. Links are numbered in turn, so recent ones don't share.
    fn slot(&self, link_id: LinkId) -> Option<&AtomicI32> {
        self.0.get((link_id.0 >> 6) as usize % SLOTS)
    }
}

fn minute(at: Time) -> i32 {
    (at.0 / 60_000) as i32
}

/// Learns of the edits from just before this node started, which Valkey and the replicas may predate.
pub(crate) async fn recall_edits(redirector: &Redirector) -> Result<(), DbErr> {
    if redirector.store.has_copies() {
        match events::edits_since(redirector.store.read(), redirector.store.now().minus(REMEMBERED_FOR))
            .await?
        {
            Some(link_ids) => redirector.resolver.edits.note(&link_ids, redirector.store.now()),
            None => redirector.resolver.edits.mark_all_edited(redirector.store.now()),
        }
    }
    Ok(())
}
