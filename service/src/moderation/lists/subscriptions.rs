//! Lists that are downloaded.

use std::time::Duration;

use domain::{Destination, Schemes};
use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

use super::file::{self, Reading};
use super::{List, MAX_BYTES, editions, existing, save};
use crate::access::Permission::Administer;
use crate::moderation::entity::block_list::{Column, Entity};
use crate::outgoing::FetchError;
use crate::pith::off_thread;
use crate::{Actor, Error, Pith, Result};

const REFRESHED_EVERY: Duration = Duration::from_hours(6);
/// An admin is waiting for the page.
const ADMINS_TIME_LIMIT: Duration = Duration::from_secs(20);
const JOBS_TIME_LIMIT: Duration = Duration::from_mins(3);

/// Nothing is kept unless the first download is a list.
pub async fn subscribe(pith: &Pith, actor: &Actor, url: &str) -> Result<List> {
    actor.require(Administer)?;
    let url = Destination::parse(url, &Schemes::default()).ok().filter(Destination::is_web);
    let url = url.ok_or(Error::invalid("url", "Paste the list’s web address."))?;
    let old = existing(pith, actor, "url", url.as_str()).await?;
    let reading = download(pith, url.as_str(), ADMINS_TIME_LIMIT).await;
    let reading = reading.map_err(|fault| Error::invalid("url", fault))?;
    save(pith, Some(actor), old, &name_of(&url), Some(url.as_str()), reading).await
}

/// Its host and file. The rest of an address can hold a key, and the name goes in the audit log.
fn name_of(address: &Destination) -> String {
    let host = address.host().unwrap_or_default();
    match address.url().path().rsplit('/').next() {
        None | Some("") => host,
        Some(file) => format!("{host}: {file}"),
    }
}

pub async fn refresh(pith: &Pith, actor: &Actor, id: i64) -> Result<List> {
    actor.require(Administer)?;
    let list = Entity::find_by_id(id).one(pith.store.read()).await?.ok_or(Error::NotFound)?;
    download_again(pith, Some(actor), list, ADMINS_TIME_LIMIT).await
}

pub(crate) async fn refresh_due(pith: &Pith) -> Result<()> {
    let is_due = Column::TriedAt.lte(pith.now().minus(REFRESHED_EVERY));
    for list in Entity::find().filter(Column::Url.is_not_null()).filter(is_due).all(pith.store.read()).await?
    {
        match download_again(pith, None, list, JOBS_TIME_LIMIT).await {
            Ok(_) | Err(Error::NotFound) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(editions::delete_strays(pith).await?)
}

/// A download that fails, or is no list, leaves the entries as they were.
async fn download_again(
    pith: &Pith,
    actor: Option<&Actor>,
    list: List,
    time_limit: Duration,
) -> Result<List> {
    let url = list.url.as_deref().ok_or(Error::NotFound)?;
    let fault = match download(pith, url, time_limit).await {
        Ok(reading) if reading.digest != list.digest => {
            return save(pith, actor, Some(list.clone()), &list.name, Some(url), reading).await;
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
    let bytes = fetch(pith, url, time_limit).await;
    let bytes = bytes.map_err(|error| format!("The list couldn’t be downloaded: {error}."))?;
    off_thread(move || file::read(&bytes)).await
}

async fn fetch(pith: &Pith, url: &str, time_limit: Duration) -> Result<Vec<u8>, FetchError> {
    let url = url.parse().map_err(|_| FetchError::Refused("it is no address".into()))?;
    let mut response = pith.outgoing.get(&url)?.timeout(time_limit).send().await?;
    if response.status() != 200 {
        return Err(FetchError::Failed(format!("it answered {}", response.status())));
    }
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if bytes.len() + chunk.len() > MAX_BYTES {
            return Err(FetchError::Refused("it is larger than 128 MiB".into()));
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}
