//! Finding links by words, or by a pasted short link.

mod sample;

use domain::{Destination, Schemes, address};
use sea_orm::sea_query::{ExprTrait, Func};
use sea_orm::{ColumnTrait, Condition, ConnectionTrait, Statement};

pub(crate) use sample::Sample;

use crate::links::tables::entity::url;
use crate::links::{LinkStore, lookup};
use crate::storage::{Store, paging};
use crate::{LinkId, Result, domains};

pub(super) enum Search {
    /// The words, and the trigrams of theirs that are worth looking up in the index.
    Words(Vec<String>, Vec<String>),
    /// One of our short links, and the link that it reaches.
    ShortLink(Option<LinkId>),
}

impl Search {
    pub async fn parse(link_store: &LinkStore, text: &str) -> Result<Self> {
        let mut words =
            Vec::from_iter(paging::search_words(text)?.iter().map(|word| address::without_accents(word)));
        // Pages show an address with its slash.
        for word in words.iter_mut().filter(|word| word.len() > 1 && word.starts_with('/')) {
            word.remove(0);
        }
        let pasted = Destination::parse(text, &Schemes::default()).ok().filter(|_| words.len() == 1);
        if let Some((on, spelling)) =
            pasted.and_then(|pasted| domains::address_in(&link_store.domains, &pasted))
        {
            return Ok(Self::ShortLink(
                lookup::link_reached(&link_store.store, on, spelling.trim_end_matches('+')).await?,
            ));
        }
        let trigrams = sample::telling_trigrams(link_store, &words).await?;
        Ok(Self::Words(words, trigrams))
    }

    /// Up to `limit` links that may match, if they can be listed. PostgreSQL needs no list for words,
    /// since its planner weighs its own trigram index.
    pub async fn candidates(&self, store: &Store, limit: usize) -> Result<Option<Vec<LinkId>>> {
        let trigrams = match self {
            Self::Words(_, trigrams) => trigrams,
            Self::ShortLink(link) => return Ok(Some(link.as_slice().to_vec())),
        };
        if trigrams.is_empty() || store.is_postgres() {
            return Ok(None);
        }
        // In one row, since each row is a message from SQLite's thread.
        const FIND: &str = "SELECT group_concat(id) FROM (SELECT rowid AS id FROM url_search WHERE \
            url_search MATCH ? LIMIT ?)";
        let all_of: Vec<_> =
            trigrams.iter().map(|trigram| format!("\"{}\"", trigram.replace('"', "\"\""))).collect();
        let query = Statement::from_sql_and_values(
            store.backend(),
            FIND,
            [all_of.join(" ").into(), (limit as i64).into()],
        );
        let row = store.read().query_one_raw(query).await?;
        let ids: Option<String> = row.map(|row| row.try_get_by_index(0)).transpose()?.flatten();
        Ok(Some(ids.iter().flat_map(|ids| ids.split(',')).map(str::parse).collect::<Result<_>>()?))
    }

    pub fn condition(&self, store: &Store) -> Condition {
        let text = || url::Column::SearchText.into_expr();
        match self {
            // The index serves every `LIKE`, and `strpos` keeps the words' common trigrams away from it.
            Self::Words(words, trigrams) if store.is_postgres() && !trigrams.is_empty() => {
                let has = |word: &String| Func::cust("strpos").arg(text()).arg(word).gt(0);
                words.iter().map(has).fold(paging::contains_all(text(), trigrams), Condition::add)
            }
            Self::Words(words, _) => paging::contains_all(text(), words),
            Self::ShortLink(_) => Condition::all(),
        }
    }
}
