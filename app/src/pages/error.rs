use axum::response::Response;
use leptos::prelude::*;
use service::identity::AccountError;
use service::{Code, Error};

use crate::paths;
use crate::ui::{Logo, standalone};
use crate::web::{Assets, RequestId};

pub fn page(assets: Assets, error: &Error, id: Option<RequestId>) -> Response {
    let is_spent = matches!(error.typed(), Some(AccountError::SpentLink));
    let is_outage = matches!(error, Error::Unavailable(_));
    let title = match error.code() {
        _ if is_spent => "This link no longer works",
        Code::NotFound => "Not found",
        Code::Forbidden | Code::Unauthorized => "Not allowed",
        Code::RateLimited => "Too many attempts",
        _ if is_outage => "The database is away",
        _ => "That didn’t work",
    };
    let reassurance = is_outage.then_some(
        "Links that this server has in memory go on redirecting, and their clicks will be counted when the \
         database is back. If you were sending a form, reload this page then to send it again.",
    );
    let id = id.filter(|_| error.code() == Code::Internal);
    let next_steps = match is_spent {
        true => view! {
            <p class="muted">"For a new invitation, ask whoever sent you this one."</p>
            <a class="button primary" href=paths::APP_HOME>"Sign in"</a>
            <a class="button" href=paths::FORGOT_PASSWORD>"Get a new link to reset your password"</a>
        }
        .into_any(),
        false => view! { <p><a href=paths::HOME>"Go to your links"</a></p> }.into_any(),
    };
    let content = view! {
        <main class="narrow">
            <Logo />
            <div class="card stack">
                <h1>{title}</h1>
                <p>{error.to_string()}</p>
                {reassurance.map(|text| view! { <p class="muted">{text}</p> })}
                {id.map(|id| view! {
                    <p class="muted">"The request was " <code>{id.to_string()}</code> "."</p>
                })}
                {next_steps}
            </div>
        </main>
    };
    standalone(assets, title, content.into_any())
}
