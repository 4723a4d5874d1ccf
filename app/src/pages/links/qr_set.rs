//! The QR codes of the ticked links, or of every match of a filter.

use leptos::prelude::*;
use serde::Deserialize;
use service::Result;
use service::features::qr::Set;
use service::links::qr_style;

use super::qr::{DrawCode, download_button, menus};
use super::selection::{SELECTION, SelectLinks};
use crate::pages::sheet::sheet;
use crate::paths;
use crate::ui::{Back, Menu, Panel, count, loopback_warning, options};
use crate::web::{Fields, Member, Reply, download};

#[derive(Deserialize)]
struct DrawCodes {
    links: SelectLinks,
    code: DrawCode,
    style_of: Option<String>,
}

async fn open(member: &Member) -> Result<Set> {
    let query: DrawCodes = member.query.read();
    let style_of = query.style_of.as_deref().map(str::parse).transpose()?;
    let selection = query.links.selection()?;
    Set::open(&member.pith.link_store, &member.actor, &selection, &query.code.options(), style_of).await
}

pub async fn page(member: Member) -> Reply {
    let heading = format!("QR codes of {}", count(open(&member).await?.count(), "link"));
    let styled = qr_style::styled_links(&member.pith.store, &member.actor).await?;
    let styles: Vec<_> =
        styled.iter().map(|link| (link.id.to_string(), format!("All like /{}", link.address()))).collect();
    let title = heading.clone();
    let query = member.query.clone();
    let content = move || {
        let for_sheet = selection_fields(&query, &styles, "Look on the sheet");
        let for_zip = selection_fields(&query, &styles, "Look in the archive");
        view! {
            <Back
                to=format!("{}?{}", paths::HOME, query.encode(&SELECTION[3..], &[]))
                text="Back to the links"
            />
            <h1>{heading}</h1>
            {loopback_warning(Default::default())}
            <div class="pairs">
                <Panel title="A sheet to print" about="Twelve to a page, each with its short link and title.">
                    <form action=paths::QR_SET_SHEET class="stack">
                        {for_sheet}
                        <div class="buttons"><button class="button primary">"Open the sheet"</button></div>
                    </form>
                </Panel>
                <Panel
                    title="A ZIP archive"
                    about="A file for each link, named by its address, and a CSV that lists them."
                >
                    <form action=paths::QR_SET_ZIP class="stack">
                        {for_zip}
                        <div class="halves">
                            {menus()}
                            {download_button("png", "PNG files")}
                            {download_button("svg", "SVG files")}
                        </div>
                    </form>
                </Panel>
            </div>
        }
    };
    member.render(title, content).await
}

/// The selection, and a choice of look if any link has one to lend.
fn selection_fields(query: &Fields, styles: &[(String, String)], label: &'static str) -> AnyView {
    let hidden =
        SELECTION.into_iter().flat_map(|name| query.all(name).map(move |value| (name, value.to_owned())));
    let options = options([("", "Each link’s own")]).into_iter().chain(styles.iter().cloned()).collect();
    view! {
        {hidden.map(|(name, value)| view! { <input type="hidden" name=name value=value /> }).collect_view()}
        {(!styles.is_empty()).then(|| view! { <Menu name="style_of" label options /> })}
    }
    .into_any()
}

pub async fn print(member: Member) -> Reply {
    Ok(sheet(open(&member).await?))
}

pub async fn zip(member: Member) -> Reply {
    Ok(download(open(&member).await?.zip()))
}
