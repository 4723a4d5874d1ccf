//! Changes to links that follow from time passing, from moderation or from what happened to their owner.

use std::time::Duration;

use sea_orm::{ColumnTrait, Condition, DbErr};
use serde::{Deserialize, Serialize};

use super::batch::Batch;
use super::entity::url::{Column, DisabledBy};
use super::walk::{Sweep, Walk};
use super::{Link, LinkId, change};
use crate::accounts::standing::banned;
use crate::workspaces::{self, Standing};
use crate::{Pith, Result};

const TIME_IN_TRASH: Duration = Duration::from_hours(30 * 24);

/// The batches that a request settles before it answers. A job does the rest.
pub(crate) const SETTLED_AT_ONCE: usize = 8;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Whose {
    Workspace(i64),
    Maker(i64),
}

/// Disables, enables, hands on or deletes links, as the standing of their workspace and their maker requires. It is
/// safe to repeat.
pub(crate) async fn settle(pith: &Pith, whose: Whose, most_batches: Option<usize>) -> Result<()> {
    if let Whose::Workspace(id) = whose
        && workspaces::heir_of(pith, id).await?.is_some()
    {
        return super::handover::hand_on(pith, id, most_batches.unwrap_or(usize::MAX)).await;
    }
    let out_of_line = |is_banned| {
        Condition::all().add(if is_banned {
            Column::DisabledBy.is_null()
        } else {
            Column::DisabledBy.eq(DisabledBy::Ban)
        })
    };
    let mut sweep = match whose {
        Whose::Workspace(id) => match workspaces::standing(pith, id).await? {
            Some(Standing::Deleted) => Walk::new(id, Condition::all()).into(),
            standing => Walk::new(id, out_of_line(standing == Some(Standing::Banned))).into(),
        },
        Whose::Maker(id) => {
            let is_banned = !banned(pith.store.read(), [id]).await?.is_empty();
            Sweep::new(pith, out_of_line(is_banned).add(Column::AccountId.eq(id))).await?
        }
    };
    for _ in 0..most_batches.unwrap_or(usize::MAX) {
        let Some((mut batch, links)) = sweep.next(pith).await? else { break };
        if links.first().is_some_and(|link| batch.standing(link.workspace_id) == Some(Standing::Deleted)) {
            batch.purge(&links).await?;
        } else {
            apply_bans(&mut batch, None, links).await?;
        }
        batch.commit().await?;
    }
    Ok(())
}

/// Leaves each link disabled only if a ban requires it.
async fn apply_bans(batch: &mut Batch<'_>, by: Option<i64>, links: Vec<Link>) -> Result<(), DbErr> {
    let makers = banned(&batch.txn, links.iter().map(|link| link.made_by).collect::<Vec<_>>()).await?;
    for link in links {
        let is_banned =
            batch.standing(link.workspace_id) == Some(Standing::Banned) || makers.contains(&link.made_by);
        batch
            .update(
                by,
                &link,
                &mut Link { disabled_by: is_banned.then_some(DisabledBy::Ban), ..link.clone() },
            )
            .await?;
    }
    Ok(())
}

/// Brings some links into line with the takedowns, which are read under the links' locks. So an undoing that
/// overtakes its takedown still has the last word.
pub(crate) async fn set_taken_down(pith: &Pith, by: i64, ids: &[LinkId], is_undoing: bool) -> Result<()> {
    ids.iter().try_for_each(|id| pith.store.reach(id.key()))?;
    let homes: Vec<_> =
        Link::load(pith.store.read(), ids).await?.iter().map(|link| link.workspace_id).collect();
    let mut batch = Batch::begin(pith, homes).await?;
    let covered = crate::moderation::takedowns::covered(&batch.txn, ids).await?;
    let mut freed = Vec::new();
    for link in Link::load(&batch.txn, ids).await? {
        match (link.disabled_by, covered.contains(&link.id.0)) {
            (None | Some(DisabledBy::Ban), true) if !is_undoing => {
                let mut after = Link { disabled_by: Some(DisabledBy::Takedown), ..link.clone() };
                batch.update(Some(by), &link, &mut after).await?;
            }
            (Some(DisabledBy::Takedown), false) => freed.push(link),
            _ => {}
        }
    }
    apply_bans(&mut batch, Some(by), freed).await?;
    Ok(batch.commit().await?)
}

/// Marks a link as broken or mended, unless its destination has changed since it was checked.
pub(crate) async fn set_broken(pith: &Pith, checked: &Link, is_broken: bool) -> Result<()> {
    let (mut batch, link) = change::hold(pith, checked.id, None).await?;
    if link.destination == checked.destination && link.broken_at.is_some() != is_broken {
        batch
            .update(None, &link, &mut Link { broken_at: is_broken.then_some(batch.now), ..link.clone() })
            .await?;
    }
    Ok(batch.commit().await?)
}

/// A disabled link stays, since purging it would free its aliases for its owner to use again.
pub(crate) async fn empty_old_trash(pith: &Pith) -> Result<()> {
    let old = Condition::all()
        .add(Column::DeletedAt.lte(pith.now().minus(TIME_IN_TRASH)))
        .add(Column::DisabledBy.is_null());
    let mut sweep = Sweep::new(pith, old).await?;
    while let Some((mut batch, links)) = sweep.next(pith).await? {
        batch.purge(&links).await?;
        batch.commit().await?;
    }
    Ok(())
}
