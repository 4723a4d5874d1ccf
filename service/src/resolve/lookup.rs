//! Reads targets from the database. No query joins `address` to `url`, since they shard differently.

use std::collections::HashMap;

use domain::address::{fold, trim};
use sea_orm::{ColumnTrait, DatabaseConnection, DbErr, EntityTrait, QueryFilter, QuerySelect};

use super::{Gone, Target};
use crate::Time;
use crate::links::entity::url::DisabledBy;
use crate::links::entity::{address, custom_url, url};
use crate::links::{LinkId, MAIN_DOMAIN};

pub(super) async fn find(db: &DatabaseConnection, asked: &str) -> Result<Option<Target>, DbErr> {
    let trimmed = Some(trim(asked)).filter(|trimmed| *trimmed != asked);
    for spelling in [asked].into_iter().chain(trimmed) {
        let mut row = address::spelled(spelling).one(db).await?;
        if row.is_none()
            && let Some(alias) = custom_url::Entity::find_by_id((MAIN_DOMAIN, fold(spelling))).one(db).await?
        {
            row = address::spelled(&alias.alias).one(db).await?;
        }
        if let Some(row) = row {
            return Ok(targets(db, vec![(row.spelling, row.link_id, row.retired)]).await?.pop());
        }
    }
    Ok(None)
}

/// Every address that these links have, or had last.
pub(super) async fn of_links(db: &DatabaseConnection, link_ids: &[i64]) -> Result<Vec<Target>, DbErr> {
    use address::Column::{LinkId, Retired, Spelling};
    let select = address::Entity::find().select_only().columns([Spelling, LinkId, Retired]);
    targets(db, select.filter(LinkId.is_in(link_ids.iter().copied())).into_tuple().all(db).await?).await
}

async fn targets(db: &DatabaseConnection, addresses: Vec<(String, i64, bool)>) -> Result<Vec<Target>, DbErr> {
    use url::Column::{DeletedAt, Destination, DisabledBy as Disabled, Host, Id};
    let mut ids: Vec<_> = addresses.iter().map(|(_, link_id, _)| LinkId(*link_id)).collect();
    ids.sort_unstable();
    ids.dedup();
    let select = url::Entity::find().select_only().columns([Id, Host, Destination, Disabled, DeletedAt]);
    type Row = (i64, Option<String>, String, Option<DisabledBy>, Option<Time>);
    let rows: Vec<Row> = select.filter(LinkId::rows(&ids)).into_tuple().all(db).await?;
    let links: HashMap<_, _> = rows.iter().map(|row| (row.0, row)).collect();

    let target = |(spelling, id, retired): (String, i64, bool)| match links.get(&id).filter(|_| !retired) {
        Some((_, host, destination, None, None)) => {
            Target::live(id, &spelling, host.as_deref().unwrap_or_default(), destination)
        }
        Some((.., Some(_), _)) => Target::gone(id, &spelling, Gone::Disabled),
        Some(_) | None => Target::gone(id, &spelling, Gone::Deleted),
    };
    Ok(addresses.into_iter().map(target).collect())
}
