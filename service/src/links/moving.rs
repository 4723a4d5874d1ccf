//! Moving links to another workspace. Their addresses, history and statistics go with them.

use sea_orm::sea_query::{Expr, ExprTrait, Query};
use sea_orm::{ConnectionTrait, DbErr};

use super::Link;
use super::batch::Batch;
use super::bulk::Progress;
use super::change::check_one_to_one;
use crate::access::Permission::ManageWorkspace;
use crate::audit::{Note, some_of};
use crate::jobs::Job;
use crate::store::shards::Keys;
use crate::workspaces::{self, Standing};
use crate::{Actor, Error, Pith, Result, Role, stats};

/// It takes an owner, or an editor could walk off with links that a team has printed.
pub(super) async fn require_may_move(pith: &Pith, actor: &Actor, to: i64) -> Result<()> {
    actor.require(ManageWorkspace)?;
    if to == actor.workspace_id
        || workspaces::role_of(pith.store.read(), to, actor.account_id).await? < Some(Role::Editor)
    {
        return Err(Error::invalid("to", "Choose another workspace in which you can make links."));
    }
    Ok(())
}

/// The batch must hold both workspaces.
pub(super) async fn move_batch(
    batch: &mut Batch<'_>,
    actor: &Actor,
    links: Vec<Link>,
    to: i64,
    progress: &mut Progress,
) -> Result<()> {
    // Their aliases can be on any shard.
    batch.require_writable(Keys::ALL)?;
    if batch.standing(to) != Some(Standing::Good) {
        return Err(Error::NotFound);
    }
    let mut moved = Vec::new();
    for link in links {
        if progress.count(move_one(batch, actor, &link, to).await)? {
            moved.push(link);
        }
    }
    if !moved.is_empty() {
        let names = some_of(&moved.iter().map(Link::address).collect::<Vec<_>>());
        Note::here(actor, format!("Moved to another workspace: {names}"))
            .record(batch.pith, &batch.txn)
            .await?;
        move_the_rest(batch, &moved, to).await?;
    }
    Ok(())
}

async fn move_one(batch: &mut Batch<'_>, actor: &Actor, link: &Link, workspace_id: i64) -> Result<()> {
    link.require_editable()?;
    let mut moved = Link { workspace_id, ..link.clone() };
    check_one_to_one(batch, &moved).await?;
    Ok(batch.update(Some(actor.account_id), link, &mut moved).await?)
}

pub(super) async fn move_the_rest(batch: &mut Batch<'_>, links: &[Link], to: i64) -> Result<(), DbErr> {
    let ids: Vec<_> = links.iter().map(|link| link.id.0).collect();
    for table in ["address", "custom_url", "link_tag", "link_total", "qr_style"] {
        let mut update = Query::update();
        update.table(table).value("workspace_id", to).and_where(Expr::col("link_id").is_in(ids.clone()));
        // An alias that was given up stays with the workspace that gave it up.
        update.and_where_option((table == "address").then(|| Expr::col("retired").eq(false)));
        batch.txn.execute(&update).await?;
    }
    stats::share::delete_for(&batch.txn, links).await?;
    batch.jobs.push(Job::move_statistics(ids));
    Ok(())
}
