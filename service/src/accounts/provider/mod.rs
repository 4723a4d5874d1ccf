//! Signing in through an OpenID Connect provider, and which account that leads to.

mod protocol;

use std::net::IpAddr;

use sea_orm::sea_query::OnConflict;
use sea_orm::{
    ColumnTrait, Condition, DatabaseTransaction, DbErr, EntityTrait, IntoActiveModel, QueryFilter,
};
use serde::{Deserialize, Serialize};

pub use protocol::Provider;
use protocol::{Challenge, Person};

use super::entity::token::Purpose;
use super::entity::{account, identity};
use super::join::{Admission, Newcomer, check_email_domain};
use super::{Email, EmailState, Proof, Throttle, profile, tokens};
use crate::audit::Note;
use crate::{Actor, Error, Pith, Result};

/// What waits here while someone is at the provider.
#[derive(Serialize, Deserialize)]
struct Errand {
    challenge: Challenge,
    next: String,
}

pub struct Departure {
    pub url: String,
    /// For a cookie, which shows that the browser that comes back is the one that left.
    pub state: String,
}

pub struct Arrival {
    /// With none, someone who was signed in has connected their account.
    pub proof: Option<Proof>,
    /// The workspace that they were invited to.
    pub workspace_id: Option<i64>,
    pub next: String,
}

/// What the provider sent the browser back with, and what that browser holds.
pub struct Callback<'a> {
    pub code: &'a str,
    pub state: &'a str,
    /// The provider's `error` and `error_description`.
    pub error: [&'a str; 2],
    pub own_state: &'a str,
    pub invitation: &'a str,
    pub actor: Option<&'a Actor>,
    pub from: IpAddr,
}

/// What buttons call it, if there is one.
pub fn name(pith: &Pith) -> Option<String> {
    Some(pith.provider.as_ref()?.name.clone())
}

fn provider(pith: &Pith) -> Result<&Provider> {
    pith.provider.as_ref().ok_or(Error::NotFound)
}

/// Apart from that on passwords, since any site can have a browser ask for this.
fn throttle(from: IpAddr) -> Throttle {
    Throttle::new(format!("provider {}", domain::network_of(from)), 300, std::time::Duration::from_mins(15))
}

pub async fn begin(pith: &Pith, next: &str, from: IpAddr) -> Result<Departure> {
    provider(pith)?;
    throttle(from).spend(pith).await?;
    depart(pith, None, next).await
}

pub async fn begin_connecting(pith: &Pith, actor: &Actor, password: &str, next: &str) -> Result<Departure> {
    depart(pith, Some(profile::confirm(pith, actor, password).await?.id), next).await
}

async fn depart(pith: &Pith, account_id: Option<i64>, next: &str) -> Result<Departure> {
    let client = provider(pith)?.discover(pith).await?;
    let errand = Errand { challenge: Challenge::new(), next: next.chars().take(2_000).collect() };
    let detail = Some(serde_json::json!(errand).to_string());
    let draft = tokens::Draft { detail, ..tokens::Draft::new(Purpose::Provider, account_id) };
    let state = draft.issue(pith, pith.store.write()).await?.secret;
    Ok(Departure { url: client.sign_in_url(&state, &errand.challenge), state })
}

pub async fn finish(pith: &Pith, callback: Callback<'_>) -> Result<Arrival> {
    let provider = provider(pith)?;
    let stale =
        || Error::Forbidden("That sign-in took too long, or began in another browser. Start it again.");
    let token = tokens::find(pith, Purpose::Provider, callback.state).await?;
    let token = token.filter(|_| callback.state == callback.own_state).ok_or_else(stale)?;
    tokens::spend(pith.store.write(), &token).await?.then_some(()).ok_or_else(stale)?;
    let Errand { challenge, next } =
        serde_json::from_str(token.detail.as_deref().unwrap_or_default()).map_err(|_| stale())?;
    if callback.code.is_empty() {
        let given = Vec::from_iter(callback.error.into_iter().filter(|text| !text.is_empty())).join(", ");
        let cause = if given.is_empty() { "it gave no reason" } else { given.trim_end_matches('.') };
        return Err(provider.refusal(&format!("{cause:.300}")));
    }
    let person = provider.discover(pith).await?.redeem(callback.code, challenge).await?;

    if let Some(id) = token.account_id {
        callback.actor.filter(|actor| actor.account_id == id).ok_or_else(stale)?;
        link(pith, pith.store.begin().await?, &person, id).await?;
        return Ok(Arrival { proof: None, workspace_id: None, next });
    }
    let (account, workspace_id) = account_of(pith, &person, &callback).await?;
    throttle(callback.from).refund(pith.store.write()).await?;
    Ok(Arrival { proof: Some(Proof::unless_shut_out(pith, &account)?), workspace_id, next })
}

