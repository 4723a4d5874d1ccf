//! An event as a sentence.

use domain::Tags;

use crate::domains::Domains;
use crate::links::Snapshot;
use crate::storage::events::{Kind, Row};

/// The sentence, and whether it tells of moderation. A fetched title, and what was erased with its link, have
/// none.
pub(super) fn describe(domains: &Domains, event: &Row) -> Option<(String, bool)> {
    match event.kind {
        Kind::RulesChanged | Kind::Noted | Kind::LinkPurged => {
            Some((serde_json::from_str(event.after.as_deref()?).ok()?, false))
        }
        Kind::CodeFreed => None,
        Kind::LinkCreated => {
            let link = Snapshot::read(event.after.as_deref())?;
            Some((format!("Made {}, leading to {}", name(domains, &link), shortened(&link)), false))
        }
        Kind::LinkChanged => {
            let old = Snapshot::read(event.before.as_deref())?;
            let new = Snapshot::read(event.after.as_deref())?;
            Some((change(&name(domains, &new), &old, &new)?, old.is_disabled() != new.is_disabled()))
        }
    }
}

fn name(domains: &Domains, link: &Snapshot) -> String {
    format!("{}/{}", link.domain.base_url(domains).site(), link.address())
}

/// A page of the longest destinations would be megabytes.
fn shortened(link: &Snapshot) -> &str {
    link.url.as_str().get(..500).unwrap_or(link.url.as_str())
}

/// A change of state, which is told in place of any edit that came with it.
fn switch(name: &str, old: &Snapshot, new: &Snapshot) -> Option<String> {
    Some(if old.is_deleted != new.is_deleted {
        format!("{} {name}.", if new.is_deleted { "Deleted" } else { "Restored" })
    } else if old.is_disabled() != new.is_disabled() {
        format!("{} {name}.", if new.is_disabled() { "Disabled" } else { "Enabled" })
    } else if old.is_idle != new.is_idle {
        if new.is_idle { format!("Expired {name} for being idle.") } else { format!("Revived {name}.") }
    } else if old.workspace != new.workspace {
        format!("Moved {name} in from another workspace.")
    } else if old.is_broken != new.is_broken {
        format!("Found {name} {}.", if new.is_broken { "broken" } else { "working" })
    } else {
        return None;
    })
}

fn change(name: &str, old: &Snapshot, new: &Snapshot) -> Option<String> {
    if old.url == new.url
        && let Some(sentence) = switch(name, old, new)
    {
        return Some(sentence);
    }

    let parts = [
        (old.aliases != new.aliases).then(|| format!("aliases to “{}”", new.aliases.join(", "))),
        (old.tags != new.tags).then(|| format!("tags to “{}”", Tags::list(&new.tags))),
        (old.typed_title() != new.typed_title())
            .then(|| format!("title to “{}”", new.typed_title().unwrap_or_default())),
    ];
    let fields = [old.controls.changes_to(&new.controls), old.details.changes_to(&new.details)].concat();
    let destination =
        (old.url != new.url).then(|| format!("destination from {} to {}", shortened(old), shortened(new)));
    let parts = parts.into_iter().flatten().chain(fields.into_iter().map(String::from));
    let parts = Vec::from_iter(parts.chain(destination));
    (!parts.is_empty()).then(|| format!("Changed {name}: {}", parts.join("; ")))
}
