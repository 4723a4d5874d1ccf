//! An answer, and its three formats.

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Map, Value, json};
use service::{Code, Error};

pub struct Answer {
    pub document: Value,
    /// All that the `simple` format gives.
    pub simple: String,
}

impl Answer {
    pub fn success(mut document: Value, simple: impl Into<String>) -> Self {
        document["statusCode"] = json!(200);
        document["message"] = json!("success");
        Self { document, simple: simple.into() }
    }

    pub fn write(self, format: &str) -> Response {
        let (kind, body) = match format {
            "json" => ("application/json", as_json(&self.document)),
            "xml" => {
                let inner = as_xml(&self.document);
                (
                    "application/xml",
                    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<root>{inner}</root>\n"),
                )
            }
            _ => ("text/plain; charset=utf-8", self.simple),
        };
        ([(header::CONTENT_TYPE, kind)], body).into_response()
    }
}

pub fn refuse(error: &Error, format: &str) -> Response {
    use Code::*;
    let (status, code) = match error.code() {
        // The `yourls` client reads this code only from a 200, which is what YOURLS 1.8 sends.
        AliasTaken | AliasReserved | AliasBlocked | InvalidAlias => (StatusCode::OK, "error:keyword"),
        _ if error.typed::<service::domains::OwnLink>().is_some() => {
            (StatusCode::BAD_REQUEST, "error:noloop")
        }
        InvalidUrl => (StatusCode::BAD_REQUEST, "error:nourl"),
        InvalidRequest | DomainBlocked | DestinationTaken => (StatusCode::BAD_REQUEST, "error:invalid"),
        Unauthorized | Forbidden => (StatusCode::FORBIDDEN, "error:auth"),
        NotFound => (StatusCode::NOT_FOUND, "error:not_found"),
        other => (app::status_of(other), "error:failed"),
    };
    // `pyourls3` takes what follows the colon.
    let message = match error {
        Error::Unauthorized => "Error: Send a valid API key as the signature.".to_owned(),
        Error::NotFound => "Error: short URL not found".to_owned(),
        other => format!("Error: {other}"),
    };
    let number = status.as_u16();
    let document = json!({
        "status": "fail", "code": code, "message": message, "errorCode": number, "statusCode": number,
    });
    // A script would take any text that comes with a 200 for its short link.
    let simple = if status == StatusCode::OK { String::new() } else { message };
    (status, app::report(error, Answer { document, simple }.write(format))).into_response()
}

/// Shorter names first, so that `link_10` follows `link_9`.
fn in_order(members: &Map<String, Value>) -> Vec<(&String, &Value)> {
    let mut members: Vec<_> = members.iter().collect();
    members.sort_by_key(|(name, _)| name.len());
    members
}

fn as_json(value: &Value) -> String {
    let Value::Object(members) = value else { return value.to_string() };
    let members = in_order(members).into_iter().map(|(name, value)| format!("\"{name}\":{}", as_json(value)));
    format!("{{{}}}", members.collect::<Vec<_>>().join(","))
}

fn as_xml(value: &Value) -> String {
    match value {
        Value::Object(members) => {
            let elements = in_order(members).into_iter();
            elements
                .map(|(name, value)| format!("<{name}>{}</{name}>", as_xml(value)))
                .collect::<Vec<_>>()
                .concat()
        }
        // XML has no way to write these.
        Value::String(text) => html_escape::encode_text(text)
            .replace(|c: char| c < ' ' || matches!(c, '\u{fffe}' | '\u{ffff}'), ""),
        other => other.to_string(),
    }
}
