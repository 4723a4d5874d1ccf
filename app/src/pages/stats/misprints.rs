//! The addresses that people visit and no link has.

use leptos::prelude::*;
use service::statistics::unknown::{self, UnknownAddress};
use service::{Error, domains};

use super::tabs::tabs;
use crate::paths;
use crate::ui::{
    Action, Age, Form, Pager, Paging, Pressed, Rendering, Table, can_change, can_make_links, grouped,
    heading_of,
};
use crate::web::{Member, Reply, with_query};

pub async fn page(member: Member) -> Reply {
    let Paging { cursor } = member.query.read();
    let page = unknown::list(&member.pith.redirector, &member.actor, cursor.as_deref()).await?;
    let is_shown = !unknown::domains_shown(&member.pith.domains, &member.actor).is_empty();
    let content = move || {
        let empty = match is_shown {
            true => "Nobody has tried an address that doesn’t exist.",
            false => "These are for a domain’s owners, and for admins on the shared one.",
        };
        view! {
            {tabs()}
            <p class="muted">
                "People tried these addresses, and no link has them. If one is in print, make it an alias \
                 of the link that was meant."
            </p>
            <Table
                headings=&["Address", "Visits", "Last visit", "Nearest link"]
                rows=page.items.into_iter().map(row).collect()
                empty
            />
            <Pager next_cursor=page.next_cursor />
        }
    };
    member.render("Misprints", content).await
}

fn row(UnknownAddress { domain, address, visits, last_at, nearest }: UnknownAddress) -> AnyView {
    let base = Rendering::read(|page| domain.base_url(&page.pith.domains));
    let host = base.host().to_owned();
    let hidden =
        |name: &'static str, value: &str| view! { <input type="hidden" name=name value=value.to_owned() /> };
    let mend = nearest.as_ref().filter(|(_, link)| can_change(link)).map(|(meant, link)| {
        let label = format!("Make it an alias: /{address} for /{meant}");
        let alias = hidden("alias", &address);
        let action = paths::LINK_ALIASES.of(link.id);
        view! {
            <Form action class="inline">
                {alias} <button class="quiet" aria-label=label>"Make it an alias"</button>
            </Form>
        }
    });
    let asked = format!("{}/{}", base.authority(), domain::address::to_path(&address));
    let create = can_make_links().then(|| {
        let href = with_query(paths::MISSING, &[("link", &asked)]);
        view! { <a class="quiet" href=href aria-label=format!("New link at /{address}")>"New link"</a> }
    });
    let nearest = nearest.map(|(meant, link)| {
        view! {
            <a class="tap" href=paths::LINK.of(link.id) title=heading_of(&link)>
                <bdi dir="ltr">{format!("/{meant}")}</bdi>
            </a>
        }
    });
    let (label, value) = (format!("Dismiss /{address}"), format!("{host}/{address}"));
    view! {
        <tr>
            <th scope="row">
                <span class="muted">{format!("{}/", domain::host_as_read(&base.site()))}</span>
                <bdi>{address}</bdi>
            </th>
            <td data-label="Visits">{grouped(visits)}</td>
            <td data-label="Last"><Age at=last_at /></td>
            <td>{nearest}</td>
            <td class="actions">
                {mend}
                {create}
                <Action to=paths::MISPRINTS_DISMISS value label class="quiet">"Dismiss"</Action>
            </td>
        </tr>
    }
    .into_any()
}

pub async fn dismiss(member: Member) -> Reply {
    let Pressed { value } = member.form.read();
    let (host, address) = value.split_once('/').ok_or(Error::NotFound)?;
    let on = domains::with_host(&member.pith.domains, host).ok_or(Error::NotFound)?;
    unknown::dismiss(&member.pith.domains, &member.actor, on, address).await?;
    member.done(format!("/{address:.200} is off the list, until someone next tries it.")).await
}
