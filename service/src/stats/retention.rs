//! Deletes single visits, and what else is kept only for a time.

use sea_orm::sea_query::{Expr, ExprTrait};
use sea_orm::{ColumnTrait, DbErr, EntityTrait, QueryFilter, QuerySelect};
use serde::{Deserialize, Serialize};

use super::span::Span;
use super::summary::{Column, Entity, WHOLE};
use super::{intake, own_database, visit};
use crate::clock::DAY;
use crate::instance::{self, Setting};
use crate::store::delete_in_turns;
use crate::{Pith, Time};

/// The UTC midnight before which visits may be gone. It never goes back, even if the setting is raised.
#[derive(Default, Serialize, Deserialize)]
struct KeptSince(Time);

impl Setting for KeptSince {
    const NAME: &str = "visits_kept_since";
    const STAND_IN: Option<fn() -> Self> = Some(Self::default);
}

pub(super) async fn kept_since(pith: &Pith) -> Result<Time, DbErr> {
    Ok(instance::get::<KeptSince>(pith.store.statistics()).await?.unwrap_or_default().0)
}

pub(crate) async fn delete_expired(pith: &Pith) -> Result<(), DbErr> {
    let today = pith.now().floor(DAY);
    // A backlog in this node's journal, which holds the addresses themselves, keeps its salts up to a week.
    let in_use = pith.journal.described_until().floor(DAY);
    intake::forget_before(pith, Ord::clamp(in_use, today.minus(DAY * 7), today.minus(DAY))).await?;

    let horizon = today.minus(DAY * pith.visit_days);
    // A workspace's own hours go last, so they show that it still has something to delete.
    let is_expired = Column::LinkId.eq(WHOLE).and(Column::Span.eq(Span::Hour)).and(Column::Start.lt(horizon));
    let expiring = Entity::find().select_only().column(Column::WorkspaceId).distinct().filter(is_expired);
    let workspaces: Vec<i64> = expiring.into_tuple().all(pith.store.statistics()).await?;
    if !workspaces.is_empty() && kept_since(pith).await? < horizon {
        instance::set(pith.store.write_statistics(), &KeptSince(horizon)).await?;
    }
    if kept_since(pith).await? > today {
        // The clock was ahead.
        instance::set(pith.store.write_statistics(), &KeptSince(today)).await?;
    }
    own_database::drop_days_before(pith, horizon).await?;
    for id in workspaces {
        let theirs = Expr::col("workspace_id").eq(id);
        let visits = theirs.clone().and(Expr::col("minute").lt(visit::minute(horizon)));
        delete_in_turns(pith.store.write_statistics(), "visit", &["id"], visits).await?;
        let hours = theirs.and(Column::Span.eq(Span::Hour)).and(Column::Start.lt(horizon));
        for whose in [Column::LinkId.ne(WHOLE), Column::LinkId.eq(WHOLE)] {
            let key = ["link_id", "workspace_id", "span", "start"];
            delete_in_turns(pith.store.write_statistics(), "summary", &key, hours.clone().and(whose)).await?;
        }
    }
    Ok(())
}
