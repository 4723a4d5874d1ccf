//! When a link works, and how often.

use domain::{Destination, Utm};
use leptos::prelude::*;
use serde::Deserialize;
use service::links::{Controls, ControlsEdit, Link};
use service::{Error, Result, Zone};

use super::folds::{fold, list, save_button};
use crate::ui::{Check, Field, Menu, MomentField, Rendering, ZoneField, grouped, options, own_zone};
use crate::web::{Edited, LocalTime, Member};

const LIMITS: [&str; 7] =
    ["starts_at", "expires_at", "zone", "max_clicks", "confirm", "fallback_url", "fallback_if_broken"];

pub(super) fn limits_fold(link: &Link) -> AnyView {
    let controls = &link.controls;
    let zone = own_zone();
    let moment = |word: &str, at| format!("{word} {}", zone.format(at, "%-d %b %Y, %H:%M %Z"));
    let clicks = link.clicks_left().zip(controls.max_clicks);
    let state = list([
        controls.starts_at.map(|at| moment("from", at)),
        controls.expires_at.map(|at| moment("until", at)),
        clicks.map(|(left, limit)| format!("{} of {} clicks left", grouped(left), grouped(limit))),
        controls.needs_press().then(|| "after a press".into()),
        controls.fallback.as_ref().map(|_| "with a fallback".into()),
    ]);
    let fields = view! { <div class="pairs">{limit_fields(controls)}</div> {save_button()} };
    fold("Schedule and click limit", state, &LIMITS, fields)
}

/// What the fields for the limit, the press and the fallback show.
fn texts(controls: &Controls) -> [String; 3] {
    [
        controls.max_clicks.map(|limit| limit.to_string()),
        controls.confirm.map(|confirm| confirm.to_string()),
        controls.fallback.as_ref().map(|it| it.as_str().to_owned()),
    ]
    .map(Option::unwrap_or_default)
}

pub fn limit_fields(controls: &Controls) -> AnyView {
    let Controls { starts_at, expires_at, falls_back_if_broken, .. } = *controls;
    let [max_clicks, confirm, fallback] = texts(controls);
    let is_checked =
        falls_back_if_broken || Rendering::read(|page| page.pith.store.link_settings().checks_destinations());
    let presses = options([("", "If the limit is 1"), ("true", "Always"), ("false", "Never")]);
    view! {
        <MomentField name="starts_at" label="Starts" at=starts_at zone=own_zone() />
        <MomentField name="expires_at" label="Ends" at=expires_at zone=own_zone() />
        <ZoneField zone=own_zone() is_in_use=starts_at.or(expires_at).is_some() />
        <Field
            name="max_clicks"
            label="Click limit"
            value=max_clicks
            hint="Bots and link previews use none."
        />
        <Menu name="confirm" label="Visitors press a button to go on" options=presses value=confirm />
        <Field
            name="fallback_url"
            label="Fallback"
            value=fallback
            hint="Where visitors go before the start, after the end and past the limit."
        />
        {is_checked.then(|| view! {
            <Check
                name="fallback_if_broken"
                label="Use the fallback too while the destination is broken"
                checked=falls_back_if_broken
            />
        })}
    }
    .into_any()
}

/// What [`limit_fields`] sends.
#[derive(Deserialize)]
pub struct LimitFields {
    starts_at: LocalTime,
    expires_at: LocalTime,
    zone: Edited<Option<Zone>>,
    max_clicks: Edited<Option<i64>>,
    confirm: Edited,
    fallback_url: Edited<Option<String>>,
    fallback_if_broken: Edited<bool>,
}

impl LimitFields {
    /// A new fallback joins the link's `campaign`.
    pub fn edit(&self, member: &Member, now: &Controls, campaign: &Utm) -> Result<ControlsEdit> {
        let schemes = &member.pith.store.link_settings().schemes;
        let [max_clicks, confirm, fallback] = texts(now);
        let parse_fallback = |url: Option<String>| -> Result<Option<Destination>> {
            let parse = |url: String| Destination::parse(&url, schemes).and_then(|it| campaign.fill_in(&it));
            url.map(parse).transpose().map_err(|error| Error::from(error).at("fallback_url"))
        };
        Ok(ControlsEdit {
            starts_at: self.starts_at.change(&self.zone, now.starts_at)?,
            expires_at: self.expires_at.change(&self.zone, now.expires_at)?,
            max_clicks: self.max_clicks.change(&max_clicks)?,
            confirm: self.confirm.change(&confirm)?.map(|text| text.parse::<bool>().ok()),
            fallback: self.fallback_url.change(&fallback)?.map(parse_fallback).transpose()?,
            falls_back_if_broken: self.fallback_if_broken.toggled(),
            ..ControlsEdit::default()
        })
    }
}

pub fn warning_if_over(member: &Member, edit: &ControlsEdit) -> Option<&'static str> {
    edit.expires_at.flatten().filter(|end| *end <= member.pith.store.now())?;
    Some("That end is in the past, so the link will stop leading to its destination at once.")
}
