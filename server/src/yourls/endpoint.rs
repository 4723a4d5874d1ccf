//! The one route: it reads the fields, checks the key and runs the action.

use axum::extract::{Request, State};
use axum::response::Response;
use service::identity::accounts::bearer;
use service::{Actor, Error, Pith, Result};

use super::actions;
use super::answer::{self, Answer};
use super::fields::Fields;
use crate::time_limit;

pub async fn handle(State(pith): State<Pith>, request: Request) -> Response {
    let mut fields = Fields::of_query(request.uri());
    let outcome = time_limit::apply(act(&pith, &mut fields, request)).await;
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
            "Pith keeps only a hash of each key, so it can’t check a time-limited signature. Send the key \
             itself, with no timestamp."
        }
        Some(key) => return bearer::authenticate(&pith.identity, key.trim()).await,
        None if fields.get("username").or(fields.get("password")).is_some() => {
            "A password would get round two-step sign-in, so this API takes none. Send an API key as the \
             signature."
        }
        None => return Err(Error::Unauthorized),
    };
    Err(Error::Forbidden(refusal))
}
