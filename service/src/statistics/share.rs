//! Public addresses, each of which shows the statistics of a link, a tag or a workspace until it is revoked.

use std::sync::Arc;

use async_trait::async_trait;
use entity::{Column, Entity, Model};
use sea_orm::ActiveValue::Set;
use sea_orm::sea_query::{Expr, OnConflict};
use sea_orm::{
    ActiveModelTrait, ColumnTrait, Condition, ConnectionTrait, DatabaseTransaction, DbErr, EntityTrait,
    IntoActiveModel, QueryFilter, QueryOrder, QuerySelect,
};

use super::subject::{Statistics, Subject};
use super::summary::WHOLE;
use crate::access::Permission::{ManageWorkspace, ReadLinks, WriteLinks};
use crate::domains::Domains;
use crate::identity::accounts::revocation::{Listed, Pausable, Pause};
use crate::identity::workspaces::{self, Standing};
use crate::links::{self, Link, LinkStore, tag_key};
use crate::storage::Store;
use crate::{Actor, Error, LinkId, Result, Role, Time, WorkspaceId, secret};

pub(crate) mod entity {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "stats_share")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub workspace_id: crate::WorkspaceId,
        #[sea_orm(primary_key, auto_increment = false)]
        pub link_id: crate::LinkId,
        #[sea_orm(primary_key, auto_increment = false)]
        pub tag: String,
        pub secret_hash: String,
        pub created_at: crate::Time,
        /// Who made it, or last turned it on.
        pub account_id: Option<crate::AccountId>,
        pub paused_for: Option<crate::identity::accounts::revocation::Pause>,
    }

    no_relations!();
}

const MOST_LISTED: u64 = 200;

#[derive(Clone, Debug)]
pub struct Share {
    pub subject: Subject,
    pub link: Option<Link>,
    pub created_at: Time,
    pub paused_for: Option<Pause>,
}

impl Share {
    /// Why its address shows nothing just now, if it doesn't.
    pub fn fault(&self) -> Option<&'static str> {
        match &self.link {
            Some(link) if link.deleted_at.is_some() => Some("Its link is in the trash."),
            Some(link) if link.is_disabled() => Some("Its link is disabled."),
            _ => self.paused_for.map(Pause::explain),
        }
    }
}

/// Makes an address, which replaces any that the subject had. Only its hash is kept.
pub async fn create(store: &Store, actor: &Actor, subject: &Subject) -> Result<String> {
    actor.require(WriteLinks)?;
    match subject {
        Subject::Workspace => actor.require(ManageWorkspace)?,
        Subject::Tag(tag) if domain::Tags::parse([tag])?.names().is_empty() => return Err(Error::NotFound),
        Subject::Tag(_) => {}
        Subject::Link(id) => _ = links::get_to_change(store, actor, *id).await?,
    }
    let (workspace_id, link_id, tag) = key(actor, subject);
    let token = secret::generate();
    let row = Model {
        workspace_id,
        link_id,
        tag,
        secret_hash: secret::hash(&token),
        created_at: store.now(),
        account_id: Some(actor.account_id),
        paused_for: None,
    };
    let mut replace = OnConflict::columns([Column::WorkspaceId, Column::LinkId, Column::Tag]);
    replace.update_columns([Column::SecretHash, Column::CreatedAt, Column::AccountId, Column::PausedFor]);
    Entity::insert(row.into_active_model())
        .on_conflict(replace)
        .exec_without_returning(store.write())
        .await?;
    Ok(format!("{}/app/shared?token={token}", store.link_settings().base_url))
}

pub async fn revoke(store: &Store, actor: &Actor, subject: &Subject) -> Result<()> {
    actor.require(WriteLinks)?;
    if let Subject::Link(id) = subject {
        links::get_to_change(store, actor, *id).await?;
    }
    Error::unless_found(Entity::delete_by_id(key(actor, subject)).exec(store.write()).await?)
}

/// Turns on an address that is paused. Its maker still knows it, so that is for an owner to decide.
pub async fn resume(store: &Store, actor: &Actor, subject: &Subject) -> Result<()> {
    actor.require(ManageWorkspace)?;
    let row = Entity::find_by_id(key(actor, subject)).one(store.read()).await?.ok_or(Error::NotFound)?;
    let row =
        entity::ActiveModel { account_id: Set(Some(actor.account_id)), paused_for: Set(None), ..row.into() };
    Ok(row.update(store.write()).await.map(drop)?)
}

/// The subject's address, if it has one.
pub async fn get(store: &Store, actor: &Actor, subject: &Subject) -> Result<Option<Share>> {
    actor.require(ReadLinks)?;
    Ok(with_links(store, Entity::find_by_id(key(actor, subject)).all(store.read()).await?).await?.pop())
}

