//! What admins decide about domains.

use domain::BaseUrl;
use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, DbErr, EntityTrait, PaginatorTrait, QueryFilter};
use serde::{Deserialize, Serialize};

use super::entity::claim;
use super::entity::domain::{Column, Entity};
use super::id::DomainId;
use super::landings::Landings;
use super::manage::{self, Domain};
use super::{Domains, claims};
use crate::access::Note;
use crate::access::Permission::Administer;
use crate::identity::workspaces;
use crate::storage::Store;
use crate::storage::settings::{self, Setting};
use crate::{Actor, ClaimId, Error, Page, Result, TableQuery};

/// The hosts that the base URL has had. Links were printed with them, so no workspace may take one.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct FormerHosts(pub Vec<String>);

impl Setting for FormerHosts {
    const NAME: &str = "former_hosts";
    const STAND_IN: Option<fn() -> Self> = Some(Self::default);
}

pub struct Overview {
    pub main: Landings,
    pub former_hosts: Vec<String>,
    /// The newest that match.
    pub claims: Vec<Listed<ClaimId>>,
    pub held: Page<Listed<DomainId>>,
}

#[derive(Clone, Debug)]
pub struct Listed<Id> {
    pub id: Id,
    pub host: String,
    pub workspace: String,
    pub landings: Landings,
}

impl<Id> Listed<Id> {
    fn new(id: Id, workspace: String, Domain { host, landings, .. }: Domain) -> Self {
        Self { id, host, workspace, landings }
    }
}

pub async fn overview(domains: &Domains, actor: &Actor, query: &TableQuery) -> Result<Overview> {
    actor.require(Administer)?;
    let db = domains.store.read();
    let main = Entity::find_by_id(DomainId::MAIN)
        .one(db)
        .await?
        .map(|row| Domain::from(row).landings)
        .unwrap_or_default();
    let claims = TableQuery { cursor: None, ..query.clone() }
        .run(db, waiting(), (claim::Column::Id, claim::Column::Host), |row| row.id)
        .await?
        .items;
    let held = query
        .run(
            db,
            Entity::find().filter(Column::WorkspaceId.is_not_null()),
            (Column::Id, Column::Host),
            |row| row.id,
        )
        .await?;
    let ids =
        claims.iter().map(|it| it.workspace_id).chain(held.items.iter().filter_map(|it| it.workspace_id));
    let names = workspaces::names(&domains.store, ids.collect::<Vec<_>>()).await?;
    let name = |id| names.get(&id).cloned().unwrap_or_default();
    Ok(Overview {
        main,
        former_hosts: domains.directory.load().former_hosts.clone(),
        claims: claims.into_iter().map(|it| Listed::new(it.id, name(it.workspace_id), it.into())).collect(),
        held: held.map(|it| Listed::new(it.id, name(it.workspace_id.unwrap_or_default()), it.into())),
    })
}

pub(crate) async fn count_claims(store: &Store) -> Result<u64, DbErr> {
    waiting().count(store.read()).await
}

fn waiting() -> sea_orm::Select<claim::Entity> {
    claim::Entity::find().filter(claim::Column::IsRefused.eq(false))
}

pub async fn decide(domains: &Domains, actor: &Actor, claim_id: ClaimId, is_approved: bool) -> Result<()> {
    actor.require(Administer)?;
    let claim =
        claim::Entity::find_by_id(claim_id).one(domains.store.read()).await?.ok_or(Error::NotFound)?;
    let text = format!("{} the domain {}.", if is_approved { "Approved" } else { "Refused" }, claim.host);
    let note = Note::by(actor, text).within(claim.workspace_id);
    if is_approved {
        return claims::grant(domains, claim.workspace_id, &claim.host, note).await;
    }
    let txn = domains.store.begin().await?;
    // It stays, so that its workspace sees what became of it. A DNS record can still prove it.
    let refuse = claim::Entity::update_many().col_expr(claim::Column::IsRefused, Expr::val(true));
    refuse.filter(claim::Column::Id.eq(claim_id)).exec(&txn).await?;
    Ok(note.commit(&domains.store, txn).await?)
}

/// Takes a domain from its workspace. Its links go on working for as long as it leads here.
pub async fn release(domains: &Domains, actor: &Actor, id: DomainId) -> Result<()> {
    actor.require(Administer)?;
    let txn = domains.store.begin().await?;
    let row = Entity::find_by_id(id).one(&txn).await?;
    let (host, workspace_id) = row.and_then(|row| row.host.zip(row.workspace_id)).ok_or(Error::NotFound)?;
    manage::release(&txn, Column::Id.eq(id)).await?;
    let note = Note::by(actor, format!("Released the domain {host}.")).within(workspace_id);
    Ok(domains.commit(note, txn).await?)
}

/// For a former base URL whose host is another site now.
pub async fn forget(domains: &Domains, actor: &Actor, host: &str) -> Result<()> {
    actor.require(Administer)?;
    let txn = domains.store.begin().await?;
    settings::lock(&txn).await?;
    let FormerHosts(mut hosts) = settings::get(&txn).await?.unwrap_or_default();
    let host = hosts.remove(hosts.iter().position(|former| former == host).ok_or(Error::NotFound)?);
    settings::set(&txn, &FormerHosts(hosts)).await?;
    let note = Note::by(actor, format!("Forgot the former main domain {host}."));
    Ok(domains.commit(note, txn).await?)
}

/// Notes the host that the base URL is about to give up.
pub(crate) async fn remember_main(store: &Store, new: &BaseUrl) -> Result<(), DbErr> {
    let old = store.link_settings().base_url.clone();
    let FormerHosts(mut hosts) = settings::get(store.read()).await?.unwrap_or_default();
    hosts.extend(
        (!old.is_loopback() && !hosts.iter().any(|host| host == old.host())).then(|| old.host().to_owned()),
    );
    hosts.retain(|host| host != new.host());
    settings::set(store.write(), &FormerHosts(hosts)).await
}
