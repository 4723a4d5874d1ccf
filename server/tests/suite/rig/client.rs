use std::sync::{Arc, Mutex};

use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use serde_json::{Value, json};

const BROWSER: &str = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0";

/// A browser without scripts, and a program with a key, in one. It follows no redirect.
#[derive(Clone)]
pub struct Client {
    pub base: String,
    pub cookie: Arc<Mutex<Option<String>>>,
    headers: HeaderMap,
    http: reqwest::Client,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
    pub bytes: Vec<u8>,
}

impl Client {
    pub fn new(base: &str) -> Self {
        #[expect(deprecated, reason = "it is the provider that the product uses")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let http = reqwest::Client::builder()
            .redirect(reqwest::redirect::Policy::none())
            .no_proxy()
            .tls_certs_only([]);
        let client = Self {
            base: base.into(),
            cookie: Arc::default(),
            headers: HeaderMap::new(),
            http: http.build().unwrap(),
        };
        client.with("user-agent", BROWSER)
    }

    pub fn with(&self, name: &'static str, value: impl AsRef<[u8]>) -> Self {
        let mut client = self.clone();
        client
            .headers
            .insert(HeaderName::from_static(name), HeaderValue::from_bytes(value.as_ref()).unwrap());
        client
    }

    /// The same person, at another node.
    pub fn at(&self, base: &str) -> Self {
        Self { base: base.into(), ..self.clone() }
    }

    pub fn without(&self, name: &str) -> Self {
        let mut client = self.clone();
        client.headers.remove(name);
        client
    }

    pub fn with_key(&self, key: &str) -> Self {
        self.with("authorization", format!("Bearer {key}"))
    }

    pub async fn try_send(
        &self,
        method: &str,
        path: &str,
        body: impl Into<reqwest::Body>,
    ) -> reqwest::Result<Reply> {
        let mut request = self
            .http
            .request(method.parse().unwrap(), format!("{}{path}", self.base))
            .headers(self.headers.clone());
        if let Some(cookie) = self.cookie.lock().unwrap().clone() {
            request = request.header("cookie", cookie);
        }
        let response = request.body(body).send().await?;
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        if let Some(cookie) = headers.get("set-cookie") {
            *self.cookie.lock().unwrap() = cookie.to_str().unwrap().split(';').next().map(String::from);
        }
        let bytes = response.bytes().await?.to_vec();
        Ok(Reply { status, headers, text: String::from_utf8_lossy(&bytes).into(), bytes })
    }

    pub async fn send(&self, method: &str, path: &str, body: impl Into<reqwest::Body>) -> Reply {
        self.try_send(method, path, body).await.unwrap()
    }

    pub async fn get(&self, path: &str) -> Reply {
        self.send("GET", path, "").await
    }

    pub async fn form(&self, path: &str, fields: &[(&str, &str)]) -> Reply {
        let form = self.with("content-type", "application/x-www-form-urlencoded");
        form.send("POST", path, serde_html_form::to_string(fields).unwrap()).await
    }

    pub async fn sign_in(&self, name: &str, password: &str) -> Reply {
        let email = format!("{name}@example.com");
        self.form("/app/sign-in", &[("email", &email), ("password", password), ("page", "/app/sign-in")])
            .await
    }

    /// Opens a page that names a workspace, and gets a write key for that.
    pub async fn switch(&self, page: &str) -> Self {
        self.get(page).await.expect(200);
        let made = self.form("/app/account/keys", &[("scope", "write"), ("page", "/app/account/keys")]).await;
        self.with_key(&made.between("<code>", "<"))
    }

    /// Returns the token of an invitation to their workspace.
    pub async fn invite(&self, role: &str, email: &str) -> String {
        self.form(
            "/app/workspace/invitations",
            &[("role", role), ("email", email), ("page", "/app/workspace")],
        )
        .await
        .token()
    }

