//! What a person can leave behind that goes on giving access, and what becomes of it when theirs ends.
//!
//! Keys are deleted, and invitations made void. Webhooks and public addresses are paused, since a team may rely
//! on them: whoever turns one on again answers for it from then on.

use sea_orm::entity::prelude::*;
use sea_orm::sea_query::ExprTrait;
use sea_orm::{Condition, DatabaseTransaction};

use crate::accounts::entity::{api_key, identity, token};
use crate::accounts::invitations;
use crate::links::{Link, LinkId};
use crate::stats::share::entity as share;
use crate::webhooks::entity::webhook;
use crate::{Pith, Result, Role, workspaces};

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

/// Picks what an account made, in a table of things that take the role `least`. A row that is too old to name
/// its maker may be the work of anyone with that role.
fn made_by(table: &str, account_id: i64, least: Role) -> Expr {
    let roles = if least == Role::Owner { "'owner'" } else { "'owner', 'editor'" };
    Expr::cust(format!(
        "({table}.account_id = {account_id} OR {table}.account_id IS NULL AND {table}.workspace_id IN (
            SELECT workspace_id FROM member WHERE member.account_id = {account_id} AND role IN ({roles})))"
    ))
}

fn webhooks_of(account_id: i64) -> Condition {
    Condition::all().add(made_by("webhook", account_id, Role::Owner))
}

fn shares_of(account_id: i64) -> Condition {
    Condition::all().add(made_by("stats_share", account_id, Role::Editor))
}

/// It is on, or will be again when its maker is let back in.
fn may_work() -> Expr {
    Expr::col("paused_for").is_null().or(Expr::col("paused_for").eq(Pause::ShutOut))
}

/// A pause that would lift by itself gives way to one that won't.
async fn pause<E: EntityTrait>(txn: &DatabaseTransaction, which: Condition, why: Pause) -> Result<(), DbErr> {
    let update = E::update_many().col_expr("paused_for", Expr::val(why)).filter(which);
    update.filter(may_work()).exec(txn).await.map(drop)
}

/// For a member who is about to have another role, or none.
pub(crate) async fn follow_role(
    txn: &DatabaseTransaction,
    workspace_id: i64,
    account_id: i64,
    role: Option<Role>,
) -> Result<(), DbErr> {
    let here = || Expr::col("workspace_id").eq(workspace_id);
    let why = if role.is_some() { Pause::Demoted } else { Pause::Left };
    if role < Some(Role::Owner) {
        pause::<webhook::Entity>(txn, webhooks_of(account_id).add(here()), why).await?;
        invitations::void(txn, invitations::sent_by(account_id).add(here())).await?;
    }
    if role < Some(Role::Editor) {
        pause::<share::Entity>(txn, shares_of(account_id).add(here()), why).await?;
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
pub(crate) async fn shut_out(txn: &DatabaseTransaction, account_id: i64) -> Result<(), DbErr> {
    pause::<webhook::Entity>(txn, webhooks_of(account_id), Pause::ShutOut).await?;
    pause::<share::Entity>(txn, shares_of(account_id), Pause::ShutOut).await?;
    invitations::void(txn, invitations::sent_by(account_id)).await
}

pub(crate) async fn let_back_in(txn: &DatabaseTransaction, account_id: i64) -> Result<(), DbErr> {
    // A row that names no maker may have been paused for someone else.
    let theirs = || Expr::col("paused_for").eq(Pause::ShutOut).and(Expr::col("account_id").eq(account_id));
    webhook::Entity::update_many().col_expr("paused_for", Expr::null()).filter(theirs()).exec(txn).await?;
    share::Entity::update_many()
        .col_expr("paused_for", Expr::null())
        .filter(theirs())
        .exec(txn)
        .await
        .map(drop)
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
    Key(i64),
    Webhook(i64),
    Share(String),
    Invitation(i64),
    Identity(String),
}

pub(crate) async fn grants_of(pith: &Pith, db: &impl ConnectionTrait, account_id: i64) -> Result<Vec<Grant>> {
    let all = workspaces::of_account(db, account_id).await?;
    let team = |id: Option<i64>| {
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
    for hook in webhook::Entity::find().filter(webhooks_of(account_id)).filter(may_work()).all(db).await? {
        let about = format!(
            "The webhook to {}{}, made {}",
            hook.host(),
            team(Some(hook.workspace_id)),
            hook.created_at.in_words()
        );
        add(format!("webhook-{}", hook.id), What::Webhook(hook.id), about);
    }
    let shares = share::Entity::find().filter(shares_of(account_id)).filter(may_work()).all(db).await?;
    for shares in shares.chunks(1_000) {
        let links = Link::load_by_id(db, shares.iter().map(|share| LinkId(share.link_id))).await?;
        for share in shares {
            let subject = links
                .get(&LinkId(share.link_id))
                .map_or(format!("the tag “{}”", share.tag), |it| it.short_url(pith));
            let about = format!("The public statistics of {subject}{}", team(Some(share.workspace_id)));
            add(format!("share-{:.16}", share.secret_hash), What::Share(share.secret_hash.clone()), about);
        }
    }
    let waiting =
        token::Entity::find().filter(invitations::sent_by(account_id)).filter(token::Column::Fault.is_null());
    for token in waiting.filter(token::Column::ExpiresAt.gt(pith.now())).all(db).await? {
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
    pith: &Pith,
    txn: &DatabaseTransaction,
    account_id: i64,
    is_kept: impl Fn(&str) -> bool,
) -> Result<Vec<Grant>> {
    let mut grants = grants_of(pith, txn, account_id).await?;
    grants.retain(|grant| !is_kept(&grant.handle));
    let only = |which: Expr| Condition::all().add(which);
    for grant in &grants {
        match &grant.what {
            What::Key(id) => _ = api_key::Entity::delete_by_id(*id).exec(txn).await?,
            What::Webhook(id) => {
                pause::<webhook::Entity>(txn, only(webhook::Column::Id.eq(*id)), Pause::PasswordReset).await?
            }
            What::Share(hash) => {
                pause::<share::Entity>(txn, only(share::Column::SecretHash.eq(hash)), Pause::PasswordReset)
                    .await?;
            }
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
