//! Which links a list shows.

use domain::address::fold;
use sea_orm::sea_query::{Expr, ExprTrait, Query};
use sea_orm::{ColumnTrait, Condition, EntityTrait, QueryFilter, QuerySelect};

use super::entity::{link_tag, url};
use super::search::Search;
use super::{LinkId, Status};
use crate::{Pith, Result};

const FEW: usize = 2_000;

/// How a page of matches is best found.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    /// Fetch them all by id, and sort them.
    Few,
    /// Walk the links in order until the page is full.
    Many,
}

#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Words in any order, or one of our short links.
    pub search: String,
    pub tag: Option<String>,
    /// With none, every link that isn't in the trash.
    pub status: Option<Status>,
}

impl Filter {
    /// What a link must meet. With rare words or a rare tag, that includes being among a few listed ids.
    pub(super) async fn condition(
        &self,
        pith: &Pith,
        workspace_id: Option<i64>,
    ) -> Result<(Condition, Reach)> {
        let search = Search::parse(pith, &self.search).await?;
        let mut candidates = search.candidates(pith, FEW + 1).await?.filter(|ids| ids.len() <= FEW);
        if let (None, Some(tag), Some(workspace_id)) = (&candidates, self.tag_fold(), workspace_id) {
            use link_tag::Column::{Fold, LinkId as Tagged, WorkspaceId};
            let tagged =
                link_tag::Entity::find().select_only().column(Tagged).filter(WorkspaceId.eq(workspace_id));
            let ids =
                tagged.filter(Fold.eq(tag)).limit(FEW as u64 + 1).into_tuple().all(pith.store.read()).await?;
            candidates = (ids.len() <= FEW).then(|| ids.into_iter().map(LinkId).collect());
        }
        let condition = self.besides_search(pith).add(search.condition(pith));
        Ok(match candidates {
            Some(ids) => (condition.add(LinkId::rows(&ids)), Reach::Few),
            None => (condition, Reach::Many),
        })
    }

    fn tag_fold(&self) -> Option<String> {
        self.tag.as_deref().map(tag_key)
    }

    fn besides_search(&self, pith: &Pith) -> Condition {
        use url::Column::{DeletedAt, DisabledBy};
        // The host and each of its parents is one lookup, however long the list of blocks.
        let find = if pith.store.is_postgres() { "strpos" } else { "instr" };
        let on_blocked_domain = Expr::cust(format!(
            "EXISTS (
                WITH RECURSIVE covering (name) AS (
                    SELECT url.host
                    UNION ALL SELECT substr(name, {find}(name, '.') + 1) FROM covering WHERE {find}(name, '.') > 0
                )
                SELECT 1 FROM covering WHERE (SELECT 1 FROM blocked_domain WHERE domain = name) = 1
            )"
        ));
        let present = Condition::all().add(DeletedAt.is_null());
        let status = match self.status {
            None => present,
            Some(Status::Active) => present.add(DisabledBy.is_null()).add(on_blocked_domain.not()),
            Some(Status::Blocked) => present.add(DisabledBy.is_null()).add(on_blocked_domain),
            Some(Status::Disabled) => present.add(DisabledBy.is_not_null()),
            Some(Status::Deleted) => Condition::all().add(DeletedAt.is_not_null()),
        };
        status.add_option(self.tag_fold().map(|tag| {
            let mut tagged = Query::select();
            tagged.expr(Expr::cust("1")).from(link_tag::Entity);
            tagged.and_where(link_tag::Column::LinkId.into_expr().equals(url::Column::Id.as_column_ref()));
            Expr::exists(tagged.and_where(link_tag::Column::Fold.eq(tag)).to_owned())
        }))
    }
}

/// A tag that someone has asked for, as tags are compared.
pub(crate) fn tag_key(tag: &str) -> String {
    fold(tag.trim()).replace('\0', " ")
}
