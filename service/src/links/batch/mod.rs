//! The one way that links are written: in a transaction that also records what happened to each.

mod purge;

use std::collections::HashMap;

use sea_orm::sea_query::Expr;
use sea_orm::{
    ActiveModelTrait, ColumnTrait, DatabaseTransaction, DbErr, EntityTrait, IntoActiveModel, Iterable,
    QueryFilter,
};

use super::entity::url::DisabledBy;
use super::entity::{link_tag, link_total, url};
use super::{Link, LinkError, LinkId, Snapshot, Stage, TitleSource, addresses_of, quota};
use crate::events::{self, Event, Kind, json};
use crate::jobs::{self, Job};
use crate::moderation::reports::Fate;
use crate::resolve::Onward;
use crate::store::insert_all;
use crate::store::shards::Keys;
use crate::workspaces::{self, Standing};
use crate::{Pith, Time, health, moderation};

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
    /// Where each link that was touched now leads, for the cache. One that was purged has no entry.
    onward: HashMap<i64, Onward>,
    /// The keys of new links' addresses, as [`addresses_of`] gives them.
    new_addresses: Vec<(String, i64, bool)>,
    /// The keys of the addresses that lead nowhere any more.
    freed: Vec<String>,
    /// The links whose addresses must be looked up, for the cache.
    changed: Vec<i64>,
    /// What becomes of the reports on some of them.
    reports: Vec<(i64, Fate)>,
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
        Ok(Self {
            pith,
            txn,
            now: pith.now(),
            standings,
            events: Vec::new(),
            jobs: Vec::new(),
            used: HashMap::new(),
            onward: HashMap::new(),
            new_addresses: Vec::new(),
            freed: Vec::new(),
            changed: Vec::new(),
            reports: Vec::new(),
        })
    }

    pub fn standing(&self, workspace_id: i64) -> Option<Standing> {
        self.standings.get(&workspace_id).copied()
    }

    /// Refuses one link, where letting the shard refuse would fail the whole batch.
    pub fn require_writable(&self, keys: Keys) -> Result<(), LinkError> {
        if keys.overlap(!self.pith.store.writable()) { Err(LinkError::ShardAway) } else { Ok(()) }
    }

    /// Adds links whose addresses have been claimed.
    pub async fn insert(&mut self, links: &[&Link]) -> Result<(), DbErr> {
        insert_all(&self.txn, links.iter().map(|link| link.row()).collect::<Vec<_>>(), "").await?;
        insert_all(&self.txn, links.iter().map(|link| link.total_row()).collect::<Vec<_>>(), "").await?;
        insert_all(&self.txn, links.iter().flat_map(|link| link.tag_rows()).collect::<Vec<_>>(), "").await?;

        for &link in links {
            let spellings = link.aliases.iter().chain([&link.code]);
            self.new_addresses.extend(spellings.map(|it| (link.domain.key(it).into(), link.id.0, false)));
            self.note(Kind::LinkCreated, Some(link.made_by), None, link);
        }
        Ok(())
    }

    /// Has the cache learn every spelling that leads to a link, and not only its aliases of today.
    pub fn recall(&mut self, link: &Link) {
        self.changed.push(link.id.0);
    }

    /// Lets anyone have an address whose row has been deleted. It was that workspace's, and led to that link.
    pub fn free(&mut self, (workspace_id, link): (i64, LinkId), key: String) {
        self.events.push(Event {
            kind: Kind::CodeFreed,
            account_id: None,
            workspace_id: Some(workspace_id),
            link_id: Some(link.0),
            before: Some(json(&key)),
            after: None,
        });
        self.freed.push(key);
    }

    /// Saves a changed link, whose aliases have been claimed or freed.
    pub async fn update(&mut self, by: Option<i64>, before: &Link, after: &mut Link) -> Result<(), DbErr> {
        // A shard commits before the centre, so a request that is sent again may find only its half done.
        let may_be_half_done = by.is_some() && self.pith.store.is_sharded();
        if before == after && !may_be_half_done {
            return Ok(());
        }
        after.updated_at = if before == after { before.updated_at } else { self.now };
        let old = before.row().into_active_model();
        let mut row = after.row().into_active_model().reset_all();
        // Columns that stay the same are left out, and with them the work on their indexes.
        for column in url::Column::iter() {
            let is_mended = before.is_damaged()
                && !after.is_damaged()
                && !matches!(column, url::Column::Id | url::Column::Shard);
            if old.get(column).into_value() == row.get(column).into_value() && !is_mended {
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
        if before.controls.max_clicks != after.controls.max_clicks
            || before.damaged != after.damaged
            || may_be_half_done
        {
            self.save_limit(before, after).await?;
        }
        self.changed.push(after.id.0);
        if before.disabled_by != after.disabled_by {
            let fate = match after.disabled_by {
                None => Fate::Reopened,
                Some(DisabledBy::Admin) => Fate::Closed,
                Some(DisabledBy::Ban | DisabledBy::Takedown) => Fate::Held,
            };
            self.reports.push((after.id.0, fate));
        }
        self.note(Kind::LinkChanged, by, Some(before), after);
        Ok(())
    }

    /// The clicks that a link has had count against a new limit, unless they went to its fallback or it is yet
    /// to start.
    async fn save_limit(&self, before: &Link, after: &mut Link) -> Result<(), DbErr> {
        use link_total::Column::{Admitted, ClickLimit, LinkId};
        let mut update =
            link_total::Entity::update_many().col_expr(ClickLimit, Expr::val(after.controls.max_clicks));
        let is_new = before.controls.max_clicks.is_none() && after.controls.max_clicks.is_some();
        if is_new && before.controls.stage(self.now) != Stage::Early {
            after.admitted = after.admitted.max(after.clicks - after.fallback_clicks);
            update = update.col_expr(Admitted, Expr::val(after.admitted));
        }
        update.filter(LinkId.eq(after.id.0)).exec(&self.txn).await.map(drop)
    }

    fn note(&mut self, kind: Kind, account_id: Option<i64>, before: Option<&Link>, after: &Link) {
        let was_awaited = before
            .is_some_and(|it| it.title_source == TitleSource::Pending && it.destination == after.destination);
        if after.title_source == TitleSource::Pending && !was_awaited {
            self.jobs.push(Job::fetch_title(after));
        }
        self.onward.insert(after.id.0, Onward::of(after));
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
        let Self { pith, txn, now, events, mut jobs, onward, new_addresses, freed, changed, reports, .. } =
            self;
        moderation::reports::settle(&txn, &reports).await?;
        let mut addresses = new_addresses;
        if !changed.is_empty() {
            addresses.extend(addresses_of(&txn, &changed, pith.store.reachable()).await?);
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
        let before_commit = pith.resolver.before_commit();
        txn.commit().await?;
        if health::has_started(pith) {
            // A link that is new and has taken over an alias is listed twice.
            addresses.sort_unstable();
            addresses.dedup();
            pith.resolver.apply(
                before_commit,
                &edited,
                (&Onward::targets(&onward, addresses), &freed),
                pith.now(),
            );
        }
        if has_jobs {
            pith.jobs_waiting.notify_one();
        }
        Ok(())
    }
}
