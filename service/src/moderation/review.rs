//! Shows admins what their lists do: to text that they try, and to the aliases that already exist.

use domain::{Alias, Destination};
use sea_orm::sea_query::ExprTrait;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use super::{ModerationError, Taker};
use crate::access::Permission::Administer;
use crate::domains::DomainId;
use crate::links::entity::custom_url::{Column, Entity, Model};
use crate::links::{Link, LinkId};
use crate::paging::{TABLE_ROWS, bad_cursor};
use crate::pith::off_thread;
use crate::{Actor, Page, Pith, Result, accounts, workspaces};

/// The aliases looked at for one page of conflicts.
const MOST_SCANNED: u64 = 20_000;

/// How text would fare, for each thing that it could be. The error is the reason for a refusal.
#[derive(Clone, Debug)]
pub struct Verdict {
    pub as_alias: Option<Result<()>>,
    pub as_destination: Option<Result<()>>,
}

/// An existing alias that today's words would refuse.
#[derive(Clone, Debug)]
pub struct Conflict {
    pub alias: String,
    pub rule: ModerationError,
    pub domain: DomainId,
    /// With none, a workspace gave the alias up, and so keeps it from the user for whom it is reserved.
    pub link: Option<Link>,
    pub owner: Option<String>,
    pub reserved_for: Option<String>,
}

pub fn try_out(pith: &Pith, actor: &Actor, text: &str) -> Result<Verdict> {
    actor.require(Administer)?;
    let as_alias = Alias::parse(text).map(|alias| Ok(pith.rules.get().check_alias(alias.as_str(), None)?));
    let as_destination = Destination::parse(text, &pith.link_settings().schemes)
        .map(|destination| crate::links::check_destination(pith, &destination));
    Ok(match (as_alias, as_destination) {
        (Err(_), Err(error)) if text.contains(':') => {
            Verdict { as_alias: None, as_destination: Some(Err(error.into())) }
        }
        (Err(error), Err(_)) => Verdict { as_alias: Some(Err(error.into())), as_destination: None },
        (as_alias, as_destination) => {
            Verdict { as_alias: as_alias.ok(), as_destination: as_destination.ok() }
        }
    })
}

/// A page may be short, or empty, and still have a cursor.
pub async fn conflicts(pith: &Pith, actor: &Actor, cursor: Option<&str>) -> Result<Page<Conflict>> {
    actor.require(Administer)?;
    let cursor = cursor.unwrap_or("0 ").replace('\0', "");
    let (on, after) = cursor
        .split_once(' ')
        .and_then(|(on, after)| Some((on.parse::<i64>().ok()?, after)))
        .ok_or_else(bad_cursor)?;
    let select = Entity::find()
        .filter(Column::DomainId.gte(on))
        .filter(Column::DomainId.gt(on).or(Column::Fold.gt(after)));
    let select = select.order_by_asc(Column::DomainId).order_by_asc(Column::Fold);
    let cursor_after = |row: &Model| format!("{} {}", row.domain_id, row.fold);
    let scanned =
        Page::cut(select.limit(MOST_SCANNED + 1).all(pith.store.read()).await?, MOST_SCANNED, cursor_after);

    let rules = std::sync::Arc::clone(&pith.rules.get());
    let refused = off_thread(move || {
        let refusal = |row: &Model| {
            let taker = Taker { workspace_id: row.workspace_id, account_id: 0 };
            let matters = row.link_id.is_some() || rules.reserved_for(&row.alias).is_some();
            rules.check_alias(&row.alias, Some(taker)).err().filter(|_| matters)
        };
        let refused = scanned.items.into_iter().filter_map(|row| Some((refusal(&row)?, row)));
        refused.take(TABLE_ROWS as usize + 1).collect()
    });
    let refused = Page::cut(refused.await, TABLE_ROWS, |(_, row)| cursor_after(row));

    let ids: Vec<_> = refused.items.iter().filter_map(|(_, row)| row.link_id.map(LinkId)).collect();
    let links = Link::load(pith.store.read(), &ids).await?;
    let owners =
        accounts::emails_of(pith.store.read(), links.iter().map(|link| link.made_by).collect::<Vec<_>>())
            .await?;
    let mut items = Vec::new();
    for (rule, row) in refused.items {
        let link = links.iter().find(|link| Some(link.id.0) == row.link_id).cloned();
        let client = pith.rules.get().reserved_for(&row.alias);
        let reserved_for = workspaces::names(pith, client).await?.into_values().next();
        let owner = link.as_ref().and_then(|link| owners.get(&link.made_by).cloned());
        if let Some(client) = &reserved_for
            && (owner.as_ref() == Some(client)
                || workspaces::has_owner(pith, row.workspace_id, client).await?)
        {
            continue;
        }
        items.push(Conflict {
            alias: row.alias,
            rule,
            domain: DomainId(row.domain_id),
            link,
            owner,
            reserved_for,
        });
    }
    Ok(Page { items, next_cursor: refused.next_cursor.or(scanned.next_cursor) })
}
