//! JSON, an entry at a time: a list, one entry a line, or a list inside whatever an API wraps it in.

use std::fmt;
use std::io::{BufRead, BufReader, Read};

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::{MOST_CELLS, Record, Sink, unreadable};
use crate::features::imports::columns::Columns;
use crate::{Error, Result};

const WRAPPERS: [&str; 4] = ["links", "data", "items", "shortUrls"];
/// In the lists and objects of one field. Each can take a hundred times its bytes once it is parsed.
const MOST_NESTED_VALUES: usize = 70_000;

pub(super) fn read(text: impl Read, sink: Sink) -> Result<()> {
    let mut text = BufReader::new(text);
    let mut walk = Walk { sink, entries: 0, columns: Columns::of([]), stop: None };
    loop {
        let buffered = text.fill_buf().map_err(unreadable)?;
        match buffered.iter().take_while(|byte| byte.is_ascii_whitespace()).count() {
            _ if buffered.is_empty() => return Ok(()),
            0 => {
                let walked = walk.deserialize(&mut serde_json::Deserializer::from_reader(&mut text));
                walked.map_err(|error| walk.stop.take().unwrap_or_else(|| unreadable(error)))?
            }
            spaces => text.consume(spaces),
        }
    }
}

struct Walk<'a> {
    sink: Sink<'a>,
    entries: i64,
    /// Of the last entry, since the next most likely has the same.
    columns: Columns,
    /// Why the sink ended the reading.
    stop: Option<Error>,
}

impl Walk<'_> {
    fn emit<E: de::Error>(&mut self, entry: Vec<(String, String)>) -> Result<(), E> {
        let names = || entry.iter().map(|(name, _)| name.as_str());
        if !names().eq(self.columns.headings.iter().map(|(name, _)| name)) {
            self.columns = Columns::of(names());
        }
        self.entries += 1;
        let record = Record::new(self.entries, &self.columns, entry.iter().map(|(_, cell)| cell.as_str()));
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
        while let Some(name) = object.next_key::<String>()? {
            // YOURLS numbers its links in their keys.
            if WRAPPERS.contains(&&*name)
                || name.strip_prefix("link_").is_some_and(|it| it.parse::<u64>().is_ok())
            {
                is_a_wrapper = true;
                object.next_value_seed(&mut *self)?;
                continue;
            }
            match parse(&object.next_value::<Box<RawValue>>()?)? {
                _ if self.entries > before => {}
                // Shlink keeps a link's dates and limit there.
                Value::Object(meta) if name == "meta" => {
                    entry.extend(meta.into_iter().map(|(name, it)| (name, text(it))))
                }
                value => entry.push((name, text(value))),
            }
            if entry.len() > MOST_CELLS {
                return Err(de::Error::custom("an entry has more than 16,384 fields"));
            }
        }
        let has_url = || Columns::of(entry.iter().map(|(name, _)| name.as_str())).score().is_some();
        let is_an_entry = self.entries == before && !entry.is_empty() && (!is_a_wrapper || has_url());
        if is_an_entry { self.emit(entry) } else { Ok(()) }
    }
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
