//! A workspace's members: listing them, changing their roles and removing them. A team always keeps an owner.

use sea_orm::sea_query::Expr;
use sea_orm::{
    ColumnTrait, ConnectionTrait, DatabaseTransaction, DbErr, EntityTrait, JoinType, QueryFilter, QueryOrder,
    QuerySelect,
};

use crate::access::Note;
use crate::access::Permission::{ManageAccount, ManageWorkspace, ReadMembers};
use crate::identity::accounts::revocation;
use crate::identity::entity::account;
use crate::identity::entity::member::{Column, Entity};
use crate::identity::workspaces::{self, insert_member, of_account, role_of, team_name};
use crate::identity::{Identity, Status, joining};
use crate::storage::Store;
use crate::{AccountId, Actor, Error, Result, Role, Time, WorkspaceId};

#[derive(Clone, Debug)]
pub struct Member {
    pub id: AccountId,
    pub email: String,
    pub role: Role,
    pub since: Time,
    is_active: bool,
}

/// In order of email address.
pub async fn members(store: &Store, actor: &Actor) -> Result<Vec<Member>> {
    actor.require(ReadMembers)?;
    Ok(all_in(store.read(), actor.workspace_id).await?)
}

pub(crate) async fn owner_emails(store: &Store, workspace_id: WorkspaceId) -> Result<Vec<String>, DbErr> {
    let members = all_in(store.read(), workspace_id).await?.into_iter();
    Ok(members.filter(Member::can_act_as_owner).map(|member| member.email).collect())
}

pub(crate) async fn has_owner(store: &Store, workspace_id: WorkspaceId, email: &str) -> Result<bool, DbErr> {
    Ok(all_in(store.read(), workspace_id)
        .await?
        .iter()
        .any(|member| member.email == email && member.role == Role::Owner))
}

impl Member {
    fn can_act_as_owner(&self) -> bool {
        self.role == Role::Owner && self.is_active
    }
}

