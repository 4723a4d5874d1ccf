//! Two-step sign-in: codes from an authenticator app (RFC 6238), and recovery codes for when that is lost.

use std::time::Duration;

use rand::seq::IndexedRandom;
use sea_orm::sea_query::Expr;
use sea_orm::{
    ColumnTrait, DatabaseTransaction, DbErr, EntityTrait, IntoActiveModel, PaginatorTrait, QueryFilter,
};
use totp_rs::{Builder, Secret, Totp};

use super::sign_in::Proof;
use super::{reauthentication, sessions};
use crate::access::Note;
use crate::access::Permission::SecureAccount;
use crate::identity::Identity;
use crate::identity::entity::account::{self, Column, Entity};
use crate::identity::entity::recovery_code;
use crate::identity::error::AccountError;
use crate::storage::{Store, Throttle};
use crate::{AccountId, Actor, Error, Result, secret};

const RECOVERY_CODES: usize = 10;
/// A last code from further ahead than this was taken while the clock was wrong.
const STEPS_AHEAD: i64 = 10;
/// How long after the password the code may come.
const TIME_TO_ANSWER: Duration = Duration::from_mins(10);

/// What an app needs. Nothing is stored until a code shows that it has it.
pub struct Enrolment {
    pub secret: String,
    /// For a QR code.
    pub url: String,
}

/// `secret` is that of an earlier try, which their app may have already.
pub fn begin(store: &Store, actor: &Actor, secret: Option<&str>) -> Result<Enrolment> {
    actor.require(SecureAccount)?;
    let secret =
        secret.and_then(|text| parse(text).ok()).unwrap_or_else(|| rand::random::<[u8; 20]>().into());
    // A colon parts the issuer from the account in the URL.
    let [issuer, name] =
        [store.link_settings().base_url.host(), &actor.email].map(|text| text.replace(':', ""));
    let totp = Builder::new()
        .with_secret(secret)
        .with_issuer(Some(issuer))
        .with_account_name(name)
        .build_noncompliant();
    let url = totp.to_url().map_err(Error::refused)?;
    Ok(Enrolment { secret: totp.secret().to_base32(), url })
}

/// Ends every other session. Returns the proof for a new one, and the recovery codes.
pub async fn enable(
    identity: &Identity,
    actor: &Actor,
    password: &str,
    secret: &str,
    code: &str,
) -> Result<(Proof, Vec<String>)> {
    let account = reauthentication::confirm(identity, actor, password).await?;
    let step = step_of(&identity.store, &totp(parse(secret)?), code).ok_or(AccountError::WrongCode)?;
    let txn = identity.store.begin().await?;
    let update = Entity::update_many()
        .col_expr(Column::TotpSecret, Expr::val(secret))
        .col_expr(Column::TotpStep, Expr::val(step));
    let update = update.filter(Column::Id.eq(account.id)).filter(Column::TotpSecret.is_null());
    let account = update
        .exec_with_returning(&txn)
        .await?
        .pop()
        .ok_or(Error::refused("Two-step sign-in is already on."))?;
    sessions::end_all(&txn, account.id).await?;
    let codes = replace_codes(&txn, account.id).await?;
    Note::by(actor, "Turned on two-step sign-in.").commit(&identity.store, txn).await?;
    Ok((Proof::renewed(&identity.store, &account), codes))
}

pub async fn disable(identity: &Identity, actor: &Actor, password: &str, code: &str) -> Result<()> {
    let account = reauthentication::confirm(identity, actor, password).await?;
    spend_code(&identity.store, &account, code).await?;
    let txn = identity.store.begin().await?;
    remove(&txn, account.id).await?;
    Ok(Note::by(actor, "Turned off two-step sign-in.").commit(&identity.store, txn).await?)
}

pub async fn renew_codes(
    identity: &Identity,
    actor: &Actor,
    password: &str,
    code: &str,
) -> Result<Vec<String>> {
    let account = reauthentication::confirm(identity, actor, password).await?;
    spend_code(&identity.store, &account, code).await?;
    let txn = identity.store.begin().await?;
    let codes = replace_codes(&txn, account.id).await?;
    Note::by(actor, "Made new recovery codes.").commit(&identity.store, txn).await?;
    Ok(codes)
}

