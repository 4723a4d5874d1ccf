//! Someone who has signed in: who they are, in which workspace, and what their next page tells them.

use std::ops::Deref;
use std::time::Duration;

use axum::extract::FromRequestParts;
use axum::http::Method;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Redirect, Response};
use serde::{Deserialize, Serialize};
use service::accounts::{AccountError, sessions};
use service::workspaces::Membership;
use service::{Actor, Error, Hold, Result, Time};

use super::failure::{Failure, Reply};
use super::session_store::{NOTICE, SEEN, WORKSPACE, unavailable};
use super::{Guest, Site};

/// How exact a session's "last seen" is. Saving it also extends the session.
const SEEN_PRECISION: Duration = Duration::from_mins(10);

pub struct Member {
    pub actor: Actor,
    pub workspaces: Vec<Membership>,
    guest: Guest,
}

/// What the next page says was done.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Notice {
    pub text: String,
    /// Offers to restore the links that were put in the trash at this moment.
    pub undo_trash: Option<Time>,
}

impl<T: Into<String>> From<T> for Notice {
    fn from(text: T) -> Self {
        Self { text: text.into(), undo_trash: None }
    }
}

impl FromRequestParts<Site> for Member {
    type Rejection = Response;

    async fn from_request_parts(head: &mut Parts, site: &Site) -> Result<Self, Response> {
        let guest = Guest::from_request_parts(head, site).await.map_err(IntoResponse::into_response)?;
        let wanted = if head.method == Method::POST { guest.form_page() } else { &guest.here };
        let and_back = match wanted {
            "/" | "/app" => String::new(),
            next => format!("?{}", guest.query.encode(&[], &[("next", next)])),
        };
        let to = |page: String| Redirect::to(&page).into_response();
        let member = guest.identify().await.map_err(|error| match error {
            Error::Unauthorized => to(format!("/app/sign-in{and_back}")),
            Error::Account(AccountError::CodeNeeded) => to(format!("/app/sign-in/code{and_back}")),
            error => Failure(error).into_response(),
        })?;
        // `service` would refuse them anyway. This shows them what to do about it.
        let is_about_account =
            ["/app/account", "/app/verify"].iter().any(|page| head.uri.path().starts_with(page));
        match member.actor.hold().filter(|_| !is_about_account) {
            Some(Hold::SecondFactor) => Err(to("/app/account/security".into())),
            Some(Hold::Verification | Hold::Approval) => Err(to("/app/account".into())),
            None => Ok(member),
        }
    }
}

impl Guest {
    /// A form names the workspace that it was shown in, since another tab may have switched since. A query can
    /// name one too. Either becomes the session's.
    pub async fn identify(self) -> Result<Member> {
        let [sent, asked] =
            [&self.form, &self.query].map(|fields| fields.text("workspace").parse::<i64>().ok());
        let (proof, usual) = (self.proof().await?, self.session.get(WORKSPACE).await.map_err(unavailable)?);
        let (actor, workspaces) =
            sessions::authenticate(&self.pith, &proof, sent.or(asked).or(usual)).await?;
        if sent.is_some_and(|id| id != actor.workspace_id()) {
            return Err(Error::Forbidden("You are no longer in that workspace, so nothing was changed."));
        }
        if sent.or(asked).is_some_and(|id| id == actor.workspace_id() && Some(id) != usual)
            && workspaces.len() > 1
        {
            self.session.insert(WORKSPACE, actor.workspace_id()).await.map_err(unavailable)?;
        }
        let seen: Time = self.session.get(SEEN).await.map_err(unavailable)?.unwrap_or_default();
        if self.pith.now().since(seen) > SEEN_PRECISION {
            self.session.insert(SEEN, self.pith.now()).await.map_err(unavailable)?;
        }
        Ok(Member { actor, workspaces, guest: self })
    }

    /// Whoever is signed in, on a page that is for others too.
    pub async fn member(&self) -> Result<Option<Member>> {
        match self.clone().identify().await {
            Err(error) if error.code() == service::Code::Unauthorized => Ok(None),
            member => member.map(Some),
        }
    }
}

impl Member {
    /// With none, they are in their own workspace.
    pub fn team_name(&self) -> Option<String> {
        self.workspaces.iter().find(|it| it.id == self.actor.workspace_id())?.name.clone()
    }

    pub fn session_id(&self) -> String {
        self.session.id().map(|id| id.to_string()).unwrap_or_default()
    }

    /// Goes back to the form's page, which says what was done.
    pub async fn done(&self, notice: impl Into<Notice>) -> Reply {
        self.done_at(self.form_page(), notice).await
    }

    pub async fn done_at(&self, page: &str, notice: impl Into<Notice>) -> Reply {
        self.session.insert(NOTICE, notice.into()).await.map_err(unavailable)?;
        self.go(page)
    }

    pub(super) async fn take_notice(&self) -> Result<Option<Notice>> {
        // Removing a key marks the session as changed even if it wasn't there.
        if self.session.get_value(NOTICE).await.map_err(unavailable)?.is_none() {
            return Ok(None);
        }
        self.session.remove(NOTICE).await.map_err(unavailable)
    }
}

impl Deref for Member {
    type Target = Guest;

    fn deref(&self) -> &Guest {
        &self.guest
    }
}
