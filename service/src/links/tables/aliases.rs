//! Who holds an alias, and how a link takes or gives up one.

use crate::access::Author;
use domain::Alias;
use domain::address::fold;
use sea_orm::sea_query::{Expr, OnConflict};
use sea_orm::{
    ColumnTrait, ConnectionTrait, DatabaseTransaction, DbErr, EntityTrait, IntoActiveModel, QueryFilter,
};

use super::entity::{address, custom_url};
use super::forwarders::Others;
use super::shards::Rows;
use crate::domains::DomainId;
use crate::links::link::{Link, LinkError};
use crate::storage::Store;
use crate::storage::shards::Keys;
use crate::{Result, WorkspaceId};

/// How an alias stands, as one workspace sees it.
pub(crate) enum Holder {
    Nobody,
    /// The workspace had it and gave it up.
    Freed,
    /// One of the workspace's links has it.
    Own(Box<Link>),
    Other,
}

impl Holder {
    pub async fn of(
        store: &Store,
        db: &impl ConnectionTrait,
        by: Author,
        workspace_id: WorkspaceId,
        on: DomainId,
        alias: &Alias,
    ) -> Result<Self> {
        let row = row_of(db, on, alias.as_str()).await?;
        if row.as_ref().is_none_or(|row| row.link_id.is_none()) {
            Others::above(db, by, workspace_id, on, &[alias.as_str()]).await?.allow(alias.as_str())?;
        }
        let Some(row) = row else {
            return Ok(Self::Nobody);
        };
        Ok(match row.link_id {
            _ if row.workspace_id != workspace_id => Self::Other,
            None => Self::Freed,
            Some(id) if store.reach(id.key()).is_err() => {
                return Err(LinkError::ShardAway.into());
            }
            Some(id) => match Link::load(db, &[id]).await?.pop() {
                Some(link) if link.deleted_at.is_some() && by.require_may_change(link.made_by).is_err() => {
                    Self::Other
                }
                link => link.map_or(Self::Freed, |link| Self::Own(link.into())),
            },
        })
    }

    /// Those that taking the alias would write to.
    pub fn rows_to_claim(&self, alias: &Alias) -> Rows {
        match self {
            Self::Nobody => Rows::of_spelling(alias.as_str()),
            Self::Own(link) => Rows::of_alias(alias.as_str()) | Rows::of_links(&[link.id]),
            Self::Freed | Self::Other => Rows::of_alias(alias.as_str()),
        }
    }

    /// A link in the trash gives up its alias to another, unless that would undo an admin's decision.
    pub fn require_free(&self) -> Result<(), LinkError> {
        match self {
            Self::Nobody | Self::Freed => Ok(()),
            Self::Own(link) if link.deleted_at.is_some() && !link.is_disabled() => Ok(()),
            Self::Own(_) | Self::Other => Err(LinkError::AliasTaken),
        }
    }
}

/// Stands for the fold of an imported alias that differs from another only in letter case. No fold has
/// capitals.
pub(crate) fn exact_key(alias: &str) -> String {
    format!("EXACT {alias}")
}

/// The row that decides who may have a spelling.
async fn row_of(
    db: &impl ConnectionTrait,
    on: DomainId,
    alias: &str,
) -> Result<Option<custom_url::Model>, DbErr> {
    let exact = exact_key(alias);
    let select = custom_url::Entity::find().filter(custom_url::Column::DomainId.eq(on));
    let rows = select.filter(custom_url::Column::Fold.is_in([exact.clone(), fold(alias)])).all(db).await?;
    Ok(rows.into_iter().max_by_key(|row| row.fold == exact))
}

async fn key_of(db: &impl ConnectionTrait, on: DomainId, alias: &str) -> Result<String, DbErr> {
    Ok(row_of(db, on, alias).await?.map_or_else(|| fold(alias), |row| row.fold))
}

pub(crate) async fn is_a_code(db: &impl ConnectionTrait, on: DomainId, alias: &Alias) -> Result<bool, DbErr> {
    Ok(address::Entity::find()
        .filter(address::is_spelled(on, alias.as_str()))
        .one(db)
        .await?
        .is_some_and(|row| row.fold.is_none()))
}

