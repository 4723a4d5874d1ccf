//! Block lists, from a file or from an address that is read again every few hours.

use std::time::Duration;

use domain::{Destination, Schemes, Title};
use reqwest::Method;
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::sea_query::Expr;
use sea_orm::{
    ActiveModelTrait, ColumnTrait, DbErr, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect,
    QueryTrait,
};

use super::blocks::Places;
pub use super::entity::block_list::Model as List;
use super::entity::block_list::{ActiveModel, Column, Entity};
use super::entity::block_list_part as part;
use super::list_file::{self, Reading};
use crate::access::Permission::Administer;
use crate::audit::Note;
use crate::outgoing::FetchError;
use crate::pith::off_thread;
use crate::{Actor, Error, Pith, Result, instance};

pub const MAX_BYTES: usize = 128 << 20;
const MOST_LISTS: usize = 20;
const REFRESHED_EVERY: Duration = Duration::from_hours(6);
/// For an admin, who is waiting for the page, and for the job, which isn't.
const TIME_LIMITS: (Duration, Duration) = (Duration::from_secs(20), Duration::from_mins(3));

/// In order of adding.
pub async fn list(pith: &Pith, actor: &Actor) -> Result<Vec<List>> {
    actor.require(Administer)?;
    Ok(Entity::find().order_by_asc(Column::Id).all(pith.store.read()).await?)
}

/// A file replaces the list of the same name.
pub async fn upload(
    pith: &Pith,
    actor: &Actor,
    name: &str,
    file: impl AsRef<[u8]> + Send + 'static,
) -> Result<List> {
    actor.require(Administer)?;
    let name = Title::fitted(name).ok_or(Error::invalid("name", "Give the list a name."))?;
    let old = existing(pith, actor, "name", name.as_str()).await?;
    let reading = off_thread(move || list_file::read(file.as_ref()))
        .await
        .map_err(|fault| Error::invalid("file", fault))?;
    save(pith, Some(actor), old, (name.as_str(), None), reading).await
}

/// Nothing is kept unless the first download is a list.
pub async fn subscribe(pith: &Pith, actor: &Actor, url: &str) -> Result<List> {
    let url = Destination::parse(url, &Schemes::default()).ok().filter(Destination::is_web);
    actor.require(Administer)?;
    let url = url.ok_or(Error::invalid("url", "Paste the list’s web address."))?;
    let old = existing(pith, actor, "url", url.as_str()).await?;
    let reading =
        download(pith, url.as_str(), TIME_LIMITS.0).await.map_err(|fault| Error::invalid("url", fault))?;
    // The rest of an address can hold a key, and the name goes in the audit log.
    let name = format!(
        "{}{}",
        url.host().unwrap_or_default(),
        url.url()
            .path_segments()
            .and_then(|mut all| all.next_back())
            .map_or(String::new(), |last| format!(": {last}"))
    );
    save(pith, Some(actor), old, (&name, Some(url.as_str())), reading).await
}

async fn existing(pith: &Pith, actor: &Actor, field: &'static str, key: &str) -> Result<Option<List>> {
    let all = list(pith, actor).await?;
    match all.iter().find(|it| it.url.as_ref().unwrap_or(&it.name) == key) {
        None if all.len() >= MOST_LISTS => {
            Err(Error::invalid(field, "There can be at most 20 lists. Remove one first."))
        }
        found => Ok(found.cloned()),
    }
}

pub async fn refresh(pith: &Pith, actor: &Actor, id: i64) -> Result<List> {
    let list = list(pith, actor)
        .await?
        .into_iter()
        .find(|it| it.id == id && it.url.is_some())
        .ok_or(Error::NotFound)?;
    download_again(pith, Some(actor), list, TIME_LIMITS.0).await
}

pub(crate) async fn refresh_due(pith: &Pith) -> Result<()> {
    let due = Entity::find()
        .filter(Column::Url.is_not_null())
        .filter(Column::TriedAt.lte(pith.now().minus(REFRESHED_EVERY)));
    for list in due.all(pith.store.read()).await? {
        download_again(pith, None, list, TIME_LIMITS.1).await?;
    }
    // Those of a load that was cut short.
    let in_use = Entity::find().select_only().column(Column::Edition).into_query();
    let strays = part::Entity::delete_many().filter(part::Column::Edition.not_in_subquery(in_use));
    strays
        .filter(part::Column::CreatedAt.lt(pith.now().minus(Duration::from_hours(1))))
        .exec(pith.store.write())
        .await?;
    Ok(())
}

