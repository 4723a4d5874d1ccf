//! Giving a link another alias, which a link in the trash may have to give up.

use domain::Alias;
use domain::address::fold;
use sea_orm::{DbErr, TransactionTrait};

use crate::access::Author;
use crate::domains::DomainId;
use crate::links::batch::Batch;
use crate::links::link::{Link, LinkError, MAX_ALIASES};
use crate::links::tables::aliases::{self, Holder};
use crate::rules::Requester;
use crate::{AccountId, Result};

pub(super) fn place_of(link: &Link, alias: &str) -> Option<usize> {
    let wanted = fold(alias);
    let exact = link.aliases.iter().position(|it| it == alias);
    exact.or_else(|| link.aliases.iter().position(|it| fold(it) == wanted))
}

/// Returns the alias's place among the link's. One that the link has already takes the new spelling.
pub(super) async fn add_alias(
    batch: &mut Batch<'_>,
    by: Author,
    link: &mut Link,
    alias: &Alias,
) -> Result<usize> {
    if let Some(place) = link.aliases.iter().position(|it| it == alias.as_str()) {
        return Ok(place);
    }
    let (holder, place) =
        match Holder::of(&batch.link_store.store, &batch.txn, by, link.workspace_id, link.domain, alias)
            .await?
        {
            Holder::Own(own) if own.id == link.id => (Holder::Freed, place_of(link, alias.as_str())),
            _ if link.aliases.len() >= MAX_ALIASES => return Err(LinkError::TooManyAliases.into()),
            holder => {
                by.require_room(link.domain == DomainId::MAIN)?;
                link.domain
                    .require_open_to(&batch.link_store.domains, link.workspace_id)
                    .map_err(|error| error.at("alias"))?;
                (holder, None)
            }
        };
    let requester = Requester { workspace_id: link.workspace_id, account_id: by.id };
    batch.link_store.rules.get().check_alias(alias.as_str(), Some(requester))?;
    batch.require_writable(holder.rows_to_claim(alias))?;
    let savepoint = batch.txn.begin().await?;
    let taken_from = aliases::claim(&savepoint, link, alias, holder).await?;
    savepoint.commit().await?;
    note_alias_moved(batch, Some(by.id), taken_from, link).await?;
    if let Some(place) = place {
        link.aliases.swap_remove(place);
    }
    Ok(place.unwrap_or(link.aliases.len() - 1))
}

/// Records that a link in the trash has lost an alias to `requester`.
pub(crate) async fn note_alias_moved(
    batch: &mut Batch<'_>,
    by: Option<AccountId>,
    from: Option<Link>,
    requester: &Link,
) -> Result<(), DbErr> {
    let Some(before) = from else { return Ok(()) };
    let mut after = before.clone();
    after.aliases.retain(|alias| place_of(requester, alias).is_none());
    batch.update(by, &before, &mut after).await
}
