//! Invitations, as admins give them to the site and owners to a workspace.

use axum::extract::Path;
use axum::response::IntoResponse;
use leptos::prelude::*;
use service::accounts::invitations::{self, Invitation, Sent, To};

use super::{number, options};
use crate::ui::{Action, Field, Form, Menu, Moment, Panel, Table};
use crate::web::{Member, Outcome, Rendering, Reply};

pub fn panel(to: To, waiting: Vec<Invitation>) -> AnyView {
    let action = if to == To::Site { "/app/admin/invitations" } else { "/app/workspace/invitations" };
    let hint = match Rendering::read(|page| page.pith.sends_mail()) {
        true => "It is mailed to them. Leave it empty to get a link that you pass on.",
        false => "Optional. You get a link to pass on, which only this address can use.",
    };
    let roles = options([
        ("editor", "Editor: makes and changes links"),
        ("viewer", "Viewer: sees links and statistics"),
        ("owner", "Owner: also runs the workspace"),
    ]);
    let row = |Invitation { id, email, role, expires_at }| {
        view! {
            <tr>
                <th scope="row">{email.unwrap_or("Whoever has the link".into())} " " {role.map(|role| view! { <span class="badge">{role.name()}</span> })}</th>
                <td data-label="Expires"><Moment at=expires_at /></td>
                <td class="actions"><Action to=format!("{action}/{id}/revoke") class="quiet">"Revoke"</Action></td>
            </tr>
        }
        .into_any()
    };
    view! {
        <Panel title="Invite someone">
            <Form action class="pairs">
                <Field name="email" label="Their email" kind="email" hint />
                {(to == To::Workspace).then(|| view! { <Menu name="role" label="Role" options=roles /> })}
                <button class="button primary">"Invite"</button>
            </Form>
        </Panel>
        <Table headings=&["Invited", "Expires"] rows=waiting.into_iter().map(row).collect() />
    }
    .into_any()
}

pub async fn invite(member: Member, to: To) -> Reply {
    let role = (to == To::Workspace).then(|| member.form.choice("role")).transpose()?;
    match invitations::invite(&member.pith, &member.actor, role, member.form.email("email")?.as_ref()).await?
    {
        Sent::ByMail => member.done("The invitation is on its way.").await,
        Sent::AsLink(secret) => {
            Ok(Outcome::Secret { about: "This link lets in one person, within seven days.".into(), secret }
                .into_response())
        }
    }
}

pub async fn revoke(member: Member, Path(id): Path<String>, to: To) -> Reply {
    invitations::revoke(&member.pith, &member.actor, to, number(&id)?).await?;
    member.done("The invitation is revoked.").await
}
