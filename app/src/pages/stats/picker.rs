//! The period, and the filters in force.

use leptos::prelude::*;
use service::Time;
use service::statistics::{Dimension, Interval, Preset, Subject, UNKNOWN};

use super::names::{heading, isolated, label};
use super::section::Section;
use super::view_url::PERIOD;
use crate::islands::{Icon, Shape};
use crate::ui::{Menu, options, zone_list};

pub fn picker(section: &Section) -> AnyView {
    let view = &section.url.chosen;
    let is_custom = view.from.is_some() || view.until.is_some();
    let chosen = view.period.as_deref().unwrap_or(Preset::default().name());
    let preset = |preset: Preset| {
        let text = match preset {
            Preset::Today => "Today",
            Preset::Day => "24 hours",
            Preset::Week => "7 days",
            Preset::Month => "30 days",
            Preset::Quarter => "90 days",
            Preset::Year => "12 months",
            Preset::All => "All time",
        };
        let href =
            section.url.with(&[("period", preset.name()), ("from", ""), ("until", ""), ("interval", "")]);
        view! {
            <a href=href aria-current=(!is_custom && chosen == preset.name()).then_some("true")>{text}</a>
        }
    };
    let period = &section.view.period;
    let [first, last] =
        [period.range.start, Time(period.range.end.0 - 1)].map(|at| period.zone.format(at, "%-d %b %Y"));
    let dates = if first == last { first } else { format!("{first} – {last}") };
    let is_public = section.view.of.is_public;
    let presets = if is_public { &Preset::PUBLIC[..] } else { &Preset::ALL[..] };
    let dates = match is_public {
        true => view! { <p class="muted">{dates}</p> }.into_any(),
        false => view! {
            <details open=section.refusal.is_some()>
                <summary>{dates} <Icon shape=Shape::Chevron /></summary>
                {custom(section)}
            </details>
        }
        .into_any(),
    };
    view! {
        <div class="picker">
            <nav class="choices" aria-label="Period">
                {presets.iter().copied().map(preset).collect_view()}
            </nav>
            {dates}
        </div>
        {filters(section)}
    }
    .into_any()
}

fn custom(section: &Section) -> AnyView {
    let period = &section.view.period;
    let field = |name: &'static str, text: &'static str, kind: &'static str, shown: String| {
        let value = section.url.typed.filled(name).map_or(shown, String::from);
        let is_refused = section.refusal.as_ref().is_some_and(|refusal| refusal.field() == Some(name));
        view! {
            <div class="field">
                <label for=name>{text}</label>
                <input
                    id=name
                    name=name
                    type=kind
                    value=value
                    list=(name == "tz").then_some("zones")
                    aria-invalid=is_refused.then_some("true")
                    aria-describedby=is_refused.then_some("refusal")
                />
            </div>
        }
    };
    let date = |at| period.zone.format(at, "%F");
    let intervals = options([("", "Automatic")])
        .into_iter()
        .chain(Interval::ALL.map(|it| (it.name().into(), format!("By {}", it.name()))));
    view! {
        <form class="card custom" action=section.url.path()>
            {section.url.hidden_fields(&PERIOD)}
            {field("from", "From", "date", date(period.range.start))}
            {field("until", "To", "date", date(Time(period.range.end.0 - 1)))}
            {field("tz", "Time zone", "text", period.zone.name().into())}
            {zone_list()}
            <Menu name="interval" label="Chart" options=intervals.collect() />
            <button class="button primary">"Apply"</button>
            {section.refusal.as_ref().map(|refusal| view! {
                <p id="refusal" class="note bad" role="alert">{refusal.to_string()}</p>
            })}
        </form>
    }
    .into_any()
}

fn filters(section: &Section) -> Option<AnyView> {
    let url = &section.url;
    let of = &section.view.of;
    let link = of.link.as_ref().filter(|_| !matches!(of.subject, Subject::Link(_)));
    let link = link.map(|link| ("link", "Link", isolated(Dimension::Alias, format!("/{}", link.address()))));
    let named = Dimension::ALL.into_iter().filter_map(|by| {
        let name = url.fields.filled(by.name())?;
        Some((by.name(), heading(by), isolated(by, label(by, Some(name).filter(|name| *name != UNKNOWN)))))
    });
    let chip = |(field, heading, text): (&str, &'static str, AnyView)| {
        view! {
            <a class="chip" href=url.with(&[(field, "")])>
                <span class="unseen">"Remove the filter "</span>
                <span class="muted">{heading}</span>
                {text}
                <Icon shape=Shape::Cross />
            </a>
        }
    };
    let chips: Vec<_> = link.into_iter().chain(named).map(chip).collect();
    (!chips.is_empty()).then(|| view! { <div class="buttons chips">{chips}</div> }.into_any())
}
