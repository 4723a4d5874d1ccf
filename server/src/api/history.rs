use axum::Json;
use serde::Serialize;
use service::{Error, links};
use utoipa::ToSchema;

use super::link_json::{Link, LinkState};
use super::problem::{Refusals, Reply};
use super::request::{Caller, PageQuery, Path, Query};

/// Up to 50 edits, newest first.
#[derive(Serialize, ToSchema)]
pub struct History {
    items: Vec<Revision>,
    /// `null` on the last page.
    #[schema(required)]
    next_cursor: Option<String>,
}

/// One edit of a link.
#[derive(Serialize, ToSchema)]
struct Revision {
    id: String,
    #[schema(format = DateTime)]
    at: String,
    /// An email address, `an admin`, or `null` for Pith itself.
    #[schema(required)]
    by: Option<String>,
    can_revert: bool,
    /// `null` where the link was made.
    #[schema(required)]
    before: Option<LinkState>,
    after: LinkState,
}

/// List a link's edits
#[utoipa::path(get, path = "/api/v1/links/{id}/history", tag = "Links", operation_id = "list_history",
    params(("id" = String, Path), PageQuery),
    responses((status = 200, body = History, description = "A page of edits."), Refusals)
)]
pub async fn list(
    Caller { pith, actor }: Caller,
    Path(id): Path<String>,
    Query(query): Query<PageQuery>,
) -> Reply<Json<History>> {
    let page = links::history(&pith.store, &actor, id.parse()?, query.cursor.as_deref()).await?;
    let items = page.items.into_iter().map(|revision| Revision {
        can_revert: revision.can_revert(),
        id: revision.id.to_string(),
        at: revision.at.to_string(),
        by: revision.by,
        before: revision.before.map(LinkState::from),
        after: revision.after.into(),
    });
    Ok(Json(History { items: items.collect(), next_cursor: page.next_cursor }))
}

/// Revert an edit
///
/// It puts back what that edit changed, and leaves later edits to other things alone. An alias that the
/// edit added goes on working.
#[utoipa::path(post, path = "/api/v1/links/{id}/history/{revision}/revert", tag = "Links",
    operation_id = "revert_edit",
    params(("id" = String, Path), ("revision" = String, Path)),
    responses((status = 200, body = Link, description = "The changed link."), Refusals)
)]
pub async fn revert(
    Caller { pith, actor }: Caller,
    Path((id, revision)): Path<(String, String)>,
) -> Reply<Json<Link>> {
    let revision = revision.parse().map_err(|_| Error::NotFound)?;
    Ok(Json(Link::new(&pith, links::revert(&pith.link_store, &actor, id.parse()?, revision).await?)))
}
