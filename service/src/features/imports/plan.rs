//! What each row of a file asks for, in the order that they must be done: links, then their further aliases,
//! then their past clicks. A preview, a dry run and an import all take their rows from here.

use std::collections::HashMap;

use domain::address::fold;

use super::addresses::Addresses;
use super::fields::Field;
use super::read::Record;
use super::repeats::{Firsts, Novelty};
use super::rows::WantedLink;
use super::survey::Import;
use super::{chains, past_clicks};
use crate::domains::{self, DomainId, Landing};
use crate::links::{LinkError, MAX_ALIASES};
use crate::statistics::intake::PastClick;
use crate::{Error, Result};

const BATCH_ROWS: usize = 1_000;
const BATCH_BYTES: usize = 1 << 20;

pub(super) enum Wanted {
    Link(Box<WantedLink>),
    Landing(DomainId, Landing, String),
    Click(DomainId, PastClick),
    /// With the reason.
    Nothing(String),
}

pub(super) struct Row {
    pub record: Box<Record>,
    pub wanted: Result<Wanted>,
}

/// Sends them in batches, but for the first so many.
pub(super) fn plan(import: &Import, mut rows_done: u64, send: &dyn Fn(Vec<Row>) -> Result<()>) -> Result<()> {
    let (mut batch, mut bytes) = (Vec::new(), 0);
    // With no row, it ends the batch, so that the next finds what this one has made.
    let mut add = |row: Option<Row>| {
        let is_over = row.is_none();
        if let Some(row) = row {
            match rows_done.checked_sub(1) {
                Some(fewer) => rows_done = fewer,
                None => {
                    bytes += row.record.bytes();
                    batch.push(row);
                }
            }
        }
        if !batch.is_empty() && (is_over || batch.len() >= BATCH_ROWS || bytes >= BATCH_BYTES) {
            bytes = 0;
            return send(std::mem::take(&mut batch));
        }
        Ok(())
    };

    let mut firsts = Firsts::default();
    let mut aliases = Vec::new();
    import.each_row(false, |record| match wanted(import, &mut firsts, &record) {
        Ok(Wanted::Link(wanted)) if wanted.link.alias_of.is_some() => {
            aliases.push((Box::new(record), wanted));
            Ok(())
        }
        wanted => add(Some(Row { record: record.into(), wanted })),
    })?;
    add(None)?;

    let ends = chains::ends_of(&Vec::from_iter(aliases.iter().map(|(_, wanted)| &wanted.link)));
    let mut counts = HashMap::new();
    for ((record, wanted), end) in aliases.into_iter().zip(ends) {
        add(Some(Row { record, wanted: alias(wanted, end, &mut counts) }))?;
    }
    add(None)?;

    import.each_row(true, |record| {
        let wanted = wanted(import, &mut firsts, &record);
        add(Some(Row { record: record.into(), wanted }))
    })?;
    add(None)
}

fn wanted(import: &Import, firsts: &mut Firsts, record: &Record) -> Result<Wanted> {
    if let Some(fault) = &record.fault {
        return Err(Error::refused(fault));
    }
    if record.is_click {
        return past_clicks::click(import, record).map(|(on, click)| Wanted::Click(on, click));
    }
    let mut addresses = Addresses::of(record, &import.main);
    addresses.fault.take().map_or(Ok(()), Err)?;
    if let Some(which) = addresses.landing() {
        let wanted = landing(import, record, &addresses, which)?;
        if let Wanted::Landing(on, ..) = wanted {
            firsts.meet_landing(on, which, record.line)?;
        }
        return Ok(wanted);
    }
    let mut wanted = import.terms.link(record, &addresses, &import.repeats)?;
    let link = &mut wanted.link;
    match firsts.meet(&import.repeats, &addresses.domain, link)? {
        Novelty::New => {}
        Novelty::Repeats(line) => return Ok(Wanted::Nothing(format!("It repeats line {line}."))),
        Novelty::Extends(address) => {
            link.aliases.retain(|alias| alias.as_str() != address);
            link.code = None;
            link.alias_of = Some(address);
        }
    }
    Ok(Wanted::Link(wanted.into()))
}

/// `counts` has how many the file has given each link so far.
fn alias(
    mut wanted: Box<WantedLink>,
    end: Option<String>,
    counts: &mut HashMap<(DomainId, String), usize>,
) -> Result<Wanted> {
    let end =
        end.ok_or_else(|| Error::refused("It leads to a short link that leads back to it, in a loop."))?;
    let link = &mut wanted.link;
    link.aliases.retain(|alias| alias.fold() != fold(&end));
    if link.aliases.is_empty() {
        return Ok(Wanted::Nothing(format!("It leads to /{end}, which answers in any letter case.")));
    }
    let count = counts.entry((link.domain, fold(&end))).or_insert(1);
    *count += link.aliases.len();
    link.alias_of = Some(end);
    if *count > MAX_ALIASES { Err(LinkError::TooManyAliases.into()) } else { Ok(Wanted::Link(wanted)) }
}

fn landing(import: &Import, record: &Record, addresses: &Addresses, which: Landing) -> Result<Wanted> {
    let (terms, theirs) = (&import.terms, &addresses.domain);
    if record.get(Field::Destination).is_empty() {
        return Ok(Wanted::Nothing("It is a domain’s root, and leads nowhere.".into()));
    }
    let on = terms.domain(theirs);
    // Everyone on the instance shares the main domain.
    if on == DomainId::MAIN && !terms.keeps(theirs) {
        let remedy = "Add that domain here, and import the row again.";
        return Err(Error::refused(format!("It is for the whole of {theirs}, and is no link. {remedy}")));
    }
    let destination = terms.destination(on, &addresses.destination(record)?)?;
    domains::check_destination(&terms.link_store.domains, &destination)?;
    Ok(Wanted::Landing(on, which, domains::as_typed(&destination)))
}
