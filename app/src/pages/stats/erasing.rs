//! Erasing a link's statistics.

use axum::extract::Path;
use leptos::prelude::*;
use serde::Deserialize;
use service::links::Link;
use service::{Error, statistics};

use crate::paths;
use crate::ui::{Check, Form, Panel, can_edit};
use crate::web::{Member, Reply};

pub fn erase_panel(link: &Link) -> AnyView {
    if !can_edit() {
        return ().into_any();
    }
    let action = paths::LINK_ERASE.of(link.id);
    view! {
        <Panel
            title="Erase statistics"
            about="The link goes on working, and its counts start again from zero."
        >
            <Form action>
                <Check name="sure" label="I understand that this can’t be undone" />
                <div class="buttons"><button class="button danger">"Erase statistics"</button></div>
            </Form>
        </Panel>
    }
    .into_any()
}

#[derive(Deserialize)]
struct EraseStatistics {
    sure: bool,
}

pub async fn erase(member: Member, Path(id): Path<String>) -> Reply {
    let form: EraseStatistics = member.form.read();
    if !form.sure {
        return Err(Error::invalid("sure", "Tick the box to erase the statistics.").into());
    }
    statistics::erase(&member.pith.store, &member.actor, id.parse()?).await?;
    member.done("The statistics are erased.").await
}
