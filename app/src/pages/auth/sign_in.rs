use leptos::prelude::*;
use serde::Deserialize;
use service::identity::accounts::{self, Email, join, second_factor};
use service::identity::policy::SignUp;

use super::next_page::with_invitation;
use crate::paths;
use crate::ui::{Action, Field, Form, OwnEmail, code_field, query_fields};
use crate::web::{Guest, Reply};

#[derive(Deserialize)]
struct SignInQuery {
    token: Option<String>,
    next: String,
}

pub async fn page(guest: Guest) -> Reply {
    let query: SignInQuery = guest.query.read();
    let needs_set_up = join::needs_set_up(&guest.pith.store).await?;
    let is_open =
        guest.pith.identity.policy().sign_up == SignUp::Open || is_invited(&guest, query.token).await;
    let sign_up = with_invitation(paths::SIGN_UP, &guest);
    let next = query.next;
    let content = move || {
        let set_up =
            "There is no admin yet. To become one, open the set-up link that Pith printed when it started.";
        view! {
            {needs_set_up.then(|| view! { <p class="banner warn">{set_up}</p> })}
            <Form action=paths::SIGN_IN>
                <input type="hidden" name="next" value=next />
                <OwnEmail autofocus=true />
                <Field
                    name="password"
                    label="Password"
                    kind="password"
                    autocomplete="current-password"
                    required=true
                />
                <button class="button primary">"Sign in"</button>
            </Form>
            {super::provider::button()}
            <p class="muted">
                <a href=paths::FORGOT_PASSWORD>"Forgot your password?"</a> " · "
                <a href=paths::REPORT>"Report a link"</a>
            </p>
            {is_open.then(|| view! {
                <p class="muted">"New here? " <a href=sign_up>"Create an account"</a></p>
            })}
        }
    };
    guest.render("Sign in", content).await
}

async fn is_invited(guest: &Guest, token: Option<String>) -> bool {
    let Some(token) = token else { return false };
    join::check_sign_up(&guest.pith.identity, &token).await.is_ok()
}

#[derive(Deserialize)]
struct SignIn {
    email: String,
    password: String,
    next: String,
}

pub async fn sign_in(guest: Guest) -> Reply {
    let form: SignIn = guest.form.read();
    let email = Email::parse(&form.email)?;
    let proof =
        accounts::sign_in(&guest.pith.identity, &email, &form.password, guest.ip, guest.device().as_deref())
            .await?;
    guest.begin_session(proof).await?;
    guest.go(&form.next)
}

pub async fn code_page(guest: Guest) -> Reply {
    if guest.proof().await.is_err() {
        return guest.go(paths::SIGN_IN);
    }
    let content = || {
        view! {
            <Form action=paths::SIGN_IN_CODE>
                {query_fields(&["next"])}
                {code_field(true)}
                <button class="button primary">"Sign in"</button>
            </Form>
            <Action to=paths::SIGN_OUT class="quiet">"Start again"</Action>
        }
    };
    guest.render("One more step", content).await
}

#[derive(Deserialize)]
struct GiveCode {
    code: String,
    next: String,
}

pub async fn answer(guest: Guest) -> Reply {
    let form: GiveCode = guest.form.read();
    let proof = async { second_factor::answer(&guest.pith.store, &guest.proof().await?, &form.code).await };
    match proof.await {
        Err(service::Error::Unauthorized) => sign_out(guest).await,
        proof => {
            guest.begin_session(proof?).await?;
            guest.go(&form.next)
        }
    }
}

pub async fn sign_out(guest: Guest) -> Reply {
    guest.end_session().await?;
    guest.go(paths::SIGN_IN)
}

#[derive(Deserialize)]
struct DeletedQuery {
    links: String,
}

/// Where deleting one's account ends.
pub async fn deleted_page(guest: Guest) -> Reply {
    let query: DeletedQuery = guest.query.read();
    let links = match query.links.as_str() {
        "deleted" => "Your own links no longer work. Those that you made for a team do.",
        _ => "Your links have been handed on, and go on working.",
    };
    let content = move || {
        view! {
            <p role="status">{links}</p>
            <p><a href=paths::SIGN_IN>"Go to signing in"</a></p>
        }
    };
    guest.render("Your account is deleted", content).await
}
