//! What each link becomes on a server that can only redirect, and the `_redirects` file, which is just that.

use domain::address::to_path;
use domain::paths::{self, AddedPath};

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
    /// For a link that forwards paths, with the most segments first.
    pub patterns: Vec<Pattern>,
}

/// Where so many segments after an address lead. With none, it is for a path of any length.
#[derive(Clone)]
pub(super) struct Pattern {
    pub segments: usize,
    /// With a [`MARK`] and a number where each captured part goes.
    destination: String,
}

/// It passes through every encoding as it is.
const MARK: &str = "pith-captured-";
/// Other characters would have to be encoded again, which these servers can't do. A first dot could climb.
const SEGMENT: &str = "[A-Za-z0-9_~-][A-Za-z0-9._~-]*";

impl Pattern {
    fn all(destination: &str) -> Vec<Self> {
        let pattern = |segments: usize| {
            let marks = Vec::from_iter((1..=segments.max(1)).map(|number| format!("{MARK}{number}")));
            let destination = AddedPath::parse(&marks.join("/")).unwrap_or_default().onto(destination).into();
            Self { segments, destination }
        };
        let most = paths::segments_wanted(destination);
        (most.min(1)..=most).rev().map(pattern).collect()
    }

    /// What matches the path after the address. Segments that no placeholder takes are ignored.
    pub fn regex(&self) -> String {
        match self.segments {
            0 => format!("/((?:{SEGMENT}/)*(?:{SEGMENT})?)$"),
            segments => format!("/({SEGMENT})").repeat(segments) + "(?:/|$)",
        }
    }

    /// `text` spells the destination's own parts for a server, and `capture` names its nth captured part.
    pub fn destination(&self, text: impl Fn(&str) -> String, capture: impl Fn(&str) -> String) -> String {
        let mut pieces = self.destination.split(MARK);
        let start = text(pieces.next().unwrap_or_default());
        let rest = pieces.filter_map(|piece| piece.split_at_checked(1));
        rest.fold(start, |all, (number, after)| all + &capture(number) + &text(after))
    }
}

/// The lines for forwarded paths, which go after all others, and those of the longest address first.
#[derive(Default)]
pub(super) struct Forwarded(Vec<(usize, String)>);

impl Forwarded {
    /// `line` is given an address, and whether any letter case of it matches.
    pub fn add(&mut self, redirect: &Redirect, line: impl Fn(&str, bool, &Pattern) -> String) {
        for address in &redirect.addresses {
            let lines =
                redirect.patterns.iter().map(|it| line(address, redirect.aliases.contains(address), it));
            self.0.extend(lines.map(|line| (address.len(), line)));
        }
    }

    pub fn take(&mut self) -> String {
        self.0.sort_by_key(|(length, _)| std::cmp::Reverse(*length));
        self.0.drain(..).map(|(_, line)| line).collect()
    }
}

/// Where a link leads, and how that falls short of the link. The error is why it must be left out.
pub(super) fn plan(rules: &Rules, link: &Link) -> Result<(Redirect, Option<&'static str>), &'static str> {
    let controls = &link.controls;
    let to = |destination: &domain::Destination, status: u16, note| {
        let patterns = match controls.forwards_path && *destination == link.destination {
            true => Pattern::all(destination.as_str()),
            false => Vec::new(),
        };
        let destination = if patterns.is_empty() { destination.clone() } else { link.bare_destination() };
        let (addresses, aliases) = Default::default();
        Ok((
            Redirect {
                link_id: link.id,
                addresses,
                aliases,
                destination: destination.as_str().into(),
                status,
                patterns,
            },
            note,
        ))
    };
    match (link.status(rules), &controls.fallback) {
        (Status::Deleted, _) => Err("it is in the trash"),
        (Status::Disabled, _) => Err("it is disabled"),
        (Status::Blocked, _) => Err("its destination is blocked"),
        (Status::Damaged, _) => Err("it is damaged"),
        _ if controls.is_for_members() => Err("it is for members only"),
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

pub(super) fn forwarding_line(address: &str, pattern: &Pattern, status: u16) -> String {
    let (path, name) = match pattern.segments {
        0 => ("/*".into(), ":splat"),
        segments => ((1..=segments).map(|number| format!("/:part{number}")).collect::<String>(), ":part"),
    };
    let capture = |number: &str| if pattern.segments == 0 { name.into() } else { format!("{name}{number}") };
    format!(
        "/{}{path} {} {status}\n",
        to_path(address),
        pattern.destination(|text| text.replace(' ', "%20"), capture)
    )
}

/// A regular expression for exactly this text, with no character that a configuration file gives a meaning.
pub(super) fn literally(text: &str) -> String {
    let spell = |letter: char| match letter.is_ascii() && !letter.is_ascii_alphanumeric() {
        true => format!("\\x{:02x}", u32::from(letter)),
        false => letter.into(),
    };
    text.chars().map(spell).collect()
}
