//! What a workspace's owners and the site's admins allow in it, beyond its members' roles.

use serde::{Deserialize, Serialize};

use crate::{AccountId, Error, Result};

/// What a workspace's owners have chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Terms {
    /// A new link is for members only, unless its maker says otherwise.
    pub links_for_members: bool,
    /// Only an owner can change a link that someone else made.
    pub editors_change_own: bool,
}

/// What can be made in a personal workspace. Stored as JSON, so a variant is never renamed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Personal {
    #[default]
    On,
    /// The main domain's aliases are kept for teams.
    NoAliases,
    Off,
}

/// As much of an actor as the writing of a link needs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Author {
    pub id: AccountId,
    pub changes_own_only: bool,
    /// In a team, it is always `On`.
    pub(super) personal: Personal,
}

impl Personal {
    pub(crate) fn require_room(self, takes_main_alias: bool) -> Result<()> {
        match self {
            Self::Off => Err(Error::Forbidden("This site keeps links in shared workspaces only.")),
            Self::NoAliases if takes_main_alias => Err(Error::invalid(
                "alias",
                "This site keeps its aliases for teams. Use one in a shared workspace.",
            )),
            Self::On | Self::NoAliases => Ok(()),
        }
    }
}

impl Author {
    /// For a new link, or a new alias.
    pub fn require_room(self, takes_main_alias: bool) -> Result<()> {
        self.personal.require_room(takes_main_alias)
    }

    pub fn require_may_change(self, made_by: AccountId) -> Result<()> {
        if self.changes_own_only && made_by != self.id {
            return Err(Error::Forbidden("Here, only a link’s maker or an owner can change it."));
        }
        Ok(())
    }
}
