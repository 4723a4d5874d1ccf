//! What each link becomes on a server that can only redirect, and the `_redirects` file, which is just that.

use domain::address::to_path;

use crate::LinkId;
use crate::links::{Link, Stage, Status};
use crate::rules::Rules;

/// One link, as such a server gives it.
pub(super) struct Redirect {
    pub link_id: LinkId,
    pub addresses: Vec<String>,
    /// Those of them that also work in any letter case, and with a slash after them.
    pub aliases: Vec<String>,
    /// In printable ASCII.
    pub destination: String,
    pub status: u16,
}

/// Where a link leads, and how that falls short of the link. The error is why it must be left out.
pub(super) fn plan(rules: &Rules, link: &Link) -> Result<(Redirect, Option<&'static str>), &'static str> {
    let controls = &link.controls;
    let to = |destination: &domain::Destination, status: u16, note| {
        let destination = destination.as_str().into();
        Ok((
            Redirect { link_id: link.id, addresses: Vec::new(), aliases: Vec::new(), destination, status },
            note,
        ))
    };
    match (link.status(rules), &controls.fallback) {
        (Status::Deleted, _) => Err("it is in the trash"),
        (Status::Disabled, _) => Err("it is disabled"),
        (Status::Blocked, _) => Err("its destination is blocked"),
        (Status::Damaged, _) => Err("it is damaged"),
        _ if controls.password.is_some() => Err("it has a password"),
        _ if controls.max_clicks.is_some() => Err("it has a click limit"),
        _ if controls.needs_press() => Err("its visitors must press a button"),
        (Status::Expired, Some(fallback)) if controls.stage(rules.store.now()) == Stage::Over => {
            to(fallback, 302, Some("it has ended, so it leads to its fallback"))
        }
        (Status::Expired, _) => Err("it has expired"),
        (Status::Scheduled, _) => Err("it hasn’t started"),
        _ if controls.expires_at.is_some() => Err("it has an end, which would never come"),
        (Status::Active, _) => match link.stand_in() {
            Some(stand_in) => to(stand_in, 302, Some("it is broken, so it leads where its visitors go now")),
            None => {
                let is_routed = !controls.rules.is_empty() || !controls.split.is_empty();
                let note =
                    is_routed.then_some("it leads to its default destination, without its rules or split");
                to(&link.destination, controls.status.code(), note)
            }
        },
    }
}

/// Netlify's format. A path is percent-encoded, so none can hold a `*` or a `:name`.
pub(super) fn lines(redirect: &Redirect) -> String {
    let destination = redirect.destination.replace(' ', "%20");
    let line = |address: &String| format!("/{} {destination} {}\n", to_path(address), redirect.status);
    redirect.addresses.iter().map(line).collect()
}

/// A regular expression for exactly this text, with no character that a configuration file gives a meaning.
pub(super) fn literally(text: &str) -> String {
    let spell = |letter: char| match letter.is_ascii() && !letter.is_ascii_alphanumeric() {
        true => format!("\\x{:02x}", u32::from(letter)),
        false => letter.into(),
    };
    text.chars().map(spell).collect()
}
