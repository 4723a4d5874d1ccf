//! Who is in a workspace. A shared one always keeps an owner.

use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, ConnectionTrait, DatabaseTransaction, DbErr, EntityTrait, IntoActiveModel};
use sea_orm::{JoinType, PaginatorTrait, QueryFilter, QueryOrder, QuerySelect, Select};

use super::entity::member::{Column, Entity, Model};
use super::entity::workspace;
use super::{Standing, team_name};
use crate::access::Permission::{ManageAccount, ManageWorkspace};
use crate::accounts::Status;
use crate::accounts::entity::{account, api_key};
use crate::audit::Note;
use crate::{Actor, Error, Pith, Result, Role, Time};

const MOST_MEMBERS: u64 = 1_000;
const MOST_WORKSPACES: u64 = 100;

/// A workspace, as one of its members has it.
#[derive(Clone, Debug)]
pub struct Membership {
    pub id: i64,
    /// Their own has none.
    pub name: Option<String>,
    pub role: Role,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub id: i64,
    pub email: String,
    pub role: Role,
    pub since: Time,
    is_active: bool,
}

/// Their own first, and then by name.
pub(crate) async fn of_account(db: &impl ConnectionTrait, account_id: i64) -> Result<Vec<Membership>, DbErr> {
    let to = Entity::belongs_to(workspace::Entity).from(Column::WorkspaceId).to(workspace::Column::Id).into();
    let select = Entity::find().join(JoinType::InnerJoin, to).filter(Column::AccountId.eq(account_id));
    let select =
        select.select_only().column(Column::WorkspaceId).column(workspace::Column::Name).column(Column::Role);
    let mut all: Vec<_> = select
        .into_tuple()
        .all(db)
        .await?
        .into_iter()
        .map(|(id, name, role)| Membership { id, name, role })
        .collect();
    all.sort_by_cached_key(|it| (it.name.as_deref().map(domain::address::fold), it.id));
    Ok(all)
}

pub(crate) async fn role_of(
    db: &impl ConnectionTrait,
    workspace_id: i64,
    account_id: i64,
) -> Result<Option<Role>, DbErr> {
    Ok(Entity::find_by_id((workspace_id, account_id)).one(db).await?.map(|member| member.role))
}

/// In order of email address.
pub async fn members(pith: &Pith, actor: &Actor) -> Result<Vec<Member>> {
    actor.require(ManageAccount)?;
    Ok(all_in(pith.store.read(), actor.workspace_id).await?)
}

pub(crate) async fn owner_emails(pith: &Pith, workspace_id: i64) -> Result<Vec<String>, DbErr> {
    let members = all_in(pith.store.read(), workspace_id).await?.into_iter();
    Ok(members.filter(Member::can_act_as_owner).map(|member| member.email).collect())
}

impl Member {
    fn can_act_as_owner(&self) -> bool {
        self.role == Role::Owner && self.is_active
    }
}

fn rows_in(workspace_id: i64) -> Select<Entity> {
    Entity::find().filter(Column::WorkspaceId.eq(workspace_id))
}

async fn all_in(db: &impl ConnectionTrait, workspace_id: i64) -> Result<Vec<Member>, DbErr> {
    let to = Entity::belongs_to(account::Entity).from(Column::AccountId).to(account::Column::Id).into();
    let select = rows_in(workspace_id).join(JoinType::InnerJoin, to).select_only();
    let select = select.columns([Column::AccountId, Column::Role, Column::CreatedAt]);
    let select = select
        .columns([account::Column::Email, account::Column::Status])
        .order_by_asc(account::Column::Email);
    let member = |(id, role, since, email, status): (_, _, _, _, Status)| Member {
        id,
        email,
        role,
        since,
        is_active: status == Status::Active,
    };
    Ok(select.into_tuple().all(db).await?.into_iter().map(member).collect())
}

pub async fn set_role(pith: &Pith, actor: &Actor, account_id: i64, role: Role) -> Result<()> {
    let txn = require_owner(pith, actor).await?;
    let email = release(&txn, actor.workspace_id, account_id, Some(role)).await?;
    let update = Entity::update_many().col_expr(Column::Role, Expr::val(role));
    update
        .filter(Column::WorkspaceId.eq(actor.workspace_id))
        .filter(Column::AccountId.eq(account_id))
        .exec(&txn)
        .await?;
    Ok(Note::here(actor, format!("Set the role of {email} to {}.", role.name())).commit(pith, txn).await?)
}

/// The links that they made stay.
pub async fn remove_member(pith: &Pith, actor: &Actor, account_id: i64) -> Result<()> {
    let txn = require_owner(pith, actor).await?;
    let email = remove(&txn, actor.workspace_id, account_id).await?;
    Ok(Note::here(actor, format!("Removed {email} from the workspace.")).commit(pith, txn).await?)
}

pub async fn leave(pith: &Pith, actor: &Actor) -> Result<()> {
    actor.require(ManageAccount)?;
    let txn = pith.store.begin().await?;
    super::lock(&txn, [actor.workspace_id]).await?;
    remove(&txn, actor.workspace_id, actor.account_id).await?;
    Ok(Note::here(actor, "Left the workspace.").commit(pith, txn).await?)
}

