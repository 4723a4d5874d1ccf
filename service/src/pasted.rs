use std::fmt::Display;

use crate::{Error, Result};

const MOST_ENTRIES: usize = 10_000;

/// Reads a list as people paste one: an entry a line or with commas, semicolons or tabs between, with
/// blank lines, bullets, quotes and `#` comments. One bad entry refuses the list, and is named.
pub(crate) fn parse<T, E: Display>(
    field: &'static str,
    list: &str,
    parse: impl Fn(&str) -> Result<T, E>,
) -> Result<Vec<T>> {
    let mut entries = Vec::new();
    for (number, line) in
        (1..).zip(list.trim_start_matches('\u{feff}').replace("\r\n", "\n").split(['\n', '\r']))
    {
        let line = line.trim();
        let line = ["- ", "* ", "• "].iter().find_map(|bullet| line.strip_prefix(bullet)).unwrap_or(line);
        let line = if line.starts_with('#') { "" } else { line.split(" #").next().unwrap_or(line) };
        let texts = line.split([',', ';', '\t']).map(|text| text.trim().trim_matches(['"', '\'']));
        for text in texts.filter(|text| !text.is_empty()) {
            let shown: String = text.chars().take(60).collect();
            entries.push(
                parse(text)
                    .map_err(|error| Error::invalid(field, format!("Line {number}, “{shown}”: {error}")))?,
            );
            if entries.len() > MOST_ENTRIES {
                return Err(Error::invalid(field, "Paste at most 10,000 entries at a time."));
            }
        }
    }
    if entries.is_empty() {
        Err(Error::invalid(field, "Type or paste at least one entry."))
    } else {
        Ok(entries)
    }
}

#[cfg(test)]
mod tests {
    use domain::Host;

    use super::*;

    #[test]
    fn reads_lists_as_people_paste_them() {
        for list in [
            "a.example\nb.example",
            "\u{feff}# Bad\r\n\r\n- a.example # why\r\n* B.example\r\n",
            "\"a.example\";\tb.example,",
        ] {
            let hosts = parse("list", list, Host::parse).unwrap();
            assert_eq!(
                hosts.iter().map(Host::as_str).collect::<Vec<_>>(),
                ["a.example", "b.example"],
                "{list:?}"
            );
        }
    }

    #[test]
    fn names_the_entry_at_fault() {
        let error = parse("list", "a.example\n\nnot a domain", Host::parse).unwrap_err();
        assert!(error.to_string().starts_with("Line 3, “not a domain”"), "{error}");
    }
}
