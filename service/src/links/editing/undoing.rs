//! Putting back what one edit changed, and leaving later edits as they are.

use std::collections::HashMap;

use domain::{Alias, Destination, Tags, Title};

use super::applying::{apply, hold};
use super::change::{Change, Edit};
use super::history::Revision;
use crate::access::Permission::WriteLinks;
use crate::access::Step;
use crate::links::LinkStore;
use crate::links::link::{ControlsEdit, DetailsEdit, Link, Snapshot};
use crate::storage::events;
use crate::{Actor, Error, LinkId, Result};

/// It is an edit like any other: checked against today's rules, and itself in the history.
pub async fn revert(link_store: &LinkStore, actor: &Actor, id: LinkId, revision: i64) -> Result<Link> {
    actor.require(WriteLinks)?;
    let (mut batch, mut link) = hold(link_store, id, Some(actor.workspace_id)).await?;
    if Step::of(actor).outcome::<bool>(&batch.txn).await?.is_some() {
        return Ok(link);
    }
    let row = events::of_link(&batch.txn, id, revision..revision.saturating_add(1), 1).await?.pop();
    let changes =
        Revision::read(row.ok_or(Error::NotFound)?, &HashMap::new())?.undoing(&Snapshot::of(&link))?;
    if changes.is_empty() {
        return Err(Error::invalid("revision", "That entry changed no setting that can be put back."));
    }
    for change in &changes {
        link = apply(&mut batch, actor.author(), link, change).await?;
    }
    Step::of(actor).note(&batch.txn, true).await?;
    batch.commit().await?;
    Ok(link)
}

impl Revision {
    pub fn can_revert(&self) -> bool {
        self.undoing(&self.after).is_ok_and(|changes| !changes.is_empty())
    }

    /// Puts back only what this changed, so later edits to other things stay. An alias that it added
    /// stays too, since it may be in print by now.
    fn undoing(&self, now: &Snapshot) -> Result<Vec<Change>> {
        let (Some(before), after) = (&self.before, &self.after) else { return Ok(Vec::new()) };
        let main_alias = before.aliases.first().filter(|alias| Some(*alias) != after.aliases.first());
        let mut controls = ControlsEdit::between(&after.controls, before.controls.clone());
        controls.archive = None;
        let has_changed = controls.rules.is_some()
            && lacks_any(&now.controls.rules, &before.controls.rules, &after.controls.rules)
            || controls.split.is_some()
                && lacks_any(&now.controls.split, &before.controls.split, &after.controls.split);
        if has_changed {
            let refusal = "What that edit set has been changed again since. Revert the later edit first.";
            return Err(Error::invalid("revision", refusal));
        }
        controls.rules = controls.rules.map(|old| undo_in(&now.controls.rules, &old, &after.controls.rules));
        controls.split = controls.split.map(|old| undo_in(&now.controls.split, &old, &after.controls.split));
        let edit = Edit {
            destination: (before.url != after.url).then(|| before.url.clone()),
            title: (before.typed_title() != after.typed_title())
                .then(|| Title::parse(before.typed_title().unwrap_or_default()))
                .transpose()?,
            tags: (before.tags != after.tags)
                .then(|| Tags::parse(undo_in(&now.tags, &before.tags, &after.tags)))
                .transpose()?,
            alias: main_alias.map(|alias| Alias::imported(alias).map(Some)).transpose()?,
            controls,
            details: DetailsEdit {
                is_from_shlink: None,
                ..DetailsEdit::between(&after.details, before.details.clone())
            },
            utm: None,
        };
        let removed = before.aliases.iter().skip(1).filter(|alias| !after.aliases.contains(alias));
        let added_back = removed.map(|alias| Ok(Change::AddAlias(Alias::imported(alias)?)));
        (edit != Edit::default()).then(|| Ok(edit.into())).into_iter().chain(added_back).collect()
    }
}

/// What puts back the part of an event that still stands, and whether some other part has been edited since.
pub(crate) fn undoing_unless_edited(event: events::Row, link: &Link) -> Result<(Vec<Change>, bool)> {
    let mut revision = Revision::read(event, &HashMap::new())?;
    let now = Snapshot::of(link);
    let (Some(before), after) = (&mut revision.before, &revision.after) else {
        return Ok((Vec::new(), false));
    };
    if before.is_deleted != after.is_deleted {
        let change = if before.is_deleted { Change::Trash } else { Change::Restore };
        let is_trashed_anew = after.is_deleted && link.deleted_at.is_some_and(|at| at != revision.at);
        return Ok((Vec::from_iter((!is_trashed_anew).then_some(change)), is_trashed_anew));
    }

    let is_added = |alias: &&String| !before.aliases.contains(alias) && now.aliases.contains(alias);
    let added = Vec::from_iter(after.aliases.iter().filter(is_added).cloned().map(Change::RemoveAlias));

    // What has been edited since is made to look as if the event had left it alone.
    let whole = before.clone();
    let is_lost = |now: &Destination| now != &after.url && now != &whole.url;
    if is_lost(&now.url) {
        before.url = after.url.clone();
    }
    if now.typed_title() != after.typed_title() {
        before.title = after.title.clone();
        before.is_title_typed = after.is_title_typed;
    }
    let mut edited = ControlsEdit::between(&now.controls, after.controls.clone());
    edited.rules.take_if(|rules| !lacks_any(&now.controls.rules, &before.controls.rules, rules));
    edited.split.take_if(|split| !lacks_any(&now.controls.split, &before.controls.split, split));
    before.controls = edited.over(before.controls.clone());
    before.details = DetailsEdit::between(&now.details, after.details.clone()).over(before.details.clone());

    let has_lost_some = (&whole.url, whole.typed_title(), &whole.controls, &whole.details)
        != (&before.url, before.typed_title(), &before.controls, &before.details);
    Ok(([revision.undoing(&now)?, added].concat(), has_lost_some))
}

/// By someone, and not by a title or a check that came in meanwhile.
pub(crate) fn is_edited_since(event: &events::Row, link: &Link) -> bool {
    let typed = |it: Snapshot| {
        let title = it.typed_title().map(String::from);
        Snapshot { title, is_idle: false, is_broken: false, is_deleted: false, ..it }
    };
    Snapshot::read(event.after.as_deref()).map(typed) != Some(typed(Snapshot::of(link)))
}

/// Whether something that an edit put in a list is no longer there as it was.
fn lacks_any<T: PartialEq>(now: &[T], before: &[T], after: &[T]) -> bool {
    after.iter().any(|it| !before.contains(it) && !now.contains(it))
}

/// Takes out of a list what an edit put in, and puts back what it took out.
fn undo_in<T: Clone + PartialEq>(now: &[T], before: &[T], after: &[T]) -> Vec<T> {
    if now == after {
        return before.to_vec();
    }
    let mut list: Vec<_> =
        now.iter().filter(|it| before.contains(it) || !after.contains(it)).cloned().collect();
    for (place, taken) in before.iter().enumerate().filter(|(_, it)| !after.contains(it) && !now.contains(it))
    {
        list.insert(place.min(list.len()), taken.clone());
    }
    list
}
