//! What lies under a link that forwards paths is its workspace's.

use crate::access::Author;
use std::collections::{BTreeSet, HashSet};

use domain::address::{fold, parents};
use sea_orm::sea_query::ExprTrait;
use sea_orm::{ColumnTrait, ConnectionTrait, DbErr, EntityTrait, QueryFilter};

use super::entity::{custom_url, forwarder};
use crate::domains::DomainId;
use crate::links::link::{Link, LinkError};
use crate::storage::insert_all;
use crate::{Result, WorkspaceId};

/// With more values than this, a statement can't be bound.
const AT_ONCE: usize = 4_000;

/// A visit may be in any letter case, so a code counts in all of them too.
fn folds(link: &Link) -> BTreeSet<String> {
    let spellings = link.aliases.iter().chain([&link.code]).filter(|_| link.controls.forwards_path);
    spellings.map(|spelling| fold(spelling)).collect()
}

pub(crate) async fn insert(db: &impl ConnectionTrait, links: &[&Link]) -> Result<(), DbErr> {
    let rows = links.iter().flat_map(|&link| {
        let &Link { domain: domain_id, id: link_id, workspace_id, .. } = link;
        folds(link).into_iter().map(move |fold| forwarder::Model { domain_id, fold, link_id, workspace_id })
    });
    insert_all(db, Vec::from_iter(rows), "").await.map(drop)
}

pub(crate) async fn update(db: &impl ConnectionTrait, before: &Link, after: &Link) -> Result<(), DbErr> {
    if before.controls.forwards_path || after.controls.forwards_path {
        forwarder::Entity::delete_many().filter(forwarder::Column::LinkId.eq(after.id)).exec(db).await?;
        insert(db, &[after]).await?;
    }
    Ok(())
}

/// The folds of the forwarding links on one domain that are another workspace's, or that an author may not
/// change.
#[derive(Default)]
pub(crate) struct Others(HashSet<String>);

fn above(spelling: &str) -> impl Iterator<Item = String> {
    parents(spelling).map(fold)
}

impl Others {
    /// Those that any of the spellings lies under.
    pub async fn above(
        db: &impl ConnectionTrait,
        by: Author,
        ours: WorkspaceId,
        on: DomainId,
        spellings: &[&str],
    ) -> Result<Self, DbErr> {
        use forwarder::Column::{DomainId, Fold};
        let mut found = HashSet::new();
        let wanted = BTreeSet::from_iter(spellings.iter().flat_map(|spelling| above(spelling)));
        for folds in Vec::from_iter(wanted).chunks(AT_ONCE) {
            let select = forwarder::Entity::find().filter(DomainId.eq(on)).filter(Fold.is_in(folds));
            for row in select.all(db).await? {
                let is_closed = row.workspace_id != ours
                    || by.changes_own_only
                        && Link::load(db, &[row.link_id]).await?.iter().any(|it| it.made_by != by.id);
                found.extend(is_closed.then_some(row.fold));
            }
        }
        Ok(Self(found))
    }

    pub fn allow(&self, spelling: &str) -> Result<(), LinkError> {
        above(spelling)
            .find(|fold| self.0.contains(fold))
            .map_or(Ok(()), |it| Err(LinkError::UnderForwarder(it)))
    }
}

/// For an address that is about to forward. One that another workspace has given up still answers 410.
pub(crate) async fn require_nothing_under(
    db: &impl ConnectionTrait,
    ours: WorkspaceId,
    on: DomainId,
    spelling: &str,
) -> Result<()> {
    use custom_url::Column::{DomainId, Fold, WorkspaceId};
    let fold = fold(spelling);
    // `0` comes after `/`.
    let under = Fold.gt(format!("{fold}/")).and(Fold.lt(format!("{fold}0")));
    let theirs =
        custom_url::Entity::find().filter(DomainId.eq(on)).filter(under).filter(WorkspaceId.ne(ours));
    theirs.one(db).await?.map_or(Ok(()), |row| Err(LinkError::OverAlias(row.alias).into()))
}
