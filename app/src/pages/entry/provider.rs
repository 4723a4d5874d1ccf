//! To the OpenID Connect provider, and back.

use axum::http::header::SET_COOKIE;
use axum::response::{IntoResponse, Redirect};
use leptos::prelude::*;
use service::accounts::provider::{self, Callback};
use tower_sessions::cookie::{Cookie, SameSite, time};

use super::onward::home_in;
use crate::paths;
use crate::ui::Rendering;
use crate::web::{Guest, Reply};

/// It holds the sign-in's `state`, and after a dot any invitation.
const COOKIE: &str = "pith_oidc";

/// A link, since a browser wouldn't let a form's answer lead off this site.
pub fn button() -> Option<AnyView> {
    let (name, query) =
        Rendering::read(|page| (provider::name(&page.pith), page.query.encode(&["next", "token"], &[])));
    Some(
        view! { <a class="button wraps" href=format!("{}?{query}", paths::OIDC)>"Continue with " {name?}</a> }
            .into_any(),
    )
}

pub fn remember(guest: &Guest, state: &str) -> [(axum::http::HeaderName, String); 1] {
    let invitation: String =
        guest.query.text("token").chars().filter(char::is_ascii_alphanumeric).take(64).collect();
    let cookie = Cookie::build((COOKIE, format!("{state}.{invitation}")))
        .path(paths::OIDC)
        .http_only(true)
        .same_site(SameSite::Lax);
    [(
        SET_COOKIE,
        cookie
            .secure(guest.pith.link_settings().base_url.is_https())
            .max_age(time::Duration::minutes(15))
            .to_string(),
    )]
}

pub async fn begin(guest: Guest) -> Reply {
    let departure = provider::begin(&guest.pith, guest.query.text("next"), guest.ip).await?;
    Ok((remember(&guest, &departure.state), Redirect::to(&departure.url)).into_response())
}

pub async fn finish(guest: Guest) -> Reply {
    let cookie = guest.cookie(COOKIE).unwrap_or_default();
    let member = guest.member().await?;
    let (own_state, invitation) = cookie.split_once('.').unwrap_or_default();
    let code = guest.query.text("code");
    let state = guest.query.text("state");
    let actor = member.as_ref().map(|it| &it.actor);
    let error = ["error", "error_description"].map(|name| guest.query.text(name));
    let arrival = provider::finish(
        &guest.pith,
        Callback { code, state, error, own_state, invitation, actor, from: guest.ip },
    )
    .await?;
    if let Some(proof) = arrival.proof {
        guest.begin_session(proof).await?;
    }
    guest.go(&arrival.workspace_id.map_or(arrival.next, |id| home_in(Some(id))))
}
