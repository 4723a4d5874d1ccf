use axum::extract::Path;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use leptos::prelude::*;
use service::links::Link;
use service::qr::{self, Options};

use super::parts::loopback_warning;
use crate::islands::{Icon, Shape};
use crate::pages::options;
use crate::ui::{Menu, Panel};
use crate::web::{Member, Reply};

pub fn panel(link: &Link) -> AnyView {
    let path = format!("/app/links/{}/qr", link.id);
    let sizes = options([
        ("256", "256 px"),
        ("512", "512 px"),
        ("1024", "1024 px"),
        ("2048", "2048 px"),
        ("4096", "4096 px"),
    ]);
    let levels = options([("L", "Low, 7%"), ("M", "Medium, 15%"), ("Q", "High, 25%"), ("H", "Highest, 30%")]);
    let download = |format: &'static str| {
        view! { <button class="button" name="format" value=format><Icon shape=Shape::Download />{format.to_uppercase()}</button> }
    };
    view! {
        <Panel title="QR code">
            <img id="qr" class="qr" src=format!("{path}?format=svg") width="256" height="256" alt="The link’s QR code" />
            {loopback_warning()}
            <form action=path class="halves">
                <input type="hidden" name="download" value="1" />
                <Menu name="size" label="Size" options=sizes value="1024" />
                <Menu name="ecc" label="Error correction" options=levels value="M" />
                {download("png")} {download("svg")}
            </form>
        </Panel>
    }
    .into_any()
}

pub async fn image(member: Member, Path(id): Path<String>) -> Reply {
    let text = |name| member.query.filled(name).map(String::from);
    // A size that isn't a number is refused as one that is out of range.
    let options = Options {
        format: text("format"),
        size: text("size").map(|size| size.parse().unwrap_or(0)),
        ecc: text("ecc"),
    };
    let image = qr::image(&member.pith, &member.actor, id.parse()?, options).await?;
    let disposition = format!(
        "{}; filename=\"{}\"",
        if text("download").is_some() { "attachment" } else { "inline" },
        image.file_name
    );
    Ok(([(CONTENT_TYPE, image.media_type), (CONTENT_DISPOSITION, &disposition)], image.bytes).into_response())
}
