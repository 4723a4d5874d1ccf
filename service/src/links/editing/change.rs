//! What can be asked of one link.

use domain::{Alias, Destination, Tags, Title, Utm};
use serde::{Deserialize, Serialize};

use super::replacement::Replacement;
use crate::Time;
use crate::links::link::{ControlsEdit, DetailsEdit, RuleChange};

#[derive(Clone, Debug)]
pub enum Change {
    Edit(Box<Edit>),
    AddAlias(Alias),
    RemoveAlias(String),
    AddTags(Tags),
    /// Takes some tags off, given as they are compared, and puts the other in their place.
    ReplaceTags(Vec<String>, Option<String>),
    Rule(Box<RuleChange>),
    Replace(Replacement),
    /// Brings back a link that expired for being idle, or gives one that hasn't yet its full term again.
    Revive,
    /// Writes a damaged link anew from what can be read of it, with this destination if one is given.
    Mend(Option<Destination>),
    Trash,
    Restore,
    /// For admins, on anyone's link.
    Disable,
    /// The same. It is refused if the link has been updated since the moment that the admin saw, if that is
    /// given.
    Enable(Option<Time>),
}

/// A field that is `None` stays as it is, and one that is `Some(None)` is cleared.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Edit {
    pub destination: Option<Destination>,
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "crate::links::link::present")]
    pub title: Option<Option<Title>>,
    pub tags: Option<Tags>,
    /// The main alias. The one that it replaces goes on working.
    #[serde(skip)]
    pub alias: Option<Option<Alias>>,
    /// Written into every destination that is a web address.
    pub utm: Option<Utm>,
    pub controls: ControlsEdit,
    pub details: DetailsEdit,
}

impl Change {
    pub fn pin(is_pinned: bool) -> Self {
        let mut edit = Edit::default();
        edit.details.is_pinned = Some(is_pinned);
        edit.into()
    }
}

impl From<Edit> for Change {
    fn from(edit: Edit) -> Self {
        Self::Edit(Box::new(edit))
    }
}
