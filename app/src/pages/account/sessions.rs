use leptos::prelude::*;
use service::identity::accounts::sessions::{self, Session};

use super::tabs::tabs;
use crate::paths;
use crate::ui::{Action, Age, Moment, Pressed, Table};
use crate::web::{Member, Reply};

pub async fn page(member: Member) -> Reply {
    let sessions = sessions::list(&member.pith.store, &member.actor, &member.session_id()).await?;
    let content = move || {
        let has_others = sessions.iter().any(|session| !session.is_current);
        view! {
            {tabs()}
            <p class="muted">
                "These browsers are signed in to your account. A session ends by itself after 30 days \
                 without use."
            </p>
            <Table
                headings=&["Browser", "Signed in", "Last seen"]
                rows=sessions.into_iter().map(row).collect()
            />
            {has_others.then(|| view! {
                <Action to=paths::SESSIONS_END_OTHERS>"End all other sessions"</Action>
            })}
        }
    };
    member.render("Sessions", content).await
}

fn row(Session { handle, device, created_at, last_seen_at, is_current }: Session) -> AnyView {
    let end = (!is_current)
        .then(|| view! { <Action to=paths::SESSIONS_END value=handle class="quiet">"End"</Action> });
    view! {
        <tr>
            <th scope="row">
                {device} " "
                {is_current.then(|| view! { <span class="badge good">"This one"</span> })}
            </th>
            <td data-label="Signed in"><Moment at=created_at /></td>
            <td data-label="Last seen"><Age at=last_seen_at /></td>
            <td class="actions">{end}</td>
        </tr>
    }
    .into_any()
}

pub async fn end(member: Member) -> Reply {
    let Pressed { value: handle } = member.form.read();
    sessions::end(&member.pith.store, &member.actor, &handle).await?;
    member.done("That session has ended.").await
}

pub async fn end_others(member: Member) -> Reply {
    sessions::end_others(&member.pith.store, &member.actor, &member.session_id()).await?;
    member.done("Your other sessions have ended.").await
}
