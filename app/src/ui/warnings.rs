//! The banners for what has gone wrong, or waits for an admin.

use leptos::prelude::*;
use service::redirect::journal::Cause;
use service::runtime::health::Warning;

use super::alerts::alert_banner;
use super::form::Action;
use super::rendering::Rendering;
use super::wording::{Moment, count, grouped};
use crate::paths;
use crate::web::with_query;

pub(super) fn warning(warning: Warning) -> AnyView {
    let (text, at) = match &warning {
        Warning::RefusingWrites => {
            let text = "The database is locked or full, so nothing can be changed. Links go on redirecting, \
                        and their clicks will be counted when it is back.";
            return alert_banner(text.into());
        }
        Warning::Shortage(text) | Warning::Https(text) => return alert_banner(text.clone()),
        Warning::Reports(links) => return review_banner("Reported links", *links, paths::ADMIN_REPORTS),
        Warning::Applicants(users) => {
            return review_banner(
                "Accounts to approve",
                *users,
                &with_query(paths::ADMIN_USERS, &[("status", "pending")]),
            );
        }
        Warning::DomainClaims(claims) => {
            return review_banner("Domains that are not yet proved", *claims, paths::ADMIN_DOMAINS);
        }
        Warning::FailingJobs(jobs) => {
            return review_banner("Jobs that are failing", *jobs, paths::ADMIN_MACHINES);
        }
        Warning::Panicked(task, message) => (
            format!("The background task “{}” crashed, and was started again: {message:.300}", task.name()),
            None,
        ),
        Warning::HiddenVisitors(proxy) => (proxy.advice(), None),
        Warning::UntrustedProxy(peer) => {
            let text = format!(
                "{peer} sent X-Forwarded-For, which was ignored. If it is your proxy, add it to \
                 PITH_TRUSTED_PROXIES. Until then, all its visitors share one address and one sign-in limit."
            );
            (text, None)
        }
        Warning::ClicksLost(loss) if loss.cause == Cause::Behind => {
            let text = format!(
                "The statistics fell behind, and the journal neared PITH_JOURNAL_MB. They are short of {}, \
                 which the links’ totals do have. Last seen ",
                count(loss.clicks, "click")
            );
            (text, Some(loss.last_at))
        }
        Warning::ClicksLost(loss) => {
            let clicks =
                if loss.clicks == 0 { "Some clicks may have".into() } else { count(loss.clicks, "click") };
            let why = match loss.cause {
                Cause::Limit | Cause::Behind => "the journal reached its limit, PITH_JOURNAL_MB",
                Cause::Disk => "the journal’s disk was full or failing",
                Cause::Damage => "a journal file was damaged",
                Cause::Foreign => "a journal file from another database or a newer release was set aside",
            };
            (
                format!(
                    "{clicks} {} uncounted because {why}. Last seen ",
                    if loss.clicks == 0 { "gone" } else { "went" }
                ),
                Some(loss.last_at),
            )
        }
    };
    view! {
        <div class="banner warn" role="status">
            <p>{text} {at.map(|at| view! { <Moment at /> })}</p>
            <Action to=paths::ADMIN_DISMISS_WARNINGS class="quiet strong">"Dismiss"</Action>
        </div>
    }
    .into_any()
}

/// It isn't shown on the page that it leads to.
fn review_banner(what: &str, how_many: u64, href: &str) -> AnyView {
    let text = format!("{what}: {}", grouped(how_many as i64));
    let is_there =
        Rendering::read(|page| href.starts_with(page.path()) && page.path().starts_with(paths::ADMIN));
    (!is_there)
        .then(|| {
            view! {
                <div class="banner warn">
                    <p>{text}</p>
                    <a class="quiet strong" href=href.to_owned()>"Review"</a>
                </div>
            }
        })
        .into_any()
}
