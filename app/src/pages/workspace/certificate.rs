//! How a domain's HTTPS certificate stands.

use axum::extract::Path;
use leptos::prelude::*;
use service::features::certificates::{self, Status};

use crate::paths;
use crate::ui::{Action, Moment, Rendering};
use crate::web::{Member, Reply};

pub fn certificate_status(status: Status, may_retry: bool) -> AnyView {
    let Status { host, expires_at, problem, next_try_at, .. } = status;
    let now = Rendering::read(|page| page.pith.store.now());
    let state = match expires_at {
        Some(at) if at > now => view! { "Its HTTPS certificate lasts until " <Moment at /> "." }.into_any(),
        Some(at) => view! { "Its HTTPS certificate expired on " <Moment at /> "." }.into_any(),
        None if problem.is_some() => "It has no HTTPS certificate yet.".into_any(),
        None => "Its HTTPS certificate is being ordered, which takes a few seconds.".into_any(),
    };
    let Some(problem) = problem else { return view! { <p class="note">{state}</p> }.into_any() };
    let next =
        next_try_at.filter(|at| *at > now).map(|at| view! { " The next try is on " <Moment at /> "." });
    let retry = (may_retry && next.is_some()).then(|| {
        let label = format!("Try again for {host}");
        let to = paths::DOMAIN_CERTIFICATE.of(&host);
        view! { <Action to label class="quiet strong">"Try again"</Action> }
    });
    view! { <div class="banner warn"><p>{state} " " {problem} {next}</p> {retry}</div> }.into_any()
}

pub async fn retry(member: Member, Path(host): Path<String>) -> Reply {
    certificates::retry(&member.pith.certificates, &member.actor, &host).await?;
    member.done("The certificate is being ordered again. Reload this page in a few seconds.").await
}
