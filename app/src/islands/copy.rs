use std::time::Duration;

use leptos::prelude::*;
use leptos::wasm_bindgen::JsCast;

use super::icon::{Icon, Shape};

/// Shows the word "Copy" if it is `prominent`, and is only an icon otherwise.
#[island]
pub fn CopyButton(text: String, prominent: bool) -> impl IntoView {
    let (copied, set_copied) = signal(false);
    let on_click = move |_| {
        if copy(&text).is_some() {
            set_copied.set(true);
            let _ = set_timeout(move || set_copied.set(false), Duration::from_secs(2));
        }
    };
    view! {
        <button
            type="button"
            class=if prominent { "button copy" } else { "quiet copy" }
            data-copied=move || copied.get()
            on:click=on_click
        >
            <Icon shape=Shape::Copy />
            <Icon shape=Shape::Tick />
            <span class=if prominent { "" } else { "unseen" } aria-live="polite">
                {move || if copied.get() { "Copied" } else { "Copy" }}
            </span>
        </button>
    }
}

/// Copies a selection, since browsers keep their newer clipboard interface from pages on plain HTTP.
fn copy(text: &str) -> Option<()> {
    let holder = document().create_element("span").ok()?;
    holder.set_class_name("unseen");
    holder.set_text_content(Some(text));
    document().body()?.append_child(&holder).ok()?;
    let selected = window()
        .get_selection()
        .ok()
        .flatten()
        .and_then(|selection| selection.select_all_children(&holder).ok());
    let copied = selected
        .and_then(|()| document().unchecked_into::<web_sys::HtmlDocument>().exec_command("copy").ok());
    holder.remove();
    copied?.then_some(())
}
