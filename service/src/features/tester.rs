//! Who goes where: what a link would do for an imagined visitor. It counts nothing.

use domain::routing::{self, RoutingError, Share, Visitor};

use crate::links::{self, Status};
use crate::rules::Rules;
use crate::{Actor, Error, LinkId, Result, Time};

/// What is blank isn't known of the visitor.
#[derive(Clone, Debug, Default)]
pub struct Trial {
    pub device: String,
    pub system: String,
    pub country: String,
    pub language: String,
    pub query: String,
    /// By default, now.
    pub at: Option<Time>,
}

#[derive(Clone, Debug)]
pub struct Verdict {
    pub status: Status,
    pub reason: Reason,
    /// Where such visitors go, and how many of them. It is empty if they are turned away.
    pub shares: Vec<Share>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Stopped,
    Fallback,
    /// Counted from 0.
    Rule(usize),
    NoRule,
}

pub async fn try_out(rules: &Rules, actor: &Actor, id: LinkId, trial: &Trial) -> Result<Verdict> {
    let link = links::get(&rules.store, actor, id).await?;
    let name = |field, text: &str, parse: fn(&str) -> Result<String, RoutingError>| match text.trim() {
        "" => Ok(String::new()),
        text => parse(text).map_err(|error| Error::invalid(field, error)),
    };
    let at = trial.at.unwrap_or(rules.store.now());
    let visitor = Visitor {
        device: &name("device", &trial.device, routing::device)?,
        system: &name("system", &trial.system, routing::system)?,
        country: &name("country", &trial.country, routing::country)?,
        languages: &name("language", &trial.language, routing::language)?,
        query: trial.query.trim().trim_start_matches('?').as_bytes(),
        at: at.0,
    };
    let status = link.status_at(rules, at);
    let controls = &link.controls;
    let everyone =
        |destination: &domain::Destination| vec![Share { destination: destination.clone(), percent: 100 }];
    let (reason, shares) = match (status, &controls.fallback, routing::first_met(&controls.rules, &visitor)) {
        (Status::Active, _, Some(place)) => {
            (Reason::Rule(place), everyone(&controls.rules[place].destination))
        }
        (Status::Active, _, None) if let Some(stand_in) = link.stand_in() => {
            let instead = |share: Share| match share.destination == link.destination {
                true => Share { destination: stand_in.clone(), ..share },
                false => share,
            };
            (Reason::Fallback, link.shares().into_iter().map(instead).collect())
        }
        (Status::Active, _, None) => (Reason::NoRule, link.shares()),
        (Status::Scheduled | Status::Expired, Some(fallback), _) if link.idle_at.is_none() => {
            (Reason::Fallback, everyone(fallback))
        }
        _ => (Reason::Stopped, Vec::new()),
    };
    Ok(Verdict { status, reason, shares })
}
