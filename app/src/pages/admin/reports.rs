use axum::extract::Path;
use leptos::prelude::*;
use serde::Deserialize;
use service::features::moderation::reports::{self, Case, Report};
use service::links::LinkWithOwner;

use super::links::{about, owner_link};
use super::tabs::tabs;
use crate::paths;
use crate::ui::{Action, Age, count};
use crate::web::{Member, Parsed, Reply, with_query};

const REPORTS_SHOWN: usize = 5;

pub async fn page(member: Member) -> Reply {
    let cases = reports::queue(&member.pith.store, &member.actor).await?;
    let content = move || {
        let none = cases.is_empty().then(|| {
            view! {
                <div class="card empty">
                    <h2>"No reports"</h2>
                    <p>"Anyone can " <a href=paths::REPORT>"report a link"</a> ", also from its preview."</p>
                </div>
            }
        });
        view! { {tabs()} {none} {cases.into_iter().map(case).collect_view()} }
    };
    member.render("Reports", content).await
}

fn case(Case { about: LinkWithOwner { link, owner, .. }, mut reports }: Case) -> AnyView {
    let id = link.id;
    let address = link.address().to_owned();
    let total = count(reports.len(), "report");
    let hosts = std::collections::BTreeSet::from_iter(link.destinations().filter_map(|it| it.host()));
    let same_host = hosts.into_iter().map(|host| {
        let href = with_query(paths::ADMIN_LINKS, &[("host", host.as_str())]);
        view! { <a href=href>"All links to " {host}</a> }
    });
    let newest = reports.iter().map(|report| report.id).max().unwrap_or_default().to_string();
    let now = Vec::from_iter(link.destinations().map(|it| format!("{:.2000}", it.as_str())));
    let then = reports.iter().flat_map(|report| report.destinations.iter().flat_map(|all| all.lines()));
    let then = std::collections::BTreeSet::from_iter(then.filter(|it| !now.iter().any(|same| same == it)));
    let sites = view! {
        {now.iter().map(|it| site("Leads to", it)).collect_view()}
        {then.into_iter().map(|it| site("When reported, led to", it)).collect_view()}
    };
    // Those that say something come first.
    reports.sort_by_key(|report| report.details.is_empty());
    view! {
        <section class="card stack">
            <header class="head">
                <div class="about">{about(&link, &address)}</div>
                <span class="badge bad">{total}</span>
            </header>
            <dl class="sites">{sites}</dl>
            <ul class="reports">{reports.into_iter().take(REPORTS_SHOWN).map(report).collect_view()}</ul>
            <div class="buttons">
                <Action
                    to=paths::ADMIN_LINK_DISABLE.of(id)
                    label=format!("Disable {address}")
                    class="button primary"
                >
                    "Disable"
                </Action>
                <Action to=paths::ADMIN_LINK_DISMISS.of(id) label=format!("Dismiss {address}") value=newest>
                    "Dismiss"
                </Action>
                {same_host.collect_view()}
                {owner.map(owner_link)}
            </div>
        </section>
    }
    .into_any()
}

/// It wraps, since what a host really is shows only at its end.
fn site(label: &'static str, destination: &str) -> AnyView {
    let host = domain::Destination::stored(destination).ok().and_then(|it| it.host());
    view! {
        <dt>{label}</dt>
        <dd>
            <strong>{host.map(|host| domain::readable_host(&host))}</strong>
            <code>{format!("{destination:.300}")}</code>
        </dd>
    }
    .into_any()
}

fn report(Report { reason, details, created_at, .. }: Report) -> AnyView {
    view! {
        <li>
            <span class="badge">{format!("{reason:?}")}</span> " "
            <span class="note"><Age at=created_at /></span>
            <p dir="auto">{details}</p>
        </li>
    }
    .into_any()
}

/// `value` is the newest report that the page showed.
#[derive(Deserialize)]
struct DismissReports {
    value: Parsed<Option<i64>>,
}

pub async fn dismiss(member: Member, Path(id): Path<String>) -> Reply {
    let form: DismissReports = member.form.read();
    reports::dismiss(&member.pith.domains, &member.actor, id.parse()?, form.value.get()?).await?;
    member.done("Dismissed.").await
}
