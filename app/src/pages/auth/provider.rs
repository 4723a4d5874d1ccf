//! To the OpenID Connect provider, and back.

use axum::http::header::SET_COOKIE;
use axum::response::{IntoResponse, Redirect};
use leptos::prelude::*;
use serde::Deserialize;
use service::identity::accounts::provider::{self, Callback};
use tower_sessions::cookie::{Cookie, SameSite, time};

use super::next_page::home_in;
use crate::paths;
use crate::ui::{Rendering, Token};
use crate::web::{Guest, Reply};

/// It holds the sign-in's `state`, and after a dot any invitation.
const COOKIE: &str = "pith_oidc";

/// A link, since a browser wouldn't let a form's answer lead off this site.
pub fn button() -> Option<AnyView> {
    let name = Rendering::read(|page| provider::name(&page.pith.identity))?;
    let query = Rendering::read(|page| page.query.encode(&["next", "token"], &[]));
    let href = format!("{}?{query}", paths::OIDC);
    Some(view! { <a class="button wraps" href=href>"Continue with " {name}</a> }.into_any())
}

pub fn remember(guest: &Guest, state: &str) -> [(axum::http::HeaderName, String); 1] {
    let Token { token } = guest.query.read();
    let invitation: String = token.chars().filter(char::is_ascii_alphanumeric).take(64).collect();
    let cookie = Cookie::build((COOKIE, format!("{state}.{invitation}")))
        .path(paths::OIDC)
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(guest.pith.store.link_settings().base_url.is_https())
        .max_age(time::Duration::minutes(15));
    [(SET_COOKIE, cookie.to_string())]
}

#[derive(Deserialize)]
struct GoToProvider {
    next: String,
}

pub async fn begin(guest: Guest) -> Reply {
    let query: GoToProvider = guest.query.read();
    let departure = provider::begin(&guest.pith.identity, &query.next, guest.ip).await?;
    Ok((remember(&guest, &departure.state), Redirect::to(&departure.url)).into_response())
}

#[derive(Deserialize)]
struct ReturnFromProvider {
    code: String,
    state: String,
    error: String,
    error_description: String,
}

pub async fn finish(guest: Guest) -> Reply {
    let query: ReturnFromProvider = guest.query.read();
    let cookie = guest.cookie(COOKIE).unwrap_or_default();
    let member = guest.member().await?;
    let (own_state, invitation) = cookie.split_once('.').unwrap_or_default();
    let actor = member.as_ref().map(|it| &it.actor);
    let callback = Callback {
        code: &query.code,
        state: &query.state,
        error: [query.error.as_str(), query.error_description.as_str()],
        own_state,
        invitation,
        actor,
        from: guest.ip,
    };
    let arrival = provider::finish(&guest.pith.identity, callback).await?;
    if let Some(proof) = arrival.proof {
        guest.begin_session(proof).await?;
    }
    guest.go(&arrival.workspace_id.map_or(arrival.next, |id| home_in(Some(id))))
}
