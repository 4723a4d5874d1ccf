//! Where a link’s addresses lead, as the cache is told.

use std::collections::HashMap;

use super::Link;
use super::fields::Controls;
use crate::LinkId;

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
pub(crate) enum Redirect {
    To { host: String, destination: String, controls: Option<Box<Controls>>, is_broken: bool },
    Nowhere(Gone),
}

impl Redirect {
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
                controls: (!controls.is_plain()).then(|| controls.clone().into()),
                is_broken: broken_at.is_some(),
            },
        }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Address {
    /// As [`DomainId::key`](crate::domains::DomainId::key) makes it.
    pub key: String,
    pub link_id: LinkId,
    /// The link has given it up.
    pub is_retired: bool,
}

/// Some addresses, and where their links lead. A link that is deleted for good has no entry.
#[derive(Default)]
pub(crate) struct Redirects {
    pub addresses: Vec<Address>,
    pub links: HashMap<LinkId, Redirect>,
}
