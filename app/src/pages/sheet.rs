//! A sheet of QR codes to print. It needs no other file, and is sent as its codes are drawn.

use axum::body::Body;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, TryStreamExt, stream};
use leptos::prelude::*;
use service::features::qr::{Label, Set};

use crate::ui::{count, policy_for_style};

const STYLE: &str = include_str!("../../../style/sheet.css");

pub fn sheet(set: Set) -> Response {
    let title = count(set.count(), "QR code");
    let start = format!(
        "<!DOCTYPE html><html lang=\"en\"><meta charset=\"utf-8\">\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\
         <title>{title} · Pith</title><style>{STYLE}</style><header><h1>{title}</h1>\
         <p>Print this page, or save it as a PDF, from your browser’s menu.</p></header><main>"
    );
    let figure = move |Label { site, address, title, svg }| {
        let title = title.map(|title| view! { <p dir="auto">{title}</p> });
        view! {
            <figure>
                <div aria-hidden="true" inner_html=svg></div>
                <figcaption><strong>{format!("{site}/")} <bdi>{address}</bdi></strong> {title}</figcaption>
            </figure>
        }
        .to_html()
    };
    let figures = set.labels().map_ok(move |labels| labels.into_iter().map(&figure).collect::<String>());
    let body = stream::iter([Ok(start)]).chain(figures).chain(stream::iter([Ok("</main>".into())]));
    let headers = [
        (CONTENT_TYPE, "text/html; charset=utf-8".into()),
        (CONTENT_SECURITY_POLICY, policy_for_style(STYLE, "data:")),
    ];
    (headers, Body::from_stream(body)).into_response()
}
