//! Reserved and blocked words. They bind new addresses, and leave existing ones to the admin.

use std::str::FromStr;

use domain::words::Word;
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::sea_query::OnConflict;
use sea_orm::{
    ActiveEnum, ColumnTrait, DatabaseTransaction, DbErr, EntityTrait, PaginatorTrait, QueryFilter, QueryTrait,
};

pub use super::entity::word::Kind;
use super::entity::word::{ActiveModel, Column, Entity, Model};
use super::{Added, pasted};
use crate::access::Permission::Administer;
use crate::accounts::Email;
use crate::audit::{Note, some_of};
use crate::{Actor, Error, Page, Pith, Result, TableQuery, Time, workspaces};

/// How words are to be listed.
#[derive(Clone, Debug)]
pub struct Terms {
    pub kind: Kind,
    /// For a blocked word: refuse it inside longer words too.
    pub anywhere: bool,
    /// For a reserved word: the one user whose workspace may take it.
    pub reserved_for: Option<Email>,
}

#[derive(Clone, Debug)]
pub struct ListedWord {
    pub id: i64,
    pub word: String,
    pub kind: Kind,
    pub anywhere: bool,
    pub reserved_for: Option<String>,
    pub created_at: Time,
}

#[derive(Clone, Copy)]
pub(super) struct Rule {
    pub kind: Kind,
    pub anywhere: bool,
    pub workspace_id: Option<i64>,
}

impl Kind {
    pub fn name(self) -> String {
        self.to_value()
    }
}

impl FromStr for Kind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::try_from_value(&name.to_lowercase())
            .map_err(|_| Error::invalid("kind", "A word is reserved or blocked."))
    }
}

pub async fn list(
    pith: &Pith,
    actor: &Actor,
    kind: Option<Kind>,
    query: &TableQuery,
) -> Result<Page<ListedWord>> {
    actor.require(Administer)?;
    let select = Entity::find().apply_if(kind, |select, kind| select.filter(Column::Kind.eq(kind)));
    with_owners(pith, query.run(pith.store.read(), select, (Column::Id, Column::Word), |row| row.id).await?)
        .await
}

/// Lists a word. One that is listed already takes the new terms.
pub async fn add(pith: &Pith, actor: &Actor, word: &str, terms: &Terms) -> Result<ListedWord> {
    actor.require(Administer)?;
    let word = Word::parse(word).map_err(|error| Error::invalid("word", error))?;
    save(pith, actor, &[word.as_str()], terms).await?;
    let select = Entity::find().filter(Column::Word.eq(word.as_str())).filter(Column::Kind.eq(terms.kind));
    let page = Page { items: select.all(pith.store.read()).await?, next_cursor: None };
    with_owners(pith, page).await?.items.pop().ok_or(Error::NotFound)
}

pub async fn add_pasted(pith: &Pith, actor: &Actor, list: &str, terms: &Terms) -> Result<Added> {
    actor.require(Administer)?;
    let words = pasted::parse("words", list, Word::parse)?;
    let distinct: std::collections::BTreeSet<_> = words.iter().map(Word::as_str).collect();
    save(pith, actor, &Vec::from_iter(distinct.into_iter().rev()), terms).await
}

pub async fn remove(pith: &Pith, actor: &Actor, id: i64) -> Result<()> {
    actor.require(Administer)?;
    let txn = pith.store.begin().await?;
    let row = Entity::find_by_id(id).one(&txn).await?.ok_or(Error::NotFound)?;
    Entity::delete_by_id(id).exec(&txn).await?;
    let text = format!("Removed the {} word “{}”.", row.kind.name(), row.word);
    Ok(Note::by(actor, text).commit_rules(pith, txn).await?)
}

async fn save(pith: &Pith, actor: &Actor, words: &[&str], terms: &Terms) -> Result<Added> {
    let workspace_id = match (&terms.reserved_for, terms.kind) {
        (None, _) => None,
        (Some(_), Kind::Blocked) => {
            return Err(Error::invalid("reserved_for", "Only a reserved word can be for one user."));
        }
        (Some(owner), Kind::Reserved) => Some(
            owner.account(pith.store.read()).await.map_err(|error| error.at("reserved_for"))?.workspace_id,
        ),
    };
    if terms.anywhere && terms.kind == Kind::Reserved {
        return Err(Error::invalid("anywhere", "Only a blocked word can apply inside other words."));
    }
    let txn = pith.store.begin().await?;
    let before = Entity::find().count(&txn).await?;
    upsert(&txn, words, Rule { kind: terms.kind, anywhere: terms.anywhere, workspace_id }, pith.now())
        .await?;
    let new = Entity::find().count(&txn).await?.saturating_sub(before);
    let client =
        terms.reserved_for.as_ref().map(|email| format!(" for {}", email.as_str())).unwrap_or_default();
    Note::by(actor, format!("Added {} words{client}: {}", terms.kind.name(), some_of(words)))
        .commit_rules(pith, txn)
        .await?;
    Ok(Added { new, already_listed: (words.len() as u64).saturating_sub(new) })
}

pub(super) async fn upsert(
    txn: &DatabaseTransaction,
    words: &[&str],
    rule: Rule,
    now: Time,
) -> Result<(), DbErr> {
    let mut replace = OnConflict::columns([Column::Word, Column::Kind]);
    replace.update_columns([Column::Anywhere, Column::WorkspaceId]);
    for words in words.chunks(1_000) {
        let rows = words.iter().map(|word| ActiveModel {
            id: NotSet,
            word: Set((*word).to_owned()),
            kind: Set(rule.kind),
            anywhere: Set(rule.anywhere),
            workspace_id: Set(rule.workspace_id),
            created_at: Set(now),
        });
        Entity::insert_many(rows).on_conflict(replace.clone()).exec_without_returning(txn).await?;
    }
    Ok(())
}

async fn with_owners(pith: &Pith, page: Page<Model>) -> Result<Page<ListedWord>> {
    let owners =
        workspaces::names(pith, page.items.iter().filter_map(|row| row.workspace_id).collect::<Vec<_>>())
            .await?;
    Ok(page.map(|Model { id, word, kind, anywhere, workspace_id, created_at }| {
        let reserved_for = workspace_id.and_then(|id| owners.get(&id).cloned());
        ListedWord { id, word, kind, anywhere, reserved_for, created_at }
    }))
}
