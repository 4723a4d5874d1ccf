//! Writing a group of new links: which are really new, and giving those their codes and aliases.

use std::collections::HashSet;

use sea_orm::{ColumnTrait, DbErr, EntityTrait, QueryFilter, QuerySelect, QueryTrait, TransactionTrait};

use super::aliases::{self, Holder};
use super::batch::Batch;
use super::codes::{self, Claims};
use super::create::Draft;
use super::entity::url;
use super::finding::link_to;
use super::rows::destination_hash;
use super::{Change, Created, Edit, Link, LinkError, LinkId, change};
use crate::store::has_code;
use crate::workspaces::Standing;
use crate::{Error, Pith, Result};

/// PostgreSQL's codes for a serialization failure and a deadlock.
const LOST_RACE: [&str; 2] = ["40001", "40P01"];

/// Decides every draft in one transaction. An error here is an error for all of them.
pub(super) async fn write(pith: &Pith, drafts: &[Draft]) -> Result<Vec<Result<Created>>> {
    let writable = pith.store.writable();
    let mut decided = decide(pith, drafts).await;
    // Nothing has been committed yet. A shard's transaction can lose a race that a local one would wait out.
    if let Err(Error::Unavailable(error) | Error::Internal(error)) = &decided
        && (LOST_RACE.iter().any(|code| has_code(error, code))
            || pith.store.have_shards_changed(writable).await)
    {
        decided = decide(pith, drafts).await;
    }
    let (batch, claims, results) = decided?;
    claims.end(batch, None).await?;
    Ok(results)
}

async fn decide<'a>(
    pith: &'a Pith,
    drafts: &[Draft],
) -> Result<(Batch<'a>, Claims<'a>, Vec<Result<Created>>)> {
    let held = drafts.iter().flat_map(|draft| draft.quota_lock.into_iter().chain([draft.workspace_id]));
    let mut batch = Batch::begin(pith, Vec::from_iter(held)).await?;
    let mut claims = Claims::new(pith);
    let mut results = Vec::with_capacity(drafts.len());
    for run in find_simple(&batch, drafts).await?.chunk_by(|a, b| *a && *b) {
        let drafts = &drafts[results.len()..][..run.len()];
        if run[0] {
            results.extend(write_simple(&mut batch, &mut claims, drafts).await?);
        } else {
            match write_one(&mut batch, &mut claims, &drafts[0]).await {
                Err(failure) if failure.is_failure() => return Err(failure),
                created_or_refused => results.push(created_or_refused),
            }
        }
    }
    Ok((batch, claims, results))
}

/// Says of each draft whether it has no alias, and is sure to be a new link.
async fn find_simple(batch: &Batch<'_>, drafts: &[Draft]) -> Result<Vec<bool>, DbErr> {
    use url::Column::{DestinationHash, WorkspaceId};
    let may_exist = |draft: &Draft| draft.may_exist(batch.pith);
    let key = |draft: &Draft| (draft.workspace_id, destination_hash(&draft.new.destination));
    let (workspaces, hashes): (Vec<_>, Vec<_>) = drafts.iter().filter(|it| may_exist(it)).map(key).unzip();
    let is_any_in_doubt = !hashes.is_empty();
    let mut known = HashSet::<(i64, i64)>::new();
    if is_any_in_doubt {
        let select = url::Entity::find().select_only().columns([WorkspaceId, DestinationHash]).distinct();
        let homes = batch.pith.store.homes_of(&batch.pith.link_settings.load(), hashes.iter().copied());
        batch.pith.store.reach(homes)?;
        let select = select
            .filter(DestinationHash.is_in(hashes))
            .apply_if(homes.named(url::Column::Shard), QueryFilter::filter);
        let select = select.filter(WorkspaceId.is_in(HashSet::<i64>::from_iter(workspaces)));
        known.extend(select.into_tuple::<(i64, i64)>().all(&batch.txn).await?);
    }
    let is_simple = |draft: &Draft| {
        let is_first = is_any_in_doubt && known.insert(key(draft));
        (is_first || !may_exist(draft))
            && draft.new.alias.is_none()
            && batch.standing(draft.workspace_id) == Some(Standing::Good)
    };
    Ok(drafts.iter().map(is_simple).collect())
}

