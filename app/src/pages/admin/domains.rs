use axum::extract::Path;
use leptos::prelude::*;
use service::moderation::domains::{self, BlockedDomain};

use super::try_it;
use crate::pages::number;
use crate::ui::{Action, Age, Field, Form, Pager, Panel, SearchBox, Table};
use crate::web::{Member, Reply};

pub async fn page(member: Member) -> Reply {
    let page = domains::list(&member.pith, &member.actor, &member.query.table_query()).await?;
    let verdict = try_it::verdict(&member)?;
    let content = move || {
        view! {
            {super::tabs()}
            {try_it::panel(verdict)}
            <Panel title="Block domains" about="A block covers subdomains, and stops existing links at once. Unblocking brings them back.">
                <Form action="/app/admin/domains">
                    <Field name="domains" label="Domains to block" kind="lines" hint="One a line, or with commas between." required=true />
                    <div class="buttons">
                        <button class="button">"Block"</button>
                        <a href="/app/admin/links?status=blocked">"See the links that are stopped"</a>
                    </div>
                </Form>
            </Panel>
            <SearchBox label="Search blocked domains" />
            <Table headings=&["Domain", "Blocked"] rows=page.items.into_iter().map(row).collect() empty="No blocked domains here." />
            <Pager next_cursor=page.next_cursor />
        }
    };
    member.render("Blocked domains", content).await
}

fn row(BlockedDomain { id, domain, created_at }: BlockedDomain) -> AnyView {
    view! {
        <tr>
            <th scope="row">{domain.clone()}</th>
            <td><Age at=created_at /></td>
            <td class="actions">
                <Action to=format!("/app/admin/domains/{id}/remove") label=format!("Unblock {domain}") class="quiet">"Unblock"</Action>
            </td>
        </tr>
    }
    .into_any()
}

pub async fn block(member: Member) -> Reply {
    let added = domains::block_pasted(&member.pith, &member.actor, member.form.text("domains")).await?;
    member.done(super::summary(added, "domain")).await
}

pub async fn unblock(member: Member, Path(id): Path<String>) -> Reply {
    domains::unblock(&member.pith, &member.actor, number(&id)?).await?;
    member.done("The domain is unblocked, and its links work again.").await
}
