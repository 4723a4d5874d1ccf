//! What a visitor gets from a link that has controls. A plain link never comes here.

mod click_limit;
mod members;
mod password;
mod presses;

use std::sync::Arc;
use std::time::Duration;

use domain::routing::{self, Visitor};

pub use members::is_member;
pub(crate) use password::Guesses;
use presses::Admission;
pub use presses::Press;
pub(crate) use presses::forget_presses;

use super::Redirector;
use super::agents::{self, Agent};
use super::geo::Locator;
use super::journal::{self, Route, Visit, Visited};
use crate::LinkId;
use crate::links::{Controls, Gone, Stage};
use crate::storage::Store;

/// A link's controls, and what this node has learned at them. An edit replaces it.
#[derive(Debug)]
pub struct Gate {
    pub controls: Controls,
    /// Of each of the controls' destinations.
    pub(crate) hosts: Vec<String>,
    is_broken: bool,
    pub decides_nothing: bool,
    /// About what it takes in memory.
    pub(crate) bytes: u64,
    lock: password::PasswordCheck,
    click_limit: Arc<click_limit::ClickLimit>,
}

#[derive(Clone, Copy, Debug)]
pub enum Decision<'a> {
    To(&'a str),
    /// The link isn't live or its page is gone, and this is its fallback or an archived copy.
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
        Self {
            decides_nothing: controls.decide_nothing(),
            hosts,
            is_broken,
            controls,
            bytes,
            lock: Default::default(),
            click_limit: Arc::default(),
        }
    }

    /// Decides a visit, and records it if it is a click.
    pub async fn pass<'a>(
        &'a self,
        redirector: &Arc<Redirector>,
        link: Visited<'a>,
        visit: Visit<'_>,
        press: Option<Press<'_>>,
    ) -> Decision<'a> {
        let agent = redirector.agents.parse(visit.user_agent);
        let is_person = !agent.is_bot && !visit.is_automatic;
        let decision = self.decide(redirector, link, &visit, agent, press).await;
        match decision {
            Decision::Card(_) | Decision::AskToPress | Decision::AskPassword(_) if visit.gets_no_page => {}
            // It is noted under another number, so that it can't pass a click limit later as a repeat.
            Decision::Instead(_)
                if presses::admit_without_limit(
                    &redirector.store,
                    link.link_id,
                    press.and_then(|it| Some(!it.page?)),
                )
                .await
                    == Admission::Again => {}
            Decision::To(to) | Decision::Instead(to) | Decision::Card(to) => {
                let route = Route { to, is_fallback: matches!(decision, Decision::Instead(_)) };
                journal::record(redirector, link, visit, self.controls.is_routed().then_some(route)).await;
            }
            Decision::AskToPress | Decision::AskPassword(None) if !is_person => {
                journal::record(redirector, link, visit, None).await;
            }
            _ => {}
        }
        decision
    }

    /// Why nobody gets through just now. It records nothing, and takes no place under a click limit.
    pub(crate) async fn why_closed(
        &self,
        store: &Store,
        link_id: LinkId,
        checks_limit: bool,
    ) -> Option<Decision<'static>> {
        match self.controls.stage(store.now()) {
            Stage::Early => Some(Decision::NotStarted),
            Stage::Over => Some(Decision::Gone(Gone::Expired)),
            Stage::Live if checks_limit && self.controls.max_clicks.is_some() => {
                self.click_limit.is_used_up(store, link_id).await.then_some(Decision::Gone(Gone::UsedUp))
            }
            Stage::Live => None,
        }
    }

    async fn decide<'a>(
        &'a self,
        redirector: &Arc<Redirector>,
        link: Visited<'a>,
        visit: &Visit<'_>,
        agent: Agent,
        press: Option<Press<'_>>,
    ) -> Decision<'a> {
        let controls = &self.controls;
        let link_id = link.link_id;
        let is_kept_out = controls.is_guarded() && (agent.is_bot || visit.is_automatic) && press.is_none();
        let closed = |refusal| match &controls.fallback {
            Some(_) if is_kept_out => Decision::AskToPress,
            Some(fallback) => Decision::Instead(fallback.as_str()),
            None => refusal,
        };
        let must_press =
            press.is_none() && (is_kept_out || controls.needs_press() || controls.password.is_some());
        // Someone who goes on to the click limit will find out there.
        if let Some(refusal) = self.why_closed(&redirector.store, link_id, must_press).await {
            return closed(refusal);
        }
        match (&controls.password, press.and_then(|press| press.password)) {
            (Some(_), None) => return Decision::AskPassword(None),
            (Some(stored), Some(typed)) => {
                if let Err(refusal) = self.lock.open(redirector, link_id, visit.ip, stored, typed).await {
                    return Decision::AskPassword(Some(refusal));
                }
            }
            (None, _) if must_press => return Decision::AskToPress,
            (None, _) => {}
        }

        let browser = match controls.rules.iter().any(|rule| !rule.when.browsers.is_empty()) {
            true => agents::browser_of(redirector, visit.user_agent).await,
            false => "",
        };
        let routed = self.route(redirector, link_id, visit, agent, browser);
        let destination = match (routed, controls.stand_in()) {
            (None, Some(stand_in)) if self.is_broken => return Decision::Instead(stand_in.as_str()),
            (routed, _) => routed.unwrap_or(link.destination),
        };
        let page = press.and_then(|press| press.page);
        let admission = match controls.max_clicks {
            Some(_) => self.click_limit.admit(redirector, link_id, page).await,
            None => Some(presses::admit_without_limit(&redirector.store, link_id, page).await),
        };
        let wants_card = agent.draws_previews && !visit.is_automatic && press.is_none();
        match admission {
            Some(Admission::First) if wants_card && controls.social.is_some() => Decision::Card(destination),
            Some(Admission::First) => Decision::To(destination),
            Some(Admission::Again) => Decision::Again(destination),
            Some(Admission::UsedUp) => closed(Decision::Gone(Gone::UsedUp)),
            None => Decision::Unsure,
        }
    }

    /// `None` is the main destination.
    fn route(
        &self,
        redirector: &Redirector,
        link_id: LinkId,
        visit: &Visit,
        agent: Agent,
        browser: &str,
    ) -> Option<&str> {
        let Controls { rules, split, .. } = &self.controls;
        let needs_place =
            rules.iter().any(|rule| !rule.when.countries.is_empty() || !rule.when.cities.is_empty());
        let place = needs_place.then(|| Locator::at_hand(redirector).of(visit.ip, visit.country, visit.city));
        let (country, city_and_country) = place.unwrap_or_default();
        let visitor = Visitor {
            device: agent.device,
            system: agent.os,
            browser,
            country: &country,
            city: city_and_country.rsplit_once(", ").map_or("", |(city, _)| city),
            ip: Some(visit.ip),
            languages: str::from_utf8(visit.language).unwrap_or_default(),
            query: visit.query,
            at: redirector.store.now().0,
            is_in_app: visit.is_in_app,
        };
        let destination = match routing::first_met(rules, &visitor) {
            Some(place) => &rules[place].destination,
            None => &routing::share_of(split, link_id.0, visit.ip, visit.user_agent)?.destination,
        };
        Some(destination.as_str())
    }
}
