//! Tries every route as a stranger, as another user and as someone who isn't an admin.

use std::collections::BTreeSet;

use serde_json::json;
use service::Scope;

use crate::rig::{App, Client, PASSWORD, Reply};
use Who::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Who {
    Anyone,
    /// Needs a one-time link, or sign-up to be open.
    Invited,
    /// Needs a public address.
    Shared,
    /// Anyone signed in, acting only on what is theirs.
    Member,
    Owner,
    Admin,
}

/// In a path, `{id}` is something of the owner's, and `{alias}` is their link's.
const ROUTES: &[(&str, Who)] = &[
    ("GET /app/sign-in", Anyone),
    ("POST /app/sign-in", Anyone),
    ("POST /app/sign-out", Anyone),
    ("GET /app/setup", Anyone),
    ("POST /app/setup", Invited),
    ("GET /app/sign-up", Invited),
    ("POST /app/sign-up", Invited),
    ("GET /app/reset", Invited),
    ("POST /app/reset", Invited),
    ("GET /", Member),
    ("GET /app", Member),
    ("GET /app/", Member),
    ("POST /app/links", Member),
    ("POST /app/links/bulk", Member),
    ("POST /app/links/untrash", Member),
    ("GET /app/links/{id}", Owner),
    ("GET /app/links/{id}/qr", Owner),
    ("POST /app/links/{id}/edit", Owner),
    ("POST /app/links/{id}/trash", Owner),
    ("POST /app/links/{id}/restore", Owner),
    ("POST /app/links/{id}/aliases", Owner),
    ("POST /app/links/{id}/aliases/main", Owner),
    ("POST /app/links/{id}/aliases/remove", Owner),
    ("POST /app/links/{id}/limits", Owner),
    ("POST /app/links/{id}/password", Owner),
    ("POST /app/links/{id}/redirect", Owner),
    ("POST /app/links/{id}/utm", Owner),
    ("POST /app/links/{id}/social", Owner),
    ("POST /app/links/{id}/pin", Owner),
    ("POST /app/links/{id}/revive", Owner),
    ("POST /app/links/{id}/rules", Owner),
    ("POST /app/links/{id}/rules/raise", Owner),
    ("POST /app/links/{id}/rules/remove", Owner),
    ("POST /app/links/{id}/split", Owner),
    ("POST /app/links/{id}/revert", Owner),
    ("POST /app/links/{id}/qr/style", Owner),
    ("GET /app/links/{id}/rules", Owner),
    ("GET /app/links/{id}/history", Owner),
    ("GET /app/links/{id}/csv", Owner),
    ("GET /app/qr", Member),
    ("GET /app/qr/sheet", Member),
    ("GET /app/qr/zip", Member),
    ("POST /app/links/{id}/share", Owner),
    ("POST /app/links/{id}/unshare", Owner),
    ("POST /app/links/{id}/erase", Owner),
    ("GET /app/stats", Member),
    ("GET /app/stats/csv", Member),
    ("POST /app/stats/unshare", Owner),
    ("POST /app/stats/share", Member),
    ("GET /app/shared", Shared),
    ("GET /app/shared/csv", Shared),
    ("POST /app/fn/alias-refusal", Member),
    ("POST /app/fn/settled-titles", Member),
    ("GET /app/account", Member),
    ("POST /app/account/email", Member),
    ("POST /app/account/password", Member),
    ("POST /app/account/delete", Member),
    ("GET /app/account/sessions", Member),
    ("POST /app/account/sessions/end", Owner),
    ("POST /app/account/sessions/end-others", Member),
    ("GET /app/account/keys", Member),
    ("POST /app/account/keys", Member),
    ("POST /app/account/keys/{id}/revoke", Owner),
    ("POST /app/admin/dismiss-warnings", Admin),
    ("GET /app/admin/links", Admin),
    ("POST /app/admin/links/{id}/disable", Admin),
    ("POST /app/admin/links/{id}/enable", Admin),
    ("GET /app/admin/users", Admin),
    ("POST /app/admin/users/{id}", Admin),
    ("POST /app/admin/users/{id}/reset-link", Admin),
    ("GET /app/admin/sign-up", Admin),
    ("POST /app/admin/sign-up", Admin),
    ("POST /app/admin/invitations", Admin),
    ("POST /app/admin/invitations/{id}/revoke", Admin),
    ("GET /app/admin/words", Admin),
    ("GET /app/admin/words/conflicts", Admin),
    ("POST /app/admin/words/reserve", Admin),
    ("POST /app/admin/words/block", Admin),
    ("POST /app/admin/words/{id}/remove", Admin),
    ("GET /app/admin/codes", Admin),
    ("GET /app/admin/machines", Admin),
    ("POST /app/admin/machines/forget", Admin),
    ("POST /app/admin/regions", Admin),
    ("POST /app/admin/regions/remove", Admin),
    ("GET /app/admin/domains", Admin),
    ("POST /app/admin/domains", Admin),
    ("POST /app/admin/domains/{id}/remove", Admin),
    ("GET /api/health", Anyone),
    ("GET /api/ready", Anyone),
    ("GET /api/metrics", Admin),
    ("GET /api/v1/links", Member),
    ("POST /api/v1/links", Member),
    ("POST /api/v1/links/bulk", Member),
    ("GET /api/v1/links/{id}", Owner),
    ("PATCH /api/v1/links/{id}", Owner),
    ("DELETE /api/v1/links/{id}", Owner),
    ("POST /api/v1/links/{id}/restore", Owner),
    ("GET /api/v1/links/{id}/qr", Owner),
    ("GET /api/v1/links/{id}/qr/style", Owner),
    ("PATCH /api/v1/links/{id}/qr/style", Owner),
    ("POST /api/v1/links/{id}/revive", Owner),
    ("GET /api/v1/links/{id}/route", Owner),
    ("GET /api/v1/links/{id}/history", Owner),
    ("POST /api/v1/links/{id}/history/{revision}/revert", Owner),
    ("GET /api/v1/qr/zip", Member),
    ("GET /api/v1/qr/sheet", Member),
    ("POST /api/v1/links/{id}/aliases", Owner),
    ("DELETE /api/v1/links/{id}/aliases/{alias}", Owner),
    ("GET /api/v1/links/{id}/stats", Owner),
    ("DELETE /api/v1/links/{id}/stats", Owner),
    ("GET /api/v1/stats", Member),
    ("GET /api/v1/stats/links", Member),
    ("GET /api/v1/stats/csv", Member),
    ("GET /api/v1/admin/words", Admin),
    ("POST /api/v1/admin/words", Admin),
    ("DELETE /api/v1/admin/words/{id}", Admin),
    ("GET /api/v1/admin/blocked-domains", Admin),
    ("POST /api/v1/admin/blocked-domains", Admin),
    ("DELETE /api/v1/admin/blocked-domains/{id}", Admin),
];

