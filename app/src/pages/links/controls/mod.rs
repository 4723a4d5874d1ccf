//! The controls on a link's page, each folded away under a line that says how it stands.

mod campaign;
mod idle;
mod redirect;
mod restrict;

use axum::extract::Path;
use leptos::prelude::*;
use service::links::{self, ControlsEdit, Edit, Link};

pub use campaign::{utm, utm_fields};
pub use idle::idle_notice;
pub use restrict::{limit_fields, limits};

use crate::islands::{Icon, Shape};
use crate::ui::{Form, count};
use crate::web::{Member, Rendering, Reply, Routes};

pub fn routes(routes: Routes) -> Routes {
    routes
        .form("/app/links/{id}/limits", restrict::save_limits)
        .form("/app/links/{id}/password", restrict::save_password)
        .form("/app/links/{id}/redirect", redirect::save)
        .form("/app/links/{id}/utm", campaign::save_utm)
        .form("/app/links/{id}/social", campaign::save_social)
        .form("/app/links/{id}/pin", idle::pin)
        .form("/app/links/{id}/revive", idle::revive)
}

pub fn panel(link: &Link, can_edit: bool) -> AnyView {
    let (rules, split) = (link.controls.rules.len(), link.controls.split.len());
    let routing = list([
        (rules > 0).then(|| count(rules, "rule")),
        (split > 0).then(|| format!("split {} ways", link.shares().len())),
    ]);
    let folds = can_edit.then(|| {
        view! {
            {restrict::limits_fold(link)} {restrict::password_fold(link)} {redirect::fold(link)}
            {link.destination.is_web().then(|| campaign::utm_fold(link))} {campaign::social_fold(link)}
        }
    });
    view! {
        <section class="card rows folds" aria-label="Controls">
            {folds} {(can_edit || routing.is_some()).then(|| elsewhere(link, "rules", "Rules and split", routing))}
            {elsewhere(link, "history", "History", Some(String::new()))}
        </section>
    }
    .into_any()
}

/// The parts that apply, as a sentence. With none, the control is off.
fn list<const N: usize>(parts: [Option<String>; N]) -> Option<String> {
    let text = parts.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let mut letters = text.chars();
    Some(letters.next()?.to_uppercase().chain(letters).collect())
}

fn line(name: &'static str, state: Option<String>) -> AnyView {
    let class = if state.is_some() { "state good" } else { "state" };
    view! { <Icon shape=Shape::Chevron /> <strong>{name}</strong> " " <bdi class=class>{state.unwrap_or("Off".into())}</bdi> }
        .into_any()
}

/// It opens again if its form was refused.
fn fold(link: &Link, verb: &str, name: &'static str, state: Option<String>, children: Children) -> AnyView {
    let action = format!("/app/links/{}/{verb}", link.id);
    let is_open = Rendering::read(|page| page.submitted.as_ref().is_some_and(|sent| sent.action == action));
    view! { <details open=is_open><summary>{line(name, state)}</summary><Form action children /></details> }
        .into_any()
}

fn elsewhere(link: &Link, page: &str, name: &'static str, state: Option<String>) -> AnyView {
    view! { <a href=format!("/app/links/{}/{page}", link.id)>{line(name, state)}</a> }.into_any()
}

fn save_button() -> impl IntoView {
    view! { <div class="buttons"><button class="button primary">"Save"</button></div> }
}

async fn save(member: &Member, Path(id): Path<String>, controls: ControlsEdit, notice: &str) -> Reply {
    let edit = Edit { controls, ..Edit::default() };
    links::change(&member.pith, &member.actor, id.parse()?, edit.into()).await?;
    member.done(notice).await
}
