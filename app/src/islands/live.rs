use std::time::Duration;

use gloo_net::http::Request;
use js_sys::Date;
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos::wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, HtmlTemplateElement};

use super::browser::{each, own_zone};

/// Or twice as long as the last answer took, so that a costly view leaves the database to others too.
const PAUSE: Duration = Duration::from_millis(700);

/// Keeps the parts of a page that are marked `data-live` up with the clicks. It asks for the page again,
/// which answers 304 until its `version` has changed.
///
/// A page that had to guess the viewer's time zone is loaded again in the right one.
#[island]
pub fn Live(version: String, guessed_zone: bool) -> impl IntoView {
    Effect::new(move || match own_zone().filter(|zone| guessed_zone && zone != "UTC") {
        Some(zone) => _ = move_to(&zone),
        None => watch(version.clone(), PAUSE),
    });
}

fn move_to(zone: &str) -> Option<()> {
    let location = window().location();
    let query = location.search().ok()?;
    let zone = String::from(js_sys::encode_uri_component(zone));
    location.replace(&format!("?tz={zone}{}{}", query.replacen('?', "&", 1), location.hash().ok()?)).ok()
}

fn watch(version: String, pause: Duration) {
    let look = async move {
        let began = Date::now();
        let newer = if document().hidden() { None } else { refresh(&version).await };
        watch(newer.unwrap_or(version), PAUSE.max(Duration::from_millis((Date::now() - began) as u64) * 2));
    };
    let _ = set_timeout(move || spawn_local(look), pause);
}

async fn refresh(version: &str) -> Option<String> {
    // The address bar may hold a form's address instead.
    let page = document().query_selector("[data-live-page]").ok()??.get_attribute("data-live-page")?;
    let response = Request::get(&page).header("if-none-match", version).send().await.ok()?;
    let version = response.headers().get("etag").filter(|_| response.status() == 200)?;
    let fresh: HtmlTemplateElement = document().create_element("template").ok()?.unchecked_into();
    fresh.set_inner_html(&response.text().await.ok()?);

    let focused = document().active_element().and_then(|element| identity(&element));
    each("[data-live]", |stale| {
        if let Ok(Some(part)) = fresh.content().query_selector(&format!("#{}", stale.id())) {
            let _ = stale.replace_with_with_node_1(&part);
        }
    });
    each("[data-live] :is(a, [tabindex])", |element: HtmlElement| {
        if focused.is_some() && identity(&element) == focused {
            let in_place = web_sys::FocusOptions::new();
            in_place.set_prevent_scroll(true);
            let _ = element.focus_with_options(&in_place);
        }
    });
    Some(version)
}

/// What tells a control inside a live part from the others, so that it keeps the focus when it is replaced.
fn identity(element: &Element) -> Option<String> {
    element.closest("[data-live]").ok()??;
    element.get_attribute("id").or_else(|| element.get_attribute("href"))
}
