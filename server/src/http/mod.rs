//! The HTTP server. A visitor is answered here and now, and only Pith's own routes reach the router.

mod activity;
mod client_ip;
mod connections;
mod dispatch;
mod hosts;
mod https;
mod link_controls;
mod loops;
mod members;
mod no_link;
mod own_routes;
mod pages;
mod protocols;
mod proxies;
mod replies;
mod shlink_qr;
mod state;
mod visit;
mod visitors;

pub use connections::{Listener, serve};
pub use proxies::cloudflare;
pub use state::Options;
