//! Keyset paging, and the word search that narrows a list.

use std::str::FromStr;

use sea_orm::sea_query::{Condition, Expr, ExprTrait, LikeExpr};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter, QueryOrder, QuerySelect, Select};

use super::pool::Pool;
use crate::{Error, Result};

/// The rows of a page in the admin's tables.
pub(crate) const TABLE_ROWS: u64 = 100;
const MAX_SEARCH_WORDS: usize = 32;

/// Part of a list, and the cursor that continues it.
#[derive(Debug)]
pub struct Page<T> {
    pub items: Vec<T>,
    pub next_cursor: Option<String>,
}

impl<T> Page<T> {
    /// Takes the rows of a query for `limit + 1`, whose extra row shows that there are more.
    pub(crate) fn cut(mut items: Vec<T>, limit: u64, cursor_after: impl Fn(&T) -> String) -> Self {
        let has_more = items.len() as u64 > limit;
        items.truncate(limit as usize);
        Self { next_cursor: items.last().filter(|_| has_more).map(cursor_after), items }
    }

    pub(crate) fn map<U>(self, convert: impl FnMut(T) -> U) -> Page<U> {
        Page { items: self.items.into_iter().map(convert).collect(), next_cursor: self.next_cursor }
    }
}

/// Reads a cursor that is one number. With none, the list begins at `start`.
pub(crate) fn cursor_or<T: FromStr>(cursor: Option<&str>, start: T) -> Result<T> {
    cursor.map_or(Ok(start), str::parse).map_err(|_| bad_cursor())
}

pub(crate) fn bad_cursor() -> Error {
    Error::invalid("cursor", "That cursor doesn’t belong to this list. Start again from the first page.")
}

/// The words of a search, folded as searchable text is. A phrase in quotes is one word.
pub(crate) fn search_words(search: &str) -> Result<Vec<String>> {
    let folded = domain::address::fold(search);
    let mut words = Vec::new();
    for (place, part) in folded.split(['"', '“', '”', '„', '«', '»']).enumerate() {
        let own = part.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
        match place % 2 {
            0 => words.extend(own.map(String::from)),
            _ => words.extend(Some(Vec::from_iter(own).join(" ")).filter(|phrase| !phrase.is_empty())),
        }
    }
    if words.len() > MAX_SEARCH_WORDS || search.len() > domain::Destination::MAX_BYTES {
        return Err(Error::invalid("q", "A search can have at most 32 words, in 16,384 bytes."));
    }
    Ok(words)
}

/// True when every word is somewhere in the text.
pub(crate) fn contains_all(text: Expr, words: &[String]) -> Condition {
    words.iter().fold(Condition::all(), |all, word| all.add(text.clone().like(holding(word, "%"))))
}

/// The pattern of a text that holds a word, and then ends as `ending` says.
pub(crate) fn holding(word: &str, ending: &str) -> LikeExpr {
    let literal = word.replace('!', "!!").replace('%', "!%").replace('_', "!_");
    LikeExpr::new(format!("%{literal}{ending}")).escape('!')
}

/// The search and cursor of one of the admin's tables.
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TableQuery {
    pub q: String,
    pub cursor: Option<String>,
}

impl TableQuery {
    /// Lists `select` newest first, searching in `text`.
    pub(crate) async fn run<E: EntityTrait, Id: ToString>(
        &self,
        db: &Pool,
        select: Select<E>,
        (id, text): (E::Column, E::Column),
        id_of: impl Fn(&E::Model) -> Id,
    ) -> Result<Page<E::Model>> {
        let before = cursor_or(self.cursor.as_deref(), i64::MAX)?;
        let words = search_words(&self.q)?;
        let select = select.filter(id.lt(before)).filter(contains_all(text.into_expr(), &words));
        let rows = select.order_by_desc(id).limit(TABLE_ROWS + 1).all(db).await?;
        Ok(Page::cut(rows, TABLE_ROWS, |row| id_of(row).to_string()))
    }
}
