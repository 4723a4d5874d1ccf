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

use super::email::Email;
use super::join::{Admission, Newcomer, check_email_domain};
use super::sign_in::Proof;
use super::{reauthentication, tokens};
use crate::access::Note;
use crate::identity::entity::token::Purpose;
use crate::identity::entity::{account, identity};
use crate::identity::{EmailState, Identity, joining};
use crate::storage::Throttle;
use crate::{AccountId, Actor, Error, Result, WorkspaceId};

/// What waits here while someone is at the provider.
#[derive(Serialize, Deserialize)]
struct PendingSignIn {
    challenge: Challenge,
    next: String,
}

pub struct SignInStart {
    pub url: String,
    /// For a cookie, which shows that the browser that comes back is the one that left.
    pub state: String,
}

pub struct SignInEnd {
    /// With none, someone who was signed in has connected their account.
    pub proof: Option<Proof>,
    /// The workspace that they were invited to.
    pub workspace_id: Option<WorkspaceId>,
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
pub fn name(identity: &Identity) -> Option<String> {
    Some(identity.provider.as_ref()?.name.clone())
}

fn provider(identity: &Identity) -> Result<&Provider> {
    identity.provider.as_ref().ok_or(Error::NotFound)
}

/// Apart from that on passwords, since any site can have a browser ask for this.
fn throttle(from: IpAddr) -> Throttle {
    Throttle::new(format!("provider {}", domain::network_of(from)), 300, std::time::Duration::from_mins(15))
}

pub async fn begin(identity: &Identity, next: &str, from: IpAddr) -> Result<SignInStart> {
    provider(identity)?;
    throttle(from).spend(&identity.store).await?;
    start(identity, None, next).await
}

pub async fn begin_connecting(
    identity: &Identity,
    actor: &Actor,
    password: &str,
    next: &str,
) -> Result<SignInStart> {
    start(identity, Some(reauthentication::confirm(identity, actor, password).await?.id), next).await
}

async fn start(identity: &Identity, account_id: Option<AccountId>, next: &str) -> Result<SignInStart> {
    let client = provider(identity)?.discover(&identity.store).await?;
    let pending = PendingSignIn { challenge: Challenge::new(), next: next.chars().take(2_000).collect() };
    let detail = Some(serde_json::json!(pending).to_string());
    let draft = tokens::Draft { detail, ..tokens::Draft::new(Purpose::Provider, account_id) };
    let state = draft.issue(&identity.store, identity.store.write()).await?.secret;
    Ok(SignInStart { url: client.sign_in_url(&state, &pending.challenge, wants_groups(identity)), state })
}

pub async fn finish(identity: &Identity, callback: Callback<'_>) -> Result<SignInEnd> {
    let provider = provider(identity)?;
    let stale =
        || Error::Forbidden("That sign-in took too long, or began in another browser. Start it again.");
    let token = tokens::find(&identity.store, Purpose::Provider, callback.state).await?;
    let token = token.filter(|_| callback.state == callback.own_state).ok_or_else(stale)?;
    tokens::spend(identity.store.write(), &token).await?.then_some(()).ok_or_else(stale)?;
    let PendingSignIn { challenge, next } =
        serde_json::from_str(token.detail.as_deref().unwrap_or_default()).map_err(|_| stale())?;
    if callback.code.is_empty() {
        let given = Vec::from_iter(callback.error.into_iter().filter(|text| !text.is_empty())).join(", ");
        let cause = if given.is_empty() { "it gave no reason" } else { given.trim_end_matches('.') };
        return Err(provider.refusal(&format!("{cause:.300}")));
    }
    let person = provider
        .discover(&identity.store)
        .await?
        .redeem(callback.code, challenge, wants_groups(identity))
        .await?;

    if let Some(id) = token.account_id {
        callback.actor.filter(|actor| actor.account_id == id).ok_or_else(stale)?;
        link(identity, identity.store.begin().await?, &person, id).await?;
        let account = account::Entity::find_by_id(id).one(identity.store.read()).await?.ok_or_else(stale)?;
        joining::follow_groups(identity, &account, &person.groups).await?;
        return Ok(SignInEnd { proof: None, workspace_id: None, next });
    }
    let (account, workspace_id) = account_of(identity, &person, &callback).await?;
    throttle(callback.from).refund(identity.store.write()).await?;
    let proof = Proof::unless_shut_out(&identity.store, &account)?;
    joining::follow_groups(identity, &account, &person.groups).await?;
    Ok(SignInEnd { proof: Some(proof), workspace_id, next })
}

fn wants_groups(identity: &Identity) -> bool {
    identity.policy().joining.iter().any(|rule| !rule.groups.is_empty())
}

/// An address leads to an account only if both sides have verified it. Otherwise whoever typed it first, here
/// or there, would share the account of its real owner.
async fn account_of(
    identity: &Identity,
    person: &Person,
    callback: &Callback<'_>,
) -> Result<(account::Model, Option<WorkspaceId>)> {
    let db = identity.store.read();
    let provider = provider(identity)?;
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
    let Some(account) = email.find(db).await? else {
        return sign_up(identity, person, newcomer, callback).await;
    };
    is_verified.ok_or_else(unverified)?;
    if account.email_state != EmailState::Verified {
        return Err(Error::refused(format!(
            "An account here has your email address, but hasn’t confirmed it. {connect_instead}"
        )));
    }
    link(identity, identity.store.begin().await?, person, account.id).await?;
    Ok((account, None))
}

/// The new account, and the workspace that they were invited to.
async fn sign_up(
    identity: &Identity,
    person: &Person,
    newcomer: Newcomer<'_>,
    callback: &Callback<'_>,
) -> Result<(account::Model, Option<WorkspaceId>)> {
    let email = newcomer.email;
    let is_welcome = provider(identity)?.admits_anyone;
    let admission = Admission::find(identity, callback.invitation, is_welcome).await?;
    if is_welcome && !admission.is_vouched_for() {
        check_email_domain(identity, email)?;
    } else {
        admission.check(identity, email, callback.from).await?;
    }
    let txn = identity.store.begin().await?;
    let account = admission.enter(identity, &txn, newcomer).await?;
    link(identity, txn, person, account.id).await?;
    Ok((account, admission.workspace_id()))
}

/// Makes the person's identity lead to the account, and commits.
async fn link(
    identity: &Identity,
    txn: DatabaseTransaction,
    person: &Person,
    account_id: AccountId,
) -> Result<()> {
    let name = &provider(identity)?.name;
    let row = identity::Model { issuer: person.issuer.clone(), subject: person.subject.clone(), account_id };
    let insert = identity::Entity::insert(row.into_active_model())
        .on_conflict(OnConflict::new().do_nothing().to_owned());
    if insert.exec_without_returning(&txn).await? == 0 {
        return Err(Error::refused(format!(
            "This account, or that one at {name}, is already connected to another."
        )));
    }
    Ok(Note::by_account(account_id, format!("Connected their account to {name}."))
        .commit(&identity.store, txn)
        .await?)
}

pub async fn disconnect(identity: &Identity, actor: &Actor, password: &str) -> Result<()> {
    if reauthentication::confirm(identity, actor, password).await?.password_hash.is_none() {
        return Err(Error::refused("Set a password first, or you couldn’t sign in."));
    }
    let theirs = identities_of(provider(identity)?, actor.account_id);
    let name = &provider(identity)?.name;
    let txn = identity.store.begin().await?;
    identity::Entity::delete_many().filter(theirs).exec(&txn).await?;
    Ok(Note::by(actor, format!("Disconnected their account from {name}."))
        .commit(&identity.store, txn)
        .await?)
}

pub(super) async fn is_connected(identity: &Identity, account_id: AccountId) -> Result<bool, DbErr> {
    let Some(provider) = &identity.provider else { return Ok(false) };
    Ok(identity::Entity::find()
        .filter(identities_of(provider, account_id))
        .one(identity.store.read())
        .await?
        .is_some())
}

fn identities_of(provider: &Provider, account_id: AccountId) -> Condition {
    Condition::all()
        .add(identity::Column::AccountId.eq(account_id))
        .add(identity::Column::Issuer.eq(provider.issuer()))
}
