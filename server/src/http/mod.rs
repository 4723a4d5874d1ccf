//! The HTTP server. A visitor is answered here and now, and only Pith's own routes reach the router.

mod client_ip;
mod connections;
mod controlled;
mod dispatch;
mod entrances;
mod own_routes;
mod replies;
mod state;
mod visitors;

pub use connections::serve;
pub use state::Options;
