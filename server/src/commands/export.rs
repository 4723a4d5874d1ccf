use std::fs;
use std::io::{Write, stderr, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use futures_util::TryStreamExt;
use service::Operator;
use service::features::exports::{self, Format, Request, Server, StaticSite, Whose};
use service::links::Filter;
use service::storage::Schema;

use super::database::{act_as, with_database};
use crate::settings::Storage;

#[derive(clap::Args)]
pub struct Export {
    /// Whose links
    #[arg(long, value_name = "EMAIL", required_unless_present = "everyone")]
    user: Option<String>,
    /// The links of every workspace, in place of one user's
    #[arg(long, conflicts_with_all = ["user", "workspace"])]
    everyone: bool,
    /// The shared workspace to export [default: their own]
    #[arg(long, value_name = "NAME")]
    workspace: Option<String>,
    /// The folder for the html format, which must be new or empty
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// The short domain, for the formats that serve links [default: the main one]
    #[arg(long, value_name = "HOST")]
    domain: Option<String>,
    /// csv or json; or to serve the links without Pith, nginx, caddy, redirects or html
    #[arg(long, default_value = "csv")]
    format: String,
    /// Only the links with these words
    #[arg(long, value_name = "WORDS")]
    search: Option<String>,
    /// Only the links with this tag
    #[arg(long)]
    tag: Option<String>,
    /// Only the links with this status [default: all but deleted]
    #[arg(long)]
    status: Option<String>,
}

impl Export {
    pub fn run(self, storage: &Storage) -> Result<()> {
        let format: Format = self.format.parse()?;
        let is_html = format == Format::Static(Server::Html);
        ensure!(is_html == self.out.is_some(), "--format html and --out FOLDER go together");
        with_database(storage, Schema::Require, async |pith| {
            let actor = match &self.user {
                Some(user) => Some(act_as(pith, user, self.workspace.as_deref()).await?),
                None => None,
            };
            let search = self.search.as_deref().unwrap_or_default();
            let request = Request {
                whose: actor.as_ref().map_or(Whose::Everyone(Operator), Whose::Workspace),
                filter: Filter::parse(search, self.tag.as_deref(), self.status.as_deref())?,
                domain: self.domain.as_deref(),
            };
            if let Format::Static(server) = format {
                write_site(StaticSite::open(&pith.link_store, request, server).await?, self.out.as_deref())
                    .await?;
            } else {
                let mut chunks = exports::export(&pith.link_store, request, format).await?.chunks;
                while let Some(chunk) = chunks.try_next().await? {
                    stdout().write_all(&chunk)?;
                }
            }
            stdout().flush()?;
            Ok(String::new())
        })
    }
}

/// What is left out or changed goes to standard error.
async fn write_site(mut site: StaticSite, folder: Option<&Path>) -> Result<()> {
    if let Some(folder) = folder {
        let name = folder.display();
        fs::create_dir_all(folder).with_context(|| format!("can't make {name}"))?;
        // A page of an earlier export would go on serving a link that has since been stopped.
        ensure!(folder.read_dir()?.next().is_none(), "{name} isn't empty, and an export overwrites nothing");
        site.write_pages(folder).await?;
    }
    while let Some(text) = site.next_text().await? {
        stdout().write_all(text.as_bytes())?;
    }
    for line in site.notes.iter().chain([&site.summary()]) {
        writeln!(stderr(), "{line}")?;
    }
    Ok(())
}