/// An address leads to an account only if both sides have verified it. Otherwise whoever typed it first, here
/// or there, would share the account of its real owner.
async fn account_of(
    pith: &Pith,
    person: &Person,
    callback: &Callback<'_>,
) -> Result<(account::Model, Option<i64>)> {
    let db = pith.store.read();
    let provider = provider(pith)?;
    let known = identity::Entity::find_by_id((person.issuer.clone(), person.subject.clone()));
    if let Some(known) = known.one(db).await? {
        let account = account::Entity::find_by_id(known.account_id).one(db).await?;
        return Ok((account.ok_or(Error::Unauthorized)?, None));
    }
    let connect_instead = "Sign in with your password, and connect it on your account’s Security page.";
    let given = person
        .email
        .clone()?
        .and_then(|(email, is_verified)| Some((Email::parse(&email).ok()?, is_verified)));
    let unverified =
        || Error::refused(format!("{} hasn’t verified your email address. {connect_instead}", provider.name));
    let (email, is_verified) =
        given.filter(|(_, is_verified)| *is_verified != Some(false)).ok_or_else(unverified)?;
    // Where the provider doesn't say, the address is worth as much as one typed at sign-up.
    let newcomer = Newcomer { email: &email, password_hash: None, is_email_verified: is_verified.is_some() };
    let Some(account) = email.find(db).await? else { return sign_up(pith, person, newcomer, callback).await };
    is_verified.ok_or_else(unverified)?;
    if account.email_state != EmailState::Verified {
        return Err(Error::refused(format!(
            "An account here has your email address, but hasn’t confirmed it. {connect_instead}"
        )));
    }
    link(pith, pith.store.begin().await?, person, account.id).await?;
    Ok((account, None))
}

/// The new account, and the workspace that they were invited to.
async fn sign_up(
    pith: &Pith,
    person: &Person,
    newcomer: Newcomer<'_>,
    callback: &Callback<'_>,
) -> Result<(account::Model, Option<i64>)> {
    let email = newcomer.email;
    let is_welcome = provider(pith)?.admits_anyone;
    let admission = Admission::find(pith, callback.invitation, is_welcome).await?;
    if is_welcome {
        check_email_domain(pith, email)?;
    } else {
        admission.check(pith, email, callback.from).await?;
    }
    let txn = pith.store.begin().await?;
    let account = admission.enter(pith, &txn, newcomer).await?;
    link(pith, txn, person, account.id).await?;
    Ok((account, admission.workspace_id()))
}

/// Makes the person's identity lead to the account, and commits.
async fn link(pith: &Pith, txn: DatabaseTransaction, person: &Person, account_id: i64) -> Result<()> {
    let name = &provider(pith)?.name;
    let row = identity::Model { issuer: person.issuer.clone(), subject: person.subject.clone(), account_id };
    let insert = identity::Entity::insert(row.into_active_model())
        .on_conflict(OnConflict::new().do_nothing().to_owned());
    if insert.exec_without_returning(&txn).await? == 0 {
        return Err(Error::refused(format!(
            "This account, or that one at {name}, is already connected to another."
        )));
    }
    Ok(Note::by_account(account_id, format!("Connected their account to {name}.")).commit(pith, txn).await?)
}

pub async fn disconnect(pith: &Pith, actor: &Actor, password: &str) -> Result<()> {
    if profile::confirm(pith, actor, password).await?.password_hash.is_none() {
        return Err(Error::refused("Set a password first, or you couldn’t sign in."));
    }
    let theirs = identities_of(provider(pith)?, actor.account_id);
    let name = &provider(pith)?.name;
    let txn = pith.store.begin().await?;
    identity::Entity::delete_many().filter(theirs).exec(&txn).await?;
    Ok(Note::by(actor, format!("Disconnected their account from {name}.")).commit(pith, txn).await?)
}

pub(super) async fn is_connected(pith: &Pith, account_id: i64) -> Result<bool, DbErr> {
    let Some(provider) = &pith.provider else { return Ok(false) };
    Ok(identity::Entity::find()
        .filter(identities_of(provider, account_id))
        .one(pith.store.read())
        .await?
        .is_some())
}

fn identities_of(provider: &Provider, account_id: i64) -> Condition {
    Condition::all()
        .add(identity::Column::AccountId.eq(account_id))
        .add(identity::Column::Issuer.eq(provider.issuer()))
}
