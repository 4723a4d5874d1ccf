//! The members of the key's workspace. These need a key with the scope `members`.

use axum::Json;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use service::identity::accounts::Email;
use service::identity::teams;
use service::links::bulk;
use service::{AccountId, Error};
use utoipa::ToSchema;

use super::choices;
use super::problem::{Refusals, Reply};
use super::request::{Body, Caller, Path};

/// Someone in the workspace.
#[derive(Serialize, ToSchema)]
pub struct Member {
    id: String,
    email: String,
    /// `viewer`, `editor` or `owner`.
    role: String,
    #[schema(format = DateTime)]
    joined_at: String,
}

impl From<teams::Member> for Member {
    fn from(teams::Member { id, email, role, since, .. }: teams::Member) -> Self {
        Self { id: id.to_string(), email, role: role.name(), joined_at: since.to_string() }
    }
}

/// All of a workspace's members, by email address.
#[derive(Serialize, ToSchema)]
pub struct MemberList {
    items: Vec<Member>,
}

/// List the members
#[utoipa::path(get, path = "/api/v1/members", tag = "Members", operation_id = "list_members",
    responses((status = 200, body = MemberList, description = "The members."), Refusals)
)]
pub async fn list(Caller { pith, actor }: Caller) -> Reply<Json<MemberList>> {
    let members = teams::members(&pith.store, &actor).await?;
    Ok(Json(MemberList { items: members.into_iter().map(Member::from).collect() }))
}

/// A change to a member.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct MemberPatch {
    #[schema(value_type = choices::Role, inline)]
    role: String,
}

/// Change a member's role
#[utoipa::path(patch, path = "/api/v1/members/{id}", tag = "Members", operation_id = "edit_member",
    params(("id" = String, Path)),
    request_body = MemberPatch,
    responses((status = 200, body = Member, description = "The member."), Refusals)
)]
pub async fn edit(
    Caller { pith, actor }: Caller,
    Path(id): Path<AccountId>,
    Body(patch): Body<MemberPatch>,
) -> Reply<Json<Member>> {
    teams::set_role(&pith.identity, &actor, id, patch.role.parse()?, None).await?;
    let member = teams::members(&pith.store, &actor).await?.into_iter().find(|member| member.id == id);
    Ok(Json(member.ok_or(Error::NotFound)?.into()))
}

/// Remove a member
#[utoipa::path(delete, path = "/api/v1/members/{id}", tag = "Members", operation_id = "remove_member",
    params(("id" = String, Path)),
    responses((status = 204, description = "They are removed. Their links stay."), Refusals)
)]
pub async fn remove(Caller { pith, actor }: Caller, Path(id): Path<AccountId>) -> Reply<StatusCode> {
    teams::remove_member(&pith.identity, &actor, id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Whose links to take over.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Handover {
    /// They may have left the workspace, or have no account any more.
    #[schema(example = "ana@example.com", format = Email)]
    email: String,
}

/// How far a handover has come.
#[derive(Serialize, ToSchema)]
pub struct HandedOn {
    changed: u64,
    /// A disabled or damaged link stays as it is.
    skipped: u64,
    /// If not, the work goes on.
    done: bool,
}

/// Hand someone's links on to a member
#[utoipa::path(post, path = "/api/v1/members/{id}/handover", tag = "Members", operation_id = "hand_on_links",
    params(("id" = String, Path)),
    request_body = Handover,
    responses((status = 200, body = HandedOn, description = "The member is their maker now."), Refusals)
)]
pub async fn hand_on(
    Caller { pith, actor }: Caller,
    Path(id): Path<AccountId>,
    Body(from): Body<Handover>,
) -> Reply<Json<HandedOn>> {
    let change = bulk::hand_on(&pith.link_store, &actor, &Email::parse(&from.email)?, id).await?;
    let bulk::Progress { changed, refused, .. } = change.progress;
    Ok(Json(HandedOn { changed, skipped: refused, done: change.is_done }))
}
