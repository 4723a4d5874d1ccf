//! Reads a published block list: a hosts file, or a host or a URL on each line.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};

use domain::Place;
use encoding_rs_io::DecodeReaderBytesBuilder;
use sha2::{Digest, Sha256};

use crate::features::moderation::hosts_file::names_on_hosts_line;

const MOST_ENTRIES: i64 = 2_000_000;
/// Each takes memory on every node.
const MOST_PATH_PARTS: usize = 7_000_000;
/// Far more than any address.
const MAX_LINE_BYTES: u64 = 1 << 20;

#[derive(Debug, Default)]
pub(super) struct Reading {
    path_parts: usize,
    pub entries: i64,
    pub skipped: i64,
    /// Of the entries, so that a list whose only news is the date in its heading isn't loaded again.
    pub digest: String,
}

/// Writes the list's places to `to`, one a line, and holds only one in memory.
///
/// A few bad lines are skipped. With more bad than good, it is an error page or some other file.
pub(super) fn read(from: impl Read, to: impl Write) -> Result<Reading, String> {
    let failed = |error: io::Error| format!("The list couldn’t be read: {error}.");
    let mut text =
        BufReader::new(DecodeReaderBytesBuilder::new().bom_override(true).strip_bom(true).build(from));
    let mut to = BufWriter::new(to);
    let mut reading = Reading::default();
    let mut digest = Sha256::new();
    let mut chunk = Vec::new();
    loop {
        (&mut text).take(MAX_LINE_BYTES).read_until(b'\n', &mut chunk).map_err(failed)?;
        if chunk.is_empty() {
            break;
        }
        // Where lines end in a bare return, the last is cut short, and waits for its end.
        let is_cut = chunk.len() as u64 >= MAX_LINE_BYTES && !chunk.ends_with(b"\n");
        let end = chunk.iter().rposition(|byte| *byte == b'\r').filter(|_| is_cut).unwrap_or(chunk.len() - 1);
        let rest = chunk.split_off(end + 1);
        for place in reading.places_in(&String::from_utf8_lossy(&std::mem::replace(&mut chunk, rest)))? {
            let line = format!("{}\n", place.as_str());
            digest.update(&line);
            to.write_all(line.as_bytes()).map_err(failed)?;
        }
    }
    to.flush().map_err(failed)?;
    if reading.entries == 0 || reading.skipped > reading.entries.max(2) {
        let Reading { entries, skipped, .. } = reading;
        return Err(format!(
            "That isn’t a list of domains or addresses, one a line: {entries} lines could be read, \
             and {skipped} couldn’t."
        ));
    }
    reading.digest = hex::encode(digest.finalize());
    Ok(reading)
}

impl Reading {
    fn places_in(&mut self, lines: &str) -> Result<Vec<Place>, String> {
        let mut places = Vec::new();
        for line in lines.split(['\n', '\r']).map(str::trim).filter(|line| !line.starts_with(['#', '!'])) {
            for text in names_on_hosts_line(line).map_or_else(|| vec![bare(line)], Vec::from_iter) {
                places.extend(self.count(text)?);
            }
        }
        Ok(places)
    }

    fn count(&mut self, text: &str) -> Result<Option<Place>, String> {
        // A list doesn't get to block a whole top-level domain.
        let is_narrow = |place: &Place| Place::split(place.as_str()).0.contains(['.', ':']);
        let Some(place) = Place::parse(text).ok().filter(is_narrow) else {
            self.skipped += i64::from(!text.is_empty());
            return Ok(None);
        };
        if self.entries == MOST_ENTRIES {
            return Err("A list can have at most 2,000,000 entries.".into());
        }
        let (path, extras) = Place::steps(Place::split(place.as_str()).1);
        self.path_parts += path.count() + extras.count();
        if self.path_parts > MOST_PATH_PARTS {
            return Err("A list’s paths and queries can have at most 7,000,000 parts in all.".into());
        }
        self.entries += 1;
        Ok(Some(place))
    }
}

/// A line without its comment or a spreadsheet's punctuation. A `#` with no space before it begins a
/// fragment.
fn bare(line: &str) -> &str {
    let comment = [" #", "\t#"].into_iter().filter_map(|mark| line.find(mark)).min();
    line[..comment.unwrap_or(line.len())].trim_matches([' ', '\t', '"', ',', ';'])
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
            b"127.0.0.1 localhost localhost.localdomain\nfe80::1%lo0 localhost\n0.0.0.0 \
                0.0.0.0\n0.0.0.0\ta.example\nb.example/x",
            b"Bad sites\ndomain\n*.a.example\rhttp://b.example/x/",
            b"0.0.0.0 a.example#see c.example\nb.example/x\t# why",
            &utf16,
        ] {
            let mut places = Vec::new();
            read(file, &mut places).unwrap();
            assert_eq!(places, b"a.example\nb.example/x\n", "{}", String::from_utf8_lossy(file));
        }
    }

    #[test]
    fn keeps_a_last_entry_that_ends_where_a_read_does() {
        let entries = "\ra.example\rb.example";
        let file = "#".repeat(MAX_LINE_BYTES as usize - entries.len()) + entries;
        let mut places = Vec::new();
        read(file.as_bytes(), &mut places).unwrap();
        assert_eq!(places, b"a.example\nb.example\n");
    }

    #[test]
    fn refuses_what_is_no_list() {
        for file in [
            "",
            "# Nothing today\n",
            "*.com",
            "<html>\n<head>\n<title>Sign in</title>\nwifi.example\n</html>",
        ] {
            assert!(read(file.as_bytes(), io::sink()).is_err(), "{file}");
        }
    }
}
