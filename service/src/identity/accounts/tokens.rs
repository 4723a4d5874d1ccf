//! One-time links.

use std::time::Duration;

use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::sea_query::Expr;
use sea_orm::{ActiveModelTrait, ColumnTrait, Condition, ConnectionTrait, DbErr, EntityTrait, QueryFilter};

use crate::clock::DAY;
use crate::identity::entity::account;
use crate::identity::entity::token::{self, ActiveModel, Column, Entity, Model, Purpose};
use crate::storage::Store;
use crate::{AccountId, Role, Time, TokenId, WorkspaceId, secret};

/// A token that is yet to be made. Its fields are those of [`Model`].
pub(super) struct Draft {
    pub purpose: Purpose,
    pub account_id: Option<AccountId>,
    pub email: Option<String>,
    pub workspace_id: Option<WorkspaceId>,
    pub role: Option<Role>,
    pub detail: Option<String>,
}

pub(super) struct Issued {
    pub id: TokenId,
    pub secret: String,
    /// The secret is in its query, which logs leave out.
    pub link: String,
}

impl Draft {
    pub fn new(purpose: Purpose, account_id: Option<AccountId>) -> Self {
        Self { purpose, account_id, email: None, workspace_id: None, role: None, detail: None }
    }

    /// It holds only for as long as the account keeps its address.
    pub fn about(purpose: Purpose, account: &account::Model) -> Self {
        Self { email: Some(account.email.clone()), ..Self::new(purpose, Some(account.id)) }
    }

    pub async fn issue(self, store: &Store, db: &impl ConnectionTrait) -> Result<Issued, DbErr> {
        let secret = secret::generate();
        let now = store.now();
        let (_, lifetime) = terms(self.purpose);
        let row = ActiveModel {
            id: NotSet,
            secret_hash: Set(secret::hash(&secret)),
            purpose: Set(self.purpose),
            account_id: Set(self.account_id),
            email: Set(self.email),
            was_mailed: Set(false),
            fault: Set(None),
            workspace_id: Set(self.workspace_id),
            role: Set(self.role),
            detail: Set(self.detail),
            created_at: Set(now),
            expires_at: Set(now.plus(lifetime)),
        };
        Ok(Issued { id: row.insert(db).await?.id, link: link(store, self.purpose, &secret), secret })
    }
}

/// The page that takes it, and how long it lasts.
fn terms(purpose: Purpose) -> (&'static str, Duration) {
    match purpose {
        Purpose::SetUp => ("setup", DAY * 7),
        Purpose::Invitation => ("sign-up", DAY * 7),
        Purpose::Membership => ("join", DAY * 7),
        Purpose::Reset => ("reset", DAY),
        Purpose::Verification | Purpose::EmailChange => ("verify", DAY * 7),
        Purpose::Provider => ("oidc/callback", Duration::from_mins(15)),
    }
}

fn link(store: &Store, purpose: Purpose, secret: &str) -> String {
    format!("{}/app/{}?token={secret}", store.link_settings().base_url, terms(purpose).0)
}

/// Gives a token a new secret that only a letter will hold, so that none waits in the table of jobs.
pub(crate) async fn renew_for_mail(store: &Store, id: TokenId) -> Result<Option<(Model, String)>, DbErr> {
    let secret = secret::generate();
    let update = Entity::update_many().col_expr(Column::SecretHash, Expr::val(secret::hash(&secret)));
    let update = update.col_expr(Column::WasMailed, Expr::val(true)).filter(Column::Id.eq(id));
    let Some(token) = update.exec_with_returning(store.write()).await?.pop() else {
        return Ok(None);
    };
    let link = link(store, token.purpose, &secret);
    Ok(Some((token, link)))
}

/// Notes that its letter will never arrive.
pub(crate) async fn mark_undelivered(store: &Store, id: TokenId) -> Result<(), DbErr> {
    let update = Entity::update_many().col_expr(Column::Fault, Expr::val(token::Fault::Undelivered));
    update.filter(Column::Id.eq(id)).exec(store.write()).await.map(drop)
}

pub(super) fn live(purpose: Purpose, now: Time) -> Condition {
    Condition::all().add(Column::Purpose.eq(purpose)).add(Column::ExpiresAt.gt(now))
}

pub(super) async fn find(store: &Store, purpose: Purpose, token: &str) -> Result<Option<Model>, DbErr> {
    let select =
        Entity::find().filter(live(purpose, store.now())).filter(Column::SecretHash.eq(secret::hash(token)));
    select.one(store.read()).await
}

/// Uses a token up. Of two requests that race for it, one gets `true`.
pub(super) async fn spend(txn: &impl ConnectionTrait, token: &Model) -> Result<bool, DbErr> {
    Ok(Entity::delete_by_id(token.id).exec(txn).await?.rows_affected == 1)
}

/// The reset links that admins have made to pass on. None names its maker, so all go when one admin's must.
pub(super) async fn revoke_passed_on(txn: &impl ConnectionTrait) -> Result<(), DbErr> {
    let resets = Entity::delete_many().filter(Column::Purpose.eq(Purpose::Reset));
    resets.filter(Column::WasMailed.eq(false)).exec(txn).await.map(drop)
}

/// Those that would change the account itself.
pub(crate) async fn revoke_own(txn: &impl ConnectionTrait, account_id: AccountId) -> Result<(), DbErr> {
    revoke(txn, Purpose::Reset, account_id).await?;
    revoke(txn, Purpose::EmailChange, account_id).await
}

pub(super) async fn revoke(
    txn: &impl ConnectionTrait,
    purpose: Purpose,
    account_id: AccountId,
) -> Result<(), DbErr> {
    let delete =
        Entity::delete_many().filter(Column::Purpose.eq(purpose)).filter(Column::AccountId.eq(account_id));
    delete.exec(txn).await.map(drop)
}
