use service::exports;

use crate::pages::links::listing;
use crate::web::{Member, Reply, download};

pub async fn export(member: Member) -> Reply {
    let format = member.query.filled("format").map(str::parse).transpose()?.unwrap_or_default();
    Ok(download(exports::export(&member.pith, &member.actor, listing(&member.query)?.filter, format).await?))
}
