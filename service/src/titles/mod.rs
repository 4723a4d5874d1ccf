//! Fetches the title of a link's page, in the background.

mod page;

use std::time::Duration;

use domain::Title;
use quick_cache::sync::Cache;
use sha2::{Digest, Sha256};

use crate::jobs::Outcome;
use crate::links::{self, Link, LinkId, TitleSource};
use crate::outgoing::FetchError;
use crate::{Error, Pith, Result, Time};

const REMEMBERED_FOR: Duration = Duration::from_hours(1);
const MOST_ATTEMPTS: i16 = 3;

/// Titles by a hash of their page's address, so that many links to one page fetch it once.
pub(crate) struct RecentTitles(Cache<[u8; 32], (Time, Option<Title>)>);

impl Default for RecentTitles {
    fn default() -> Self {
        Self(Cache::new(2_048))
    }
}

pub(crate) async fn fetch_for(pith: &Pith, id: LinkId, attempt: i16) -> Result<Outcome> {
    pith.store.reach(id.key())?;
    let link = Link::load(pith.store.read(), &[id]).await?.pop();
    let Some(link) = link.filter(|link| link.title_source == TitleSource::Pending) else {
        return Ok(Outcome::Done);
    };
    let title = match title_of(pith, &link).await {
        Ok(title) => title,
        Err(FetchError::Failed(_)) if attempt < MOST_ATTEMPTS => return Ok(Outcome::Retry),
        Err(error) => {
            tracing::info!(link = id.0, %error, "no title was fetched");
            None
        }
    };
    match links::set_fetched_title(pith, &link, title).await {
        Ok(()) | Err(Error::NotFound) => Ok(Outcome::Done),
        Err(error) => Err(error),
    }
}

async fn title_of(pith: &Pith, link: &Link) -> Result<Option<Title>, FetchError> {
    if !pith.link_settings().fetch_titles || !link.may_be_fetched() {
        return Ok(None);
    }
    let url = link.destination.url();
    let recent = &pith.titles.0;
    let key: [u8; 32] = Sha256::digest(&url[..url::Position::AfterQuery]).into();
    recent.remove_if(&key, |(fetched_at, _)| pith.now().apart_from(*fetched_at) > REMEMBERED_FOR);
    let fetch = async {
        let name = || format!("title:{}", hex::encode(key));
        let shared = pith.shared::<(Time, Option<String>)>(name).await;
        if let Some((at, title)) = shared.filter(|(at, _)| pith.now().since(*at) <= REMEMBERED_FOR) {
            return Ok((at, title.as_deref().and_then(Title::fitted)));
        }
        let title = page::title(&pith.outgoing, url).await?;
        pith.share(name, &(pith.now(), title.as_ref().map(Title::as_str)), REMEMBERED_FOR);
        Ok::<_, FetchError>((pith.now(), title))
    };
    Ok(recent.get_or_insert_async(&key, fetch).await?.1)
}
