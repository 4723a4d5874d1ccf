//! Invitations, as admins give them to the site and owners to a workspace.

use axum::extract::Path;
use axum::response::IntoResponse;
use leptos::prelude::*;
use serde::Deserialize;
use service::Role;
use service::identity::accounts::Email;
use service::identity::accounts::invitations::{self, Invitation, Sent, State, To};

use crate::paths;
use crate::ui::{Action, Field, Form, Menu, Moment, Panel, Rendering, Table, count, options};
use crate::web::{Member, Outcome, Parsed, Reply, parse_id};

pub fn panel(to: To, waiting: Vec<Invitation>) -> AnyView {
    let (action, again_path, revoke_path) = match to {
        To::Site => (paths::ADMIN_INVITATIONS, paths::ADMIN_INVITATION_AGAIN, paths::ADMIN_INVITATION_REVOKE),
        To::Workspace => (
            paths::WORKSPACE_INVITATIONS,
            paths::WORKSPACE_INVITATION_AGAIN,
            paths::WORKSPACE_INVITATION_REVOKE,
        ),
    };
    let hint = match Rendering::read(|page| page.pith.identity.sends_mail()) {
        true => "Type one or paste many, and each is mailed. With none, you get a link that you pass on.",
        false => "Optional. Type one or paste many. Each gets a link of its own, which you pass on.",
    };
    let roles = options([
        ("editor", "Editor: makes and changes links"),
        ("viewer", "Viewer: sees links and statistics"),
        ("owner", "Owner: also runs the workspace"),
    ]);
    let row = |Invitation { id, email, role, expires_at, state }| {
        let fault = match state {
            State::Waiting => None,
            State::Undelivered => Some("It couldn’t be delivered. Check the address."),
            State::Void => Some("It no longer works, since someone’s access has changed."),
            State::NeedsAccount => {
                Some("They have no account and can’t make one. An admin must let them in first.")
            }
        };
        let again = (state != State::Waiting).then(|| {
            view! { <Action to=again_path.of(id) class="quiet">"Send again"</Action> }
        });
        view! {
            <tr>
                <th scope="row">
                    {email.unwrap_or("Whoever has the link".into())} " "
                    {role.map(|role| view! { <span class="badge">{role.name()}</span> })}
                    {fault.map(|text| view! { <p class="note bad">{text}</p> })}
                </th>
                <td data-label="Expires"><Moment at=expires_at /></td>
                <td class="actions">{again} <Action to=revoke_path.of(id) class="quiet">"Revoke"</Action></td>
            </tr>
        }
        .into_any()
    };
    view! {
        <Panel title="Invite people">
            <Form action>
                <Field name="email" label="Their email addresses" kind="lines" hint />
                {(to == To::Workspace).then(|| view! { <Menu name="role" label="Role" options=roles /> })}
                <div class="buttons"><button class="button primary">"Invite"</button></div>
            </Form>
        </Panel>
        <Table headings=&["Invited", "Expires"] rows=waiting.into_iter().map(row).collect() />
    }
    .into_any()
}

#[derive(Deserialize)]
struct Invite {
    role: Parsed<Role>,
    email: String,
}

pub async fn invite(member: Member, to: To) -> Reply {
    let form: Invite = member.form.read();
    let role = (to == To::Workspace).then(|| form.role.get()).transpose()?;
    let emails = Email::parse_list("email", &form.email)?;
    report_sent(&member, invitations::invite(&member.pith.identity, &member.actor, role, &emails).await?)
        .await
}

pub async fn send_again(member: Member, Path(id): Path<String>, to: To) -> Reply {
    report_sent(
        &member,
        invitations::send_again(&member.pith.identity, &member.actor, to, parse_id(&id)?).await?,
    )
    .await
}

async fn report_sent(member: &Member, sent: Vec<Sent>) -> Reply {
    let line = |it: &Sent| Some(format!("{}\t{}", it.email.as_ref()?, it.link.as_ref()?));
    let (about, secret) = match sent.as_slice() {
        [] => return member.done("They are all here or invited already.").await,
        [Sent { link: None, .. }] => return member.done("The invitation is on its way.").await,
        [Sent { link: None, .. }, ..] => {
            return member.done(format!("{} are on their way.", count(sent.len(), "invitation"))).await;
        }
        [Sent { link: Some(link), .. }] => ("This link lets in one person, within seven days.", link.clone()),
        all => (
            "Each link lets in its own person, within seven days.",
            Vec::from_iter(all.iter().filter_map(line)).join("\n"),
        ),
    };
    Ok(Outcome::Secret { about: about.into(), secret }.into_response())
}

pub async fn revoke(member: Member, Path(id): Path<String>, to: To) -> Reply {
    invitations::revoke(&member.pith.store, &member.actor, to, parse_id(&id)?).await?;
    member.done("The invitation is revoked.").await
}
