//! Finding links by words, or by a pasted short link.

use domain::{Destination, Schemes, address};
use sea_orm::{
    ColumnTrait, Condition, ConnectionTrait, EntityTrait, QueryFilter, QuerySelect, QueryTrait, Statement,
};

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

    /// Up to `limit` links that may match, from the trigram index. `None` if no word is long enough for it.
    pub async fn candidates(&self, pith: &Pith, limit: usize) -> Result<Option<Vec<LinkId>>> {
        let words = match self {
            Self::Words(words) => words,
            Self::ShortLink(link) => return Ok(Some(link.as_slice().to_vec())),
        };
        let trigrams = trigrams(words);
        if trigrams.is_empty() {
            return Ok(None);
        }
        let query = if pith.store.is_postgres() {
            let select = url::Entity::find().select_only().column(url::Column::Id);
            select.filter(self.condition()).limit(limit as u64).build(pith.store.backend())
        } else {
            let all_of: Vec<_> =
                trigrams.iter().map(|trigram| format!("\"{}\"", trigram.replace('"', "\"\""))).collect();
            let sql = "SELECT rowid FROM url_search WHERE url_search MATCH ? LIMIT ?";
            Statement::from_sql_and_values(
                pith.store.backend(),
                sql,
                [all_of.join(" ").into(), (limit as i64).into()],
            )
        };
        let rows = pith.store.read().query_all_raw(query).await?;
        Ok(Some(rows.iter().map(|row| row.try_get_by_index(0).map(LinkId)).collect::<Result<_, _>>()?))
    }

    pub fn condition(&self) -> Condition {
        match self {
            Self::Words(words) => paging::contains_all(url::Column::SearchText.into_expr(), words),
            Self::ShortLink(_) => Condition::all(),
        }
    }
}

/// Taken from the ends of the words, where addresses differ most.
fn trigrams(words: &[String]) -> Vec<String> {
    const MOST_PER_WORD: usize = 24;
    let of_word = |word: &String| {
        let chars: Vec<_> = word.chars().collect();
        chars.windows(3).rev().take(MOST_PER_WORD).map(String::from_iter).collect::<Vec<_>>()
    };
    words.iter().flat_map(of_word).collect()
}
