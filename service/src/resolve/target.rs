use std::collections::HashMap;
use std::sync::Arc;

use crate::domains::DomainId;
use crate::gate::Gate;
use crate::links::Link;

/// Why an address no longer leads anywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gone {
    Deleted,
    Disabled,
    Blocked,
    Expired,
    UsedUp,
    /// Its row can't be read.
    Damaged,
}

/// What all the addresses of one link have in common.
pub(crate) enum Onward {
    To { host: String, destination: String, gate: Option<Arc<Gate>> },
    Nowhere(Gone),
}

impl Onward {
    /// The link needs only its own row.
    pub fn of(link: &Link) -> Self {
        match link {
            _ if link.is_disabled() => Self::Nowhere(Gone::Disabled),
            _ if link.deleted_at.is_some() => Self::Nowhere(Gone::Deleted),
            _ if link.idle_at.is_some() => Self::Nowhere(Gone::Expired),
            _ if link.is_damaged() => Self::Nowhere(Gone::Damaged),
            Link { destination, controls, broken_at, .. } => Self::To {
                host: destination.host().unwrap_or_default(),
                destination: destination.as_str().into(),
                gate: (!controls.is_plain())
                    .then(|| Arc::new(Gate::new(controls.clone(), broken_at.is_some()))),
            },
        }
    }

    /// The targets of addresses, each given with its link and whether it is retired.
    pub fn targets(links: &HashMap<i64, Self>, addresses: Vec<(String, i64, bool)>) -> Vec<Target> {
        let target = |(key, id, retired): (String, i64, bool)| match links.get(&id).filter(|_| !retired) {
            Some(Self::To { host, destination, gate }) => {
                Target::live(id, &key, host, destination).behind(gate.clone())
            }
            Some(Self::Nowhere(why)) => Target::gone(id, &key, *why),
            None => Target::gone(id, &key, Gone::Deleted),
        };
        addresses.into_iter().map(target).collect()
    }
}

/// All that a redirect needs to know of an address. For a plain link, that is one allocation.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub(crate) link_id: i64,
    pub(super) gone: Option<Gone>,
    body: Body,
    pub(super) key_end: u16,
    host_end: u16,
}

/// The text is the key, the destination's host and the destination, end to end.
#[derive(Clone, Debug, PartialEq)]
enum Body {
    Plain(Arc<str>),
    Gated(Arc<(Arc<str>, Arc<Gate>)>),
}

// Links with controls cost the others no memory.
const _: () = assert!(size_of::<Body>() == size_of::<Arc<str>>());

impl Target {
    pub(super) fn live(link_id: i64, key: &str, host: &str, destination: &str) -> Self {
        // The limits on aliases and destinations keep both far below 64 kB.
        let key_end = key.len() as u16;
        let host_end = (key.len() + host.len()) as u16;
        let body = Body::Plain([key, host, destination].concat().into());
        Self { link_id, gone: None, body, key_end, host_end }
    }

    pub(super) fn gone(link_id: i64, key: &str, why: Gone) -> Self {
        Self { gone: Some(why), ..Self::live(link_id, key, "", "") }
    }

    pub(super) fn behind(self, gate: Option<Arc<Gate>>) -> Self {
        match gate {
            Some(gate) => Self { body: Body::Gated(Arc::new((self.text().clone(), gate))), ..self },
            None => self,
        }
    }

    pub fn gate(&self) -> Option<&Gate> {
        match &self.body {
            Body::Plain(_) => None,
            Body::Gated(gated) => Some(&gated.1),
        }
    }

    pub(super) fn text(&self) -> &Arc<str> {
        match &self.body {
            Body::Plain(text) => text,
            Body::Gated(gated) => &gated.0,
        }
    }

    /// Besides what every entry of the cache takes.
    pub(super) fn bytes(&self) -> u64 {
        self.text().len() as u64 + self.gate().map_or(0, |gate| gate.bytes)
    }

    pub(super) fn key(&self) -> &str {
        &self.text()[..self.key_end.into()]
    }

    /// The address as its owner spelled it.
    pub fn spelling(&self) -> &str {
        DomainId::split(self.key()).1
    }

    /// Of the main destination.
    pub(super) fn host(&self) -> &str {
        &self.text()[self.key_end.into()..self.host_end.into()]
    }

    /// All its destinations, each after its host.
    pub(super) fn places(&self) -> impl Iterator<Item = (&str, &str)> {
        let others =
            self.gate().into_iter().flat_map(|gate| gate.hosts.iter().zip(gate.controls.destinations()));
        std::iter::once((self.host(), self.destination()))
            .chain(others.map(|(host, (_, to))| (&**host, to.as_str())))
    }

    /// The main one.
    pub fn destination(&self) -> &str {
        &self.text()[self.host_end.into()..]
    }
}
