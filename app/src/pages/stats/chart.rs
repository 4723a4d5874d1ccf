//! The large chart. Everything is placed in percentages, so it fills any width with its text unscaled.

use leptos::prelude::*;
use service::statistics::{Interval, Point, Table};

use super::figures::{METRICS, charted};
use super::section::Section;
use crate::islands::{Icon, Shape};
use crate::ui::{count, grouped};

/// With more points than this, the Tab key passes over them.
const MAX_TAB_STOPS: usize = 31;
const DATES: usize = 6;

pub fn chart(section: &Section) -> AnyView {
    let series = &section.report.series;
    let metric = charted(section);
    let period = &section.view.period;
    let (short, long) = match period.interval {
        Interval::Hour if series.len() <= 25 => ("%H:%M", "%a %-d %b, %H:%M"),
        Interval::Hour => ("%-d %b, %H:%M", "%a %-d %b, %H:%M"),
        Interval::Day => ("%-d %b", "%a %-d %b %Y"),
        Interval::Month => ("%b %Y", "%B %Y"),
    };
    let now: Vec<_> = series.iter().map(|point| (metric.of)(point.counts)).collect();
    let before: Vec<_> = series.iter().map(|point| (metric.of)(point.previous)).collect();
    let has_before = before.iter().any(|value| *value > 0);
    let is_flat = !has_before && now.iter().all(|value| *value == 0);
    let nothing = is_flat.then(|| format!("No {}s in this period", metric.unit));
    let scale = Scale::new(series.len(), now.iter().chain(&before).copied().max().unwrap_or(0));

    let level = |value: i64| {
        let y = percent(scale.y(value));
        view! {
            <line x2="100%" y1=y.clone() y2=y.clone() />
            <text class="level" x="-8" y=y>{compact(value)}</text>
        }
    };
    let date = |(at, point): (usize, &Point)| {
        view! {
            <text x=percent(scale.x(at)) y="100%" dy="20">{period.zone.format(point.start, short)}</text>
        }
    };
    let every = series.len().div_ceil(DATES);
    let bar = |(at, point): (usize, &Point)| {
        let when = period.zone.format(point.start, long);
        let value = count(now[at], metric.unit);
        let value = if has_before { format!("{value}, vs {}", grouped(before[at])) } else { value };
        scale.bar(at, now[at], when, value)
    };
    view! {
        <svg
            class="chart"
            role="group"
            aria-label=format!("{} by {}", metric.heading, period.interval.name())
        >
            <g class="levels" aria-hidden="true">{scale.levels().map(level).collect_view()}</g>
            <g class="dates" aria-hidden="true">
                {series.iter().enumerate().skip(every / 2).step_by(every).map(date).collect_view()}
            </g>
            {series.iter().enumerate().map(bar).collect_view()}
            {nothing.map(|text| view! { <text class="nothing" x="50%" y="30%">{text}</text> })}
            {has_before.then(|| view! {
                <svg viewBox="0 0 100 100" preserveAspectRatio="none">
                    <path class="before" d=scale.line(&before) />
                </svg>
            })}
        </svg>
        <div class="legend">
            <span class="note">{has_before.then_some("Dashed: the period before")}</span>
            <a class="quiet" href=section.url.csv(Table::Series) aria-label="CSV of the chart">
                <Icon shape=Shape::Download /> "CSV"
            </a>
        </div>
        {table(section, long)}
    }
    .into_any()
}

/// The same figures, for screen readers.
fn table(section: &Section, format: &str) -> AnyView {
    let row = |point: &Point| {
        let cells = METRICS.map(|metric| view! { <td>{(metric.of)(point.counts)}</td> });
        view! { <tr><th scope="row">{section.view.period.zone.format(point.start, format)}</th>{cells}</tr> }
    };
    view! {
        <div class="unseen">
            <table>
                <caption>"The chart’s figures"</caption>
                <thead>
                    <tr>
                        <th scope="col">"When"</th>
                        {METRICS.map(|metric| view! { <th scope="col">{metric.heading}</th> })}
                    </tr>
                </thead>
                <tbody>{section.report.series.iter().map(row).collect_view()}</tbody>
            </table>
        </div>
    }
    .into_any()
}

struct Scale {
    points: usize,
    /// Between two levels: 1, 2 or 5 times a power of ten.
    step: i64,
    top: i64,
}

impl Scale {
    fn new(points: usize, highest: i64) -> Self {
        let steps = (0..18).flat_map(|power| [1, 2, 5].map(|digit| digit * 10i64.pow(power)));
        let step = steps.into_iter().find(|step| step * 4 >= highest).unwrap_or(highest);
        Self { points, step, top: ((highest + step - 1) / step).max(2) * step }
    }

    fn levels(&self) -> impl Iterator<Item = i64> {
        (0..=self.top).step_by(self.step as usize)
    }

    fn width(&self) -> f64 {
        100.0 / self.points as f64
    }

    fn x(&self, at: usize) -> f64 {
        (at as f64 + 0.5) * self.width()
    }

    fn y(&self, value: i64) -> f64 {
        100.0 - value as f64 * 100.0 / self.top as f64
    }

    /// It runs on to both edges, so that even one point shows.
    fn line(&self, values: &[i64]) -> String {
        let point = |(at, value): (usize, &i64)| format!("L{:.2} {:.2}", self.x(at), self.y(*value));
        format!("M0 {:.2}{}H100", self.y(values[0]), values.iter().enumerate().map(point).collect::<String>())
    }

    /// The whole column takes the pointer, and its words go above the chart, where no bar can cover them.
    fn bar(&self, at: usize, value: i64, when: String, words: String) -> AnyView {
        let x = self.x(at);
        let y = self.y(value);
        let width = self.width();
        let filled = (width * 0.72).min(8.0);
        let is_tab_stop = self.points <= MAX_TAB_STOPS;
        view! {
            <g
                class="point"
                id=format!("point-{at}")
                tabindex=if is_tab_stop { "0" } else { "-1" }
                role="img"
                aria-label=format!("{when}: {words}")
            >
                <rect class="column" x=percent(x - width / 2.0) width=percent(width) height="100%" />
                <rect
                    x=percent(x - filled / 2.0)
                    y=percent(y)
                    width=percent(filled)
                    height=percent(100.0 - y)
                    rx="2"
                />
                <text y="-14"><tspan>{when.clone()}</tspan> <tspan dx="8">{words.clone()}</tspan></text>
            </g>
        }
        .into_any()
    }
}

fn percent(value: f64) -> String {
    format!("{value:.2}%")
}

/// `2.5k`, for the round numbers of an axis.
fn compact(value: i64) -> String {
    let unit =
        [(1_000_000_000, "B"), (1_000_000, "M"), (1_000, "k")].into_iter().find(|(size, _)| value >= *size);
    unit.map_or(value.to_string(), |(size, letter)| format!("{}{letter}", value as f64 / size as f64))
}
