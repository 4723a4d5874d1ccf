//! Where an invitation to a workspace leads.

use leptos::prelude::*;
use service::identity::AccountError;
use service::identity::accounts::invitations::{self, Offer};

use super::next_page::home_in;
use crate::paths;
use crate::ui::{Form, Token, query_fields};
use crate::web::{Guest, Member, Reply};

pub async fn page(guest: Guest) -> Reply {
    let Token { token } = guest.query.read();
    let Offer { workspace, role, from, admits_newcomers } =
        invitations::offer(&guest.pith.identity, &token).await?;
    let email = guest.member().await?.map(|member| member.actor.email().to_owned());
    let query = guest.query.encode(&["token"], &[("next", &guest.here)]);
    if email.is_none()
        && let Err(error) = guest.clone().identify().await
        && matches!(error.typed(), Some(AccountError::CodeNeeded))
    {
        return guest.go(&format!("{}?{query}", paths::SIGN_IN_CODE));
    }
    let sign_in = format!("{}?{query}", paths::SIGN_IN);
    let sign_up = format!("{}?{query}", paths::SIGN_UP);
    let content = move || {
        let choices = match email {
            Some(email) => view! {
                <Form action=paths::JOIN>
                    {query_fields(&["token"])}
                    <button class="button primary wraps">"Join as " {email}</button>
                </Form>
            }
            .into_any(),
            None if admits_newcomers => view! {
                <a class="button primary" href=sign_up>"Create an account"</a>
                <a class="button" href=sign_in>"Sign in"</a>
            }
            .into_any(),
            None => view! {
                <a class="button primary" href=sign_in>"Sign in to join"</a>
                <p class="muted">"If you have no account here, ask an admin for one first."</p>
            }
            .into_any(),
        };
        view! {
            <p>{from} " invites you to " <strong><bdi>{workspace}</bdi></strong> ", as " {role.name()} "."</p>
            {choices}
        }
    };
    guest.render("Join a workspace", content).await
}

pub async fn accept(member: Member) -> Reply {
    let Token { token } = member.form.read();
    let id = invitations::accept(&member.pith.store, &member.actor, &token).await?;
    member.done_at(&home_in(Some(id)), "You have joined the workspace.").await
}
