//! A row whose link is here already.

use domain::{Alias, Tags};
use sea_orm::sea_query::{Expr, ExprTrait};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

use super::holders::AddressHolders;
use super::{ImportWriter, Incoming, RowOutcome};
use crate::links::batch::Batch;
use crate::links::editing::{self, Change, Edit};
use crate::links::link::{Controls, ControlsEdit, DetailsEdit, Link, LinkError, MAX_ALIASES};
use crate::links::qr_style;
use crate::links::tables::aliases::Holder;
use crate::links::tables::entity::link_total::{Column, Entity};
use crate::rules::Requester;
use crate::{Error, LinkId, Result};

pub(super) async fn settle(
    writer: &ImportWriter<'_>,
    batch: &mut Batch<'_>,
    holders: &mut AddressHolders,
    id: LinkId,
    row: &Incoming,
) -> Result<RowOutcome> {
    let before = holders.links.get(&id).cloned().ok_or(Error::NotFound)?;
    let missing: Vec<_> =
        row.aliases.iter().filter(|it| holders.is_unheard_of(row.domain, it.as_str())).collect();
    let short_url = before.short_url(&writer.link_store.domains);

    if !writer.updates || before.workspace_id != writer.actor.workspace_id {
        let is_unlike = before.destination != row.destination
            || row.title.as_ref().is_some_and(|it| Some(it.as_str()) != before.title.as_deref());
        let difference = match missing.first() {
            _ if row.is_named() && before.destination != row.destination => "leads somewhere else".into(),
            Some(alias) => format!("lacks the alias “{alias}”"),
            None if before.deleted_at.is_some() && !row.is_deleted => "is in the trash".into(),
            None if let Some(control) = lacked_control(row, &before.controls) => {
                format!("lacks {control}")
            }
            None if !row.is_named() && is_unlike => return Ok(RowOutcome::Alike(short_url)),
            None => return Ok(RowOutcome::Known(short_url)),
        };
        return Err(Error::refused(format!(
            "{short_url} is here already, but {difference}. Import with “update” to change it."
        )));
    }
    if row.is_deleted && before.deleted_at.is_some() {
        return Ok(RowOutcome::Known(short_url));
    }

    require_room_for(writer, batch, &before, &missing).await?;
    let mut link = before.clone();
    for change in [Change::Restore, edit(row, &before)?.into()] {
        link = editing::apply(batch, writer.actor.author(), link, &change).await?;
        holders.links.insert(id, link.clone());
    }
    let mut link = add_aliases(writer, batch, holders, link, &missing).await?;
    // A total only ever rises to the file's, so an export that comes back counts nothing twice.
    let gain = row.clicks - link.clicks;
    if gain > 0 {
        let raise = |column: Column| Expr::col(column).add(gain);
        let update = Entity::update_many().col_expr(Column::Clicks, raise(Column::Clicks));
        let update = update.col_expr(Column::ImportedClicks, raise(Column::ImportedClicks));
        update.filter(Column::LinkId.eq(id)).exec(&batch.txn).await?;
        link.clicks = row.clicks;
        holders.links.insert(id, link.clone());
    }
    if row.code.is_some() {
        qr_style::save(&batch.txn, link.workspace_id, id, row.style.as_ref()).await?;
    }
    if link == before {
        return Ok(RowOutcome::Known(short_url));
    }
    let has_moved =
        |alias: &&String| link.destination != before.destination && row.spellings().all(|it| it != *alias);
    Ok(RowOutcome::Updated {
        short_url: link.short_url(&writer.link_store.domains),
        is_shut: row.is_locked && before.controls.password.is_none(),
        moved_aliases: link.aliases.iter().filter(has_moved).cloned().collect(),
    })
}

