use axum::Json;
use axum::response::Response;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use service::features::qr::{self, Set};
use service::links::qr_style::{self, StyleEdit};
use service::links::{Filter, Selection};
use service::{Error, Result};
use utoipa::{IntoParams, ToSchema};

use super::problem::{Refusals, Reply};
use super::request::{Body, Caller, Path, Query, present};

/// Get a link's QR code
///
/// It holds the `short_url`, followed by `?qr=1` to mark the visit as a scan. The link then counts as in
/// print.
#[utoipa::path(get, path = "/api/v1/links/{id}/qr", tag = "QR codes", operation_id = "get_qr_code",
    params(
        ("id" = String, Path),
        ("format" = Option<String>, Query, description = "`png` (the default) or `svg`."),
        ("size" = Option<u32>, Query, description = "The width in pixels, from 64 to 4096. By default, 512."),
        (
            "ecc" = Option<String>,
            Query,
            description = "The error correction: `L`, `M` (the default), `Q` or `H`. With a logo, always `H`."
        ),
        ("color" = Option<String>, Query, description = "Such as `0f6e5c`, in place of the link's own."),
        ("background" = Option<String>, Query, description = "Likewise.")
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

/// How a link's QR code is drawn.
#[derive(Serialize, ToSchema)]
pub struct QrStyle {
    color: String,
    background: String,
    has_logo: bool,
}

impl From<qr_style::Style> for QrStyle {
    fn from(style: qr_style::Style) -> Self {
        let color = style.color.to_string();
        let background = style.background.to_string();
        Self { color, background, has_logo: style.logo.is_some() }
    }
}

/// Changes to how a QR code is drawn.
#[derive(Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct QrStylePatch {
    /// Such as `#0f6e5c`. It must be darker than the background, by a contrast ratio of 3.
    #[serde(deserialize_with = "present")]
    color: Option<Option<String>>,
    #[serde(deserialize_with = "present")]
    background: Option<Option<String>>,
    /// A PNG or JPEG file in base64, of up to 4,096 pixels each way.
    #[serde(deserialize_with = "present")]
    logo: Option<Option<String>>,
}

/// Get a QR code's colours
#[utoipa::path(get, path = "/api/v1/links/{id}/qr/style", tag = "QR codes", operation_id = "get_qr_style",
    params(("id" = String, Path)),
    responses((status = 200, body = QrStyle, description = "The style."), Refusals)
)]
pub async fn style(Caller { pith, actor }: Caller, Path(id): Path<String>) -> Reply<Json<QrStyle>> {
    Ok(Json(qr_style::style(&pith.store, &actor, id.parse()?).await?.into()))
}

/// Set a QR code's colours and logo
#[utoipa::path(patch, path = "/api/v1/links/{id}/qr/style", tag = "QR codes", operation_id = "edit_qr_style",
    params(("id" = String, Path)),
    request_body = QrStylePatch,
    responses((status = 200, body = QrStyle, description = "The changed style."), Refusals)
)]
pub async fn edit_style(
    Caller { pith, actor }: Caller,
    Path(id): Path<String>,
    Body(patch): Body<QrStylePatch>,
) -> Reply<Json<QrStyle>> {
    let plain = qr_style::Style::default();
    let decode = |text: String| BASE64_STANDARD.decode(text.replace(char::is_whitespace, ""));
    let logo = patch.logo.map(|logo| logo.map(decode).transpose()).transpose();
    let edit = StyleEdit {
        color: patch.color.map(|it| it.unwrap_or(plain.color.to_string())),
        background: patch.background.map(|it| it.unwrap_or(plain.background.to_string())),
        logo: logo
            .map_err(|_| Error::invalid("logo", "Send the file’s bytes in base64, with nothing in front."))?,
    };
    Ok(Json(qr_style::set_style(&pith.store, &actor, id.parse()?, edit).await?.into()))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct SetQuery {
    /// Up to 1,000, with commas between them. Without it, up to 10,000 links that match the next three.
    ids: Option<String>,
    q: Option<String>,
    tag: Option<String>,
    status: Option<String>,
    /// The id of a link whose colours and logo all are drawn with. By default, each has its own.
    style_of: Option<String>,
    /// This and the rest are as for one code.
    format: Option<String>,
    size: Option<u32>,
    ecc: Option<String>,
    color: Option<String>,
    background: Option<String>,
}

impl SetQuery {
    async fn open(self, Caller { pith, actor }: &Caller) -> Result<Set> {
        let Self { ids, q, tag, status, style_of, format, size, ecc, color, background } = self;
        let selection = match ids {
            Some(ids) => Selection::These(ids.split(',').map(|id| id.trim().parse()).collect::<Result<_>>()?),
            None => Selection::Matching(
                Filter::parse(&q.unwrap_or_default(), tag.as_deref(), status.as_deref())?.into(),
            ),
        };
        let options = qr::Options { format, size, ecc, color, background };
        Set::open(&pith.link_store, actor, &selection, &options, style_of.map(|id| id.parse()).transpose()?)
            .await
    }
}

/// Get many QR codes as a ZIP archive
///
/// Each file is named by its link's address, and `links.csv` lists them.
#[utoipa::path(get, path = "/api/v1/qr/zip", tag = "QR codes", operation_id = "get_qr_archive",
    params(SetQuery),
    responses((status = 200, description = "The archive.", content_type = "application/zip"), Refusals)
)]
pub async fn zip(caller: Caller, Query(query): Query<SetQuery>) -> Reply<Response> {
    Ok(app::download(query.open(&caller).await?.zip()))
}

/// Get many QR codes as a page to print
#[utoipa::path(get, path = "/api/v1/qr/sheet", tag = "QR codes", operation_id = "get_qr_sheet",
    params(SetQuery),
    responses(
        (status = 200, description = "A page that needs no other file.", content_type = "text/html"),
        Refusals
    )
)]
pub async fn sheet(caller: Caller, Query(query): Query<SetQuery>) -> Reply<Response> {
    Ok(app::sheet(query.open(&caller).await?))
}
