//! Receiving a form. A file to import can be larger than memory, so it goes to the disk as it comes.

use std::fs::File;
use std::sync::Arc;

use axum::body::{Body, Bytes};
use multer::{Constraints, Multipart, SizeLimit};
use service::imports::uploads;
use service::{Actor, Error, Pith, Result};
use tokio::io::AsyncWriteExt;

use super::{Fields, MAX_BODY_BYTES};

const IMPORTS: &str = "/app/imports";
const BLOCK_LISTS: &str = "/app/admin/lists/upload";

#[derive(Clone, Debug)]
pub struct Spooled {
    pub name: String,
    pub file: Arc<File>,
}

pub(super) fn takes_uploads(path: &str) -> bool {
    [IMPORTS, BLOCK_LISTS].contains(&path)
}

/// The size of the file that someone may send to a path.
pub(super) fn limit(path: &str, actor: &Actor) -> usize {
    match path {
        IMPORTS if uploads::is_open_to(actor) => uploads::MAX_BYTES,
        BLOCK_LISTS if actor.is_admin() => service::moderation::lists::MAX_BYTES,
        _ => MAX_BODY_BYTES,
    }
}

/// The fields, and the body again for a server function to read.
pub(super) async fn receive(
    pith: &Pith,
    path: &str,
    media_type: &str,
    body: Body,
    limit: usize,
) -> Result<(Fields, Bytes)> {
    let Ok(boundary) = multer::parse_boundary(media_type) else {
        let body = axum::body::to_bytes(body, MAX_BODY_BYTES).await.map_err(|_| too_large(MAX_BODY_BYTES))?;
        return Ok((Fields::parse(&body), body));
    };
    let besides_file = if limit > MAX_BODY_BYTES { 64 << 10 } else { 0 };
    let sizes = SizeLimit::new().whole_stream((limit + besides_file) as u64).per_field(MAX_BODY_BYTES as u64);
    let constraints = Constraints::new().size_limit(sizes.for_field("file", limit as u64));
    let (mut parts, mut fields) =
        (Multipart::with_constraints(body.into_data_stream(), boundary, constraints), Fields::default());
    let failed = |error| match error {
        multer::Error::StreamSizeExceeded { .. } | multer::Error::FieldSizeExceeded { .. } => {
            too_large(limit)
        }
        _ => Error::invalid("page", "The form didn’t arrive whole. Send it again."),
    };
    while let Some(mut part) = parts.next_field().await.map_err(failed)? {
        let name = part.name().unwrap_or_default().to_owned();
        match part.file_name().map(String::from) {
            Some(name) if path == IMPORTS => {
                let no_room = |error| Error::Refused(format!("The server can’t store the file: {error}."));
                let mut file = tokio::fs::File::from_std(pith.scratch_file().map_err(no_room)?);
                while let Some(chunk) = part.chunk().await.map_err(failed)? {
                    file.write_all(&chunk).await.map_err(no_room)?;
                }
                file.flush().await.map_err(no_room)?;
                fields.spooled = Some(Spooled { name, file: file.into_std().await.into() });
            }
            Some(_) => fields.files.push((name, part.bytes().await.map_err(failed)?)),
            None if fields.texts.len() >= 1_000 => return Err(too_large(MAX_BODY_BYTES)),
            None => fields.texts.push((name, part.text().await.map_err(failed)?)),
        }
    }
    Ok((fields, Bytes::new()))
}

fn too_large(limit: usize) -> Error {
    Error::TooLarge { mib: limit >> 20 }
}
