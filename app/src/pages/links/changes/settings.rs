//! The settings of many links. Theirs differ, so an empty field changes nothing, and clearing is asked apart.

use domain::{Destination, Notes, Tags, Title, Utm};
use leptos::prelude::*;
use serde::Deserialize;
use service::links::{ControlsEdit, DetailsEdit, Edit, Passwords, RedirectStatus, SocialCard, Visibility};
use service::{Error, Result, Zone};

use crate::pages::links::settings::{UtmFields, utm_fields};
use crate::ui::{
    Checks, Field, Fold, Menu, MomentField, ZoneField, is_any_typed, is_in_team, options, own_zone,
};
use crate::web::{LocalTime, Member, Parsed};

pub fn fields() -> AnyView {
    let menu = |name, label, choices: &[(&str, &str)]| {
        let choices = [("", "Leave as it is")].iter().chain(choices);
        let options = choices.map(|(value, text)| (value.to_string(), text.to_string())).collect();
        view! { <Menu name label options /> }
    };
    let yes_or_no = |name, label| menu(name, label, &[("true", "Yes"), ("false", "No")]);
    let clearable = options([
        ("starts_at", "Start"),
        ("expires_at", "End"),
        ("max_clicks", "Click limit"),
        ("fallback_url", "Fallback"),
        ("password", "Password"),
        ("rules", "Rules"),
        ("split", "Split"),
        ("social", "Social preview"),
        ("utm", "UTM parameters"),
        ("tags", "Tags"),
        ("notes", "Notes"),
    ]);
    let switches = (
        menu(
            "confirm",
            "Visitors press a button to go on",
            &[("true", "Always"), ("false", "Never"), (USUAL, "If the limit is 1")],
        ),
        menu("redirect_status", "Redirect status", &["302", "307", "301", "308"].map(|code| (code, code))),
        yes_or_no("forward_query", "Pass on the visitor’s query"),
        yes_or_no("visitor_query_wins", "The visitor’s parameters replace the destination’s"),
        yes_or_no("forward_path", "Pass on what visitors add after a slash"),
        is_in_team().then(|| yes_or_no("for_members", "Members only")),
        menu(
            "in_print",
            "In print",
            &[("true", "Yes"), ("false", "No"), (USUAL, "Once its QR code is used")],
        ),
        yes_or_no("fallback_if_broken", "Use the fallback while broken"),
        yes_or_no("archive_if_broken", "Use an archived copy while broken"),
        yes_or_no("track_conversions", "Track conversions"),
    );
    let is_switched = is_any_typed(&[
        "confirm",
        "redirect_status",
        "forward_query",
        "visitor_query_wins",
        "forward_path",
        "for_members",
        "in_print",
        "fallback_if_broken",
        "archive_if_broken",
        "track_conversions",
    ]);
    view! {
        <p class="muted">"What you leave empty stays as each link has it."</p>
        <div class="pairs">
            <MomentField name="starts_at" label="Starts" at=None zone=own_zone() />
            <MomentField name="expires_at" label="Ends" at=None zone=own_zone() />
            <ZoneField zone=own_zone() is_in_use=false />
            <Field name="max_clicks" label="Click limit" />
            <Field name="fallback_url" label="Fallback" />
            <Field name="password" label="Password" />
        </div>
        <Fold summary="Destination, title and notes" open=is_any_typed(&["url", "title", "notes"])>
            <Field name="url" label="Destination" />
            <Field name="title" label="Title" />
            <Field name="notes" label="Notes" kind="lines" />
        </Fold>
        <Fold summary="Redirect and checks" open=is_switched><div class="pairs">{switches}</div></Fold>
        <Fold summary="UTM parameters" open=is_any_typed(&Utm::NAMES)>
            <div class="pairs">{utm_fields(Utm::default())}</div>
        </Fold>
        <Fold summary="Social preview" open=is_any_typed(&["headline", "description", "image"])>
            <Field name="headline" label="Headline" />
            <Field name="description" label="Description" />
            <Field name="image" label="Image address" />
        </Fold>
        <Checks name="clear" label="Remove from every link" options=clearable chosen=Vec::new() />
    }
    .into_any()
}

