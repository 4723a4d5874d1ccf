use serde::Deserialize;
use service::features::exports;

use crate::pages::links::SearchLinks;
use crate::web::{Member, Reply, download};

#[derive(Deserialize)]
struct ExportLinks {
    format: Option<String>,
    search: SearchLinks,
}

pub async fn export(member: Member) -> Reply {
    let query: ExportLinks = member.query.read();
    let format = query.format.as_deref().map(str::parse).transpose()?.unwrap_or_default();
    let filter = query.search.listing()?.filter;
    Ok(download(exports::export(&member.pith.link_store, &member.actor, filter, format).await?))
}
