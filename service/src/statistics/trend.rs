//! The small charts in the list of links.

use std::collections::HashMap;
use std::time::Duration;

use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QuerySelect};
use tokio::time::timeout;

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
    let ids: Vec<_> = links.iter().map(|link| link.id).collect();
    let select = Entity::find().select_only().columns([Column::LinkId, Column::Start, Column::Clicks]);
    let select = select
        .filter(among(store.backend(), "link_id", &ids))
        .filter(Column::WorkspaceId.eq(actor.workspace_id))
        .filter(summary::within(Span::Day, &days));
    let mut trends = HashMap::new();
    let rows =
        timeout(LONGEST_WAIT, select.into_tuple::<(LinkId, Time, i64)>().all(store.quick_statistics())).await;
    for (id, day, clicks) in rows.into_iter().flatten().flatten() {
        let place = day.since(days.start).as_secs() / DAY.as_secs();
        trends.entry(id).or_insert([0; TREND_DAYS])[place as usize] = clicks;
    }
    Ok(trends)
}
