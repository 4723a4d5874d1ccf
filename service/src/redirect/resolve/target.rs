use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use crate::LinkId;
use crate::domains::DomainId;
use crate::links::{Address, Gone, Redirect, Redirects};
use crate::redirect::gate::Gate;
use crate::redirect::journal::Visited;

/// All that a redirect needs to know of an address. For a plain link, that is one allocation.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub link_id: LinkId,
    pub(super) gone: Option<Gone>,
    /// It is gone, and so are the paths that it forwarded.
    has_gone_paths: bool,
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
    /// One for each address. Those of one link share its gate.
    pub(super) fn all(Redirects { addresses, mut links }: Redirects) -> Vec<Self> {
        let gate = |(id, redirect): (&LinkId, &mut Redirect)| match redirect {
            Redirect::To { controls, is_broken, .. } => {
                Some((*id, Arc::new(Gate::new(*controls.take()?, *is_broken))))
            }
            Redirect::Nowhere { .. } => None,
        };
        let gates: HashMap<_, _> = links.iter_mut().filter_map(gate).collect();
        let target = |address @ &Address { ref key, link_id, .. }| match Redirect::at(address, &links) {
            Redirect::To { host, destination, .. } => {
                Self::live(link_id, key, host, destination).behind(gates.get(&link_id).cloned())
            }
            &Redirect::Nowhere { why, forwards_path } => {
                Self { gone: Some(why), has_gone_paths: forwards_path, ..Self::live(link_id, key, "", "") }
            }
        };
        addresses.iter().map(target).collect()
    }

    /// For a lookup of one address.
    pub(super) fn only(found: Option<Redirects>) -> Option<Self> {
        Self::all(found?).pop()
    }

    pub(super) fn live(link_id: LinkId, key: &str, host: &str, destination: &str) -> Self {
        // The limits on aliases and destinations keep both far below 64 kB.
        let key_end = key.len() as u16;
        let host_end = (key.len() + host.len()) as u16;
        let body = Body::Plain([key, host, destination].concat().into());
        Self { link_id, gone: None, has_gone_paths: false, body, key_end, host_end }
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

    pub(super) fn forwards_path(&self) -> bool {
        self.has_gone_paths || self.gate().is_some_and(|gate| gate.controls.forwards_path)
    }

    pub(super) fn lets_query_win(&self) -> bool {
        self.gate().is_some_and(|gate| gate.controls.visitor_query_wins)
    }

    /// One of its destinations, with the visitor's parameters in place of its own if they win.
    pub fn overridden<'a>(&self, destination: Cow<'a, str>, query: &str) -> Cow<'a, str> {
        match self.gate() {
            Some(gate) => gate.controls.overridden(destination, query),
            None => destination,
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

    pub fn visited(&self) -> Visited<'_> {
        Visited { link_id: self.link_id, address: self.spelling(), destination: self.destination() }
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
