//! The entry point of the wasm, which brings the islands of a page to life.

#![cfg(target_arch = "wasm32")]

#[wasm_bindgen::prelude::wasm_bindgen]
pub fn hydrate() {
    leptos::server_fn::client::set_server_url(app::base_path().leak());
    leptos::mount::hydrate_islands();
}
