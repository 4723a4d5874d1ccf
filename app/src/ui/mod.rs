//! The parts that pages are made of, and how a view becomes a response.

mod alerts;
mod copy;
mod credentials;
mod document;
mod fold;
mod form;
mod frame;
mod hidden_fields;
mod icon;
mod inputs;
mod link;
mod listing;
mod navigation;
mod render;
mod rendering;
mod times;
mod warnings;
mod wording;
mod workspaces;

pub use alerts::{alert_banner, alert_note};
pub use credentials::{CurrentPassword, NewPassword, OwnEmail, Token, code_field, current_password};
pub use fold::Fold;
pub use form::{
    Action, Form, Pressed, is_any_typed, needs_attention, sent_values, shown_value_field, state_field, typed,
};
pub use frame::{Panel, undo_change};
pub use hidden_fields::{carried, query_fields, resent_fields};
pub use icon::{Icon, Shape};
pub use inputs::{Check, Checks, Field, Menu, Radios, TagsField, options, tag_list};
pub use link::{DestinationText, ShortLink, heading_of, loopback_warning, status_badge, title_watcher};
pub use listing::{
    FILTERS, Pager, Paging, SearchBox, Table, copyable, empty_list, is_search_refused, search_field,
};
pub use navigation::{Back, Group, Logo, Tabs, choices, tab_bar};
pub use render::{policy_for_style, standalone};
pub use rendering::{Rendering, browser_zone};
pub use times::{MomentField, ZoneField, own_zone, zone_list};
pub use wording::{Age, Moment, count, grouped};
pub use workspaces::{
    can_change, can_edit, can_make_links, has_role, is_in_team, other_workspaces, workspace_name,
};
