//! Following every old address of a file as a visit would, and counting nothing.

use std::collections::{BTreeSet, HashMap};

use domain::Destination;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;

use super::addresses::Addresses;
use super::fields::Field;
use super::read::Record;
use super::survey::Import;
use super::{cells, rows};
use crate::access::Permission::ReadLinks;
use crate::domains::{self, DomainId, Entrance, Landing};
use crate::links::{Gone, Settings, Stage, lookup};
use crate::redirect::gate::Decision;
use crate::redirect::resolve::{self, Answer, Target};
use crate::{Result, spreadsheet};

const AT_ONCE: usize = 1_000;
const MOST_STRAYS_KEPT: usize = 20;

/// An old address that doesn't lead where it did.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stray {
    pub line: i64,
    pub address: String,
    /// As the file has it, cut to 500 characters.
    pub url: String,
    /// Such as `leads nowhere`.
    pub now: String,
}

impl Stray {
    pub(super) fn csv_heading() -> Vec<u8> {
        spreadsheet::heading(["line", "old_address", "url", "now"])
    }

    pub(super) fn csv_of(strays: &[Self]) -> Vec<u8> {
        spreadsheet::rows(
            strays.iter().map(|it| [&it.line.to_string(), &it.address, &it.url, &it.now].map(String::clone)),
        )
    }
}

/// Stored as JSON, so a field is never renamed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ProofCounts {
    pub addresses: u64,
    pub strays: u64,
    /// Those of them that the user didn't ask for, by moving their links to another domain.
    pub unintended: u64,
    /// The others that are on a domain which this site hasn't been given.
    pub on_other_domains: u64,
    /// The first few strays.
    pub first: Vec<Stray>,
}

impl ProofCounts {
    /// With none, the file had no address.
    pub fn in_words(&self, number: impl Fn(u64) -> String) -> Option<String> {
        let verdict = match (self.addresses, self.strays) {
            (0, _) => return None,
            (1, 0) => "The old address leads where it did.".into(),
            (all, 0) => format!("All {} old addresses lead where they did.", number(all)),
            (1, _) => "The old address doesn’t lead where it did.".into(),
            (all, 1) => format!("1 of {} old addresses doesn’t lead where it did.", number(all)),
            (all, strays) => {
                format!("{} of {} old addresses don’t lead where they did.", number(strays), number(all))
            }
        };
        Some(match self.on_other_domains {
            0 => verdict,
            count => format!(
                "{verdict} {} on a domain that this site doesn’t have, so point that domain here first.",
                match count {
                    1 if self.addresses == 1 => "It is".into(),
                    _ if count == self.addresses => "They are".into(),
                    1 => "One of those that do is".into(),
                    _ => format!("{} of those that do are", number(count)),
                }
            ),
        })
    }
}

/// One old address, and what a visit to it got.
struct Visit {
    line: i64,
    their_domain: String,
    on: DomainId,
    spelling: String,
    landing: Option<Landing>,
    url: String,
    /// With none, the file's can't be read.
    destination: Option<Destination>,
    forwards_paths: bool,
    has_rules: bool,
    has_password: bool,
    /// By the row's own start, end or click limit.
    was_closed: bool,
}

pub struct Proof {
    import: Import,
    visits: mpsc::Receiver<Result<Vec<Visit>>>,
    pub counts: ProofCounts,
}

impl Import {
    pub fn prove(&self) -> Result<Proof> {
        self.terms.actor.require(ReadLinks)?;
        let visits = self.read_ahead(|import, send| {
            let mut visits = Vec::new();
            import.each_row(false, |record| {
                visits.extend(import.visits_of(&record));
                if visits.len() < AT_ONCE { Ok(()) } else { send(std::mem::take(&mut visits)) }
            })?;
            send(visits)
        })?;
        Ok(Proof { import: self.clone(), visits, counts: ProofCounts::default() })
    }

    fn visits_of(&self, record: &Record) -> Vec<Visit> {
        let url = record.shown_destination();
        if url.is_empty() || rows::was_stopped(record) {
            return Vec::new();
        }
        let addresses = Addresses::of(record, &self.main);
        let on = match addresses.domain.as_str() {
            "" => self.terms.domain(""),
            host => Entrance::of(&self.importer.link_store.domains, || host).domain,
        };
        let destination =
            addresses.destination(record).and_then(|text| self.terms.destination(on, &text)).ok();
        let code = Some(record.get(Field::Code)).filter(|code| !code.is_empty());
        let spellings = addresses.spellings.iter().map(String::as_str).chain(code);
        // A row whose settings can't be read has been refused for that.
        let settings = Settings::parse(record.get(Field::Settings)).unwrap_or_default();
        let has_password =
            settings.controls.password.is_some() || cells::is_true(record.get(Field::Password));
        let was_closed = self.was_closed(record, settings);
        let visit = |spelling: &str| Visit {
            line: record.line,
            their_domain: addresses.domain.clone(),
            on,
            spelling: spelling.trim_start_matches('/').into(),
            landing: addresses.landing(),
            url: url.clone(),
            destination: destination.clone(),
            forwards_paths: addresses.forwards_paths(record),
            has_rules: rows::had_rules(record),
            has_password,
            was_closed,
        };
        spellings.chain(addresses.landing().map(|_| "")).map(visit).collect()
    }

