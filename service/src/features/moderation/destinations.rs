//! An admin's own blocks, exceptions and allowlist. Each entry is a host with its subdomains, or a URL
//! prefix.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use domain::{Destination, Place};
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::sea_query::OnConflict;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryTrait};

pub use crate::rules::entity::destination_rule::{Kind, Model as Rule};

use super::Added;
use super::hosts_file::names_on_hosts_line;
use crate::access::Permission::Administer;
use crate::access::{Note, some_of};
use crate::links::{self, Filter, Link, LinkStore, LinkWithOwner, Scan};
use crate::rules::entity::destination_rule::{ActiveModel, Column, Entity};
use crate::rules::{Places, Rules};
use crate::storage::Store;
use crate::{Actor, Error, LinkId, Page, PlaceId, Result, TableQuery, pasted};

/// However many links there are, an admin can block something in about this long.
const TIME_TO_COUNT: Duration = Duration::from_secs(5);
const MOST_SHOWN: usize = 10;

/// What new blocks would do.
#[derive(Clone, Debug, Default)]
pub struct Impact {
    /// As they were understood.
    pub entries: Vec<String>,
    pub links: u64,
    /// If there was no time to look at every link, how many of the newest were looked at.
    pub out_of: Option<u64>,
    pub newest: Vec<LinkWithOwner>,
}

pub async fn list(
    store: &Store,
    actor: &Actor,
    kind: Option<Kind>,
    query: &TableQuery,
) -> Result<Page<Rule>> {
    actor.require(Administer)?;
    let select = Entity::find().apply_if(kind, |select, kind| select.filter(Column::Kind.eq(kind)));
    query.run(store.read(), select, (Column::Id, Column::Place), |row| row.id).await
}

pub async fn add(rules: &Rules, actor: &Actor, kind: Kind, place: &str) -> Result<Rule> {
    actor.require(Administer)?;
    let place = Place::parse(place).map_err(|error| Error::invalid("domain", error))?;
    save(rules, actor, kind, &[place.as_str()]).await?;
    let select = Entity::find().filter(Column::Place.eq(place.as_str())).filter(Column::Kind.eq(kind));
    select.one(rules.store.read()).await?.ok_or(Error::NotFound)
}

pub async fn add_pasted(rules: &Rules, actor: &Actor, kind: Kind, list: &str) -> Result<Added> {
    actor.require(Administer)?;
    let places = parse(list)?;
    save(rules, actor, kind, &Vec::from_iter(places.iter().rev().map(Place::as_str))).await
}

fn parse(list: &str) -> Result<BTreeSet<Place>> {
    let lines = list.lines().map(|line| match names_on_hosts_line(line) {
        Some(names) => Vec::from_iter(names).join(","),
        None => keep_paths_whole(line),
    });
    Ok(pasted::parse("domains", &lines.collect::<Vec<_>>().join("\n"), Place::parse)?.into_iter().collect())
}

/// In a path, a comma or semicolon with no space after it is part of the address. Taking `/r?u=1,b.example`
/// for two entries would block the whole of an innocent site.
fn keep_paths_whole(line: &str) -> String {
    let word = |word: &str| {
        let inner = word.trim_end_matches([',', ';', ' ', '\t']);
        let host_at = word.find("://").map_or(0, |at| at + 3);
        let path_at = inner
            .get(host_at..)
            .and_then(|rest| rest.find(['/', '?']))
            .map_or(inner.len(), |at| host_at + at);
        let path = inner[path_at..].replace(',', "%2C").replace(';', "%3B");
        [&word[..path_at], &path, &word[inner.len()..]].concat()
    };
    line.split_inclusive([' ', '\t']).map(word).collect()
}

/// Counts the links that these blocks would stop, and that nothing has stopped yet.
pub async fn preview(link_store: &LinkStore, actor: &Actor, list: &str) -> Result<Impact> {
    actor.require(Administer)?;
    let places = parse(list)?;
    let mut trial = Places::default();
    places.iter().for_each(|place| trial.insert(place.as_str()));
    // One host's links are found by the index of words.
    let hosts = BTreeSet::from_iter(places.iter().map(|place| Place::split(place.as_str()).0));
    let filter = Filter {
        search: hosts.first().filter(|_| hosts.len() == 1).map(|host| host.to_string()).unwrap_or_default(),
        ..Filter::default()
    };

    let stopped = Stopped::count(link_store, &trial, &filter).await?;
    Ok(Impact {
        entries: places.iter().map(Place::as_typed).collect(),
        ..stopped.impact(&link_store.store).await?
    })
}

