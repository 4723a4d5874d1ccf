//! How a workspace gets a domain, and gives one up.

use std::time::Duration;

use domain::Host;
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::sea_query::{Expr, ExprTrait, OnConflict};
use sea_orm::{
    ColumnTrait, ConnectionTrait, DatabaseTransaction, DbErr, EntityTrait, QueryFilter, QuerySelect,
};

use super::entity::claim;
use super::entity::domain::{self as held, Column, Entity};
use super::{Landings, proof};
use crate::access::Permission::{ManageDomains, ManageWorkspace, ReadLinks};
use crate::accounts::{Throttle, secret};
use crate::audit::Note;
use crate::links::entity::url;
use crate::workspaces::{self, Standing};
use crate::{Actor, Error, Pith, Result, Role, instance};

const MOST_IN_A_WORKSPACE: usize = 100;

#[derive(Clone, Debug)]
pub struct Domain {
    pub host: String,
    /// What would prove it. With none, it is in use.
    pub record: Option<Record>,
    pub landings: Landings,
}

/// A TXT record.
#[derive(Clone, Debug)]
pub struct Record {
    pub name: String,
    pub value: String,
}

impl From<claim::Model> for Domain {
    fn from(claim: claim::Model) -> Self {
        Self { record: Some(Record::of(&claim)), host: claim.host, landings: Landings::default() }
    }
}

impl From<held::Model> for Domain {
    fn from(row: held::Model) -> Self {
        Self {
            host: row.host.unwrap_or_default(),
            record: None,
            landings: Landings { root: row.root_url, not_found: row.not_found_url },
        }
    }
}

impl Record {
    fn of(claim: &claim::Model) -> Self {
        Self { name: format!("_pith.{}", claim.host), value: format!("pith-verification={}", claim.proof) }
    }
}

/// In order of host.
pub async fn list(pith: &Pith, actor: &Actor) -> Result<Vec<Domain>> {
    actor.require(ReadLinks)?;
    let db = pith.store.read();
    let held = Entity::find().filter(Column::WorkspaceId.eq(actor.workspace_id)).all(db).await?;
    let claims =
        claim::Entity::find().filter(claim::Column::WorkspaceId.eq(actor.workspace_id)).all(db).await?;
    let mut all: Vec<Domain> =
        held.into_iter().map(Into::into).chain(claims.into_iter().map(Into::into)).collect();
    all.sort_unstable_by(|a, b| a.host.cmp(&b.host));
    Ok(all)
}

/// For those who can change it.
pub async fn get(pith: &Pith, actor: &Actor, host: &str) -> Result<Domain> {
    actor.require(ManageDomains)?;
    find(pith, actor, &parse(host).map_err(|_| Error::NotFound)?).await
}

async fn find(pith: &Pith, actor: &Actor, host: &Host) -> Result<Domain> {
    list(pith, actor).await?.into_iter().find(|it| it.host == host.as_str()).ok_or(Error::NotFound)
}

pub(super) fn parse(text: &str) -> Result<Host> {
    let host = Host::parse(text).ok().filter(|host| host.is_name() && !text.contains('*'));
    host.ok_or(Error::invalid("host", "Type a domain with no path, such as go.example.com"))
}

/// An admin's is in use at once. Anyone else's waits for its record, or for an admin. Adding one again does no harm.
pub async fn add(pith: &Pith, actor: &Actor, host: &str) -> Result<Domain> {
    actor.require(ManageDomains)?;
    let (host, all) = (parse(host)?, list(pith, actor).await?);
    match all.iter().find(|it| it.host == host.as_str()) {
        Some(known) if known.record.is_none() || !actor.is_admin => return Ok(known.clone()),
        None if all.len() >= MOST_IN_A_WORKSPACE => {
            return Err(Error::invalid("host", "A workspace can have at most 100 domains."));
        }
        _ => {}
    }
    if actor.is_admin {
        grant(
            pith,
            actor.workspace_id,
            host.as_str(),
            Note::here(actor, format!("Added the domain {}.", host.as_str())),
        )
        .await?;
        return find(pith, actor, &host).await;
    }
    Throttle::new(format!("claims {}", actor.account_id), 20, Duration::from_hours(24)).spend(pith).await?;
    let txn = pith.store.begin().await?;
    require_free(pith, &txn, host.as_str()).await?;
    let row = claim::ActiveModel {
        id: NotSet,
        workspace_id: Set(actor.workspace_id),
        host: Set(host.as_str().into()),
        proof: Set(secret::generate()),
        created_at: Set(pith.now()),
    };
    claim::Entity::insert(row)
        .on_conflict(OnConflict::new().do_nothing().to_owned())
        .exec_without_returning(&txn)
        .await?;
    Note::here(actor, format!("Claimed the domain {}.", host.as_str())).commit(pith, txn).await?;
    find(pith, actor, &host).await
}

/// Looks for the record now.
pub async fn verify(pith: &Pith, actor: &Actor, host: &str) -> Result<Domain> {
    actor.require(ManageDomains)?;
    let host = parse(host).map_err(|_| Error::NotFound)?;
    if let Some(record) = find(pith, actor, &host).await?.record {
        Throttle::new(format!("proofs {}", actor.account_id), 60, Duration::from_hours(1))
            .spend(pith)
            .await?;
        proof::look_for(pith, &record).await?;
        grant(
            pith,
            actor.workspace_id,
            host.as_str(),
            Note::here(actor, format!("Proved the domain {}.", host.as_str())),
        )
        .await?;
    }
    find(pith, actor, &host).await
}

