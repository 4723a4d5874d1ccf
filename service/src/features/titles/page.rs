use std::sync::Arc;

use domain::Title;
use encoding_rs::Encoding;
use lol_html::send::{Element, HtmlRewriter, Settings};
use lol_html::{AsciiCompatibleEncoding, element, text};
use parking_lot::Mutex;
use reqwest::StatusCode;

use crate::outgoing::{FetchError, GuardedClient};

const MOST_READ: usize = 1 << 20;

/// Reads a page only as far as the end of its title.
pub(super) async fn title(client: &GuardedClient, url: &url::Url) -> Result<Option<Title>, FetchError> {
    let mut response = client.get(url)?.header("accept", "text/html,application/xhtml+xml").send().await?;
    if response.status().is_server_error() || response.status() == StatusCode::TOO_MANY_REQUESTS {
        return Err(FetchError::Failed(response.status().to_string()));
    }
    let kind = response
        .headers()
        .get("content-type")
        .and_then(|kind| kind.to_str().ok()?.parse::<mime::Mime>().ok());
    let is_page =
        kind.as_ref().is_none_or(|kind| matches!(kind.essence_str(), "text/html" | "application/xhtml+xml"));
    if !response.status().is_success() || !is_page {
        return Ok(None);
    }
    let charset =
        kind.and_then(|kind| Encoding::for_label(kind.get_param(mime::CHARSET)?.as_str().as_bytes()));

    let found = Arc::new(Mutex::new(Found::default()));
    let mut parser = parser(charset.and_then(AsciiCompatibleEncoding::new), found.clone());
    let mut room = MOST_READ;
    while room > 0
        && let Some(chunk) = response.chunk().await?
    {
        let chunk = &chunk[..chunk.len().min(room)];
        room -= chunk.len();
        if parser.write(chunk).is_err() || found.lock().is_complete {
            break;
        }
    }
    let found = found.lock();
    Ok(found.is_complete.then(|| Title::fitted(&html_escape::decode_html_entities(&found.text))).flatten())
}

#[derive(Default)]
struct Found {
    /// The `<title>` being read is that of an SVG image.
    is_in_image: bool,
    text: String,
    is_complete: bool,
}

/// The header's charset wins over a `<meta>`, as it does in a browser.
fn parser(
    charset: Option<AsciiCompatibleEncoding>,
    found: Arc<Mutex<Found>>,
) -> HtmlRewriter<'static, fn(&[u8])> {
    let note_place = |is_in_image| {
        let found = found.clone();
        move |_: &mut Element| {
            found.lock().is_in_image = is_in_image;
            Ok(())
        }
    };
    let settings = Settings::new_send()
        .with_encoding(charset.unwrap_or(AsciiCompatibleEncoding::utf_8()))
        .with_adjust_charset_on_meta_tag(charset.is_none())
        .with_strict(false)
        // Handlers run in this order, so the narrower selector has the last word.
        .append_element_content_handler(element!("title", note_place(false)))
        .append_element_content_handler(element!("svg title", note_place(true)))
        .append_element_content_handler(text!("title", move |chunk| {
            let mut found = found.lock();
            if !found.is_in_image && !found.is_complete {
                found.text += chunk.as_str();
                found.is_complete = chunk.last_in_text_node();
            }
            Ok(())
        }));
    HtmlRewriter::new(settings, |_| {})
}
