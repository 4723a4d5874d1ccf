//! One-time links.

use std::time::Duration;

use sea_orm::ActiveValue::NotSet;
use sea_orm::IntoActiveModel;
use sea_orm::sea_query::Expr;
use sea_orm::{ActiveModelTrait, ColumnTrait, Condition, ConnectionTrait, DbErr, EntityTrait, QueryFilter};

use super::entity::account;
use super::entity::token::{ActiveModel, Column, Entity, Model, Purpose};
use super::secret;
use crate::clock::DAY;
use crate::{Pith, Time};

/// A token that is yet to be made.
pub(crate) struct Draft(pub Model);

pub(crate) struct Issued {
    pub id: i64,
    pub secret: String,
    /// The secret is in its query, which logs leave out.
    pub link: String,
}

impl Draft {
    pub fn new(purpose: Purpose, account_id: Option<i64>) -> Self {
        let (id, secret_hash, email, was_mailed, workspace_id, role, detail, created_at, expires_at) =
            Default::default();
        Self(Model {
            id,
            secret_hash,
            purpose,
            account_id,
            email,
            was_mailed,
            workspace_id,
            role,
            detail,
            created_at,
            expires_at,
        })
    }

    /// It holds only for as long as the account keeps its address.
    pub fn about(purpose: Purpose, account: &account::Model) -> Self {
        Self(Model { email: Some(account.email.clone()), ..Self::new(purpose, Some(account.id)).0 })
    }

    pub async fn issue(self, pith: &Pith, db: &impl ConnectionTrait) -> Result<Issued, DbErr> {
        let (secret, now, purpose) = (secret::generate(), pith.now(), self.0.purpose);
        let row = Model {
            secret_hash: secret::hash(&secret),
            created_at: now,
            expires_at: now.plus(terms(purpose).1),
            ..self.0
        };
        let row = ActiveModel { id: NotSet, ..row.into_active_model().reset_all() }.insert(db).await?;
        Ok(Issued { id: row.id, link: link(pith, purpose, &secret), secret })
    }
}

/// The page that takes it, and how long it lasts.
fn terms(purpose: Purpose) -> (&'static str, Duration) {
    match purpose {
        Purpose::SetUp => ("setup", DAY * 7),
        Purpose::Invitation => ("sign-up", DAY * 7),
        Purpose::Membership => ("join", DAY * 7),
        Purpose::Reset => ("reset", DAY),
        Purpose::Verification => ("verify", DAY * 7),
        Purpose::Provider => ("oidc/callback", Duration::from_mins(15)),
    }
}

fn link(pith: &Pith, purpose: Purpose, secret: &str) -> String {
    format!("{}/app/{}?token={secret}", pith.link_settings().base_url, terms(purpose).0)
}

/// Gives a token a new secret that only a letter will hold, so that none waits in the table of jobs.
pub(crate) async fn renew_for_mail(pith: &Pith, id: i64) -> Result<Option<(Model, String)>, DbErr> {
    let secret = secret::generate();
    let update = Entity::update_many().col_expr(Column::SecretHash, Expr::val(secret::hash(&secret)));
    let update = update.col_expr(Column::WasMailed, Expr::val(true)).filter(Column::Id.eq(id));
    let token = update.exec_with_returning(pith.store.write()).await?.pop();
    Ok(token.map(|token| (link(pith, token.purpose, &secret), token)).map(|(link, token)| (token, link)))
}

pub(crate) fn live(purpose: Purpose, now: Time) -> Condition {
    Condition::all().add(Column::Purpose.eq(purpose)).add(Column::ExpiresAt.gt(now))
}

pub(crate) async fn find(pith: &Pith, purpose: Purpose, token: &str) -> Result<Option<Model>, DbErr> {
    let select =
        Entity::find().filter(live(purpose, pith.now())).filter(Column::SecretHash.eq(secret::hash(token)));
    select.one(pith.store.read()).await
}

/// Uses a token up. Of two requests that race for it, one gets `true`.
pub(crate) async fn spend(txn: &impl ConnectionTrait, token: &Model) -> Result<bool, DbErr> {
    Ok(Entity::delete_by_id(token.id).exec(txn).await?.rows_affected == 1)
}

pub(crate) async fn revoke(
    txn: &impl ConnectionTrait,
    purpose: Purpose,
    account_id: i64,
) -> Result<(), DbErr> {
    let delete =
        Entity::delete_many().filter(Column::Purpose.eq(purpose)).filter(Column::AccountId.eq(account_id));
    delete.exec(txn).await.map(drop)
}
