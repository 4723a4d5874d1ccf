//! The QR codes of the ticked links, or of every match of a filter.

use axum::http::StatusCode;
use axum::response::IntoResponse;
use leptos::prelude::*;
use serde::Deserialize;
use service::Result;
use service::features::qr::Set;
use service::features::qr::sheet::{STOCKS, Sheet, SheetOptions};
use service::links::qr_style;

use super::qr::{DrawCode, download_button, menus};
use super::selection::{SELECTION, SelectLinks, back_to_list};
use crate::pages::sheet::sheet;
use crate::paths;
use crate::ui::{
    Check, Field, Icon, Menu, Panel, Shape, alert_banner, count, loopback_warning, options, query_fields,
};
use crate::web::{Member, Reply, download, status_of};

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

/// `pdf` is the button that was pressed, if any.
#[derive(Deserialize)]
struct PrintLabels {
    pdf: Option<String>,
    options: SheetOptions,
}

/// It is the PDF itself, once that is asked for and there is nothing to say first.
pub async fn page(member: Member) -> Reply {
    let set = open(&member).await?;
    let heading = format!("QR codes of {}", count(set.count(), "link"));
    let PrintLabels { pdf, options } = member.query.read();
    let objection = match pdf {
        None => None,
        Some(pressed) => match Sheet::lay_out(set, &options, member.pith.font_dir.as_deref()).await {
            Err(failure) if failure.is_failure() => return Err(failure.into()),
            Err(refusal) => Some(Err(refusal)),
            Ok(sheet) => match sheet.warning().filter(|_| pressed != "anyway") {
                Some(warning) => Some(Ok(warning)),
                None => return Ok(download(sheet.pdf().await?)),
            },
        },
    };
    let status =
        objection.as_ref().and_then(|it| it.as_ref().err()).map_or(StatusCode::OK, |it| status_of(it.code()));
    let styled = qr_style::styled_links(&member.pith.store, &member.actor).await?;
    let styles: Vec<_> =
        styled.iter().map(|link| (link.id.to_string(), format!("All like /{}", link.address()))).collect();
    let title = heading.clone();
    let content = move || {
        let for_pdf = look_menu(&styles, "Look of the labels");
        let for_zip = look_menu(&styles, "Look in the archive");
        let for_page = look_menu(&styles, "Look on the page");
        view! {
            {back_to_list()}
            <h1>{heading}</h1>
            {loopback_warning(Default::default())}
            <div class="columns">
                {labels(options, objection, for_pdf)}
                <div class="stack">
                    <Panel
                        title="A ZIP archive"
                        about="A file for each link, named by its address, and a CSV that lists them."
                    >
                        <form action=paths::QR_SET_ZIP class="stack">
                            {query_fields(&SELECTION)}
                            {for_zip}
                            <div class="halves">
                                {menus()}
                                {download_button("png", "PNG files")}
                                {download_button("svg", "SVG files")}
                            </div>
                        </form>
                    </Panel>
                    <Panel title="A web page" about="Twelve codes to a sheet, in your browser’s own fonts.">
                        <form action=paths::QR_SET_SHEET class="stack">
                            {query_fields(&SELECTION)}
                            {for_page}
                            <div class="buttons"><button class="button">"Open the sheet"</button></div>
                        </form>
                    </Panel>
                </div>
            </div>
        }
    };
    Ok((status, member.render(title, content).await?).into_response())
}

/// An objection is a warning, or a refusal.
fn labels(typed: SheetOptions, objection: Option<Result<String>>, look: Option<AnyView>) -> AnyView {
    let SheetOptions { width, height, crop_marks, start, text, .. } = typed;
    let [width, height, start, text] = [width, height, start, text].map(Option::unwrap_or_default);
    let stocks = STOCKS.map(|stock| (stock.name.to_owned(), stock.about.to_owned())).into();
    let captions = options([
        ("both", "Title and short link"),
        ("title", "Title"),
        ("link", "Short link"),
        ("none", "Neither"),
    ]);
    let is_warned = matches!(objection, Some(Ok(_)));
    let objection = objection.map(|it| match it {
        Ok(warning) => view! { <p class="banner warn" role="alert">{warning}</p> }.into_any(),
        Err(refusal) => alert_banner(refusal.to_string()),
    });
    view! {
        <Panel title="Labels and posters" about="A PDF that stays sharp at any size. Print it at 100%.">
            {objection}
            <form action=paths::QR_SET class="stack">
                {query_fields(&SELECTION)}
                <Menu name="stock" label="Paper or label stock" options=stocks />
                <div class="halves">
                    <Field name="width" label="Label width, mm" value=width placeholder="Automatic" />
                    <Field name="height" label="Label height, mm" value=height placeholder="Automatic" />
                </div>
                <div class="pairs">
                    <Menu name="caption" label="Caption" options=captions />
                    <Field
                        name="text"
                        label="Your own words"
                        value=text
                        placeholder="Scan for the audio guide"
                    />
                    <Field
                        name="start"
                        label="Start at label"
                        value=start
                        placeholder="1"
                        hint="For a part-used sheet. Count along the rows."
                    />
                    {look}
                </div>
                <Check name="crop_marks" label="Crop marks" checked=crop_marks />
                <div class="buttons">
                    <button class="button primary" name="pdf" value="checked">
                        <Icon shape=Shape::Download /> "Download the PDF"
                    </button>
                    {is_warned.then(|| view! {
                        <button class="button" name="pdf" value="anyway">"Download it anyway"</button>
                    })}
                </div>
            </form>
        </Panel>
    }
    .into_any()
}

/// If any link has a look to lend.
fn look_menu(styles: &[(String, String)], label: &'static str) -> Option<AnyView> {
    let options = options([("", "Each link’s own")]).into_iter().chain(styles.iter().cloned()).collect();
    (!styles.is_empty()).then(|| view! { <Menu name="style_of" label options /> }.into_any())
}

pub async fn print(member: Member) -> Reply {
    Ok(sheet(open(&member).await?))
}

pub async fn zip(member: Member) -> Reply {
    Ok(download(open(&member).await?.zip()))
}
