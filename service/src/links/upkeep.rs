//! Changes to links that follow from time passing or from what happened to their owner.

use std::time::Duration;

use sea_orm::{ColumnTrait, Condition};

use super::Link;
use super::entity::url::{Column, DisabledBy};
use super::walk::{Sweep, Walk};
use crate::accounts::workspaces::{self, Standing};
use crate::{Pith, Result};

const TIME_IN_TRASH: Duration = Duration::from_hours(30 * 24);

/// The batches that a request settles before it answers. A job does the rest.
pub(crate) const SETTLED_AT_ONCE: usize = 8;

/// Disables, enables or deletes a workspace's links, as its standing requires. It is safe to repeat.
pub(crate) async fn settle_workspace(pith: &Pith, id: i64, most_batches: Option<usize>) -> Result<()> {
    let Some(standing) = workspaces::standing(pith, id).await? else { return Ok(()) };
    let out_of_line = match standing {
        Standing::Good => Condition::all().add(Column::DisabledBy.eq(DisabledBy::Ban)),
        Standing::Banned => Condition::all().add(Column::DisabledBy.is_null()),
        Standing::Deleted => Condition::all(),
    };
    let mut walk = Walk::new(id, out_of_line);
    for _ in 0..most_batches.unwrap_or(usize::MAX) {
        // A newer standing has a job of its own.
        let next = walk.next(pith).await?.filter(|(batch, _)| batch.standing(id) == Some(standing));
        let Some((mut batch, links)) = next else { break };
        if standing == Standing::Deleted {
            batch.purge(&links).await?;
        } else {
            let disabled_by = (standing == Standing::Banned).then_some(DisabledBy::Ban);
            for link in links {
                batch.update(None, &link, &mut Link { disabled_by, ..link.clone() }).await?;
            }
        }
        batch.commit().await?;
    }
    Ok(())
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
