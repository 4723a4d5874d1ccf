//! Directives for an `import` in a site block: one `map` from paths to links, and one from links to where
//! they lead. Caddy's own path matcher ignores letter case, in which two codes can differ.

use super::redirects::{Pattern, Redirect, literally};

/// Braces are read as placeholders, and `{$` as a variable, in several passes whose escapes differ between
/// releases. So a destination gets them, and backslashes, from placeholders.
pub(super) const START: &str = r#"map "-{" {pith_open} {
	~-(.) "$1"
}
map "-}" {pith_close} {
	~-(.) "$1"
}
map "-\-" {pith_backslash} {
	~-(.) "$1"
}
map {pith_link} {pith_to} {pith_status} {
"#;

/// The lines of the second map. The first that matches wins, so the exact ones come first.
#[derive(Default)]
pub(super) struct Paths {
    exact: String,
    loose: String,
}

impl Paths {
    /// Gives the link's line in the first map.
    pub fn add(
        &mut self,
        Redirect { link_id, addresses, aliases, destination, status, .. }: &Redirect,
    ) -> String {
        for address in addresses {
            let path = match address.contains(['{', '}', '\\', '"']) {
                true => format!("~^/{}$", literally(address)),
                false => format!("/{address}"),
            };
            self.exact += &format!("\t\"{path}\" \"{link_id}\"\n");
        }
        for alias in aliases {
            self.loose += &format!("\t\"~(?i)^/{}/?$\" \"{link_id}\"\n", literally(alias));
        }
        let spell = |letter| match letter {
            '{' => "{pith_open}".into(),
            '}' => "{pith_close}".into(),
            '\\' => "{pith_backslash}".into(),
            '"' => r#"\""#.into(),
            other => other.to_string(),
        };
        let destination: String = destination.chars().map(spell).collect();
        format!("\t\"{link_id}\" \"{destination}\" \"{status}\"\n")
    }

    /// `forwarded` is the lines of a third map, for the paths that the first two don't have.
    pub fn end(&self, forwarded: &str) -> String {
        let Self { exact, loose } = self;
        let links = format!(
            "}}\nmap {{path}} {{pith_link}} {{\n{exact}{loose}\tdefault \"none\"\n}}\n\
         @pith vars_regexp {{pith_link}} ^[0-9]\nredir @pith {{pith_to}} {{pith_status}}\n"
        );
        if forwarded.is_empty() {
            return links;
        }
        format!(
            "{links}map {{path}} {{pith_on}} {{pith_on_status}} {{\n{forwarded}\
             \tdefault \"none\" \"none\"\n}}\n\
             @pith_on vars_regexp {{pith_on_status}} ^[0-9]\nredir @pith_on {{pith_on}} {{pith_on_status}}\n"
        )
    }
}

/// A placeholder isn't read in what a regular expression gives, so its characters are percent-encoded there.
pub(super) fn forwarding_line(address: &str, is_loose: bool, pattern: &Pattern, status: u16) -> String {
    let spell = |letter| match letter {
        '{' | '}' | '\\' | '"' => format!("%{:02X}", u32::from(letter)),
        '$' => "$$".into(),
        other => other.to_string(),
    };
    let to = pattern.destination(|text| text.chars().map(spell).collect(), |number| format!("${{{number}}}"));
    let case = if is_loose { "(?i)" } else { "" };
    format!("\t\"~{case}^/{}{}\" \"{to}\" \"{status}\"\n", literally(address), pattern.regex())
}
