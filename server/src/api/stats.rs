use axum::Json;
use axum::http::StatusCode;
use axum::response::Response;
use domain::Tags;
use serde::Deserialize;
use service::Error;
use service::statistics::{self, Dimension, PeriodQuery, Statistics, Subject, View};
use utoipa::IntoParams;

use super::choices;
use super::problem::{Refusals, Reply};
use super::request::{Caller, Path, Query};
use super::stats_json::{Comparison, LinkStats, LinkStatsPage, Stats};

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct StatsQuery {
    /// The first moment included: a time, or a date in `tz`. By default, the start of `period`.
    from: Option<String>,
    /// The first moment left out. By default, now.
    to: Option<String>,
    /// `today`, `24h`, `7d`, `30d` (the default), `last-month`, `90d`, `12m` or `all`.
    #[param(value_type = Option<choices::Period>, inline)]
    period: Option<String>,
    /// An IANA time zone. By default, `UTC`.
    tz: Option<String>,
    /// `hour`, `day` (the default) or `month`.
    #[param(value_type = Option<choices::Interval>, inline)]
    interval: Option<String>,
    /// Only the links that have this tag. To compare, several with commas between them, and double quotes
    /// round one that holds a comma.
    tag: Option<String>,
    /// Only the link with this id. To compare, several with commas between them.
    link: Option<String>,
    /// This and the next eleven keep the clicks with that name in its breakdown. `(none)` is an unknown one.
    country: Option<String>,
    city: Option<String>,
    referrer: Option<String>,
    device: Option<String>,
    browser: Option<String>,
    os: Option<String>,
    language: Option<String>,
    utm_source: Option<String>,
    utm_medium: Option<String>,
    utm_campaign: Option<String>,
    alias: Option<String>,
    destination: Option<String>,
    /// With `true`, only QR scans. With `false`, all but those.
    #[param(value_type = Option<bool>)]
    scan: Option<String>,
    /// Only the list of links uses it.
    limit: Option<i64>,
    /// For the list of links: the `next_cursor` of the page before.
    cursor: Option<String>,
    /// Only CSV uses it.
    table: Option<String>,
}

impl StatsQuery {
    async fn view(self, Caller { pith, actor }: &Caller) -> Result<View, Error> {
        let subject = self.tag.clone().map_or(Subject::Workspace, Subject::Tag);
        let mut statistics = Statistics::open(&pith.link_store, actor, subject).await?;
        if let Some(id) = &self.link {
            statistics.narrow_to(id.parse()?).await?;
        }
        statistics.view(&self.parse()?).await
    }

    fn parse(self) -> Result<statistics::Query, Error> {
        let names = [
            (Dimension::Country, self.country),
            (Dimension::City, self.city),
            (Dimension::Referrer, self.referrer),
            (Dimension::Device, self.device),
            (Dimension::Browser, self.browser),
            (Dimension::Os, self.os),
            (Dimension::Language, self.language),
            (Dimension::UtmSource, self.utm_source),
            (Dimension::UtmCampaign, self.utm_campaign),
            (Dimension::Alias, self.alias),
            (Dimension::Destination, self.destination),
            (Dimension::UtmMedium, self.utm_medium),
        ];
        let filters = names.into_iter().filter_map(|(by, name)| Some((by, name?))).collect();
        let interval = self.interval.or(Some("day".into()));
        let period = PeriodQuery {
            preset: self.period,
            from: self.from,
            to: self.to,
            until: None,
            zone: self.tz,
            interval,
        };
        Ok(statistics::Query { period, filters, scan: statistics::Query::parse_scan(self.scan.as_deref())? })
    }
}

/// Get the statistics of all your links, or of a tag
#[utoipa::path(get, path = "/api/v1/stats", tag = "Statistics", operation_id = "get_stats",
    params(StatsQuery),
    responses((status = 200, body = Stats, description = "The figures."), Refusals)
)]
pub async fn get(caller: Caller, Query(query): Query<StatsQuery>) -> Reply<Json<Stats>> {
    let view = query.view(&caller).await?;
    Ok(Json(Stats::new(&view, &view.report().await?, view.tags().await?)))
}