/// An [`Impact`] as it is found. Stored as JSON, so a field is never renamed.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Stopped {
    links: u64,
    out_of: Option<u64>,
    newest: Vec<LinkId>,
}

impl Stopped {
    /// Among the links that a filter matches.
    pub async fn count(link_store: &LinkStore, trial: &Places, filter: &Filter) -> Result<Self> {
        let began = Instant::now();
        let rules = std::sync::Arc::clone(&link_store.rules.get());
        let would_stop = |destination: &Destination| {
            let host = destination.host().unwrap_or_default();
            let exception = || rules.places.exceptions.cover(&host, destination.as_str(), "");
            trial.cover(&host, destination.as_str(), "").is_some_and(|block| Some(block) >= exception())
        };
        let is_stopped = |link: &&Link| {
            link.destinations().any(would_stop) && !link.is_disabled() && !link.is_blocked(&link_store.rules)
        };

        let mut scan = Scan::new(link_store, filter).await?;
        let mut stopped = Self::default();
        let mut seen = 0;
        while let Some(links) = scan.next(&link_store.rules).await? {
            seen += links.len() as u64;
            for link in links.iter().filter(is_stopped) {
                stopped.links += 1;
                stopped.newest.extend((stopped.newest.len() < MOST_SHOWN).then_some(link.id));
            }
            if began.elapsed() > TIME_TO_COUNT {
                stopped.out_of = Some(seen);
                break;
            }
        }
        Ok(stopped)
    }

    pub fn is_none(&self) -> bool {
        self.links == 0 && self.out_of.is_none()
    }

    pub async fn impact(self, store: &Store) -> Result<Impact> {
        let newest = links::with_owners(store, Link::load(store.read(), &self.newest).await?).await?;
        Ok(Impact { entries: Vec::new(), links: self.links, out_of: self.out_of, newest })
    }
}

/// With a kind, only an entry of that kind.
pub async fn remove(rules: &Rules, actor: &Actor, kind: Option<Kind>, id: PlaceId) -> Result<()> {
    actor.require(Administer)?;
    let txn = rules.store.begin().await?;
    let row = Entity::find_by_id(id).one(&txn).await?.filter(|row| kind.is_none_or(|kind| kind == row.kind));
    let row = row.ok_or(Error::NotFound)?;
    Entity::delete_by_id(id).exec(&txn).await?;
    Ok(rules
        .commit(Note::by(actor, format!("Removed from {}: {}", row.kind.in_words(), row.place)), txn)
        .await?)
}

/// A block and an exception for the very same place replace each other.
async fn save(rules: &Rules, actor: &Actor, kind: Kind, places: &[&str]) -> Result<Added> {
    let txn = rules.store.begin().await?;
    let mut new = 0;
    for places in places.chunks(1_000) {
        if kind != Kind::Allowed {
            let opposite = Entity::delete_many().filter(Column::Kind.is_not_in([kind, Kind::Allowed]));
            opposite.filter(Column::Place.is_in(places.iter().copied())).exec(&txn).await?;
        }
        let row = |place: &&str| ActiveModel {
            id: NotSet,
            place: Set((*place).to_owned()),
            kind: Set(kind),
            created_at: Set(rules.store.now()),
        };
        let insert = Entity::insert_many(places.iter().map(row))
            .on_conflict(OnConflict::new().do_nothing().to_owned());
        new += insert.exec_without_returning(&txn).await?;
    }
    rules.commit(Note::by(actor, format!("Added to {}: {}", kind.in_words(), some_of(places))), txn).await?;
    Ok(Added { new, already_listed: places.len() as u64 - new })
}

impl Kind {
    fn in_words(self) -> &'static str {
        match self {
            Self::Block => "the blocks",
            Self::Exception => "the exceptions",
            Self::Allowed => "the allowlist",
        }
    }
}
