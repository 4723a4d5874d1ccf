//! A link's way into the trash, and out.

use axum::extract::Path;
use leptos::prelude::*;
use service::links::{self, Change, Link};

use crate::paths;
use crate::ui::{Action, Panel, can_change};
use crate::web::{Member, Notice, Reply};

pub fn panel(link: &Link) -> Option<AnyView> {
    let to = paths::LINK_TRASH.of(link.id);
    (link.deleted_at.is_none() && can_change(link)).then(|| {
        view! {
            <Panel title="Delete the link" about="It stops working, and can be restored for 30 days.">
                <div class="buttons"><Action to class="button danger">"Delete"</Action></div>
            </Panel>
        }
        .into_any()
    })
}

pub async fn trash(member: Member, Path(id): Path<String>) -> Reply {
    let link = links::change(&member.pith.link_store, &member.actor, id.parse()?, Change::Trash).await?;
    member
        .done(Notice { undo_trash: link.deleted_at, ..format!("Deleted /{}.", link.address()).into() })
        .await
}

pub async fn restore(member: Member, Path(id): Path<String>) -> Reply {
    let link = links::change(&member.pith.link_store, &member.actor, id.parse()?, Change::Restore).await?;
    member.done(format!("Restored /{}.", link.address())).await
}
