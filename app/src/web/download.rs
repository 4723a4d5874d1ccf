//! Files, as pages and the API both send them.

use axum::body::Body;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use futures_util::TryStreamExt;
use service::Download;
use service::features::qr;

/// An error breaks the connection, so that a file that was cut short can't pass for a whole one.
pub fn download(Download { file_name, media_type, chunks }: Download) -> Response {
    let disposition = format!("attachment; filename=\"{file_name}\"");
    let chunks = chunks.inspect_err(|error| tracing::warn!(?error, "a download failed"));
    ([(CONTENT_TYPE, media_type), (CONTENT_DISPOSITION, &disposition)], Body::from_stream(chunks))
        .into_response()
}

/// An SVG holds its logo as a `data:` address.
pub fn qr_image(image: qr::Image) -> Response {
    let policy = "default-src 'none'; img-src data:; frame-ancestors 'none'";
    ([(CONTENT_TYPE, image.media_type), (CONTENT_SECURITY_POLICY, policy)], image.bytes).into_response()
}