/// A download that fails, or is no list, leaves the entries as they were.
async fn download_again(
    pith: &Pith,
    actor: Option<&Actor>,
    list: List,
    time_limit: Duration,
) -> Result<List> {
    let (name, url) = (list.name.clone(), list.url.clone().unwrap_or_default());
    let fault = match download(pith, &url, time_limit).await {
        Ok(reading) if reading.digest != list.digest => {
            return save(pith, actor, Some(list), (&name, Some(&url)), reading).await;
        }
        same_or_failed => same_or_failed.err(),
    };
    let update = Entity::update_many()
        .col_expr(Column::TriedAt, Expr::val(pith.now()))
        .col_expr(Column::Fault, Expr::val(fault.clone()));
    update.filter(Column::Id.eq(list.id)).exec(pith.store.write()).await?;
    Ok(List { fault, ..list })
}

async fn download(pith: &Pith, url: &str, time_limit: Duration) -> Result<Reading, String> {
    let fetch = async {
        let url = url.parse().map_err(|_| FetchError::Refused("it is no address".into()))?;
        let (mut response, mut bytes) =
            (pith.outgoing.request(Method::GET, &url)?.timeout(time_limit).send().await?, Vec::new());
        if response.status() != 200 {
            return Err(FetchError::Failed(format!("it answered {}", response.status())));
        }
        while let Some(chunk) = response.chunk().await? {
            if bytes.len() + chunk.len() > MAX_BYTES {
                return Err(FetchError::Refused("it is larger than 128 MiB".into()));
            }
            bytes.extend_from_slice(&chunk);
        }
        Ok(bytes)
    };
    let bytes = fetch.await.map_err(|error| format!("The list couldn’t be downloaded: {error}."))?;
    off_thread(move || list_file::read(&bytes)).await
}

async fn save(
    pith: &Pith,
    actor: Option<&Actor>,
    old: Option<List>,
    (name, url): (&str, Option<&str>),
    reading: Reading,
) -> Result<List> {
    let (edition, now) = (rand::random_range(0..i64::MAX), pith.now());
    for (number, places) in (0..).zip(reading.parts) {
        let row = part::Model { edition, number, created_at: now, places }.into_active_model();
        part::Entity::insert(row).exec_without_returning(pith.store.write()).await?;
    }
    let row = ActiveModel {
        id: old.as_ref().map_or(NotSet, |old| Set(old.id)),
        name: Set(name.into()),
        url: Set(url.map(String::from)),
        edition: Set(edition),
        digest: Set(reading.digest),
        entries: Set(reading.entries),
        skipped: Set(reading.skipped),
        loaded_at: Set(now),
        tried_at: Set(now),
        fault: Set(None),
    };
    let txn = pith.store.begin().await?;
    let list = if old.is_some() { row.update(&txn).await? } else { row.insert(&txn).await? };
    let text = format!("Loaded the block list “{name}”, with {} entries.", list.entries);
    actor
        .map_or_else(|| Note::by_pith(&text), |actor| Note::by(actor, &text))
        .commit_rules(pith, txn)
        .await?;
    delete_parts(pith, old.map(|old| old.edition)).await?;
    Ok(list)
}

pub async fn remove(pith: &Pith, actor: &Actor, id: i64) -> Result<()> {
    actor.require(Administer)?;
    let txn = pith.store.begin().await?;
    instance::lock(&txn).await?;
    let list = Entity::find_by_id(id).one(&txn).await?.ok_or(Error::NotFound)?;
    Entity::delete_by_id(id).exec(&txn).await?;
    Note::by(actor, format!("Removed the block list “{}”.", list.name)).commit_rules(pith, txn).await?;
    Ok(delete_parts(pith, Some(list.edition)).await?)
}

async fn delete_parts(pith: &Pith, edition: Option<i64>) -> Result<(), DbErr> {
    part::Entity::delete_many()
        .filter(part::Column::Edition.is_in(edition))
        .exec(pith.store.write())
        .await
        .map(drop)
}

pub(super) async fn editions(pith: &Pith) -> Result<Vec<i64>, DbErr> {
    Entity::find()
        .select_only()
        .column(Column::Edition)
        .order_by_asc(Column::Id)
        .into_tuple()
        .all(pith.store.read())
        .await
}

/// Holds the text of only one part at a time.
pub(super) async fn load(pith: &Pith, editions: &[i64]) -> Result<Places, DbErr> {
    let mut all = Places::default();
    for edition in editions {
        for number in 0.. {
            let Some(part) = part::Entity::find_by_id((*edition, number)).one(pith.store.read()).await?
            else {
                break;
            };
            all = off_thread(move || {
                part.places.lines().for_each(|place| all.insert(place));
                all
            })
            .await;
        }
    }
    Ok(all)
}
