//! Bytes as text: in the encoding that the file's mark or the user names, or else in UTF-8 and nothing else.

use std::io::{self, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::features::imports::cells::quoted;
use crate::{Error, Result};

pub(super) fn named(name: &str) -> Result<&'static Encoding> {
    Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| {
        let examples = "utf-8, windows-1252, windows-1251, shift_jis or utf-16le";
        Error::invalid(
            "encoding",
            format!("{} isn’t an encoding. Give one such as {examples}.", quoted(name)),
        )
    })
}

/// A refusal of the field `encoding` asks for it.
pub(super) fn with_text<T>(
    bytes: impl Read,
    encoding: Option<&'static Encoding>,
    read: impl FnOnce(&mut dyn Read) -> Result<T>,
) -> Result<T> {
    let encoding = encoding.filter(|it| *it != UTF_8);
    let mut builder = DecodeReaderBytesBuilder::new();
    let mut text =
        builder.encoding(encoding).bom_override(true).utf8_passthru(true).strip_bom(true).build(bytes);
    if encoding.is_some() {
        return read(&mut text);
    }
    let decoder = UTF_8.new_decoder_without_bom_handling();
    let mut text =
        Checked { from: text, decoder, scratch: Vec::new(), ends: [0; 2], is_bad: false, is_over: false };
    read(&mut text).map_err(|error| match text.is_bad {
        false => error,
        true => Error::invalid(
            "encoding",
            format!(
                "Line {} isn’t in UTF-8, so say which encoding the file is in. Excel’s plain “CSV” is in \
                 windows-1252 in the Americas and western Europe.",
                text.line()
            ),
        ),
    })
}

/// Fails at the first byte that isn't UTF-8 text.
struct Checked<R> {
    from: R,
    decoder: Decoder,
    scratch: Vec<u8>,
    /// The line feeds so far, and the carriage returns. Either may be what ends a line.
    ends: [usize; 2],
    is_bad: bool,
    is_over: bool,
}

impl<R> Checked<R> {
    fn line(&self) -> usize {
        1 + self.ends[0].max(self.ends[1])
    }
}

impl<R: Read> Read for Checked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.is_over || buffer.is_empty() {
            return if self.is_bad { Err(io::ErrorKind::InvalidData.into()) } else { Ok(0) };
        }
        let count = self.from.read(buffer)?;
        let bytes = &buffer[..count];
        // With the end of a character that the last read began.
        self.scratch.resize(count + 8, 0);
        let (result, good, _) =
            self.decoder.decode_to_utf8_without_replacement(bytes, &mut self.scratch, count == 0);
        // UTF-16 with no mark passes for UTF-8 with a NUL in every other byte.
        self.is_bad = result != DecoderResult::InputEmpty || (self.line() == 1 && bytes.contains(&0));
        for byte in bytes[..good].iter().take_while(|byte| **byte != 0) {
            self.ends[0] += usize::from(*byte == b'\n');
            self.ends[1] += usize::from(*byte == b'\r');
        }
        self.is_over = count == 0 || self.is_bad;
        if self.is_bad { Err(io::ErrorKind::InvalidData.into()) } else { Ok(count) }
    }
}
