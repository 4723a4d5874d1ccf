//! Taking links' statistics out of a workspace, to erase them or to give them to another.
//!
//! A link's visits of a day go in one transaction with its summary of that day. So the summaries say which
//! blocks to look in, and the work can stop at any point.

use std::collections::{BTreeMap, HashMap};

use sea_orm::{Condition, DatabaseTransaction, DbErr};

use super::blocks::{self, Block, Bytes, Damaged, Head, NewBlock, Visits};
use super::span::Span;
use super::summary;
use crate::tasks::off_thread;
use crate::{LinkId, WorkspaceId};

/// The workspace that gets each link's statistics. With none, they are erased.
pub(super) type Heirs = HashMap<LinkId, Option<WorkspaceId>>;

/// Hands over a few of the summaries that meet `which`, with their visits. Says whether there were any.
pub(super) async fn some_summaries(
    txn: &DatabaseTransaction,
    which: Condition,
    heirs: &Heirs,
) -> Result<bool, DbErr> {
    let keys = summary::hand_over(txn, which, |key| *heirs.get(&key.link_id)?).await?;
    let mut days = BTreeMap::<_, Heirs>::new();
    for key in keys.iter().filter(|key| key.span == Span::Day) {
        let heir = heirs.get(&key.link_id).copied().flatten();
        days.entry((key.workspace_id, key.start)).or_default().insert(key.link_id, heir);
    }
    for ((workspace_id, day), heirs) in days {
        rewrite(txn, blocks::of_day(workspace_id, day).add(blocks::folded(true)), &heirs).await?;
    }
    Ok(!keys.is_empty())
}

/// Hands over the visits that no summary has yet.
pub(super) async fn unfolded(txn: &DatabaseTransaction, heirs: &Heirs) -> Result<(), DbErr> {
    rewrite(txn, Condition::all().add(blocks::folded(false)), heirs).await
}

async fn rewrite(txn: &DatabaseTransaction, which: Condition, heirs: &Heirs) -> Result<(), DbErr> {
    let mut links = Vec::from_iter(heirs.keys().copied());
    links.sort_unstable();
    let mut heads = blocks::heads(txn, which).await?;
    heads.retain(|head| head.may_have(&links));
    for some in heads.chunks(16) {
        let stored = blocks::load(txn, &Vec::from_iter(some.iter().map(|head| (*head, true)))).await?;
        let heirs = heirs.clone();
        let (old, new): (Vec<Head>, Vec<_>) = off_thread(move || {
            // One that can't be read tells nothing of anyone, and expires like any other.
            let parted = |(head, bytes): &(Head, Bytes)| Some((*head, part(head, bytes, &heirs).ok()??));
            stored.iter().filter_map(parted).unzip()
        })
        .await;
        blocks::delete(txn, &old).await?;
        blocks::insert(txn, new.concat()).await?;
    }
    Ok(())
}

/// The blocks that take the place of one, unless it has nothing to hand over.
fn part(head: &Head, bytes: &Bytes, heirs: &Heirs) -> Result<Option<Vec<NewBlock>>, Damaged> {
    let block = Block::open(bytes)?;
    let here = Some(head.workspace_id);
    let heir = |link| heirs.get(&link).copied().unwrap_or(here);
    let leaving = block.rows_of(|link| heir(link) != here);
    if leaving.is_empty() {
        return Ok(None);
    }
    let mut staying = Visits::default();
    staying.extend(&block, &block.rows_of(|link| heir(link) == here))?;
    let mut moving = Visits::default();
    moving.extend(&block, &block.rows_of(|link| heir(link).is_some_and(|to| Some(to) != here)))?;
    let mut parts = staying.blocks(head.home(), &staying.entries);
    parts.extend(moving.into_blocks(|entry| heir(entry.link).unwrap_or_default(), head.is_folded));
    Ok(Some(parts))
}