/// For an account that is being deleted.
pub(crate) async fn leave_all(pith: &Pith, txn: &DatabaseTransaction, actor: &Actor) -> Result<()> {
    let all = of_account(txn, actor.account_id).await?;
    super::lock(txn, all.iter().map(|it| it.id)).await?;
    for team in all.iter().filter(|it| it.name.is_some()) {
        let email = remove(txn, team.id, actor.account_id).await?;
        Note::by(actor, format!("Deleted their account, {email}, and so left."))
            .within(team.id)
            .record(pith, txn)
            .await?;
    }
    Ok(())
}

/// Makes an admin an owner of each of someone's teams that has no owner who can act.
pub(crate) async fn adopt(
    pith: &Pith,
    txn: &DatabaseTransaction,
    admin: &Actor,
    account_id: i64,
) -> Result<()> {
    let (teams, mut has_any) = (of_account(txn, account_id).await?, false);
    super::lock(txn, teams.iter().map(|it| it.id)).await?;
    for team in teams.iter().filter(|it| it.name.is_some()) {
        if !all_in(txn, team.id).await?.iter().any(Member::can_act_as_owner) {
            Entity::delete_by_id((team.id, admin.account_id)).exec(txn).await?;
            insert_member(pith, txn, team.id, admin.account_id, Role::Owner).await?;
            Note::by(admin, "Took over as owner, since no other could act.")
                .within(team.id)
                .record(pith, txn)
                .await?;
            has_any = true;
        }
    }
    has_any.then_some(()).ok_or_else(|| Error::refused("None of their teams lacks an owner."))
}

/// Their keys go too, so that none wakes up if they are invited back.
async fn remove(txn: &DatabaseTransaction, workspace_id: i64, account_id: i64) -> Result<String> {
    let email = release(txn, workspace_id, account_id, None).await?;
    Entity::delete_by_id((workspace_id, account_id)).exec(txn).await?;
    let keys = api_key::Entity::delete_many().filter(api_key::Column::WorkspaceId.eq(workspace_id));
    keys.filter(api_key::Column::AccountId.eq(account_id)).exec(txn).await?;
    Ok(email)
}

/// Checks that a member can take another role, or none, and returns their address.
async fn release(
    txn: &DatabaseTransaction,
    workspace_id: i64,
    account_id: i64,
    role: Option<Role>,
) -> Result<String> {
    let (them, others): (Vec<_>, Vec<_>) =
        all_in(txn, workspace_id).await?.into_iter().partition(|it| it.id == account_id);
    let them = them.into_iter().next().ok_or(Error::NotFound)?;
    let name = team_name(txn, workspace_id).await?;
    if them.role == Role::Owner && role != Some(Role::Owner) && !others.iter().any(Member::can_act_as_owner) {
        let refusal = format!(
            "“{name}” would have no owner. Make someone else an owner first, or delete the workspace."
        );
        return Err(Error::refused(refusal));
    }
    Ok(them.email)
}

/// Begins a transaction in which the actor is still an owner. Two who remove each other take turns here.
pub(super) async fn require_owner(pith: &Pith, actor: &Actor) -> Result<DatabaseTransaction> {
    actor.require(ManageWorkspace)?;
    let txn = pith.store.begin().await?;
    super::lock(&txn, [actor.workspace_id]).await?;
    let role = role_of(&txn, actor.workspace_id, actor.account_id).await?.ok_or(Error::NotFound)?;
    Actor { role, ..actor.clone() }.require(ManageWorkspace).map(|()| txn)
}

pub(super) async fn require_room(txn: &DatabaseTransaction, account_id: i64) -> Result<()> {
    let has_room =
        Entity::find().filter(Column::AccountId.eq(account_id)).count(txn).await? < MOST_WORKSPACES;
    has_room
        .then_some(())
        .ok_or_else(|| Error::refused("You can be in at most 100 workspaces. Leave one first."))
}

/// Adds someone who was invited.
pub(crate) async fn admit(
    pith: &Pith,
    txn: &DatabaseTransaction,
    workspace_id: i64,
    account_id: i64,
    role: Role,
) -> Result<()> {
    if super::lock(txn, [workspace_id]).await?.get(&workspace_id) != Some(&Standing::Good) {
        return Err(Error::NotFound);
    }
    if role_of(txn, workspace_id, account_id).await?.is_some() {
        return Err(Error::refused(
            "You are already in this workspace. The invitation can still be used by someone else.",
        ));
    }
    if rows_in(workspace_id).count(txn).await? >= MOST_MEMBERS {
        return Err(Error::refused("A workspace can have at most 1,000 members."));
    }
    require_room(txn, account_id).await?;
    insert_member(pith, txn, workspace_id, account_id, role).await?;
    Ok(Note::by_account(account_id, format!("Joined as {}.", role.name()))
        .within(workspace_id)
        .record(pith, txn)
        .await?)
}

pub(crate) async fn insert_member(
    pith: &Pith,
    txn: &DatabaseTransaction,
    workspace_id: i64,
    account_id: i64,
    role: Role,
) -> Result<(), DbErr> {
    let row = Model { workspace_id, account_id, role, created_at: pith.now() };
    Entity::insert(row.into_active_model()).exec_without_returning(txn).await.map(drop)
}
