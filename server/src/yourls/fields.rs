use axum::extract::Request;
use axum::http::Uri;
use service::Result;

/// The query and then the body. As in PHP, the last value of a name counts.
pub struct Fields(Vec<(String, String)>);

impl Fields {
    pub fn of_query(uri: &Uri) -> Self {
        Self(serde_html_form::from_str(uri.query().unwrap_or_default()).unwrap_or_default())
    }

    pub async fn add_body(&mut self, request: Request) -> Result<()> {
        let (head, body) = request.into_parts();
        self.0.extend(app::read_form_texts(&head.headers, body).await?);
        Ok(())
    }

    /// `None` if it is blank.
    pub fn get(&self, name: &str) -> Option<&str> {
        let (_, value) = self.0.iter().rfind(|(key, _)| key == name)?;
        (!value.trim().is_empty()).then_some(value.as_str())
    }

    /// Zero if it is no count.
    pub fn count(&self, name: &str) -> u64 {
        self.get(name).and_then(|text| text.trim().parse().ok()).unwrap_or(0)
    }
}
