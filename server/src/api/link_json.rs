//! Links as the API reads and writes them.

use domain::{Alias, Destination, Tags, Title};
use serde::{Deserialize, Serialize};
use service::links::{self, Edit};
use service::{Pith, Result};
use utoipa::ToSchema;

use super::request::present;

/// A short link.
#[derive(Serialize, ToSchema)]
pub struct Link {
    id: String,
    /// The generated address, which always works.
    code: String,
    /// The chosen addresses. The first is the main alias.
    aliases: Vec<String>,
    /// Uses the main alias, or else the code.
    short_url: String,
    /// The destination.
    url: String,
    /// Typed, or fetched from the page soon after the link is made.
    #[schema(required)]
    title: Option<String>,
    tags: Vec<String>,
    /// `active`, `blocked` (its domain is), `disabled` (by an admin) or `deleted` (in the trash).
    status: &'static str,
    has_password: bool,
    /// By people, QR scans among them.
    clicks: i64,
    /// By bots, link previews, prefetches and `HEAD` requests.
    bot_clicks: i64,
    #[schema(required, format = DateTime)]
    last_click_at: Option<String>,
    #[schema(format = DateTime)]
    created_at: String,
    #[schema(format = DateTime)]
    updated_at: String,
    #[schema(required, format = DateTime)]
    deleted_at: Option<String>,
}

impl Link {
    pub fn new(pith: &Pith, link: links::Link) -> Self {
        Self {
            id: link.id.to_string(),
            short_url: link.short_url(pith),
            status: link.status(pith).name(),
            url: link.destination.as_str().to_owned(),
            code: link.code,
            aliases: link.aliases,
            title: link.title,
            tags: link.tags,
            // No link can be given a password.
            has_password: false,
            clicks: link.clicks,
            bot_clicks: link.bot_clicks,
            last_click_at: link.last_click_at.map(|at| at.to_string()),
            created_at: link.created_at.to_string(),
            updated_at: link.updated_at.to_string(),
            deleted_at: link.deleted_at.map(|at| at.to_string()),
        }
    }
}

/// A link to make.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewLink {
    /// The destination, of up to 16,384 bytes. With no scheme, `https://` is put in front.
    #[schema(example = "https://example.com/spring-sale")]
    url: String,
    /// Up to 128 letters, digits, emoji and `- _ . ~ + &`.
    alias: Option<String>,
    /// Up to 512 characters. With none, the page's own is fetched.
    title: Option<String>,
    /// Up to 50, of up to 64 characters each.
    tags: Option<Vec<String>>,
    /// Return your existing link to this destination, if you have one, and add the alias to it.
    reuse: Option<bool>,
}

impl NewLink {
    pub fn parse(self, pith: &Pith) -> Result<links::NewLink> {
        let new = links::NewLink::parse(pith, &self.url, self.alias.as_deref())?;
        let (title, tags) =
            (Title::parse(&self.title.unwrap_or_default())?, Tags::parse(self.tags.unwrap_or_default())?);
        Ok(links::NewLink { title, tags, reuse: self.reuse.unwrap_or_default(), ..new })
    }
}

/// Changes to a link. A field that is absent stays as it is.
#[derive(Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LinkPatch {
    #[serde(deserialize_with = "present")]
    #[schema(nullable = false)]
    url: Option<String>,
    /// Becomes the main alias, and the old one goes on working. `null` removes the main alias.
    #[serde(deserialize_with = "present")]
    alias: Option<Option<String>>,
    /// `null` clears it. If it was a typed title, the page's own is then fetched.
    #[serde(deserialize_with = "present")]
    title: Option<Option<String>>,
    /// Replaces all the tags.
    #[serde(deserialize_with = "present")]
    tags: Option<Option<Vec<String>>>,
}

impl LinkPatch {
    pub fn parse(self, pith: &Pith) -> Result<Edit> {
        Ok(Edit {
            destination: self
                .url
                .map(|url| Destination::parse(&url, &pith.link_settings().schemes))
                .transpose()?,
            alias: self.alias.map(|alias| alias.as_deref().map(Alias::parse).transpose()).transpose()?,
            title: self.title.map(|title| Title::parse(&title.unwrap_or_default())).transpose()?,
            tags: self.tags.map(|tags| Tags::parse(tags.unwrap_or_default())).transpose()?,
        })
    }
}
