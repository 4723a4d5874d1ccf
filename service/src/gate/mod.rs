//! What a visitor gets from a link that has controls. A plain link never comes here.

mod guesses;
mod presses;
mod trial;
mod turnstile;

use std::sync::Arc;
use std::time::Duration;

use domain::routing::{self, Visitor};

pub(crate) use guesses::Guesses;
pub use presses::Press;
pub(crate) use presses::forget_presses;
pub use trial::{Reason, Trial, Verdict, try_out};

use crate::clicks::Route;
use presses::Admission;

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
    /// This very visit has been let through, and counted, already.
    Again(&'a str),
    /// Something is drawing a preview, and gets the social card.
    Card(&'a str),
    /// The link keeps its destination and its clicks until someone presses its button.
    AskToPress,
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

impl PartialEq for Gate {
    fn eq(&self, other: &Self) -> bool {
        self.controls == other.controls && self.is_broken == other.is_broken
    }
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
        press: Option<Press<'_>>,
    ) -> Passage<'a> {
        let agent = pith.agents.parse(visit.user_agent);
        let is_person = !agent.is_bot && !visit.is_automatic;
        let passage = self.decide(pith, target, &visit, agent, press).await;
        match passage {
            Passage::To(to) | Passage::Instead(to) | Passage::Card(to) => {
                let route = Route { to, is_fallback: matches!(passage, Passage::Instead(_)) };
                clicks::record(pith, target, visit, self.controls.is_routed().then_some(route)).await;
            }
            Passage::AskToPress | Passage::AskPassword(None) if !is_person => {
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
        press: Option<Press<'_>>,
    ) -> Passage<'a> {
        let controls = &self.controls;
        let link_id = target.link_id;
        let is_kept_out = controls.is_guarded() && (agent.is_bot || visit.is_automatic) && press.is_none();
        let closed = |refusal| match &controls.fallback {
            Some(_) if is_kept_out => Passage::AskToPress,
            Some(fallback) => Passage::Instead(fallback.as_str()),
            None => refusal,
        };
        match controls.stage(pith.now()) {
            Stage::Early => return closed(Passage::NotStarted),
            Stage::Over => return closed(Passage::Gone(Gone::Expired)),
            Stage::Live => {}
        }

        let must_press =
            press.is_none() && (is_kept_out || controls.needs_press() || controls.password.is_some());
        // Someone who goes on to the turnstile will find out there.
        if must_press && controls.max_clicks.is_some() && self.turnstile.is_used_up(pith, link_id).await {
            return closed(Passage::Gone(Gone::UsedUp));
        }
        match (&controls.password, press.and_then(|press| press.password)) {
            (Some(_), None) => return Passage::AskPassword(None),
            (Some(stored), Some(typed)) => {
                if let Err(refusal) = self.lock.open(pith, (link_id, visit.ip), stored, typed).await {
                    return Passage::AskPassword(Some(refusal));
                }
            }
            (None, _) if must_press => return Passage::AskToPress,
            (None, _) => {}
        }

        let destination = match (self.route(pith, link_id, visit, agent), &controls.fallback) {
            (None, Some(fallback)) if self.is_broken && controls.falls_back_if_broken => {
                return Passage::Instead(fallback.as_str());
            }
            (routed, _) => routed.unwrap_or(target.destination()),
        };
        let page = press.and_then(|press| press.page);
        let admission = match controls.max_clicks {
            Some(_) => self.turnstile.admit(pith, link_id, page).await,
            None => Some(presses::admit_without_limit(pith, link_id, page).await),
        };
        let wants_card = agent.draws_previews && !visit.is_automatic && press.is_none();
        match admission {
            Some(Admission::First) if wants_card && controls.social.is_some() => Passage::Card(destination),
            Some(Admission::First) => Passage::To(destination),
            Some(Admission::Again) => Passage::Again(destination),
            Some(Admission::UsedUp) => closed(Passage::Gone(Gone::UsedUp)),
            None => Passage::Unsure,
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
