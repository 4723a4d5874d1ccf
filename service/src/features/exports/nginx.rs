//! Locations for an `include` in a `server` block.

use super::redirects::{Pattern, Redirect, literally};

/// nginx has no escape for `$`, and `map` and `geo` can't stand in a `server` block. This is the one variable
/// that such a block can give any text.
const DOLLAR: &str = r#"modern_browser unlisted; modern_browser_value "$"; "#;
/// nginx refuses a word of 4,096 bytes.
const LONGEST_WORD: usize = 4_000;
/// Even as `$`s, so many characters fit in one.
const PIECE: usize = 200;

pub(super) fn lines(redirect: &Redirect) -> String {
    let body = body(redirect);
    let exact = redirect.addresses.iter().map(|address| format!(r#"= "/{}""#, quoted(address)));
    let loose = redirect.aliases.iter().map(|alias| format!(r#"~* "^/{}/?$""#, literally(alias)));
    exact.chain(loose).map(|location| format!("location {location} {{ {body} }}\n")).collect()
}

fn body(Redirect { destination, status, .. }: &Redirect) -> String {
    let dollar = if destination.contains('$') { DOLLAR } else { "" };
    let whole = spelled(destination);
    if whole.len() <= LONGEST_WORD {
        return format!(r#"{dollar}return {status} "{whole}";"#);
    }
    let add = |piece: &[u8]| {
        format!(r#"set $pith_to "${{pith_to}}{}"; "#, spelled(&String::from_utf8_lossy(piece)))
    };
    let pieces: String = destination.as_bytes().chunks(PIECE).map(add).collect();
    format!(r#"{dollar}set $pith_to ""; {pieces}return {status} $pith_to;"#)
}

pub(super) fn forwarding_line(address: &str, is_loose: bool, pattern: &Pattern, status: u16) -> String {
    let to = pattern.destination(spelled, |number| format!("${number}"));
    let dollar = if to.contains("${") { DOLLAR } else { "" };
    let case = if is_loose { "*" } else { "" };
    format!(
        "location ~{case} \"^/{}{}\" {{ {dollar}return {status} \"{to}\"; }}\n",
        literally(address),
        pattern.regex()
    )
}

/// Whether a destination fits in one word, as one with a forwarded path must.
pub(super) fn can_forward(redirect: &Redirect) -> bool {
    redirect.patterns.iter().all(|pattern| pattern.destination(spelled, str::to_owned).len() < LONGEST_WORD)
}

fn spelled(text: &str) -> String {
    quoted(text).replace('$', "${modern_browser}")
}

fn quoted(text: &str) -> String {
    text.replace('\\', r"\\").replace('"', r#"\""#)
}
