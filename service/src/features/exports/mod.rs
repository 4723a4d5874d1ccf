//! Links as a file: as data, or as redirects that another server can give with no Pith at all.

mod caddy;
mod html;
mod nginx;
mod redirects;
mod static_site;
mod table;

use std::str::FromStr;
use std::sync::Arc;

pub use static_site::{Server, StaticSite};

use crate::access::Permission::{ReadLinks, WriteLinks};
use crate::links::{Filter, LinkStore, Scan};
use crate::storage::Store;
use crate::{Actor, Download, Error, Operator, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Csv,
    Json,
    Static(Server),
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match &*name.trim().to_lowercase() {
            "csv" => Ok(Self::Csv),
            "json" => Ok(Self::Json),
            "nginx" => Ok(Self::Static(Server::Nginx)),
            "caddy" => Ok(Self::Static(Server::Caddy)),
            "redirects" => Ok(Self::Static(Server::Redirects)),
            "html" => Ok(Self::Static(Server::Html)),
            _ => Err(Error::invalid(
                "format",
                "The format must be csv or json, or nginx, caddy, redirects or html.",
            )),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Whose<'a> {
    Workspace(&'a Actor),
    Everyone(Operator),
}

/// Which links to export.
pub struct Request<'a> {
    pub whose: Whose<'a>,
    pub filter: Filter,
    /// For a static site, which is of one domain. By default it is the main one, if any link is on that.
    pub domain: Option<&'a str>,
}

impl Request<'_> {
    async fn scan(&self, link_store: &LinkStore) -> Result<Scan> {
        let workspace_id = match self.whose {
            Whose::Workspace(actor) => actor.require(ReadLinks).map(|()| Some(actor.workspace_id))?,
            Whose::Everyone(_) => None,
        };
        Scan::oldest_first(link_store, workspace_id, self.filter.clone()).await
    }
}

/// Oldest first.
pub async fn export(link_store: &Arc<LinkStore>, request: Request<'_>, format: Format) -> Result<Download> {
    if let Format::Static(server) = format {
        return Ok(StaticSite::open(link_store, request, server).await?.download());
    }
    let scan = request.scan(link_store).await?;
    if request.domain.is_some() {
        return Err(Error::invalid("domain", "CSV and JSON have every domain’s links."));
    }
    let has_hashes = match request.whose {
        Whose::Workspace(actor) => actor.require(WriteLinks).is_ok(),
        Whose::Everyone(_) => true,
    };
    Ok(table::export(link_store, scan, format, has_hashes))
}

fn file_name(store: &Store, extension: &str) -> String {
    format!("links-{}.{extension}", store.now().timestamp().strftime("%F"))
}