/// A domain that was removed comes back under its old id, so its old addresses still lead where they did.
pub(super) async fn grant(pith: &Pith, workspace_id: i64, host: &str, note: Note) -> Result<()> {
    let txn = pith.store.begin().await?;
    instance::lock(&txn).await?;
    require_free(pith, &txn, host).await?;
    let row = held::ActiveModel {
        host: Set(Some(host.into())),
        workspace_id: Set(Some(workspace_id)),
        ..Default::default()
    };
    let take_over = OnConflict::column(Column::Host).update_column(Column::WorkspaceId).to_owned();
    Entity::insert(row).on_conflict(take_over).exec_without_returning(&txn).await?;
    claim::Entity::delete_many().filter(claim::Column::Host.eq(host)).exec(&txn).await?;
    Ok(note.commit_rules(pith, txn).await?)
}

async fn require_free(pith: &Pith, db: &impl ConnectionTrait, host: &str) -> Result<()> {
    if pith.domains.load().is_main(pith, host) {
        return Err(Error::invalid("host", "That domain already serves this site’s main links."));
    }
    let holder = Entity::find()
        .filter(Column::Host.eq(host))
        .filter(Column::WorkspaceId.is_not_null())
        .one(db)
        .await?;
    holder.map_or(Ok(()), |_| {
        Err(Error::invalid("host", "Another workspace has that domain. Ask an admin to release it."))
    })
}

/// Refused while it has links, which would lose their certificate.
pub async fn remove(pith: &Pith, actor: &Actor, host: &str) -> Result<()> {
    actor.require(ManageDomains)?;
    let host = parse(host).map_err(|_| Error::NotFound)?;
    let (note, txn) =
        (Note::here(actor, format!("Removed the domain {}.", host.as_str())), pith.store.begin().await?);
    let claims = claim::Entity::delete_many().filter(claim::Column::WorkspaceId.eq(actor.workspace_id));
    if claims.filter(claim::Column::Host.eq(host.as_str())).exec(&txn).await?.rows_affected == 1 {
        return Ok(note.commit(pith, txn).await?);
    }
    let id = own(&txn, actor, host.as_str()).await?.id;
    let links = url::Entity::find().select_only().column(url::Column::Id);
    let links = links.filter(url::Column::DomainId.eq(id)).filter(url::Column::DeletedAt.is_null());
    if links.into_tuple::<i64>().one(pith.store.read()).await?.is_some() {
        return Err(Error::refused(
            "That domain still has links, here or in a workspace that they were moved to. Delete them first.",
        ));
    }
    release(&txn, Column::Id.eq(id)).await?;
    Ok(note.commit_rules(pith, txn).await?)
}

/// Gives a domain to another workspace that the actor owns. Its links stay where they are.
pub async fn hand_over(pith: &Pith, actor: &Actor, host: &str, to: i64) -> Result<()> {
    actor.require(ManageWorkspace)?;
    let txn = pith.store.begin().await?;
    let row = own(&txn, actor, parse(host).map_err(|_| Error::NotFound)?.as_str()).await?;
    if workspaces::role_of(&txn, to, actor.account_id).await? != Some(Role::Owner) {
        return Err(Error::invalid("to", "Choose a workspace that you own."));
    }
    Entity::update_many()
        .col_expr(Column::WorkspaceId, Expr::val(to))
        .filter(Column::Id.eq(row.id))
        .exec(&txn)
        .await?;
    let host = row.host.unwrap_or_default();
    Note::by(actor, format!("Moved the domain {host} in from another workspace."))
        .within(to)
        .record(pith, &txn)
        .await?;
    Ok(Note::here(actor, format!("Moved the domain {host} to another workspace."))
        .commit_rules(pith, txn)
        .await?)
}

pub(super) async fn own(db: &impl ConnectionTrait, actor: &Actor, host: &str) -> Result<held::Model> {
    Entity::find()
        .filter(Column::Host.eq(host))
        .filter(Column::WorkspaceId.eq(actor.workspace_id))
        .one(db)
        .await?
        .ok_or(Error::NotFound)
}

pub(super) async fn release(txn: &DatabaseTransaction, which: Expr) -> Result<(), DbErr> {
    let cleared = [Column::WorkspaceId, Column::RootUrl, Column::NotFoundUrl];
    let update = cleared
        .into_iter()
        .fold(Entity::update_many(), |update, column| update.col_expr(column, Expr::null()));
    update.filter(which).exec(txn).await.map(drop)
}

/// Drops the claims of a workspace that is stopped, and frees a deleted one's domains. Says whether any
/// domain's landings may be touched: its own, or those of its owner's teams.
pub(crate) async fn follow_standing(
    txn: &DatabaseTransaction,
    workspace_id: i64,
    standing: Standing,
) -> Result<bool, DbErr> {
    let teams = "workspace_id IN (SELECT member.workspace_id FROM member JOIN account ON account.id = account_id WHERE account.workspace_id";
    let theirs = Column::WorkspaceId.eq(workspace_id);
    let touched = theirs.clone().or(Expr::cust(format!("{teams} = {workspace_id})")));
    let has_any = Entity::find().filter(touched).one(txn).await?.is_some();
    if standing != Standing::Good {
        claim::Entity::delete_many().filter(claim::Column::WorkspaceId.eq(workspace_id)).exec(txn).await?;
    }
    if standing == Standing::Deleted {
        // One that has links which were moved to another workspace keeps its certificate, until an admin releases it.
        let has_moved = "EXISTS (SELECT 1 FROM address WHERE domain_id = domain.id AND address.workspace_id <> domain.workspace_id)";
        release(txn, theirs.and(Expr::cust(has_moved).not())).await?;
    }
    Ok(has_any)
}
