use leptos::prelude::*;
use service::statistics::Dimension;

use super::names::{COUNTRIES, Country};
use super::section::Section;
use crate::ui::count;

const SHADES: f64 = 5.0;

/// It only repeats the list beside it, which is where the keyboard and screen readers go.
pub fn map(section: &Section) -> AnyView {
    let rows = &section.report.by(Dimension::Country).rows;
    let clicks_in =
        |code| rows.iter().find(|(name, _)| name.as_deref() == Some(code)).map(|(_, clicks)| *clicks);
    let most = rows.iter().find(|(name, _)| name.is_some()).map_or(1, |(_, clicks)| *clicks);

    // A country too small for the scale is a short path, and must lie on top of its neighbours.
    let mut countries: Vec<_> = COUNTRIES.iter().filter(|country| !country.outline.is_empty()).collect();
    countries.sort_by_key(|country| std::cmp::Reverse(country.outline.len()));
    let draw = |country: &'static Country| {
        let Some(clicks) = clicks_in(country.code) else {
            return view! { <path d=country.outline /> }.into_any();
        };
        let shade = ((clicks as f64 / most as f64).sqrt() * SHADES).ceil();
        view! {
            <g class=format!("shade-{shade}")>
                <a href=section.narrowed("country", country.code) tabindex="-1">
                    <title>{format!("{}: {}", country.name, count(clicks, "click"))}</title>
                    <path d=country.outline />
                </a>
            </g>
        }
        .into_any()
    };
    view! {
        <svg class="map" viewBox="0 0 800 360" aria-hidden="true">
            {countries.into_iter().map(draw).collect_view()}
        </svg>
    }
    .into_any()
}
