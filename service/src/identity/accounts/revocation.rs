//! What a person can leave behind that goes on giving access, and what becomes of it when theirs ends.
//!
//! Keys are deleted, and invitations made void. Webhooks and public addresses are paused, since a team may
//! rely on them: whoever turns one on again answers for it from then on.

use async_trait::async_trait;
use sea_orm::entity::prelude::*;
use sea_orm::sea_query::{ExprTrait, Query};
use sea_orm::{Condition, DatabaseTransaction};

use super::invitations;
use crate::identity::entity::{api_key, identity, token};
use crate::identity::{Identity, workspaces};
use crate::{AccountId, KeyId, Result, Role, Time, TokenId, WorkspaceId};

/// Why a webhook or a public address is off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
pub enum Pause {
    Left,
    Demoted,
    /// Letting them back in turns it on again.
    ShutOut,
    PasswordReset,
}

impl Pause {
    pub fn explain(self) -> &'static str {
        match self {
            Self::Left => "Whoever made it has left the workspace.",
            Self::Demoted => "Whoever made it may no longer make one.",
            Self::ShutOut => "Whoever made it has been disabled or banned.",
            Self::PasswordReset => "It wasn’t kept when its maker’s password was reset.",
        }
    }
}

/// Something of a higher layer's that is paused with its maker's access, such as a webhook.
#[async_trait]
pub(crate) trait Pausable: Send + Sync {
    /// It has the columns `workspace_id`, `account_id` and `paused_for`.
    fn table(&self) -> &'static str;

    /// That can make one.
    fn least_role(&self) -> Role;

    async fn list(&self, txn: &DatabaseTransaction, which: Condition) -> Result<Vec<Listed>, DbErr>;
}

/// One row of a [`Pausable`].
pub(crate) struct Listed {
    /// What a form names it by.
    pub handle: String,
    /// Such as `The webhook to example.com`.
    pub about: String,
    pub workspace_id: WorkspaceId,
    pub made_at: Option<Time>,
    /// Picks it in its table.
    pub row: Expr,
}

/// A row that is too old to name its maker may be the work of anyone whose role could make it.
fn made_by(kind: &dyn Pausable, account_id: AccountId) -> Condition {
    let table = kind.table();
    let roles = if kind.least_role() == Role::Owner { "'owner'" } else { "'owner', 'editor'" };
    Condition::all().add(Expr::cust(format!(
        "({table}.account_id = {account_id} OR {table}.account_id IS NULL AND {table}.workspace_id IN (
            SELECT workspace_id FROM member WHERE member.account_id = {account_id} AND role IN ({roles})))"
    )))
}

/// A pause that would lift by itself gives way to one that won't.
async fn pause(
    txn: &DatabaseTransaction,
    table: &'static str,
    which: Condition,
    why: Pause,
) -> Result<(), DbErr> {
    let mut update = Query::update();
    update.table(table).value("paused_for", why).cond_where(which.add(may_work()));
    txn.execute(&update).await.map(drop)
}

/// It is on, or will be again when its maker is let back in.
fn may_work() -> Expr {
    Expr::col("paused_for").is_null().or(Expr::col("paused_for").eq(Pause::ShutOut))
}

/// For a member who is about to have another role, or none.
pub(crate) async fn follow_role(
    identity: &Identity,
    txn: &DatabaseTransaction,
    workspace_id: WorkspaceId,
    account_id: AccountId,
    role: Option<Role>,
) -> Result<(), DbErr> {
    let here = || Expr::col("workspace_id").eq(workspace_id);
    let why = if role.is_some() { Pause::Demoted } else { Pause::Left };
    for kind in identity.pausables.iter().filter(|kind| role < Some(kind.least_role())) {
        pause(txn, kind.table(), made_by(&**kind, account_id).add(here()), why).await?;
    }
    if role < Some(Role::Owner) {
        invitations::void(txn, invitations::sent_by(account_id).add(here())).await?;
    }
    if role.is_none() {
        api_key::Entity::delete_many()
            .filter(api_key::Column::AccountId.eq(account_id))
            .filter(here())
            .exec(txn)
            .await?;
        invitations::end_for_leaver(txn, workspace_id, account_id).await?;
    }
    Ok(())
}