/// An owner with a link, a key and a session, all of which others will try for.
struct Scene {
    app: App,
    owner: Client,
    link_id: String,
    session: String,
}

impl Scene {
    async fn new() -> Self {
        let app = App::start().await;
        let owner = app.user("owner").await;
        app.admin().await;
        let link = owner
            .create(json!({ "url": "https://a.example/", "alias": "theirs", "title": "Private plan", "tags": ["theirs"] }))
            .await;
        for forms in [link.path(), "/stats".into()] {
            owner.form(&format!("/app{forms}/share"), &[("value", "theirs")]).await.expect(200);
        }
        let session =
            app.database.column::<String>("SELECT id_hash FROM session WHERE account_id = 1").await.remove(0);
        Self { link_id: link.json()["id"].as_str().unwrap().into(), app, owner, session }
    }

    /// Sends input that the route would accept from the right person, so that only access can refuse it.
    async fn call(&self, client: &Client, route: &str) -> Reply {
        let (method, path) = route.split_once(' ').unwrap();
        let path = path
            .replace("{id}", if path.contains("/links/") { &self.link_id } else { "1" })
            .replace("{alias}", "theirs")
            .replace("{revision}", "1");
        let last = path.rsplit('/').next().unwrap();
        if method == "GET" || method == "DELETE" {
            let query =
                if path.starts_with("/app/qr") { format!("?id={}", self.link_id) } else { String::new() };
            return client.send(method, &(path + &query), "").await;
        }
        if path.starts_with("/api/") || last == "settled-titles" {
            let body = match last {
                "style" => json!({ "color": "#036" }),
                "bulk" => json!({ "links": [] }),
                "aliases" => json!({ "alias": "another" }),
                "words" => json!({ "word": "new", "kind": "blocked" }),
                "blocked-domains" => json!({ "domain": "a.example" }),
                "settled-titles" => json!({ "ids": [self.link_id] }),
                _ => json!({ "url": "https://b.example/" }),
            };
            return client
                .with("content-type", "application/json")
                .send(method, &path, body.to_string())
                .await;
        }
        let value = match last {
            "end" => &self.session,
            "1" => "promote",
            "revert" => "1",
            _ => "theirs",
        };
        let fixed = "url=b.example query=ref alias=another verb=trash at=1 sure=on scope=read mode=open words=new domains=a.example email=new@example.com";
        let mut fields: Vec<_> = fixed.split(' ').map(|pair| pair.split_once('=').unwrap()).collect();
        fields.extend([("value", value), ("id", &self.link_id), ("password", PASSWORD), ("token", "guess")]);
        client.form(&path, &fields).await
    }
}

