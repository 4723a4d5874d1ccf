//! Lists that are downloaded.

use std::fs::File;
use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use domain::Destination;
use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};
use serde::{Deserialize, Serialize};

use super::drafts::{self, Loaded};
use super::{BlockLists, List, MAX_BYTES, existing, save};
use crate::access::Permission::Administer;
use crate::clock::SKEW;
use crate::outgoing::FetchError;
use crate::rules::editions;
use crate::rules::entity::block_list::{Column, Entity};
use crate::storage::jobs::{Job, Outcome};
use crate::tasks::off_thread;
use crate::{Actor, BlockListId, Error, Result};

const REFRESHED_EVERY: Duration = Duration::from_hours(6);
/// An admin is waiting for the page.
const ADMINS_TIME_LIMIT: Duration = Duration::from_secs(20);
const JOBS_TIME_LIMIT: Duration = Duration::from_mins(3);

/// Nothing is kept unless the first download is a list.
pub async fn subscribe(block_lists: &BlockLists, actor: &Actor, url: &str) -> Result<Loaded> {
    actor.require(Administer)?;
    let url = Destination::parse_web(url).ok_or(Error::invalid("url", "Paste the list’s web address."))?;
    existing(&block_lists.store, actor, "url", url.as_str()).await?;
    let file = download(block_lists, url.as_str(), ADMINS_TIME_LIMIT).await?;
    drafts::propose(block_lists, actor, (&name_of(&url), Some(url.as_str())), (file, "url")).await
}

/// Its host and file. The rest of an address can hold a key, and the name goes in the audit log.
fn name_of(address: &Destination) -> String {
    let host = address.host().unwrap_or_default();
    match address.url().path().rsplit('/').next() {
        None | Some("") => host,
        Some(file) => format!("{host}: {file}"),
    }
}

pub async fn refresh(block_lists: &BlockLists, actor: &Actor, id: BlockListId) -> Result<List> {
    actor.require(Administer)?;
    let list = Entity::find_by_id(id).one(block_lists.store.read()).await?.ok_or(Error::NotFound)?;
    download_again(block_lists, Some(actor), list, ADMINS_TIME_LIMIT).await
}

pub(crate) async fn refresh_due(block_lists: &BlockLists) -> Result<()> {
    let is_due = Column::TriedAt
        .not_between(block_lists.store.now().minus(REFRESHED_EVERY), block_lists.store.now().plus(SKEW));
    for list in
        Entity::find().filter(Column::Url.is_not_null()).filter(is_due).all(block_lists.store.read()).await?
    {
        match download_again(block_lists, None, list, JOBS_TIME_LIMIT).await {
            Ok(_) | Err(Error::NotFound) => {}
            Err(error) => return Err(error),
        }
    }
    drafts::delete_old(&block_lists.store).await?;
    Ok(editions::delete_strays(&block_lists.store).await?)
}

/// A download that fails, or is no list, leaves the entries as they were.
async fn download_again(
    block_lists: &BlockLists,
    actor: Option<&Actor>,
    list: List,
    time_limit: Duration,
) -> Result<List> {
    let url = list.url.as_deref().ok_or(Error::NotFound)?;
    let renew = async {
        let file = download(block_lists, url, time_limit).await?;
        let _turn = block_lists.reading_a_list.lock().await;
        match drafts::read(&block_lists.store, (&list.name, Some(url)), (file, "url"), &list.digest).await? {
            Some(newer) => {
                save(&block_lists.link_store.rules, actor, Some(list.clone()), newer).await.map(Some)
            }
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
        .col_expr(Column::TriedAt, Expr::val(block_lists.store.now()))
        .col_expr(Column::Fault, Expr::val(fault.clone()));
    update.filter(Column::Id.eq(list.id)).exec(block_lists.store.write()).await?;
    Ok(List { fault, ..list })
}

async fn download(block_lists: &BlockLists, url: &str, time_limit: Duration) -> Result<File> {
    let file = block_lists.store.scratch_file().map_err(Error::internal)?;
    let fetched = fetch(block_lists, url, time_limit, file).await;
    fetched.map_err(|error| Error::invalid("url", format!("The list couldn’t be downloaded: {error}.")))
}

async fn fetch(
    block_lists: &BlockLists,
    url: &str,
    time_limit: Duration,
    mut file: File,
) -> Result<File, FetchError> {
    let url = url.parse().map_err(|_| FetchError::Refused("it is no address".into()))?;
    let mut response = block_lists.outgoing.get(&url)?.timeout(time_limit).send().await?;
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

#[derive(Serialize, Deserialize)]
pub(crate) struct RefreshLists {}

impl Job for RefreshLists {
    const NAME: &str = "refresh_lists";
    const ABOUT: &str = "Downloading block lists";
    const LANE: &str = "lists";

    type Context = BlockLists;

    async fn run(self, block_lists: &Arc<BlockLists>, _: i16) -> Result<Outcome> {
        refresh_due(block_lists).await?;
        Ok(Outcome::RepeatIn(Duration::from_mins(5)))
    }
}
