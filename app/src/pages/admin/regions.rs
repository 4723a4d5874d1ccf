//! The regions that new links are placed in.

use leptos::prelude::*;
use serde::Deserialize;
use service::features::machines::regions;
use service::storage::shards::regions::Regions;

use crate::paths;
use crate::ui::{Action, Field, Form, Menu, Panel, Pressed, Table};
use crate::web::{Member, Reply};

pub fn panel(Regions { names, domains }: Regions) -> AnyView {
    let row = |(domain, region): (String, String)| {
        let value = domain.clone();
        let label = format!("Remove {domain}");
        view! {
            <tr>
                <th scope="row">{domain}</th>
                <td>{region}</td>
                <td class="actions">
                    <Action to=paths::ADMIN_REGIONS_REMOVE value label class="quiet">"Remove"</Action>
                </td>
            </tr>
        }
        .into_any()
    };
    let options = names.into_iter().map(|name| (name.clone(), name)).collect();
    view! {
        <Panel
            title="Regions"
            about="A new link goes to a shard in its destination’s region, or else in that of the node that \
                   makes it."
        >
            <Form action=paths::ADMIN_REGIONS class="pairs">
                <Field
                    name="domain"
                    label="Destination domain"
                    required=true
                    hint="It covers subdomains. Write a whole ending as *.de"
                />
                <Menu name="region" label="Region" options />
                <button class="button">"Add"</button>
            </Form>
        </Panel>
        <Table
            headings=&["Domain", "Region"]
            rows=domains.into_iter().map(row).collect()
            empty="No domain has a region."
        />
    }
    .into_any()
}

#[derive(Deserialize)]
struct SetRegion {
    domain: String,
    region: String,
}

pub async fn set(member: Member) -> Reply {
    let form: SetRegion = member.form.read();
    regions::set(&member.pith.store, &member.actor, &form.domain, &form.region).await?;
    member.done("New links to that domain go to that region.").await
}

pub async fn remove(member: Member) -> Reply {
    let Pressed { value: domain } = member.form.read();
    regions::remove(&member.pith.store, &member.actor, &domain).await?;
    member.done("Removed.").await
}
