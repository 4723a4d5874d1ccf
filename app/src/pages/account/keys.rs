use axum::extract::Path;
use axum::response::IntoResponse;
use leptos::prelude::*;
use service::accounts::keys::{self, Key};

use crate::pages::{number, options};
use crate::ui::{Action, Age, Field, Form, Menu, Panel, Table};
use crate::web::{Member, Outcome, Reply};

pub async fn page(member: Member) -> Reply {
    let keys = keys::list(&member.pith, &member.actor).await?;
    let mut scopes = options([("write", "Write: make and change links"), ("read", "Read: see links")]);
    if member.actor.is_admin() {
        scopes.extend(options([
            ("admin", "Admin: links and moderation"),
            ("metrics", "Metrics: only /api/metrics"),
        ]));
    }
    let content = move || {
        view! {
            {super::tabs()}
            <Panel title="New key" about="A key lets a program act as you, within its scope.">
                <Form action="/app/account/keys" class="pairs">
                    <Field name="name" label="Name" placeholder="What will use it" />
                    <Menu name="scope" label="Scope" options=scopes />
                    <div class="buttons">
                        <button class="button primary">"Create key"</button>
                        <a href="/api/docs">"Read the API reference"</a>
                    </div>
                </Form>
            </Panel>
            <Table headings=&["Name", "Key", "Scope", "Last used"] rows=keys.into_iter().map(row).collect() empty="You have no keys yet." />
        }
    };
    member.render("API keys", content).await
}

fn row(key: Key) -> AnyView {
    view! {
        <tr>
            <th scope="row"><bdi>{key.name.clone()}</bdi></th>
            <td><code>{key.hint} "…"</code></td>
            <td><span class="badge">{key.scope.name()}</span></td>
            <td data-label="Last used">{key.last_used_at.map_or("never".into_any(), |at| view! { <Age at /> }.into_any())}</td>
            <td class="actions">
                <Action to=format!("/app/account/keys/{}/revoke", key.id) label=format!("Revoke {}", key.name) class="quiet">"Revoke"</Action>
            </td>
        </tr>
    }
    .into_any()
}

pub async fn create(member: Member) -> Reply {
    let secret = keys::create(
        &member.pith,
        &member.actor,
        member.form.text("name"),
        member.form.text("scope").parse()?,
    )
    .await?;
    Ok(Outcome::Secret { about: "Here is your new key.".into(), secret }.into_response())
}

pub async fn revoke(member: Member, Path(id): Path<String>) -> Reply {
    keys::revoke(&member.pith, &member.actor, number(&id)?).await?;
    member.done("The key is revoked.").await
}