/// The second step of signing in.
pub async fn answer(store: &Store, proof: &Proof, code: &str) -> Result<Proof> {
    if store.now().since(proof.at) > TIME_TO_ANSWER {
        return Err(Error::Unauthorized);
    }
    let account = proof.account(store).await?;
    spend_code(store, &account, code).await.map(|()| Proof::renewed(store, &account))
}

pub(crate) async fn remove(txn: &DatabaseTransaction, account_id: AccountId) -> Result<(), DbErr> {
    let clear = Entity::update_many().col_expr(Column::TotpSecret, Expr::null());
    clear.filter(Column::Id.eq(account_id)).exec(txn).await?;
    recovery_code::Entity::delete_many().filter(codes_of(account_id)).exec(txn).await.map(drop)
}

pub(super) async fn codes_left(store: &Store, account_id: AccountId) -> Result<u64, DbErr> {
    recovery_code::Entity::find().filter(codes_of(account_id)).count(store.read()).await
}

/// Takes a code of either kind, once.
async fn spend_code(store: &Store, account: &account::Model, code: &str) -> Result<()> {
    let db = store.write();
    let secret = account.totp_secret.as_deref().ok_or(AccountError::WrongCode)?;
    // With three codes good at a time, these make 1 chance in 1,400 a day for someone who has the password.
    let throttle = Throttle::new(format!("code {}", account.id), 10, Duration::from_hours(1));
    throttle.spend(store).await?;
    let spent = match step_of(store, &totp(parse(secret)?), code) {
        Some(step) => {
            let update = Entity::update_many().col_expr(Column::TotpStep, Expr::val(step));
            let if_unused = update
                .filter(Column::Id.eq(account.id))
                .filter(Column::TotpStep.not_between(step, step + STEPS_AHEAD));
            if_unused.exec(db).await?.rows_affected
        }
        None => {
            let delete = recovery_code::Entity::delete_by_id((account.id, secret::hash(&bare(code))));
            delete.exec(db).await?.rows_affected
        }
    };
    if spent == 0 { Err(AccountError::WrongCode.into()) } else { throttle.refund(db).await }
}

/// Each has 80 bits, so a fast hash will do, and no letter that looks like another.
async fn replace_codes(txn: &DatabaseTransaction, account_id: AccountId) -> Result<Vec<String>, DbErr> {
    const LETTERS: &[u8] = b"23456789abcdefghijkmnpqrstuvwxyz";
    let group = |_| {
        (0..4).filter_map(|_| LETTERS.choose(&mut rand::rng()).map(|it| char::from(*it))).collect::<String>()
    };
    let codes: Vec<_> = (0..RECOVERY_CODES).map(|_| [(); 4].map(group).join("-")).collect();
    recovery_code::Entity::delete_many().filter(codes_of(account_id)).exec(txn).await?;
    let row = |code: &String| {
        recovery_code::Model { account_id, secret_hash: secret::hash(&bare(code)) }.into_active_model()
    };
    recovery_code::Entity::insert_many(codes.iter().map(row)).exec_without_returning(txn).await?;
    Ok(codes)
}

fn codes_of(account_id: AccountId) -> Expr {
    recovery_code::Column::AccountId.eq(account_id)
}

fn parse(text: &str) -> Result<Secret> {
    let secret = Secret::try_from_base32(text).ok().filter(|secret| secret.as_bytes().len() == 20);
    secret.ok_or(Error::refused("The form didn’t arrive whole. Reload the page, and scan the code again."))
}

/// Six digits of HMAC-SHA-1 every 30 seconds, which is all that every app can do. A step either way is
/// allowed.
fn totp(secret: Secret) -> Totp {
    Builder::new().with_secret(secret).with_skew(1).build_noncompliant()
}

fn step_of(store: &Store, totp: &Totp, code: &str) -> Option<i64> {
    totp.check(&bare(code), store.now().0.unsigned_abs() / 1_000)?.try_into().ok()
}

/// Without the spaces and dashes that codes are shown with.
fn bare(code: &str) -> String {
    code.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}
