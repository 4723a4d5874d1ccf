//! Finding links by words, or by a pasted short link.

mod sample;

use domain::{Destination, Schemes, address};
use sea_orm::sea_query::{Expr, ExprTrait, Func};
use sea_orm::{ColumnTrait, Condition, ConnectionTrait, EntityTrait, QueryFilter, Statement};

pub(crate) use sample::Sample;

use super::batch::Batch;
use super::entity::url;
use super::{Filter, Link, LinkId, Scan};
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
    let text = address::fold(
        &Vec::from_iter(parts.map(String::as_str).chain([destination]).chain(others)).join("\n"),
    );
    let plain =
        text.lines().filter(|line| !line.is_ascii()).map(|line| (line, address::without_accents(line)));
    let plain =
        String::from_iter(plain.filter(|(line, plain)| line != plain).map(|(_, plain)| format!("\n{plain}")));
    text + &plain
}

/// Writes that text again for every link whose own differs, after a release has changed how it is made.
pub(crate) async fn index_links(pith: &Pith) -> Result<()> {
    for status in [None, Some(super::Status::Deleted)] {
        let mut scan = Scan::new(pith, &Filter { status, ..Filter::default() }).await?;
        while let Some(bare) = scan.next(pith).await? {
            let mut links = Link::complete(pith.store.read(), bare).await?;
            links.retain(|link| !text_of(link).is_ascii());
            if links.is_empty() {
                continue;
            }
            let batch =
                Batch::begin(pith, Vec::from_iter(links.iter().map(|link| link.workspace_id))).await?;
            for link in Link::load(&batch.txn, &Vec::from_iter(links.iter().map(|link| link.id))).await? {
                let update =
                    url::Entity::update_many().col_expr(url::Column::SearchText, Expr::val(text_of(&link)));
                update.filter(LinkId::rows(&[link.id])).exec(&batch.txn).await?;
            }
            batch.commit().await?;
        }
    }
    Ok(())
}

pub(super) enum Search {
    /// The words, and the trigrams of theirs that are worth looking up in the index.
    Words(Vec<String>, Vec<String>),
    /// One of our short links, and the link that it reaches.
    ShortLink(Option<LinkId>),
}

impl Search {
    pub async fn parse(pith: &Pith, text: &str) -> Result<Self> {
        let mut words =
            Vec::from_iter(paging::search_words(text)?.iter().map(|word| address::without_accents(word)));
        // Pages show an address with its slash.
        for word in words.iter_mut().filter(|word| word.len() > 1 && word.starts_with('/')) {
            word.remove(0);
        }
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
