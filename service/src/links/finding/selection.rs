//! Several links: the rows that someone ticked, or every match of a filter.

use domain::Destination;
use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, Condition, EntityTrait, PaginatorTrait, QueryFilter, QueryOrder, QuerySelect};
use serde::{Deserialize, Serialize};

use super::conditions::untouched_by_others;
use super::filter::{Filter, Plan, has_any_tag};
use super::scan::find_matching;
use super::sort::Sort;
use crate::access::Permission::ReadLinks;
use crate::links::LinkStore;
use crate::links::link::{Link, LinkError, MAX_BULK, Status};
use crate::links::tables::Rows;
use crate::links::tables::entity::{link_total, url};
use crate::rules::Rules;
use crate::storage::{Store, paging};
use crate::{AccountId, Actor, BulkChangeId, LinkId, Result, Time};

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
    /// Those of another selection that have any of these texts in a destination.
    Holding(Box<Self>, Vec<String>),
    ChangedBy(BulkChangeId),
}

impl Selection {
    pub(crate) fn admits(&self, rules: &Rules, link: &Link) -> bool {
        match self {
            Self::Matching(filter) => filter.admits(rules, link),
            Self::Holding(among, texts) => {
                let holds = |to: &Destination| texts.iter().any(|text| to.as_str().contains(text));
                link.destinations().any(holds) && among.admits(rules, link)
            }
            _ => true,
        }
    }

    /// Whether [`Self::admits`] can refuse a link that meets the condition.
    fn needs_rows(&self) -> bool {
        match self {
            Self::Matching(filter) => {
                !matches!(filter.status, None | Some(Status::Disabled | Status::Deleted))
            }
            selection => matches!(selection, Self::Holding(..)),
        }
    }

    pub(crate) async fn condition(&self, link_store: &LinkStore, actor: &Actor) -> Result<Condition> {
        Ok(self.planned(link_store, actor).await?.0)
    }

    async fn planned(&self, link_store: &LinkStore, actor: &Actor) -> Result<(Condition, Plan)> {
        use url::Column::{Controls, DeletedAt, Destination};
        let all = Condition::all();
        let condition = match self {
            Self::These(ids) if ids.len() > MAX_BULK => return Err(LinkError::TooManyLinks.into()),
            Self::These(ids) => return Ok((LinkId::rows(ids), Plan::Few)),
            Self::Matching(filter) => return filter.condition(link_store, Some(actor.workspace_id)).await,
            Self::Holding(among, texts) => {
                let (condition, plan) = Box::pin(among.planned(link_store, actor)).await?;
                let holds = texts.iter().map(|text| Destination.like(paging::holding(text, "%")));
                let may_hold = holds.fold(Condition::any().add(Controls.is_not_null()), Condition::add);
                return Ok((all.add(condition).add(may_hold), plan));
            }
            Self::MadeBy(ids) => all.add(url::Column::AccountId.is_in(ids.clone())),
            Self::TrashedAt(at) => all.add(DeletedAt.eq(*at)),
            Self::Tagged(tags) => untouched_by_others().add(has_any_tag(tags)),
            Self::ChangedBy(id) => all.add(Expr::cust(format!(
                "EXISTS (SELECT 1 FROM event WHERE change_id = {id} AND link_id = url.id)"
            ))),
        };
        Ok((condition, Plan::Many))
    }
}

/// How many links a selection has, as far as `most`.
pub async fn count(link_store: &LinkStore, actor: &Actor, selection: &Selection, most: usize) -> Result<u64> {
    if selection.needs_rows() {
        return Ok(select(link_store, actor, selection, most).await?.len() as u64);
    }
    actor.require(ReadLinks)?;
    Rows::ALL.require_readable(&link_store.store)?;
    let (condition, plan) = selection.planned(link_store, actor).await?;
    let ids = Sort::Newest.select(Some(actor.workspace_id), None, plan)?.filter(condition);
    let ids = ids.select_only().column(url::Column::Id).limit(most.try_into().unwrap_or(i64::MAX) as u64);
    Ok(ids.into_tuple::<LinkId>().count(link_store.store.read()).await?)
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
    let found = selection.planned(link_store, actor).await?;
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
