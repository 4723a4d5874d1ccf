//! Why an order failed and what to do about it, in words.

use instant_acme::Problem;

use super::acme::{Acme, kind};

const WAITING: &str = "Its order waits its turn, to stay within the limits of Let’s Encrypt.";
pub(super) const WRONG_CLOCK: &str =
    "A new certificate was already due for renewal. Set the server’s clock right.";

/// `before` is what was said of the name until now.
pub(super) fn waiting(before: Option<&str>) -> String {
    match before {
        None => WAITING.into(),
        Some(before) if before.starts_with(WAITING) => before.into(),
        Some(before) => format!("{WAITING} At the last try: {before}"),
    }
}

pub(super) fn unavailable(acme: &Acme, cause: &str) -> String {
    let mend = match cause.contains("certificate") {
        true => "If it has a root of its own, set PITH_ACME_CA_FILE.",
        false => "If that goes on, see that the server may connect to it.",
    };
    format!("The certificate authority at {} isn’t answering: {cause:.300}. {mend}", acme.directory)
}

/// `addresses` is where `host` points as this node sees it, if that could be looked up.
pub(super) fn refused(acme: &Acme, host: &str, addresses: Option<&str>, problem: &Problem) -> String {
    let points = match addresses {
        Some(addresses) if !addresses.is_empty() => format!("{host} points to {addresses}, and "),
        _ => format!("At {host}, "),
    };
    let listener = acme.private_listener.as_ref().map_or(String::new(), |address| {
        format!(" Pith listens for HTTP only on {address}: take PITH_LISTEN out, or forward port 80 there.")
    });
    let advice = match kind(problem) {
        "dns" => format!("{host} has no address in the DNS. Give it an A or AAAA record that leads here."),
        "connection" if addresses == Some("") => {
            format!("{host} has no address in the DNS. Give it an A or AAAA record that leads here.")
        }
        "connection" => format!(
            "{points}nothing answers on port 80. If that is another server, correct its A and AAAA records \
             in the DNS. If it is this one, open port 80 in the firewall.{listener}"
        ),
        "unauthorized" | "incorrectResponse" | "tls" => format!(
            "{points}something other than this Pith answers on port 80. Correct its A and AAAA records in \
             the DNS, or have the proxy there pass on /.well-known/acme-challenge/.{listener}"
        ),
        "caa" => format!("A CAA record of {host} forbids this certificate authority. Allow it in the DNS."),
        "rateLimited" => "The certificate authority has asked Pith to wait.".into(),
        "rejectedIdentifier" => format!(
            "The certificate authority issues nothing for {host}. Use a public name, or a certificate of \
             your own in PITH_TLS_CERT_FILE."
        ),
        "invalidContact" | "invalidEmail" | "unsupportedContact" => "Correct PITH_ACME_EMAIL.".into(),
        _ => "The certificate authority refused the order.".into(),
    };
    let detail = problem.detail.as_deref().unwrap_or(kind(problem)).replace(char::is_control, " ");
    format!("{advice} The authority said: “{detail:.300}”")
}
