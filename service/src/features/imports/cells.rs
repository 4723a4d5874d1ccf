//! Values as products and spreadsheets write them.

use domain::address;
use url::Url;

/// A spreadsheet's mark that a cell is text, before a value that can't begin with one.
pub(super) fn bare(cell: &str) -> &str {
    cell.strip_prefix('\'').unwrap_or(cell)
}

/// The host and the spelling of a short link, which may lack its scheme or be only an address.
pub(super) fn short_link(cell: &str) -> (Option<String>, String) {
    let cell = bare(cell);
    let has_host = has_host(cell) || cell.split_once('/').is_some_and(|(first, _)| first.contains(':'));
    let url = match cell.contains("://") {
        true => Url::parse(cell).ok(),
        false => has_host.then(|| Url::parse(&format!("https://{cell}")).ok()).flatten(),
    };
    let Some(url) = url else { return (None, cell.into()) };
    // A visit to `/sale/` finds `sale`, and not the other way round.
    let path = url.path().trim_end_matches('/');
    (url.host_str().map(host), address::from_path(path).unwrap_or(path.into()).into())
}

/// Whether an address is written with its host, as in `go.example/sale` and not in `v1.2/notes`.
pub(super) fn has_host(cell: &str) -> bool {
    let ending = cell.split_once('/').and_then(|(host, _)| host.rsplit_once('.')).map(|(_, ending)| ending);
    cell.contains("://") || ending.is_some_and(|it| it.len() >= 2 && it.chars().all(char::is_alphabetic))
}

pub(super) fn host(cell: &str) -> String {
    let parsed = domain::Host::parse(cell).map(|host| host.as_str().to_owned());
    parsed.unwrap_or_else(|_| cell.trim().to_lowercase().chars().take(253).collect())
}

/// A spreadsheet may end a whole number in `.0` or `,00`.
fn without_decimals(cell: &str) -> &str {
    [".0", ".00", ",0", ",00"].iter().find_map(|end| cell.strip_suffix(end)).unwrap_or(cell)
}

/// As it was before a spreadsheet took it for a number.
pub(super) fn id(cell: &str) -> &str {
    let whole = without_decimals(cell);
    if !whole.is_empty() && whole.bytes().all(|byte| byte.is_ascii_digit()) { whole } else { cell }
}

/// A whole number, whose thousands may be set apart.
pub(super) fn count(cell: &str) -> Option<i64> {
    let whole = without_decimals(bare(cell));
    if matches!(whole, "" | "-" | "–" | "N/A" | "n/a") {
        return Some(0);
    }
    // A narrow column of a spreadsheet is saved as it is shown.
    if whole.contains(['e', 'E']) {
        return whole
            .parse::<f64>()
            .ok()
            .filter(|it| it.fract() == 0.0 && (0.0..=1e12).contains(it))
            .map(|it| it as i64);
    }
    let groups: Vec<_> = whole.split([',', '.', ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
    // Indian numbers have groups of two before the last three.
    let is_grouped = groups.len() == 1
        || (groups[1..].iter().all(|group| matches!(group.len(), 2 | 3)) && groups.last()?.len() == 3);
    groups.concat().parse().ok().filter(|count| is_grouped && (0..=1_000_000_000_000).contains(count))
}

/// What a spreadsheet or a script leaves where a formula failed: `#N/A`, `#WERT!`, `Err:502` or `NaN`.
pub(super) fn is_error(cell: &str) -> bool {
    let is_name = |name: &str| {
        let is_ended = name.ends_with(['!', '?']) || matches!(name, "N/A" | "NV" | "N/D" | "N/B" | "Н/Д");
        is_ended && !name.contains(|c: char| c.is_lowercase() || c == ' ')
    };
    cell.strip_prefix('#').is_some_and(is_name)
        || cell.strip_prefix("Err:").is_some_and(|number| number.parse::<u16>().is_ok())
        || cell == "NaN"
}

/// The target of `=HYPERLINK("https://a.example/", "A")`. It is an error if a formula works that out.
pub(super) fn hyperlink(cell: &str) -> Option<Result<String, &'static str>> {
    let (name, arguments) = cell.split_once('(')?;
    let literal = || {
        let (target, rest) = arguments.trim_start().strip_prefix('"')?.split_once('"')?;
        rest.trim_start().starts_with([',', ';', ')']).then(|| target.into())
    };
    let refusal = "A formula works out its hyperlink. Put the address itself in a column.";
    name.trim().eq_ignore_ascii_case("=hyperlink").then(|| literal().ok_or(refusal))
}

/// Such as `Brochure.pdf`, which would pass for the name of a site.
pub(super) fn is_a_file_name(cell: &str) -> bool {
    const ENDINGS: &str = "pdf doc docx xls xlsx ppt pptx csv txt htm html php jpg jpeg png gif svg mp3 mp4";
    let ending = cell.rsplit_once('.').filter(|_| !cell.contains(['/', ':', '?', '#']));
    ending.is_some_and(|(_, ending)| ENDINGS.split(' ').any(|it| it.eq_ignore_ascii_case(ending)))
}

/// Whether a second address follows the first, and isn't a part of it, as in an archive's or a redirector's.
pub(super) fn has_two_urls(cell: &str) -> bool {
    let is_another = |part: &str| ["http://", "https://", "www."].iter().any(|it| part.starts_with(it));
    let before_query = cell.split(['?', '#']).next().unwrap_or_default();
    cell.split_whitespace().skip(1).any(is_another)
        || before_query.split([',', ';', '|']).skip(1).any(is_another)
}

pub(super) fn is_true(cell: &str) -> bool {
    !["", "false", "0", "no", "n", "f", "none", "-"].iter().any(|no| no.eq_ignore_ascii_case(cell))
}

/// As a message quotes it.
pub(super) fn quoted(cell: &str) -> String {
    format!("“{:.80}”", cell.replace(char::is_control, " "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_is_read_however_its_thousands_are_marked() {
        for cell in [
            "1234567",
            "1,234,567",
            "1.234.567,00",
            "1 234 567",
            "12,34,567",
            "1234567.0",
            "'1234567",
            "1.234567E+06",
        ] {
            assert_eq!(count(cell), Some(1_234_567), "{cell}");
        }
        for cell in ["1.5", "12,34", "-3", "1.2K", "many", "99999999999999999999"] {
            assert_eq!(count(cell), None, "{cell}");
        }
    }

    #[test]
    fn a_short_link_gives_its_host_and_its_spelling() {
        for cell in
            ["https://Go.Example/docs/caf%C3%A9/?x=1", "go.example/docs/café", "go.example:8080/docs/café"]
        {
            assert_eq!(short_link(cell), (Some("go.example".into()), "docs/café".into()), "{cell}");
        }
        assert_eq!(short_link("docs/v1.2"), (None, "docs/v1.2".into()));
    }
}
