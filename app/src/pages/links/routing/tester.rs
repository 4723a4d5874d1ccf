//! Who goes where.

use domain::routing::{BROWSERS, DEVICES, SYSTEMS};
use leptos::prelude::*;
use serde::Deserialize;
use service::features::tester::{self, Reason, Trial, Verdict};
use service::links::Link;
use service::statistics::Dimension;
use service::{Result, Zone};

use super::split::shares;
use crate::pages::stats::{code_of, label};
use crate::ui::{Field, Menu, Panel, Rendering, ZoneField, alert_note, options, own_zone};
use crate::web::{LocalTime, Member, Parsed};

#[derive(Deserialize)]
struct DescribeVisitor {
    #[serde(rename = "try")]
    is_sent: bool,
    device: String,
    system: String,
    browser: String,
    country: String,
    city: String,
    ip_address: String,
    language: String,
    query: String,
    path: String,
    at: LocalTime,
    zone: Parsed<Option<Zone>>,
}

impl DescribeVisitor {
    fn trial(self) -> Result<Trial> {
        let code = |by: Dimension, name: &str| code_of(by, name).unwrap_or(name).to_owned();
        Ok(Trial {
            at: self.at.get(&self.zone)?,
            country: code(Dimension::Country, &self.country),
            language: code(Dimension::Language, &self.language),
            device: self.device,
            system: self.system,
            browser: self.browser,
            city: self.city,
            ip_address: self.ip_address,
            query: self.query,
            path: self.path,
        })
    }
}

pub async fn verdict(member: &Member, link: &Link) -> Option<Result<Verdict>> {
    let visitor: DescribeVisitor = member.query.read();
    if !visitor.is_sent {
        return None;
    }
    Some(match visitor.trial() {
        Ok(trial) => tester::try_out(&member.pith.rules, &member.actor, link.id, &trial).await,
        Err(refusal) => Err(refusal),
    })
}

pub fn panel(link: &Link, verdict: Option<Result<Verdict>>) -> AnyView {
    let DescribeVisitor { country, city, ip_address, language, query, path, at, zone, .. } =
        Rendering::read(|page| page.query.read());
    let action = Rendering::read(|page| format!("{}#tester", page.path()));
    let path = link.controls.forwards_path.then_some(path);
    let at = at.text().to_owned();
    let is_in_use = zone.filled().is_some();
    let zone = zone.get().ok().flatten().unwrap_or_else(own_zone);
    let menu = |by, names: &[&str]| {
        let named = names.iter().map(|name| (name.to_string(), label(by, Some(name))));
        options([("", "Unknown")]).into_iter().chain(named).collect()
    };
    let answer = verdict.map(|verdict| match verdict {
        Ok(verdict) => answer(link, verdict),
        Err(refusal) => alert_note(refusal.to_string()),
    });
    view! {
        <div id="tester">
            <Panel title="Who goes where" about="Describe a visitor. Nothing is counted.">
                {answer}
                <form action=action class="stack">
                    <div class="halves">
                        <Menu name="device" label="Their device" options=menu(Dimension::Device, &DEVICES) />
                        <Menu name="system" label="Their system" options=menu(Dimension::Os, &SYSTEMS) />
                        <Menu
                            name="browser"
                            label="Their browser"
                            options=menu(Dimension::Browser, &BROWSERS)
                        />
                        <Field name="language" label="Their language" value=language />
                        <Field name="country" label="Their country" value=country />
                        <Field name="city" label="Their city" value=city />
                    </div>
                    <Field name="ip_address" label="Their IP address" value=ip_address />
                    {path.map(|value| view! {
                        <Field name="path" label="The path that they add" value placeholder="Team/Plans" />
                    })}
                    <Field name="query" label="Their query" value=query placeholder="ref=poster" />
                    <Field
                        name="at"
                        label="When"
                        kind="datetime-local"
                        value=at
                        hint="If empty, the present moment."
                    />
                    <ZoneField zone is_in_use />
                    <div class="buttons"><button class="button" name="try" value="1">"Try it"</button></div>
                </form>
            </Panel>
        </div>
    }
    .into_any()
}

fn answer(link: &Link, Verdict { status, reason, shares: destinations }: Verdict) -> AnyView {
    let text = match reason {
        Reason::Rule(place) => format!("Rule {} sends them to", place + 1),
        Reason::NoRule => "No rule takes them, so they go to".into(),
        Reason::Fallback if status == service::links::Status::Active => {
            "The destination is broken, so they go elsewhere".into()
        }
        Reason::Fallback => format!("The link is {} then, so they go to the fallback", status.name()),
        Reason::Stopped => format!("The link is {} then, so they are turned away.", status.name()),
    };
    let is_asked = link.controls.password.is_some() && matches!(reason, Reason::Rule(_) | Reason::NoRule);
    view! {
        <div class="verdict" role="status">
            <strong>{text}</strong>
            {shares(destinations)}
            {is_asked.then(|| view! { <p class="note">"They must give the password first."</p> })}
        </div>
    }
    .into_any()
}
