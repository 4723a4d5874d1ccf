//! Finding links by words, or by a pasted short link.

use domain::{Destination, Schemes, address};
use sea_orm::{ColumnTrait, Condition};

use super::entity::url;
use super::{Link, LinkId};
use crate::{Pith, Result, paging, resolve};

/// Everything that a link can be found by, folded.
pub(super) fn text_of(link: &Link) -> String {
    let destination = link.destination.as_str();
    let decoded = percent_encoding::percent_decode_str(destination).decode_utf8_lossy().replace('\0', "");
    let readable = [link.destination.readable_host(), Some(decoded).filter(|decoded| decoded != destination)];
    let parts = link
        .aliases
        .iter()
        .chain([&link.code])
        .chain(&link.title)
        .chain(&link.tags)
        .chain(readable.iter().flatten());
    address::fold(&parts.map(String::as_str).chain([destination]).collect::<Vec<_>>().join("\n"))
}

pub(super) enum Search {
    Words(Vec<String>),
    /// One of our short links, and the link that it reaches.
    ShortLink(Option<LinkId>),
}

impl Search {
    pub async fn parse(pith: &Pith, text: &str) -> Result<Self> {
        let words = paging::search_words(text)?;
        let pasted = Destination::parse(text, &Schemes::default()).ok().filter(|_| words.len() == 1);
        match pasted.and_then(|pasted| pith.link_settings().base_url.address_in(&pasted)) {
            Some(spelling) => {
                Ok(Self::ShortLink(resolve::link_at(pith, spelling.trim_end_matches('+')).await?))
            }
            None => Ok(Self::Words(words)),
        }
    }

    pub fn condition(&self) -> Condition {
        match self {
            Self::Words(words) => paging::contains_all(url::Column::SearchText.into_expr(), words),
            Self::ShortLink(link) => LinkId::rows(link.as_slice()),
        }
    }
}
