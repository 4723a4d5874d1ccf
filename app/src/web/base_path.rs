//! Pith's own code knows only paths from its root. Where the base URL has a path, this puts it in front of
//! all that an answer leads to, so that no page can forget to.

use std::sync::mpsc;

use axum::body::Body;
use axum::http::header::{self, HeaderValue};
use axum::response::Response;
use futures_util::{StreamExt, stream};
use lol_html::element;
use lol_html::send::{HtmlRewriter, Settings};
use tower_sessions::cookie::Cookie;

pub fn under_base_path(response: Response, base: &str) -> Response {
    if base.is_empty() {
        return response;
    }
    let (mut head, body) = response.into_parts();
    for (name, value) in &mut head.headers {
        let moved = match *name {
            header::LOCATION => value.to_str().ok().and_then(|address| prefixed(address, base)),
            header::SET_COOKIE => value.to_str().ok().and_then(|line| scoped(line, base)),
            _ => None,
        };
        if let Some(moved) = moved.and_then(|text| HeaderValue::try_from(text).ok()) {
            *value = moved;
        }
    }
    if !head.headers.get(header::CONTENT_TYPE).is_some_and(|it| it.as_bytes().starts_with(b"text/html")) {
        return Response::from_parts(head, body);
    }
    head.headers.remove(header::CONTENT_LENGTH);
    Response::from_parts(head, rewritten(body, base))
}

fn prefixed(address: &str, base: &str) -> Option<String> {
    (address.starts_with('/') && !address.starts_with("//")).then(|| format!("{base}{address}"))
}

/// The rest of the host is another site, which has no business with our cookies.
fn scoped(line: &str, base: &str) -> Option<String> {
    let mut cookie = Cookie::parse(line).ok()?;
    cookie.set_path(format!("{base}{}", cookie.path()?.trim_end_matches('/')));
    Some(cookie.to_string())
}

/// As it is sent, since a sheet of QR codes is long.
fn rewritten(body: Body, base: &str) -> Body {
    let mut settings = Settings::new_send();
    for name in ["href", "src", "action", "formaction", "data-live-page"] {
        let base = base.to_owned();
        // Leptos names its scripts under the base path by itself.
        let selector = format!("[{name}]:not([rel$=preload])");
        settings = settings.append_element_content_handler(element!(selector, move |it| {
            let moved = it.get_attribute(name).and_then(|address| prefixed(&address, &base));
            Ok(moved.map_or(Ok(()), |moved| it.set_attribute(name, &moved))?)
        }));
    }
    let (sender, output) = mpsc::channel();
    let mut rewriter = Some(HtmlRewriter::new(settings, move |part: &[u8]| _ = sender.send(part.to_vec())));
    let chunks = body.into_data_stream().map(Some).chain(stream::iter([None]));
    Body::from_stream(chunks.map(move |chunk| {
        match chunk.transpose()? {
            Some(chunk) => rewriter.as_mut().map(|it| it.write(&chunk)),
            None => rewriter.take().map(HtmlRewriter::end),
        }
        .transpose()?;
        Ok::<_, axum::BoxError>(Vec::from_iter(output.try_iter().flatten()))
    }))
}
