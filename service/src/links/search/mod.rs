//! Finding links by words, or by a pasted short link.

mod sample;

use domain::{Destination, Schemes, address};
use sea_orm::sea_query::{ExprTrait, Func};
use sea_orm::{ColumnTrait, Condition, ConnectionTrait, Statement};

pub(crate) use sample::Sample;

use super::entity::url;
use super::{Link, LinkId};
use crate::{Pith, Result, domains, paging, resolve};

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
    let others = link.controls.destinations().map(|(_, other)| other.as_str());
    address::fold(
        &parts.map(String::as_str).chain([destination]).chain(others).collect::<Vec<_>>().join("\n"),
    )
}

pub(super) enum Search {
    /// The words, and the trigrams of theirs that are worth looking up in the index.
    Words(Vec<String>, Vec<String>),
    /// One of our short links, and the link that it reaches.
    ShortLink(Option<LinkId>),
}

impl Search {
    pub async fn parse(pith: &Pith, text: &str) -> Result<Self> {
        let words = paging::search_words(text)?;
        let pasted = Destination::parse(text, &Schemes::default()).ok().filter(|_| words.len() == 1);
        if let Some((on, spelling)) = pasted.and_then(|pasted| domains::address_in(pith, &pasted)) {
            return Ok(Self::ShortLink(resolve::link_at(pith, on, spelling.trim_end_matches('+')).await?));
        }
        let trigrams = sample::telling_trigrams(pith, &words).await?;
        Ok(Self::Words(words, trigrams))
    }

    /// Up to `limit` links that may match, if they can be listed. PostgreSQL needs no list for words,
    /// since its planner weighs its own trigram index.
    pub async fn candidates(&self, pith: &Pith, limit: usize) -> Result<Option<Vec<LinkId>>> {
        let trigrams = match self {
            Self::Words(_, trigrams) => trigrams,
            Self::ShortLink(link) => return Ok(Some(link.as_slice().to_vec())),
        };
        if trigrams.is_empty() || pith.store.is_postgres() {
            return Ok(None);
        }
        // In one row, since each row is a message from SQLite's thread.
        const FIND: &str = "SELECT group_concat(id) FROM (SELECT rowid AS id FROM url_search WHERE url_search MATCH ? LIMIT ?)";
        let all_of: Vec<_> =
            trigrams.iter().map(|trigram| format!("\"{}\"", trigram.replace('"', "\"\""))).collect();
        let query = Statement::from_sql_and_values(
            pith.store.backend(),
            FIND,
            [all_of.join(" ").into(), (limit as i64).into()],
        );
        let row = pith.store.read().query_one_raw(query).await?;
        let ids: Option<String> = row.map(|row| row.try_get_by_index(0)).transpose()?.flatten();
        Ok(Some(ids.iter().flat_map(|ids| ids.split(',')).map(str::parse).collect::<Result<_>>()?))
    }

    pub fn condition(&self, pith: &Pith) -> Condition {
        let text = || url::Column::SearchText.into_expr();
        match self {
            // The index serves every `LIKE`, and `strpos` keeps the words' common trigrams away from it.
            Self::Words(words, trigrams) if pith.store.is_postgres() && !trigrams.is_empty() => {
                let has = |word: &String| Func::cust("strpos").arg(text()).arg(word).gt(0);
                words.iter().map(has).fold(paging::contains_all(text(), trigrams), Condition::add)
            }
            Self::Words(words, _) => paging::contains_all(text(), words),
            Self::ShortLink(_) => Condition::all(),
        }
    }
}
