//! The links that someone may have meant, among those of all their workspaces.

use std::collections::HashMap;

use domain::address::fold;
use sea_orm::{ColumnTrait, DbErr, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use crate::access::Permission::ManageAccount;
use crate::domains::DomainId;
use crate::identity::workspaces;
use crate::links::link::Link;
use crate::links::tables::entity::{custom_url, link_total};
use crate::storage::Store;
use crate::{Actor, LinkId, Result, WorkspaceId};

const MOST_SHOWN: usize = 8;
/// Of the aliases that start alike, and of the most clicked links. A bound keeps each keystroke cheap.
const MOST_COMPARED: u64 = 1_000;
/// No alias is longer.
const MAX_CHARS: usize = 128;

/// Each with the alias of its that is like `typed`, the nearest first.
pub async fn nearest(store: &Store, actor: &Actor, on: DomainId, typed: &str) -> Result<Vec<(String, Link)>> {
    actor.require(ManageAccount)?;
    let typed: String = fold(typed.trim_matches('/')).replace('\0', " ").chars().take(MAX_CHARS).collect();
    let theirs = workspaces::of_account(store.read(), actor.account_id).await?;
    let theirs = Vec::from_iter(theirs.iter().map(|it| it.id));
    let rank = |(alias, id): (String, LinkId)| Some((distance(&typed, &fold(&alias))?, alias, id));
    let mut ranked =
        Vec::from_iter(candidates(store, &theirs, on, &typed).await?.into_iter().filter_map(rank));
    ranked.sort();
    // Some of them may be in the trash.
    ranked.truncate(4 * MOST_SHOWN);

    let links = Link::load(store.read(), &Vec::from_iter(ranked.iter().map(|it| it.2))).await?;
    let is_shown = |link: &Link| link.deleted_at.is_none() && theirs.contains(&link.workspace_id);
    let mut links: HashMap<_, _> = links.into_iter().filter(is_shown).map(|link| (link.id, link)).collect();
    let found = ranked.into_iter().filter_map(|(_, alias, id)| Some((alias, links.remove(&id)?)));
    Ok(found.take(MOST_SHOWN).collect())
}

async fn candidates(
    store: &Store,
    theirs: &[WorkspaceId],
    on: DomainId,
    typed: &str,
) -> Result<HashMap<String, LinkId>, DbErr> {
    use custom_url::Column::{Alias, DomainId as On, Fold, LinkId as Holder, WorkspaceId as Within};
    let db = store.read();
    let aliases = custom_url::Entity::find().select_only().columns([Alias, Holder]);
    let mut found = HashMap::new();
    for start in [typed.into(), typed.chars().take(2).collect::<String>()] {
        let alike = aliases
            .clone()
            .filter(On.eq(on))
            .filter(Fold.between(start.clone(), format!("{start}{}", char::MAX)));
        let alike = alike.filter(Within.is_in(theirs.to_vec())).filter(Holder.is_not_null());
        found.extend(alike.limit(MOST_COMPARED).into_tuple::<(String, LinkId)>().all(db).await?);
    }
    for &workspace_id in theirs {
        let ids = link_total::Entity::find().select_only().column(link_total::Column::LinkId);
        let ids = ids.filter(link_total::Column::WorkspaceId.eq(workspace_id));
        let ids = ids.order_by_desc(link_total::Column::Clicks).limit(MOST_COMPARED);
        let popular =
            aliases.clone().column(On).filter(Holder.is_in(ids.into_tuple::<LinkId>().all(db).await?));
        let popular = popular.into_tuple::<(String, LinkId, DomainId)>().all(db).await?;
        found.extend(popular.into_iter().filter(|it| it.2 == on).map(|(alias, id, _)| (alias, id)));
    }
    Ok(found)
}

/// With `None`, they aren't alike. An alias that only goes on from what was typed is the nearest.
fn distance(typed: &str, alias: &str) -> Option<usize> {
    let without_path = Vec::from_iter(typed.split('/').take(alias.split('/').count())).join("/");
    let slips = strsim::osa_distance(&without_path, alias);
    match slips {
        _ if alias.starts_with(typed) => Some(0),
        _ if slips <= alias.chars().count().div_ceil(4) => Some(slips),
        _ => (typed.len() > 2 && alias.contains(typed)).then_some(3),
    }
}
