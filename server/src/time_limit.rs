//! How long a request to any of the three APIs may take.

use std::time::Duration;

use axum::extract::Request;
use axum::middleware::Next;
use axum::response::Response;
use service::Error;

/// Covers a body that is sent slowly, and a database that has frozen.
const TIME_LIMIT: Duration = Duration::from_secs(30);

pub async fn apply<T>(work: impl Future<Output = T>) -> Result<T, Error> {
    tokio::time::timeout(TIME_LIMIT, work).await.map_err(|_| Error::TooSlow)
}

/// `E` is the API's own form of an error.
pub async fn middleware<E: From<Error>>(request: Request, next: Next) -> Result<Response, E> {
    apply(next.run(request)).await.map_err(E::from)
}
