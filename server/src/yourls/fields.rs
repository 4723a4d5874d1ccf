use std::convert::Infallible;

use axum::body::Bytes;
use axum::extract::Request;
use axum::http::{Uri, header};
use service::{Error, Result};

/// The query and then the body. As in PHP, the last value of a name counts.
pub struct Fields(Vec<(String, String)>);

impl Fields {
    pub fn of_query(uri: &Uri) -> Self {
        Self(pairs(uri.query().unwrap_or_default().as_bytes()))
    }

    pub async fn add_body(&mut self, request: Request) -> Result<()> {
        let (head, body) = request.into_parts();
        let kind = head.headers.get(header::CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
        let boundary = multer::parse_boundary(kind.unwrap_or_default()).ok();
        let bytes = axum::body::to_bytes(body, 1 << 20).await.map_err(|_| Error::TooLarge { mib: 1 })?;
        let more = match boundary {
            Some(boundary) => {
                parts(bytes, boundary).await.map_err(|_| Error::Refused("The form can’t be read.".into()))?
            }
            None => pairs(&bytes),
        };
        self.0.extend(more);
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

fn pairs(encoded: &[u8]) -> Vec<(String, String)> {
    serde_html_form::from_bytes(encoded).unwrap_or_default()
}

/// PHP's curl sends an array of fields this way.
async fn parts(body: Bytes, boundary: String) -> multer::Result<Vec<(String, String)>> {
    let body = futures_util::stream::iter([Ok::<_, Infallible>(body)]);
    let (mut form, mut fields) = (multer::Multipart::new(body, boundary), Vec::new());
    while let Some(part) = form.next_field().await? {
        let name = part.name().unwrap_or_default().to_owned();
        fields.push((name, part.text().await?));
    }
    Ok(fields)
}
