//! The form for a quota, which the site and each user have.

use leptos::prelude::*;
use serde::Deserialize;
use service::Result;
use service::access::Quota;
use service::identity::policy::QuotaEdit;

use crate::ui::Field;
use crate::web::Edited;

fn as_typed(Quota { total, daily }: Quota) -> [String; 2] {
    [total, daily].map(|most| most.map(|most| most.to_string()).unwrap_or_default())
}

pub fn quota_fields(quota: Quota, placeholder: &'static str) -> AnyView {
    let [total, daily] = as_typed(quota);
    view! {
        <Field name="total" label="Links in all" value=total placeholder />
        <Field name="daily" label="New links in 24 hours" value=daily placeholder />
        <button class="button">"Set the quota"</button>
    }
    .into_any()
}

#[derive(Deserialize)]
pub struct SetQuota {
    total: Edited<Option<i64>>,
    daily: Edited<Option<i64>>,
}

impl SetQuota {
    pub fn edit(&self, now: Quota) -> Result<QuotaEdit> {
        let [total, daily] = as_typed(now);
        Ok(QuotaEdit { total: self.total.change(&total)?, daily: self.daily.change(&daily)? })
    }
}
