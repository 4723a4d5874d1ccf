//! Shows admins what their lists do: to text that they try, and to the aliases that already exist.

use std::sync::Arc;

use domain::{Alias, Destination};

use crate::access::Permission::Administer;
use crate::domains::{self, DomainId, Domains};
use crate::identity::{accounts, teams, workspaces};
use crate::links::Link;
use crate::links::matching::{self, HeldAlias};
use crate::rules::{ModerationError, Requester, Rules};
use crate::storage::paging::{TABLE_ROWS, bad_cursor};
use crate::tasks::off_thread;
use crate::{AccountId, Actor, Page, Result};

/// The aliases looked at for one page of conflicts.
const MOST_SCANNED: u64 = 20_000;

/// How text would fare, for each thing that it could be. The error is the reason for a refusal.
#[derive(Clone, Debug)]
pub struct Verdict {
    pub as_alias: Option<Result<()>>,
    pub as_destination: Option<Result<()>>,
}

/// An existing alias that today's words would refuse.
#[derive(Clone, Debug)]
pub struct Conflict {
    pub alias: String,
    pub rule: ModerationError,
    pub domain: DomainId,
    /// With none, a workspace gave the alias up, and so keeps it from the user for whom it is reserved.
    pub link: Option<Link>,
    pub owner: Option<String>,
    pub reserved_for: Option<String>,
}

pub fn try_out(domains: &Domains, actor: &Actor, text: &str) -> Result<Verdict> {
    actor.require(Administer)?;
    let as_alias =
        Alias::parse(text).map(|alias| Ok(domains.rules.get().check_alias(alias.as_str(), None)?));
    let as_destination = Destination::parse(text, &domains.store.link_settings().schemes)
        .map(|destination| domains::check_destination(domains, &destination));
    Ok(match (as_alias, as_destination) {
        (Err(_), Err(error)) if text.contains(':') => {
            Verdict { as_alias: None, as_destination: Some(Err(error.into())) }
        }
        (Err(error), Err(_)) => Verdict { as_alias: Some(Err(error.into())), as_destination: None },
        (as_alias, as_destination) => {
            Verdict { as_alias: as_alias.ok(), as_destination: as_destination.ok() }
        }
    })
}

/// A page may be short, or empty, and still have a cursor.
pub async fn conflicts(rules: &Rules, actor: &Actor, cursor: Option<&str>) -> Result<Page<Conflict>> {
    actor.require(Administer)?;
    let cursor = cursor.unwrap_or("0 ").replace('\0', "");
    let (on, after) = cursor
        .split_once(' ')
        .and_then(|(on, after)| Some((on.parse::<DomainId>().ok()?, after)))
        .ok_or_else(bad_cursor)?;
    let aliases = matching::aliases_after(rules.store.read(), on, after, MOST_SCANNED + 1).await?;
    let cursor_after = |row: &HeldAlias| format!("{} {}", row.domain_id, row.fold);
    let scanned = Page::cut(aliases, MOST_SCANNED, cursor_after);

    let lists = Arc::clone(&rules.get());
    let refused = off_thread(move || {
        let refusal = |row: &HeldAlias| {
            let requester = Requester { workspace_id: row.workspace_id, account_id: AccountId::default() };
            let matters = row.link_id.is_some() || lists.reserved_for(&row.alias).is_some();
            lists.check_alias(&row.alias, Some(requester)).err().filter(|_| matters)
        };
        let refused = scanned.items.into_iter().filter_map(|row| Some((refusal(&row)?, row)));
        refused.take(TABLE_ROWS as usize + 1).collect()
    });
    let refused = Page::cut(refused.await, TABLE_ROWS, |(_, row)| cursor_after(row));

    let ids: Vec<_> = refused.items.iter().filter_map(|(_, row)| row.link_id).collect();
    let links = Link::load(rules.store.read(), &ids).await?;
    let owners =
        accounts::emails_of(rules.store.read(), links.iter().map(|link| link.made_by).collect::<Vec<_>>())
            .await?;
    let mut items = Vec::new();
    for (rule, row) in refused.items {
        let link = links.iter().find(|link| Some(link.id) == row.link_id).cloned();
        let client = rules.get().reserved_for(&row.alias);
        let reserved_for = workspaces::names(&rules.store, client).await?.into_values().next();
        let owner = link.as_ref().and_then(|link| owners.get(&link.made_by).cloned());
        if let Some(client) = &reserved_for
            && (owner.as_ref() == Some(client)
                || teams::has_owner(&rules.store, row.workspace_id, client).await?)
        {
            continue;
        }
        items.push(Conflict { alias: row.alias, rule, domain: row.domain_id, link, owner, reserved_for });
    }
    Ok(Page { items, next_cursor: refused.next_cursor.or(scanned.next_cursor) })
}
