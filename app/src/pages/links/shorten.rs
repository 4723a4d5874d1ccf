//! The form at the head of the dashboard, and the link that it made.

use axum::response::Response;
use domain::{Tags, Title, Utm};
use leptos::prelude::*;
use serde::Deserialize;
use service::domains;
use service::links::{self, Controls, ControlsEdit, Link, NewLink, Passwords, Visibility};

use super::address_fields::{alias_field, destination_field, forward_path_field, members_field};
use super::settings::{LimitFields, UtmFields, limit_fields, utm_fields, warning_if_over};
use crate::paths;
use crate::ui::{
    Check, DestinationText, Field, Form, Icon, Menu, Rendering, Shape, ShortLink, TagsField, is_any_typed,
    is_in_team, loopback_warning, state_field,
};
use crate::web::{Edited, Member, Reply};

#[derive(Deserialize)]
struct ShortenLink {
    url: String,
    alias: String,
    domain: String,
    title: String,
    tags: String,
    reuse: bool,
    forward_path: bool,
    for_members: Edited<bool>,
    password: String,
    limits: LimitFields,
    utm: UtmFields,
}

impl ShortenLink {
    /// Without its controls.
    fn new_link(&self, member: &Member) -> service::Result<NewLink> {
        let mut new =
            NewLink::parse(&member.pith.store, &member.actor, &self.url, Some(self.alias.as_str()))?;
        new.domain = domains::named(&member.pith.domains, &member.actor, &self.domain)?;
        new.title = Title::parse(&self.title)?;
        new.tags = Tags::parse_list(&self.tags)?;
        new.reuse = self.reuse;
        new.controls.visibility = self.for_members.toggled().map_or(new.controls.visibility, Visibility::new);
        new.destination = self.utm.filled().put_on(&new.destination)?;
        Ok(new)
    }
}

pub async fn create(member: Member) -> Reply {
    let form: ShortenLink = member.form.read();
    let mut new = form.new_link(&member)?;
    let limits = form.limits.edit(&member, &new.controls, &Utm::of(&new.destination))?;
    if let Some(question) = ask_first(&member, &new, &limits).await? {
        return Ok(question);
    }
    new.controls = Controls { forwards_path: form.forward_path, ..limits.over(new.controls) };
    new.controls.password =
        Passwords::new(&member.pith.link_store, &member.actor)?.parse(&form.password).await?;
    let created = links::create(&member.pith.link_store, &member.actor, new).await?;
    let existing = if created.is_new { "" } else { "&existing=1" };
    member.go(&format!("{}?made={}{existing}", paths::HOME, created.link.id))
}

async fn ask_first(
    member: &Member,
    new: &NewLink,
    limits: &ControlsEdit,
) -> service::Result<Option<Response>> {
    let reuse = match &new.alias {
        Some(alias) => {
            links::past_of(&member.pith.store, &member.actor, new.domain, alias).await?.warning(alias)
        }
        None => None,
    };
    let warnings = Vec::from_iter(reuse.as_deref().into_iter().chain(warning_if_over(member, limits)));
    Ok(member.ask_first(warnings.join(" "), "Shorten anyway").filter(|_| !warnings.is_empty()))
}

#[derive(Deserialize)]
struct SharePage {
    url: Option<String>,
    text: String,
    title: String,
}

impl SharePage {
    /// Many apps put the address in the text, after some words.
    fn url(&self) -> &str {
        let mut words = self.text.split_whitespace().chain(self.title.split_whitespace());
        self.url.as_deref().or_else(|| words.find(|word| word.contains("://"))).unwrap_or_default()
    }
}

/// What the bookmarklet and a phone's share menu open. Any site can link here, so it only fills in the form.
pub async fn shared(member: Member) -> Reply {
    let query: SharePage = member.query.read();
    let url = query.url().to_owned();
    let content = move || {
        view! {
            <h1>"Shorten this page"</h1>
            <Shorten is_first=true default_domain=None url />
        }
    };
    member.render("Shorten this page", content).await
}