/// Puts an alias last among a link's, in the tables and in `link`. Two keys decide races: the fold's
/// against other aliases, and the spelling's against codes. After a refusal, roll the transaction back.
///
/// Returns the link in the trash that the alias was taken from, if any.
pub(crate) async fn claim(
    txn: &DatabaseTransaction,
    link: &mut Link,
    alias: &Alias,
    holder: Holder,
) -> Result<Option<Link>> {
    holder.require_free()?;
    let key = match holder {
        Holder::Nobody => alias.fold(),
        _ => key_of(txn, link.domain, alias.as_str()).await?,
    };
    let row = custom_url::Model {
        domain_id: link.domain,
        fold: key.clone(),
        alias: alias.to_string(),
        workspace_id: link.workspace_id,
        link_id: Some(link.id),
        position: link.aliases.len() as i64,
    };
    let skip = || OnConflict::new().do_nothing().to_owned();
    if !matches!(holder, Holder::Nobody) {
        custom_url::Entity::delete_by_id((link.domain, key.clone())).exec(txn).await?;
        // Every spelling that the alias has had moves with it.
        let update = address::Entity::update_many().col_expr(address::Column::LinkId, Expr::val(link.id));
        update
            .col_expr(address::Column::Retired, Expr::val(false))
            .filter(spellings_of(link.domain, alias.as_str(), &key))
            .exec(txn)
            .await?;
    }
    let got_fold =
        custom_url::Entity::insert(row.into_active_model()).on_conflict(skip()).exec_without_returning(txn);
    if got_fold.await? == 0 {
        return Err(LinkError::AliasTaken.into());
    }
    let spelling = address::Model::new(link, alias.as_str(), Some(key));
    let got_spelling =
        address::Entity::insert(spelling.into_active_model()).on_conflict(skip()).exec_without_returning(txn);
    if got_spelling.await? == 0 {
        // It is a code, or else ours: an earlier spelling, or one that a shard kept of a failed try.
        use address::Column::{DomainId, Fold, LinkId, Retired, Shard, Spelling, WorkspaceId};
        let update = address::Entity::update_many().col_expr(LinkId, Expr::val(link.id));
        let update =
            update.col_expr(WorkspaceId, Expr::val(link.workspace_id)).col_expr(Retired, Expr::val(false));
        let shard = i16::from(domain::address::shard(alias.as_str()));
        let update = update
            .filter(DomainId.eq(link.domain))
            .filter(Spelling.eq(alias.as_str()))
            .filter(Shard.eq(shard));
        if update.filter(Fold.is_not_null()).exec(txn).await?.rows_affected == 0 {
            return Err(LinkError::AliasTaken.into());
        }
    }
    link.aliases.push(alias.to_string());
    Ok(if let Holder::Own(trashed) = holder { Some(*trashed) } else { None })
}

/// Gives an alias up. It answers 410 until its workspace puts it on another link.
pub(crate) async fn free(txn: &DatabaseTransaction, on: DomainId, alias: &str) -> Result<(), DbErr> {
    let key = key_of(txn, on, alias).await?;
    set(txn, on, alias, custom_url::Column::LinkId, Expr::null()).await?;
    let retire = address::Entity::update_many().col_expr(address::Column::Retired, Expr::val(true));
    retire.filter(spellings_of(on, alias, &key)).exec(txn).await.map(drop)
}

pub(crate) async fn save_order(txn: &DatabaseTransaction, link: &Link) -> Result<(), DbErr> {
    for (position, alias) in (0i64..).zip(&link.aliases) {
        set(txn, link.domain, alias, custom_url::Column::Position, Expr::val(position)).await?;
    }
    Ok(())
}

async fn set(
    txn: &DatabaseTransaction,
    on: DomainId,
    alias: &str,
    column: custom_url::Column,
    value: Expr,
) -> Result<(), DbErr> {
    let update = custom_url::Entity::update_many().col_expr(column, value);
    let update =
        update.filter(custom_url::Column::DomainId.eq(on)).filter(custom_url::Column::Alias.eq(alias));
    update.filter(custom_url::Column::Fold.is_in([fold(alias), exact_key(alias)])).exec(txn).await.map(drop)
}

fn spellings_of(on: DomainId, alias: &str, key: &str) -> sea_orm::Condition {
    sea_orm::Condition::all()
        .add(address::Column::Fold.eq(key))
        .add(address::Column::DomainId.eq(on))
        .add_option(Keys::of_alias(alias).named(address::Column::Shard))
}
