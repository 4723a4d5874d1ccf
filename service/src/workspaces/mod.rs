//! A workspace owns links and domains. Each account has one of its own, and can share others with a team.

mod entity;
mod members;
mod membership;
mod standing;
mod teams;

use std::collections::{BTreeSet, HashMap};

use sea_orm::{ColumnTrait, DbErr, EntityTrait, QueryFilter};

pub(crate) use entity::former_member;
pub(crate) use entity::workspace::Standing;
use entity::workspace::{Column, Entity};
pub use members::{Member, leave, members, remove_member, set_role};
pub(crate) use members::{adopt, has_owner, leave_all, owner_emails};
pub use membership::Membership;
pub(crate) use membership::{admit, insert_member, of_account, role_of};
pub(crate) use standing::{
    close_handed_on, commit_heir, commit_standing, heir_of, lock, settle_again_if_closed, standing,
};
pub use teams::{create, delete, rename};
pub(crate) use teams::{insert, team_name};

use crate::Pith;
use crate::accounts::entity::account;

/// What admins know each by: a team's name, or the email address of the one whose own it is.
pub(crate) async fn names(
    pith: &Pith,
    ids: impl IntoIterator<Item = i64>,
) -> Result<HashMap<i64, String>, DbErr> {
    let db = pith.store.read();
    let ids = BTreeSet::from_iter(ids);
    let owners =
        account::Entity::find().filter(account::Column::WorkspaceId.is_in(ids.clone())).all(db).await?;
    let teams = Entity::find()
        .filter(Column::Id.is_in(ids))
        .all(db)
        .await?
        .into_iter()
        .filter_map(|it| Some((it.id, it.name?)));
    Ok(owners.into_iter().map(|account| (account.workspace_id, account.email)).chain(teams).collect())
}
