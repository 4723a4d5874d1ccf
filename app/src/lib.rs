//! Pith's pages. They arrive complete from the server and work without scripts. Only `islands` is also
//! compiled to wasm, to add the comforts.

#![recursion_limit = "256"]

mod islands;
#[cfg(feature = "ssr")]
mod pages;
#[cfg(feature = "ssr")]
mod ui;
#[cfg(feature = "ssr")]
mod web;

#[cfg(feature = "ssr")]
pub use {
    pages::{api_docs, sheet::sheet, visitor},
    web::{
        Assets, ClientIp, MAX_BODY_BYTES, RequestId, Site, download, has_session, qr_image, read_body,
        read_form_texts, report, router, routes, status_of,
    },
};
