//! How links are stored. No other layer names these tables.

mod addresses;
pub(crate) mod aliases;
mod damage;
mod destinations;
pub(crate) mod entity;
pub(super) mod external_ids;
pub(crate) mod forwarders;
mod rows;
mod shards;

pub(crate) use addresses::{addresses_of, codes_of, domain_has_moved_links, give_back, links_at};
pub(crate) use destinations::{known_destinations, link_to};
pub(crate) use rows::{destination_hash, is_link_readable, is_total_readable, load, text_of};
pub(crate) use shards::{Rows, are_spread, put_back, start_from_totals};
