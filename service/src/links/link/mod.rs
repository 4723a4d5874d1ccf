//! A link as a whole.

mod controls;
mod error;
mod fields;
mod password;
mod redirect;
mod rules;
mod snapshot;
mod social;
mod status;

use domain::address::fold;
use domain::paths::AddedPath;
use domain::routing::Share;
use domain::{Destination, Title};
use sea_orm::{DeriveActiveEnum, EnumIter};

pub use controls::{RedirectStatus, Stage, Visibility};
pub use error::LinkError;
pub use fields::{Controls, ControlsEdit, Details, DetailsEdit, present};
pub use password::{Password, Passwords};
pub use redirect::Gone;
pub(crate) use redirect::{Address, Redirect, Redirects};
pub use rules::{RuleChange, RuleText, rule_key};
pub use snapshot::Snapshot;
pub use social::SocialCard;
pub use status::Status;

use crate::domains::{DomainId, Domains};
use crate::storage::Store;
use crate::{AccountId, LinkId, Time, WorkspaceId};

#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub id: LinkId,
    pub domain: DomainId,
    pub code: String,
    /// The first is the main alias.
    pub aliases: Vec<String>,
    pub destination: Destination,
    pub title: Option<String>,
    pub title_source: TitleSource,
    pub tags: Vec<String>,
    pub controls: Controls,
    pub details: Details,
    pub clicks: i64,
    /// Those of `clicks` that came with an import, and have no date.
    pub imported_clicks: i64,
    pub bot_clicks: i64,
    pub last_click_at: Option<Time>,
    pub created_at: Time,
    /// When it came to this instance. Quotas and moderation go by this, which an import can't backdate.
    pub added_at: Time,
    pub updated_at: Time,
    pub deleted_at: Option<Time>,
    /// When it expired for being idle.
    pub idle_at: Option<Time>,
    /// When its destination was found to be gone.
    pub broken_at: Option<Time>,
    /// The names of what couldn't be read of its row. Those parts hold defaults, and the link leads nowhere.
    pub damaged: Vec<String>,
    /// Those of `clicks` that went to the fallback.
    pub(super) fallback_clicks: i64,
    /// Its QR code has been downloaded or scanned.
    pub(super) is_printed: bool,
    /// The clicks that count against its limit.
    pub(super) admitted: i64,
    pub(super) erased_at: Option<Time>,
    pub(crate) disabled_by: Option<DisabledBy>,
    pub(crate) workspace_id: WorkspaceId,
    /// Or whoever it has been handed on to. The account may be gone.
    pub made_by: AccountId,
}

impl Link {
    /// The main alias, or else the code.
    pub fn address(&self) -> &str {
        self.aliases.first().unwrap_or(&self.code)
    }

    pub fn short_url(&self, domains: &Domains) -> String {
        self.domain.base_url(domains).short_url(self.address())
    }

    /// Where its bare address leads: the main destination, with no placeholder left in it.
    pub fn bare_destination(&self) -> Destination {
        let bare = || Destination::stored(&AddedPath::default().onto(self.destination.as_str())).ok();
        self.controls.forwards_path.then(bare).flatten().unwrap_or_else(|| self.destination.clone())
    }

    /// The main one first.
    pub fn destinations(&self) -> impl Iterator<Item = &Destination> {
        std::iter::once(&self.destination).chain(self.controls.destinations().map(|(_, other)| other))
    }

    pub(super) fn code_key(&self) -> String {
        self.domain.key(&self.code).into()
    }

    pub fn is_disabled(&self) -> bool {
        self.disabled_by.is_some()
    }

    pub fn is_in_print(&self) -> bool {
        self.details.in_print.unwrap_or(self.is_printed)
    }

    pub fn is_damaged(&self) -> bool {
        !self.damaged.is_empty()
    }

    /// Whether mending it takes a new destination.
    pub fn has_lost_destination(&self) -> bool {
        self.damaged.iter().any(|part| part == "destination")
    }

    pub fn require_editable(&self) -> Result<(), LinkError> {
        match (self.disabled_by, self.deleted_at) {
            (Some(_), _) => Err(LinkError::Disabled),
            (_, Some(_)) => Err(LinkError::InTrash),
            _ if self.is_damaged() => Err(LinkError::Damaged),
            _ => Ok(()),
        }
    }

    /// How the visitors whom no rule takes are shared out, with the main destination's part first.
    pub fn shares(&self) -> Vec<Share> {
        let percent = 100 - self.controls.split.iter().map(|share| share.percent).sum::<u8>();
        let main = (percent > 0).then(|| Share { destination: self.destination.clone(), percent });
        main.into_iter().chain(self.controls.split.clone()).collect()
    }

    /// A link with a click limit or a button often leads to an address that works only once.
    pub fn may_be_fetched(&self) -> bool {
        self.destination.is_web() && self.controls.max_clicks.is_none() && !self.controls.needs_press()
    }

    /// With none, the page's own is awaited.
    pub(super) fn set_title(&mut self, store: &Store, typed: Option<&Title>) {
        match typed {
            Some(title) => {
                self.title = Some(title.as_str().into());
                self.title_source = TitleSource::Person;
            }
            None => self.await_title(store),
        }
    }

    /// Drops the title, and asks for the page's own if there is a page to ask.
    pub(super) fn await_title(&mut self, store: &Store) {
        let will_fetch = store.link_settings.load().fetch_titles && self.may_be_fetched();
        self.title = None;
        self.title_source = if will_fetch { TitleSource::Pending } else { TitleSource::Nowhere };
    }

    /// One that has yet to be written.
    pub(super) fn new(
        id: LinkId,
        workspace_id: WorkspaceId,
        code: String,
        destination: Destination,
        at: Time,
    ) -> Self {
        Self {
            id,
            workspace_id,
            code,
            destination,
            aliases: Vec::new(),
            title: None,
            title_source: TitleSource::Nowhere,
            tags: Vec::new(),
            controls: Controls::default(),
            details: Details::default(),
            clicks: 0,
            imported_clicks: 0,
            bot_clicks: 0,
            last_click_at: None,
            created_at: at,
            added_at: at,
            updated_at: at,
            deleted_at: None,
            idle_at: None,
            broken_at: None,
            domain: DomainId::MAIN,
            made_by: AccountId::default(),
            damaged: Vec::new(),
            fallback_clicks: 0,
            is_printed: false,
            admitted: 0,
            erased_at: None,
            disabled_by: None,
        }
    }
}

pub(crate) const MAX_ALIASES: usize = 100;

/// A tag that someone has asked for, as tags are compared.
pub(crate) fn tag_key(tag: &str) -> String {
    fold(tag.trim()).replace('\0', " ")
}

pub const MAX_BULK: usize = 1_000;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum, serde::Serialize, serde::Deserialize,
)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
#[serde(rename_all = "snake_case")]
pub enum TitleSource {
    /// There is no title, and none is being fetched.
    Nowhere,
    Pending,
    Page,
    Person,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, EnumIter, DeriveActiveEnum, serde::Serialize, serde::Deserialize,
)]
#[sea_orm(rs_type = "String", db_type = "Text", rename_all = "snake_case")]
#[serde(rename_all = "snake_case")]
pub enum DisabledBy {
    Admin,
    /// Lifting the owner's ban enables the link again.
    Ban,
    /// So does undoing the takedown.
    Takedown,
}
