use axum::Json;
use serde_json::{Value, json};
use service::domains::{self, DomainId, Landings};

use super::problem::Reply;
use super::request::{Body, Caller};

/// Pith has one not-found destination, where Shlink has two.
fn show(Landings { root, not_found }: &Landings) -> Value {
    json!({ "baseUrlRedirect": root, "regular404Redirect": not_found, "invalidShortUrlRedirect": not_found })
}

pub async fn list(Caller { pith, actor }: Caller) -> Reply {
    let redirects = show(&domains::landings_of(&pith.domains, &actor, DomainId::MAIN).await?);
    let own = domains::list(&pith.store, &actor).await?;
    let main = DomainId::MAIN.base_url(&pith.domains);
    let mut data = vec![json!({ "domain": main.authority(), "isDefault": true, "redirects": redirects })];
    for proved in own.iter().filter(|it| it.record.is_none()) {
        let base = main.at(&proved.host);
        data.push(
            json!({ "domain": base.authority(), "isDefault": false, "redirects": show(&proved.landings) }),
        );
    }
    Ok(Json(json!({ "domains": { "data": data, "defaultRedirects": redirects } })))
}

pub async fn set_redirects(caller: Caller, body: Body) -> Reply {
    let on = caller.own_domain(&body.required("domain")?)?;
    let Caller { pith, actor } = caller;
    let old = domains::landings_of(&pith.domains, &actor, on).await?;
    let not_found =
        match (body.given::<String>("invalidShortUrlRedirect")?, body.given("regular404Redirect")?) {
            (None, None) => old.not_found,
            (invalid, regular) => invalid.flatten().or(regular.flatten()),
        };
    let landings = Landings { root: body.given::<String>("baseUrlRedirect")?.unwrap_or(old.root), not_found };
    let host = (on != DomainId::MAIN).then(|| on.base_url(&pith.domains).host().to_owned());
    domains::set_landings(&pith.domains, &actor, host.as_deref(), landings).await?;
    Ok(Json(show(&domains::landings_of(&pith.domains, &actor, on).await?)))
}