fn lacked_control(row: &Incoming, held: &Controls) -> Option<&'static str> {
    // Only our own export says the last three. Any other row has the workspace's defaults.
    let is_whole = row.code.is_some();
    let given = &row.controls;
    let has = |it: &Controls| {
        [
            (it.password.is_some(), "its password"),
            (it.starts_at.is_some(), "its start"),
            (it.expires_at.is_some(), "its end"),
            (it.max_clicks.is_some(), "its click limit"),
            (!it.rules.is_empty(), "its rules"),
            (it.forwards_path, "path forwarding"),
            (is_whole && it.is_for_members(), "its restriction to members"),
            (is_whole && it.confirm == Some(true), "its confirmation"),
            (is_whole && it.tracks_conversions, "conversion tracking"),
        ]
    };
    has(given).into_iter().zip(has(held)).find(|(given, held)| given.0 && !held.0).map(|(given, _)| given.1)
}

/// Comes before any change, since a row that is refused mustn't have been half done.
pub(super) async fn require_room_for(
    writer: &ImportWriter<'_>,
    batch: &Batch<'_>,
    link: &Link,
    aliases: &[&Alias],
) -> Result<()> {
    let ImportWriter { link_store, actor, .. } = writer;
    for alias in aliases {
        link_store.rules.get().check_alias(alias.as_str(), Some(Requester::of(actor)))?;
        let holder =
            Holder::of(&link_store.store, &batch.txn, actor.author(), link.workspace_id, link.domain, alias);
        holder.await?.require_free()?;
    }
    if link.aliases.len() + aliases.len() > MAX_ALIASES {
        return Err(LinkError::TooManyAliases.into());
    }
    Ok(())
}

pub(super) async fn add_aliases(
    writer: &ImportWriter<'_>,
    batch: &mut Batch<'_>,
    holders: &mut AddressHolders,
    mut link: Link,
    aliases: &[&Alias],
) -> Result<Link> {
    for &alias in aliases {
        link = editing::apply(batch, writer.actor.author(), link, &Change::AddAlias(alias.clone())).await?;
        holders.links.insert(link.id, link.clone());
        // A later row may name it.
        holders.read_holders(&batch.txn, link.domain, &[alias.as_str()]).await?;
    }
    Ok(link)
}

/// What the file leaves empty stays as it is, unless the file is one of ours, which says everything.
fn edit(row: &Incoming, link: &Link) -> Result<Edit> {
    let is_whole = row.code.is_some();
    let given = row.controls.clone();
    let held = link.controls.clone();
    let password = match is_whole && !row.is_locked {
        true => given.password.clone(),
        false => held.password.clone().or(given.password.clone()),
    };
    let controls = match is_whole {
        true => Controls { password, ..given },
        false => Controls {
            password,
            starts_at: given.starts_at.or(held.starts_at),
            expires_at: given.expires_at.or(held.expires_at),
            max_clicks: given.max_clicks.or(held.max_clicks),
            drops_query: given.drops_query || held.drops_query,
            visitor_query_wins: given.visitor_query_wins || held.visitor_query_wins,
            forwards_path: given.forwards_path || held.forwards_path,
            rules: if given.rules.is_empty() { held.rules } else { given.rules },
            ..held
        },
    };
    let mut details = if is_whole { row.details.clone() } else { link.details.clone() };
    if row.details.notes.filled().is_some() {
        details.notes = row.details.notes.clone();
    }
    details.is_from_shlink |= row.details.is_from_shlink;
    details.external_id = row.details.external_id.clone().or(link.details.external_id.clone());
    Ok(Edit {
        // A row that is known by its destination mustn't take back an edit of it.
        destination: row.is_named().then(|| row.destination.clone()),
        title: row.title.clone().map(Some),
        tags: Some(Tags::parse(
            link.tags.iter().filter(|_| !is_whole && !row.has_own_tags).chain(row.tags.names()),
        )?),
        controls: ControlsEdit::between(&link.controls, controls),
        details: DetailsEdit::between(&link.details, details),
        ..Edit::default()
    })
}
