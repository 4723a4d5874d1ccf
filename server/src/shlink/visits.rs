//! Single visits. Those that reach no link, Shlink's orphans, aren't recorded.

use axum::Json;
use serde_json::{Value, json};
use service::domains::DomainId;
use service::links::{self, Window};
use service::statistics::{self, Dimension, Subject, Visit, VisitCriteria};
use service::{Error, Result};

use super::listing::{self, Page, visits_summary};
use super::problem::{Problem, Reply};
use super::request::{Addressed, Caller, Named, Query, write_time};

const ORPHAN_TYPES: [&str; 3] = ["invalid_short_url", "base_url", "regular_404"];

/// What isn't kept is empty or zero, as Shlink gives what it doesn't know.
fn show((visit, followed): (Visit, Option<String>)) -> Value {
    let name = |dimension| visit.name(dimension).unwrap_or_default();
    let country = name(Dimension::Country);
    let city = name(Dimension::City);
    // Shlink's web client parses this for its charts, and looks for these words.
    let system = match name(Dimension::Os) {
        "iOS" => "iPhone",
        "macOS" => "Macintosh",
        "ChromeOS" => "CrOS",
        other => other,
    };
    let agent =
        format!("{} {system}", name(Dimension::Browser).replace("Samsung Internet", "SamsungBrowser"));
    let referrer = visit.name(Dimension::Referrer).map(|host| format!("https://{host}/"));
    let city = city.strip_suffix(&format!(", {country}")).unwrap_or(city);
    json!({
        "referer": referrer.unwrap_or_default(),
        "date": write_time(visit.at),
        "userAgent": agent.trim(),
        "visitLocation": {
            "countryCode": country,
            "countryName": country,
            "regionName": "",
            "cityName": city,
            "latitude": 0,
            "longitude": 0,
            "timezone": "",
            "isEmpty": country.is_empty(),
        },
        "potentialBot": visit.is_bot,
        "visitedUrl": followed,
        "redirectUrl": visit.name(Dimension::Destination),
    })
}

async fn page_of(
    Caller { pith, actor }: &Caller,
    query: &Query,
    subject: Subject,
    domain: Option<DomainId>,
) -> Result<Json<Value>> {
    let page = Page::read(query, Window::MOST)?;
    let range = listing::dates(query)?;
    let criteria = VisitCriteria { subject, domain, range, hides_bots: query.is_set("excludeBots") };
    let found = statistics::numbered_visits(&pith.link_store, actor, criteria, page.window()).await?;
    Ok(Json(json!({ "visits": page.of(found, show) })))
}

fn domain_named(caller: &Caller, host: &str) -> Reply<DomainId> {
    caller
        .own_domain(host)
        .map_err(|_| Problem::missing(Error::NotFound, "domain-not-found", "authority", host))
}

fn domain_in(caller: &Caller, query: &Query) -> Reply<Option<DomainId>> {
    query.get("domain").map(|host| domain_named(caller, host)).transpose()
}

pub async fn of_link(Addressed(caller, link): Addressed, query: Query) -> Reply {
    Ok(page_of(&caller, &query, Subject::Link(link.id), None).await?)
}

pub async fn of_tag(caller: Caller, Named(tag): Named, query: Query) -> Reply {
    let domain = domain_in(&caller, &query)?;
    let page = page_of(&caller, &query, Subject::Tag(tag.clone()), domain).await;
    page.map_err(|error| Problem::missing(error, "tag-not-found", "tag", &tag))
}

pub async fn of_domain(caller: Caller, Named(host): Named, query: Query) -> Reply {
    let domain = domain_named(&caller, &host)?;
    Ok(page_of(&caller, &query, Subject::Workspace, Some(domain)).await?)
}

pub async fn of_workspace(caller: Caller, query: Query) -> Reply {
    let domain = domain_in(&caller, &query)?;
    Ok(page_of(&caller, &query, Subject::Workspace, domain).await?)
}

pub async fn overview(Caller { pith, actor }: Caller) -> Reply {
    let totals = links::totals(&pith.store, &actor).await?;
    let counted = visits_summary(totals.clicks, totals.bot_clicks);
    Ok(Json(json!({ "visits": { "nonOrphanVisits": counted, "orphanVisits": visits_summary(0, 0) } })))
}

pub async fn erase(Addressed(Caller { pith, actor }, link): Addressed) -> Reply {
    statistics::erase(&pith.store, &actor, link.id).await?;
    Ok(Json(json!({ "deletedVisits": link.clicks + link.bot_clicks })))
}

pub async fn orphans(_: Caller, query: Query) -> Reply {
    if query.get("type").is_some_and(|kind| !ORPHAN_TYPES.contains(&kind)) {
        return Err(Error::invalid("type", format!("Choose from {}.", ORPHAN_TYPES.join(", "))).into());
    }
    let page = Page::read(&query, Window::MOST)?;
    Ok(Json(json!({ "visits": page.of_nothing() })))
}

pub async fn erase_orphans(_: Caller) -> Json<Value> {
    Json(json!({ "deletedVisits": 0 }))
}
