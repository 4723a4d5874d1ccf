//! What every handler is given: the request, and its session if it has one.

use std::net::IpAddr;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, header};
use axum::response::{IntoResponse, Redirect, Response};
use service::identity::accounts::Proof;
use service::{Error, Pith, Result};
use tower_sessions::Session;

use super::Language;
use super::cookies::{DEVICE_COOKIE, cookie};
use super::failure::{Failure, Reply};
use super::fields::Fields;
use super::forms::{CONFIRMED, Outcome, Submitted, own_page};
use super::session_store::{DEVICE, KNOWN_DEVICE, PROOF, SEEN, unavailable};
use super::site::{Assets, ClientIp, Site};

/// Anyone at all.
#[derive(Clone)]
pub struct Guest {
    pub pith: Pith,
    pub ip: IpAddr,
    pub query: Fields,
    pub form: Fields,
    /// The path and query asked for.
    pub here: String,
    pub assets: Assets,
    pub submitted: Option<Submitted>,
    /// Of its page, which is English unless that is for visitors.
    pub language: Language,
    headers: HeaderMap,
    pub(super) session: Session,
}

impl FromRequestParts<Site> for Guest {
    type Rejection = Failure;

    async fn from_request_parts(head: &mut Parts, site: &Site) -> Result<Self, Failure> {
        let (Some(session), Some(ClientIp(ip))) = (head.extensions.get().cloned(), head.extensions.get())
        else {
            unreachable!("the server and the router's layers add these to every request")
        };
        Ok(Self {
            pith: site.pith.clone(),
            ip: *ip,
            query: Fields::parse(head.uri.query().unwrap_or_default().as_bytes()),
            form: head.extensions.get().cloned().unwrap_or_default(),
            here: head.uri.path_and_query().map(ToString::to_string).unwrap_or_default(),
            assets: site.assets,
            submitted: head.extensions.get().cloned(),
            language: Language::default(),
            headers: head.headers.clone(),
            session,
        })
    }
}

impl Guest {
    pub async fn proof(&self) -> Result<Proof> {
        self.session.get(PROOF).await.map_err(unavailable)?.ok_or(Error::Unauthorized)
    }

    /// Always with a new id, so that one which someone else planted is worth nothing.
    pub async fn begin_session(&self, proof: Proof) -> Result<()> {
        let device = service::redirect::agents::describe_browser(
            &self.pith.redirector,
            self.header(header::USER_AGENT),
        );
        let begin = async {
            self.session.cycle_id().await?;
            self.session.insert(PROOF, proof).await?;
            self.session.insert(DEVICE, device).await?;
            self.session.insert(KNOWN_DEVICE, false).await?;
            self.session.insert(SEEN, self.pith.store.now()).await?;
            self.session.save().await
        };
        begin.await.map_err(unavailable)
    }

    pub async fn end_session(&self) -> Result<()> {
        self.session.flush().await.map_err(unavailable)
    }

    pub fn accepted_language(&self) -> Language {
        Language::accepted(self.header(header::ACCEPT_LANGUAGE))
    }

    /// Empty if it wasn't sent.
    pub fn header(&self, name: HeaderName) -> &str {
        self.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }

    pub fn cookie(&self, name: &str) -> Option<String> {
        cookie(&self.headers, name)
    }

    /// The secret by which this browser is known, if it has signed in before.
    pub fn device(&self) -> Option<String> {
        self.cookie(DEVICE_COOKIE)
    }

    /// Unless the form has been confirmed, the question to answer it with.
    pub fn ask_first(&self, text: impl Into<String>, verb: &'static str) -> Option<Response> {
        self.form
            .filled(CONFIRMED)
            .is_none()
            .then(|| Outcome::Question { text: text.into(), verb }.into_response())
    }

    /// The page that the form was on.
    pub fn form_page(&self) -> &str {
        own_page(self.form.text("page"))
    }

    /// Goes to one of our pages.
    pub fn go(&self, page: &str) -> Reply {
        Ok(Redirect::to(own_page(page)).into_response())
    }
}