/// Get a link's statistics
#[utoipa::path(get, path = "/api/v1/links/{id}/stats", tag = "Statistics", operation_id = "get_link_stats",
    params(("id" = String, Path), StatsQuery),
    responses((status = 200, body = Stats, description = "The figures."), Refusals)
)]
pub async fn of_link(
    caller: Caller,
    Path(id): Path<String>,
    Query(query): Query<StatsQuery>,
) -> Reply<Json<Stats>> {
    get(caller, Query(StatsQuery { link: Some(id), ..query })).await
}

/// Erase a link's statistics
///
/// Its counts go back to zero, and its clicks leave the statistics of its tags and workspace.
#[utoipa::path(delete, path = "/api/v1/links/{id}/stats", tag = "Statistics",
    operation_id = "erase_link_stats",
    params(("id" = String, Path)),
    responses((status = 204, description = "They are erased."), Refusals)
)]
pub async fn erase(Caller { pith, actor }: Caller, Path(id): Path<String>) -> Reply<StatusCode> {
    statistics::erase(&pith.store, &actor, id.parse()?).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List every link with its figures for a period
///
/// Those with the most clicks come first, and those with none come last.
#[utoipa::path(get, path = "/api/v1/stats/links", tag = "Statistics", operation_id = "list_link_stats",
    params(
        StatsQuery,
        (
            "limit" = Option<u64>,
            Query,
            minimum = 1,
            maximum = 200,
            description = "From 1 to 200. By default, 50."
        )
    ),
    responses((status = 200, body = LinkStatsPage, description = "The links."), Refusals)
)]
pub async fn links(caller: Caller, Query(mut query): Query<StatsQuery>) -> Reply<Json<LinkStatsPage>> {
    let cursor = query.cursor.take();
    let limit = query.limit.map_or(50, |limit| limit.max(0).unsigned_abs());
    let view = query.view(&caller).await?;
    let page = view.links(cursor.as_deref(), limit).await?;
    let conversions = view.conversions().await?;
    let items = page
        .items
        .into_iter()
        .map(|figures| LinkStats::new(&caller.pith, figures, conversions.as_ref()))
        .collect();
    Ok(Json(LinkStatsPage { items, next_cursor: page.next_cursor }))
}

/// Compare two to five tags or links
///
/// A link that has two of the tags counts in full under each.
#[utoipa::path(get, path = "/api/v1/stats/compare", tag = "Statistics", operation_id = "compare_stats",
    params(StatsQuery),
    responses((status = 200, body = Comparison, description = "The figures of each."), Refusals)
)]
pub async fn compare(
    Caller { pith, actor }: Caller,
    Query(query): Query<StatsQuery>,
) -> Reply<Json<Comparison>> {
    let tags = query.tag.iter().flat_map(|list| Tags::split(list)).map(|tag| Ok(Subject::Tag(tag)));
    let ids = query.link.iter().flat_map(|list| list.split(','));
    let links = ids.map(|id| id.trim().parse().map(Subject::Link));
    let subjects = tags.chain(links).collect::<Result<_, Error>>()?;
    Ok(Json(statistics::compare(&pith.link_store, &actor, subjects, &query.parse()?).await?.into()))
}

/// Download statistics or single visits as CSV
#[utoipa::path(get, path = "/api/v1/stats/csv", tag = "Statistics", operation_id = "get_stats_csv",
    params(
        StatsQuery,
        (
            "table" = inline(Option<choices::StatsTable>),
            Query,
            description = "`series` (the default), `links`, `tags`, `visits`, or a filter such as `country`."
        )
    ),
    responses((status = 200, description = "The table.", content(("text/csv"))), Refusals)
)]
pub async fn csv(caller: Caller, Query(query): Query<StatsQuery>) -> Reply<Response> {
    let table = query.table.as_deref().unwrap_or("series").parse()?;
    Ok(app::download(query.view(&caller).await?.csv(table).await?))
}
