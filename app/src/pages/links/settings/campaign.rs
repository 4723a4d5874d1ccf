//! How a link presents itself: to the destination's analytics, and in chats and feeds.

use domain::Utm;
use leptos::prelude::*;
use serde::Deserialize;
use service::Result;
use service::links::{Link, SocialCard};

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
const SOCIAL: [&str; 3] = ["headline", "description", "image"];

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

/// What the fields of [`SOCIAL`] show.
fn social_texts(link: &Link) -> [String; 3] {
    let SocialCard { title, description, image } = link.controls.social.clone().unwrap_or_default();
    [title, description, image.map(|it| it.as_str().to_owned())].map(Option::unwrap_or_default)
}

pub(super) fn social_fold(link: &Link) -> AnyView {
    let state = link.controls.social.as_ref().map(|card| card.title.clone().unwrap_or("On".into()));
    let [headline, description, image] = social_texts(link);
    let fields = view! {
        <p class="note">
            "Chat apps and social sites show these in place of the destination’s own. Anyone can see them."
        </p>
        <Field name="headline" label="Headline" value=headline />
        <Field name="description" label="Description" value=description />
        <Field name="image" label="Image address" value=image hint="1200 × 630 pixels suits most of them." />
        {save_button()}
    };
    fold("Social preview", state, &SOCIAL, fields)
}

#[derive(Deserialize)]
pub struct SocialFields {
    headline: Edited,
    description: Edited,
    image: Edited,
}

impl SocialFields {
    pub fn edit(&self, link: &Link) -> Result<Option<Option<SocialCard>>> {
        if !(self.headline.is_changed() || self.description.is_changed() || self.image.is_changed()) {
            return Ok(None);
        }
        let [headline, description, image] = social_texts(link);
        let headline = self.headline.change(&headline)?.unwrap_or(headline);
        let description = self.description.change(&description)?.unwrap_or(description);
        let image = self.image.change(&image)?.unwrap_or(image);
        let card = SocialCard::parse(&headline, &description, &image);
        card.map(Some)
            .map_err(|error| if error.field() == Some("title") { error.at("headline") } else { error })
    }
}
