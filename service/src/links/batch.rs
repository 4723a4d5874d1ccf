//! The one way that links are written: in a transaction that also records what happened to each.

use std::collections::HashMap;

use domain::Destination;
use sea_orm::sea_query::Expr;
use sea_orm::{ActiveModelTrait, ColumnTrait, DatabaseTransaction, DbErr, EntityTrait};
use sea_orm::{IntoActiveModel, QueryFilter, QueryOrder, QuerySelect, QueryTrait};

use super::entity::{custom_url, link_tag, link_total, url};
use super::link::destination_hash;
use super::{Link, LinkError, LinkId, Snapshot, Stage, TitleSource, addresses_of, codes, quota};
use crate::domains::DomainId;
use crate::events::{self, Event, Kind, json};
use crate::jobs::{self, Job};
use crate::store::insert_all;
use crate::store::shards::Keys;
use crate::workspaces::{self, Standing};
use crate::{Pith, Time, moderation};

/// The links that one transaction takes on, so that it lasts tens of milliseconds and others get a turn.
pub(crate) const BATCH_SIZE: usize = 250;

/// A batch with more is a program's work, whose titles can wait behind people's.
const MOST_JOBS_BY_HAND: usize = 10;

pub(super) struct Batch<'a> {
    pub pith: &'a Pith,
    pub txn: DatabaseTransaction,
    pub now: Time,
    standings: HashMap<i64, Standing>,
    events: Vec<Event>,
    pub jobs: Vec<Job>,
    pub used: quota::Used,
    /// Those claimed may now outrank a looser match that the cache holds, and those freed lead nowhere.
    codes: Vec<String>,
    /// The links whose addresses the cache must forget.
    changed: Vec<i64>,
    /// Those of them that there is no more to report about.
    stopped: Vec<i64>,
}

impl<'a> Batch<'a> {
    /// Holds the workspaces until the end, so that what the batch reads of their links stays true.
    pub async fn begin(pith: &'a Pith, workspace_ids: impl IntoIterator<Item = i64>) -> Result<Self, DbErr> {
        Self::within(pith.store.begin().await?, pith, workspace_ids).await
    }

    /// The same, in a transaction that earlier batches may have used.
    pub async fn within(
        txn: DatabaseTransaction,
        pith: &'a Pith,
        workspace_ids: impl IntoIterator<Item = i64>,
    ) -> Result<Self, DbErr> {
        let standings = workspaces::lock(&txn, workspace_ids).await?;
        let (events, jobs, used, codes, changed, stopped) = Default::default();
        Ok(Self { pith, txn, now: pith.now(), standings, events, jobs, used, codes, changed, stopped })
    }

    pub fn standing(&self, workspace_id: i64) -> Option<Standing> {
        self.standings.get(&workspace_id).copied()
    }

    /// Refuses one link, where letting the shard refuse would fail the whole batch.
    pub fn require_writable(&self, keys: Keys) -> Result<(), LinkError> {
        if keys.overlap(!self.pith.store.writable()) { Err(LinkError::ShardAway) } else { Ok(()) }
    }

    /// The workspace's oldest working link on a domain to a destination. One with controls counts only where there
    /// may be no second.
    pub async fn link_to(
        &self,
        (workspace_id, on): (i64, DomainId),
        destination: &Destination,
    ) -> Result<Option<Link>, DbErr> {
        let hash = destination_hash(destination);
        let homes = self.pith.store.homes_of(&self.pith.link_settings.load(), [hash]);
        self.pith.store.reach(homes)?;
        let select = url::Entity::find()
            .apply_if(homes.named(url::Column::Shard), QueryFilter::filter)
            .filter(url::Column::DestinationHash.eq(hash))
            .filter(url::Column::WorkspaceId.eq(workspace_id))
            .filter(url::Column::DomainId.eq(on.0))
            .filter(url::Column::Destination.eq(destination.as_str()))
            .filter(url::Column::DeletedAt.is_null())
            .filter(url::Column::DisabledBy.is_null())
            .filter(url::Column::IdleAt.is_null())
            .filter(Expr::cust("EXISTS (SELECT 1 FROM link_total WHERE link_id = url.id)"));
        let select = select.order_by_asc(url::Column::Id).limit(1);
        let mut rows = select.clone().filter(url::Column::Controls.is_null()).all(&self.txn).await?;
        if rows.is_empty() && self.pith.link_settings.load().one_to_one {
            rows = select.all(&self.txn).await?;
        }
        Ok(Link::complete(&self.txn, rows).await?.pop())
    }

