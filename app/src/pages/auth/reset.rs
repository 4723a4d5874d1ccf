use leptos::prelude::*;
use serde::Deserialize;
use service::identity::accounts::{Email, reset};

use crate::paths;
use crate::ui::{Checks, Form, NewPassword, OwnEmail, Token};
use crate::web::{Guest, Reply, with_query};

pub async fn page(guest: Guest) -> Reply {
    let Token { token } = guest.query.read();
    let (email, grants) = reset::check(&guest.pith.identity, &token).await?;
    let options = Vec::from_iter(grants.into_iter().map(|grant| (grant.handle, grant.about)));
    let choice = move || {
        let label = "These work without your password. Tick those that you made yourself and want to keep. \
                     The others end.";
        (!options.is_empty()).then(
            || view! { <div class="grants"><Checks name="keep" label options chosen=Vec::new() /></div> },
        )
    };
    let content = || {
        view! {
            <p class="muted">"For " <strong>{email}</strong> ". This signs you out everywhere else."</p>
            <Form action=paths::RESET_PASSWORD>
                <input type="hidden" name="token" value=token />
                <NewPassword label="New password" />
                {choice()}
                <button class="button primary">"Set password"</button>
            </Form>
        }
    };
    guest.render("Choose a new password", content).await
}

#[derive(Deserialize)]
struct ChoosePassword {
    token: String,
    password: String,
    keep: Vec<String>,
}

pub async fn reset(guest: Guest) -> Reply {
    let form: ChoosePassword = guest.form.read();
    let kept = Vec::from_iter(form.keep.iter().map(String::as_str));
    let proof = reset::finish(&guest.pith.identity, &form.token, &form.password, &kept).await?;
    guest.begin_session(proof).await?;
    guest.go(paths::HOME)
}

#[derive(Deserialize)]
struct AskQuery {
    sent: bool,
}

pub async fn ask_page(guest: Guest) -> Reply {
    let query: AskQuery = guest.query.read();
    let lead = match (guest.pith.identity.sends_mail(), query.sent) {
        (false, _) => Some("This site sends no mail. Ask an admin for a reset link."),
        (true, true) => {
            Some("If that address has an account here, a link is on its way. It works for a day.")
        }
        (true, false) => None,
    };
    let form = || {
        view! {
            <Form action=paths::FORGOT_PASSWORD>
                <OwnEmail autofocus=true />
                <button class="button primary">"Mail me a link"</button>
            </Form>
        }
    };
    let content = move || {
        view! {
            {lead.map_or_else(|| form().into_any(), |text| view! { <p role="status">{text}</p> }.into_any())}
            <p><a href=paths::SIGN_IN>"Back to signing in"</a></p>
        }
    };
    guest.render("Reset your password", content).await
}

#[derive(Deserialize)]
struct AskForLink {
    email: String,
}

pub async fn ask(guest: Guest) -> Reply {
    let form: AskForLink = guest.form.read();
    reset::ask(&guest.pith.identity, &Email::parse(&form.email)?, guest.ip).await?;
    guest.go(&with_query(paths::FORGOT_PASSWORD, &[("sent", "1")]))
}
