//! Where a link’s addresses lead, as the cache is told.

use crate::domains::DomainId;
use domain::address::fold;
use std::collections::HashMap;

use super::Link;
use super::fields::Controls;
use crate::LinkId;

/// Why an address no longer leads anywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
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
    To {
        host: String,
        destination: String,
        controls: Option<Box<Controls>>,
        is_broken: bool,
    },
    /// If it forwarded paths, they get the same answer, and don't fall to a link further up.
    Nowhere {
        why: Gone,
        forwards_path: bool,
    },
}

impl Redirect {
    pub const DAMAGED: Self = Self::Nowhere { why: Gone::Damaged, forwards_path: false };

    /// An address that no link has any more counts as deleted.
    pub fn at<'a>(address: &Address, links: &'a HashMap<LinkId, Self>) -> &'a Self {
        static RETIRED: Redirect = Redirect::Nowhere { why: Gone::Deleted, forwards_path: false };
        links.get(&address.link_id).filter(|_| !address.is_retired).unwrap_or(&RETIRED)
    }

    /// The link needs only its own row.
    pub fn of(link: &Link) -> Self {
        let stopped = |why| Self::Nowhere { why, forwards_path: link.controls.forwards_path };
        match link {
            _ if link.is_disabled() => stopped(Gone::Disabled),
            _ if link.deleted_at.is_some() => stopped(Gone::Deleted),
            _ if link.idle_at.is_some() => stopped(Gone::Expired),
            _ if link.is_damaged() => Self::DAMAGED,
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
    /// It is an alias that every other spelling of the same fold leads to.
    pub has_fold: bool,
}

impl Address {
    /// `stored_fold` is what its row has. A code has none, and an imported alias can have another.
    pub fn new(
        on: DomainId,
        spelling: &str,
        stored_fold: Option<&str>,
        link_id: LinkId,
        is_retired: bool,
    ) -> Self {
        let has_fold = stored_fold.is_some_and(|stored| stored == fold(spelling));
        Self { key: on.key(spelling).into(), link_id, is_retired, has_fold }
    }
}

/// Some addresses, and where their links lead. A link that is deleted for good has no entry.
#[derive(Default)]
pub(crate) struct Redirects {
    pub addresses: Vec<Address>,
    pub links: HashMap<LinkId, Redirect>,
}