    /// Adds links whose addresses have been claimed.
    pub async fn insert(&mut self, links: &[&Link]) -> Result<(), DbErr> {
        insert_all(&self.txn, links.iter().map(|link| link.row()).collect::<Vec<_>>(), "").await?;
        insert_all(&self.txn, links.iter().map(|link| link.total_row()).collect::<Vec<_>>(), "").await?;
        insert_all(&self.txn, links.iter().flat_map(|link| link.tag_rows()).collect::<Vec<_>>(), "").await?;

        for &link in links {
            self.codes.extend(link.aliases.iter().chain([&link.code]).map(|it| link.domain.key(it).into()));
            self.note(Kind::LinkCreated, Some(link.made_by), None, link);
        }
        Ok(())
    }

    /// Has the cache forget every spelling that leads to a link, and not only its aliases of today.
    pub fn recall(&mut self, link: &Link) {
        self.changed.push(link.id.0);
    }

    /// Saves a changed link, whose aliases have been claimed or freed.
    pub async fn update(&mut self, by: Option<i64>, before: &Link, after: &mut Link) -> Result<(), DbErr> {
        // A shard commits before the centre, so a request that is sent again may find only its half done.
        let may_be_half_done = by.is_some() && self.pith.store.is_sharded();
        if before == after && !may_be_half_done {
            return Ok(());
        }
        after.updated_at = if before == after { before.updated_at } else { self.now };
        let (old, mut row) = (before.row().into_active_model(), after.row().into_active_model().reset_all());
        // Columns that stay the same are left out, and with them the work on their indexes.
        for column in <url::Column as sea_orm::Iterable>::iter() {
            if old.get(column).into_value() == row.get(column).into_value() {
                row.not_set(column);
            }
        }
        if before != after {
            url::Entity::update_many().set(row).filter(LinkId::rows(&[after.id])).exec(&self.txn).await?;
        }
        if before.tags != after.tags {
            link_tag::Entity::delete_many()
                .filter(link_tag::Column::LinkId.eq(after.id.0))
                .exec(&self.txn)
                .await?;
            insert_all(&self.txn, after.tag_rows().collect::<Vec<_>>(), "").await?;
        }
        if before.controls.max_clicks != after.controls.max_clicks || may_be_half_done {
            self.save_limit(before, after).await?;
        }
        self.changed.push(after.id.0);
        self.stopped.extend(after.is_disabled().then_some(after.id.0));
        self.note(Kind::LinkChanged, by, Some(before), after);
        Ok(())
    }

    /// The clicks that a link has had count against a new limit, unless it is yet to start.
    async fn save_limit(&self, before: &Link, after: &mut Link) -> Result<(), DbErr> {
        use link_total::Column::{Admitted, ClickLimit, LinkId};
        let mut update =
            link_total::Entity::update_many().col_expr(ClickLimit, Expr::val(after.controls.max_clicks));
        let is_new = before.controls.max_clicks.is_none() && after.controls.max_clicks.is_some();
        if is_new && before.controls.stage(self.now) != Stage::Early {
            after.admitted = after.admitted.max(after.clicks);
            update = update.col_expr(Admitted, Expr::val(after.admitted));
        }
        update.filter(LinkId.eq(after.id.0)).exec(&self.txn).await.map(drop)
    }

    /// Lets anyone have the codes of links that have been purged.
    pub async fn free_codes(&mut self, links: &[Link]) -> Result<(), DbErr> {
        codes::give_back(&self.txn, links).await?;
        self.codes.extend(links.iter().map(Link::code_key));
        self.events.extend(links.iter().map(|link| Event {
            kind: Kind::CodeFreed,
            account_id: None,
            workspace_id: Some(link.workspace_id),
            link_id: Some(link.id.0),
            before: Some(json(&link.code_key())),
            after: None,
        }));
        Ok(())
    }

