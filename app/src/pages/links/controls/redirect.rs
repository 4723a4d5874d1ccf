use axum::extract::Path;
use leptos::prelude::*;
use service::links::{Controls, ControlsEdit, Link, RedirectStatus};

use super::{list, save_button};
use crate::pages::options;
use crate::ui::{Check, Menu};
use crate::web::{Member, Reply};

const WARNING: &str = "Browsers remember a permanent redirect for up to a day. Until then they don’t see your edits, \
                       and their repeat clicks aren’t counted.";

pub(super) fn fold(link: &Link) -> AnyView {
    let Controls { status, drops_query, .. } = link.controls;
    let state = list([
        Some(format!("{} {}", status.code(), if status.is_permanent() { "permanent" } else { "temporary" })),
        drops_query.then(|| "without the visitor’s query".into()),
    ]);
    let fields = move || {
        let options = options([
            ("302", "302 Temporary"),
            ("307", "307 Temporary, keeping the method"),
            ("301", "301 Permanent"),
            ("308", "308 Permanent, keeping the method"),
        ]);
        view! {
            <Menu name="redirect_status" label="Status" options value=status.code().to_string() />
            <p class="note warn if-permanent">{WARNING}</p>
            <Check name="forward_query" label="Pass the visitor’s query on to the destination" checked=!drops_query />
            {save_button()}
        }
        .into_any()
    };
    super::fold(link, "redirect", "Redirect", state, Box::new(fields))
}

pub async fn save(member: Member, id: Path<String>) -> Reply {
    let status = RedirectStatus::new(member.form.number("redirect_status")?.unwrap_or(302))?;
    let drops_query = Some(member.form.filled("forward_query").is_none());
    let notice = if status.is_permanent() { format!("Saved. {WARNING}") } else { "Saved.".into() };
    super::save(
        &member,
        id,
        ControlsEdit { status: Some(status), drops_query, ..ControlsEdit::default() },
        &notice,
    )
    .await
}
