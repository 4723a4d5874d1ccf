use std::sync::Arc;

use crate::gate::Gate;

/// Why an address no longer leads anywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gone {
    Deleted,
    Disabled,
    Blocked,
    Expired,
    UsedUp,
}

/// All that a redirect needs to know of an address. For a plain link, that is one allocation.
#[derive(Clone, Debug)]
pub struct Target {
    pub(crate) link_id: i64,
    pub(super) gone: Option<Gone>,
    body: Body,
    pub(super) spelling_end: u16,
    host_end: u16,
}

/// The text is the spelling, the destination's host and the destination, end to end.
#[derive(Clone, Debug)]
enum Body {
    Plain(Arc<str>),
    Gated(Arc<(Arc<str>, Arc<Gate>)>),
}

// Links with controls cost the others no memory.
const _: () = assert!(size_of::<Body>() == size_of::<Arc<str>>());

impl Target {
    pub(super) fn live(link_id: i64, spelling: &str, host: &str, destination: &str) -> Self {
        // The limits on aliases and destinations keep both far below 64 kB.
        let (spelling_end, host_end) = (spelling.len() as u16, (spelling.len() + host.len()) as u16);
        let body = Body::Plain([spelling, host, destination].concat().into());
        Self { link_id, gone: None, body, spelling_end, host_end }
    }

    pub(super) fn gone(link_id: i64, spelling: &str, why: Gone) -> Self {
        Self { gone: Some(why), ..Self::live(link_id, spelling, "", "") }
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

    /// The address as its owner spelled it.
    pub fn spelling(&self) -> &str {
        &self.text()[..self.spelling_end.into()]
    }

    /// Of all its destinations.
    pub(super) fn hosts(&self) -> impl Iterator<Item = &str> {
        let others = self.gate().map_or(&[][..], |gate| &gate.hosts).iter().map(String::as_str);
        std::iter::once(&self.text()[self.spelling_end.into()..self.host_end.into()]).chain(others)
    }

    /// The main one.
    pub fn destination(&self) -> &str {
        &self.text()[self.host_end.into()..]
    }
}
