//! A link's edits, read from the events.

use std::collections::HashMap;

use sea_orm::DbErr;

use crate::identity::accounts;
use crate::links::finding;
use crate::links::link::Snapshot;
use crate::storage::paging::cursor_or;
use crate::storage::{Store, events};
use crate::{AccountId, Actor, LinkId, Page, Result, Time};

const PER_PAGE: u64 = 50;

#[derive(Clone, Debug)]
pub struct Revision {
    pub id: i64,
    pub at: Time,
    /// An email address, `an admin`, `a former user`, or with `None` Pith itself.
    pub by: Option<String>,
    /// With none, this made the link.
    pub before: Option<Snapshot>,
    pub after: Snapshot,
}

impl Revision {
    pub(super) fn read(event: events::Row, names: &HashMap<AccountId, String>) -> Result<Self, DbErr> {
        let read = |json: &str| serde_json::from_str(json).map_err(|error| DbErr::Json(error.to_string()));
        let before: Option<Snapshot> = event.before.as_deref().map(read).transpose()?;
        let after: Snapshot = read(&event.after.unwrap_or_default())?;
        let name = |id| match names.get(&id) {
            _ if before.as_ref().is_some_and(|it| it.disabled_by != after.disabled_by) => "an admin".into(),
            name => name.cloned().unwrap_or("a former user".into()),
        };
        Ok(Self { id: event.id, at: event.at, by: event.account_id.map(name), before, after })
    }

    pub fn is_a_move(&self) -> bool {
        self.before.as_ref().is_some_and(|before| before.workspace != self.after.workspace)
    }

    fn is_an_edit(&self) -> bool {
        self.before.as_ref().is_none_or(|before| {
            before.typed_title() != self.after.typed_title()
                || *before != Snapshot { title: before.title.clone(), ..self.after.clone() }
        })
    }
}

/// Newest first.
pub async fn history(
    store: &Store,
    actor: &Actor,
    id: LinkId,
    cursor: Option<&str>,
) -> Result<Page<Revision>> {
    finding::get(store, actor, id).await?;
    let before = cursor_or(cursor, i64::MAX)?;
    let rows = events::of_link(store.read(), id, i64::MIN..before, PER_PAGE + 1).await?;
    let Page { items, next_cursor } = Page::cut(rows, PER_PAGE, |row| row.id.to_string());
    let names =
        accounts::emails_of(store.read(), items.iter().filter_map(|row| row.account_id).collect::<Vec<_>>())
            .await?;
    // An event that tells of no edit, or can't be read, is left out.
    let mut items: Vec<_> = items.into_iter().filter_map(|row| Revision::read(row, &names).ok()).collect();
    items.retain(Revision::is_an_edit);
    Ok(Page { items, next_cursor })
}
