use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The links that one user may make, in all their workspaces together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Quota {
    /// Outside the trash.
    pub total: Option<i64>,
    /// In any 24 hours, deleted or not.
    pub daily: Option<i64>,
}

impl Quota {
    pub(crate) fn check(self) -> Result<()> {
        let is_wrong = |(_, quota): &(_, Option<i64>)| quota.is_some_and(|it| !(0..=1_000_000).contains(&it));
        let wrong = [("total", self.total), ("daily", self.daily)].into_iter().find(is_wrong);
        wrong.map_or(Ok(()), |(field, _)| {
            Err(Error::invalid(field, "A quota is a whole number up to 1,000,000."))
        })
    }

    pub(crate) fn in_words(self, unset: &str) -> String {
        let [total, daily] =
            [self.total, self.daily].map(|it| it.map_or(unset.into(), |most| most.to_string()));
        format!("{total} in all, and {daily} a day")
    }
}
