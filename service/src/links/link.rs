//! A link as a whole, and how it maps to its tables.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::str::FromStr;

use domain::routing::Share;
use domain::{Destination, address};
use sea_orm::{ColumnTrait, Condition, ConnectionTrait, DbErr, EntityTrait, QueryFilter, QueryOrder};
use sha2::{Digest, Sha256};

use super::entity::url::{self, DisabledBy, TitleSource};
use super::entity::{custom_url, link_tag, link_total};
use super::{Controls, LinkError, MAX_LIMIT, search};
use crate::access::Permission::ReadLinks;
use crate::domains::DomainId;
use crate::store::shards::Keys;
use crate::{Actor, Error, Pith, Result, Time, workspaces};

/// A link's number, with its shard in the low six bits. It is never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LinkId(pub(crate) i64);

impl LinkId {
    pub(super) fn new(number: i64, code: &str) -> Self {
        Self(number << 6 | i64::from(address::shard(code)))
    }

    fn shard(self) -> i16 {
        (self.0 & 63) as i16
    }

    pub(crate) fn key(self) -> Keys {
        Keys::from_iter([self.shard() as u8])
    }

    /// Picks these links' rows, naming their shards.
    pub(crate) fn rows(ids: &[Self]) -> Condition {
        let shards: BTreeSet<_> = ids.iter().map(|id| id.shard()).collect();
        Condition::all()
            .add(url::Column::Id.is_in(ids.iter().map(|id| id.0)))
            .add(url::Column::Shard.is_in(shards))
    }
}

impl FromStr for LinkId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        text.parse().map(Self).map_err(|_| Error::NotFound)
    }
}

impl fmt::Display for LinkId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub id: LinkId,
    pub domain: DomainId,
    pub code: String,
    /// The first is the main alias.
    pub aliases: Vec<String>,
    pub destination: Destination,
    pub title: Option<String>,
    pub title_source: TitleSource,
    pub tags: Vec<String>,
    pub controls: Controls,
    /// It never expires for being idle.
    pub is_pinned: bool,
    pub clicks: i64,
    /// Those of `clicks` that came with an import, and have no date.
    pub imported_clicks: i64,
    pub bot_clicks: i64,
    pub last_click_at: Option<Time>,
    pub created_at: Time,
    /// When it came to this instance. Quotas and moderation go by this, which an import can't backdate.
    pub added_at: Time,
    pub updated_at: Time,
    pub deleted_at: Option<Time>,
    /// When it expired for being idle.
    pub idle_at: Option<Time>,
    /// When its destination was found to be gone.
    pub broken_at: Option<Time>,
    /// The clicks that count against its limit.
    pub(super) admitted: i64,
    pub(super) erased_at: Option<Time>,
    pub(super) disabled_by: Option<DisabledBy>,
    pub(crate) workspace_id: i64,
    pub(crate) made_by: i64,
}

impl Link {
    /// The main alias, or else the code.
    pub fn address(&self) -> &str {
        self.aliases.first().unwrap_or(&self.code)
    }

    pub fn short_url(&self, pith: &Pith) -> String {
        self.domain.base_url(pith).short_url(self.address())
    }

    /// The main one first.
    pub fn destinations(&self) -> impl Iterator<Item = &Destination> {
        std::iter::once(&self.destination).chain(self.controls.destinations().map(|(_, other)| other))
    }

    pub(super) fn code_key(&self) -> String {
        self.domain.key(&self.code).into()
    }

    pub fn is_disabled(&self) -> bool {
        self.disabled_by.is_some()
    }

    pub fn require_editable(&self) -> Result<(), LinkError> {
        match (self.disabled_by, self.deleted_at) {
            (Some(_), _) => Err(LinkError::Disabled),
            (_, Some(_)) => Err(LinkError::InTrash),
            _ => Ok(()),
        }
    }

    /// How the visitors whom no rule takes are shared out, with the main destination's part first.
    pub fn shares(&self) -> Vec<Share> {
        let percent = 100 - self.controls.split.iter().map(|share| share.percent).sum::<u8>();
        let main = (percent > 0).then(|| Share { destination: self.destination.clone(), percent });
        main.into_iter().chain(self.controls.split.clone()).collect()
    }

