//! The parts that pages are made of.

mod document;
mod form;
mod frame;
mod listing;
mod times;
mod warnings;
mod wording;
mod workspaces;

pub use document::Document;
pub use form::{
    Action, Check, Checks, Field, Fold, Form, Menu, Radios, carried, needs_attention, sent, shown, state,
    typed,
};
pub use frame::{Back, GuestFrame, Logo, MemberFrame, Panel, Tabs, undo_trash};
pub use listing::{FILTERS, Pager, SearchBox, Table, copyable, empty_list, search_field};
pub use times::{MomentField, ZoneField, own_zone, zone_list};
pub use wording::{Age, Moment, count, grouped};
pub use workspaces::{can_edit, has_role, other_workspaces, workspace_name};
