//! The rows of another shortener's log of clicks.

use std::collections::HashMap;
use std::net::Ipv4Addr;

use domain::Alias;

use super::addresses::Addresses;
use super::cells;
use super::fields::Field;
use super::read::Record;
use super::report::{Line, Outcome};
use super::survey::Import;
use crate::access::Permission::WriteLinks;
use crate::domains::DomainId;
use crate::links::{self, Mode};
use crate::statistics::intake::{self, PastClick};
use crate::{Actor, Error, Result};

pub(super) fn click(import: &Import, record: &Record) -> Result<(DomainId, PastClick)> {
    let Addresses { domain, mut spellings, .. } = Addresses::of(record, &import.main);
    let at = import.terms.date(record, Field::ClickTime)?.filter(|at| *at <= import.importer.store.now());
    let cut = |field| format!("{:.1024}", record.get(field));
    let click = PastClick {
        number: cells::count(record.get(Field::ClickId)).filter(|id| *id > 0).unwrap_or(record.line),
        at: at.ok_or_else(|| {
            Error::refused("It has no time, or one that is yet to come. Check the time zone.")
        })?,
        address: Alias::imported(import.repeats.spelled(&spellings.pop().unwrap_or_default()))?.to_string(),
        ip: record.get(Field::Ip).parse().unwrap_or(Ipv4Addr::UNSPECIFIED.into()),
        user_agent: cut(Field::UserAgent),
        referrer: cut(Field::Referrer),
        country: cut(Field::Country),
    };
    Ok((import.terms.domain(&domain), click))
}

/// Each click comes with the place of its line.
pub(super) async fn write(
    import: &Import,
    actor: &Actor,
    mode: Mode<'_>,
    clicks: Vec<(usize, DomainId, PastClick)>,
    lines: &mut [Line],
) -> Result<()> {
    actor.require(WriteLinks)?;
    let importer = &import.importer;
    let mut links = HashMap::new();
    for (_, on, _) in &clicks {
        if !links.contains_key(on) {
            let spellings = clicks.iter().map(|(.., click)| click.address.as_str()).collect();
            links.insert(*on, links::links_at(&importer.store, actor.workspace_id, *on, spellings).await?);
        }
    }
    let mut places = Vec::new();
    let mut found = Vec::new();
    for (at, on, click) in clicks {
        let line = &mut lines[at];
        let spelled = || cells::quoted(&click.address);
        match links[&on].get(&click.address) {
            Some(link) => {
                line.short_url = on.base_url(&importer.link_store.domains).short_url(&click.address);
                places.push(at);
                found.push((*link, click));
            }
            None if matches!(mode, Mode::DryRun(unwritten) if unwritten.has(on, &click.address)) => {
                line.outcome = Outcome::Imported;
            }
            None if import.preview.is_click_log() => {
                let remedy = "Import the links first, unless it had been deleted.";
                line.reason = format!("You have no link {}. {remedy}", spelled());
            }
            None => {
                line.outcome = Outcome::Skipped;
                line.reason = format!("It is a click on {}, which had been deleted.", spelled());
            }
        }
    }
    if found.is_empty() {
        return Ok(());
    }
    let are_new = intake::record_past(&importer.redirector, found, matches!(mode, Mode::DryRun(_))).await?;
    for (at, is_new) in places.into_iter().zip(are_new) {
        lines[at].outcome = if is_new { Outcome::Imported } else { Outcome::AlreadyHere };
    }
    Ok(())
}
