use axum::Router;
use axum::handler::Handler;
use axum::http::Method;
use axum::response::{IntoResponse, Redirect};
use axum::routing::{MethodRouter, get, post};
use service::Error;

use super::failure::Failure;
use super::site::Site;
use crate::paths;

/// A router that remembers its routes, so that the access test can prove that it tried them all.
#[derive(Default)]
pub struct Routes {
    router: Router<Site>,
    pub listed: Vec<(Method, &'static str)>,
}

impl Routes {
    pub fn page<T: 'static>(self, path: impl Into<&'static str>, handler: impl Handler<T, Site>) -> Self {
        self.add(Method::GET, path.into(), get(handler))
    }

    pub fn form<T: 'static>(self, path: impl Into<&'static str>, handler: impl Handler<T, Site>) -> Self {
        self.add(Method::POST, path.into(), post(handler))
    }

    fn add(mut self, method: Method, path: &'static str, route: MethodRouter<Site>) -> Self {
        self.listed.push((method, path));
        Self { router: self.router.route(path, route), ..self }
    }

    pub fn into_router(self) -> Router<Site> {
        // A refused form leaves its own address in the address bar, where it can be opened again.
        let router = self.router.method_not_allowed_fallback(async || Redirect::to(paths::HOME));
        router.fallback(async || Failure(Error::NotFound).into_response())
    }
}

/// The number in a path or a button that names something.
pub fn parse_id<Id: std::str::FromStr>(id: &str) -> service::Result<Id> {
    id.parse().map_err(|_| Error::NotFound)
}
