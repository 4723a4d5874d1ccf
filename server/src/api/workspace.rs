//! The settings of the key's workspace.

use axum::Json;
use serde::{Deserialize, Serialize};
use service::access::Terms;
use service::identity::teams::{self, TermsEdit};
use utoipa::ToSchema;

use super::problem::{Refusals, Reply};
use super::request::{Body, Caller};

/// What a workspace's owners have chosen. In a request, a field that is absent stays as it is.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Workspace {
    /// A new link is for members only, unless it has a `visibility`.
    #[schema(nullable = false)]
    links_for_members: Option<bool>,
    /// Only an owner can change a link that someone else made.
    #[schema(nullable = false)]
    editors_change_own: Option<bool>,
}

impl From<Terms> for Workspace {
    fn from(terms: Terms) -> Self {
        Self {
            links_for_members: Some(terms.links_for_members),
            editors_change_own: Some(terms.editors_change_own),
        }
    }
}

/// Read the workspace's settings
#[utoipa::path(get, path = "/api/v1/workspace", tag = "Members", operation_id = "get_workspace",
    responses((status = 200, body = Workspace, description = "Its settings."), Refusals)
)]
pub async fn terms(Caller { actor, .. }: Caller) -> Reply<Json<Workspace>> {
    Ok(Json(teams::terms(&actor)?.into()))
}

/// Change the workspace's settings
#[utoipa::path(patch, path = "/api/v1/workspace", tag = "Members", operation_id = "edit_workspace",
    request_body = Workspace,
    responses((status = 200, body = Workspace, description = "Its settings."), Refusals)
)]
pub async fn set_terms(
    Caller { pith, actor }: Caller,
    Body(patch): Body<Workspace>,
) -> Reply<Json<Workspace>> {
    let Workspace { links_for_members, editors_change_own } = patch;
    let edit = TermsEdit { links_for_members, editors_change_own };
    Ok(Json(teams::set_terms(&pith.store, &actor, edit).await?.into()))
}
