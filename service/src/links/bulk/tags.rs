//! Renaming and removing a tag, on all the links that have it.

use domain::Tags;

use super::Action;
use crate::access::Permission::WriteLinks;
use crate::links::LinkStore;
use crate::links::finding::{Selection, tag_exists};
use crate::links::link::tag_key;
use crate::{Actor, Error, Result};

/// It is [`Error::Refused`] if another tag has the new name, since a merge can't be undone.
pub async fn rename_tag(link_store: &LinkStore, actor: &Actor, old: &str, new: &str) -> Result<()> {
    actor.require(WriteLinks)?;
    let new = Tags::parse([new])?;
    let new = new.names().first().ok_or_else(|| Error::invalid("tags", "Give the tag’s new name."))?;
    if !tag_exists(&link_store.store, actor.workspace_id, old).await? {
        return Err(Error::NotFound);
    }
    if tag_key(new) != tag_key(old) && tag_exists(&link_store.store, actor.workspace_id, new).await? {
        return Err(Error::refused("Another tag already has that name."));
    }
    replace(link_store, actor, &[old.to_owned()], Some(new)).await
}

/// Takes tags off their links. One that no link has is passed over.
pub async fn remove_tags(link_store: &LinkStore, actor: &Actor, tags: &[String]) -> Result<()> {
    actor.require(WriteLinks)?;
    if tags.is_empty() { Ok(()) } else { replace(link_store, actor, tags, None).await }
}

/// Links that are disabled or in the trash can't be edited, and keep their tags.
async fn replace(link_store: &LinkStore, actor: &Actor, old: &[String], new: Option<&String>) -> Result<()> {
    let action = Action::ReplaceTags(old.iter().map(|tag| tag_key(tag)).collect(), new.cloned());
    super::change_many(link_store, actor, Selection::Tagged(old.to_vec()), action).await.map(drop)
}
