//! Public addresses, each of which shows one link's or one tag's statistics until it is revoked.

use sea_orm::ActiveValue::Set;
use sea_orm::sea_query::OnConflict;
use sea_orm::{
    ActiveModelTrait, ColumnTrait, ConnectionTrait, DbErr, EntityTrait, IntoActiveModel, QueryFilter,
    QueryOrder, QuerySelect,
};

use super::summary::WHOLE;
use super::{Statistics, Subject};
use crate::access::Permission::{ManageWorkspace, ReadLinks, WriteLinks};
use crate::accounts::secret;
use crate::links::{self, Link, LinkId, tag_key};
use crate::revocation::Pause;
use crate::workspaces::{self, Standing};
use crate::{Actor, Error, Pith, Result, Time};

use entity::{Column, Entity, Model};

pub(crate) mod entity {
    use sea_orm::entity::prelude::*;

    #[derive(Clone, Debug, DeriveEntityModel)]
    #[sea_orm(table_name = "stats_share")]
    pub struct Model {
        #[sea_orm(primary_key, auto_increment = false)]
        pub workspace_id: i64,
        #[sea_orm(primary_key, auto_increment = false)]
        pub link_id: i64,
        #[sea_orm(primary_key, auto_increment = false)]
        pub tag: String,
        pub secret_hash: String,
        pub created_at: crate::Time,
        /// Who made it, or last turned it on.
        pub account_id: Option<i64>,
        pub paused_for: Option<crate::revocation::Pause>,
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
pub async fn create(pith: &Pith, actor: &Actor, subject: &Subject) -> Result<String> {
    actor.require(WriteLinks)?;
    match subject {
        Subject::Workspace => return Err(Error::invalid("tag", "Only a link or a tag can be shared.")),
        Subject::Tag(tag) if domain::Tags::parse([tag])?.names().is_empty() => return Err(Error::NotFound),
        Subject::Tag(_) => {}
        Subject::Link(id) => _ = links::get(pith, actor, *id).await?,
    }
    let (workspace_id, link_id, tag) = key(actor, subject);
    let token = secret::generate();
    let row = Model {
        workspace_id,
        link_id,
        tag,
        secret_hash: secret::hash(&token),
        created_at: pith.now(),
        account_id: Some(actor.account_id),
        paused_for: None,
    };
    let mut replace = OnConflict::columns([Column::WorkspaceId, Column::LinkId, Column::Tag]);
    replace.update_columns([Column::SecretHash, Column::CreatedAt, Column::AccountId, Column::PausedFor]);
    Entity::insert(row.into_active_model())
        .on_conflict(replace)
        .exec_without_returning(pith.store.write())
        .await?;
    Ok(format!("{}/app/shared?token={token}", pith.link_settings().base_url))
}

pub async fn revoke(pith: &Pith, actor: &Actor, subject: &Subject) -> Result<()> {
    actor.require(WriteLinks)?;
    Error::unless_found(Entity::delete_by_id(key(actor, subject)).exec(pith.store.write()).await?)
}

/// Turns on an address that is paused. Its maker still knows it, so that is for an owner to decide.
pub async fn resume(pith: &Pith, actor: &Actor, subject: &Subject) -> Result<()> {
    actor.require(ManageWorkspace)?;
    let row = Entity::find_by_id(key(actor, subject)).one(pith.store.read()).await?.ok_or(Error::NotFound)?;
    let row =
        entity::ActiveModel { account_id: Set(Some(actor.account_id)), paused_for: Set(None), ..row.into() };
    Ok(row.update(pith.store.write()).await.map(drop)?)
}

/// The subject's address, if it has one.
pub async fn get(pith: &Pith, actor: &Actor, subject: &Subject) -> Result<Option<Share>> {
    actor.require(ReadLinks)?;
    Ok(with_links(pith, Entity::find_by_id(key(actor, subject)).all(pith.store.read()).await?).await?.pop())
}

/// The workspace's newest.
pub async fn list(pith: &Pith, actor: &Actor) -> Result<Vec<Share>> {
    actor.require(ReadLinks)?;
    let select =
        Entity::find().filter(Column::WorkspaceId.eq(actor.workspace_id)).order_by_desc(Column::CreatedAt);
    with_links(pith, select.limit(MOST_LISTED).all(pith.store.read()).await?).await
}

async fn with_links(pith: &Pith, rows: Vec<Model>) -> Result<Vec<Share>> {
    let mut links = Link::load_by_id(pith.store.read(), rows.iter().map(|row| LinkId(row.link_id))).await?;
    let share = |row: Model| Share {
        link: links.remove(&LinkId(row.link_id)),
        created_at: row.created_at,
        paused_for: row.paused_for,
        subject: subject_of(row),
    };
    Ok(rows.into_iter().map(share).collect())
}

/// For anyone who has the address. It shows nothing of a link or an owner that has been stopped.
pub async fn open(pith: &Pith, token: &str) -> Result<Statistics> {
    let find = Entity::find().filter(Column::SecretHash.eq(secret::hash(token)));
    let row =
        find.filter(Column::PausedFor.is_null()).one(pith.store.read()).await?.ok_or(Error::NotFound)?;
    if workspaces::standing(pith, row.workspace_id).await? != Some(Standing::Good) {
        return Err(Error::NotFound);
    }
    let mut opened = Statistics::of(pith, row.workspace_id, subject_of(row)).await?;
    opened.make_public().await.map(|()| opened)
}

/// For links that are deleted for good.
pub(crate) async fn delete_for(txn: &impl ConnectionTrait, links: &[Link]) -> Result<(), DbErr> {
    let delete =
        Entity::delete_many().filter(Column::WorkspaceId.is_in(links.iter().map(|link| link.workspace_id)));
    delete.filter(Column::LinkId.is_in(links.iter().map(|link| link.id.0))).exec(txn).await.map(drop)
}

fn key(actor: &Actor, subject: &Subject) -> (i64, i64, String) {
    match subject {
        Subject::Link(id) => (actor.workspace_id, id.0, String::new()),
        Subject::Tag(tag) => (actor.workspace_id, WHOLE, tag_key(tag)),
        Subject::Workspace => (actor.workspace_id, WHOLE, String::new()),
    }
}

fn subject_of(row: Model) -> Subject {
    if row.link_id == WHOLE { Subject::Tag(row.tag) } else { Subject::Link(LinkId(row.link_id)) }
}
