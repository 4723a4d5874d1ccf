use axum::Json;
use serde::{Deserialize, Serialize};
use service::features::brands::{self, BrandEdit};
use utoipa::ToSchema;

use super::problem::{Refusals, Reply};
use super::qr_styles::logo_file;
use super::request::{Body, Caller, present};

/// What the workspace puts on the pages that its links' visitors see.
#[derive(Serialize, ToSchema)]
pub struct Brand {
    #[schema(required)]
    name: Option<String>,
    #[schema(required)]
    line: Option<String>,
    has_logo: bool,
}

impl From<brands::Brand> for Brand {
    fn from(brands::Brand { name, line, logo_hash }: brands::Brand) -> Self {
        Self { name, line, has_logo: logo_hash.is_some() }
    }
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BrandPatch {
    /// Up to 64 characters.
    #[serde(deserialize_with = "present")]
    #[schema(max_length = 64)]
    name: Option<Option<String>>,
    /// Up to 200.
    #[serde(deserialize_with = "present")]
    #[schema(max_length = 200)]
    line: Option<Option<String>>,
    /// A PNG or JPEG file in base64, of up to 4,096 pixels each way.
    #[serde(deserialize_with = "present")]
    #[schema(content_encoding = "base64")]
    logo: Option<Option<String>>,
}

/// Get what visitors' pages say of the workspace
#[utoipa::path(get, path = "/api/v1/brand", tag = "Domains", operation_id = "get_brand",
    responses((status = 200, body = Brand, description = "The brand."), Refusals)
)]
pub async fn get(Caller { pith, actor }: Caller) -> Reply<Json<Brand>> {
    Ok(Json(brands::get(&pith.store, &actor).await?.into()))
}

/// Put a name, a logo and a line on visitors' pages
#[utoipa::path(patch, path = "/api/v1/brand", tag = "Domains", operation_id = "edit_brand",
    request_body = BrandPatch,
    responses((status = 200, body = Brand, description = "The changed brand."), Refusals)
)]
pub async fn edit(Caller { pith, actor }: Caller, Body(patch): Body<BrandPatch>) -> Reply<Json<Brand>> {
    let [name, line] = [patch.name, patch.line].map(|text| text.map(Option::unwrap_or_default));
    let edit = BrandEdit { name, line, logo: logo_file(patch.logo)? };
    Ok(Json(brands::change(&pith.brands, &actor, edit).await?.into()))
}
