//! Lists that are downloaded.

use std::fs::File;
use std::io::Write;
use std::time::Duration;

use domain::{Destination, Schemes};
use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

use super::{List, Loaded, MAX_BYTES, drafts, editions, existing, save};
use crate::access::Permission::Administer;
use crate::clock::SKEW;
use crate::moderation::entity::block_list::{Column, Entity};
use crate::outgoing::FetchError;
use crate::pith::off_thread;
use crate::{Actor, Error, Pith, Result};

const REFRESHED_EVERY: Duration = Duration::from_hours(6);
/// An admin is waiting for the page.
const ADMINS_TIME_LIMIT: Duration = Duration::from_secs(20);
const JOBS_TIME_LIMIT: Duration = Duration::from_mins(3);

/// Nothing is kept unless the first download is a list.
pub async fn subscribe(pith: &Pith, actor: &Actor, url: &str) -> Result<Loaded> {
    actor.require(Administer)?;
    let url = Destination::parse(url, &Schemes::default()).ok().filter(Destination::is_web);
    let url = url.ok_or(Error::invalid("url", "Paste the list’s web address."))?;
    existing(pith, actor, "url", url.as_str()).await?;
    let file = download(pith, url.as_str(), ADMINS_TIME_LIMIT).await?;
    drafts::propose(pith, actor, (&name_of(&url), Some(url.as_str())), (file, "url")).await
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
    let is_due = Column::TriedAt.not_between(pith.now().minus(REFRESHED_EVERY), pith.now().plus(SKEW));
    for list in Entity::find().filter(Column::Url.is_not_null()).filter(is_due).all(pith.store.read()).await?
    {
        match download_again(pith, None, list, JOBS_TIME_LIMIT).await {
            Ok(_) | Err(Error::NotFound) => {}
            Err(error) => return Err(error),
        }
    }
    drafts::delete_old(pith).await?;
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
    let renew = async {
        let file = download(pith, url, time_limit).await?;
        let _turn = pith.reading_a_list.lock().await;
        match drafts::read(pith, (&list.name, Some(url)), (file, "url"), &list.digest).await? {
            Some(newer) => save(pith, actor, Some(list.clone()), newer).await.map(Some),
            None => Ok(None),
        }
    };
    let fault = match renew.await {
        Ok(Some(renewed)) => return Ok(renewed),
        Ok(None) => None,
        Err(Error::Invalid { detail, .. }) => Some(detail),
        Err(error) => return Err(error),
    };
    let update = Entity::update_many()
        .col_expr(Column::TriedAt, Expr::val(pith.now()))
        .col_expr(Column::Fault, Expr::val(fault.clone()));
    update.filter(Column::Id.eq(list.id)).exec(pith.store.write()).await?;
    Ok(List { fault, ..list })
}

async fn download(pith: &Pith, url: &str, time_limit: Duration) -> Result<File> {
    let file = pith.scratch_file().map_err(Error::internal)?;
    let fetched = fetch(pith, url, time_limit, file).await;
    fetched.map_err(|error| Error::invalid("url", format!("The list couldn’t be downloaded: {error}.")))
}

async fn fetch(pith: &Pith, url: &str, time_limit: Duration, mut file: File) -> Result<File, FetchError> {
    let url = url.parse().map_err(|_| FetchError::Refused("it is no address".into()))?;
    let mut response = pith.outgoing.get(&url)?.timeout(time_limit).send().await?;
    if response.status() != 200 {
        return Err(FetchError::Failed(format!("it answered {}", response.status())));
    }
    let mut bytes = 0;
    while let Some(chunk) = response.chunk().await? {
        bytes += chunk.len();
        if bytes > MAX_BYTES {
            return Err(FetchError::Refused("it is larger than 128 MiB".into()));
        }
        let written = off_thread(move || file.write_all(&chunk).map(|()| file)).await;
        file = written.map_err(|error| FetchError::Failed(error.to_string()))?;
    }
    Ok(file)
}
