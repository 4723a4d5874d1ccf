//! What a link's owner sees of its checks, and can do about one that failed.

use domain::Destination;
use sea_orm::{ActiveModelTrait, EntityTrait, IntoActiveModel};

use super::entity::{Entity, Model as Row};
use super::site::site_of;
use super::{Checks, archive};
use crate::access::{Note, Step};
use crate::links::{self, Edit, Link};
use crate::storage::Store;
use crate::{Actor, Error, LinkId, Result, Time};

/// What is known of a link's destination. All is empty until it has been checked.
#[derive(Clone, Debug, Default)]
pub struct Check {
    pub checked_at: Option<Time>,
    pub worked_at: Option<Time>,
    /// What the last check found, if the link is broken.
    pub fault: Option<String>,
    /// The other site that a broken link now ends on.
    pub moved_to: Option<String>,
}

async fn row_of(store: &Store, link: &Link) -> Result<Option<Row>> {
    let row = Entity::find_by_id(link.id).one(store.read()).await?;
    Ok(row.filter(|row| row.destination == link.destination.as_str()))
}

pub async fn get(store: &Store, actor: &Actor, id: LinkId) -> Result<Check> {
    let link = links::get(store, actor, id).await?;
    let Some(row) = row_of(store, &link).await? else { return Ok(Check::default()) };
    Ok(Check {
        checked_at: row.checked_at,
        worked_at: row.worked_at,
        fault: link.broken_at.map(|_| row.fault),
        moved_to: link.broken_at.and(row.moved_to).as_deref().map(site_of),
    })
}

/// Takes a broken link to be right as it is. `site` is the other site that the actor saw it end on, if any.
pub async fn accept(checks: &Checks, actor: &Actor, id: LinkId, site: Option<&str>) -> Result<Link> {
    let store = &checks.store;
    let link = links::get_to_edit(store, actor, id).await?;
    if let Some(row) = row_of(store, &link).await?.filter(Row::is_broken) {
        let moved_to = row.moved_to.as_deref().map(site_of);
        if moved_to != site.map(|site| site.trim().to_lowercase()) {
            return Err(Error::invalid(
                "site",
                "The last check found something else. Look at the link again.",
            ));
        }
        let text = match &moved_to {
            Some(site) => format!("Accepted that /{} ends on {site}.", link.address()),
            None => format!("Said that /{} works again.", link.address()),
        };
        let page = row.moved_to.clone().or(row.page.clone());
        let accepted = Row { page, next_at: store.now(), ..row.without_failures() };
        let txn = store.begin().await?;
        Entity::update(accepted.into_active_model().reset_all()).exec(&txn).await?;
        Note::here(actor, text).commit(store, txn).await?;
    }
    links::set_broken(&checks.link_store, &link, false, None).await?;
    links::get(store, actor, id).await
}

/// Makes a copy from when a broken link last worked its destination. Unlike the copy that stands in by
/// itself, it stays, whatever comes to be at the old address.
pub async fn use_archive(checks: &Checks, actor: &Actor, id: LinkId) -> Result<Link> {
    let link = links::get_to_edit(&checks.store, actor, id).await?;
    if Step::of(actor).outcome::<bool>(checks.store.read()).await?.is_some() {
        return Ok(link);
    }
    let not_broken = || Error::refused("That link isn’t broken, so it keeps its destination.");
    link.broken_at.ok_or_else(not_broken)?;
    // A copy would be a way round a block.
    checks.link_store.rules.check_blocks(&link.destination)?;
    let copy = find_copy(checks, &link).await?;
    if links::get(&checks.store, actor, id).await?.destination != link.destination {
        return Err(not_broken());
    }
    let edit = Edit { destination: Some(copy), ..Edit::default() };
    links::change(&checks.link_store, actor, id, edit.into()).await
}

async fn find_copy(checks: &Checks, link: &Link) -> Result<Destination> {
    if let Some(copy) = &link.controls.archive {
        return Ok(copy.clone());
    }
    match archive::last_good_copy(checks, link, row_of(&checks.store, link).await?.as_ref()).await {
        Ok(copy) => copy.ok_or_else(|| Error::refused("The archive has no copy from when that page worked.")),
        Err(error) => Err(Error::refused(format!("The archive didn’t answer: {error}. Try again later."))),
    }
}
