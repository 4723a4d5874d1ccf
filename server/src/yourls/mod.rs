//! YOURLS's API, so that the plugins and clients made for it work with Pith.

mod actions;
mod answer;
mod fields;

use axum::Router;
use axum::extract::{Request, State};
use axum::response::Response;
use axum::routing::get;
use service::accounts::bearer;
use service::{Actor, Error, Pith, Result};

use crate::api::in_time;
pub use actions::ACTIONS;
use answer::Answer;
use fields::Fields;

pub(crate) const PATH: &str = "/yourls-api.php";

pub fn router(pith: Pith) -> Router {
    Router::new().route(PATH, get(handle).post(handle)).with_state(pith)
}

async fn handle(State(pith): State<Pith>, request: Request) -> Response {
    let mut fields = Fields::of_query(request.uri());
    let outcome = in_time(act(&pith, &mut fields, request)).await;
    let format = fields.get("format").unwrap_or("xml");
    match outcome.flatten() {
        Ok(answer) => answer.write(format),
        Err(error) => answer::refuse(&error, format),
    }
}

async fn act(pith: &Pith, fields: &mut Fields, request: Request) -> Result<Answer> {
    fields.add_body(request).await?;
    let actor = sign_in(pith, fields).await?;
    actions::run(pith, &actor, fields).await
}

async fn sign_in(pith: &Pith, fields: &Fields) -> Result<Actor> {
    let refusal = match fields.get("signature") {
        Some(_) if fields.get("timestamp").is_some() => {
            "Pith keeps only a hash of each key, so it can’t check a time-limited signature. Send the key itself, with no timestamp."
        }
        Some(key) => return bearer::authenticate(pith, key.trim()).await,
        None if fields.get("username").or(fields.get("password")).is_some() => {
            "A password would get round two-step sign-in, so this API takes none. Send an API key as the signature."
        }
        None => return Err(Error::Unauthorized),
    };
    Err(Error::Forbidden(refusal))
}