#[tokio::test]
async fn every_route_is_listed() {
    let mut routes: BTreeSet<_> =
        app::routes().iter().map(|(method, path)| format!("{method} {path}")).collect();
    let document = App::start().await.visitor.read("/openapi.json").await;
    for (path, methods) in document["paths"].as_object().unwrap() {
        routes.extend(
            methods.as_object().unwrap().keys().map(|method| format!("{} {path}", method.to_uppercase())),
        );
    }
    assert_eq!(routes, ROUTES.iter().map(|(route, _)| route.to_string()).collect());
}

#[tokio::test]
async fn a_stranger_gets_nowhere() {
    let scene = Scene::new().await;
    for stranger in [scene.app.browser(), scene.app.browser().with_key("pith_guess")] {
        for &(route, who) in ROUTES.iter().filter(|(_, who)| *who != Anyone) {
            let reply = scene.call(&stranger, route).await;
            match who {
                Invited => assert_eq!(reply.status, 403, "{route}"),
                Shared => assert_eq!(reply.status, 404, "{route}"),
                _ if route.contains(" /api/") || route.contains("/fn/") => {
                    assert_eq!(reply.status, 401, "{route}")
                }
                _ => {
                    assert!(reply.header("location").starts_with("/app/sign-in"), "{route}: {}", reply.status)
                }
            }
        }
    }
}

#[tokio::test]
async fn another_user_can_neither_see_nor_change_what_is_not_theirs() {
    let scene = Scene::new().await;
    let (other, link) = (scene.app.user("other").await, format!("/links/{}", scene.link_id));
    let before = scene.owner.read(&link).await;
    for &(route, who) in ROUTES.iter().filter(|(_, who)| matches!(who, Member | Owner | Admin)) {
        let reply = scene.call(&other, route).await;
        match who {
            Owner => assert_eq!(reply.status, 404, "{route}"),
            Admin => assert_eq!(reply.status, 403, "{route}"),
            _ => assert!([200, 201, 303, 422].contains(&reply.status), "{route}: {}", reply.status),
        }
        assert!(!reply.text.contains("Private plan") && !reply.text.contains("owner@"), "{route}");
    }
    assert_eq!(scene.owner.read(&link).await, before);
    assert_eq!(scene.app.database.count("stats_share WHERE workspace_id = 1").await, 2);
    assert!(scene.owner.is_signed_in().await && other.is_signed_in().await);
}

#[tokio::test]
async fn a_key_does_only_what_its_scope_allows() {
    let scene = Scene::new().await;
    for scope in [Scope::Read, Scope::Write, Scope::Metrics] {
        let key = scene.app.key("admin", scope).await;
        for &(route, who) in ROUTES.iter().filter(|(route, who)| route.contains(" /api/") && *who != Anyone) {
            let is_allowed = match scope {
                Scope::Read => who != Admin && route.starts_with("GET"),
                Scope::Write => who != Admin,
                _ => route == "GET /api/metrics",
            };
            assert_eq!(scene.call(&key, route).await.status != 403, is_allowed, "{route} with {scope:?}");
        }
        assert!(!key.is_signed_in().await);
    }
    assert_eq!(
        scene.owner.without("authorization").get("/api/v1/links").await.status,
        401,
        "a session isn't a key"
    );
}

#[tokio::test]
async fn no_form_is_taken_from_another_site() {
    let scene = Scene::new().await;
    for (header, value) in [
        ("sec-fetch-site", "cross-site"),
        ("sec-fetch-site", "same-site"),
        ("origin", "https://b.example"),
        ("origin", "null"),
    ] {
        for (route, _) in ROUTES.iter().filter(|(route, _)| route.starts_with("POST /app/")) {
            scene.call(&scene.owner.with(header, value), route).await.expect(403).says("another site");
        }
    }
    scene.call(&scene.owner.with("origin", &scene.owner.base), "POST /app/links").await.expect(303);
}
