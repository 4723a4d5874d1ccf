//! The statistics of a workspace, a tag or a link, and the public page that shows a tag's or a link's.

mod address;
mod cards;
mod chart;
mod figures;
mod manage;
mod map;
mod names;
mod picker;
mod section;
mod tables;
mod trend;

use axum::extract::Path;
use leptos::prelude::*;
use service::stats::{Statistics, Subject, share};

pub use manage::{erase_panel, share_panel};
pub use names::{code_of, label};
pub use section::Section;
pub use trend::trend;

use super::links::{ShortLink, heading_of};
use super::options;
use crate::ui::Menu;
use crate::web::{Guest, Member, Reply, Routes, download};

pub fn routes(routes: Routes) -> Routes {
    routes
        .page("/app/stats", page)
        .page("/app/stats/csv", csv)
        .form("/app/stats/share", manage::share)
        .form("/app/stats/unshare", manage::unshare)
        .form("/app/stats/resume-share", manage::resume)
        .page("/app/links/{id}/csv", link_csv)
        .form("/app/links/{id}/share", manage::share)
        .form("/app/links/{id}/unshare", manage::unshare)
        .form("/app/links/{id}/resume-share", manage::resume)
        .form("/app/links/{id}/erase", manage::erase)
        .page("/app/shared", shared)
        .page("/app/shared/csv", shared_csv)
}

async fn open(member: &Member) -> service::Result<Statistics> {
    let subject = member.query.filled("tag").map_or(Subject::Workspace, |tag| Subject::Tag(tag.into()));
    Statistics::open(&member.pith, &member.actor, subject).await
}

async fn page(member: Member) -> Reply {
    let pith = &member.pith;
    let actor = &member.actor;
    let statistics = open(&member).await?;
    let subject = statistics.subject.clone();
    let (section, stamp) = Section::load(&member, statistics).await?;
    let Some(section) = section else { return stamp.unchanged() };

    let mut tags = service::links::tags(pith, actor).await?;
    let (title, sharing): (_, Box<dyn FnOnce() -> AnyView + Send>) = match &subject {
        Subject::Tag(tag) => {
            tags.extend((!tags.contains(tag)).then(|| tag.clone()));
            let shared = share::get(pith, actor, &subject).await?;
            let subject = subject.clone();
            (format!("Statistics of “{tag}”"), Box::new(move || share_panel(&subject, shared)))
        }
        _ => {
            let shares = share::list(pith, actor).await?;
            ("Statistics".to_owned(), Box::new(move || manage::shares_panel(shares)))
        }
    };
    let heading = title.clone();
    let content = move || {
        view! {
            <header class="head"><h1>{heading}</h1> {tag_menu(tags, &section)}</header>
            {section.render()} {sharing()}
        }
    };
    stamp.put_on(member.render(title, content).await)
}

fn tag_menu(tags: Vec<String>, section: &Section) -> Option<AnyView> {
    let has_tags = !tags.is_empty();
    let options =
        options([("", "All links")]).into_iter().chain(tags.into_iter().map(|tag| (tag.clone(), tag)));
    let menu = view! {
        <form class="filters instant" action="/app/stats">
            {section.address.hidden_fields(&["tag", "link"])}
            <Menu name="tag" label="Tag" options=options.collect() label_unseen=true />
            <button class="button unscripted">"Show"</button>
        </form>
    };
    has_tags.then(|| menu.into_any())
}

async fn shared(guest: Guest) -> Reply {
    let statistics = share::open(&guest.pith, guest.query.text("token")).await?;
    let link = statistics.link.clone();
    let title = match (&statistics.subject, &link) {
        (Subject::Tag(tag), _) => format!("Links tagged “{tag}”"),
        (_, link) => link.as_ref().map(heading_of).unwrap_or_default(),
    };
    let (section, stamp) = Section::load(&guest, statistics).await?;
    let Some(section) = section else { return stamp.unchanged() };
    let heading = title.clone();
    let content = move || {
        view! {
            <header class="head">
                <div class="about">
                    <h1 dir="auto">{heading}</h1>
                    {link.map(|link| view! { <ShortLink on=link.domain address=link.address().to_owned() /> })}
                </div>
            </header>
            {section.render()}
        }
    };
    stamp.put_on(guest.render_public(title, content).await)
}

async fn csv(member: Member) -> Reply {
    table(&member, open(&member).await?).await
}

async fn link_csv(member: Member, Path(id): Path<String>) -> Reply {
    table(&member, Statistics::open(&member.pith, &member.actor, Subject::Link(id.parse()?)).await?).await
}

async fn shared_csv(guest: Guest) -> Reply {
    table(&guest, share::open(&guest.pith, guest.query.text("token")).await?).await
}

async fn table(guest: &Guest, mut statistics: Statistics) -> Reply {
    let table = guest.query.filled("table").unwrap_or("series").parse()?;
    address::narrow(guest, &mut statistics).await?;
    Ok(download(statistics.view(&address::query(guest)).await?.csv(table).await?))
}
