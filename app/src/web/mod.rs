//! How pages meet HTTP: who is asking, how forms are answered, and how a view becomes a response.

mod body;
mod devices;
mod download;
mod edits;
mod failure;
mod fields;
mod forms;
mod guest;
mod member;
mod once;
mod receive;
mod render;
mod same_origin;
mod server_functions;
mod session_store;
mod table;
mod upload;
mod workspace;

use std::net::IpAddr;

use axum::Router;
use axum::http::{HeaderMap, Method};
use axum::middleware::from_fn_with_state;
use service::Pith;
use service::accounts::sessions;
use tower_sessions::cookie::SameSite;
use tower_sessions::{Expiry, SessionManagerLayer};

pub use body::{MAX_BODY_BYTES, read_body, read_form_texts};
pub use download::{download, qr_image};
pub(crate) use edits::was;
pub(crate) use failure::Reply;
pub use failure::{RequestId, report, status_of};
pub(crate) use fields::Fields;
pub(crate) use forms::{CONFIRMED, Outcome, Submitted};
pub(crate) use guest::Guest;
pub(crate) use member::{Member, Notice};
pub(crate) use once::ONCE;
pub(crate) use render::{Rendering, policy_for_style, standalone};
pub(crate) use server_functions::{caller, fail};
pub(crate) use table::Routes;

const SESSION_COOKIE: &str = "pith_session";

#[derive(Clone)]
pub struct Site {
    pub pith: Pith,
    pub assets: Assets,
}

/// Where the server offers the stylesheet, the icon and the wasm.
#[derive(Clone, Copy)]
pub struct Assets {
    /// A path with no trailing slash.
    pub folder: &'static str,
    pub has_wasm: bool,
}

/// The visitor's address, which the server puts in each request's extensions.
#[derive(Clone, Copy, Debug)]
pub struct ClientIp(pub IpAddr);

/// The method and path of every page, form and server function.
pub fn routes() -> Vec<(Method, &'static str)> {
    table().listed
}

/// Whether a request names a session, valid or not.
pub fn has_session(headers: &HeaderMap) -> bool {
    guest::cookie(headers, SESSION_COOKIE).is_some()
}

pub fn router(site: Site, is_https: bool) -> Router {
    // This fails only if it has been done already.
    let _ = any_spawner::Executor::init_tokio();
    let lifetime = sessions::LIFETIME.try_into().expect("thirty days is a valid duration");
    let sessions = SessionManagerLayer::new(session_store::Store(site.pith.clone()))
        .with_name(SESSION_COOKIE)
        .with_same_site(SameSite::Lax)
        .with_secure(is_https)
        .with_expiry(Expiry::OnInactivity(lifetime));
    // The layers wrap the routing too, so that a refused form can ask for its page again.
    Router::new()
        .fallback_service(table().into_router().with_state(site.clone()))
        .layer(axum::middleware::from_fn(forms::answer))
        .layer(from_fn_with_state(site.clone(), devices::remember))
        .layer(sessions)
        .layer(from_fn_with_state(site.clone(), once::act_once))
        .layer(from_fn_with_state(site.clone(), receive::read))
        .layer(from_fn_with_state(site.clone(), same_origin::check))
        .layer(from_fn_with_state(site, failure::explain))
}

fn table() -> Routes {
    server_functions::routes(crate::pages::routes(Routes::default()))
}
