//! The pages that someone who follows a link may see. Each is one small response with no scripts.

use std::sync::LazyLock;

use leptos::prelude::*;
use service::links::{Controls, Gone, SocialCard, Stage};
use service::redirect::gate::Refusal;
use service::redirect::resolve::Preview;

use crate::ui::policy_for_style;

const STYLE: &str = include_str!("../../../style/visitor.css");

/// It has no `form-action`, which Chrome would apply to the redirect that answers a password.
pub static CONTENT_SECURITY_POLICY: LazyLock<String> = LazyLock::new(|| policy_for_style(STYLE, "'self'"));

/// A page that is rendered once.
macro_rules! message {
    ($title:literal, $text:literal) => {{
        static PAGE: LazyLock<String> =
            LazyLock::new(|| page($title, None, view! { <p>$text</p> }.into_any()));
        PAGE.as_str()
    }};
}

pub fn unknown() -> &'static str {
    message!(
        "There’s no link here",
        "Check the address for a typing mistake. Capital and small letters can make a difference."
    )
}

pub fn for_members() -> &'static str {
    message!(
        "This link is for members only",
        "You are signed in, but aren’t in its workspace. Ask whoever sent it to you."
    )
}

pub fn unsure() -> &'static str {
    message!("Try again in a moment", "We can’t look this link up right now. Reload the page shortly.")
}

pub fn no_certificate() -> &'static str {
    message!(
        "This site isn’t ready yet",
        "It is waiting for its HTTPS certificate. If it is yours, “pith doctor” or its Domains page says why."
    )
}

pub fn not_started() -> &'static str {
    message!("This link isn’t open yet", "Its owner has set it to start later. Try again then.")
}

pub fn gone(why: Gone) -> &'static str {
    match why {
        Gone::Deleted => message!("This link is gone", "Its owner has removed it."),
        Gone::Expired => message!("This link has expired", "It no longer leads anywhere."),
        Gone::UsedUp => message!("This link is used up", "It has been opened as often as its owner allows."),
        Gone::Damaged => {
            message!("This link needs repair", "Something is wrong with it, and its owner can mend it.")
        }
        Gone::Disabled | Gone::Blocked => {
            message!("This link has been stopped", "The people who run this site have turned it off.")
        }
    }
}

/// Shows where a link leads. Going on from here goes through `path`, and so counts as a click.
pub fn preview(
    path: String,
    report_url: String,
    Preview { title, destinations, stage, has_password }: Preview,
) -> String {
    let note = match (stage, destinations.len()) {
        (Stage::Early, _) => Some("This link isn’t open yet, so its destination isn’t shown."),
        (Stage::Over, _) => Some("This link has expired, so its destination isn’t shown."),
        (_, 0) if has_password => Some("This link asks for a password, so its destination isn’t shown."),
        (_, 0) => Some("This link can be opened only so many times, so its destination isn’t shown."),
        (_, 1) => None,
        _ => Some("It leads to one of these, depending on the visitor."),
    };
    let destinations = destinations.iter().map(|destination| {
        let readable = destination
            .readable_host()
            .map(|host| view! { <p>"The site’s name reads as " <bdi>{host}</bdi></p> });
        view! { <p><code>{destination.as_str().to_owned()}</code></p> {readable} }
    });
    let content = view! {
        {title.map(|title| view! { <h2 dir="auto">{title}</h2> })}
        {note.map(|note| view! { <p>{note}</p> })}
        {destinations.collect_view()}
        {continue_link(path)}
        <p class="aside"><a href=report_url rel="nofollow">"Report this link"</a></p>
    };
    page("Where this link leads", None, content.into_any())
}

/// These forms go back to this very address. `referrer` goes with them, since the click is counted then.
fn hidden_fields(referrer: String) -> impl IntoView {
    view! {
        <input type="hidden" name="referrer" value=referrer />
        <input type="hidden" name="pith_press" value={rand::random::<i64>()} />
    }
}

pub fn password(card: Option<&SocialCard>, referrer: String, refusal: Option<Refusal>) -> String {
    let refusal = refusal.map(|refusal| match refusal {
        Refusal::Wrong => "That isn’t the password. Capital and small letters make a difference.".into(),
        Refusal::Wait(wait) => service::Error::RateLimited(wait).to_string(),
    });
    let is_refused = refusal.is_some();
    let content = view! {
        <form method="post">
            {hidden_fields(referrer)}
            <label for="password">"Password"</label>
            <input
                id="password"
                name="password"
                type="password"
                autocomplete="off"
                required
                autofocus
                aria-invalid=is_refused.then_some("true")
                aria-describedby=is_refused.then_some("refusal")
            />
            {refusal.map(|text| view! { <p id="refusal" role="alert">{text}</p> })}
            <button>"Continue"</button>
        </form>
    };
    page("This link needs a password", card, content.into_any())
}

/// The button that only a person presses.
pub fn press(controls: &Controls, referrer: String) -> String {
    let (title, text) = match controls.max_clicks {
        Some(1) => ("This link opens once", "Continue when you are ready to use it."),
        Some(_) => ("This link is limited", "It can be opened only so many times, so it waits for you."),
        None => ("Open this link", "It waits for you, so that no program opens it first."),
    };
    let content = view! {
        <p>{text}</p>
        <form method="post">{hidden_fields(referrer)} <button autofocus>"Continue"</button></form>
    };
    page(title, controls.social.as_ref(), content.into_any())
}

pub fn card(card: Option<&SocialCard>, destination: &str) -> String {
    page("A shared link", card, continue_link(destination.into()).into_any())
}

fn continue_link(href: String) -> impl IntoView {
    view! { <a href=href rel="nofollow">"Continue"</a> }
}

/// Open Graph, which X reads too once it is told the kind of card.
fn tags(SocialCard { title, description, image }: SocialCard) -> impl IntoView {
    let kind = if image.is_some() { "summary_large_image" } else { "summary" };
    let values = [Some("website".into()), title, description, image.map(|it| it.as_str().to_owned())];
    let tag = |(name, value): (&'static str, Option<String>)| {
        Some(leptos::html::meta().attr("property", name).content(value?))
    };
    let tags = ["og:type", "og:title", "og:description", "og:image"].into_iter().zip(values).filter_map(tag);
    view! { {tags.collect_view()} <meta name="twitter:card" content=kind /> }
}

fn page(title: &'static str, card: Option<&SocialCard>, content: AnyView) -> String {
    let page = view! {
        <!DOCTYPE html>
        <html lang="en">
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <meta name="robots" content="noindex" />
                <title>{title}</title>
                {card.cloned().map(tags)}
                <style inner_html=STYLE></style>
            </head>
            <body>
                <main><h1>{title}</h1> {content}</main>
            </body>
        </html>
    };
    page.to_html()
}
