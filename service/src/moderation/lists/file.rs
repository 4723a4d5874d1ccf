//! Reads a published block list: a hosts file, or a host or a URL on each line.

use std::net::IpAddr;

use domain::Place;
use sha2::{Digest, Sha256};

const MOST_ENTRIES: i64 = 2_000_000;
/// A part is written in one short transaction.
const PART_BYTES: usize = 256 << 10;

#[derive(Debug, Default)]
pub(super) struct Reading {
    /// Places, one a line.
    pub parts: Vec<String>,
    pub entries: i64,
    pub skipped: i64,
    /// Of the entries, so that a list whose only news is the date in its heading isn't loaded again.
    pub digest: String,
}

/// A few bad lines are skipped. With more bad than good, it is an error page or some other file.
pub(super) fn read(bytes: &[u8]) -> Result<Reading, String> {
    let (text, mut reading) = (encoding_rs::UTF_8.decode(bytes).0, Reading::default());
    let lines = text
        .split(['\n', '\r'])
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with(['#', '!']));
    for line in lines {
        match names_on_hosts_line(line) {
            Some(mut names) => names.try_for_each(|name| reading.add(name))?,
            None => reading.add(bare(line))?,
        }
    }
    if reading.entries == 0 || reading.skipped > reading.entries.max(2) {
        let Reading { entries, skipped, .. } = reading;
        return Err(format!(
            "That isn’t a list of domains or addresses, one a line: {entries} lines could be read, and {skipped} couldn’t."
        ));
    }
    reading.digest = hex::encode(reading.parts.iter().fold(Sha256::new(), Digest::chain_update).finalize());
    Ok(reading)
}

impl Reading {
    fn add(&mut self, text: &str) -> Result<(), String> {
        // A list doesn't get to block a whole top-level domain.
        let is_narrow = |place: &Place| Place::split(place.as_str()).0.contains(['.', ':']);
        let Some(place) = Place::parse(text).ok().filter(is_narrow) else {
            self.skipped += i64::from(!text.is_empty());
            return Ok(());
        };
        if self.entries == MOST_ENTRIES {
            return Err("A list can have at most 2,000,000 entries.".into());
        }
        match self.parts.last_mut().filter(|part| part.len() < PART_BYTES) {
            Some(part) => part.extend([place.as_str(), "\n"]),
            None => self.parts.push(format!("{}\n", place.as_str())),
        }
        self.entries += 1;
        Ok(())
    }
}

/// A line without its comment or a spreadsheet's punctuation. A `#` with no space before it begins a fragment.
fn bare(line: &str) -> &str {
    let comment = [" #", "\t#"].into_iter().filter_map(|mark| line.find(mark)).min();
    line[..comment.unwrap_or(line.len())].trim_matches([' ', '\t', '"', ',', ';'])
}

/// A line of a hosts file is the address that its names are sunk to, and then the names, as far as any `#`.
/// Those that every such file has for the machine itself are left out.
pub(in crate::moderation) fn names_on_hosts_line(line: &str) -> Option<impl Iterator<Item = &str>> {
    let mut words = line.split('#').next()?.split_whitespace().peekable();
    let address_without_zone = words.next()?.split('%').next()?;
    address_without_zone.parse::<IpAddr>().ok().and(words.peek())?;
    Some(words.filter(|name| name.contains('.') && !matches!(*name, "localhost.localdomain" | "0.0.0.0")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_the_forms_that_lists_are_published_in() {
        let utf16: Vec<u8> =
            "\u{feff}a.example\r\nb.example/x".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for file in [
            b"a.example\nb.example/x".as_slice(),
            b"\xef\xbb\xbf# List\r\n\r\nA.EXAMPLE # why\r\n\"https://b.example/x\",\r\n",
            b"127.0.0.1 localhost localhost.localdomain\nfe80::1%lo0 localhost\n0.0.0.0 0.0.0.0\n0.0.0.0\ta.example\nb.example/x",
            b"Bad sites\ndomain\n*.a.example\rhttp://b.example/x/",
            b"0.0.0.0 a.example#see c.example\nb.example/x\t# why",
            &utf16,
        ] {
            assert_eq!(read(file).unwrap().parts, ["a.example\nb.example/x\n"], "{}", String::from_utf8_lossy(file));
        }
    }

    #[test]
    fn refuses_what_is_no_list() {
        for file in [
            "",
            "# Nothing today\n",
            "*.com",
            "<html>\n<head>\n<title>Sign in</title>\nwifi.example\n</html>",
        ] {
            assert!(read(file.as_bytes()).is_err(), "{file}");
        }
    }
}
