//! What a visitor gets from a link that has controls. A plain link never comes here.

mod guesses;
mod trial;
mod turnstile;

use std::sync::Arc;
use std::time::Duration;

use domain::routing::{self, Visitor};

pub(crate) use guesses::Guesses;
pub use trial::{Reason, Trial, Verdict, try_out};

use crate::Pith;
use crate::clicks::{self, Agent, Visit};
use crate::links::{Controls, Stage};
use crate::places::Places;
use crate::resolve::{Gone, Target};

/// A link's controls, and what this node has learned at them. An edit replaces it.
#[derive(Debug)]
pub struct Gate {
    pub controls: Controls,
    /// Of each of the controls' destinations.
    pub(crate) hosts: Vec<String>,
    is_broken: bool,
    /// About what it takes in memory.
    pub(crate) bytes: u64,
    lock: guesses::Lock,
    turnstile: Arc<turnstile::Turnstile>,
}

#[derive(Clone, Copy, Debug)]
pub enum Passage<'a> {
    To(&'a str),
    /// The link isn't live or its page is gone, and this is its fallback.
    Instead(&'a str),
    /// Something is drawing a preview, and gets the social card.
    Card(&'a str),
    /// Nobody has chosen to follow the link, so it keeps its destination and its clicks.
    Withheld,
    AskPassword(Option<Refusal>),
    NotStarted,
    Gone(Gone),
    Unsure,
}

#[derive(Clone, Copy, Debug)]
pub enum Refusal {
    Wrong,
    Wait(Duration),
}

impl Gate {
    pub(crate) fn new(controls: Controls, is_broken: bool) -> Self {
        let bytes = (size_of::<Self>() + 2 * serde_json::json!(controls).to_string().len()) as u64;
        let hosts = controls.destinations().map(|(_, it)| it.host().unwrap_or_default()).collect();
        Self { hosts, is_broken, controls, bytes, lock: Default::default(), turnstile: Arc::default() }
    }

    /// Decides a visit, and records it if it is a click.
    pub async fn pass<'a>(
        &'a self,
        pith: &Pith,
        target: &'a Target,
        visit: Visit<'_>,
        password: Option<&str>,
    ) -> Passage<'a> {
        let agent = pith.agents.parse(visit.user_agent);
        let is_person = !agent.is_bot && !visit.is_automatic;
        let passage = self.decide(pith, target, &visit, agent, password).await;
        match passage {
            Passage::To(destination) | Passage::Instead(destination) | Passage::Card(destination) => {
                clicks::record(pith, target, visit, self.controls.is_routed().then_some(destination)).await;
            }
            Passage::Withheld | Passage::AskPassword(None) if !is_person => {
                clicks::record(pith, target, visit, None).await;
            }
            _ => {}
        }
        passage
    }

    async fn decide<'a>(
        &'a self,
        pith: &Pith,
        target: &'a Target,
        visit: &Visit<'_>,
        agent: Agent,
        password: Option<&str>,
    ) -> Passage<'a> {
        let controls = &self.controls;
        let is_kept_out = controls.is_guarded() && (agent.is_bot || visit.is_automatic);
        let closed = |refusal| match &controls.fallback {
            Some(_) if is_kept_out => Passage::Withheld,
            Some(fallback) => Passage::Instead(fallback.as_str()),
            None => refusal,
        };
        match controls.stage(pith.now()) {
            Stage::Early => return closed(Passage::NotStarted),
            Stage::Over => return closed(Passage::Gone(Gone::Expired)),
            Stage::Live => {}
        }
        // Someone who goes straight to the turnstile will find out there.
        let stops_first = is_kept_out || controls.password.is_some();
        if controls.max_clicks.is_some()
            && stops_first
            && self.turnstile.is_used_up(pith, target.link_id).await
        {
            return closed(Passage::Gone(Gone::UsedUp));
        }
        match (&controls.password, password) {
            (Some(_), None) => return Passage::AskPassword(None),
            (Some(stored), Some(typed)) => {
                if let Err(refusal) = self.lock.open(pith, (target.link_id, visit.ip), stored, typed).await {
                    return Passage::AskPassword(Some(refusal));
                }
            }
            (None, _) if is_kept_out => return Passage::Withheld,
            (None, _) => {}
        }
        if controls.max_clicks.is_some() {
            match self.turnstile.admit(pith, target.link_id).await {
                Some(true) => {}
                Some(false) => return closed(Passage::Gone(Gone::UsedUp)),
                None => return Passage::Unsure,
            }
        }
        let destination = match (self.route(pith, target.link_id, visit, agent), &controls.fallback) {
            (None, Some(fallback)) if self.is_broken && controls.falls_back_if_broken => {
                return Passage::Instead(fallback.as_str());
            }
            (routed, _) => routed.unwrap_or(target.destination()),
        };
        let wants_card = agent.draws_previews && !visit.is_automatic && password.is_none();
        if wants_card && controls.social.is_some() {
            Passage::Card(destination)
        } else {
            Passage::To(destination)
        }
    }

    /// `None` is the main destination.
    fn route(&self, pith: &Pith, link_id: i64, visit: &Visit, agent: Agent) -> Option<&str> {
        let Controls { rules, split, .. } = &self.controls;
        let needs_country = rules.iter().any(|rule| !rule.when.countries.is_empty());
        let country = needs_country.then(|| Places::at_hand(pith).of(visit.ip, visit.country, b"").0);
        let visitor = Visitor {
            device: agent.device,
            system: agent.os,
            country: country.as_deref().unwrap_or_default(),
            languages: str::from_utf8(visit.language).unwrap_or_default(),
            query: visit.query,
            at: pith.now().0,
        };
        let destination = match routing::first_met(rules, &visitor) {
            Some(place) => &rules[place].destination,
            None => &routing::share_of(split, link_id, visit.ip, visit.user_agent)?.destination,
        };
        Some(destination.as_str())
    }
}
