//! The UTM parameters, by which the destination's analytics know a link.

use domain::Utm;
use leptos::prelude::*;
use serde::Deserialize;
use service::Result;
use service::links::Link;

use super::folds::{fold, save_button};
use crate::ui::Field;
use crate::web::Edited;

const UTM_LABELS: [(&str, &str); 5] = [
    ("UTM source", "newsletter"),
    ("UTM medium", "email"),
    ("UTM campaign", "spring-sale"),
    ("UTM term", "running shoes"),
    ("UTM content", "top-banner"),
];

pub(super) fn utm_fold(link: &Link) -> AnyView {
    let utm = Utm::of(&link.destination);
    let state = utm.0.iter().flatten().cloned().collect::<Vec<_>>().join(" · ");
    let fields = view! {
        <p class="note">
            "They are written into each of the link’s destinations, for that site’s analytics."
        </p>
        <div class="pairs">{utm_fields(utm)}</div>
        {save_button()}
    };
    fold("UTM parameters", (!state.is_empty()).then_some(state), &Utm::NAMES, fields)
}

pub fn utm_fields(Utm(values): Utm) -> AnyView {
    let field = |((name, (label, placeholder)), value): (_, Option<String>)| {
        view! { <Field name label placeholder value=value.unwrap_or_default() /> }
    };
    Utm::NAMES.into_iter().zip(UTM_LABELS).zip(values).map(field).collect_view().into_any()
}

#[derive(Deserialize)]
pub struct UtmFields {
    utm_source: Edited,
    utm_medium: Edited,
    utm_campaign: Edited,
    utm_term: Edited,
    utm_content: Edited,
}

impl UtmFields {
    /// In the order of [`Utm::NAMES`].
    fn all(&self) -> [&Edited; 5] {
        [&self.utm_source, &self.utm_medium, &self.utm_campaign, &self.utm_term, &self.utm_content]
    }

    pub fn filled(&self) -> Utm {
        Utm(self.all().map(|field| field.filled().map(String::from)))
    }

    pub(super) fn edit(&self, link: &Link) -> Result<Option<Utm>> {
        let mut utm = Utm::of(&link.destination);
        for (field, value) in self.all().into_iter().zip(&mut utm.0) {
            *value = field.change(value.as_deref().unwrap_or_default())?;
        }
        Ok((utm != Utm::default()).then_some(utm))
    }
}
