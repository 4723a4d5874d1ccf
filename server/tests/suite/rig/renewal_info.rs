//! A proxy that adds ACME Renewal Information to Pebble, whose version in Debian has none. It can also give
//! an answer in Pebble's place.

use std::sync::{Arc, Mutex};

use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};

use super::{Pebble, Site, port_of};

pub struct RenewalInfo {
    pub directory: String,
    shared: Arc<Shared>,
}

struct Shared {
    pebble: String,
    http: reqwest::Client,
    window: Mutex<Value>,
    asked: Mutex<Vec<String>>,
    replaced: Mutex<Vec<String>>,
    prepared: Mutex<Vec<(&'static str, Response)>>,
    user_agent: Mutex<String>,
}

impl RenewalInfo {
    /// `pebble` has been started.
    pub async fn before(pebble: &Pebble) -> Self {
        let roots = reqwest::Certificate::from_pem_bundle(&pebble.authority.root()).unwrap();
        let http = reqwest::Client::builder().no_proxy().http1_only().tls_certs_only(roots);
        let shared = Arc::new(Shared {
            pebble: format!("https://localhost:{}", port_of(&pebble.address)),
            http: http.build().unwrap(),
            window: Mutex::default(),
            asked: Mutex::default(),
            replaced: Mutex::default(),
            prepared: Mutex::default(),
            user_agent: Mutex::default(),
        });
        let router = Router::new().route("/renewal-info/{id}", get(window)).fallback(pass_on);
        let site = Site::start("127.0.0.1", router.with_state(shared.clone())).await;
        Self { directory: format!("{}/dir", pebble.authority.front(&site).await), shared }
    }

    /// For every certificate.
    pub fn suggest(&self, window: Value) {
        *self.shared.window.lock().unwrap() = window;
    }

    /// For the next request whose path starts so.
    pub fn answer_once(&self, start: &'static str, answer: impl IntoResponse) {
        self.shared.prepared.lock().unwrap().push((start, answer.into_response()));
    }

    /// That of the last request.
    pub fn user_agent(&self) -> String {
        self.shared.user_agent.lock().unwrap().clone()
    }

    /// The certificates that it was asked about.
    pub fn asked(&self) -> Vec<String> {
        self.shared.asked.lock().unwrap().clone()
    }

    /// Those that orders said they replace.
    pub fn replaced(&self) -> Vec<String> {
        self.shared.replaced.lock().unwrap().clone()
    }
}

async fn window(State(shared): State<Arc<Shared>>, Path(id): Path<String>) -> Response {
    shared.asked.lock().unwrap().push(id);
    let window = shared.window.lock().unwrap().clone();
    ([("retry-after", "21600")], Json(json!({ "suggestedWindow": window }))).into_response()
}

/// Pebble makes its addresses from the `Host` header, so all that follows comes here too.
async fn pass_on(
    State(shared): State<Arc<Shared>>,
    method: Method,
    uri: Uri,
    mut headers: HeaderMap,
    body: Bytes,
) -> Response {
    *shared.user_agent.lock().unwrap() = headers["user-agent"].to_str().unwrap().into();
    if let Some(answer) = take_prepared(&shared, uri.path()) {
        return answer;
    }
    let own = format!("https://{}", headers["host"].to_str().unwrap());
    let replaces = replaces_in(&body);
    headers.remove("transfer-encoding");
    let request = shared.http.request(method, format!("{}{}", shared.pebble, uri.path()));
    let Ok(answer) = request.headers(headers).body(body).send().await else {
        return StatusCode::BAD_GATEWAY.into_response();
    };
    let status = answer.status();
    let mut headers = answer.headers().clone();
    headers.remove("content-length");
    headers.remove("transfer-encoding");
    let body = answer.bytes().await.unwrap();
    let (field, value) = match replaces {
        Some(id) => {
            shared.replaced.lock().unwrap().push(id.clone());
            ("replaces", id)
        }
        None if uri.path() == "/dir" => ("renewalInfo", format!("{own}/renewal-info")),
        None => return (status, headers, body).into_response(),
    };
    let mut document: Value = serde_json::from_slice(&body).unwrap();
    document[field] = json!(value);
    (status, headers, document.to_string()).into_response()
}

fn take_prepared(shared: &Shared, path: &str) -> Option<Response> {
    let mut prepared = shared.prepared.lock().unwrap();
    let place = prepared.iter().position(|(start, _)| path.starts_with(*start))?;
    Some(prepared.remove(place).1)
}

fn replaces_in(body: &[u8]) -> Option<String> {
    let signed: Value = serde_json::from_slice(body).ok()?;
    let payload = BASE64_URL_SAFE_NO_PAD.decode(signed["payload"].as_str()?).ok()?;
    let order: Value = serde_json::from_slice(&payload).ok()?;
    order["replaces"].as_str().map(String::from)
}
