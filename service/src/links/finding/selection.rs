//! Several links: the rows that someone ticked, or every match of a filter.

use sea_orm::{ColumnTrait, Condition, EntityTrait, QueryOrder, QuerySelect};
use serde::{Deserialize, Serialize};

use super::filter::{Filter, Plan, has_any_tag};
use super::scan::find_matching;
use super::sort::Sort;
use crate::access::Permission::ReadLinks;
use crate::links::LinkStore;
use crate::links::link::{Link, LinkError, MAX_BULK};
use crate::links::tables::Rows;
use crate::links::tables::entity::{link_total, url};
use crate::rules::Rules;
use crate::storage::Store;
use crate::{AccountId, Actor, LinkId, Result, Time};

/// Stored as JSON, so a variant is never renamed.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Selection {
    These(Vec<LinkId>),
    Matching(Box<Filter>),
    /// What one change put in the trash, so that it can be undone.
    TrashedAt(Time),
    /// Those that have any of these tags, and can be edited.
    Tagged(Vec<String>),
    MadeBy(Vec<AccountId>),
}

impl Selection {
    pub(crate) fn admits(&self, rules: &Rules, link: &Link) -> bool {
        if let Self::Matching(filter) = self { filter.admits(rules, link) } else { true }
    }

    pub(crate) async fn condition(&self, link_store: &LinkStore, actor: &Actor) -> Result<Condition> {
        use url::Column::{DeletedAt, DisabledBy};
        Ok(match self {
            Self::These(ids) if ids.len() > MAX_BULK => return Err(LinkError::TooManyLinks.into()),
            Self::These(ids) => LinkId::rows(ids),
            Self::Matching(filter) => filter.condition(link_store, Some(actor.workspace_id)).await?.0,
            Self::MadeBy(ids) => Condition::all().add(url::Column::AccountId.is_in(ids.clone())),
            Self::TrashedAt(at) => Condition::all().add(DeletedAt.eq(*at)),
            Self::Tagged(tags) => {
                Condition::all().add(DeletedAt.is_null()).add(DisabledBy.is_null()).add(has_any_tag(tags))
            }
        })
    }
}

/// The oldest so many of a selection.
pub(crate) async fn select(
    link_store: &LinkStore,
    actor: &Actor,
    selection: &Selection,
    most: usize,
) -> Result<Vec<LinkId>> {
    actor.require(ReadLinks)?;
    Rows::ALL.require_readable(&link_store.store)?;
    let found = (selection.condition(link_store, actor).await?, Plan::Many);
    let id_of = |link: Link| selection.admits(&link_store.rules, &link).then_some(link.id);
    find_matching(&link_store.store, Some(actor.workspace_id), Sort::Oldest, None, found, most, id_of).await
}

/// The last id to be given out, so that a form can leave out those that come after its page.
pub async fn newest(store: &Store, actor: &Actor) -> Result<Option<LinkId>> {
    actor.require(ReadLinks)?;
    let id = link_total::Column::LinkId;
    let select = link_total::Entity::find().select_only().column(id).order_by_desc(id);
    Ok(select.into_tuple().one(store.read()).await?)
}
