//! What the OpenAPI document says besides its routes.

use serde_json::{Value, json};
use service::features::webhooks::Topic;
use utoipa::OpenApi;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};

use super::problem::Problem;

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Pith API",
        description = "Send a key from your account page as `Authorization: Bearer KEY`.\n\n\
            Times are RFC 3339, and an `id` is an opaque string. Unknown request fields are refused. \
            In a `PATCH`, a field that is absent stays as it is, and `null` clears it.\n\n\
            Every error is an `application/problem+json` document (RFC 9457) with a stable `code`. \
            Every 429 and 503 has `Retry-After`.\n\n\
            Assistants speak MCP over Streamable HTTP at `/api/mcp`, with the same keys."
    ),
    tags(
        (name = "Links"), (name = "QR codes"), (name = "Statistics"), (name = "Domains"),
        (name = "Webhooks"), (name = "Members"), (name = "Moderation"), (name = "Status")
    ),
    security(("key" = [])),
    components(schemas(Problem))
)]
pub struct Document;

/// Adds what no one handler can say.
pub fn completed(mut document: utoipa::openapi::OpenApi, base: &domain::BaseUrl) -> Value {
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    document.components.get_or_insert_default().add_security_scheme("key", bearer);
    // Without it, a client takes the paths to start at the root of the host.
    document.servers = (!base.path().is_empty()).then(|| vec![utoipa::openapi::Server::new(base.as_str())]);
    let mut document = json!(document);
    let paths = document["paths"].as_object_mut().into_iter().flat_map(|paths| paths.values_mut());
    for (method, operation) in paths.filter_map(Value::as_object_mut).flatten() {
        let mut parameters = parameters_of(operation);
        if method == "post" {
            parameters.push(idempotency_key());
        }
        if !parameters.is_empty() {
            operation["parameters"] = parameters.into();
        }
    }
    // A bulk request takes any item, and answers for each. Naming both kinds keeps a client's type for links.
    let link = &mut document["components"]["schemas"]["Bulk"]["properties"]["links"]["items"];
    *link = json!({ "oneOf": [link, { "not": link }] });
    document["webhooks"] =
        Topic::ALL.into_iter().map(|topic| (topic.name(), super::messages::described(topic))).collect();
    document
}

/// Routes share their queries' descriptions, and one that describes a parameter again has the last word.
fn parameters_of(operation: &Value) -> Vec<Value> {
    let mut parameters: Vec<Value> = Vec::new();
    for mut parameter in operation["parameters"].as_array().into_iter().flatten().cloned() {
        // As `request::Query` reads them.
        if parameter["in"] == "query" && parameter["required"] != true && parameter["name"] != "external_id" {
            parameter["allowEmptyValue"] = true.into();
        }
        match parameters.iter().position(|it| it["name"] == parameter["name"]) {
            Some(place) => parameters[place] = parameter,
            None => parameters.push(parameter),
        }
    }
    parameters
}

fn idempotency_key() -> Value {
    json!({
        "name": "Idempotency-Key",
        "in": "header",
        "description": "Any text that is new for each request, such as a UUID. For 24 hours, sending the \
         request again does nothing more, and gives the first answer.",
        "schema": { "type": "string", "minLength": 1, "maxLength": 255 },
    })
}
