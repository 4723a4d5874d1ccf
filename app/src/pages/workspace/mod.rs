//! The settings of the workspace that someone is in.

mod domains;
mod members;
mod tabs;
mod webhooks;

use service::accounts::invitations::To;

use super::{audit, invitations};
use crate::web::Routes;

pub use domains::{landing_fields, landings};

pub fn routes(routes: Routes) -> Routes {
    routes
        .page("/app/workspace", members::page)
        .form("/app/workspace/members/{id}/role", members::set_role)
        .form("/app/workspace/members/{id}/remove", members::remove)
        .form("/app/workspace/invitations", async |member| invitations::invite(member, To::Workspace).await)
        .form("/app/workspace/invitations/{id}/revoke", async |member, id| {
            invitations::revoke(member, id, To::Workspace).await
        })
        .form("/app/workspace/invitations/{id}/again", async |member, id| {
            invitations::send_again(member, id, To::Workspace).await
        })
        .form("/app/workspace/rename", members::rename)
        .form("/app/workspace/leave", members::leave)
        .form("/app/workspace/delete", members::delete)
        .page("/app/workspace/domains", domains::page)
        .form("/app/workspace/domains", domains::add)
        .form("/app/workspace/domains/{host}/verify", domains::verify)
        .form("/app/workspace/domains/{host}/landings", domains::set_landings)
        .form("/app/workspace/domains/{host}/move", domains::hand_over)
        .form("/app/workspace/domains/{host}/remove", domains::remove)
        .page("/app/workspace/webhooks", webhooks::page)
        .form("/app/workspace/webhooks", webhooks::add)
        .page("/app/workspace/webhooks/{id}", webhooks::log)
        .form("/app/workspace/webhooks/{id}/resend", webhooks::resend)
        .form("/app/workspace/webhooks/{id}/resume", webhooks::resume)
        .form("/app/workspace/webhooks/{id}/remove", webhooks::remove)
        .page("/app/workspace/audit", async |member| audit::of_workspace(member, tabs::tabs).await)
}
