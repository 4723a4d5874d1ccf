//! What has gone wrong, which a screen reader says at once.

use leptos::prelude::*;

/// Across the page.
pub fn alert_banner(text: String) -> AnyView {
    view! { <p class="banner bad" role="alert">{text}</p> }.into_any()
}

/// Beside what it is about.
pub fn alert_note(text: String) -> AnyView {
    view! { <p class="note bad" role="alert">{text}</p> }.into_any()
}
