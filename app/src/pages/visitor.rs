//! The pages that someone who follows a link may see. Each is one small response with no scripts.

use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use domain::Destination;
use leptos::prelude::*;
use service::resolve::Gone;
use sha2::{Digest, Sha256};

const STYLE: &str = include_str!("../../../style/visitor.css");

pub static CONTENT_SECURITY_POLICY: LazyLock<String> = LazyLock::new(|| {
    let style = BASE64_STANDARD.encode(Sha256::digest(STYLE));
    format!(
        "default-src 'none'; style-src 'sha256-{style}'; img-src 'self'; base-uri 'none'; frame-ancestors 'none'"
    )
});

pub fn unknown() -> &'static str {
    static PAGE: LazyLock<String> = LazyLock::new(|| {
        message(
            "There’s no link here",
            "Check the address for a typing mistake. Capital and small letters can make a difference.",
        )
    });
    &PAGE
}

pub fn unsure() -> &'static str {
    static PAGE: LazyLock<String> = LazyLock::new(|| {
        message("Try again in a moment", "We can’t look this link up right now. Reload the page shortly.")
    });
    &PAGE
}

pub fn gone(why: Gone) -> &'static str {
    static DELETED: LazyLock<String> =
        LazyLock::new(|| message("This link is gone", "Its owner has removed it."));
    static STOPPED: LazyLock<String> = LazyLock::new(|| {
        message("This link has been stopped", "The people who run this site have turned it off.")
    });
    match why {
        Gone::Deleted => &DELETED,
        Gone::Disabled | Gone::Blocked => &STOPPED,
    }
}

/// Shows where a link leads. Going on from here goes through `path`, and so counts as a click.
pub fn preview(path: String, destination: &Destination, title: Option<String>) -> String {
    let readable_host = destination
        .readable_host()
        .map(|host| view! { <p>"The site’s name reads as " <bdi>{host}</bdi></p> });
    let content = view! {
        {title.map(|title| view! { <h2 dir="auto">{title}</h2> })}
        <p><code>{destination.as_str().to_owned()}</code></p>
        {readable_host}
        <a href=path rel="nofollow">"Continue"</a>
    };
    page("Where this link leads", content.into_any())
}

fn message(title: &'static str, text: &'static str) -> String {
    page(title, view! { <p>{text}</p> }.into_any())
}

fn page(title: &'static str, content: AnyView) -> String {
    let page = view! {
        <!DOCTYPE html>
        <html lang="en">
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <meta name="robots" content="noindex" />
                <title>{title}</title>
                <style inner_html=STYLE></style>
            </head>
            <body>
                <main><h1>{title}</h1>{content}</main>
            </body>
        </html>
    };
    page.to_html()
}
