//! Fetches the title of a link's page, in the background.

mod page;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use domain::{Destination, Title};
use quick_cache::sync::Cache;
use sea_orm::{DatabaseTransaction, DbErr};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::links::{self, Changes, Link, LinkStore, Subscriber, TitleSource};
use crate::outgoing::{FetchError, GuardedClient};
use crate::storage::Store;
use crate::storage::jobs::{self, Job, Outcome, Priority};
use crate::{Error, LinkId, Result, Time};

const REMEMBERED_FOR: Duration = Duration::from_hours(1);
const MOST_ATTEMPTS: i16 = 3;

/// A batch with more is a program's work, whose titles can wait behind people's.
const MOST_BY_HAND: usize = 10;

pub(crate) struct Titles {
    store: Arc<Store>,
    link_store: Arc<LinkStore>,
    outgoing: Arc<GuardedClient>,
    /// By a hash of their page's address, so that many links to one page fetch it once.
    recent: Cache<[u8; 32], (Time, Option<Title>)>,
}

impl Titles {
    pub fn new(link_store: Arc<LinkStore>, outgoing: Arc<GuardedClient>) -> Self {
        Self { store: link_store.store.clone(), link_store, outgoing, recent: Cache::new(2_048) }
    }
}

pub(crate) async fn fetch_for(titles: &Titles, id: LinkId, attempt: i16) -> Result<Outcome> {
    let link = links::load(&titles.store, &[id]).await?.pop();
    let Some(link) = link.filter(|link| link.title_source == TitleSource::Pending) else {
        return Ok(Outcome::Done);
    };
    let title = match title_of(titles, &link).await {
        Ok(title) => title,
        Err(FetchError::Failed(_)) if attempt < MOST_ATTEMPTS => return Ok(Outcome::Retry),
        Err(error) => {
            tracing::info!(link = id.0, %error, "no title was fetched");
            None
        }
    };
    match links::set_fetched_title(&titles.link_store, &link, title).await {
        Ok(()) | Err(Error::NotFound) => Ok(Outcome::Done),
        Err(error) => Err(error),
    }
}

async fn title_of(titles: &Titles, link: &Link) -> Result<Option<Title>, FetchError> {
    if !titles.store.link_settings().fetch_titles || !link.may_be_fetched() {
        return Ok(None);
    }
    let destination = link.bare_destination();
    let url = destination.url();
    let recent = &titles.recent;
    let key: [u8; 32] = Sha256::digest(&url[..url::Position::AfterQuery]).into();
    recent.remove_if(&key, |(fetched_at, _)| titles.store.now().apart_from(*fetched_at) > REMEMBERED_FOR);
    let fetch = async {
        let name = || format!("title:{}", hex::encode(key));
        let shared = titles.store.shared::<(Time, Option<String>)>(name).await;
        if let Some((at, title)) = shared.filter(|(at, _)| titles.store.now().since(*at) <= REMEMBERED_FOR) {
            return Ok((at, title.as_deref().and_then(Title::fitted)));
        }
        let title = page::title(&titles.outgoing, url).await?;
        titles.store.share(name, &(titles.store.now(), title.as_ref().map(Title::as_str)), REMEMBERED_FOR);
        Ok::<_, FetchError>((titles.store.now(), title))
    };
    Ok(recent.get_or_insert_async(&key, fetch).await?.1)
}

#[derive(Serialize, Deserialize)]
pub(crate) struct FetchTitle {
    link: LinkId,
}

impl Job for FetchTitle {
    const NAME: &str = "fetch_title";
    const ABOUT: &str = "Fetching a title";

    type Context = Titles;

    async fn run(self, titles: &Arc<Titles>, attempt: i16) -> Result<Outcome> {
        fetch_for(titles, self.link, attempt).await
    }
}

/// Queues a job for each link that awaits its page's title.
pub(crate) struct TitleSubscriber;

#[async_trait]
impl Subscriber for TitleSubscriber {
    async fn follow(&self, txn: &DatabaseTransaction, changes: &Changes, now: Time) -> Result<(), DbErr> {
        let is_by_hand = changes.awaiting_titles.len() <= MOST_BY_HAND;
        let priority = if is_by_hand { Priority::Normal } else { Priority::Low };
        let job = |(link, page): &(LinkId, Destination)| {
            let host = &page.url()[url::Position::BeforeHost..url::Position::AfterPort];
            FetchTitle { link: *link }.to_queue().in_lane(host.into()).with_priority(priority)
        };
        jobs::enqueue(txn, now, Vec::from_iter(changes.awaiting_titles.iter().map(job))).await
    }
}
