use leptos::prelude::*;
use service::accounts::join::{self, SignUp};
use service::accounts::{self, Email};

use crate::ui::{Field, Form};
use crate::web::{Guest, Reply};

pub async fn page(guest: Guest) -> Reply {
    let needs_set_up = join::needs_set_up(&guest.pith).await?;
    let is_open = join::sign_up_mode(&guest.pith).await? == SignUp::Open;
    let next = guest.query.text("next").to_owned();
    let content = move || {
        let set_up =
            "There is no admin yet. To become one, open the set-up link that Pith printed when it started.";
        view! {
            {needs_set_up.then(|| view! { <p class="banner warn">{set_up}</p> })}
            <Form action="/app/sign-in">
                <input type="hidden" name="next" value=next />
                <Field name="email" label="Email" kind="email" autocomplete="username" required=true autofocus=true />
                <Field name="password" label="Password" kind="password" autocomplete="current-password" required=true />
                <button class="button primary">"Sign in"</button>
            </Form>
            <p class="muted">"Forgot your password? An admin can give you a reset link."</p>
            {is_open.then(|| view! { <p class="muted">"New here? " <a href="/app/sign-up">"Create an account"</a></p> })}
        }
    };
    guest.render("Sign in", content).await
}

pub async fn sign_in(guest: Guest) -> Reply {
    let email = Email::parse(guest.form.text("email"))?;
    let proof = accounts::sign_in(&guest.pith, &email, guest.form.text("password"), guest.ip).await?;
    guest.begin_session(proof).await?;
    guest.go(guest.form.text("next"))
}

pub async fn sign_out(guest: Guest) -> Reply {
    guest.end_session().await?;
    guest.go("/app/sign-in")
}
