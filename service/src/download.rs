use futures_util::stream::BoxStream;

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
