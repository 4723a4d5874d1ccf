use anyhow::Result;
use service::domains;
use service::links::{self, NewLink};
use service::storage::Schema;

use super::database::{act_as, with_database};
use crate::settings::{Links, Storage};

#[derive(clap::Args)]
pub struct Shorten {
    /// Where the link leads
    url: String,
    /// Whose link it is
    #[arg(long, value_name = "EMAIL")]
    user: String,
    /// An address of your choosing, beside the generated code
    #[arg(long)]
    alias: Option<String>,
    /// The shared workspace to make it in [default: their own]
    #[arg(long, value_name = "NAME")]
    workspace: Option<String>,
    /// One of the workspace's domains [default: the main one]
    #[arg(long, value_name = "HOST")]
    domain: Option<String>,
    #[command(flatten)]
    links: Links,
}

impl Shorten {
    pub fn run(self, storage: &Storage) -> Result<()> {
        with_database(storage, Schema::Require, async |pith| {
            pith.store.use_link_settings(self.links.over(&pith.store.link_settings())?);
            let owner = act_as(pith, &self.user, self.workspace.as_deref()).await?;
            let mut new = NewLink::parse(&pith.store, &owner, &self.url, self.alias.as_deref())?;
            new.domain = domains::named(&pith.domains, &owner, self.domain.as_deref().unwrap_or_default())?;
            Ok(links::create(&pith.link_store, &owner, new).await?.link.short_url(&pith.domains))
        })
    }
}
