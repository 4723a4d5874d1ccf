//! A link’s status as a condition on many.

use sea_orm::sea_query::{Expr, ExprTrait as _};
use sea_orm::{ColumnTrait, Condition};

use crate::Time;
use crate::links::link::Status;
use crate::links::tables::entity::url::Column::{
    Controls, CreatedAt, DeletedAt, DisabledBy, IdleAt, InPrint, IsPinned, UpdatedAt,
};
use crate::rules::Rules;
use crate::storage::Store;

/// A time among the controls. It is null in a damaged row, where an error would fail the query for every
/// link.
pub(crate) fn control(store: &Store, key: &str) -> Expr {
    Expr::cust(match store.is_postgres() {
        true => format!(
            "CASE jsonb_typeof(controls -> '{key}') WHEN 'number' THEN CAST(controls ->> '{key}' AS NUMERIC) \
             END"
        ),
        false => format!("CASE WHEN json_valid(controls) THEN CAST(controls ->> '{key}' AS BIGINT) END"),
    })
}

/// [`Link::is_expiring`], as a condition.
pub(super) fn is_expiring(store: &Store) -> Condition {
    let term = store.link_settings().idling.expiry;
    term.and_then(|term| term.latest_start(store.now().plus(term.warning())))
        .map_or(Condition::any(), |start| is_idle_since(store, start))
}

pub(crate) fn is_idle_since(store: &Store, start: Time) -> Condition {
    let is_clicked = format!("last_click_at > {0} OR erased_at > {0}", start.0);
    untouched_by_others()
        .add(IdleAt.is_null())
        .add(IsPinned.eq(false))
        .add(Expr::col(InPrint).if_null(has_totals("is_printed")).not())
        // The first follows from the second, and is what the index has.
        .add(CreatedAt.lte(start))
        .add(UpdatedAt.lte(start))
        .add(control(store, "starts_at").if_null(0).lte(start))
        .add(Expr::cust("NOT EXISTS (SELECT 1 FROM custom_url WHERE link_id = url.id)"))
        .add(has_totals(&is_clicked).not())
}

pub(crate) fn untouched_by_others() -> Condition {
    Condition::all().add(DeletedAt.is_null()).add(DisabledBy.is_null())
}

pub(crate) fn has_totals(such_that: &str) -> Expr {
    Expr::cust(format!("EXISTS (SELECT 1 FROM link_total WHERE link_id = url.id AND ({such_that}))"))
}

impl Status {
    /// No query can tell what the blocks cover, so the rows that it finds must pass [`Self::admits`] too.
    pub(super) fn condition(self, rules: &Rules) -> Condition {
        let present = Condition::all().add(DeletedAt.is_null());
        let working = present.clone().add(DisabledBy.is_null());
        // Spelled as the partial index is.
        let is_special = || Expr::cust("(controls IS NOT NULL OR idle_at IS NOT NULL)");
        let has_passed =
            |key, by_default: i64| control(&rules.store, key).if_null(by_default).lte(rules.store.now());
        let is_used_up =
            "EXISTS (SELECT 1 FROM link_total WHERE link_id = url.id AND admitted >= click_limit)";
        let is_over = has_passed("expires_at", i64::MAX).or(Expr::cust(is_used_up));
        let is_over = IdleAt.is_not_null().or(Controls.is_not_null().and(is_over));
        let has_started = has_passed("starts_at", 0);
        match self {
            Self::Active => working.add(is_over.not()).add(has_started),
            Self::Scheduled => working.add(is_special()).add(is_over.not()).add(has_started.not()),
            Self::Expired => working.add(is_special()).add(is_over),
            Self::Blocked if rules.blocks_nothing() => Condition::any(),
            Self::Blocked | Self::Damaged => working,
            Self::Disabled => present.add(DisabledBy.is_not_null()),
            Self::Deleted => Condition::all().add(DeletedAt.is_not_null()),
        }
    }
}
