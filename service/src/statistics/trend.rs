//! The small charts in the list of links.

use std::collections::HashMap;
use std::time::Duration;

use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QuerySelect};
use tokio::time::timeout;

use super::blocks::{self, Block, Damaged, Head, Reader, Selection};
use super::span::Span;
use super::summary::{self, Column, Entity};
use crate::access::Permission::ReadLinks;
use crate::clock::DAY;
use crate::links::Link;
use crate::storage::{Store, among};
use crate::{Actor, LinkId, Result, Time};

pub const TREND_DAYS: usize = 14;
/// The list does without its charts sooner than wait for a database that is away.
const LONGEST_WAIT: Duration = Duration::from_secs(3);

/// The clicks of each of the last UTC days, oldest first, for those of the links that had any.
pub async fn trends(
    store: &Store,
    actor: &Actor,
    links: &[Link],
) -> Result<HashMap<LinkId, [i64; TREND_DAYS]>> {
    actor.require(ReadLinks)?;
    let end = Span::Day.around(store.now()).end;
    let days = end.minus(DAY * TREND_DAYS as u32)..end;
    let mut ids = Vec::from_iter(links.iter().map(|link| link.id));
    ids.sort_unstable();
    let select = Entity::find().select_only().columns([Column::LinkId, Column::Start, Column::Clicks]);
    let select = select
        .filter(among(store.backend(), "link_id", &ids))
        .filter(Column::WorkspaceId.eq(actor.workspace_id))
        .filter(summary::within(Span::Day, &days));
    let theirs =
        Selection { links: Some(ids.into()), only_people: true, ..Selection::of(actor.workspace_id) };
    let read = async {
        let db = store.quick_statistics().moment().await?;
        let folded = Days(select.into_tuple().all(&db).await?);
        blocks::scan(&db, theirs.unfolded().within(days.clone()), folded).await
    };
    let mut trends = HashMap::new();
    for (id, day, clicks) in timeout(LONGEST_WAIT, read).await.into_iter().flatten().flat_map(|days| days.0) {
        let place = day.since(days.start).as_secs() / DAY.as_secs();
        trends.entry(id).or_insert([0; TREND_DAYS])[place as usize] += clicks;
    }
    Ok(trends)
}

/// Some of a link's clicks on a day.
struct Days(Vec<(LinkId, Time, i64)>);

impl Reader for Days {
    fn read(&mut self, head: &Head, block: &Block, rows: &[u32]) -> Result<(), Damaged> {
        self.0.extend(block.by_link(rows).map(|(link, rows)| (link, head.day, rows.len() as i64)));
        Ok(())
    }
}
