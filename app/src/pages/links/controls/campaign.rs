//! How a link presents itself: to the destination's analytics, and in chats and feeds.

use axum::extract::Path;
use domain::Utm;
use leptos::prelude::*;
use service::links::{self, ControlsEdit, Edit, Link, SocialCard};

use super::{fold, save, save_button};
use crate::ui::Field;
use crate::web::{Fields, Member, Reply};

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
    let fields = move || {
        view! {
            <p class="note">"They are written into the main destination, for that site’s analytics."</p>
            <div class="pairs">{utm_fields(utm)}</div>
            {save_button()}
        }
        .into_any()
    };
    fold(link, "utm", "UTM parameters", (!state.is_empty()).then_some(state), Box::new(fields))
}

pub fn utm_fields(Utm(values): Utm) -> AnyView {
    let field = |((name, (label, placeholder)), value): (_, Option<String>)| {
        view! { <Field name label placeholder value=value.unwrap_or_default() /> }
    };
    Utm::NAMES.into_iter().zip(UTM_LABELS).zip(values).map(field).collect_view().into_any()
}

/// The fields that are filled in.
pub fn utm(form: &Fields) -> Utm {
    Utm(Utm::NAMES.map(|name| form.filled(name).map(String::from)))
}

pub async fn save_utm(member: Member, Path(id): Path<String>) -> Reply {
    let utm = Utm(utm(&member.form).0.map(|value| Some(value.unwrap_or_default())));
    links::change(
        &member.pith,
        &member.actor,
        id.parse()?,
        Edit { utm: Some(utm), ..Edit::default() }.into(),
    )
    .await?;
    member.done("Saved. The destination now has those parameters.").await
}

pub(super) fn social_fold(link: &Link) -> AnyView {
    let card = link.controls.social.clone();
    let state = card.as_ref().map(|card| card.title.clone().unwrap_or("On".into()));
    let SocialCard { title, description, image } = card.unwrap_or_default();
    let fields = move || {
        view! {
            <p class="note">"Chat apps and social sites show these in place of the destination’s own. Anyone can see them."</p>
            <Field name="title" label="Headline" value=title.unwrap_or_default() />
            <Field name="description" label="Description" value=description.unwrap_or_default() />
            <Field
                name="image" label="Image address" value=image.map(|it| it.as_str().to_owned()).unwrap_or_default()
                hint="1200 × 630 pixels suits most of them."
            />
            {save_button()}
        }
        .into_any()
    };
    fold(link, "social", "Social preview", state, Box::new(fields))
}

pub async fn save_social(member: Member, id: Path<String>) -> Reply {
    let form = &member.form;
    let card = SocialCard::parse(form.text("title"), form.text("description"), form.text("image"))?;
    save(&member, id, ControlsEdit { social: Some(card), ..ControlsEdit::default() }, "Saved.").await
}
