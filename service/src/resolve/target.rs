use std::sync::Arc;

/// Why an address no longer leads anywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gone {
    Deleted,
    Disabled,
    Blocked,
}

/// All that a redirect needs to know of an address, in one allocation.
#[derive(Clone, Debug)]
pub struct Target {
    pub(crate) link_id: i64,
    pub(super) gone: Option<Gone>,
    /// The spelling, the destination's host and the destination, end to end.
    pub(super) text: Arc<str>,
    pub(super) spelling_end: u16,
    host_end: u16,
}

impl Target {
    pub(super) fn live(link_id: i64, spelling: &str, host: &str, destination: &str) -> Self {
        // The limits on aliases and destinations keep both far below 64 kB.
        let (spelling_end, host_end) = (spelling.len() as u16, (spelling.len() + host.len()) as u16);
        Self {
            link_id,
            gone: None,
            text: [spelling, host, destination].concat().into(),
            spelling_end,
            host_end,
        }
    }

    pub(super) fn gone(link_id: i64, spelling: &str, why: Gone) -> Self {
        Self { gone: Some(why), ..Self::live(link_id, spelling, "", "") }
    }

    /// The address as its owner spelled it.
    pub fn spelling(&self) -> &str {
        &self.text[..self.spelling_end.into()]
    }

    pub(super) fn host(&self) -> &str {
        &self.text[self.spelling_end.into()..self.host_end.into()]
    }

    pub fn destination(&self) -> &str {
        &self.text[self.host_end.into()..]
    }
}
