//! The HTTP server. A visitor is answered here and now, and only Pith's own routes reach the router.

mod client_ip;
mod connections;
mod dispatch;
mod hosts;
mod link_controls;
mod own_routes;
mod replies;
mod state;
mod visitors;

pub use connections::serve;
pub use state::Options;
