//! All that a statistics page shows is said in its address.

use leptos::prelude::*;
use service::stats::{Dimension, PeriodQuery, Query, Statistics, Table};

use crate::ui::browser_zone;
use crate::web::{Fields, Guest};

/// Besides the filters. `cursor` and `all` aren't carried from one view to the next.
const LASTING: [&str; 10] =
    ["token", "list", "tag", "link", "period", "from", "until", "tz", "interval", "show"];

pub const PERIOD: [&str; 5] = ["period", "from", "until", "tz", "interval"];

pub fn query(guest: &Guest) -> Query {
    let text = |name| guest.query.filled(name).map(String::from);
    let zone = text("tz").or(browser_zone(guest).map(|zone| zone.name().into()));
    let period = PeriodQuery {
        preset: text("period"),
        from: text("from"),
        to: None,
        until: text("until"),
        zone,
        interval: text("interval"),
    };
    Query {
        period,
        filters: Dimension::ALL.into_iter().filter_map(|by| Some((by, text(by.name())?))).collect(),
    }
}

pub async fn narrow(guest: &Guest, statistics: &mut Statistics) -> service::Result<()> {
    match guest.query.filled("link") {
        Some(id) => statistics.narrow_to(id.parse()?).await,
        None => Ok(()),
    }
}

#[derive(Clone)]
pub struct Address {
    path: String,
    pub fields: Fields,
    /// The fields of a period that was refused, which its form shows again and no link carries on.
    pub typed: Fields,
}

impl Address {
    pub fn of(guest: &Guest, is_period_refused: bool) -> Self {
        let fields = guest.query.without(if is_period_refused { &PERIOD } else { &[] });
        Self {
            path: guest.here.split('?').next().unwrap_or_default().into(),
            fields,
            typed: guest.query.clone(),
        }
    }

    pub fn path(&self) -> String {
        self.path.clone()
    }

    /// This view with some fields changed. An empty value takes one out.
    pub fn with(&self, changes: &[(&str, &str)]) -> String {
        format!("{}?{}", self.path, self.query_with(changes))
    }

    pub fn csv(&self, table: Table) -> String {
        format!("{}/csv?{}", self.path, self.query_with(&[("table", table.name())]))
    }

    /// Carries the view through a form that has the other fields.
    pub fn hidden_fields(&self, others: &[&str]) -> AnyView {
        let kept = lasting().filter(|name| !others.contains(name));
        let filled = kept.filter_map(|name| Some((name, self.fields.filled(name)?.to_owned())));
        filled
            .map(|(name, value)| view! { <input type="hidden" name=name value=value /> })
            .collect_view()
            .into_any()
    }

    fn query_with(&self, changes: &[(&str, &str)]) -> String {
        let kept: Vec<_> =
            lasting().filter(|name| changes.iter().all(|(changed, _)| changed != name)).collect();
        let added: Vec<_> = changes.iter().copied().filter(|(_, value)| !value.is_empty()).collect();
        self.fields.encode(&kept, &added)
    }
}

fn lasting() -> impl Iterator<Item = &'static str> {
    LASTING.into_iter().chain(Dimension::ALL.map(Dimension::name))
}
