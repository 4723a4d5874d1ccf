//! The record that proves a domain, and looking it up.

use hickory_resolver::net::NetError;
use hickory_resolver::proto::rr::RData;

use super::Domains;
use super::dns::{self, TIME_LIMIT};
use super::entity::claim;
use crate::{Error, Result};

/// A TXT record.
#[derive(Clone, Debug)]
pub struct Record {
    pub name: String,
    pub value: String,
}

impl Record {
    pub(super) fn of(claim: &claim::Model) -> Self {
        Self { name: format!("_pith.{}", claim.host), value: format!("pith-verification={}", claim.proof) }
    }
}

pub(super) async fn look_for(domains: &Domains, Record { name, value }: &Record) -> Result<()> {
    let refusal = match tokio::time::timeout(TIME_LIMIT, texts_at(domains, name)).await {
        Ok(Ok(texts)) if texts.iter().any(|text| text.trim().trim_matches('"') == value) => return Ok(()),
        Ok(Ok(texts)) if !texts.is_empty() => {
            format!("{name} has a TXT record, but not with that value. Copy it again.")
        }
        Ok(Err(error)) if !error.is_no_records_found() => {
            tracing::warn!(%error, "a DNS lookup failed");
            format!("{name} couldn’t be looked up. Try again shortly.")
        }
        Ok(_) => format!("{name} has no TXT record yet. A new one can take an hour to be seen."),
        Err(_) => format!("No name server answered for {name}. Try again shortly."),
    };
    Err(Error::refused(refusal))
}

async fn texts_at(domains: &Domains, name: &str) -> Result<Vec<String>, NetError> {
    let found = dns::resolver(domains)?.txt_lookup(format!("{name}.")).await?;
    let text = |data: &RData| if let RData::TXT(text) = data { Some(text.to_string()) } else { None };
    Ok(found.answers().iter().filter_map(|record| text(&record.data)).collect())
}
