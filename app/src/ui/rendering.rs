//! The context that every page is rendered with.

use leptos::prelude::*;
use service::identity::workspaces::Membership;
use service::{Actor, Pith, Zone};

use crate::islands::ZONE_COOKIE;
use crate::web::{Fields, Guest, Submitted};

/// What any component can learn of the request that it is part of.
#[derive(Clone)]
pub struct Rendering {
    pub pith: Pith,
    pub here: String,
    /// The secret of its forms.
    pub once: String,
    pub query: Fields,
    pub submitted: Option<Submitted>,
    /// The viewer's, once a script has told us.
    pub zone: Option<Zone>,
    pub actor: Option<Actor>,
    pub workspaces: Vec<Membership>,
}

impl Rendering {
    pub fn read<T>(read: impl FnOnce(&Self) -> T) -> T {
        with_context(read).expect("every page is rendered with this context")
    }

    pub fn path(&self) -> &str {
        self.here.split('?').next().unwrap_or_default()
    }
}

/// The time zone that their browser has told us.
pub fn browser_zone(guest: &Guest) -> Option<Zone> {
    guest.cookie(ZONE_COOKIE)?.parse().ok()
}
