//! How a link maps to the rows of its tables.

use std::collections::{BTreeSet, HashMap};

use domain::{Destination, address};
use sea_orm::sea_query::{Expr, ExprTrait};
use sea_orm::{
    ColumnTrait, ConnectionTrait, DbErr, EntityTrait, FromQueryResult, Iterable, QueryFilter, QueryOrder,
    QuerySelect, QueryTrait, Select,
};
use sha2::{Digest, Sha256};

use super::entity::{custom_url, link_tag, link_total, url};
use super::{Controls, Link, LinkId, search};
use crate::domains::DomainId;

impl Link {
    pub(super) fn row(&self) -> url::Model {
        url::Model {
            id: self.id.0,
            shard: self.id.shard(),
            workspace_id: self.workspace_id,
            account_id: self.made_by,
            domain_id: self.domain.0,
            code: self.code.clone(),
            destination: self.destination.as_str().to_owned(),
            destination_hash: destination_hash(&self.destination),
            host: self.destination.host(),
            title: self.title.clone(),
            title_source: self.title_source,
            controls: self.controls.to_column(),
            is_pinned: self.is_pinned,
            search_text: search::text_of(self),
            disabled_by: self.disabled_by,
            created_at: self.created_at,
            updated_at: self.updated_at,
            deleted_at: self.deleted_at,
            idle_at: self.idle_at,
            broken_at: self.broken_at,
            added_at: self.added_at,
        }
    }

    /// Of a link that is new here.
    pub(super) fn total_row(&self) -> link_total::Model {
        link_total::Model {
            link_id: self.id.0,
            workspace_id: self.workspace_id,
            clicks: self.clicks,
            imported_clicks: self.imported_clicks,
            click_limit: self.controls.max_clicks,
            admitted: self.admitted,
            ..Default::default()
        }
    }

    pub(super) fn tag_rows(&self) -> impl Iterator<Item = link_tag::Model> {
        (0..).zip(&self.tags).map(|(position, name)| link_tag::Model {
            link_id: self.id.0,
            fold: address::fold(name),
            name: name.clone(),
            position,
            workspace_id: self.workspace_id,
        })
    }

    pub(crate) async fn load(db: &impl ConnectionTrait, ids: &[LinkId]) -> Result<Vec<Self>, DbErr> {
        Self::find(db, url::Entity::find().filter(LinkId::rows(ids))).await
    }

    pub(crate) async fn load_by_id(
        db: &impl ConnectionTrait,
        ids: impl Iterator<Item = LinkId>,
    ) -> Result<HashMap<LinkId, Self>, DbErr> {
        let ids = Vec::from_iter(BTreeSet::from_iter(ids));
        Ok(Self::load(db, &ids).await?.into_iter().map(|link| (link.id, link)).collect())
    }

    pub(super) async fn find(
        db: &impl ConnectionTrait,
        select: Select<url::Entity>,
    ) -> Result<Vec<Self>, DbErr> {
        Self::complete(db, Self::find_bare(db, select).await?).await
    }

    /// A bare link has only what its row of `url` says.
    pub(super) async fn find_bare(
        db: &impl ConnectionTrait,
        select: Select<url::Entity>,
    ) -> Result<Vec<Self>, DbErr> {
        let rows = db.query_all(&select.into_query()).await?;
        let read = |row| {
            url::Model::from_query_result(row, "").and_then(Self::from_row).or_else(|_| Self::salvage(row))
        };
        rows.iter().map(read).collect()
    }

    /// Adds the aliases, tags and totals to bare links, in three queries. One with no totals is left out: its
    /// shard committed and the centre didn't, so nobody was ever given that link.
    pub(crate) async fn complete(
        db: &impl ConnectionTrait,
        mut links: Vec<Self>,
    ) -> Result<Vec<Self>, DbErr> {
        if links.is_empty() {
            return Ok(links);
        }
        let place: HashMap<_, _> = links.iter().enumerate().map(|(place, link)| (link.id.0, place)).collect();
        let ids = || place.keys().copied();

        let aliases = custom_url::Entity::find().filter(custom_url::Column::LinkId.is_in(ids()));
        for row in aliases.order_by_asc(custom_url::Column::Position).all(db).await? {
            if let Some(link_id) = row.link_id {
                links[place[&link_id]].aliases.push(row.alias);
            }
        }
        let tags = link_tag::Entity::find().filter(link_tag::Column::LinkId.is_in(ids()));
        for row in tags.order_by_asc(link_tag::Column::Position).all(db).await? {
            links[place[&row.link_id]].tags.push(row.name);
        }
        // SQLite lets a column hold text, which the cast reads as zero.
        let totals = link_total::Column::iter()
            .fold(link_total::Entity::find().select_only(), |select, column| {
                select.column_as(Expr::col(column).cast_as("BIGINT"), column)
            });
        let totals = totals.filter(link_total::Column::LinkId.is_in(ids())).all(db).await?;
        let totals: HashMap<_, _> = totals.into_iter().map(|row| (row.link_id, row)).collect();
        links.retain_mut(|link| {
            let Some(row) = totals.get(&link.id.0) else { return false };
            link.clicks = row.clicks;
            link.bot_clicks = row.bot_clicks;
            link.last_click_at = row.last_click_at;
            link.imported_clicks = row.imported_clicks;
            link.admitted = row.admitted;
            link.erased_at = row.erased_at;
            link.fallback_clicks = row.fallback_clicks;
            if link.is_damaged() {
                // So that mending it can't lift its limit.
                link.controls.max_clicks = link.controls.max_clicks.or(row.click_limit);
            }
            true
        });
        Ok(links)
    }

    pub(crate) fn from_row(row: url::Model) -> Result<Self, DbErr> {
        let destination =
            Destination::stored(&row.destination).map_err(|error| DbErr::Type(error.to_string()))?;
        Ok(Self {
            title: row.title,
            title_source: row.title_source,
            disabled_by: row.disabled_by,
            added_at: row.added_at,
            updated_at: row.updated_at,
            deleted_at: row.deleted_at,
            idle_at: row.idle_at,
            broken_at: row.broken_at,
            domain: DomainId(row.domain_id),
            made_by: row.account_id,
            is_pinned: row.is_pinned,
            controls: row.controls.as_ref().map(Controls::from_column).transpose()?.unwrap_or_default(),
            ..Self::new(LinkId(row.id), row.workspace_id, row.code, destination, row.created_at)
        })
    }
}

/// PostgreSQL can't index long text, so destinations are found by this and then compared in full.
pub(super) fn destination_hash(destination: &Destination) -> i64 {
    domain::first_eight(&Sha256::digest(destination.as_str()))
}
