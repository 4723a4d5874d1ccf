//! Reserved and blocked words. They bind new addresses, and leave existing ones to the admin.

use std::str::FromStr;

use domain::words::Word;
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::sea_query::OnConflict;
use sea_orm::{
    ActiveEnum, ColumnTrait, DatabaseTransaction, DbErr, EntityTrait, PaginatorTrait, QueryFilter, QueryTrait,
};

pub use crate::rules::entity::word::Kind;

use super::Added;
use crate::access::Permission::Administer;
use crate::access::{Note, some_of};
use crate::identity::accounts::Email;
use crate::identity::workspaces;
use crate::rules::Rules;
use crate::rules::entity::word::{ActiveModel, Column, Entity, Model};
use crate::storage::Store;
use crate::{Actor, Error, Page, Result, TableQuery, Time, WordId, WorkspaceId, pasted};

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
    pub id: WordId,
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
    pub workspace_id: Option<WorkspaceId>,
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
    store: &Store,
    actor: &Actor,
    kind: Option<Kind>,
    query: &TableQuery,
) -> Result<Page<ListedWord>> {
    actor.require(Administer)?;
    let select = Entity::find().apply_if(kind, |select, kind| select.filter(Column::Kind.eq(kind)));
    with_owners(store, query.run(store.read(), select, (Column::Id, Column::Word), |row| row.id).await?).await
}

/// Lists a word. One that is listed already takes the new terms.
pub async fn add(rules: &Rules, actor: &Actor, word: &str, terms: &Terms) -> Result<ListedWord> {
    actor.require(Administer)?;
    let word = Word::parse(word).map_err(|error| Error::invalid("word", error))?;
    save(rules, actor, &[word.as_str()], terms).await?;
    let select = Entity::find().filter(Column::Word.eq(word.as_str())).filter(Column::Kind.eq(terms.kind));
    let page = Page { items: select.all(rules.store.read()).await?, next_cursor: None };
    with_owners(&rules.store, page).await?.items.pop().ok_or(Error::NotFound)
}

pub async fn add_pasted(rules: &Rules, actor: &Actor, list: &str, terms: &Terms) -> Result<Added> {
    actor.require(Administer)?;
    let words = pasted::parse("words", list, Word::parse)?;
    let distinct: std::collections::BTreeSet<_> = words.iter().map(Word::as_str).collect();
    save(rules, actor, &Vec::from_iter(distinct.into_iter().rev()), terms).await
}

pub async fn remove(rules: &Rules, actor: &Actor, id: WordId) -> Result<()> {
    actor.require(Administer)?;
    let txn = rules.store.begin().await?;
    let row = Entity::find_by_id(id).one(&txn).await?.ok_or(Error::NotFound)?;
    Entity::delete_by_id(id).exec(&txn).await?;
    let text = format!("Removed the {} word “{}”.", row.kind.name(), row.word);
    Ok(rules.commit(Note::by(actor, text), txn).await?)
}

async fn save(rules: &Rules, actor: &Actor, words: &[&str], terms: &Terms) -> Result<Added> {
    let workspace_id = match (&terms.reserved_for, terms.kind) {
        (None, _) => None,
        (Some(_), Kind::Blocked) => {
            return Err(Error::invalid("reserved_for", "Only a reserved word can be for one user."));
        }
        (Some(owner), Kind::Reserved) => Some(
            owner.account(rules.store.read()).await.map_err(|error| error.at("reserved_for"))?.workspace_id,
        ),
    };
    if terms.anywhere && terms.kind == Kind::Reserved {
        return Err(Error::invalid("anywhere", "Only a blocked word can apply inside other words."));
    }
    let txn = rules.store.begin().await?;
    let before = Entity::find().count(&txn).await?;
    upsert(&txn, words, Rule { kind: terms.kind, anywhere: terms.anywhere, workspace_id }, rules.store.now())
        .await?;
    let new = Entity::find().count(&txn).await?.saturating_sub(before);
    let client =
        terms.reserved_for.as_ref().map(|email| format!(" for {}", email.as_str())).unwrap_or_default();
    rules
        .commit(
            Note::by(actor, format!("Added {} words{client}: {}", terms.kind.name(), some_of(words))),
            txn,
        )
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

async fn with_owners(store: &Store, page: Page<Model>) -> Result<Page<ListedWord>> {
    let owners =
        workspaces::names(store, page.items.iter().filter_map(|row| row.workspace_id).collect::<Vec<_>>())
            .await?;
    Ok(page.map(|Model { id, word, kind, anywhere, workspace_id, created_at }| {
        let reserved_for = workspace_id.and_then(|id| owners.get(&id).cloned());
        ListedWord { id, word, kind, anywhere, reserved_for, created_at }
    }))
}
