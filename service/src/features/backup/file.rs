//! The envelope: a mark, the compressed lines, and a digest.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use sha2::{Digest, Sha256};

use super::BackupError;

const MARK: &[u8] = b"PITH BACKUP 1\n";
const DIGEST_BYTES: u64 = 32;

pub(super) struct Digesting<W>(W, Sha256);

impl<W: Write> Write for Digesting<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).inspect(|count| self.1.update(&bytes[..*count]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

pub(super) type Writer<W> = BufWriter<GzEncoder<Digesting<W>>>;

pub(super) fn begin<W: Write>(to: W) -> io::Result<Writer<W>> {
    let mut to = Digesting(to, Sha256::new());
    to.write_all(MARK)?;
    Ok(BufWriter::new(GzEncoder::new(to, Compression::new(2))))
}

pub(super) fn finish(writer: Writer<impl Write>) -> io::Result<()> {
    let Digesting(mut to, digest) = writer.into_inner().map_err(io::Error::from)?.finish()?;
    to.write_all(&digest.finalize()).and_then(|()| to.flush())
}

/// The lines, once the whole file has been checked.
pub(super) fn open(mut file: File) -> Result<impl BufRead, BackupError> {
    let length = file.metadata()?.len();
    let mut mark = Vec::new();
    file.rewind()?;
    (&file).take(MARK.len() as u64).read_to_end(&mut mark)?;
    if mark != MARK {
        let is_a_version = mark.len() == MARK.len() && mark.starts_with(b"PITH BACKUP ");
        return Err(if is_a_version { BackupError::Newer } else { BackupError::NotABackup });
    }
    let body = length.checked_sub(MARK.len() as u64 + DIGEST_BYTES).ok_or(BackupError::Damaged)?;
    let mut seen = Digesting(io::sink(), Sha256::new_with_prefix(MARK));
    let mut stated = Vec::new();
    io::copy(&mut (&file).take(body), &mut seen)?;
    file.read_to_end(&mut stated)?;
    if stated != seen.1.finalize()[..] {
        return Err(BackupError::Damaged);
    }
    file.seek(io::SeekFrom::Start(MARK.len() as u64))?;
    Ok(BufReader::new(GzDecoder::new(file.take(body))))
}
