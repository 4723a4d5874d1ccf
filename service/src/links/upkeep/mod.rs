//! Changes to links that follow from time passing, from moderation or from what happened to their owner.

mod handover;
mod idle;
mod search_index;
mod standing;

use domain::Destination;
use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use sea_orm::sea_query::SelectStatement;
use sea_orm::{ColumnTrait, Condition, ConnectionTrait, DbErr};
use serde::{Deserialize, Serialize};

pub use handover::release_alias;
pub(crate) use idle::expire_idle;
pub(crate) use search_index::IndexLinks;
pub(crate) use standing::{commit_heir, commit_standing};

use super::batch::{Batch, Sweep, Walk};
use super::link::{DisabledBy, Link};
use super::tables::Rows;
use super::tables::entity::url::Column;
use super::{LinkStore, editing};
use crate::identity::accounts::standing::banned;
use crate::identity::workspaces::{self, Standing};
use crate::storage::jobs::{Job, Outcome};
use crate::storage::sql;
use crate::{AccountId, LinkId, Result, WorkspaceId};

const TIME_IN_TRASH: Duration = Duration::from_hours(30 * 24);

/// The batches that a request settles before it answers. A job does the rest.
pub(crate) const SETTLED_AT_ONCE: usize = 8;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum LinksOf {
    Workspace(WorkspaceId),
    Maker(AccountId),
}

/// Disables, enables, hands on or deletes links, as the standing of their workspace and their maker requires.
/// It is safe to repeat.
pub(crate) async fn settle(
    link_store: &LinkStore,
    whose: LinksOf,
    most_batches: Option<usize>,
) -> Result<()> {
    if let LinksOf::Workspace(id) = whose
        && workspaces::heir_of(&link_store.store, id).await?.is_some()
    {
        return handover::hand_on(link_store, id, most_batches.unwrap_or(usize::MAX)).await;
    }
    let out_of_line = |is_banned| {
        Condition::all().add(if is_banned {
            Column::DisabledBy.is_null()
        } else {
            Column::DisabledBy.eq(DisabledBy::Ban)
        })
    };
    let mut sweep = match whose {
        LinksOf::Workspace(id) => match workspaces::standing(&link_store.store, id).await? {
            Some(Standing::Deleted) => Walk::new(id, Condition::all()).into(),
            standing => Walk::new(id, out_of_line(standing == Some(Standing::Banned))).into(),
        },
        LinksOf::Maker(id) => {
            let is_banned = !banned(link_store.store.read(), [id]).await?.is_empty();
            Sweep::new(&link_store.store, out_of_line(is_banned).add(Column::AccountId.eq(id))).await?
        }
    };
    for _ in 0..most_batches.unwrap_or(usize::MAX) {
        let Some((mut batch, links)) = sweep.next(link_store).await? else { break };
        if links.first().is_some_and(|link| batch.standing(link.workspace_id) == Some(Standing::Deleted)) {
            batch.purge(None, &links).await?;
        } else {
            apply_bans(&mut batch, None, links).await?;
        }
        batch.commit().await?;
    }
    Ok(())
}

/// Leaves each link disabled only if a ban requires it.
async fn apply_bans(batch: &mut Batch<'_>, by: Option<AccountId>, links: Vec<Link>) -> Result<(), DbErr> {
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
/// overtakes its takedown still has the last word. `covered` selects those that a takedown covers.
pub(crate) async fn set_taken_down(
    link_store: &LinkStore,
    by: AccountId,
    ids: &[LinkId],
    covered: SelectStatement,
    is_undoing: bool,
) -> Result<()> {
    Rows::of_links(ids).require_readable(&link_store.store)?;
    let homes: Vec<_> =
        Link::load(link_store.store.read(), ids).await?.iter().map(|link| link.workspace_id).collect();
    let mut batch = Batch::begin(link_store, homes).await?;
    let covered = HashSet::<LinkId>::from_iter(sql::column(&batch.txn.query_all(&covered).await?)?);
    let mut freed = Vec::new();
    for link in Link::load(&batch.txn, ids).await? {
        match (link.disabled_by, covered.contains(&link.id)) {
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

/// Marks a link as broken or mended, unless its destination has changed since it was checked. A broken one
/// takes the archived copy, if its owner still wants one.
pub(crate) async fn set_broken(
    link_store: &LinkStore,
    checked: &Link,
    is_broken: bool,
    copy: Option<Destination>,
) -> Result<()> {
    let (mut batch, link) = editing::hold(link_store, checked.id, None).await?;
    if link.destination == checked.destination {
        let mut after = link.clone();
        after.broken_at = link.broken_at.or(Some(batch.now)).filter(|_| is_broken);
        let is_wanted = is_broken && link.controls.archives_if_broken;
        after.controls.archive = after.controls.archive.or(copy).filter(|_| is_wanted);
        batch.update(None, &link, &mut after).await?;
    }
    Ok(batch.commit().await?)
}

/// A disabled link stays, since purging it would free its aliases for its owner to use again.
pub(crate) async fn empty_old_trash(link_store: &LinkStore) -> Result<()> {
    let old = Condition::all()
        .add(Column::DeletedAt.lte(link_store.store.now().minus(TIME_IN_TRASH)))
        .add(Column::DisabledBy.is_null());
    let mut sweep = Sweep::new(&link_store.store, old).await?;
    while let Some((mut batch, links)) = sweep.next(link_store).await? {
        batch.purge(None, &links).await?;
        batch.commit().await?;
    }
    Ok(())
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Settle {
    pub whose: LinksOf,
}

impl Job for Settle {
    const NAME: &str = "settle";
    const ABOUT: &str = "Applying a ban or a deletion to links";
    const LANE: &str = "settling";

    type Context = LinkStore;

    async fn run(self, link_store: &Arc<LinkStore>, _: i16) -> Result<Outcome> {
        settle(link_store, self.whose, None).await?;
        Ok(Outcome::Done)
    }
}