    /// Deletes links for good. Their addresses stay with their workspace, and answer 410.
    pub async fn purge(&mut self, links: &[Link]) -> Result<(), DbErr> {
        let link_ids: Vec<_> = links.iter().map(|link| link.id).collect();
        let ids: Vec<_> = link_ids.iter().map(|id| id.0).collect();
        url::Entity::delete_many().filter(LinkId::rows(&link_ids)).exec(&self.txn).await?;
        link_tag::Entity::delete_many()
            .filter(link_tag::Column::LinkId.is_in(ids.clone()))
            .exec(&self.txn)
            .await?;
        link_total::Entity::delete_many()
            .filter(link_total::Column::LinkId.is_in(ids.clone()))
            .exec(&self.txn)
            .await?;
        let free = custom_url::Entity::update_many().col_expr(custom_url::Column::LinkId, Expr::null());
        free.filter(custom_url::Column::LinkId.is_in(ids.clone())).exec(&self.txn).await?;
        events::erase_history(&self.txn, &ids).await?;
        crate::stats::share::delete_for(&self.txn, links).await?;
        crate::qr::delete_for(&self.txn, links).await?;
        self.jobs.push(Job::erase_statistics(ids.clone(), None));

        self.events.extend(links.iter().map(|link| Event {
            kind: Kind::LinkPurged,
            account_id: None,
            workspace_id: Some(link.workspace_id),
            link_id: Some(link.id.0),
            before: None,
            after: Some(json(&epitaph(self.pith, link))),
        }));
        self.stopped.extend(&ids);
        self.changed.extend(ids);
        Ok(())
    }

    fn note(&mut self, kind: Kind, account_id: Option<i64>, before: Option<&Link>, after: &Link) {
        let was_awaited = before
            .is_some_and(|it| it.title_source == TitleSource::Pending && it.destination == after.destination);
        if after.title_source == TitleSource::Pending && !was_awaited {
            self.jobs.push(Job::fetch_title(after));
        }
        self.events.push(Event {
            kind,
            account_id,
            workspace_id: Some(after.workspace_id),
            link_id: Some(after.id.0),
            before: before.map(|link| json(&Snapshot::of(link))),
            after: Some(json(&Snapshot::of(after))),
        });
    }

    /// Once this returns, this node serves the changes. The others hear of them from the events.
    pub async fn commit(self) -> Result<(), DbErr> {
        self.end(None).await
    }

    /// With a place to keep it, the transaction is left open. That is only for a process that answers no redirects.
    pub async fn end(self, keep: Option<&mut Option<DatabaseTransaction>>) -> Result<(), DbErr> {
        let Self { pith, txn, now, events, mut jobs, codes: mut spellings, changed, stopped, .. } = self;
        if !stopped.is_empty() {
            moderation::reports::close(&txn, &stopped).await?;
        }
        if !changed.is_empty() {
            let addresses = addresses_of(&txn, &changed, pith.store.reachable()).await?;
            spellings.extend(addresses.into_iter().map(|(spelling, ..)| spelling));
        }
        if jobs.len() > MOST_JOBS_BY_HAND {
            jobs.iter_mut().for_each(Job::put_last);
        }
        let edited = events.iter().filter(|event| event.kind != Kind::LinkCreated);
        let edited: Vec<_> = edited.filter_map(|event| event.link_id).collect();
        let has_jobs = !jobs.is_empty();
        events::record(&txn, now, events).await?;
        jobs::enqueue(&txn, now, jobs).await?;
        if let Some(place) = keep {
            *place = Some(txn);
            return Ok(());
        }
        txn.commit().await?;

        pith.resolver.forget(&edited, &spellings, pith.now());
        if has_jobs {
            pith.jobs_waiting.notify_one();
        }
        Ok(())
    }
}

/// All that the audit log keeps of a link. Deleting a workspace mustn't erase what an admin had stopped.
fn epitaph(pith: &Pith, link: &Link) -> String {
    let evidence = link
        .is_disabled()
        .then(|| format!(" It had been disabled, and led to {:.500}", link.destination.as_str()));
    format!(
        "Deleted {}/{} for good.{}",
        link.domain.base_url(pith).authority(),
        link.address(),
        evidence.unwrap_or_default()
    )
}
