use axum::extract::Path;
use axum::response::IntoResponse;
use leptos::prelude::*;
use service::accounts::admin::{self, Invitation};
use service::accounts::join::{self, SignUp};

use crate::pages::number;
use crate::ui::{Action, Form, Moment, Panel, Table};
use crate::web::{Member, Outcome, Reply};

const MODES: [(SignUp, &str, &str, &str); 3] = [
    (SignUp::Closed, "closed", "Closed", "Only the operator can add people, with pith user add."),
    (SignUp::Invitation, "invitation", "By invitation", "People need a link from an admin."),
    (SignUp::Open, "open", "Open", "Anyone who can reach this site can make an account."),
];

pub async fn page(member: Member) -> Reply {
    let invitations = admin::list_invitations(&member.pith, &member.actor).await?;
    let current = join::sign_up_mode(&member.pith).await?;
    let choice = move |(mode, value, name, about)| {
        view! {
            <label class="check">
                <input type="radio" name="mode" value=value checked=mode == current />
                <span><strong>{name}</strong> " " <span class="muted">{about}</span></span>
            </label>
        }
    };
    let content = move || {
        let rows = invitations.into_iter().map(row).collect();
        let invitations = (current == SignUp::Invitation).then(|| {
            view! {
                <header class="head">
                    <h2>"Invitations"</h2>
                    <Action to="/app/admin/invitations">"Make an invitation link"</Action>
                </header>
                <Table headings=&["Made", "Expires"] rows empty="No invitations are waiting." />
            }
        });
        view! {
            {super::tabs()}
            <Panel title="Who can make an account">
                <Form action="/app/admin/sign-up">
                    {MODES.map(choice).collect_view()}
                    <div class="buttons"><button class="button primary">"Save"</button></div>
                </Form>
            </Panel>
            {invitations}
        }
    };
    member.render("Sign-up", content).await
}

fn row(Invitation { id, created_at, expires_at }: Invitation) -> AnyView {
    view! {
        <tr>
            <th scope="row"><Moment at=created_at /></th>
            <td data-label="Expires"><Moment at=expires_at /></td>
            <td class="actions"><Action to=format!("/app/admin/invitations/{id}/revoke") class="quiet">"Revoke"</Action></td>
        </tr>
    }
    .into_any()
}

pub async fn set_mode(member: Member) -> Reply {
    admin::set_sign_up(&member.pith, &member.actor, member.form.choice("mode")?).await?;
    member.done("Saved.").await
}

pub async fn invite(member: Member) -> Reply {
    let secret = admin::invite(&member.pith, &member.actor).await?;
    Ok(Outcome::Secret { about: "This link lets one person sign up, within seven days.".into(), secret }
        .into_response())
}

pub async fn revoke(member: Member, Path(id): Path<String>) -> Reply {
    admin::revoke_invitation(&member.pith, &member.actor, number(&id)?).await?;
    member.done("The invitation is revoked.").await
}
