//! JSON, an entry at a time: a list, one entry a line, or a list inside whatever an API wraps it in.

use std::fmt;
use std::io::{self, BufRead, BufReader, Read};

use domain::Tags;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::{MOST_CELLS, Record, Sink, refusal, unreadable, values};
use crate::features::imports::columns::{Choices, Columns, Product};
use crate::features::imports::fields::Field;
use crate::{Error, Result};

const WRAPPERS: [&str; 4] = ["links", "data", "items", "shortUrls"];
/// In the lists and objects of one field. Each can take a hundred times its bytes once it is parsed.
const MOST_NESTED_VALUES: usize = 70_000;

/// How each kind begins and ends. JSON has none, but people add them.
const COMMENTS: [(&str, &str); 3] = [("//", "\n"), ("/*", "*/"), ("# ", "\n")];

const GOLINK: Product = Product { words: "a golink export", source: "golink" };

/// A title above a table's header may begin with a bracket too.
pub(super) fn begins(head: &str) -> bool {
    let mut start = past_comments(head).chars();
    let first = start.next();
    let second = past_comments(start.as_str()).chars().next();
    matches!((first, second), (Some('{'), Some('"' | '}')) | (Some('['), Some('{' | '"' | ']')))
}

fn past_comments(text: &str) -> &str {
    let mut text = text.trim_start();
    while let Some((_, rest)) =
        COMMENTS.iter().find_map(|&(start, end)| text.strip_prefix(start)?.split_once(end))
    {
        text = rest.trim_start();
    }
    text
}

/// Keeps the last byte that the parser took. It takes one at a time, and stops at the one that is wrong.
struct Watched<R> {
    from: R,
    last: u8,
}

impl<R: Read> Read for Watched<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.from.read(buffer)?;
        self.last = buffer[..count].last().copied().unwrap_or_default();
        Ok(count)
    }
}

impl<R: BufRead> Watched<R> {
    fn explain(&mut self, error: serde_json::Error) -> Error {
        let next = self.from.fill_buf().ok().and_then(|rest| rest.first().copied());
        let place = [self.last, next.unwrap_or_default()];
        if COMMENTS.iter().any(|(start, _)| start.as_bytes() == place) {
            return refusal("The file has a comment, which JSON doesn’t allow. Take out every comment.");
        }
        unreadable(error)
    }
}

/// Gives the largest total that any page of an API's answer states.
pub(super) fn read(text: impl Read, choices: &Choices, renew: &dyn Fn(), sink: Sink) -> Result<Option<u64>> {
    let mut text = BufReader::new(text);
    let columns = Columns::of([]);
    let mut walk =
        Walk { sink, choices, renew, entries: 0, columns, is_in_a_dump: false, total: None, stop: None };
    loop {
        let buffered = text.fill_buf().map_err(unreadable)?;
        match buffered.iter().take_while(|byte| byte.is_ascii_whitespace()).count() {
            _ if buffered.is_empty() => return Ok(walk.total),
            0 => {
                let mut watched = Watched { from: &mut text, last: 0 };
                let walked = walk.deserialize(&mut serde_json::Deserializer::from_reader(&mut watched));
                walked.map_err(|error| walk.stop.take().unwrap_or_else(|| watched.explain(error)))?
            }
            spaces => text.consume(spaces),
        }
    }
}

struct Walk<'a> {
    sink: Sink<'a>,
    choices: &'a Choices,
    /// Makes room for another row.
    renew: &'a dyn Fn(),
    entries: i64,
    /// Of the last entry, since the next most likely has the same.
    columns: Columns,
    /// phpMyAdmin writes every table, after entries about itself and the database.
    is_in_a_dump: bool,
    total: Option<u64>,
    /// Why the sink ended the reading.
    stop: Option<Error>,
}

