use leptos::prelude::*;
use service::accounts::profile;

use super::NewPassword;
use crate::ui::Form;
use crate::web::{Guest, Reply};

pub async fn page(guest: Guest) -> Reply {
    let token = guest.query.text("token").to_owned();
    let email = profile::check_reset(&guest.pith, &token).await?;
    let content = || {
        view! {
            <p class="muted">"For " <strong>{email}</strong> ". This signs you out everywhere else."</p>
            <Form action="/app/reset">
                <input type="hidden" name="token" value=token />
                <NewPassword label="New password" />
                <button class="button primary">"Set password"</button>
            </Form>
        }
    };
    guest.render("Choose a new password", content).await
}

pub async fn reset(guest: Guest) -> Reply {
    let proof =
        profile::reset_password(&guest.pith, guest.form.text("token"), guest.form.text("password")).await?;
    guest.begin_session(proof).await?;
    guest.go("/")
}
