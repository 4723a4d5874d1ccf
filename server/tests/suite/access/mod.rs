//! Tries every route as a stranger, as another user, in each role and with each scope of key.

mod adapters;
mod endings;
mod routes;

use std::collections::BTreeSet;

use serde_json::json;
use service::{Role, Scope};

use crate::rig::{App, Client, PASSWORD, Reply};
use routes::Who::*;
use routes::{ROUTES, VISITS};

/// The owner of a team, with a link, a domain, an import, a webhook, an invitation, a key and a session, all
/// of which others will try for.
struct Scene {
    app: App,
    owner: Client,
    link_id: String,
    session: String,
}

impl Scene {
    async fn new() -> Self {
        let app = App::start().await;
        let owner = app.team("owner").await;
        let admin = app.admin().await;
        owner.api("POST", "/domains", json!({ "host": "theirs.example" })).await.expect(201);
        admin.form("/app/admin/short-domains/1/decide", &[("value", "approve")]).await.expect(303);
        owner.invite("viewer", "").await;
        let link = owner
            .create(json!({
                "url": "https://a.example/", "alias": "theirs", "title": "Private plan",
                "tags": ["theirs"],
            }))
            .await;
        owner.change(json!({ "filter": {}, "action": { "add_tags": ["more"] } })).await;
        owner.upload("/app/imports", &[], b"url,title\nhttps://a.example/,Private plan").await.expect(303);
        // It is never sent anything, since nothing here is clicked.
        let hook = json!({ "url": "https://hooks.example/", "events": ["link.clicked"] });
        owner.api("POST", "/webhooks", hook).await.expect(201);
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
            .replace(
                "{id}",
                if path.contains("/links/") {
                    &self.link_id
                } else if path.contains("v1/domains") {
                    "{host}"
                } else {
                    "1"
                },
            )
            .replace("{host}", "theirs.example")
            .replace("{alias}", "theirs")
            .replace("{name}", "theirs")
            .replace("{external_id}", "customer")
            .replace("{revision}", "1")
            .replace("{delivery}", "1");
        let last = path.rsplit('/').next().unwrap();
        if method == "GET" || method == "DELETE" {
            let query = if path.starts_with("/app/qr") || path == "/app/changes" {
                format!("?id={}", self.link_id)
            } else {
                String::new()
            };
            return client.send(method, &(path + &query), "").await;
        }
        if matches!(last, "imports" | "upload") {
            return client.upload(&path, &[("name", "New")], b"https://b.example/page").await;
        }
        if path.starts_with("/api/") || last == "settled-titles" {
            let body = match last {
                "accept" => json!({ "site": "b.example" }),
                "style" => json!({ "color": "#036" }),
                "domains" => json!({ "host": "new.example" }),
                "theirs.example" => json!({ "root_url": "b.example" }),
                "webhooks" => json!({ "url": "https://hooks.example/", "events": ["link.clicked"] }),
                "1" if path.contains("members") => json!({ "role": "owner" }),
                "handover" => json!({ "email": "new@example.com" }),
                "workspace" | "brand" => json!({}),
                "theirs" => json!({ "name": "New" }),
                "changes" => json!({ "ids": [self.link_id], "action": { "add_tags": ["new"] } }),
                "invitations" => json!({ "emails": ["new@example.com"], "role": "viewer" }),
                "conversions" => json!({ "click_id": "guess", "name": "sale" }),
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
            "dismiss" if path.contains("misprints") => "theirs.example/lost",
            "revert" | "dismiss" => "1",
            _ => "theirs",
        };
        let fixed = "url=b.example query=ref alias=another verb=trash at=1 sure=on scope=read mode=open \
            words=new domains=a.example email=new@example.com role=viewer host=new.example to=1 who=admins \
            percent1=50 redirect_status=302 events=link.clicked tag=theirs";
        let mut fields: Vec<_> = fixed.split(' ').map(|pair| pair.split_once('=').unwrap()).collect();
        fields.extend((last == "changes").then_some(("from", "a")));
        fields.extend((last == "rename").then_some(("name", "New")));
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
    let other = scene.app.user("other").await;
    let link = format!("/links/{}", scene.link_id);
    let before = scene.owner.read(&link).await;
    for &(route, who) in ROUTES.iter().filter(|(_, who)| !matches!(who, Anyone | Invited | Shared)) {
        let reply = scene.call(&other, route).await;
        match who {
            Theirs | Of(_) => assert_eq!(reply.status, 404, "{route}"),
            Admin | InvitedMember | MembersKey => assert_eq!(reply.status, 403, "{route}"),
            _ => assert!([200, 201, 202, 303, 422].contains(&reply.status), "{route}: {}", reply.status),
        }
        assert!(!reply.text.contains("Private plan") && !reply.text.contains("owner@"), "{route}");
    }
    assert_eq!(scene.owner.read(&link).await, before);
    assert_eq!(scene.app.database.count("stats_share WHERE workspace_id = 2").await, 2);
    assert!(scene.owner.is_signed_in().await && other.is_signed_in().await);
}

#[tokio::test]
async fn each_role_does_only_what_it_may_in_a_browser_or_with_a_key() {
    for role in [Role::Viewer, Role::Editor, Role::Owner] {
        let scene = Scene::new().await;
        let member = scene.app.teammate(&scene.owner, "member", &role.name()).await;
        for &(route, who) in ROUTES {
            let is_allowed = match who {
                In(least) | Of(least) => role >= least,
                Admin | MembersKey => false,
                _ => continue,
            };
            let reply = scene.call(&member, route).await;
            assert_eq!(reply.status != 403, is_allowed, "{route} as {role:?}: {}", reply.status);
            assert!(reply.status < 500 && reply.status != 401, "{route} as {role:?}: {}", reply.status);
        }
    }
}

#[tokio::test]
async fn only_a_members_session_opens_a_link_for_members() {
    let Scene { app, owner, .. } = Scene::new().await;
    let mut link = json!({
        "url": "https://secret.example/", "alias": "inside", "visibility": "members", "forward_path": true,
        "confirm": true,
    });
    owner.create(link.clone()).await.expect(201);
    link["domain"] = "theirs.example".into();
    owner.create(link).await.expect(201);
    let viewer = app.teammate(&owner, "viewer", "viewer").await;
    let editor = app.teammate(&owner, "editor", "editor").await;
    let admin = app.browser();
    admin.sign_in("admin", PASSWORD).await.expect(303);
    let key = app.browser().with_key(&owner.new_key("read").await);

    for &(route, status) in VISITS {
        let (method, path) = route.split_once(' ').unwrap();
        for member in [&viewer, &editor, &owner] {
            assert_eq!(member.send(method, path, "").await.status, status, "{route}");
        }
        for (other, refusal) in [(&admin, 403), (&key, 302), (&app.visitor, 302)] {
            let reply = other.send(method, path, "").await;
            assert_eq!(reply.status, refusal, "{route}");
            assert!(!format!("{:?}{}", reply.headers, reply.text).contains("secret.example"), "{route}");
        }
    }
}

#[tokio::test]
async fn someone_who_was_removed_has_nothing_left() {
    let scene = Scene::new().await;
    let member = scene.app.teammate(&scene.owner, "member", "owner").await;
    scene.owner.form("/app/workspace/members/3/remove", &[]).await.expect(303);
    for &(route, _) in ROUTES.iter().filter(|(_, who)| matches!(who, Of(_))) {
        assert_eq!(
            scene.call(&member, route).await.status,
            if route.contains(" /api/") { 401 } else { 404 },
            "{route}"
        );
    }
}

#[tokio::test]
async fn someone_who_waits_for_approval_can_only_look_after_their_account() {
    let scene = Scene::new().await;
    let waiting = scene.app.user("waiting").await;
    scene.app.database.execute("UPDATE account SET status = 'pending' WHERE id = 3").await;
    for &(route, _) in ROUTES.iter().filter(|(_, who)| matches!(who, In(_) | Of(_) | Admin)) {
        let reply = scene.call(&waiting, route).await;
        assert!(
            reply.status == 403 || reply.header("location") == "/app/account",
            "{route}: {}",
            reply.status
        );
    }
    for route in ["POST /app/account/keys", "POST /app/account/workspaces"] {
        scene.call(&waiting, route).await.expect(403).says("yet to approve");
    }
}

#[tokio::test]
async fn a_key_does_only_what_its_scope_allows() {
    let scene = Scene::new().await;
    for scope in [Scope::Read, Scope::Write, Scope::Members, Scope::Metrics] {
        let key = scene.app.key("admin", scope).await;
        for &(route, who) in ROUTES.iter().filter(|(route, who)| route.contains(" /api/") && *who != Anyone) {
            let is_reading =
                !matches!(who, Admin | MembersKey) && route.starts_with("GET") && !route.contains("webhooks");
            let is_allowed = match scope {
                Scope::Read => is_reading,
                Scope::Write => !matches!(who, Admin | MembersKey),
                Scope::Members => is_reading || who == MembersKey,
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
