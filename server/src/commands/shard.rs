use anyhow::Result;
use service::Operator;
use service::features::machines::shards;
use service::storage::Schema;
use service::storage::shards::{Keys, NewShard};

use super::database::with_database;
use crate::settings::Storage;

#[derive(clap::Subcommand)]
pub enum Shard {
    /// Add an empty PostgreSQL database as a shard and move links to it, or change a shard's URL or region
    Add {
        /// The main database is called centre
        name: String,
        /// postgres://user:password@host/database, as the main database reaches it; - reads it from standard
        /// input
        url: Option<String>,
        #[arg(long)]
        region: Option<String>,
        /// How the nodes of its region reach it [default: the same URL]
        #[arg(long, value_name = "URL")]
        direct_url: Option<String>,
        /// The last characters of the codes that it gets, such as 0-9,a,B [default: an equal share]
        #[arg(long)]
        characters: Option<Keys>,
    },
    /// Move the links whose codes end in some characters; if it is cut short, run it again
    Move {
        /// Such as 0-9,a,B
        characters: Keys,
        #[arg(long, value_name = "NAME")]
        to: String,
    },
    /// List the shards, with their characters and links
    List,
}

impl Shard {
    pub fn run(self, storage: &Storage) -> Result<()> {
        with_database(storage, Schema::Require, async |pith| {
            let (name, moved) = match self {
                Self::Add { name, url, region, direct_url, characters } => {
                    let url = match url.as_deref() {
                        Some("-") => Some(std::io::read_to_string(std::io::stdin())?.trim().into()),
                        _ => url,
                    };
                    let new = NewShard { name: name.clone(), url, direct_url, region, keys: characters };
                    (name, shards::add(&pith.store, Operator, new).await?)
                }
                Self::Move { characters, to } => {
                    (to.clone(), shards::move_to(&pith.store, Operator, characters, &to).await?)
                }
                Self::List => return Ok(table(shards::list(&pith.store, Operator).await?)),
            };
            Ok(format!("Moved {moved} {} to {name}.", if moved == 1 { "link" } else { "links" }))
        })
    }
}

fn table(shards: Vec<service::storage::shards::Shard>) -> String {
    let row = |service::storage::shards::Shard { name, place, region, keys, leaving, links }| {
        let links = links.map_or("not answering".into(), |count| format!("{count} links"));
        let region = region.map(|region| format!(", in {region}")).unwrap_or_default();
        let leaving =
            (!leaving.is_empty()).then(|| format!("\n  closed to writes until a move finishes: {leaving}"));
        format!("{name}: {place}{region}, {links}\n  characters: {keys}{}", leaving.unwrap_or_default())
    };
    match shards.is_empty() {
        true => "There are no shards: every link is in the main database.".into(),
        false => shards.into_iter().map(row).collect::<Vec<_>>().join("\n"),
    }
}
