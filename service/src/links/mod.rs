//! Links, in folders by what users do with them.
//!
//! `link` is the link itself, and `tables` how it is stored. Every write goes through a [`batch::Batch`],
//! which records an event for each link that it touches.

mod addresses;
mod batch;
pub mod bulk;
pub(crate) mod clicks;
mod creating;
mod editing;
mod finding;
mod importing;
mod link;
pub(crate) mod lookup;
pub(crate) mod matching;
pub mod qr_style;
pub mod shlink_links;
pub mod shlink_rules;
mod tables;
mod upkeep;

use std::sync::Arc;

use parking_lot::Mutex;
use rand::rngs::StdRng;
use sea_orm::DbErr;

pub(crate) use addresses::FileAddresses;
use addresses::codes::Lease;
pub use addresses::{LengthUse, Past, check_alias, code_space, past_of};
pub(crate) use batch::{BATCH_SIZE, Cache, Changes, Committed, Subscriber};
use creating::CreateQueue;
pub use creating::{Created, NewLink, create, create_many, create_or_edit};
pub(crate) use editing::set_fetched_title;
pub use editing::{Change, Edit, Replacement, Revision, change, history, revert};
use finding::Sample;
pub use finding::{
    AdminFilter, Criteria, Filter, LinkWithOwner, Listing, Mark, Numbered, OrderBy, Selection, Sort,
    TagMatch, TagOrder, Totals, Window, at_address, count, get, get_many, list, list_everyones, makers,
    nearest, newest, numbered, reusable, tag_page, tag_totals, tags, totals, workspace_holding,
};
pub(crate) use finding::{
    MAX_LIMIT, Scan, check_limit, get_to_change, get_to_edit, list_in, nearest_to_each, select, tag_exists,
    with_owners,
};
pub(crate) use importing::{ImportWriter, Incoming, Mode, RowOutcome, Settings, Unwritten};
pub(crate) use link::{Address, MAX_ALIASES, Redirect, Redirects, tag_key};
pub use link::{
    Controls, ControlsEdit, Details, DetailsEdit, DisabledBy, Gone, Link, LinkError, MAX_BULK, Password,
    Passwords, RedirectStatus, RuleChange, RuleText, Snapshot, SocialCard, Stage, Status, TitleSource,
    Visibility, present, rule_key,
};
pub(crate) use tables::{is_link_readable, is_total_readable, links_at, load};
pub use upkeep::release_alias;
pub(crate) use upkeep::{
    IndexLinks, LinksOf, SETTLED_AT_ONCE, Settle, commit_heir, commit_standing, empty_old_trash, expire_idle,
    set_broken, set_taken_down, settle,
};

use crate::domains::Domains;
use crate::identity::Identity;
use crate::rules::Rules;
use crate::storage::Store;

/// What this node holds in order to make, find and change links.
pub struct LinkStore {
    pub(crate) store: Arc<Store>,
    pub(crate) identity: Arc<Identity>,
    pub(crate) rules: Arc<Rules>,
    pub(crate) domains: Arc<Domains>,
    cache: Arc<dyn Cache>,
    subscribers: Vec<Box<dyn Subscriber>>,
    /// The source of generated codes.
    random: Mutex<StdRng>,
    lease: Mutex<Lease>,
    create_queue: CreateQueue,
    search_sample: Sample,
}

impl LinkStore {
    pub(crate) fn new(
        identity: Arc<Identity>,
        domains: Arc<Domains>,
        cache: Arc<dyn Cache>,
        subscribers: Vec<Box<dyn Subscriber>>,
        random: StdRng,
    ) -> Self {
        Self {
            store: domains.store.clone(),
            rules: domains.rules.clone(),
            identity,
            domains,
            cache,
            subscribers,
            random: Mutex::new(random),
            lease: Mutex::default(),
            create_queue: CreateQueue::default(),
            search_sample: Sample::default(),
        }
    }

    /// Reads all that [`Kind::RulesChanged`](crate::storage::events::Kind::RulesChanged) can tell of, but for
    /// the block lists, which can be long.
    pub(crate) async fn reload_rules(&self) -> Result<(), DbErr> {
        self.store.reload_topology().await?;
        self.identity.policy.reload(&self.store).await?;
        self.domains.reload().await?;
        self.rules.reload_entries().await
    }
}
