//! A few tags or links in one chart.

use axum::http::StatusCode;
use axum::response::IntoResponse;
use leptos::prelude::*;
use serde::Deserialize;
use service::statistics::{self, COMPARED, Comparison, Counts, Point, Report, Statistics, Subject};
use service::{Error, links};

use super::chart::column;
use super::conversions;
use super::figures::{METRICS, Metric};
use super::layout::reach;
use super::picker::{picker, scan_choice};
use super::scale::{Scale, date_formats};
use super::tabs::tabs;
use super::view_url::{self, PERIOD, ViewUrl};
use crate::paths;
use crate::ui::{Checks, alert_banner, choices, grouped};
use crate::web::{Member, Reply, status_of};

#[derive(Deserialize)]
struct Compared {
    tags: Vec<String>,
    links: Vec<String>,
}

pub async fn page(member: Member) -> Reply {
    let chosen: Compared = member.query.read();
    let (pith, actor) = (&member.pith, &member.actor);
    let ids = chosen
        .links
        .iter()
        .take(COMPARED.end() + 1)
        .map(|id| id.parse())
        .collect::<service::Result<Vec<_>>>()?;
    let links = links::get_many(&pith.store, actor, &ids).await?;
    let tags = links::tags(&pith.store, actor).await?;
    let subjects =
        chosen.tags.iter().cloned().map(Subject::Tag).chain(links.iter().map(|link| Subject::Link(link.id)));
    let subjects = &Vec::from_iter(subjects);
    let compare =
        |query| async move { statistics::compare(&pith.link_store, actor, subjects.clone(), &query).await };
    let (comparison, refusal) = match view_url::in_period(&member, compare).await {
        Ok((comparison, refusal)) => (Some(comparison), refusal),
        Err(refusal) if refusal.field() == Some("tag") => {
            (None, Some(refusal).filter(|_| !subjects.is_empty()))
        }
        Err(failure) => return Err(failure.into()),
    };
    let status = refusal.as_ref().map_or(StatusCode::OK, |it| status_of(it.code()));
    let url = ViewUrl::of(&member, comparison.is_some() && refusal.is_some());
    let content = move || {
        let links =
            Vec::from_iter(links.iter().map(|link| (link.id.to_string(), format!("/{}", link.address()))));
        let result = match &comparison {
            Some(comparison) => result(comparison, &url, refusal.as_ref()),
            None => refusal.map(|it| alert_banner(it.to_string())).into_any(),
        };
        (tabs(), result, chooser(&url, tags, links, chosen))
    };
    Ok((status, member.render("Compare", content).await?).into_response())
}

fn chooser(url: &ViewUrl, tags: Vec<String>, links: Vec<(String, String)>, chosen: Compared) -> AnyView {
    let tags = Vec::from_iter(tags.into_iter().map(|tag| (tag.clone(), tag)));
    let has_choice = tags.len() + links.len() > 1;
    let form = view! {
        <form action=paths::COMPARE class="stack">
            {url.hidden_fields(&["tags", "links"])}
            {(!tags.is_empty()).then(|| view! {
                <Checks name="tags" label="Tags" options=tags chosen=chosen.tags />
            })}
            {(!links.is_empty()).then(|| view! {
                <Checks name="links" label="Links" options=links chosen=chosen.links />
            })}
            <div class="buttons"><button class="button primary">"Compare"</button></div>
        </form>
    };
    view! {
        <section class="card stack chooser">
            <h2>"Choose from two to five"</h2>
            {has_choice.then_some(form)}
            <p class="note">
                "To compare single links, tick them in " <a href=paths::HOME>"the list"</a> "."
            </p>
        </section>
    }
    .into_any()
}

fn name_of(of: &Statistics) -> String {
    match (&of.subject, &of.link) {
        (Subject::Tag(tag), _) => tag.clone(),
        (_, link) => link.as_ref().map(|link| format!("/{}", link.address())).unwrap_or_default(),
    }
}

fn result(comparison: &Comparison, url: &ViewUrl, refusal: Option<&Error>) -> AnyView {
    let Comparison { view, lines } = comparison;
    let metrics = &METRICS[..3];
    let metric = *metrics.iter().find(|it| it.name == url.chosen.show).unwrap_or(&metrics[0]);
    let shown = metrics.iter().map(|it| (url.with(&[("show", it.name)]), it.heading, it.name == metric.name));
    let beside = (choices("What is charted", shown), scan_choice(url, Counts::default())).into_any();
    let row = |(number, (of, report)): (usize, &(Statistics, Report))| {
        let href = match &of.subject {
            Subject::Link(id) => format!("{}?{}", paths::LINK.of(id), url.fields.encode(&PERIOD, &[])),
            _ => format!("{}?{}", paths::STATS, url.fields.encode(&PERIOD, &[("tag", &name_of(of))])),
        };
        let cell = |it: &Metric| {
            view! {
                <td class="number" data-label=it.heading>{grouped((it.of)(report.total))}</td>
            }
        };
        view! {
            <tr>
                <th scope="row" class="about">
                    <div class="line">
                        <svg class="key" aria-hidden="true">
                            <path class=format!("series s{number}") d="M0 6H28" />
                        </svg>
                        <a class="title" href=href dir="auto">{name_of(of)}</a>
                    </div>
                    {conversions::line(report, report.total.clicks, |it| it.total.clone())}
                </th>
                {metrics.iter().map(cell).collect_view()}
            </tr>
        }
    };
    view! {
        {picker(url, view, refusal, beside)}
        {reach(view).map(|text| view! { <p class="banner warn">{text}</p> })}
        <div class="card overview sheet">
            {chart(comparison, metric)}
            <table>
                <thead>
                    <tr>
                        <th scope="col">"Compared"</th>
                        {metrics.iter().map(|it| view! {
                            <th scope="col" class="number">{it.heading}</th>
                        }).collect_view()}
                    </tr>
                </thead>
                <tbody>{lines.iter().enumerate().map(row).collect_view()}</tbody>
            </table>
        </div>
        <p class="note">"A link with two of these tags counts in full under each."</p>
    }
    .into_any()
}

fn chart(Comparison { view, lines }: &Comparison, metric: Metric) -> AnyView {
    let Some((_, Report { series, .. })) = lines.first() else { return ().into_any() };
    let values =
        |report: &Report| Vec::from_iter(report.series.iter().map(|point| (metric.of)(point.counts)));
    let values = Vec::from_iter(lines.iter().map(|(_, report)| values(report)));
    let scale = Scale::new(series.len(), values.iter().flatten().copied().max().unwrap_or(0));
    let (_, long) = date_formats(&view.period, series.len());
    let column = |(at, point): (usize, &Point)| {
        let each = lines
            .iter()
            .zip(&values)
            .map(|((of, _), values)| format!("{:.16} {}", name_of(of), grouped(values[at])));
        column(&scale, at, 0, view.period.zone.format(point.start, long), Vec::from_iter(each).join(" · "))
    };
    let line = |(number, values): (usize, &Vec<i64>)| {
        view! {
            <path class=format!("series s{number}") d=scale.line(values) />
        }
    };
    view! {
        <svg
            class="chart"
            role="group"
            aria-label=format!("{} by {}", metric.heading, view.period.interval.name())
        >
            {scale.axes(&view.period, series)}
            {series.iter().enumerate().map(column).collect_view()}
            <svg viewBox="0 0 100 100" preserveAspectRatio="none">
                {values.iter().enumerate().map(line).collect_view()}
            </svg>
        </svg>
    }
    .into_any()
}