/// The workspace's newest.
pub async fn list(store: &Store, actor: &Actor) -> Result<Vec<Share>> {
    actor.require(ReadLinks)?;
    let select =
        Entity::find().filter(Column::WorkspaceId.eq(actor.workspace_id)).order_by_desc(Column::CreatedAt);
    with_links(store, select.limit(MOST_LISTED).all(store.read()).await?).await
}

async fn with_links(store: &Store, rows: Vec<Model>) -> Result<Vec<Share>> {
    let mut links = Link::load_by_id(store.read(), rows.iter().map(|row| row.link_id)).await?;
    let share = |row: Model| Share {
        link: links.remove(&row.link_id),
        created_at: row.created_at,
        paused_for: row.paused_for,
        subject: subject_of(row),
    };
    Ok(rows.into_iter().map(share).collect())
}

/// For anyone who has the address. It shows nothing of a link or an owner that has been stopped.
pub async fn open(link_store: &Arc<LinkStore>, token: &str) -> Result<Statistics> {
    let find = Entity::find().filter(Column::SecretHash.eq(secret::hash(token)));
    let row = find
        .filter(Column::PausedFor.is_null())
        .one(link_store.store.read())
        .await?
        .ok_or(Error::NotFound)?;
    if workspaces::standing(&link_store.store, row.workspace_id).await? != Some(Standing::Good) {
        return Err(Error::NotFound);
    }
    let mut opened = Statistics::of(link_store, row.workspace_id, subject_of(row)).await?;
    opened.make_public().await.map(|()| opened)
}

/// For links that have left their workspaces, or are deleted for good.
pub(super) async fn delete_for(
    txn: &impl ConnectionTrait,
    links: &[(WorkspaceId, LinkId)],
) -> Result<(), DbErr> {
    let delete = Entity::delete_many().filter(Column::WorkspaceId.is_in(links.iter().map(|(home, _)| *home)));
    delete.filter(Column::LinkId.is_in(links.iter().map(|(_, id)| *id))).exec(txn).await.map(drop)
}

/// Gives one tag's address to another, unless that has its own, and says whether it did.
pub(super) async fn move_tag(
    txn: &impl ConnectionTrait,
    workspace_id: WorkspaceId,
    from: &str,
    to: &str,
) -> Result<bool, DbErr> {
    if Entity::find_by_id((workspace_id, WHOLE, to.to_owned())).one(txn).await?.is_some() {
        return Ok(false);
    }
    let update = Entity::update_many()
        .col_expr(Column::Tag, Expr::val(to))
        .filter(Column::WorkspaceId.eq(workspace_id))
        .filter(Column::LinkId.eq(WHOLE))
        .filter(Column::Tag.eq(from));
    Ok(update.exec(txn).await?.rows_affected > 0)
}

fn key(actor: &Actor, subject: &Subject) -> (WorkspaceId, LinkId, String) {
    match subject {
        Subject::Link(id) => (actor.workspace_id, *id, String::new()),
        Subject::Tag(tag) => (actor.workspace_id, WHOLE, tag_key(tag)),
        Subject::Workspace => (actor.workspace_id, WHOLE, String::new()),
    }
}

fn subject_of(row: Model) -> Subject {
    match row.link_id {
        WHOLE if row.tag.is_empty() => Subject::Workspace,
        WHOLE => Subject::Tag(row.tag),
        id => Subject::Link(id),
    }
}

/// Pauses public addresses when their maker's access ends.
pub(crate) struct PausableShares(pub Arc<Domains>);

#[async_trait]
impl Pausable for PausableShares {
    fn table(&self) -> &'static str {
        "stats_share"
    }

    fn least_role(&self) -> Role {
        Role::Editor
    }

    async fn list(&self, txn: &DatabaseTransaction, which: Condition) -> Result<Vec<Listed>, DbErr> {
        let mut listed = Vec::new();
        for shares in Entity::find().filter(which).all(txn).await?.chunks(1_000) {
            let links = Link::load_by_id(txn, shares.iter().map(|share| share.link_id)).await?;
            for share in shares {
                let subject = match links.get(&share.link_id) {
                    Some(link) => link.short_url(&self.0),
                    None if share.tag.is_empty() => "the whole workspace".into(),
                    None => format!("the tag “{}”", share.tag),
                };
                listed.push(Listed {
                    handle: format!("share-{:.16}", share.secret_hash),
                    about: format!("The public statistics of {subject}"),
                    workspace_id: share.workspace_id,
                    made_at: None,
                    row: Column::SecretHash.eq(&share.secret_hash),
                });
            }
        }
        Ok(listed)
    }
}