    /// Drops the title, and asks for the page's own if there is a page to ask.
    pub(super) fn await_title(&mut self, pith: &Pith) {
        let will_fetch = pith.link_settings.load().fetch_titles && self.destination.is_web();
        (self.title, self.title_source) =
            (None, if will_fetch { TitleSource::Pending } else { TitleSource::Nowhere });
    }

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
        Self::complete(db, url::Entity::find().filter(LinkId::rows(ids)).all(db).await?).await
    }

    pub(crate) async fn load_by_id(
        db: &impl ConnectionTrait,
        ids: impl Iterator<Item = LinkId>,
    ) -> Result<HashMap<LinkId, Self>, DbErr> {
        let ids = Vec::from_iter(BTreeSet::from_iter(ids));
        Ok(Self::load(db, &ids).await?.into_iter().map(|link| (link.id, link)).collect())
    }

    /// Adds the aliases, tags and totals to rows of `url`, in three queries. A row with no totals is left
    /// out: its shard committed and the centre didn't, so nobody was ever given that link.
    pub(super) async fn complete(
        db: &impl ConnectionTrait,
        rows: Vec<url::Model>,
    ) -> Result<Vec<Self>, DbErr> {
        let mut links = rows.into_iter().map(Self::from_row).collect::<Result<Vec<_>, _>>()?;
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
        let totals =
            link_total::Entity::find().filter(link_total::Column::LinkId.is_in(ids())).all(db).await?;
        let totals: HashMap<_, _> = totals.into_iter().map(|row| (row.link_id, row)).collect();
        links.retain_mut(|link| {
            let Some(row) = totals.get(&link.id.0) else { return false };
            (link.clicks, link.bot_clicks, link.last_click_at) =
                (row.clicks, row.bot_clicks, row.last_click_at);
            (link.imported_clicks, link.admitted, link.erased_at) =
                (row.imported_clicks, row.admitted, row.erased_at);
            true
        });
        Ok(links)
    }

    pub(super) fn from_row(row: url::Model) -> Result<Self, DbErr> {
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

    pub(super) fn new(
        id: LinkId,
        workspace_id: i64,
        code: String,
        destination: Destination,
        at: Time,
    ) -> Self {
        Self {
            id,
            workspace_id,
            code,
            destination,
            aliases: Vec::new(),
            title: None,
            title_source: TitleSource::Nowhere,
            tags: Vec::new(),
            controls: Controls::default(),
            is_pinned: false,
            clicks: 0,
            imported_clicks: 0,
            bot_clicks: 0,
            last_click_at: None,
            created_at: at,
            added_at: at,
            updated_at: at,
            deleted_at: None,
            idle_at: None,
            broken_at: None,
            domain: DomainId::MAIN,
            made_by: 0,
            admitted: 0,
            erased_at: None,
            disabled_by: None,
        }
    }
}

/// PostgreSQL can't index long text, so destinations are found by this and then compared in full.
pub(super) fn destination_hash(destination: &Destination) -> i64 {
    domain::first_eight(&Sha256::digest(destination.as_str()))
}

/// One of the actor's links, whether or not it is in the trash.
pub async fn get(pith: &Pith, actor: &Actor, id: LinkId) -> Result<Link> {
    get_many(pith, actor, &[id]).await?.pop().ok_or(Error::NotFound)
}

/// Those of a page of links that are the actor's.
pub async fn get_many(pith: &Pith, actor: &Actor, ids: &[LinkId]) -> Result<Vec<Link>> {
    actor.require(ReadLinks)?;
    ids.iter().try_for_each(|id| pith.store.reach(id.key()))?;
    let mut links = Link::load(pith.store.read(), &ids[..ids.len().min(MAX_LIMIT as usize)]).await?;
    links.retain(|link| link.workspace_id == actor.workspace_id);
    Ok(links)
}

/// Which of the actor's workspaces has a link, if any does.
pub async fn workspace_holding(pith: &Pith, actor: &Actor, id: LinkId) -> Result<Option<i64>> {
    actor.require(crate::access::Permission::ManageAccount)?;
    let Some(link) = Link::load(pith.store.read(), &[id]).await?.pop() else { return Ok(None) };
    Ok(workspaces::role_of(pith.store.read(), link.workspace_id, actor.account_id)
        .await?
        .map(|_| link.workspace_id))
}
