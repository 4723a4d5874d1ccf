//! The form that holds every section.

use axum::extract::Path;
use domain::{Destination, Tags, Title, Utm};
use leptos::prelude::*;
use service::links::{self, ControlsEdit, Edit, Link, TitleSource};

use super::folds::{line, list, save_button};
use super::restrict::{self, limits, warning_if_over};
use super::{campaign, redirect};
use crate::pages::links::address_fields::destination_field;
use crate::paths::{self, Pattern};
use crate::ui::{Field, Form, Panel, count};
use crate::web::{Member, Reply};

pub fn panels(link: &Link, can_edit: bool) -> AnyView {
    let action = paths::LINK_EDIT.of(link.id);
    let link = link.clone();
    if can_edit {
        view! { <Form action edits=true>{basics(&link)} {controls(&link, true)}</Form> }.into_any()
    } else {
        controls(&link, false)
    }
}

fn basics(link: &Link) -> AnyView {
    let Link { destination, title, tags, .. } = link.clone();
    view! {
        <Panel title="Settings">
            {destination_field(destination.as_str(), false)}
            <Field name="title" label="Title" value=title.unwrap_or_default() />
            <Field name="tags" label="Tags" value=tags.join(", ") hint="Put commas between them." />
            {save_button()}
        </Panel>
    }
    .into_any()
}

fn controls(link: &Link, can_edit: bool) -> AnyView {
    let rules = link.controls.rules.len();
    let split = link.controls.split.len();
    let routing = list([
        (rules > 0).then(|| count(rules, "rule")),
        (split > 0).then(|| format!("split {} ways", link.shares().len())),
    ]);
    let folds = can_edit.then(|| {
        view! {
            {restrict::limits_fold(link)}
            {restrict::password_fold(link)}
            {redirect::fold(link)}
            {link.destination.is_web().then(|| campaign::utm_fold(link))}
            {campaign::social_fold(link)}
        }
    });
    view! {
        <section class="card rows folds" aria-label="Controls">
            {folds}
            {(can_edit || routing.is_some()).then(|| elsewhere(link, paths::LINK_RULES, "Rules and split", routing))}
            {elsewhere(link, paths::LINK_HISTORY, "History", Some(String::new()))}
        </section>
    }
    .into_any()
}

fn elsewhere(link: &Link, page: Pattern, name: &'static str, state: Option<String>) -> AnyView {
    view! { <a href=page.of(link.id)>{line(name, state)}</a> }.into_any()
}

pub async fn save(member: Member, Path(id): Path<String>) -> Reply {
    let pith = &member.pith;
    let actor = &member.actor;
    let form = &member.form;
    let link = links::get(pith, actor, id.parse()?).await?;
    let schemes = &pith.link_settings().schemes;
    let destination =
        form.edit("url", link.destination.as_str(), || Ok(Destination::parse(form.text("url"), schemes)?))?;
    // The page's own title may have arrived since, and that is nobody's change.
    let typed_title = link.title.as_deref().filter(|_| link.title_source == TitleSource::Person);
    let title = typed_title.or(form.shown("title")).unwrap_or_default();
    let campaign = Utm::of(destination.as_ref().unwrap_or(&link.destination));
    let (status, drops_query) = redirect::edit(form, &link.controls)?;
    let edit = Edit {
        destination,
        title: form.edit("title", title, || Ok(Title::parse(form.text("title"))?))?,
        tags: form.edit("tags", &link.tags.join(", "), || Ok(Tags::parse_list(form.text("tags"))?))?,
        utm: campaign::utm_edit(form, &link)?,
        controls: ControlsEdit {
            status,
            drops_query,
            social: campaign::social_edit(form, &link)?,
            password: restrict::password_edit(&member, &link).await?,
            ..limits(&member, &link.controls, &campaign)?
        },
        ..Edit::default()
    };
    if let Some(question) =
        warning_if_over(&member, &edit.controls).and_then(|text| member.ask_first(text, "Save anyway"))
    {
        return Ok(question);
    }
    let remarks = [
        edit.controls.password.as_ref().map(|password| match password {
            Some(_) => "The link now asks for that password.",
            None => "The link no longer asks for a password.",
        }),
        status.filter(|status| status.is_permanent()).map(|_| redirect::WARNING),
    ];
    links::change(pith, actor, link.id, edit.into()).await?;
    member.done(Vec::from_iter(["Saved."].into_iter().chain(remarks.into_iter().flatten())).join(" ")).await
}
