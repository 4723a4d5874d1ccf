use axum::body::Body;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use futures_util::TryStreamExt;
use service::stats::Csv;

/// An error breaks the connection, so that a file that was cut short can't pass for a whole one.
pub fn download(Csv { file_name, chunks }: Csv) -> Response {
    let disposition = format!("attachment; filename=\"{file_name}\"");
    let chunks = chunks.inspect_err(|error| tracing::warn!(?error, "a download failed"));
    let headers = [(CONTENT_TYPE, "text/csv; charset=utf-8"), (CONTENT_DISPOSITION, &disposition)];
    (headers, Body::from_stream(chunks)).into_response()
}
