//! How a link looks in chats and feeds.

use leptos::prelude::*;
use serde::Deserialize;
use service::Result;
use service::links::{Link, SocialCard};

use super::folds::{fold, save_button};
use crate::ui::Field;
use crate::web::Edited;

const SOCIAL: [&str; 3] = ["headline", "description", "image"];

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
