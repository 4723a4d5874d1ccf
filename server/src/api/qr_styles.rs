//! The colours and the logo of QR codes, which a link and a workspace both have.

use axum::Json;
use axum::http::StatusCode;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use service::links::qr_style::{self, StyleEdit};
use service::{Error, Result};
use utoipa::ToSchema;

use super::problem::{Refusals, Reply};
use super::request::{Body, Caller, Path, present};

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
    #[schema(pattern = "^#?([0-9a-fA-F]{3}){1,2}$")]
    color: Option<Option<String>>,
    #[serde(deserialize_with = "present")]
    #[schema(pattern = "^#?([0-9a-fA-F]{3}){1,2}$")]
    background: Option<Option<String>>,
    /// A PNG or JPEG file in base64, of up to 4,096 pixels each way.
    #[serde(deserialize_with = "present")]
    #[schema(content_encoding = "base64")]
    logo: Option<Option<String>>,
}

impl QrStylePatch {
    fn parse(self) -> Result<StyleEdit> {
        let plain = qr_style::Style::default();
        Ok(StyleEdit {
            color: self.color.map(|it| it.unwrap_or(plain.color.to_string())),
            background: self.background.map(|it| it.unwrap_or(plain.background.to_string())),
            logo: logo_file(self.logo)?,
        })
    }
}

pub fn logo_file(field: Option<Option<String>>) -> Result<Option<Option<Vec<u8>>>> {
    let decode = |text: String| BASE64_STANDARD.decode(text.replace(char::is_whitespace, ""));
    let file = field.map(|logo| logo.map(decode).transpose()).transpose();
    file.map_err(|_| Error::invalid("logo", "Send the file’s bytes in base64, with nothing in front."))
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
    Ok(Json(qr_style::set_style(&pith.store, &actor, id.parse()?, patch.parse()?).await?.into()))
}

/// Have a link's QR code follow the workspace's style
#[utoipa::path(delete, path = "/api/v1/links/{id}/qr/style", tag = "QR codes",
    operation_id = "delete_qr_style",
    params(("id" = String, Path)),
    responses((status = 204, description = "It has no style of its own."), Refusals)
)]
pub async fn drop_style(Caller { pith, actor }: Caller, Path(id): Path<String>) -> Reply<StatusCode> {
    qr_style::drop_style(&pith.store, &actor, id.parse()?).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Get the workspace's style of QR codes
#[utoipa::path(get, path = "/api/v1/qr/style", tag = "QR codes", operation_id = "get_workspace_qr_style",
    responses((status = 200, body = QrStyle, description = "The style."), Refusals)
)]
pub async fn usual_style(Caller { pith, actor }: Caller) -> Reply<Json<QrStyle>> {
    Ok(Json(qr_style::usual_style(&pith.store, &actor).await?.into()))
}

/// Set the workspace's style of QR codes
///
/// It is for the links that have none of their own.
#[utoipa::path(patch, path = "/api/v1/qr/style", tag = "QR codes", operation_id = "edit_workspace_qr_style",
    request_body = QrStylePatch,
    responses((status = 200, body = QrStyle, description = "The changed style."), Refusals)
)]
pub async fn edit_usual_style(
    Caller { pith, actor }: Caller,
    Body(patch): Body<QrStylePatch>,
) -> Reply<Json<QrStyle>> {
    Ok(Json(qr_style::set_usual_style(&pith.store, &actor, patch.parse()?).await?.into()))
}
