use axum::Json;
use serde::{Deserialize, Serialize};
use service::features::checks;
use utoipa::ToSchema;

use super::link_json::Link;
use super::problem::{Refusals, Reply};
use super::request::{Body, Caller, Path};

/// What the checks know of a link's destination.
#[derive(Serialize, ToSchema)]
pub struct Check {
    #[schema(required, format = DateTime)]
    checked_at: Option<String>,
    /// When it was last seen to lead to its page.
    #[schema(required, format = DateTime)]
    worked_at: Option<String>,
    /// What the last check found, if the link is broken.
    #[schema(required)]
    fault: Option<String>,
    /// The other site that a broken link now ends on.
    #[schema(required)]
    moved_to: Option<String>,
}

/// Get what the checks know of a link's destination
#[utoipa::path(get, path = "/api/v1/links/{id}/check", tag = "Links", operation_id = "get_check",
    params(("id" = String, Path)),
    responses((status = 200, body = Check, description = "What they know."), Refusals)
)]
pub async fn get(Caller { pith, actor }: Caller, Path(id): Path<String>) -> Reply<Json<Check>> {
    let checks::Check { checked_at, worked_at, fault, moved_to } =
        checks::get(&pith.store, &actor, id.parse()?).await?;
    let [checked_at, worked_at] = [checked_at, worked_at].map(|at| at.map(|at| at.to_string()));
    Ok(Json(Check { checked_at, worked_at, fault, moved_to }))
}

/// The site to accept.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AcceptedSite {
    /// The check's `moved_to`, so that no other site is accepted unseen.
    site: Option<String>,
}

/// Accept a broken link as it is
///
/// If it ends on another site, it is expected to from now on. Otherwise its count of failures starts again.
#[utoipa::path(post, path = "/api/v1/links/{id}/check/accept", tag = "Links", operation_id = "accept_site",
    params(("id" = String, Path)),
    request_body = AcceptedSite,
    responses((status = 200, body = Link, description = "The link, which is no longer broken."), Refusals)
)]
pub async fn accept(
    Caller { pith, actor }: Caller,
    Path(id): Path<String>,
    Body(AcceptedSite { site }): Body<AcceptedSite>,
) -> Reply<Json<Link>> {
    Ok(Json(Link::new(&pith, checks::accept(&pith.checks, &actor, id.parse()?, site.as_deref()).await?)))
}

/// Repoint a broken link to an archived copy
///
/// The copy is the Wayback Machine's latest from before the destination last worked.
#[utoipa::path(post, path = "/api/v1/links/{id}/check/archive", tag = "Links", operation_id = "use_archive",
    params(("id" = String, Path)),
    responses((status = 200, body = Link, description = "The link, with the copy as its `url`."), Refusals)
)]
pub async fn use_archive(Caller { pith, actor }: Caller, Path(id): Path<String>) -> Reply<Json<Link>> {
    Ok(Json(Link::new(&pith, checks::use_archive(&pith.checks, &actor, id.parse()?).await?)))
}