/// In a menu, what a link has until someone says yes or no.
const USUAL: &str = "usual";

#[derive(Deserialize)]
struct SetFields {
    url: Option<String>,
    title: Option<String>,
    notes: Option<String>,
    starts_at: LocalTime,
    expires_at: LocalTime,
    zone: Parsed<Option<Zone>>,
    max_clicks: Parsed<Option<i64>>,
    fallback_url: Option<String>,
    password: String,
    confirm: Option<String>,
    redirect_status: Parsed<Option<i64>>,
    forward_query: String,
    visitor_query_wins: String,
    forward_path: String,
    for_members: String,
    in_print: Option<String>,
    fallback_if_broken: String,
    archive_if_broken: String,
    track_conversions: String,
    utm: UtmFields,
    headline: String,
    description: String,
    image: String,
    clear: Vec<String>,
}

impl SetFields {
    fn clears(&self, name: &str) -> bool {
        self.clear.iter().any(|it| it == name)
    }

    fn set_or_clear<T>(&self, name: &'static str, typed: Option<T>) -> Result<Option<Option<T>>> {
        match (typed, self.clears(name)) {
            (Some(_), true) => Err(Error::invalid(name, "Either give this a value, or remove it.")),
            (None, false) => Ok(None),
            (typed, _) => Ok(Some(typed)),
        }
    }

    async fn controls(&self, member: &Member) -> Result<ControlsEdit> {
        let schemes = &member.pith.store.link_settings().schemes;
        let fallback = self.fallback_url.as_deref().map(|url| Destination::parse(url, schemes)).transpose();
        let fallback = fallback.map_err(|error| Error::from(error).at("fallback_url"))?;
        let password = Passwords::new(&member.pith.link_store, &member.actor)?.parse(&self.password).await?;
        Ok(ControlsEdit {
            starts_at: self.set_or_clear("starts_at", self.starts_at.get(&self.zone)?)?,
            expires_at: self.set_or_clear("expires_at", self.expires_at.get(&self.zone)?)?,
            max_clicks: self.set_or_clear("max_clicks", self.max_clicks.get()?)?,
            fallback: self.set_or_clear("fallback_url", fallback)?,
            password: self.set_or_clear("password", password)?,
            social: self
                .set_or_clear("social", SocialCard::parse(&self.headline, &self.description, &self.image)?)?,
            rules: self.clears("rules").then(Vec::new),
            split: self.clears("split").then(Vec::new),
            confirm: self.confirm.as_ref().map(|text| text.parse().ok()),
            status: self.redirect_status.get()?.map(RedirectStatus::new).transpose()?,
            drops_query: self.forward_query.parse().ok().map(|forwards: bool| !forwards),
            visitor_query_wins: self.visitor_query_wins.parse().ok(),
            forwards_path: self.forward_path.parse().ok(),
            visibility: self.for_members.parse().ok().map(Visibility::new),
            falls_back_if_broken: self.fallback_if_broken.parse().ok(),
            archives_if_broken: self.archive_if_broken.parse().ok(),
            tracks_conversions: self.track_conversions.parse().ok(),
            ..ControlsEdit::default()
        })
    }
}

pub async fn read(member: &Member) -> Result<Edit> {
    let form: SetFields = member.form.read();
    let schemes = &member.pith.store.link_settings().schemes;
    let notes = form.set_or_clear("notes", form.notes.as_deref().map(Notes::parse).transpose()?)?;
    let utm = Utm(form.utm.filled().0.map(|value| value.or(form.clears("utm").then(String::new))));
    Ok(Edit {
        destination: form.url.as_deref().map(|url| Destination::parse(url, schemes)).transpose()?,
        title: form.title.as_deref().map(Title::parse).transpose()?,
        tags: form.clears("tags").then(Tags::default),
        utm: (utm != Utm::default()).then_some(utm),
        controls: form.controls(member).await?,
        details: DetailsEdit {
            notes: notes.map(Option::unwrap_or_default),
            in_print: form.in_print.as_ref().map(|text| text.parse().ok()),
            ..DetailsEdit::default()
        },
        alias: None,
    })
}