/// Any number of these take the same few statements.
async fn write_simple(
    batch: &mut Batch<'_>,
    claims: &mut Claims<'_>,
    drafts: &[Draft],
) -> Result<Vec<Result<Created>>> {
    let mut refusals = Vec::with_capacity(drafts.len());
    let mut wanted = Vec::with_capacity(drafts.len());
    for draft in drafts {
        let refusal = batch.make_room(draft.account_id, draft.quota).await.err();
        match refusal {
            Some(failure) if failure.is_failure() => return Err(failure),
            Some(_) => {}
            None => wanted.push(draft.link(batch)),
        }
        refusals.push(refusal);
    }
    let links = if wanted.is_empty() { Vec::new() } else { claims.claim(&batch.txn, wanted).await? };
    batch.insert(&links.iter().flatten().collect::<Vec<_>>()).await?;
    let mut made = links.into_iter().map(|link| Ok(Created { link: link?, is_new: true }));
    Ok(refusals.into_iter().filter_map(|refusal| refusal.map(Err).or_else(|| made.next())).collect())
}

async fn write_one(batch: &mut Batch<'_>, claims: &mut Claims<'_>, draft: &Draft) -> Result<Created> {
    let Draft { account_id, workspace_id, new, .. } = draft;
    if batch.standing(*workspace_id) != Some(Standing::Good) {
        return Err(Error::Unauthorized);
    }
    let holder = match &new.alias {
        Some(alias) => Holder::of(batch.pith, &batch.txn, (*workspace_id, new.domain), alias).await?,
        None => Holder::Nobody,
    };
    if let Some(link) = existing(batch, draft, &holder).await? {
        // It is about to be handed out, so it must last as long as a new one would.
        let pin = (new.is_pinned && !link.is_pinned)
            .then(|| Edit { is_pinned: Some(true), ..Edit::default() }.into());
        let link = match pin.or(link.idle_deadline(batch.pith).map(|_| Change::Revive)) {
            Some(keep) => change::apply(batch, Some(*account_id), link, &keep).await?,
            None => link,
        };
        return Ok(Created { link, is_new: false });
    }
    holder.require_free()?;
    new.alias.iter().try_for_each(|alias| batch.require_writable(holder.keys_to_claim(alias)))?;
    batch.make_room(*account_id, draft.quota).await?;

    let mut link = claims.claim(&batch.txn, vec![draft.link(batch)]).await?.remove(0)?;
    if let Some(alias) = &new.alias {
        let savepoint = batch.txn.begin().await?;
        match aliases::claim(&savepoint, &mut link, alias, holder).await {
            Ok(taken_from) => {
                savepoint.commit().await?;
                // An alias that was used before brings all its old spellings with it.
                batch.recall(&link);
                change::note_alias_moved(batch, Some(*account_id), taken_from, &link).await?;
            }
            Err(lost_a_race) => {
                savepoint.rollback().await?;
                codes::give_back(&batch.txn, &[link]).await?;
                return Err(lost_a_race);
            }
        }
    }
    batch.insert(&[&link]).await?;
    Ok(Created { link, is_new: true })
}

/// The link to return in place of a new one. Neither it nor the request may have controls, since one
/// would then lack what the other promises.
async fn existing(batch: &mut Batch<'_>, draft: &Draft, holder: &Holder) -> Result<Option<Link>> {
    let Draft { account_id, workspace_id, new, .. } = draft;
    let will_do = |link: &Link| link.controls.is_plain() && new.controls.is_plain();
    if let Holder::Own(link) = holder
        && link.destination == new.destination
        && link.deleted_at.is_none()
        && !link.is_disabled()
        && will_do(link)
    {
        return Ok(Some((**link).clone()));
    }
    let is_one_to_one = batch.pith.link_settings.load().one_to_one;
    if !new.reuse && !is_one_to_one {
        return Ok(None);
    }
    let found = link_to(batch.pith, &batch.txn, (*workspace_id, new.domain), &new.destination).await?;
    Ok(match (found, &new.alias) {
        (Some(link), None) if will_do(&link) => Some(link),
        (Some(link), Some(alias)) if will_do(&link) && new.reuse => {
            Some(change::apply(batch, Some(*account_id), link, &Change::AddAlias(alias.clone())).await?)
        }
        (Some(_), _) if is_one_to_one => return Err(LinkError::DestinationTaken.into()),
        _ => None,
    })
}

impl Draft {
    /// The link, still without its id and code.
    fn link(&self, batch: &Batch) -> Link {
        let new = &self.new;
        let mut link =
            Link::new(LinkId(0), self.workspace_id, String::new(), new.destination.clone(), batch.now);
        link.domain = new.domain;
        link.made_by = self.account_id;
        link.tags = new.tags.names().to_vec();
        link.controls = new.controls.clone();
        link.is_pinned = new.is_pinned;
        link.set_title(batch.pith, new.title.as_ref());
        link
    }
}
