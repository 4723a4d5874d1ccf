use std::io::{Write, stdout};

use anyhow::Result;
use futures_util::TryStreamExt;
use service::features::exports;
use service::links::Filter;
use service::storage::Schema;

use super::database::{act_as, with_database};
use crate::settings::Storage;

#[derive(clap::Args)]
pub struct Export {
    /// Whose links
    #[arg(long, value_name = "EMAIL")]
    user: String,
    /// The shared workspace to export [default: their own]
    #[arg(long, value_name = "NAME")]
    workspace: Option<String>,
    /// csv or json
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
        with_database(storage, Schema::Require, async |pith| {
            let actor = act_as(pith, &self.user, self.workspace.as_deref()).await?;
            let filter =
                Filter::parse(&self.search.unwrap_or_default(), self.tag.as_deref(), self.status.as_deref())?;
            let mut chunks =
                exports::export(&pith.link_store, &actor, filter, self.format.parse()?).await?.chunks;
            while let Some(chunk) = chunks.try_next().await? {
                stdout().write_all(&chunk)?;
            }
            stdout().flush()?;
            Ok(String::new())
        })
    }
}
