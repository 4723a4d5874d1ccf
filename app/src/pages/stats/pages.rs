//! The page of a workspace or a tag, the public page, and the downloads.

use axum::extract::Path;
use leptos::prelude::*;
use serde::Deserialize;
use service::statistics::{Statistics, Subject, share};

use super::layout::{layout, layout_with};
use super::section::Section;
use super::sharing::share_panel;
use super::tabs::tabs;
use super::view_url;
use crate::paths;
use crate::ui::{Menu, ShortLink, Token, heading_of, options};
use crate::web::{Guest, Member, Reply, download};

#[derive(Deserialize)]
struct ChooseTag {
    tag: Option<String>,
}

async fn open(member: &Member) -> service::Result<Statistics> {
    let query: ChooseTag = member.query.read();
    let subject = query.tag.map_or(Subject::Workspace, Subject::Tag);
    Statistics::open(&member.pith.link_store, &member.actor, subject).await
}

pub async fn page(member: Member) -> Reply {
    let (store, actor) = (&member.pith.store, &member.actor);
    let statistics = open(&member).await?;
    let subject = statistics.subject.clone();
    let (section, etag) = Section::load(&member, statistics).await?;
    let Some(section) = section else { return etag.unchanged() };
    let mut tags = service::links::tags(store, actor).await?;
    let (title, shared) = match &subject {
        Subject::Tag(tag) => {
            tags.extend((!tags.contains(tag)).then(|| tag.clone()));
            (format!("Statistics of “{tag}”"), Some(share::get(store, actor, &subject).await?))
        }
        _ => ("Statistics".to_owned(), None),
    };
    let content = move || {
        (
            tabs(),
            layout_with(&section, tag_menu(tags, &section)),
            shared.map(|shared| share_panel(&subject, shared)),
        )
    };
    etag.put_on(member.render(title, content).await)
}

fn tag_menu(tags: Vec<String>, section: &Section) -> Option<AnyView> {
    let has_tags = !tags.is_empty();
    let options =
        options([("", "All links")]).into_iter().chain(tags.into_iter().map(|tag| (tag.clone(), tag)));
    let menu = view! {
        <form class="filters instant" action=paths::STATS>
            {section.url.hidden_fields(&["tag", "link"])}
            <Menu name="tag" label="Tag" options=options.collect() label_unseen=true />
            <button class="button unscripted">"Show"</button>
        </form>
    };
    has_tags.then(|| menu.into_any())
}

pub async fn shared(guest: Guest) -> Reply {
    let Token { token } = guest.query.read();
    let statistics = share::open(&guest.pith.link_store, &token).await?;
    let link = statistics.link.clone();
    let title = match (&statistics.subject, &link) {
        (Subject::Tag(tag), _) => format!("Links tagged “{tag}”"),
        (Subject::Workspace, _) => "All links".into(),
        (_, link) => link.as_ref().map(heading_of).unwrap_or_default(),
    };
    let (section, etag) = Section::load(&guest, statistics).await?;
    let Some(section) = section else { return etag.unchanged() };
    let heading = title.clone();
    let content = move || {
        view! {
            <header class="head">
                <div class="about">
                    <h1 dir="auto">{heading}</h1>
                    {link.map(|link| view! {
                        <ShortLink on=link.domain address=link.address().to_owned() />
                    })}
                </div>
            </header>
            {layout(&section)}
        }
    };
    etag.put_on(guest.render_public(title, content).await)
}

pub async fn csv(member: Member) -> Reply {
    table(&member, open(&member).await?).await
}

pub async fn link_csv(member: Member, Path(id): Path<String>) -> Reply {
    table(
        &member,
        Statistics::open(&member.pith.link_store, &member.actor, Subject::Link(id.parse()?)).await?,
    )
    .await
}

pub async fn shared_csv(guest: Guest) -> Reply {
    let Token { token } = guest.query.read();
    table(&guest, share::open(&guest.pith.link_store, &token).await?).await
}

#[derive(Deserialize)]
struct DownloadTable {
    table: Option<String>,
}

async fn table(guest: &Guest, mut statistics: Statistics) -> Reply {
    let query: DownloadTable = guest.query.read();
    let table = query.table.as_deref().unwrap_or("series").parse()?;
    view_url::narrow(guest, &mut statistics).await?;
    Ok(download(statistics.view(&view_url::query(guest)?).await?.csv(table).await?))
}