/// `default_domain` is the domain to offer first, where there is a choice.
#[component]
pub fn Shorten(
    is_first: bool,
    default_domain: Option<String>,
    #[prop(optional)] url: String,
    /// With one, the form offers to make that very link.
    #[prop(optional)]
    alias: String,
) -> impl IntoView {
    let main = Rendering::read(|page| page.pith.store.link_settings().base_url.site());
    let hosts = Rendering::read(|page| {
        page.actor.as_ref().map(|actor| domains::choices(&page.pith.domains, actor)).unwrap_or_default()
    });
    let class = if hosts.is_empty() { "card shorten" } else { "card shorten with-domain" };
    let domain = move || {
        let value = default_domain.or(hosts.first().cloned())?;
        let options = [(String::new(), main)]
            .into_iter()
            .chain(hosts.iter().map(|host| (host.clone(), domain::readable_host(host))))
            .collect();
        (!hosts.is_empty()).then(|| view! { <Menu name="domain" label="Domain" options value /> })
    };
    let options = || {
        let is_restricted =
            is_any_typed(&["starts_at", "expires_at", "max_clicks", "confirm", "fallback_url", "password"]);
        let by_default =
            Rendering::read(|page| page.actor.as_ref().is_some_and(|it| it.terms().links_for_members));
        let members = is_in_team().then(|| {
            (members_field(by_default), state_field("for_members", if by_default { "on" } else { "" }))
        });
        let has_utm = is_any_typed(&Utm::NAMES);
        let is_open = is_any_typed(&["title", "tags", "reuse", "forward_path"]) || is_restricted || has_utm;
        view! {
            <details open=is_open>
                <summary><Icon shape=Shape::Chevron /> "More options"</summary>
                <div class="pairs">
                    <Field name="title" label="Title" hint="Leave it empty to use the page’s own." />
                    <TagsField label="Tags" />
                    <Check name="reuse" label="Use my existing link to this destination, if I have one" />
                    {members}
                    {forward_path_field(None)}
                </div>
                <details open=is_restricted>
                    <summary><Icon shape=Shape::Chevron /> "Schedule, click limit and password"</summary>
                    <div class="pairs">
                        {limit_fields(&Controls::default())}
                        <Field
                            name="password"
                            label="Password"
                            hint="Visitors must give it. It can’t be shown again."
                        />
                    </div>
                </details>
                <details open=has_utm>
                    <summary><Icon shape=Shape::Chevron /> "UTM parameters"</summary>
                    <div class="pairs">{utm_fields(Utm::default())}</div>
                </details>
            </details>
        }
    };
    view! {
        <Form action=paths::LINKS class>
            {destination_field(&url, is_first)}
            {domain()}
            {alias_field("Alias", "Optional", alias)}
            <button class="button primary">"Shorten"</button>
            {options()}
        </Form>
    }
}

#[component]
pub fn Made(link: Link, is_existing: bool) -> impl IntoView {
    let settings = paths::LINK_SETTINGS.of(link.id);
    let qr = paths::LINK_QR.of(link.id);
    view! {
        <section class="card made" aria-labelledby="made">
            <div class="stack">
                <h2 id="made">
                    {if is_existing { "You already had this link" } else { "Your link is ready" }}
                </h2>
                <ShortLink on=link.domain address=link.address().to_owned() prominent=true />
                <DestinationText destination=link.destination />
                {is_existing.then(|| view! { <p class="note">"It keeps its own title and tags."</p> })}
                <div class="buttons">
                    <a href=format!("{qr}?download=1&size=1024")>"Download the QR code"</a>
                    <a href=settings>"Edit"</a>
                </div>
                {loopback_warning(link.domain)}
            </div>
            <img
                class="qr"
                src=format!("{qr}?format=svg")
                width="144"
                height="144"
                alt="The link’s QR code"
            />
        </section>
    }
}
