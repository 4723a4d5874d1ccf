//! The files that `build.rs` put in the binary.

use axum::Router;
use axum::extract::Path;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;

include!(concat!(env!("OUT_DIR"), "/assets.rs"));

pub fn router() -> Router {
    let robots = include_str!("../../public/robots.txt");
    let icon = include_bytes!("../../public/favicon.ico");
    let for_a_day = (header::CACHE_CONTROL, "public, max-age=86400");
    Router::new()
        .route("/robots.txt", get(([for_a_day.clone()], robots)))
        .route("/favicon.ico", get(([for_a_day, (header::CONTENT_TYPE, "image/x-icon")], &icon[..])))
        .route(&format!("{}/{{name}}", ASSETS.folder), get(file))
}

async fn file(Path(name): Path<String>, request: HeaderMap) -> Response {
    // A build by `cargo leptos` asks for it by this name.
    let name = if name == "app.wasm" { "app_bg.wasm" } else { &name };
    let Some(&(_, plain, gzipped)) = FILES.iter().find(|file| file.0 == name) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let media_type = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("wasm") => "application/wasm",
        Some("png") => "image/png",
        _ => "image/svg+xml",
    };
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
        (header::VARY, "accept-encoding"),
    ];
    let encodings =
        request.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok()).unwrap_or_default();
    if encodings.split(',').any(|encoding| encoding.trim() == "gzip") {
        (headers, [(header::CONTENT_ENCODING, "gzip")], gzipped).into_response()
    } else {
        (headers, plain).into_response()
    }
}
