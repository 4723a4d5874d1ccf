use futures_util::stream::BoxStream;
use parking_lot::Mutex;
use std::io::{self, Write};
use std::sync::Arc;

use crate::Result;

pub(crate) type Chunks = BoxStream<'static, Result<Vec<u8>>>;

/// A file that is made as it is sent.
pub struct Download {
    /// In ASCII, with no character that needs quoting.
    pub file_name: String,
    pub media_type: &'static str,
    /// An error ends it early, and must not pass for the end of the file.
    pub chunks: Chunks,
}

/// What an archive has written and is not yet sent.
#[derive(Clone, Default)]
pub(crate) struct Outbox(Arc<Mutex<Vec<u8>>>);

impl Outbox {
    pub fn take(&self) -> Vec<u8> {
        std::mem::take(&mut self.0.lock())
    }
}

impl Write for Outbox {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
