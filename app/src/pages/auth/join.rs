use leptos::prelude::*;
use serde::Deserialize;
use service::identity::accounts::{Email, join};

use super::next_page::{home_in, with_invitation};
use crate::paths;
use crate::ui::{Form, NewPassword, OwnEmail, Token};
use crate::web::{Guest, Reply};

pub async fn set_up_page(guest: Guest) -> Reply {
    let Token { token } = guest.query.read();
    if !join::needs_set_up(&guest.pith.store).await? {
        return guest.go(paths::HOME);
    }
    join::check_set_up(&guest.pith.store, &token).await?;
    let content = || {
        view! {
            <p class="muted">"This first account is the admin. It can let others in later."</p>
            <NewAccount action=paths::SETUP token />
        }
    };
    guest.render("Welcome to Pith", content).await
}

#[derive(Deserialize)]
struct CreateAccount {
    token: String,
    email: String,
    password: String,
}

pub async fn set_up(guest: Guest) -> Reply {
    let form: CreateAccount = guest.form.read();
    let email = Email::parse(&form.email)?;
    let proof = join::set_up(&guest.pith.identity, &form.token, &email, &form.password).await?;
    guest.begin_session(proof).await?;
    guest.go(paths::HOME)
}

pub async fn sign_up_page(guest: Guest) -> Reply {
    let Token { token } = guest.query.read();
    let email = join::check_sign_up(&guest.pith.identity, &token).await?.unwrap_or_default();
    let sign_in = with_invitation(paths::SIGN_IN, &guest);
    let content = || {
        view! {
            <NewAccount action=paths::SIGN_UP token email />
            {super::provider::button()}
            <p class="muted">"Already have one? " <a href=sign_in>"Sign in"</a></p>
        }
    };
    guest.render("Create an account", content).await
}

pub async fn sign_up(guest: Guest) -> Reply {
    let form: CreateAccount = guest.form.read();
    let email = Email::parse(&form.email)?;
    let (proof, workspace_id) =
        join::sign_up(&guest.pith.identity, &form.token, &email, &form.password, guest.ip).await?;
    guest.begin_session(proof).await?;
    guest.go(&home_in(workspace_id))
}

#[component]
fn NewAccount(action: &'static str, token: String, #[prop(optional)] email: String) -> impl IntoView {
    view! {
        <Form action>
            <input type="hidden" name="token" value=token />
            <OwnEmail value=email autofocus=true />
            <NewPassword label="Password" />
            <button class="button primary">"Create account"</button>
        </Form>
    }
}
