//! The journal’s two readers: one for the links’ totals and one for the statistics.
//!
//! Each commits how far it has read together with what it writes, so each click counts once. A segment is
//! deleted when both have passed it, unless the statistics fall so far behind that the journal would fill.

mod drain;
mod position;
mod rescue;
mod totals;
mod visits;

use std::sync::Arc;

pub use position::Reader;
pub(crate) use rescue::finish;
pub use rescue::rescue;
pub(super) use visits::Traffic;

use crate::redirect::Redirector;
use crate::tasks::Task;

pub(crate) fn start(redirector: &Arc<Redirector>) {
    redirector.tasks.supervise(Task::Totals, redirector, drain::run);
    redirector.tasks.supervise(Task::Statistics, redirector, visits::run);
}
