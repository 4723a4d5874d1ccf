//! What the OpenAPI document says besides its routes.

use utoipa::OpenApi;

use super::problem::Problem;

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Pith API",
        description = "Send a key from your account page as `Authorization: Bearer KEY`.\n\n\
            Times are RFC 3339, and an `id` is an opaque string. Unknown request fields are refused. \
            In a `PATCH`, a field that is absent stays as it is, and `null` clears it.\n\n\
            Every error is an `application/problem+json` document (RFC 9457) with a stable `code`."
    ),
    tags(
        (name = "Links"), (name = "QR codes"), (name = "Statistics"), (name = "Domains"),
        (name = "Webhooks"), (name = "Moderation"), (name = "Status")
    ),
    security(("key" = [])),
    components(schemas(Problem))
)]
pub struct Document;
