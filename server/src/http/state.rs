//! The server's settings, and what its connections share.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::HeaderName;
use ipnet::IpNet;
use service::Pith;
use tokio::runtime::Handle;

use crate::metrics::Traffic;

pub struct Options {
    pub trusted_proxies: Vec<IpNet>,
    pub location_header: Option<HeaderName>,
    pub city_header: Option<HeaderName>,
    pub idle_timeout: Duration,
}

pub(super) struct Front {
    pub pith: Pith,
    pub options: Options,
    pub router: Router,
    pub back: Handle,
    pub traffic: Arc<Traffic>,
}
