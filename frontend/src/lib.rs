//! The entry point of the wasm, which brings the islands of a page to life.

#![cfg(target_arch = "wasm32")]

// Nothing here names the islands, so without this the linker would drop them.
use app as _;

#[wasm_bindgen::prelude::wasm_bindgen]
pub fn hydrate() {
    leptos::mount::hydrate_islands();
}
