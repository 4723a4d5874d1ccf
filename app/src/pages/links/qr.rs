//! One link's QR code: its downloads, its colours and its logo.

use axum::extract::Path;
use axum::http::header::CONTENT_DISPOSITION;
use axum::response::IntoResponse;
use leptos::prelude::*;
use serde::Deserialize;
use service::features::qr::{self, Options};
use service::links::Link;
use service::links::qr_style::{self, Style, StyleEdit};

use crate::islands::{Icon, Shape};
use crate::paths;
use crate::ui::{Check, Field, Fold, Form, Menu, Panel, can_change, loopback_warning, options};
use crate::web::{Edited, Member, Reply, qr_image};

pub fn panel(link: &Link, style: Style) -> AnyView {
    let path = paths::LINK_QR.of(link.id);
    let warning = loopback_warning(link.domain);
    let can_edit = link.require_editable().is_ok() && can_change(link);
    let style_form = can_edit.then(|| style_form(paths::LINK_QR_STYLE.of(link.id), style));
    view! {
        <Panel title="QR code">
            <img
                id="qr"
                class="qr"
                src=format!("{path}?format=svg")
                width="256"
                height="256"
                alt="The link’s QR code"
            />
            {warning}
            <form action=path class="halves">
                <input type="hidden" name="download" value="1" />
                {menus()}
                {download_button("png", "PNG")}
                {download_button("svg", "SVG")}
            </form>
            {style_form}
        </Panel>
    }
    .into_any()
}

pub fn menus() -> AnyView {
    let sizes = ["256", "512", "1024", "2048", "4096"].map(|size| (size.to_owned(), format!("{size} px")));
    let levels = options([("L", "Low, 7%"), ("M", "Medium, 15%"), ("Q", "High, 25%"), ("H", "Highest, 30%")]);
    view! {
        <Menu name="size" label="Size" options=sizes.into() value="1024" />
        <Menu name="ecc" label="Error correction" options=levels value="M" />
    }
    .into_any()
}

pub fn download_button(format: &'static str, text: &'static str) -> impl IntoView {
    view! { <button class="button" name="format" value=format><Icon shape=Shape::Download />{text}</button> }
}

fn style_form(action: String, Style { color, background, logo }: Style) -> AnyView {
    view! {
        <Fold summary="Colours and logo" action=action.clone()>
            <Form action has_files=true edits=true>
                <div class="halves">
                    <Field name="color" label="Colour" kind="color" value=color.to_string() />
                    <Field name="background" label="Background" kind="color" value=background.to_string() />
                </div>
                <Field
                    name="logo"
                    label="Logo"
                    kind="file"
                    hint="PNG or JPEG, up to 1 MB. A code with a logo always has the highest error \
                          correction."
                />
                {logo.map(|_| view! { <Check name="no_logo" label="Remove the logo" /> })}
                <div class="buttons"><button class="button">"Apply"</button></div>
            </Form>
        </Fold>
    }
    .into_any()
}

#[derive(Deserialize)]
struct ChangeStyle {
    color: Edited<Option<String>>,
    background: Edited<Option<String>>,
    no_logo: bool,
}

pub async fn save_style(member: Member, Path(id): Path<String>) -> Reply {
    let form: ChangeStyle = member.form.read();
    let now = qr_style::style(&member.pith.store, &member.actor, id.parse()?).await?;
    let new_logo = member.form.file("logo").map(|file| Some(file.to_vec()));
    let edit = StyleEdit {
        color: form.color.change(&now.color.to_string())?.flatten(),
        background: form.background.change(&now.background.to_string())?.flatten(),
        logo: new_logo.or(form.no_logo.then_some(None)),
    };
    qr_style::set_style(&member.pith.store, &member.actor, id.parse()?, edit).await?;
    member.done("Saved the QR code’s look. Try it with a phone before you print it.").await
}

#[derive(Deserialize)]
pub struct DrawCode {
    format: Option<String>,
    size: Option<String>,
    ecc: Option<String>,
    color: Option<String>,
    background: Option<String>,
}

impl DrawCode {
    pub fn options(self) -> Options {
        let Self { format, size, ecc, color, background } = self;
        // A size that isn't a number is refused as one that is out of range.
        let size = size.map(|size| size.parse().unwrap_or(0));
        Options { format, size, ecc, color, background }
    }
}

#[derive(Deserialize)]
struct ImageQuery {
    code: DrawCode,
    download: bool,
}

pub async fn image(member: Member, Path(id): Path<String>) -> Reply {
    let query: ImageQuery = member.query.read();
    let purpose = if query.download { qr::Purpose::Download } else { qr::Purpose::Show };
    let image =
        qr::image(&member.pith.domains, &member.actor, id.parse()?, query.code.options(), purpose).await?;
    let way = if query.download { "attachment" } else { "inline" };
    Ok(([(CONTENT_DISPOSITION, format!("{way}; filename=\"{}\"", image.file_name))], qr_image(image))
        .into_response())
}
