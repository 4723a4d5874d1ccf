//! One link's QR code: its downloads, its colours and its logo.

use axum::extract::Path;
use axum::http::header::CONTENT_DISPOSITION;
use axum::response::IntoResponse;
use leptos::prelude::*;
use service::links::Link;
use service::qr::{self, Options, Style, StyleEdit};

use crate::islands::{Icon, Shape};
use crate::paths;
use crate::ui::{Check, Field, Fold, Form, Menu, Panel, can_edit, loopback_warning, options};
use crate::web::{Fields, Member, Reply, qr_image};

pub fn panel(link: &Link, style: Style) -> AnyView {
    let path = paths::LINK_QR.of(link.id);
    let warning = loopback_warning(link.domain);
    let can_edit = link.require_editable().is_ok() && can_edit();
    let looks = can_edit.then(|| looks(paths::LINK_QR_STYLE.of(link.id), style));
    view! {
        <Panel title="QR code">
            <img id="qr" class="qr" src=format!("{path}?format=svg") width="256" height="256" alt="The link’s QR code" />
            {warning}
            <form action=path class="halves">
                <input type="hidden" name="download" value="1" />
                {menus()} {download_button("png", "PNG")} {download_button("svg", "SVG")}
            </form>
            {looks}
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

fn looks(action: String, Style { color, background, logo }: Style) -> AnyView {
    view! {
        <Fold summary="Colours and logo" action=action.clone()>
            <Form action has_files=true edits=true>
                <div class="halves">
                    <Field name="color" label="Colour" kind="color" value=color.to_string() />
                    <Field name="background" label="Background" kind="color" value=background.to_string() />
                </div>
                <Field name="logo" label="Logo" kind="file" hint="PNG or JPEG, up to 1 MB. A code with a logo always has the highest error correction." />
                {logo.map(|_| view! { <Check name="no_logo" label="Remove the logo" /> })}
                <div class="buttons"><button class="button">"Apply"</button></div>
            </Form>
        </Fold>
    }
    .into_any()
}

pub async fn save_style(member: Member, Path(id): Path<String>) -> Reply {
    let form = &member.form;
    let now = qr::style(&member.pith, &member.actor, id.parse()?).await?;
    let colour = |name, now: String| form.edit(name, &now, || Ok(form.filled(name).map(String::from)));
    let edit = StyleEdit {
        color: colour("color", now.color.to_string())?.flatten(),
        background: colour("background", now.background.to_string())?.flatten(),
        logo: form.file("logo").map(|file| Some(file.to_vec())).or(form.filled("no_logo").map(|_| None)),
    };
    qr::set_style(&member.pith, &member.actor, id.parse()?, edit).await?;
    member.done("Saved the QR code’s look. Try it with a phone before you print it.").await
}

pub fn asked_for(query: &Fields) -> Options {
    let text = |name| query.filled(name).map(String::from);
    // A size that isn't a number is refused as one that is out of range.
    let size = text("size").map(|size| size.parse().unwrap_or(0));
    Options {
        format: text("format"),
        size,
        ecc: text("ecc"),
        color: text("color"),
        background: text("background"),
    }
}

pub async fn image(member: Member, Path(id): Path<String>) -> Reply {
    let image = qr::image(&member.pith, &member.actor, id.parse()?, asked_for(&member.query)).await?;
    let way = if member.query.filled("download").is_some() { "attachment" } else { "inline" };
    Ok(([(CONTENT_DISPOSITION, format!("{way}; filename=\"{}\"", image.file_name))], qr_image(image))
        .into_response())
}