/// For an account that is disabled or banned. Its keys are refused for as long as that lasts.
pub(crate) async fn shut_out(
    identity: &Identity,
    txn: &DatabaseTransaction,
    account_id: AccountId,
) -> Result<(), DbErr> {
    for kind in &identity.pausables {
        pause(txn, kind.table(), made_by(&**kind, account_id), Pause::ShutOut).await?;
    }
    invitations::void(txn, invitations::sent_by(account_id)).await
}

pub(crate) async fn let_back_in(
    identity: &Identity,
    txn: &DatabaseTransaction,
    account_id: AccountId,
) -> Result<(), DbErr> {
    // A row that names no maker may have been paused for someone else.
    let theirs = Expr::col("paused_for").eq(Pause::ShutOut).and(Expr::col("account_id").eq(account_id));
    for kind in &identity.pausables {
        let mut update = Query::update();
        update.table(kind.table()).value("paused_for", Expr::null()).and_where(theirs.clone());
        txn.execute(&update).await?;
    }
    Ok(())
}

/// Something that gives access without the account's password.
#[derive(Clone, Debug)]
pub struct Grant {
    /// What a form names it by.
    pub handle: String,
    pub about: String,
    what: What,
}

#[derive(Clone, Debug)]
enum What {
    Key(KeyId),
    /// Its table, and its row there.
    Pausable(&'static str, Expr),
    Invitation(TokenId),
    Identity(String),
}

pub(crate) async fn grants_of(
    identity: &Identity,
    db: &DatabaseTransaction,
    account_id: AccountId,
) -> Result<Vec<Grant>> {
    let all = workspaces::of_account(db, account_id).await?;
    let team = |id: Option<WorkspaceId>| {
        let name = all.iter().find(|it| Some(it.id) == id).and_then(|it| it.name.as_ref());
        name.map(|name| format!(" in “{name}”")).unwrap_or_default()
    };
    let mut grants = Vec::new();
    let mut add = |handle, what, about| grants.push(Grant { handle, about, what });

    for key in api_key::Entity::find().filter(api_key::Column::AccountId.eq(account_id)).all(db).await? {
        let about = format!(
            "The key “{}”{}, made {}",
            key.name,
            team(Some(key.workspace_id)),
            key.created_at.in_words()
        );
        add(format!("key-{}", key.id), What::Key(key.id), about);
    }
    for kind in &identity.pausables {
        for listed in kind.list(db, made_by(&**kind, account_id).add(may_work())).await? {
            let made = listed.made_at.map(|at| format!(", made {}", at.in_words())).unwrap_or_default();
            let about = format!("{}{}{made}", listed.about, team(Some(listed.workspace_id)));
            add(listed.handle, What::Pausable(kind.table(), listed.row), about);
        }
    }
    let waiting =
        token::Entity::find().filter(invitations::sent_by(account_id)).filter(token::Column::Fault.is_null());
    for token in waiting.filter(token::Column::ExpiresAt.gt(identity.store.now())).all(db).await? {
        let about = format!(
            "The invitation of {}{}",
            token.email.as_deref().unwrap_or("someone"),
            team(token.workspace_id)
        );
        add(format!("invitation-{}", token.id), What::Invitation(token.id), about);
    }
    for known in identity::Entity::find().filter(identity::Column::AccountId.eq(account_id)).all(db).await? {
        add(
            format!("provider-{}", known.issuer),
            What::Identity(known.issuer.clone()),
            format!("Sign-in through {}", known.issuer),
        );
    }
    Ok(grants)
}

/// After a reset, since someone else may have had the account. Returns what it has ended.
pub(crate) async fn end_grants(
    identity: &Identity,
    txn: &DatabaseTransaction,
    account_id: AccountId,
    is_kept: impl Fn(&str) -> bool,
) -> Result<Vec<Grant>> {
    let mut grants = grants_of(identity, txn, account_id).await?;
    grants.retain(|grant| !is_kept(&grant.handle));
    let only = |which: Expr| Condition::all().add(which);
    for grant in &grants {
        match &grant.what {
            What::Key(id) => _ = api_key::Entity::delete_by_id(*id).exec(txn).await?,
            What::Pausable(table, row) => pause(txn, table, only(row.clone()), Pause::PasswordReset).await?,
            What::Invitation(id) => invitations::void(txn, only(token::Column::Id.eq(*id))).await?,
            What::Identity(issuer) => {
                let theirs =
                    identity::Entity::delete_many().filter(identity::Column::AccountId.eq(account_id));
                theirs.filter(identity::Column::Issuer.eq(issuer)).exec(txn).await?;
            }
        }
    }
    Ok(grants)
}
