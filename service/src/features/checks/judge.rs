//! What one check changes in what is known of a destination.

use super::entity::Model as Row;
use super::probe::Finding;
use super::site::site_of;
use crate::Time;

const FAILURES_TO_BREAK: i64 = 3;

impl Row {
    pub(super) fn is_broken(&self) -> bool {
        self.failures >= FAILURES_TO_BREAK
    }

    pub(super) fn without_failures(self) -> Self {
        Self { failures: 0, fault: String::new(), moved_to: None, ..self }
    }

    pub(super) fn after(self, finding: &Finding, now: Time) -> Self {
        let checked = Self { checked_at: Some(now), ..self.clone() };
        let failures = self.failures + 1;
        match finding {
            Finding::Unasked => self,
            Finding::Gone(fault) | Finding::Silent(fault) => {
                Self { failures, fault: fault.clone(), moved_to: None, ..checked }
            }
            Finding::Page(page) if self.is_elsewhere(page) => {
                let fault =
                    format!("It now ends on {}, and no longer on {}.", site_of(page), self.usual_site());
                Self { failures, fault, moved_to: Some(page.clone()), ..checked }
            }
            // A redirector that shows a page of its own for once doesn't change where it is expected to lead.
            Finding::Page(page) if self.page.is_some() && site_of(page) != self.usual_site() => {
                checked.without_failures()
            }
            Finding::Page(page) => {
                Self { worked_at: Some(now), page: Some(page.clone()), ..checked.without_failures() }
            }
            // A parked domain can turn robots away too, so only a page shows that a page is back.
            _ if self.is_broken() && (self.worked_at.is_some() || self.moved_to.is_some()) => checked,
            Finding::Wall | Finding::Busy | Finding::OutOfReach => checked.without_failures(),
        }
    }

    fn usual_site(&self) -> String {
        site_of(self.page.as_ref().unwrap_or(&self.destination))
    }

    /// Many destinations redirect to another site by design, so the first page that is seen is taken to be
    /// right. One that turns up only after the destination was dead isn't.
    fn is_elsewhere(&self, page: &str) -> bool {
        let site = site_of(page);
        (self.page.is_some() || self.is_broken())
            && site != self.usual_site()
            && site != site_of(&self.destination)
    }
}
