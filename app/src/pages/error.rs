use axum::response::Response;
use leptos::prelude::*;
use service::{Code, Error};

use crate::ui::Logo;
use crate::web::{Assets, standalone};

pub fn page(assets: Assets, error: &Error) -> Response {
    let is_outage = matches!(error, Error::Unavailable(_));
    let title = match error.code() {
        Code::NotFound => "Not found",
        Code::Forbidden | Code::Unauthorized => "Not allowed",
        Code::RateLimited => "Too many attempts",
        _ if is_outage => "The database is away",
        _ => "That didn’t work",
    };
    let comfort = is_outage.then_some(
        "Links that this server has in memory go on redirecting, and their clicks will be counted when the database \
         is back. If you were sending a form, reload this page then to send it again.",
    );
    let content = view! {
        <main class="narrow">
            <Logo />
            <div class="card stack">
                <h1>{title}</h1>
                <p>{error.to_string()}</p>
                {comfort.map(|text| view! { <p class="muted">{text}</p> })}
                <p><a href="/">"Go to your links"</a></p>
            </div>
        </main>
    };
    standalone(assets, title, content.into_any())
}
