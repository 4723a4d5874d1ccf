//! The old addresses of one row, and where they led, as its text says.

use domain::{BaseUrl, address};

use super::cells::{self, bare, quoted};
use super::fields::Field;
use super::patterns::{self, Pattern};
use super::read::Record;
use crate::domains::Landing;
use crate::{Error, Result};

#[derive(Default)]
pub(super) struct Addresses {
    /// Blank if the row names none.
    pub domain: String,
    /// The main one first.
    pub spellings: Vec<String>,
    pattern: Option<Pattern>,
    is_root: bool,
    /// Why no link could have them.
    pub fault: Option<Error>,
}

impl Addresses {
    pub fn of(record: &Record, main: &BaseUrl) -> Self {
        let mut all = Self::default();
        let listed = record.get(Field::Aliases).lines().map(|alias| (None, alias.trim().to_owned()));
        let mut found = Vec::from_iter(listed);
        // Our own export spells each just as it is.
        if record.get(Field::Code).is_empty() {
            found.extend(record.get(Field::CustomLink).split([',', ' ', '\n']).map(cells::short_link));
            let short_link = short_link(record);
            found.extend(all.alias(record, &short_link.1));
            // A product's short links are never patterns.
            let is_a_list = record.get(Field::Source).is_empty();
            found.push(if is_a_list { all.without_pattern(short_link) } else { short_link });
            let is_root = |(host, spelling): &(Option<String>, String)| {
                (host.is_some() && spelling.is_empty()) || (is_dub(record) && spelling == "_root")
            };
            all.is_root |= found.iter().any(is_root);
            found.iter_mut().filter(|it| is_root(it)).for_each(|(_, spelling)| spelling.clear());
        }
        let named = Some(record.get(Field::Domain)).filter(|host| !host.is_empty()).map(cells::host);
        all.domain = named.or_else(|| found.iter().find_map(|(host, _)| host.clone())).unwrap_or_default();
        let has_base_path = all.domain == main.host() && record.get(Field::Code).is_empty();
        for (_, spelling) in found.into_iter().filter(|(_, spelling)| !spelling.is_empty()) {
            let under_base = without_base_path(&spelling, main).filter(|_| has_base_path);
            let spelling = under_base.unwrap_or(spelling);
            let is_lost = cells::is_error(&spelling) && record.get(Field::Code).is_empty();
            let refusal =
                || format!("Its address is {}, which a formula left when it failed.", quoted(&spelling));
            all.fault = all.fault.or(is_lost.then(|| Error::refused(refusal())));
            if all.spellings.last() != Some(&spelling) {
                all.spellings.push(spelling);
            }
        }
        all
    }

    /// With its host, if the cell has one.
    fn alias(&mut self, record: &Record, short_path: &str) -> Option<(Option<String>, String)> {
        let cell = bare(record.get(Field::Alias));
        // Shlink's web client gives the short link's path again, still percent-encoded.
        if address::from_path(&format!("/{cell}")).is_some_and(|decoded| decoded == short_path) {
            return None;
        }
        let (host, spelling) = if cell.starts_with(['/', '^']) {
            let path = patterns::plain(cell);
            if path.contains('?') {
                let refusal = "Its address has a query. Make a link for the path, and give it a rule.";
                self.fault = Some(Error::refused(refusal));
            }
            self.is_root = path.trim_matches('/').is_empty();
            (None, address::from_path(&path).unwrap_or(path.as_str().into()).trim_start_matches('/').into())
        } else if cells::has_host(cell) && record.get(Field::ShortUrl).is_empty() {
            cells::short_link(cell)
        } else if cell.ends_with("/*") {
            (None, cell.into())
        } else {
            return Some((None, cell.into()));
        };
        Some(self.without_pattern((host, spelling)))
    }

    fn without_pattern(&mut self, (host, spelling): (Option<String>, String)) -> (Option<String>, String) {
        match patterns::split(&spelling) {
            Ok(None) => {}
            Ok(Some((address, pattern))) => {
                self.pattern = Some(pattern);
                return (host, address);
            }
            Err(refusal) => self.fault = Some(refusal),
        }
        (host, spelling)
    }

    /// Whether the row is about a whole domain, and no link.
    pub fn landing(&self) -> Option<Landing> {
        match self.pattern {
            _ if !self.spellings.is_empty() => None,
            Some(_) => Some(Landing::NotFound),
            None => self.is_root.then_some(Landing::Root),
        }
    }

    pub fn forwards_paths(&self, record: &Record) -> bool {
        self.pattern.is_some() || record.get(Field::Source) == "golink"
    }

    /// As it would be typed here.
    pub fn destination(&self, record: &Record) -> Result<String> {
        let cell = bare(record.get(Field::Destination));
        let cell = cells::hyperlink(cell).transpose().map_err(Error::refused)?.unwrap_or_else(|| cell.into());
        let refusal: String = match &*cell {
            "" => "It has no destination.".into(),
            // The parser of URLs would join the lines without a word.
            _ if cell.contains('\n') => {
                "Its destination runs over several lines. A quote may be open.".into()
            }
            _ if !record.get(Field::Code).is_empty() => return Ok(cell),
            _ if cells::has_two_urls(&cell) => "Its destination has two addresses. Keep one.".into(),
            _ if cells::is_a_file_name(&cell) => {
                format!("{} is the name of a file. Give the whole address that it is at.", quoted(&cell))
            }
            _ if record.get(Field::Source) == "golink" && cell.contains("{{") => {
                "Its destination is a Go template. Write {path} or {1} where the visitor’s path goes.".into()
            }
            _ => return self.with_placeholders(cell),
        };
        Err(Error::refused(refusal))
    }

    fn with_placeholders(&self, cell: String) -> Result<String> {
        match &self.pattern {
            Some(pattern) if !self.spellings.is_empty() => pattern.destination(&cell),
            Some(pattern) if pattern.is_everything() => {
                Ok(cell.replace(":splat", "{ORIGINAL_PATH}").replace("$1", "{ORIGINAL_PATH}"))
            }
            Some(_) => Err(Error::refused("Its address is only a pattern. A link needs a name before that.")),
            None => Ok(cell),
        }
    }
}

/// A visit to `/s/sale` asks for `sale`, if the base URL's path is `/s`.
fn without_base_path(spelling: &str, main: &BaseUrl) -> Option<String> {
    let base_path = main.path().strip_prefix('/')?;
    let rest = spelling.strip_prefix(base_path)?.strip_prefix('/')?;
    (!rest.is_empty()).then(|| rest.to_owned())
}

fn is_dub(record: &Record) -> bool {
    record.get(Field::Source) == "dub"
}

/// Dub writes a domain's root as the domain alone.
fn short_link(record: &Record) -> (Option<String>, String) {
    let cell = record.get(Field::ShortUrl);
    let is_a_host = cell == record.get(Field::Domain) || (is_dub(record) && !cell.contains('/'));
    if is_a_host && cell.contains('.') {
        (Some(cells::host(cell)), String::new())
    } else {
        cells::short_link(cell)
    }
}
