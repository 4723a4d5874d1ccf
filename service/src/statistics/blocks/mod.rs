//! Single visits, stored as blocks: a few thousand visits of one workspace and UTC day, in one row.
//!
//! Counting only appends blocks. A job then sorts them by link into longer runs and folds them into the
//! summaries. A block is never changed, but replaced, so whoever replaces one finds out if another has.

mod column;
mod format;
mod list;
mod ordered;
mod rows;
mod scan;
mod selection;
mod table;

pub(super) use format::{Block, Bytes, Damaged};
pub(super) use list::{Entry, Visits};
pub(super) use ordered::{First, Place, Sort};
pub(super) use rows::{Page, page_of_rows};
pub(super) use scan::{Reader, scan, scan_these};
pub(super) use selection::Selection;
pub(crate) use table::is_readable;
pub(super) use table::{Column, Entity, Head, Home, NewBlock, delete, folded, heads, insert, load, of_day};