    /// Sends a form with one file.
    pub async fn upload(&self, path: &str, fields: &[(&str, &str)], file: &[u8]) -> Reply {
        let part = |name| format!("--cut\r\nContent-Disposition: form-data; name={name}\r\n\r\n");
        let texts: String = fields
            .iter()
            .map(|(name, value)| format!("{}{value}\r\n", part(format!("\"{name}\""))))
            .collect();
        let body = [
            texts.as_bytes(),
            part(r#""file"; filename="file""#.into()).as_bytes(),
            file,
            b"\r\n--cut--\r\n",
        ]
        .concat();
        self.with("content-type", "multipart/form-data; boundary=cut").send("POST", path, body).await
    }

    /// Uploads a file, accepts its preview with these options, and gives the rows of its report.
    pub async fn import(&self, file: impl AsRef<[u8]>, options: &[(&str, &str)]) -> Vec<Vec<String>> {
        let uploaded =
            self.upload("/app/imports", &[("page", "/app/imports")], file.as_ref()).await.expect(303);
        let page = uploaded.header("location");
        self.form(&format!("{page}/start"), options).await.expect(303);
        super::eventually(true, async || self.get(page).await.text.contains("Download the report")).await;
        let report = self.get(&format!("{page}/report")).await.expect(200).bytes;
        let rows = csv::Reader::from_reader(&report[..]).into_records();
        rows.map(|row| row.unwrap().iter().map(|cell| cell.replace(&self.base, "")).collect()).collect()
    }

    /// Every link, oldest first.
    pub async fn links(&self) -> Vec<Value> {
        self.read("/links?sort=created_at&limit=200").await["items"].as_array().unwrap().clone()
    }

    pub async fn sign_up(&self, email: &str, token: &str) -> Reply {
        self.form(
            "/app/sign-up",
            &[("email", email), ("password", super::PASSWORD), ("token", token), ("page", "/app/sign-in")],
        )
        .await
    }

    /// The addresses of the links that a query lists.
    pub async fn listed(&self, query: &str) -> Vec<String> {
        let page = self.read(&format!("/links?{query}")).await;
        page["items"]
            .as_array()
            .unwrap()
            .iter()
            .map(|link| link["short_url"].as_str().unwrap().rsplit('/').next().unwrap().into())
            .collect()
    }

    pub async fn is_signed_in(&self) -> bool {
        self.get("/app/account").await.status == 200
    }

    pub async fn api(&self, method: &str, path: &str, body: Value) -> Reply {
        self.send(
            method,
            &format!("/api/v1{path}"),
            if body.is_null() { String::new() } else { body.to_string() },
        )
        .await
    }

    pub async fn create(&self, link: Value) -> Reply {
        self.api("POST", "/links", link).await
    }

    /// Makes a link that must be new, and returns its API path, such as `/links/77`.
    pub async fn link(&self, alias: &str, url: &str) -> String {
        self.create(json!({ "url": url, "alias": alias })).await.expect(201).path()
    }

    pub async fn read(&self, path: &str) -> Value {
        self.api("GET", path, Value::Null).await.expect(200).json()
    }

    pub async fn delete(&self, path: &str) {
        self.api("DELETE", path, Value::Null).await.expect(204);
    }

    /// Where an address redirects to, or else its status.
    pub async fn follow(&self, path: &str) -> String {
        let reply = self.get(path).await;
        if reply.status == 302 { reply.header("location").into() } else { reply.status.to_string() }
    }
}

impl Reply {
    #[track_caller]
    pub fn expect(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{}", self.text);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.text.contains(text), "{text:?} isn't in {}", self.text);
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.bytes).unwrap()
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    pub fn path(&self) -> String {
        format!("/links/{}", self.json()["id"].as_str().unwrap())
    }

    /// A problem document as `STATUS CODE FIELD`.
    #[track_caller]
    pub fn problem(&self) -> String {
        assert_eq!(self.header("content-type"), "application/problem+json", "{} {}", self.status, self.text);
        let problem = self.json();
        assert_eq!(problem["status"], self.status);
        let parts = [Some(&*self.status.to_string()), problem["code"].as_str(), problem["field"].as_str()]
            .map(|it| it.map(String::from));
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    pub fn between(&self, start: &str, end: &str) -> String {
        let Some((_, rest)) = self.text.split_once(start) else { panic!("{start:?} isn't in {}", self.text) };
        rest.split(end).next().unwrap().into()
    }

    /// The token of the one-time link that a page shows.
    pub fn token(&self) -> String {
        self.between("?token=", "<")
    }
}
