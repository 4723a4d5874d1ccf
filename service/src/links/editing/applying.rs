//! Making a change to one link, under its workspace's lock.

use domain::{Tags, Title};

use super::change::{Change, Edit};
use super::new_alias::{add_alias, place_of};
use crate::access::{Author, Permission, Quota, Step};
use crate::domains::check_destination;
use crate::identity::accounts;
use crate::links::LinkStore;
use crate::links::batch::Batch;
use crate::links::link::{DisabledBy, Link, LinkError, TitleSource, tag_key};
use crate::links::tables::{Rows, aliases, external_ids, forwarders, link_to};
use crate::{Actor, Error, LinkId, Result, WorkspaceId};

pub async fn change(link_store: &LinkStore, actor: &Actor, id: LinkId, change: Change) -> Result<Link> {
    let is_moderation = matches!(change, Change::Disable | Change::Enable(_));
    actor.require(if is_moderation { Permission::Administer } else { Permission::WriteLinks })?;
    let (mut batch, link) = hold(link_store, id, (!is_moderation).then_some(actor.workspace_id)).await?;
    if Step::of(actor).outcome::<bool>(&batch.txn).await?.is_some() {
        return Ok(link);
    }
    let link = apply(&mut batch, actor.author(), link, &change).await?;
    Step::of(actor).note(&batch.txn, true).await?;
    batch.commit().await?;
    Ok(link)
}

/// Ends the wait for a title, unless someone has typed one or changed the destination meanwhile.
pub(crate) async fn set_fetched_title(
    link_store: &LinkStore,
    asked: &Link,
    title: Option<Title>,
) -> Result<()> {
    let (mut batch, before) = hold(link_store, asked.id, Some(asked.workspace_id)).await?;
    if before.title_source == TitleSource::Pending && before.destination == asked.destination {
        let title_source = if title.is_some() { TitleSource::Page } else { TitleSource::Nowhere };
        let mut after =
            Link { title: title.map(|title| title.as_str().into()), title_source, ..before.clone() };
        batch.update(None, &before, &mut after).await?;
    }
    Ok(batch.commit().await?)
}

/// Begins a batch on one link, which must be in `workspace_id` if that is given.
pub(crate) async fn hold(
    link_store: &LinkStore,
    id: LinkId,
    workspace_id: Option<WorkspaceId>,
) -> Result<(Batch<'_>, Link)> {
    Rows::of_links(&[id]).require_readable(&link_store.store)?;
    let workspace_id = match workspace_id {
        Some(workspace_id) => workspace_id,
        None => Link::load(link_store.store.read(), &[id]).await?.pop().ok_or(Error::NotFound)?.workspace_id,
    };
    let batch = Batch::begin(link_store, [workspace_id]).await?;
    let link = Link::load(&batch.txn, &[id]).await?.pop().filter(|link| link.workspace_id == workspace_id);
    Ok((batch, link.ok_or(Error::NotFound)?))
}

/// Makes one change to one link. A refusal leaves the batch as it was, unless the change was to an alias too.
pub(crate) async fn apply(batch: &mut Batch<'_>, by: Author, before: Link, change: &Change) -> Result<Link> {
    if !matches!(change, Change::Disable | Change::Enable(_)) {
        by.require_may_change(before.made_by)?;
    }
    match (change, before.require_editable()) {
        (Change::Trash | Change::Restore | Change::Disable | Change::Enable(_), _) => {}
        (Change::Mend(_), Err(LinkError::Damaged)) => {}
        (_, editable) => editable?,
    }
    batch.require_writable(Rows::of_links(&[before.id]))?;
    let mut link = before.clone();
    match change {
        Change::Edit(edit) => apply_edit(batch, by, &mut link, edit).await?,
        Change::Replace(replacement) => {
            let edit = replacement.edit_of(&link, &batch.link_store.store.link_settings().schemes)?;
            apply_edit(batch, by, &mut link, &edit).await?;
        }
        Change::AddAlias(alias) => _ = add_alias(batch, by, &mut link, alias).await?,
        Change::RemoveAlias(alias) => {
            let place = place_of(&link, alias).ok_or(Error::NotFound)?;
            batch.require_writable(Rows::of_alias(alias))?;
            aliases::free(&batch.txn, link.domain, &link.aliases.remove(place)).await?;
        }
        Change::AddTags(tags) => {
            link.tags = Tags::parse(link.tags.iter().chain(tags.names()))?.names().to_vec()
        }
        Change::ReplaceTags(old, new) => {
            let kept = link
                .tags
                .iter()
                .filter_map(|tag| if old.contains(&tag_key(tag)) { new.as_ref() } else { Some(tag) });
            link.tags = Tags::parse(kept)?.names().to_vec();
        }
        Change::Rule(change) => change.apply(&mut link.controls.rules)?,
        Change::Revive if link.idle_deadline(&batch.link_store.store).is_some() => {
            link.updated_at = batch.now
        }
        Change::Revive => {}
        Change::Mend(None) if link.has_lost_destination() => {
            return Err(Error::invalid("url", "Its destination can’t be read, so give it again."));
        }
        Change::Mend(_) if !link.is_damaged() => {}
        Change::Mend(destination) => {
            link.damaged.clear();
            apply_edit(batch, by, &mut link, &Edit { destination: destination.clone(), ..Edit::default() })
                .await?;
        }
        Change::Trash => link.deleted_at = link.deleted_at.or(Some(batch.now)),
        Change::Restore if link.deleted_at.take().is_some() => {
            check_one_to_one(batch, &link).await?;
            let quota = accounts::quota_of(&batch.link_store.identity, &batch.txn, link.made_by).await?;
            batch.make_room(link.made_by, Quota { daily: None, ..quota }).await?;
        }
        Change::Restore => {}
        Change::Disable => link.disabled_by = Some(DisabledBy::Admin),
        Change::Enable(Some(shown)) if link.is_disabled() && link.updated_at != *shown => {
            return Err(Error::refused(
                "That link has changed since you opened the page, and stays disabled.",
            ));
        }
        Change::Enable(_) => {
            batch.changes.enabled_by_admin.push(link.id);
            link.disabled_by = None;
        }
    }
    if link.controls != before.controls {
        link.controls.check(&batch.link_store.domains, &before.controls)?;
    }
    check_forwarding(batch, &before, &link).await?;
    if link.details.external_id != before.details.external_id {
        external_ids::require_free(&batch.txn, &link).await?;
    }
    if link.idle_at.is_some()
        && (matches!(change, Change::Revive)
            || link.details.is_pinned
            || link.details.in_print == Some(true)
            || !link.aliases.is_empty())
    {
        link.idle_at = None;
        check_one_to_one(batch, &link).await?;
    }
    if link.aliases != before.aliases {
        aliases::save_order(&batch.txn, &link).await?;
    }
    batch.update(Some(by.id), &before, &mut link).await?;
    Ok(link)
}

