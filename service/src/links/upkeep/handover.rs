//! What passes from one holder to another without their doing: a deleted account's links, and a reserved
//! alias.

use domain::address::fold;
use sea_orm::sea_query::{Expr, ExprTrait, Query};
use sea_orm::{ColumnTrait, Condition, ConnectionTrait, EntityTrait, QueryFilter};

use super::standing::{self, commit_rules};
use crate::access::Note;
use crate::access::Permission::Administer;
use crate::domains::DomainId;
use crate::identity::workspaces;
use crate::links::batch::{Batch, Walk};
use crate::links::link::{DisabledBy, Link};
use crate::links::tables::entity::{address, custom_url};
use crate::links::tables::{Rows, aliases, external_ids};
use crate::links::{LinkStore, bulk};
use crate::{Actor, Error, Result, WorkspaceId};

/// Moves all that a workspace has to its heir, the trash and the aliases that it gave up too. It is safe to
/// repeat.
pub(super) async fn hand_on(link_store: &LinkStore, from: WorkspaceId, most_batches: usize) -> Result<()> {
    let mut walk = Walk::new(from, Condition::all());
    for _ in 0..most_batches {
        let Some(to) = workspaces::heir_of(&link_store.store, from).await? else { return Ok(()) };
        walk.also = Some(to);
        let Some((mut batch, links)) = walk.next(link_store).await? else {
            return close(link_store, from, to).await;
        };
        batch.require_writable(Rows::ALL)?;
        for link in &links {
            // With its maker gone, no ban is left to lift.
            let disabled_by =
                link.disabled_by.map(|by| if by == DisabledBy::Ban { DisabledBy::Admin } else { by });
            let mut handed = Link { workspace_id: to, disabled_by, ..link.clone() };
            // The heir's own programs go on finding their link. This one's history keeps its id.
            if external_ids::holder(&batch.txn, to, link.details.external_id.as_ref()).await?.is_some() {
                handed.details.external_id = None;
            }
            batch.update(None, link, &mut handed).await?;
        }
        bulk::move_the_rest(&mut batch, &links, to).await?;
        standing::settle_again_if_closed(&link_store.store, &batch.txn, to).await?;
        batch.commit().await?;
    }
    Ok(())
}

async fn close(link_store: &LinkStore, from: WorkspaceId, to: WorkspaceId) -> Result<()> {
    let batch = Batch::begin(link_store, [from, to]).await?;
    if batch.standing(from) == Some(workspaces::Standing::Deleted) {
        return Ok(());
    }
    for table in ["address", "custom_url", "word"] {
        let mut update = Query::update();
        update.table(table).value("workspace_id", to).and_where(Expr::col("workspace_id").eq(from));
        batch.txn.execute(&update).await?;
    }
    standing::close_handed_on(&batch.txn, from).await?;
    let note = Note::by_pith("Finished handing on the links of a deleted account.");
    Ok(commit_rules(link_store, note, batch.txn).await?)
}

/// Takes an alias from whoever has or had it, so that the user for whom it is reserved can. Returns that
/// user.
pub async fn release_alias(
    link_store: &LinkStore,
    actor: &Actor,
    on: DomainId,
    alias: &str,
) -> Result<String> {
    use custom_url::Column::{Alias, DomainId as On, Fold};
    actor.require(Administer)?;
    let client = link_store
        .rules
        .get()
        .reserved_for(alias)
        .ok_or(Error::refused("That alias is reserved for nobody."))?;
    let client =
        workspaces::names(&link_store.store, [client]).await?.into_values().next().ok_or(Error::NotFound)?;

    let held = custom_url::Entity::find().filter(On.eq(on)).filter(Alias.eq(alias));
    let held = held.filter(Fold.is_in([fold(alias), aliases::exact_key(alias)]));
    let holder = held.clone().one(link_store.store.read()).await?.ok_or(Error::NotFound)?.workspace_id;
    let mut batch = Batch::begin(link_store, [holder]).await?;
    batch.require_writable(Rows::ALL)?;
    let row = held.one(&batch.txn).await?.filter(|row| row.workspace_id == holder).ok_or(Error::NotFound)?;

    custom_url::Entity::delete_by_id((on, row.fold.clone())).exec(&batch.txn).await?;
    let spellings =
        Condition::all().add(address::Column::DomainId.eq(on)).add(address::Column::Fold.eq(row.fold));
    for spelled in address::Entity::find().filter(spellings.clone()).all(&batch.txn).await? {
        batch.free(holder, spelled.link_id, on.key(spelled.spelling).into());
    }
    address::Entity::delete_many().filter(spellings).exec(&batch.txn).await?;
    for link in Link::load(&batch.txn, row.link_id.as_slice()).await? {
        let mut after = link.clone();
        after.aliases.retain(|other| other != alias);
        aliases::save_order(&batch.txn, &after).await?;
        batch.update(None, &link, &mut after).await?;
    }
    let text = format!("Handed the alias /{alias} over to {client}, for whom it is reserved.");
    Note::by(actor, text).within(holder).record(&link_store.store, &batch.txn).await?;
    batch.commit().await?;
    Ok(client)
}
