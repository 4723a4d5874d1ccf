//! Whose statistics, and who may see them.

use sea_orm::sea_query::{Expr, ExprTrait};
use sea_orm::{ColumnTrait, Condition, EntityTrait, QueryFilter, QueryOrder, QuerySelect};

use super::span::Span;
use super::summary::{self, WHOLE};
use crate::access::Permission::ReadLinks;
use crate::links::entity::link_tag;
use crate::links::{Link, LinkId, tag_key};
use crate::store::among;
use crate::{Actor, Error, Pith, Result, Time};

/// A tag has no summaries of its own, since links gain and lose it. Its links' are added up for each view.
const MOST_LINKS_IN_A_TAG: usize = 100_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    Workspace,
    /// The links that have it now.
    Tag(String),
    Link(LinkId),
}

/// A subject's statistics, opened for someone who may see them.
#[derive(Clone)]
pub struct Statistics {
    pub subject: Subject,
    /// The link that this is about, or has been narrowed to.
    pub link: Option<Link>,
    /// Opened by a public address, which shows no single visits.
    pub is_public: bool,
    pub(super) pith: Pith,
    pub(super) workspace_id: i64,
    /// `None` is the whole workspace.
    link_ids: Option<Vec<i64>>,
}

impl Statistics {
    pub async fn open(pith: &Pith, actor: &Actor, subject: Subject) -> Result<Self> {
        actor.require(ReadLinks)?;
        Self::of(pith, actor.workspace_id, subject).await
    }

    pub(super) async fn of(pith: &Pith, workspace_id: i64, subject: Subject) -> Result<Self> {
        let mut opened =
            Self { subject, link: None, is_public: false, pith: pith.clone(), workspace_id, link_ids: None };
        match opened.subject.clone() {
            Subject::Workspace => {}
            Subject::Tag(tag) => opened.link_ids = Some(opened.tagged(&tag).await?),
            Subject::Link(id) => opened.narrow_to(id).await?,
        }
        Ok(opened)
    }

    async fn tagged(&self, tag: &str) -> Result<Vec<i64>> {
        use link_tag::Column::{Fold, LinkId, WorkspaceId};
        let select = link_tag::Entity::find().select_only().column(LinkId);
        let select = select.filter(WorkspaceId.eq(self.workspace_id)).filter(Fold.eq(tag_key(tag)));
        let ids =
            select.limit(MOST_LINKS_IN_A_TAG as u64 + 1).into_tuple().all(self.pith.store.read()).await?;
        let refusal = "A tag has statistics for at most 100,000 links. See the whole workspace’s instead.";
        if ids.len() > MOST_LINKS_IN_A_TAG { Err(Error::invalid("tag", refusal)) } else { Ok(ids) }
    }

    /// Keeps only one of the subject's links.
    pub async fn narrow_to(&mut self, id: LinkId) -> Result<()> {
        let is_within = |link: &Link| {
            link.workspace_id == self.workspace_id
                && self.link_ids.as_ref().is_none_or(|ids| ids.contains(&id.0))
        };
        let link = Link::load(self.pith.store.read(), &[id]).await?.pop().filter(is_within);
        (self.link, self.link_ids) = (Some(link.ok_or(Error::NotFound)?), Some(vec![id.0]));
        Ok(())
    }

    /// Changes whenever a click is recorded or erased, and with the hour. It costs one small query.
    pub async fn version(&self) -> Result<String> {
        use summary::Column::{Span as Of, Start};
        let now = self.pith.now();
        let lately = Span::Month.around(now.minus(crate::clock::DAY)).start;
        let select = summary::Entity::find().select_only().filter(self.summaries());
        let select = select.expr(Expr::cust("CAST(coalesce(sum(clicks + bots), 0) AS BIGINT)"));
        let select = select.filter(Of.eq(Span::Month)).filter(Start.gte(lately));
        let clicks: Option<i64> = select.into_tuple().one(self.pith.store.statistics()).await?;
        Ok(format!("{}-{}", Span::Hour.around(now).start.0, clicks.unwrap_or(0)))
    }

    /// The start of the first UTC day with a click.
    pub(super) async fn first_day(&self) -> Result<Option<Time>> {
        use summary::Column::{Span as Of, Start};
        let select = summary::Entity::find().select_only().column(Start).filter(self.summaries());
        let select = select.filter(Of.eq(Span::Day)).order_by_asc(Start);
        Ok(select.into_tuple().one(self.pith.store.statistics()).await?)
    }

    /// The summaries that add up to the subject's.
    pub(super) fn summaries(&self) -> Condition {
        self.in_workspace().add(self.of_links().unwrap_or(Expr::col("link_id").eq(WHOLE)))
    }

    /// The same, few enough at a time to hold in memory.
    pub(super) fn summaries_in_groups(&self) -> Vec<Condition> {
        let Some(ids) = &self.link_ids else { return vec![self.summaries()] };
        ids.chunks(100).map(|ids| self.in_workspace().add(Expr::col("link_id").is_in(ids.to_vec()))).collect()
    }

    /// The summaries of each of its links.
    pub(super) fn link_summaries(&self) -> Condition {
        self.in_workspace().add(self.of_links().unwrap_or(Expr::col("link_id").ne(WHOLE)))
    }

    pub(super) fn visits(&self) -> Condition {
        match &self.link {
            Some(_) => Condition::all(),
            None => self.in_workspace(),
        }
        .add_option(self.of_links())
    }

    fn in_workspace(&self) -> Condition {
        Condition::all().add(Expr::col("workspace_id").eq(self.workspace_id))
    }

    fn of_links(&self) -> Option<Expr> {
        Some(match self.link_ids.as_deref()? {
            [id] => Expr::col("link_id").eq(*id),
            ids => among(self.pith.store.backend(), "link_id", ids),
        })
    }
}
