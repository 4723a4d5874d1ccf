use reqwest::header::HeaderMap;
use serde_json::Value;

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
    pub bytes: Vec<u8>,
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
        let field = problem["field"].as_str().unwrap_or_default();
        format!("{} {} {field}", self.status, problem["code"].as_str().unwrap()).trim_end().into()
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
