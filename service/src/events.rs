//! The record of every change, which caches follow and which history is read from.

use std::ops::Range;
use std::time::Duration;

use sea_orm::sea_query::{Expr, Query};
use sea_orm::{
    ColumnTrait, Condition, ConnectionTrait, DbErr, EntityTrait, QueryFilter, QueryOrder, QuerySelect,
    Statement,
};

use crate::Time;
use crate::store::{Store, insert_all};

pub(crate) use entity::{Kind, Model as Row};

mod entity {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "event")]
    pub struct Model {
        #[sea_orm(primary_key)]
        pub id: i64,
        pub at: crate::Time,
        pub kind: Kind,
        pub account_id: Option<i64>,
        pub workspace_id: Option<i64>,
        pub link_id: Option<i64>,
        pub before: Option<String>,
        pub after: Option<String>,
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum)]
    #[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
    pub enum Kind {
        LinkCreated,
        LinkChanged,
        LinkPurged,
        /// `before` is the code, which no link leads to any more.
        CodeFreed,
        /// Every node must read the rules, the policy, the domains and the shards again. `after` says why.
        RulesChanged,
        /// `after` is a sentence for the audit log, and nothing follows from it.
        Noted,
    }

    no_relations!();
}

use entity::{Column, Entity};

/// Further behind than this, a node is better off loading everything again.
const MOST_TO_FOLLOW: usize = 100_000;

pub(crate) struct Event {
    pub kind: Kind,
    /// Who did it. Background work has no account.
    pub account_id: Option<i64>,
    pub workspace_id: Option<i64>,
    pub link_id: Option<i64>,
    pub before: Option<String>,
    pub after: Option<String>,
}

/// What an event holds before and after.
pub(crate) fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("every key is text")
}

pub(crate) async fn record(txn: &impl ConnectionTrait, at: Time, events: Vec<Event>) -> Result<(), DbErr> {
    let row = |Event { kind, account_id, workspace_id, link_id, before, after }| Row {
        id: 0,
        at,
        kind,
        account_id,
        workspace_id,
        link_id,
        before,
        after,
    };
    insert_all(txn, events.into_iter().map(row).collect::<Vec<_>>(), "").await.map(drop)
}

/// A link's newest events among a range of ids, newest first.
pub(crate) async fn of_link(
    db: &impl ConnectionTrait,
    link_id: i64,
    ids: Range<i64>,
    most: u64,
) -> Result<Vec<Row>, DbErr> {
    let select = Entity::find().filter(Column::LinkId.eq(link_id)).filter(Column::Id.gte(ids.start));
    select.filter(Column::Id.lt(ids.end)).order_by_desc(Column::Id).limit(most).all(db).await
}

/// The newest events before an id, of one workspace or account or of all.
pub(crate) async fn before(
    db: &impl ConnectionTrait,
    id: i64,
    (workspace_id, account_id): (Option<i64>, Option<i64>),
    most: u64,
) -> Result<Vec<Row>, DbErr> {
    let whose = Condition::all()
        .add_option(workspace_id.map(|id| Column::WorkspaceId.eq(id)))
        .add_option(account_id.map(|id| Column::AccountId.eq(id)));
    Entity::find().filter(whose).filter(Column::Id.lt(id)).order_by_desc(Column::Id).limit(most).all(db).await
}

/// A workspace's first changes to links after an id. Each was written under the workspace's lock, so on
/// PostgreSQL too they commit in the order of their ids.
pub(crate) async fn after(
    db: &impl ConnectionTrait,
    workspace_id: i64,
    id: i64,
    most: u64,
) -> Result<Vec<Row>, DbErr> {
    let select = Entity::find().filter(Column::WorkspaceId.eq(workspace_id)).filter(Column::Id.gt(id));
    let select = select.filter(Column::Kind.is_in([Kind::LinkCreated, Kind::LinkChanged]));
    select.order_by_asc(Column::Id).limit(most).all(db).await
}

/// The links edited since a moment or a little before, unless there are too many to list.
pub(crate) async fn edits_since(db: &impl ConnectionTrait, since: Time) -> Result<Option<Vec<i64>>, DbErr> {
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

/// Erases what the events say about links that have been deleted for good. The rows stay, so that a
/// node that is behind still hears that each link changed.
pub(crate) async fn erase_history(txn: &impl ConnectionTrait, link_ids: &[i64]) -> Result<(), DbErr> {
    let mut update = Query::update();
    update.table(Entity).and_where(Column::LinkId.is_in(link_ids.iter().copied()));
    update.values([(Column::Before, Expr::null()), (Column::After, Expr::null())]);
    txn.execute(&update).await.map(drop)
}

/// How far a node has followed the events.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cursor {
    /// The id and time of the newest event seen. SQLite commits in the order of ids.
    newest: Option<(i64, Time)>,
    /// PostgreSQL doesn't, so there we keep the snapshot of the last read, as `xmin:xmax:running,…`.
    snapshot: String,
}

/// What has changed since a cursor, in no order.
#[derive(Debug, Default)]
pub(crate) struct Changes {
    pub links: Vec<i64>,
    /// Those of them that aren't only new.
    pub edited: Vec<i64>,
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

    /// Whether the database still has what we last saw. After a restore or a failover it may not.
    pub async fn is_intact(&self, store: &Store) -> Result<bool, DbErr> {
        let Some((id, at)) = self.newest else { return Ok(true) };
        Ok(Entity::find_by_id(id).filter(Column::At.eq(at)).one(store.resolving()).await?.is_some())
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

        let (mut changes, mut next) = (Changes::default(), self.clone());
        for row in &rows {
            next.snapshot = row.try_get_by_index(3)?;
            let Some(id) = row.try_get_by_index(0)? else { continue };
            next.newest = next.newest.max(Some((id, row.try_get_by_index(1)?)));
            let freed: Option<String> = row.try_get_by_index(5)?;
            changes.freed_codes.extend(freed.and_then(|json| serde_json::from_str::<String>(&json).ok()));
            let kind: Kind = row.try_get_by_index(4)?;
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
