//! The form that holds every section.

use axum::extract::Path;
use domain::{Destination, Notes, Tags, Title, Utm};
use leptos::prelude::*;
use serde::Deserialize;
use service::features::checks::Check;
use service::links::{self, ControlsEdit, DetailsEdit, Edit, Link, Snapshot, TitleSource, Visibility};

use super::apps::{self, StoreFields};
use super::campaign::{self, UtmFields};
use super::checks::{self, CheckFields};
use super::developers::{self, DeveloperFields};
use super::folds::{line, list, save_button};
use super::limits::{self, LimitFields, warning_if_over};
use super::redirect::{self, RedirectFields};
use super::restrict::{self, PasswordFields};
use super::social::{self, SocialFields};
use crate::pages::links::address_fields::destination_field;
use crate::pages::links::facts::facts;
use crate::paths;
use crate::ui::{Field, Form, TagsField, count};
use crate::web::{Edited, Member, Reply};

pub fn panels(link: &Link, check: &Check, can_edit: bool) -> AnyView {
    let action = paths::LINK_EDIT.of(link.id);
    let link = link.clone();
    let check = check.clone();
    if can_edit {
        view! { <Form action edits=true>{basics(&link)} {controls(&link, &check, true)}</Form> }.into_any()
    } else {
        view! { <div class="stack">{as_they_stand(&link)} {controls(&link, &check, false)}</div> }.into_any()
    }
}

fn as_typed(link: &Link) -> String {
    let stored = link.destination.as_str();
    if link.controls.forwards_path { domain::paths::as_typed(stored) } else { stored.into() }
}

fn basics(link: &Link) -> AnyView {
    let Link { title, tags, details, .. } = link.clone();
    let destination = as_typed(link);
    view! {
        <section class="card stack" aria-label="Settings">
            {destination_field(&destination, false)}
            <Field name="title" label="Title" value=title.unwrap_or_default() />
            <TagsField label="Tags" tags />
            <Field
                name="notes"
                label="Notes"
                kind="lines"
                value=details.notes.as_str()
                hint="For you and your team. Visitors never see them."
            />
            {save_button()}
        </section>
    }
    .into_any()
}

/// For someone who can't change them.
fn as_they_stand(link: &Link) -> AnyView {
    let line = |(name, text): (&'static str, String)| view! { <dt>{name}</dt> <dd><bdi>{text}</bdi></dd> };
    let set = facts(&Snapshot::of(link)).into_iter().filter(|(_, text)| !text.is_empty());
    view! { <dl class="card facts">{set.map(line).collect_view()}</dl> }.into_any()
}

fn controls(link: &Link, check: &Check, can_edit: bool) -> AnyView {
    let rules = link.controls.rules.len();
    let split = link.controls.split.len();
    let routing = list([
        (rules > 0).then(|| count(rules, "rule")),
        (split > 0).then(|| format!("split {} ways", link.shares().len())),
    ]);
    let folds = can_edit.then(|| {
        view! {
            {restrict::members_fold(link)}
            {limits::limits_fold(link)}
            {restrict::password_fold(link)}
            {redirect::fold(link)}
            {link.destination.is_web().then(|| campaign::utm_fold(link))}
            {social::social_fold(link)}
            {checks::fold(link, check)}
            {apps::fold(link)}
            {developers::fold(link)}
        }
    });
    let href = paths::LINK_RULES.of(link.id);
    (can_edit || routing.is_some())
        .then(|| {
            view! {
                <section class="card rows folds" aria-label="Controls">
                    {folds}
                    <a href=href>{line("Rules and split", routing)}</a>
                </section>
            }
        })
        .into_any()
}

#[derive(Deserialize)]
struct SaveSettings {
    url: Edited,
    title: Edited,
    tags: Edited,
    notes: Edited,
    for_members: Edited<bool>,
    limits: LimitFields,
    password: PasswordFields,
    redirect: RedirectFields,
    utm: UtmFields,
    social: SocialFields,
    checks: CheckFields,
    stores: StoreFields,
    developers: DeveloperFields,
}

impl SaveSettings {
    async fn edit(&self, member: &Member, link: &Link) -> service::Result<Edit> {
        let schemes = &member.pith.store.link_settings().schemes;
        let url = self.url.change(&as_typed(link))?;
        let destination = url.map(|url| Destination::parse(&url, schemes)).transpose()?;
        // The page's own title may have arrived since, and that is nobody's change.
        let typed_title = link.title.as_deref().filter(|_| link.title_source == TitleSource::Person);
        let title = typed_title.or(self.title.shown()).unwrap_or_default();
        let campaign = Utm::of(destination.as_ref().unwrap_or(&link.destination));
        let status = self.redirect.status(&link.controls)?;
        let title = self.title.change(title)?.map(|text| Title::parse(&text)).transpose()?;
        let tags =
            self.tags.change(&Tags::list(&link.tags))?.map(|text| Tags::parse_list(&text)).transpose()?;
        let utm = self.utm.edit(link)?;
        let controls = ControlsEdit {
            status,
            visibility: self.for_members.toggled().map(Visibility::new),
            drops_query: self.redirect.drops_query(),
            visitor_query_wins: self.redirect.visitor_query_wins.toggled(),
            forwards_path: self.redirect.forward_path.toggled(),
            social: self.social.edit(link)?,
            rules: self.stores.rules(link, schemes)?,
            tracks_conversions: self.developers.track_conversions.toggled(),
            archives_if_broken: self.checks.archives_if_broken(),
            password: self.password.edit(member, link).await?,
            ..self.limits.edit(member, &link.controls, &campaign)?
        };
        let notes =
            self.notes.change(link.details.notes.as_str())?.map(|text| Notes::parse(&text)).transpose()?;
        let details = DetailsEdit {
            notes,
            external_id: self.developers.external_id(link)?,
            in_print: self.checks.in_print(link)?,
            ..DetailsEdit::default()
        };
        Ok(Edit { destination, title, tags, utm, controls, details, ..Edit::default() })
    }
}

pub async fn save(member: Member, Path(id): Path<String>) -> Reply {
    let form: SaveSettings = member.form.read();
    let link = links::get(&member.pith.store, &member.actor, id.parse()?).await?;
    let edit = form.edit(&member, &link).await?;
    let warning = warning_if_over(&member, &edit.controls);
    if let Some(question) = warning.and_then(|text| member.ask_first(text, "Save anyway")) {
        return Ok(question);
    }
    let mut notice = vec!["Saved."];
    notice.extend(edit.controls.password.as_ref().map(|password| match password {
        Some(_) => "The link now asks for that password.",
        None => "The link no longer asks for a password.",
    }));
    notice.extend(edit.controls.status.filter(|status| status.is_permanent()).map(|_| redirect::WARNING));
    links::change(&member.pith.link_store, &member.actor, link.id, edit.into()).await?;
    member.done(notice.join(" ")).await
}