async fn all_in(db: &impl ConnectionTrait, workspace_id: WorkspaceId) -> Result<Vec<Member>, DbErr> {
    let to = Entity::belongs_to(account::Entity).from(Column::AccountId).to(account::Column::Id).into();
    let select = Entity::find().filter(Column::WorkspaceId.eq(workspace_id));
    let select = select.join(JoinType::InnerJoin, to).select_only();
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

/// `shown` is the role that the owner saw them have.
pub async fn set_role(
    identity: &Identity,
    actor: &Actor,
    account_id: AccountId,
    role: Role,
    shown: Option<Role>,
) -> Result<()> {
    let txn = require_owner(&identity.store, actor).await?;
    let now = role_of(&txn, actor.workspace_id, account_id).await?.ok_or(Error::NotFound)?;
    if now == role || shown == Some(role) {
        return Ok(());
    }
    if shown.is_some_and(|shown| shown != now) {
        return Err(Error::Refused(format!(
            "Their role has been set to {} meanwhile, so it was left.",
            now.name()
        )));
    }
    let email = check_can_become(&txn, actor.workspace_id, account_id, Some(role)).await?;
    revocation::follow_role(identity, &txn, actor.workspace_id, account_id, Some(role)).await?;
    let update = Entity::update_many().col_expr(Column::Role, Expr::val(role));
    update
        .filter(Column::WorkspaceId.eq(actor.workspace_id))
        .filter(Column::AccountId.eq(account_id))
        .exec(&txn)
        .await?;
    Ok(Note::here(actor, format!("Set the role of {email} to {}.", role.name()))
        .commit(&identity.store, txn)
        .await?)
}

/// The links that they made stay.
pub async fn remove_member(identity: &Identity, actor: &Actor, account_id: AccountId) -> Result<()> {
    let txn = require_owner(&identity.store, actor).await?;
    let email = remove(identity, &txn, actor.workspace_id, account_id).await?;
    joining::keep_out(&txn, actor.workspace_id, &email).await?;
    Ok(Note::here(actor, format!("Removed {email} from the workspace.")).commit(&identity.store, txn).await?)
}

pub async fn leave(identity: &Identity, actor: &Actor) -> Result<()> {
    actor.require(ManageAccount)?;
    let txn = identity.store.begin().await?;
    workspaces::lock(&txn, [actor.workspace_id]).await?;
    remove(identity, &txn, actor.workspace_id, actor.account_id).await?;
    Ok(Note::here(actor, "Left the workspace.").commit(&identity.store, txn).await?)
}

/// For an account that is being deleted. A team that would have no owner gets `successor` for one, or with
/// none keeps the account from being deleted.
pub(crate) async fn leave_all(
    identity: &Identity,
    txn: &DatabaseTransaction,
    account: &account::Model,
    successor: Option<AccountId>,
) -> Result<()> {
    let all = of_account(txn, account.id).await?;
    workspaces::lock(txn, all.iter().map(|it| it.id)).await?;
    revocation::follow_role(identity, txn, account.workspace_id, account.id, None).await?;
    for team in all.iter().filter(|it| it.name.is_some()) {
        let others_can_own =
            all_in(txn, team.id).await?.iter().any(|it| it.id != account.id && it.can_act_as_owner());
        if let Some(successor) = successor.filter(|_| !others_can_own) {
            Entity::delete_by_id((team.id, successor)).exec(txn).await?;
            insert_member(&identity.store, txn, team.id, successor, Role::Owner).await?;
            Note::by_account(successor, "Became an owner, since no other was left.")
                .within(team.id)
                .record(&identity.store, txn)
                .await?;
        }
        let email = remove(identity, txn, team.id, account.id).await?;
        let text = format!("The account {email} was deleted, and so left.");
        Note::by_pith(text).within(team.id).record(&identity.store, txn).await?;
    }
    Ok(())
}

/// Makes an admin an owner of each of someone's teams that has no owner who can act.
pub(crate) async fn adopt(
    store: &Store,
    txn: &DatabaseTransaction,
    admin: &Actor,
    account_id: AccountId,
) -> Result<()> {
    let teams = of_account(txn, account_id).await?;
    let mut has_any = false;
    workspaces::lock(txn, teams.iter().map(|it| it.id)).await?;
    for team in teams.iter().filter(|it| it.name.is_some()) {
        if !all_in(txn, team.id).await?.iter().any(Member::can_act_as_owner) {
            Entity::delete_by_id((team.id, admin.account_id)).exec(txn).await?;
            insert_member(store, txn, team.id, admin.account_id, Role::Owner).await?;
            Note::by(admin, "Took over as owner, since no other could act.")
                .within(team.id)
                .record(store, txn)
                .await?;
            has_any = true;
        }
    }
    has_any.then_some(()).ok_or_else(|| Error::refused("None of their teams lacks an owner."))
}

async fn remove(
    identity: &Identity,
    txn: &DatabaseTransaction,
    workspace_id: WorkspaceId,
    account_id: AccountId,
) -> Result<String> {
    let email = check_can_become(txn, workspace_id, account_id, None).await?;
    revocation::follow_role(identity, txn, workspace_id, account_id, None).await?;
    Entity::delete_by_id((workspace_id, account_id)).exec(txn).await?;
    Ok(email)
}

/// Checks that a member can take another role, or none, and returns their address.
async fn check_can_become(
    txn: &DatabaseTransaction,
    workspace_id: WorkspaceId,
    account_id: AccountId,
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
pub(crate) async fn require_owner(store: &Store, actor: &Actor) -> Result<DatabaseTransaction> {
    actor.require(ManageWorkspace)?;
    let txn = store.begin().await?;
    workspaces::lock(&txn, [actor.workspace_id]).await?;
    let role = role_of(&txn, actor.workspace_id, actor.account_id).await?.ok_or(Error::NotFound)?;
    Actor { role, ..actor.clone() }.require(ManageWorkspace).map(|()| txn)
}
