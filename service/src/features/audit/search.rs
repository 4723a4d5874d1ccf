//! Words are matched against each entry as it is shown, never against the stored event, which can hold the
//! hash of a link's password.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::wording::describe;
use crate::access::Permission::{Administer, ManageWorkspace};
use crate::domains::Domains;
use crate::identity::accounts::former;
use crate::identity::workspaces;
use crate::storage::events;
use crate::storage::paging::{TABLE_ROWS, cursor_or, search_words};
use crate::tasks::off_thread;
use crate::{AccountId, Actor, Page, Result, Time, WorkspaceId};

/// A little more than a page. An event can hold a link’s controls twice over.
const READ_AT_ONCE: u64 = 128;
/// After this long, a page is sent with what has been found and a cursor to go on from.
const LONGEST_WAIT: Duration = Duration::from_secs(3);

#[derive(Clone, Debug, Default)]
pub struct Query {
    pub words: String,
    /// The email address of whoever acted, or a part of it.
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

pub async fn of_instance(domains: &Arc<Domains>, actor: &Actor, query: &Query) -> Result<Page<Entry>> {
    actor.require(Administer)?;
    search(domains, None, query).await
}

pub async fn of_workspace(domains: &Arc<Domains>, actor: &Actor, query: &Query) -> Result<Page<Entry>> {
    actor.require(ManageWorkspace)?;
    search(domains, Some(actor.workspace_id), query).await
}

async fn search(
    domains: &Arc<Domains>,
    workspace_id: Option<WorkspaceId>,
    query: &Query,
) -> Result<Page<Entry>> {
    let db = domains.store.read();
    let began = Instant::now();
    let words = search_words(&query.words)?;
    let mut before = cursor_or(query.cursor.as_deref(), i64::MAX)?;
    // An address that has no account gives an empty list, as one that did nothing does.
    let account_ids = match &query.by {
        Some(by) => Some(former::ever_named(db, by).await?),
        None => None,
    };
    let mut items = Vec::new();
    while began.elapsed() < LONGEST_WAIT {
        let rows = events::before(db, before, workspace_id, account_ids.as_deref(), READ_AT_ONCE).await?;
        let Some(last) = rows.last().map(|row| row.id) else { return Ok(Page { items, next_cursor: None }) };
        let reader = Reader {
            domains: domains.clone(),
            is_for_owners: workspace_id.is_some(),
            is_by_one_account: account_ids.is_some(),
            words: words.clone(),
            emails: former::names_of(db, rows.iter().filter_map(|row| row.account_id).collect()).await?,
            workspaces: workspaces::names(&domains.store, rows.iter().filter_map(|row| row.workspace_id))
                .await?,
        };
        let found = off_thread(move || {
            Vec::from_iter(rows.iter().filter_map(|row| Some((row.id, reader.entry(row)?))))
        });
        for (id, entry) in found.await {
            if items.len() as u64 == TABLE_ROWS {
                return Ok(Page { items, next_cursor: Some((id + 1).to_string()) });
            }
            items.push(entry);
        }
        before = last;
    }
    Ok(Page { items, next_cursor: Some(before.to_string()) })
}

/// Turns a batch of events into the entries that one search shows.
struct Reader {
    domains: Arc<Domains>,
    is_for_owners: bool,
    is_by_one_account: bool,
    words: Vec<String>,
    emails: HashMap<AccountId, String>,
    workspaces: HashMap<WorkspaceId, String>,
}

impl Reader {
    fn entry(&self, row: &events::Row) -> Option<Entry> {
        let (text, is_moderation) = describe(&self.domains, row)?;
        // Owners aren't told which admin it was, and can't find out by searching for each in turn.
        let is_anonymous = is_moderation && self.is_for_owners;
        if is_anonymous && self.is_by_one_account {
            return None;
        }
        let by = row.account_id.map(|id| match self.emails.get(&id) {
            _ if is_anonymous => "an admin".into(),
            Some(email) => email.clone(),
            None => format!("former user {id}"),
        });
        let workspace =
            row.workspace_id.filter(|_| !self.is_for_owners).and_then(|id| self.workspaces.get(&id).cloned());
        let shown = [Some(&*text), by.as_deref(), workspace.as_deref()].map(Option::unwrap_or_default);
        let shown = domain::address::fold(&shown.join("\n"));
        self.words.iter().all(|word| shown.contains(word)).then_some(Entry {
            at: row.at,
            by,
            workspace,
            text,
        })
    }
}
