//! Words are matched against each entry as it is shown, never against the stored event, which can hold the
//! hash of a link's password.

use std::time::{Duration, Instant};

use super::wording::describe;
use crate::access::Permission::{Administer, ManageWorkspace};
use crate::accounts::{self, Email};
use crate::paging::{TABLE_ROWS, bad_cursor, search_words};
use crate::pith::off_thread;
use crate::{Actor, Page, Pith, Result, Time, events, workspaces};

const READ_AT_ONCE: u64 = 500;
/// After this long, a page is sent with what has been found and a cursor to go on from.
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone, Debug, Default)]
pub struct Query {
    pub words: String,
    /// The email address of whoever acted.
    pub by: Option<String>,
    pub cursor: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub at: Time,
    /// With none, a command or Pith itself.
    pub by: Option<String>,
    pub workspace: Option<String>,
    pub text: String,
}

pub async fn of_instance(pith: &Pith, actor: &Actor, query: &Query) -> Result<Page<Entry>> {
    actor.require(Administer)?;
    search(pith, None, query).await
}

pub async fn of_workspace(pith: &Pith, actor: &Actor, query: &Query) -> Result<Page<Entry>> {
    actor.require(ManageWorkspace)?;
    search(pith, Some(actor.workspace_id), query).await
}

async fn search(pith: &Pith, workspace_id: Option<i64>, query: &Query) -> Result<Page<Entry>> {
    let (db, began, words) = (pith.store.read(), Instant::now(), search_words(&query.words)?);
    let mut before = query.cursor.as_deref().map_or(Ok(i64::MAX), str::parse).map_err(|_| bad_cursor())?;
    // An address that has no account gives an empty list, as one that did nothing does.
    let account_id =
        match query.by.as_deref().map(Email::parse).transpose().map_err(|error| error.at("by"))? {
            Some(email) => Some(email.find(db).await?.map_or(0, |account| account.id)),
            None => None,
        };
    let mut items = Vec::new();
    while began.elapsed() < PATIENCE {
        let rows = events::before(db, before, (workspace_id, account_id), READ_AT_ONCE).await?;
        let Some(last) = rows.last().map(|row| row.id) else { return Ok(Page { items, next_cursor: None }) };
        let emails = accounts::emails_of(db, rows.iter().filter_map(|row| row.account_id)).await?;
        let names = workspaces::names(pith, rows.iter().filter_map(|row| row.workspace_id)).await?;
        let (reader, words) = (pith.clone(), words.clone());
        let entry = move |row: events::Row| {
            let (text, is_moderation) = describe(&reader, &row)?;
            // Owners aren't told which admin it was.
            let is_anonymous = is_moderation && workspace_id.is_some();
            if is_anonymous && account_id.is_some() {
                return None;
            }
            let by = row.account_id.map(|id| match emails.get(&id) {
                _ if is_anonymous => "an admin".into(),
                Some(email) => email.clone(),
                None => format!("former user {id}"),
            });
            let workspace =
                row.workspace_id.filter(|_| workspace_id.is_none()).and_then(|id| names.get(&id).cloned());
            let shown = [Some(&*text), by.as_deref(), workspace.as_deref()].map(Option::unwrap_or_default);
            let shown = domain::address::fold(&shown.join("\n"));
            words
                .iter()
                .all(|word| shown.contains(word))
                .then_some((row.id, Entry { at: row.at, by, workspace, text }))
        };
        for (id, entry) in off_thread(|| rows.into_iter().filter_map(entry).collect::<Vec<_>>()).await {
            if items.len() as u64 == TABLE_ROWS {
                return Ok(Page { items, next_cursor: Some((id + 1).to_string()) });
            }
            items.push(entry);
        }
        before = last;
    }
    Ok(Page { items, next_cursor: Some(before.to_string()) })
}
