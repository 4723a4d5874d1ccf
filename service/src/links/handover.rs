//! What passes from one holder to another without their doing: a deleted account's links, and a reserved alias.

use domain::address::fold;
use sea_orm::sea_query::{Expr, ExprTrait, Query};
use sea_orm::{ColumnTrait, Condition, ConnectionTrait, EntityTrait, QueryFilter};

use super::batch::Batch;
use super::entity::url::DisabledBy;
use super::entity::{address, custom_url};
use super::walk::Walk;
use super::{Link, LinkId, moving};
use crate::access::Permission::Administer;
use crate::audit::Note;
use crate::domains::DomainId;
use crate::store::shards::Keys;
use crate::{Actor, Error, Pith, Result, workspaces};

/// Moves all that a workspace has to its heir, the trash and the aliases that it gave up too. It is safe to repeat.
pub(super) async fn hand_on(pith: &Pith, from: i64, most_batches: usize) -> Result<()> {
    let mut walk = Walk::new(from, Condition::all());
    for _ in 0..most_batches {
        let Some(to) = workspaces::heir_of(pith, from).await? else { return Ok(()) };
        walk.also = Some(to);
        let Some((mut batch, links)) = walk.next(pith).await? else { return close(pith, from, to).await };
        batch.require_writable(Keys::ALL)?;
        for link in &links {
            // With its maker gone, no ban is left to lift.
            let disabled_by =
                link.disabled_by.map(|by| if by == DisabledBy::Ban { DisabledBy::Admin } else { by });
            batch.update(None, link, &mut Link { workspace_id: to, disabled_by, ..link.clone() }).await?;
        }
        moving::move_the_rest(&mut batch, &links, to).await?;
        workspaces::settle_again_if_closed(pith, &batch.txn, to).await?;
        batch.commit().await?;
    }
    Ok(())
}

async fn close(pith: &Pith, from: i64, to: i64) -> Result<()> {
    let batch = Batch::begin(pith, [from, to]).await?;
    if batch.standing(from) == Some(workspaces::Standing::Deleted) {
        return Ok(());
    }
    for table in ["address", "custom_url", "word"] {
        let mut update = Query::update();
        update.table(table).value("workspace_id", to).and_where(Expr::col("workspace_id").eq(from));
        batch.txn.execute(&update).await?;
    }
    workspaces::close_handed_on(&batch.txn, from).await?;
    Ok(Note::by_pith("Finished handing on the links of a deleted account.")
        .commit_rules(pith, batch.txn)
        .await?)
}

/// Takes an alias from whoever has or had it, so that the user for whom it is reserved can. Returns that user.
pub async fn release_alias(pith: &Pith, actor: &Actor, on: DomainId, alias: &str) -> Result<String> {
    use custom_url::Column::{Alias, DomainId as On, Fold};
    actor.require(Administer)?;
    let client =
        pith.rules.get().reserved_for(alias).ok_or(Error::refused("That alias is reserved for nobody."))?;
    let client = workspaces::names(pith, [client]).await?.into_values().next().ok_or(Error::NotFound)?;

    let held = custom_url::Entity::find().filter(On.eq(on.0)).filter(Alias.eq(alias));
    let held = held.filter(Fold.is_in([fold(alias), super::aliases::exact_key(alias)]));
    let holder = held.clone().one(pith.store.read()).await?.ok_or(Error::NotFound)?.workspace_id;
    let mut batch = Batch::begin(pith, [holder]).await?;
    batch.require_writable(Keys::ALL)?;
    let row = held.one(&batch.txn).await?.filter(|row| row.workspace_id == holder).ok_or(Error::NotFound)?;

    custom_url::Entity::delete_by_id((on.0, row.fold.clone())).exec(&batch.txn).await?;
    let spellings =
        Condition::all().add(address::Column::DomainId.eq(on.0)).add(address::Column::Fold.eq(row.fold));
    for spelled in address::Entity::find().filter(spellings.clone()).all(&batch.txn).await? {
        batch.free((holder, LinkId(spelled.link_id)), on.key(spelled.spelling).into());
    }
    address::Entity::delete_many().filter(spellings).exec(&batch.txn).await?;
    for link in Link::load(&batch.txn, row.link_id.map(LinkId).as_slice()).await? {
        let mut after = link.clone();
        after.aliases.retain(|other| other != alias);
        super::aliases::save_order(&batch.txn, &after).await?;
        batch.update(None, &link, &mut after).await?;
    }
    let text = format!("Handed the alias /{alias} over to {client}, for whom it is reserved.");
    Note::by(actor, text).within(holder).record(pith, &batch.txn).await?;
    batch.commit().await?;
    Ok(client)
}