    fn was_closed(&self, record: &Record, Settings { mut controls, clicks_left, .. }: Settings) -> bool {
        let date = |field| self.terms.date(record, field).ok().flatten();
        controls.starts_at = date(Field::Starts).or(controls.starts_at);
        controls.expires_at = date(Field::Expires).or(controls.expires_at);
        let count = |field| cells::count(record.get(field)).unwrap_or_default();
        let limit = Some(count(Field::MaxClicks)).filter(|most| *most > 0).or(controls.max_clicks);
        let left = clicks_left.map(i64::from).or(limit.map(|it| it.saturating_sub(count(Field::Clicks))));
        controls.stage(self.importer.store.now()) != Stage::Live || left.is_some_and(|left| left <= 0)
    }
}

/// By the key of each address. They are read from the database, since a command has no cache of links.
type Answers = HashMap<String, Answer>;

const ELSEWHERE: &str = "leads somewhere else";

impl Proof {
    /// Follows the next addresses, and gives those that have strayed.
    pub async fn next(&mut self) -> Result<Option<Vec<Stray>>> {
        let Some(visits) = self.visits.recv().await.transpose()? else { return Ok(None) };
        let importer = &self.import.importer;
        let mut answers = Answers::new();
        for on in BTreeSet::from_iter(visits.iter().map(|visit| visit.on)) {
            let theirs = visits.iter().filter(|it| it.on == on && !it.spelling.contains('\0'));
            let spellings = Vec::from_iter(theirs.map(|it| it.spelling.as_str()));
            for spellings in spellings.chunks(2 * AT_ONCE) {
                let redirects = lookup::exact_all(&importer.store, on, spellings).await?;
                answers.extend(resolve::answers_at(&importer.redirector, redirects));
            }
        }
        let mut strays = Vec::new();
        for visit in visits {
            self.counts.addresses += 1;
            let Visit { line, their_domain, .. } = &visit;
            let Some(now) = self.fault_in(&visit, &answers).await? else {
                self.counts.on_other_domains += u64::from(!self.import.terms.keeps(their_domain));
                continue;
            };
            self.counts.unintended += u64::from(visit.on == self.import.terms.domain(their_domain));
            let address = format!("{their_domain}/{:.300}", visit.spelling).replace(char::is_control, " ");
            strays.push(Stray { line: *line, address, url: visit.url, now: now.into() });
        }
        self.counts.strays += strays.len() as u64;
        let room = MOST_STRAYS_KEPT - self.counts.first.len();
        self.counts.first.extend(strays.iter().take(room).cloned());
        Ok(Some(strays))
    }

    async fn fault_in(&self, visit: &Visit, answers: &Answers) -> Result<Option<&'static str>> {
        let domains = &self.import.importer.link_store.domains;
        if let Some(which) = visit.landing {
            let now = domains::landing(domains, visit.on, which);
            return Ok((now.is_none() || now != visit.destination).then_some(ELSEWHERE));
        }
        let target = match self.answer_at(answers, visit.on, &visit.spelling).await? {
            Answer::Found(target) | Answer::Forwarded(target, _) => target,
            Answer::Gone(Gone::Deleted, _) => return Ok(Some("has been deleted")),
            Answer::Gone(Gone::Blocked, _) => return Ok(Some("is blocked")),
            Answer::Gone(..) => return Ok(Some("has been stopped")),
            Answer::Unknown | Answer::Unsure => return Ok(Some("leads nowhere")),
        };
        let Some(then) = &visit.destination else { return Ok(Some(ELSEWHERE)) };
        let Some((on, spelling)) = domains::address_in(domains, then) else {
            return Ok(self.difference(visit, then, &target).await);
        };
        // It led to another short link, and should now be an alias of that.
        Ok(match self.answer_at(answers, on, &spelling).await? {
            Answer::Found(other) | Answer::Forwarded(other, _) if other.link_id == target.link_id => None,
            _ => Some(ELSEWHERE),
        })
    }

    /// Between what the row says, and the link that a visit reaches.
    async fn difference(&self, visit: &Visit, then: &Destination, now: &Target) -> Option<&'static str> {
        let controls = now.gate().map(|gate| &gate.controls);
        let forwards_paths = controls.is_some_and(|it| it.forwards_path);
        let is_spare = |c: char| forwards_paths && c == '/';
        if now.destination().trim_end_matches(is_spare) != then.as_str().trim_end_matches(is_spare) {
            return Some(ELSEWHERE);
        }
        let closed = match now.gate().filter(|_| !visit.was_closed) {
            Some(gate) => gate.why_closed(&self.import.importer.store, now.link_id, true).await,
            None => None,
        };
        Some(match closed {
            Some(Decision::Gone(Gone::UsedUp)) => "has used up its click limit",
            Some(Decision::NotStarted) => "is yet to start",
            Some(_) => "has ended",
            None if !visit.has_password && controls.is_some_and(|it| it.password.is_some()) => {
                "asks for a password"
            }
            None if visit.forwards_paths && !forwards_paths => "doesn’t pass on the paths under it",
            None if visit.has_rules && controls.is_none_or(|it| it.rules.is_empty()) => "has lost its rules",
            None => return None,
        })
    }

    /// Most are spelled just as they were. For the rest, it is the redirect's own search.
    async fn answer_at(&self, answers: &Answers, on: DomainId, spelling: &str) -> Result<Answer> {
        let key = on.key(spelling);
        if let Some(answer) = answers.get(&*key) {
            return Ok(answer.clone());
        }
        if spelling.contains('\0') || domain::address::is_own_route(spelling) {
            return Ok(Answer::Unknown);
        }
        let importer = &self.import.importer;
        let store = &importer.store;
        let redirects = lookup::find(store.read(), store.reachable(), &key).await?.unwrap_or_default();
        let found = resolve::answers_at(&importer.redirector, redirects).pop();
        Ok(found.map_or(Answer::Unknown, |(_, answer)| answer))
    }
}
