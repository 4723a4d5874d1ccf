//! When a link works, how often, and for whom.

use axum::extract::Path;
use domain::Destination;
use leptos::prelude::*;
use service::links::{Controls, ControlsEdit, Link, Passwords};
use service::{Error, Result};

use super::{fold, list, save, save_button};
use crate::ui::{Check, Field, MomentField, ZoneField, grouped, own_zone};
use crate::web::{Member, Rendering, Reply};

pub(super) fn limits_fold(link: &Link) -> AnyView {
    let (controls, zone) = (link.controls.clone(), own_zone());
    let moment = |word: &str, at| format!("{word} {}", zone.format(at, "%-d %b %Y, %H:%M %Z"));
    let clicks = link.clicks_left().zip(controls.max_clicks);
    let state = list([
        controls.starts_at.map(|at| moment("from", at)),
        controls.expires_at.map(|at| moment("until", at)),
        clicks.map(|(left, limit)| format!("{} of {} clicks left", grouped(left), grouped(limit))),
        controls.fallback.as_ref().map(|_| "with a fallback".into()),
    ]);
    let fields =
        move || view! { <div class="pairs">{limit_fields(&controls)}</div> {save_button()} }.into_any();
    fold(link, "limits", "Schedule and click limit", state, Box::new(fields))
}

pub fn limit_fields(controls: &Controls) -> AnyView {
    let Controls { starts_at, expires_at, max_clicks, fallback, falls_back_if_broken, .. } = controls.clone();
    let is_checked =
        falls_back_if_broken || Rendering::read(|page| page.pith.link_settings().check_hours.is_some());
    view! {
        <MomentField name="starts_at" label="Starts" at=starts_at zone=own_zone() />
        <MomentField name="expires_at" label="Ends" at=expires_at zone=own_zone() />
        <ZoneField zone=own_zone() is_in_use=starts_at.or(expires_at).is_some() />
        <Field
            name="max_clicks" label="Click limit" value=max_clicks.map(|limit| limit.to_string()).unwrap_or_default()
            hint="Bots and link previews use none."
        />
        <Field
            name="fallback_url" label="Fallback" value=fallback.map(|it| it.as_str().to_owned()).unwrap_or_default()
            hint="Where visitors go before the start, after the end and past the limit."
        />
        {is_checked.then(|| view! { <Check name="fallback_if_broken" label="Use the fallback too while the destination is broken" checked=falls_back_if_broken /> })}
    }
    .into_any()
}

/// What [`limit_fields`] were filled in with.
pub fn limits(member: &Member) -> Result<ControlsEdit> {
    let (form, schemes) = (&member.form, &member.pith.link_settings().schemes);
    let fallback = form.filled("fallback_url").map(|text| Destination::parse(text, schemes)).transpose();
    Ok(ControlsEdit {
        starts_at: Some(form.moment("starts_at")?),
        expires_at: Some(form.moment("expires_at")?),
        max_clicks: Some(form.number("max_clicks")?),
        fallback: Some(fallback.map_err(|error| Error::from(error).at("fallback_url"))?),
        falls_back_if_broken: Some(form.is_ticked("fallback_if_broken")),
        ..ControlsEdit::default()
    })
}

pub async fn save_limits(member: Member, id: Path<String>) -> Reply {
    save(&member, id, limits(&member)?, "Saved.").await
}

pub(super) fn password_fold(link: &Link) -> AnyView {
    let is_on = link.controls.password.is_some();
    let fields = move || {
        view! {
            // It is meant to be passed on, so it isn't masked, and a browser won't fill in the account's.
            <Field name="password" label=if is_on { "New password" } else { "Password" } hint="It can’t be shown again." />
            <div class="buttons">
                <button class="button primary">"Save"</button>
                {is_on.then(|| view! { <button class="button danger" name="remove" value="on">"Remove the password"</button> })}
            </div>
        }
        .into_any()
    };
    fold(link, "password", "Password", is_on.then(|| "On".into()), Box::new(fields))
}

pub async fn save_password(member: Member, id: Path<String>) -> Reply {
    let (password, notice) = match member.form.filled("remove") {
        Some(_) => (None, "The link no longer asks for a password."),
        None => {
            let typed =
                Passwords::new(&member.pith, &member.actor)?.parse(member.form.text("password")).await?;
            (
                Some(typed.ok_or(Error::invalid("password", "Type a password."))?),
                "The link now asks for that password.",
            )
        }
    };
    save(&member, id, ControlsEdit { password: Some(password), ..ControlsEdit::default() }, notice).await
}
