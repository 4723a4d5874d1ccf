//! What each letter says.

use serde::{Deserialize, Serialize};

use crate::accounts::entity::token::Purpose;
use crate::accounts::{self, Email, reset, tokens};
use crate::links::{self, Filter, Listing, Mark};
use crate::{Pith, Result, workspaces};

const MOST_LINKS_NAMED: u64 = 20;

/// Stored as JSON, so a variant or field is never renamed.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "letter", rename_all = "snake_case")]
pub(crate) enum Letter {
    /// An invitation, or a request to confirm an address.
    Token {
        id: i64,
    },
    /// The account is looked for only now, so that the time that asking takes tells nothing.
    Reset {
        email: String,
    },
    Approved {
        email: String,
    },
    Broken {
        workspace: i64,
    },
    /// To the address that an account is about to give up.
    EmailChanging {
        from: String,
        to: String,
    },
}

pub(super) struct Written {
    pub to: Vec<String>,
    pub subject: String,
    pub text: String,
}

impl Letter {
    /// There may be nothing left to say.
    pub(super) async fn write(self, pith: &Pith) -> Result<Option<Written>> {
        let base = pith.link_settings().base_url.clone();
        match self {
            Self::Token { id } => carrying(pith, id).await,
            Self::Reset { email } => match reset::token_for(pith, &Email::parse(&email)?).await? {
                Some(id) => carrying(pith, id).await,
                None => Ok(None),
            },
            Self::Approved { email } => Ok(Some(Written {
                to: vec![email],
                subject: format!("Your account on {} is approved", base.authority()),
                text: format!("You can now make links:\n\n{base}/app/\n"),
            })),
            Self::EmailChanging { from, to } => Ok(Some(Written {
                to: vec![from],
                subject: format!("Your email address on {} is being changed", base.authority()),
                text: format!(
                    "Someone who is signed in to your account has asked to change its address to {to}. That happens \
                     once the new address confirms it.\n\nIf it wasn’t you, reset your password, which also stops \
                     the change:\n\n{base}/app/forgot\n"
                ),
            })),
            Self::Broken { workspace } => broken(pith, workspace).await,
        }
    }
}

async fn carrying(pith: &Pith, token_id: i64) -> Result<Option<Written>> {
    let Some((token, link)) = tokens::renew_for_mail(pith, token_id).await? else { return Ok(None) };
    let site = pith.link_settings().base_url.authority().to_owned();
    let sender = accounts::emails_of(pith.store.read(), token.account_id)
        .await?
        .into_values()
        .next()
        .unwrap_or_default();
    let team = workspaces::names(pith, token.workspace_id).await?.into_values().next().unwrap_or_default();
    let (subject, lead, term) = match token.purpose {
        Purpose::Reset => (
            format!("Reset your password on {site}"),
            "Open this link to choose a new password.".into(),
            "a day",
        ),
        Purpose::Verification | Purpose::EmailChange => (
            format!("Confirm your email address on {site}"),
            "Open this link to confirm that this address is yours.".into(),
            "seven days",
        ),
        Purpose::Membership => (
            format!("Join a workspace on {site}"),
            format!("{sender} invites you to the workspace “{team}”."),
            "seven days",
        ),
        Purpose::Invitation => (
            format!("Make an account on {site}"),
            format!("{sender} invites you to make an account."),
            "seven days",
        ),
        Purpose::SetUp | Purpose::Provider => return Ok(None),
    };
    let text = format!(
        "{lead}\n\n{link}\n\nIt works once, for {term}. If you didn’t expect this mail, you can ignore it.\n"
    );
    Ok(token.email.map(|to| Written { to: vec![to], subject, text }))
}

async fn broken(pith: &Pith, workspace_id: i64) -> Result<Option<Written>> {
    let filter = Filter { mark: Some(Mark::Broken), ..Filter::default() };
    let listing = Listing { filter, limit: Some(MOST_LINKS_NAMED), ..Listing::default() };
    let page = links::list_in(pith, Some(workspace_id), &listing).await?;
    let base = &pith.link_settings().base_url;
    // A mail program that opened the short links would add clicks to them.
    let line = |link: &links::Link| {
        format!("/{}\n  {base}/app/links/{}?workspace={workspace_id}\n", link.address(), link.id)
    };
    let text = format!(
        "These links lead to pages that have been gone on several checks in a row.\n\n{}\nAll of them: {base}/?status=broken&workspace={workspace_id}\n",
        page.items.iter().map(line).collect::<String>()
    );
    let to = workspaces::owner_emails(pith, workspace_id).await?;
    Ok((!page.items.is_empty()).then(|| Written {
        to,
        subject: format!("Broken links on {}", base.authority()),
        text,
    }))
}
