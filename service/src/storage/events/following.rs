//! How a node learns what has changed, to keep its cache right.

use serde::{Deserialize, Serialize};
use std::time::Duration;

use sea_orm::{
    ColumnTrait, ConnectionTrait, DbErr, EntityTrait, QueryFilter, QueryOrder, QuerySelect, Statement,
};

use super::entity::{Column, Entity, Kind};
use crate::storage::Store;
use crate::{LinkId, Time};

/// Further behind than this, a node is better off loading everything again.
const MOST_TO_FOLLOW: usize = 100_000;

/// How far a node has followed the events.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Cursor {
    /// The id and time of the newest event seen. SQLite commits in the order of ids.
    newest: Option<(i64, Time)>,
    /// PostgreSQL doesn't, so there we keep the snapshot of the last read, as `xmin:xmax:running,…`.
    snapshot: String,
}

/// What has changed since a cursor, in no order.
#[derive(Debug, Default)]
pub(crate) struct Changes {
    pub links: Vec<LinkId>,
    /// Those of them that aren't only new.
    pub edited: Vec<LinkId>,
    pub freed_codes: Vec<String>,
    pub rules: bool,
    /// There is more than can be listed, or the database has gone back in time.
    pub everything: bool,
}

impl Cursor {
    pub async fn now(store: &Store) -> Result<Self, DbErr> {
        let newest = Entity::find().select_only().columns([Column::Id, Column::At]).order_by_desc(Column::Id);
        let mut cursor =
            Self { newest: newest.into_tuple().one(store.resolving()).await?, ..Self::default() };
        if store.is_postgres() {
            let query = Statement::from_string(store.backend(), "SELECT pg_current_snapshot()::text");
            if let Some(row) = store.resolving().query_one_raw(query).await? {
                cursor.snapshot = row.try_get_by_index(0)?;
            }
        }
        Ok(cursor)
    }

    /// Whether both have seen the same newest event.
    pub fn is_level_with(&self, other: &Self) -> bool {
        self.newest == other.newest
    }

    /// Whether the database still has what we last saw. After a restore or a failover it may not.
    pub async fn is_intact(&self, store: &Store) -> Result<bool, DbErr> {
        let Some((id, at)) = self.newest else { return Ok(true) };
        let same = Entity::find_by_id(id).filter(Column::At.eq(at)).select_only().column(Column::Id);
        Ok(same.into_tuple::<i64>().one(store.resolving()).await?.is_some())
    }

    /// The changes since this cursor, and the cursor that follows them.
    pub async fn read(&self, store: &Store) -> Result<(Changes, Self), DbErr> {
        let query = if store.is_postgres() {
            // The join yields the new snapshot even when there are no events. Rows that were restored from
            // another server can have ids of transactions that this one is yet to reach.
            const UNSEEN: &str = "
                SELECT event.id, event.at, event.link_id, pg_current_snapshot()::text,
                    kind, CASE kind WHEN 'code_freed' THEN before END
                FROM (VALUES (1)) AS once
                LEFT JOIN (
                    (SELECT id, at, link_id, kind, before FROM event
                     WHERE xid >= $1 AND xid < (SELECT pg_snapshot_xmax(pg_current_snapshot())::text::bigint)
                     ORDER BY xid LIMIT $3)
                    UNION ALL SELECT id, at, link_id, kind, before FROM event WHERE xid = ANY ($2)
                ) AS event ON true";
            let (first_unseen, running) = unseen(&self.snapshot);
            let values = [first_unseen.into(), running.into(), (MOST_TO_FOLLOW as i64).into()];
            Statement::from_sql_and_values(store.backend(), UNSEEN, values)
        } else {
            const LATER: &str = "
                SELECT id, at, link_id, '', kind, CASE kind WHEN 'code_freed' THEN before END
                FROM event WHERE id > ? ORDER BY id LIMIT ?";
            let values = [self.newest.map_or(0, |(id, _)| id).into(), (MOST_TO_FOLLOW as i64).into()];
            Statement::from_sql_and_values(store.backend(), LATER, values)
        };
        let rows = store.resolving().query_all_raw(query).await?;

        let mut changes = Changes::default();
        let mut next = self.clone();
        for row in &rows {
            next.snapshot = row.try_get_by_index(3)?;
            let Some(id) = row.try_get_by_index(0)? else { continue };
            next.newest = next.newest.max(Some((id, row.try_get_by_index(1)?)));
            let freed: Option<String> = row.try_get_by_index(5)?;
            changes.freed_codes.extend(freed.and_then(|json| serde_json::from_str::<String>(&json).ok()));
            // One that this release doesn't know may have changed anything.
            let kind = row.try_get_by_index(4).unwrap_or(Kind::RulesChanged);
            match row.try_get_by_index(2)? {
                Some(link_id) => {
                    changes.links.push(link_id);
                    changes.edited.extend((kind != Kind::LinkCreated).then_some(link_id));
                }
                None => changes.rules |= kind == Kind::RulesChanged,
            }
        }
        changes.links.sort_unstable();
        changes.links.dedup();
        changes.everything =
            rows.len() >= MOST_TO_FOLLOW || unseen(&next.snapshot).0 < unseen(&self.snapshot).0;
        Ok((changes, next))
    }
}

/// The transactions that a snapshot couldn't see: all from its `xmax` on, and those that were running.
fn unseen(snapshot: &str) -> (i64, Vec<i64>) {
    let mut ids = snapshot.split([':', ',']).skip(1).filter_map(|id| id.parse().ok());
    (ids.next().unwrap_or_default(), ids.collect())
}

/// The links edited since a moment or a little before, unless there are too many to list.
pub(crate) async fn edits_since(
    db: &impl ConnectionTrait,
    since: Time,
) -> Result<Option<Vec<LinkId>>, DbErr> {
    // No index has the times, but ids follow them, to within the length of one bulk change.
    let older = Entity::find()
        .select_only()
        .column(Column::Id)
        .filter(Column::At.lt(since.minus(Duration::from_mins(10))));
    let older: Option<i64> = older.order_by_desc(Column::Id).into_tuple().one(db).await?;
    let edits = Entity::find().select_only().column(Column::LinkId).filter(Column::Id.gt(older.unwrap_or(0)));
    let edits = edits.filter(Column::LinkId.is_not_null()).filter(Column::Kind.ne(Kind::LinkCreated));
    let edits: Vec<_> = edits.limit(MOST_TO_FOLLOW as u64).into_tuple().all(db).await?;
    Ok((edits.len() < MOST_TO_FOLLOW).then_some(edits))
}
