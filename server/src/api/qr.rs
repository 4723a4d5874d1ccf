use axum::response::Response;
use service::features::qr;

use super::choices;
use super::problem::{Refusals, Reply};
use super::request::{Caller, Path, Query};

/// Get a link's QR code
///
/// It holds the `short_url`, followed by `?qr=1` to mark the visit as a scan. The link then counts as in
/// print.
#[utoipa::path(get, path = "/api/v1/links/{id}/qr", tag = "QR codes", operation_id = "get_qr_code",
    params(
        ("id" = String, Path),
        (
            "format" = inline(Option<choices::ImageFormat>),
            Query,
            description = "`png` (the default) or `svg`."
        ),
        (
            "size" = Option<u32>,
            Query,
            minimum = 64,
            maximum = 4096,
            description = "The width in pixels, from 64 to 4096. By default, 512."
        ),
        (
            "ecc" = inline(Option<choices::Correction>),
            Query,
            description = "The error correction: `L`, `M` (the default), `Q` or `H`. With a logo, always `H`."
        ),
        (
            "color" = Option<String>,
            Query,
            pattern = "^#?([0-9a-fA-F]{3}){1,2}$",
            description = "Such as `0f6e5c`, in place of the link's own."
        ),
        (
            "background" = Option<String>,
            Query,
            pattern = "^#?([0-9a-fA-F]{3}){1,2}$",
            description = "Likewise."
        )
    ),
    responses((status = 200, description = "The image.", content(("image/png"), ("image/svg+xml"))), Refusals)
)]
pub async fn image(
    Caller { pith, actor }: Caller,
    Path(id): Path<String>,
    Query(options): Query<qr::Options>,
) -> Reply<Response> {
    Ok(app::qr_image(qr::image(&pith.domains, &actor, id.parse()?, options, qr::Purpose::Download).await?))
}
