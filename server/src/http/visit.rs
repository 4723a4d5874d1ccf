//! What a request tells of its visit.

use axum::http::Method;
use axum::http::request::Parts;
use service::redirect::journal::Visit;

use super::client_ip::Client;
use super::proxies;
use super::state::{Options, ServerState};

/// One pass over the headers costs less than looking up each that matters.
pub(super) fn read<'a>(state: &ServerState, head: &'a Parts, client: Client) -> Visit<'a> {
    let mut visit = Visit::from(client.ip);
    visit.is_automatic = matches!(head.method, Method::HEAD | Method::OPTIONS);
    visit.query = head.uri.query().unwrap_or_default().as_bytes();
    visit.gets_no_page = client.needs_https;
    let mut told_ip = None;
    let Options { location_header, city_header, .. } = &state.options;
    for (name, value) in &head.headers {
        let value = value.as_bytes();
        match name.as_str() {
            "user-agent" => visit.user_agent = value,
            "referer" => visit.referrer = value,
            "accept-language" => visit.language = value,
            // Browsers send one of these when they load a link that nobody has clicked.
            "sec-purpose" | "purpose" | "x-purpose" | "x-moz" => {
                visit.is_automatic |= value.starts_with(b"pre");
                visit.is_prefetch |= value.starts_with(b"prefetch");
            }
            "cf-connecting-ip" | "true-client-ip" | "fastly-client-ip" => told_ip = Some(value),
            _ if !client.via_trusted_proxy => {}
            _ if Some(name) == location_header.as_ref() => visit.country = value,
            _ if Some(name) == city_header.as_ref() => visit.city = value,
            _ => {}
        }
    }
    proxies::notice(state, client.ip, told_ip);
    visit
}
