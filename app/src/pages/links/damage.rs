//! A link whose stored row can't be read whole.

use axum::extract::Path;
use domain::Destination;
use leptos::prelude::*;
use serde::Deserialize;
use service::links::{self, Change, Link};

use super::address_fields::destination_field;
use crate::paths;
use crate::ui::{Form, Panel, can_change};
use crate::web::{Member, Reply};

pub fn panel(link: &Link) -> Option<AnyView> {
    let can_mend = can_change(link);
    let action = paths::LINK_MEND.of(link.id);
    let is_lost = link.has_lost_destination();
    let text = format!(
        "What the database holds for its {} can’t be read, so visitors get an error. Mending keeps all that \
         can be read, and clears the rest. Its history shows how it was.",
        link.damaged.join(" and ")
    );
    let panel = move || {
        view! {
            <Panel title="This link is damaged">
                <p>{text}</p>
                {can_mend.then(|| view! {
                    <Form action>
                        {is_lost.then(|| destination_field("", false))}
                        <div class="buttons"><button class="button primary">"Mend"</button></div>
                    </Form>
                })}
            </Panel>
        }
        .into_any()
    };
    (link.is_damaged() && link.deleted_at.is_none()).then(panel)
}

#[derive(Deserialize)]
struct Mend {
    url: Option<String>,
}

pub async fn mend(member: Member, Path(id): Path<String>) -> Reply {
    let form: Mend = member.form.read();
    let schemes = &member.pith.store.link_settings().schemes;
    let destination = form.url.as_deref().map(|text| Destination::parse(text, schemes)).transpose()?;
    links::change(&member.pith.link_store, &member.actor, id.parse()?, Change::Mend(destination)).await?;
    member.done("Mended. Look over its settings.").await
}
