use axum::extract::Path;
use domain::Alias;
use leptos::prelude::*;
use serde::Deserialize;
use service::Role;
use service::links::{self, Change, Edit, Link};

use super::address_fields::alias_field;
use crate::paths::{self, Pattern};
use crate::ui::{Action, Form, Panel, Pressed, Rendering, ShortLink};
use crate::web::{Member, Reply};

pub fn panel(link: &Link, can_edit: bool) -> AnyView {
    let action = paths::LINK_ALIASES.of(link.id);
    let link = link.clone();
    let host = Rendering::read(|page| link.domain.base_url(&page.pith.domains).host().to_owned());
    view! {
        <Panel
            title="Addresses"
            about="All of these lead to the destination. The main one is what you copy and print."
        >
            <ul class="addresses">{rows(&link, can_edit)}</ul>
            {can_edit.then(|| view! {
                <Form action class="beside">
                    <input type="hidden" name="domain" value=host />
                    {alias_field("New alias", "spring-sale", String::new())}
                    <button class="button">"Add"</button>
                </Form>
            })}
        </Panel>
    }
    .into_any()
}

fn rows(link: &Link, can_edit: bool) -> Vec<AnyView> {
    link.aliases.iter().chain([&link.code]).map(|address| row(link, address, can_edit)).collect()
}

fn row(link: &Link, address: &str, can_edit: bool) -> AnyView {
    let is_main = address == link.address();
    let action = |path: Pattern, text: &'static str| {
        let to = path.of(link.id);
        let label = format!("{text}: {address}");
        view! { <Action to value=address.to_owned() label class="quiet">{text}</Action> }
    };
    let is_editable = can_edit && address != link.code;
    view! {
        <li>
            <ShortLink on=link.domain address=address.to_owned() />
            {is_main.then(|| view! { <span class="badge good">"Main"</span> })}
            <span class="actions">
                {(is_editable && !is_main).then(|| action(paths::LINK_ALIASES_MAIN, "Make main"))}
                {is_editable.then(|| action(paths::LINK_ALIASES_REMOVE, "Remove"))}
            </span>
        </li>
    }
    .into_any()
}

#[derive(Deserialize)]
struct AddAlias {
    alias: String,
}

pub async fn add(member: Member, Path(id): Path<String>) -> Reply {
    let form: AddAlias = member.form.read();
    let alias = Alias::parse(&form.alias)?;
    let link = links::get(&member.pith.store, &member.actor, id.parse()?).await?;
    let past = links::past_of(&member.pith.store, &member.actor, link.domain, &alias).await?;
    if let Some(question) = past.warning(&alias).and_then(|text| member.ask_first(text, "Add it anyway")) {
        return Ok(question);
    }
    links::change(&member.pith.link_store, &member.actor, link.id, Change::AddAlias(alias.clone())).await?;
    member.done(format!("Added /{alias}.")).await
}

pub async fn make_main(member: Member, Path(id): Path<String>) -> Reply {
    let Pressed { value: alias } = member.form.read();
    let alias = Alias::imported(&alias)?;
    let link = links::get(&member.pith.store, &member.actor, id.parse()?).await?;
    if !link.aliases.iter().any(|it| it == alias.as_str()) {
        return Err(
            service::Error::Refused(format!("/{alias} has been removed since you opened the page.")).into()
        );
    }
    let edit = Edit { alias: Some(Some(alias.clone())), ..Edit::default() };
    links::change(&member.pith.link_store, &member.actor, link.id, edit.into()).await?;
    member.done(format!("/{alias} is now the main address.")).await
}

pub async fn remove(member: Member, Path(id): Path<String>) -> Reply {
    let Pressed { value: alias } = member.form.read();
    let link = links::get(&member.pith.store, &member.actor, id.parse()?).await?;
    let warning = format!("Anything printed with /{alias} will stop working.");
    if member.actor.role() > Role::Viewer
        && let Some(question) = member.ask_first(warning, "Remove it")
    {
        return Ok(question);
    }
    links::change(&member.pith.link_store, &member.actor, link.id, Change::RemoveAlias(alias.clone()))
        .await?;
    member.done(format!("Removed /{alias}. Nobody else can take it, and you can add it again.")).await
}
