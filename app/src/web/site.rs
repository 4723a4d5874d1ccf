//! What the server hands to the pages.

use std::net::IpAddr;

use service::Pith;

#[derive(Clone)]
pub struct Site {
    pub pith: Pith,
    pub assets: Assets,
}

/// Where the server offers the stylesheet, the icon and the wasm.
#[derive(Clone, Copy)]
pub struct Assets {
    /// A path with no trailing slash.
    pub folder: &'static str,
    pub has_wasm: bool,
}

/// The visitor's address, which the server puts in each request's extensions.
#[derive(Clone, Copy, Debug)]
pub struct ClientIp(pub IpAddr);
