//! The breakdowns, whose rows are bars that filter the page.

use leptos::prelude::*;
use service::statistics::{Dimension, Table, UNKNOWN};

use super::map::map;
use super::names::{heading, isolated, label};
use super::section::Section;
use crate::islands::{Icon, Shape};
use crate::ui::{Rendering, grouped};

const ROWS: usize = 7;

pub fn cards(section: &Section) -> Option<AnyView> {
    use Dimension::*;
    if section.report.total.clicks == 0 {
        return None;
    }
    let has_something_to_say = |by: &Dimension| match by {
        _ if section.report.by(*by).rows.is_empty() => false,
        Destination | UtmSource | UtmCampaign => !is_blank(section, *by),
        Alias => section.report.by(Alias).rows.len() > 1,
        _ => true,
    };
    let destinations = has_something_to_say(&Destination).then(|| card(section, Destination));
    let rest = [Country, Referrer, City, Device, Browser, Os, Language, UtmSource, UtmCampaign, Alias];
    let rest = rest.into_iter().filter(has_something_to_say).map(|by| card(section, by));
    let cards = view! { {destinations} <div class="cards">{rest.collect_view()}</div> };
    Some(cards.into_any())
}

fn is_blank(section: &Section, by: Dimension) -> bool {
    section.report.by(by).rows.iter().all(|(name, _)| name.is_none())
}

/// The heading of a card, with its download.
pub fn card_head(section: &Section, title: &'static str, table: Table) -> AnyView {
    view! {
        <header>
            <h2>{title}</h2>
            <a class="quiet" href=section.url.csv(table) aria-label=format!("{title} as CSV")>
                <Icon shape=Shape::Download /> "CSV"
            </a>
        </header>
    }
    .into_any()
}

fn card(section: &Section, by: Dimension) -> AnyView {
    let ranking = section.report.by(by);
    let url = &section.url;
    let is_open = url.chosen.all == by.name();
    let shown = if is_open || ranking.rows.len() <= ROWS + 1 { ranking.rows.len() } else { ROWS };
    let other = ranking.other + ranking.rows[shown..].iter().map(|(_, clicks)| clicks).sum::<i64>();
    let share = |clicks: i64| clicks as f64 * 100.0 / section.report.total.clicks as f64;
    let figures = |clicks: i64| {
        let percent = if share(clicks) <= 0.5 { "<1%".into() } else { format!("{:.0}%", share(clicks)) };
        view! { <span>{grouped(clicks)}</span> " " <span class="muted">{percent}</span> }
    };

    let most = ranking.rows.iter().map(|(_, clicks)| *clicks).fold(1, i64::max);
    let rows = ranking.rows[..shown].iter().map(|(name, clicks)| {
        let href = section.narrowed(by.name(), name.as_deref().unwrap_or(UNKNOWN));
        let width = format!("{:.1}%", *clicks as f64 * 100.0 / most as f64);
        let bar = view! { <svg aria-hidden="true"><rect width=width height="100%" rx="4" /></svg> };
        view! {
            <li><a href=href>{bar} {isolated(by, label(by, name.as_deref()))} " " {figures(*clicks)}</a></li>
        }
    });
    let hidden = ranking.rows.len() - shown;
    let other = (other > 0).then(|| {
        let href = (hidden > 0).then(|| format!("{}#{}", url.with(&[("all", by.name())]), by.name()));
        let text = if hidden > 0 { format!("Show {} more", grouped(hidden as i64)) } else { "Other".into() };
        view! { <li class="muted"><a href=href><bdi>{text}</bdi> " " {figures(other)}</a></li> }
    });
    let is_blank = is_blank(section, by);
    let map = (by == Dimension::Country && !is_blank).then(|| map(section));
    view! {
        <section id=by.name() class="card breakdown" class:wide=by == Dimension::Country>
            {card_head(section, heading(by), Table::By(by))}
            <ul>{rows.collect_view()} {other}</ul>
            {(ranking.is_folded && !section.view.of.is_public).then(|| view! {
                <p class="note">"There were too many names to keep, so the smaller counts may be low."</p>
            })}
            {map}
            {(by == Dimension::Country && !is_blank).then(credit)}
            {(by == Dimension::City && is_blank).then(|| how_to_find_cities(section))}
        </section>
    }
    .into_any()
}

/// The licence of the built-in table asks for it.
fn credit() -> AnyView {
    view! {
        <p class="note">
            "With data from " <a href="https://www.ipfire.org/location">"IPFire Location"</a> ", under "
            <a href="https://creativecommons.org/licenses/by-sa/4.0/">"CC BY-SA 4.0"</a> "."
        </p>
    }
    .into_any()
}

fn how_to_find_cities(section: &Section) -> Option<AnyView> {
    let is_off = !section.view.of.is_public && !Rendering::read(|page| page.pith.knows_cities());
    let advice = view! {
        <p class="note">
            "This is off. To turn it on, set " <code>"PITH_GEOIP_FILE"</code>
            " to a MaxMind or DB-IP file, or " <code>"PITH_CITY_HEADER"</code>
            " to the header in which your proxy gives the city."
        </p>
    };
    is_off.then(|| advice.into_any())
}