impl Walk<'_> {
    fn emit<E: de::Error>(&mut self, entry: Vec<(String, Value)>) -> Result<(), E> {
        let names = || entry.iter().map(|(name, _)| name.as_str());
        if !names().eq(self.columns.headings.iter().map(|(name, _)| name)) {
            self.columns = Columns::of(names()).chosen(self.choices);
            if ["Short", "Long"].iter().all(|wanted| names().any(|name| name == *wanted)) {
                self.columns.product = GOLINK;
            }
        }
        if self.is_in_a_dump && !(self.columns.score().is_some() && self.columns.has_address()) {
            (self.renew)();
            return Ok(());
        }
        let cell = |((_, value), field)| match (value, field) {
            (Value::Array(tags), Some(Field::Tags)) => {
                Tags::list(&Vec::from_iter(tags.into_iter().map(text)))
            }
            (rules @ Value::Array(_), Some(Field::Rules)) => rules.to_string(),
            (value, _) => text(value),
        };
        let cells = Vec::from_iter(entry.into_iter().zip(self.columns.fields()).map(cell));
        self.entries += 1;
        let record = Record::new(self.entries, &self.columns, cells.iter().map(String::as_str));
        self.stop = (self.sink)(&self.columns, record).err();
        self.stop.as_ref().map_or(Ok(()), |stop| Err(E::custom(stop)))
    }
}

impl<'de> DeserializeSeed<'de> for &mut Walk<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Walk<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a link or a list of links")
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_str<E: de::Error>(self, url: &str) -> Result<(), E> {
        self.emit(vec![("url".into(), url.into())])
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while list.next_element_seed(&mut *self)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        let mut entry = Vec::new();
        let mut is_a_wrapper = false;
        let before = self.entries;
        let mut total = None;
        while let Some(name) = object.next_key::<String>()? {
            // YOURLS numbers its links in their keys.
            if WRAPPERS.contains(&&*name)
                || name.strip_prefix("link_").is_some_and(|it| it.parse::<u64>().is_ok())
            {
                is_a_wrapper = true;
                object.next_value_seed(&mut *self)?;
                continue;
            }
            let value = parse(&object.next_value::<Box<RawValue>>()?)?;
            total = total.or_else(|| stated_total(&name, &value));
            self.is_in_a_dump |= name == "type" && (value == "header" || value == "table");
            match value {
                _ if self.entries > before => {}
                // Shlink keeps a link's dates and limit there.
                Value::Object(meta) if name == "meta" => entry.extend(meta),
                value => entry.push((name, value)),
            }
            if entry.len() > MOST_CELLS {
                return Err(de::Error::custom("an entry has more than 16,384 fields"));
            }
        }
        self.total = self.total.max(total.filter(|_| is_a_wrapper));
        let has_url = || Columns::of(entry.iter().map(|(name, _)| name.as_str())).score().is_some();
        let is_an_entry = self.entries == before && !entry.is_empty() && (!is_a_wrapper || has_url());
        let is_a_link = |(_, value): &(String, Value)| {
            value.get("url").unwrap_or(value).as_str().is_some_and(values::starts_with_url)
        };
        if !is_an_entry {
            return Ok(());
        }
        if !entry.iter().all(is_a_link) || has_url() {
            return self.emit(entry);
        }
        // Each name is an address.
        entry.into_iter().try_for_each(|(alias, link)| {
            let fields = if let Value::Object(fields) = link {
                Vec::from_iter(fields)
            } else {
                vec![("url".into(), link)]
            };
            self.emit([vec![("alias".into(), alias.into())], fields].concat())
        })
    }
}

/// As Kutt, Shlink, Bitly and YOURLS give it, beside a page of links.
fn stated_total(name: &str, value: &Value) -> Option<u64> {
    let total = match name {
        "total" => value,
        "pagination" => value.get("totalItems").or(value.get("total"))?,
        "stats" => value.get("total_links")?,
        _ => return None,
    };
    total.as_u64().or_else(|| total.as_str()?.parse().ok())
}

fn parse<E: de::Error>(field: &RawValue) -> Result<Value, E> {
    let text = field.get();
    if !text.starts_with('"') && text.matches([',', '[', '{']).nth(MOST_NESTED_VALUES).is_some() {
        return Err(E::custom("a field holds more than 70,000 values"));
    }
    // Its own error would give a place in the field, and this one gets the place in the file.
    serde_json::from_str(text).map_err(|_| E::custom("a field has a broken character, number or nesting"))
}

/// A list has an item a line. An object stands for its name or its total, as a tag or Shlink's visits do.
fn text(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text,
        Value::Array(items) => items.into_iter().map(text).collect::<Vec<_>>().join("\n"),
        Value::Object(mut object) => {
            match ["fullName", "name", "total"].iter().find_map(|key| object.remove(*key)) {
                Some(part) => text(part),
                None => Value::Object(object).to_string(),
            }
        }
        other => other.to_string(),
    }
}