async fn apply_edit(batch: &mut Batch<'_>, by: Author, link: &mut Link, edit: &Edit) -> Result<()> {
    let typed_title = edit.title.as_ref().map(|title| title.as_ref().map(|title| title.as_str().to_owned()));
    match typed_title.filter(|title| *title != link.title) {
        Some(title @ Some(_)) => (link.title, link.title_source) = (title, TitleSource::Person),
        // Clearing your own title brings back the page's. Clearing the page's leaves none.
        Some(None) if link.title_source == TitleSource::Person => link.await_title(&batch.link_store.store),
        Some(None) => (link.title, link.title_source) = (None, TitleSource::Nowhere),
        None => {}
    }
    let destination = edit.destination.as_ref().unwrap_or(&link.destination);
    let destination =
        edit.utm.as_ref().map_or_else(|| Ok(destination.clone()), |utm| utm.put_on(destination))?;
    if destination != link.destination {
        check_destination(&batch.link_store.domains, &destination)?;
        link.destination = destination;
        link.broken_at = None;
        check_one_to_one(batch, link).await?;
        if link.title_source != TitleSource::Person {
            link.await_title(&batch.link_store.store);
        }
    }
    if let Some(tags) = &edit.tags {
        link.tags = tags.names().to_vec();
    }
    link.controls = edit.controls.clone().over(std::mem::take(&mut link.controls));
    link.controls.archive.take_if(|_| link.broken_at.is_none() || !link.controls.archives_if_broken);
    if let Some(utm) = &edit.utm {
        link.controls.put_on_destinations(utm)?;
    }
    link.details = edit.details.clone().over(std::mem::take(&mut link.details));
    match &edit.alias {
        Some(Some(alias)) => {
            let place = add_alias(batch, by, link, alias).await?;
            link.aliases[..=place].rotate_right(1);
        }
        Some(None) if !link.aliases.is_empty() => {
            aliases::free(&batch.txn, link.domain, &link.aliases.remove(0)).await?
        }
        Some(None) | None => {}
    }
    Ok(())
}

async fn check_forwarding(batch: &Batch<'_>, before: &Link, link: &Link) -> Result<()> {
    link.controls.check_forwarding(&link.destination)?;
    let is_new = |it: &&String| {
        !before.controls.forwards_path || !(before.aliases.contains(it) || **it == before.code)
    };
    for spelling in
        link.aliases.iter().chain([&link.code]).filter(|_| link.controls.forwards_path).filter(is_new)
    {
        let free =
            forwarders::require_nothing_under(&batch.txn, link.workspace_id, link.domain, spelling).await;
        free.map_err(|error| if before.controls.forwards_path { error } else { error.at("forward_path") })?;
    }
    Ok(())
}

pub(crate) async fn check_one_to_one(batch: &Batch<'_>, link: &Link) -> Result<()> {
    let is_taken = batch.link_store.store.link_settings.load().one_to_one
        && link_to(
            &batch.link_store.store,
            &batch.txn,
            link.workspace_id,
            link.domain,
            &link.destination,
            &link.controls,
        )
        .await?
        .is_some();
    if is_taken { Err(LinkError::DestinationTaken.into()) } else { Ok(()) }
}
