//! Pith as a browser's search engine, by OpenSearch: a keyword, a space and an alias.

use axum::Json;
use axum::http::header;
use axum::response::{IntoResponse, Redirect};
use serde::Deserialize;
use service::domains::{self, DomainId};
use service::links;

use crate::paths;
use crate::web::{Guest, Reply, with_query};

#[derive(Deserialize)]
struct SearchQuery {
    q: String,
    /// With none, it is the main one.
    domain: String,
}

impl SearchQuery {
    fn on(&self, guest: &Guest) -> DomainId {
        domains::with_host(&guest.pith.domains, &self.domain).unwrap_or_default()
    }

    /// `jira 12` means `jira/12`.
    fn address(&self) -> String {
        Vec::from_iter(self.q.split_whitespace()).join("/").trim_start_matches('/').into()
    }
}

pub async fn go(guest: Guest) -> Reply {
    let query: SearchQuery = guest.query.read();
    let url = query.on(&guest).base_url(&guest.pith.domains).short_url(&query.address());
    Ok(Redirect::to(&url).into_response())
}

/// Someone who isn't signed in gets none.
pub async fn suggest(guest: Guest) -> Reply {
    let query: SearchQuery = guest.query.read();
    let nearest = match guest.member().await?.filter(|it| it.actor.hold().is_none()) {
        Some(it) => links::nearest(&guest.pith.store, &it.actor, query.on(&guest), &query.address()).await?,
        None => Vec::new(),
    };
    let (aliases, titles): (Vec<_>, Vec<_>) =
        nearest.into_iter().map(|(alias, link)| (alias, link.title.unwrap_or_default())).unzip();
    Ok(([(header::CONTENT_TYPE, "application/x-suggestions+json")], Json((query.q, aliases, titles)))
        .into_response())
}

pub async fn describe(guest: Guest) -> Reply {
    let query: SearchQuery = guest.query.read();
    let site = query.on(&guest).base_url(&guest.pith.domains);
    let base = guest.pith.store.link_settings().base_url.clone();
    // Neither a base URL nor a host has any other character that XML minds.
    let template = |path| {
        let page = with_query(path, &[("domain", site.host())]);
        format!("{base}{page}&q={{searchTerms}}").replace('&', "&amp;")
    };
    let (host, go, suggest) = (site.host(), template(paths::GO), template(paths::SUGGEST));
    let name = host.split('.').next().unwrap_or(host);
    let document = format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
  <ShortName>{name:.16}</ShortName>
  <Description>The links at {host}</Description>
  <InputEncoding>UTF-8</InputEncoding>
  <Url type="text/html" method="get" template="{go}"/>
  <Url type="application/x-suggestions+json" method="get" template="{suggest}"/>
</OpenSearchDescription>
"#
    );
    Ok(([(header::CONTENT_TYPE, "application/opensearchdescription+xml")], document).into_response())
}
