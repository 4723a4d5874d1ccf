//! Sign-ups and sales that a destination reports against its clicks. Each counts at the time of its click,
//! and under that click's breakdowns, so a rate compares like with like.

mod describing;
mod record;
mod tally;

pub use super::conversion_table::Conversion;
pub(crate) use super::conversion_table::{after, newest};
pub(crate) use describing::DescribeConversion;
pub use record::{NewConversion, Recorded, record};
pub use tally::{Conversions, Converted};
