//! Reading a request's body, within its limits.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use axum::body::{Body, Bytes};
use axum::http::HeaderMap;
use axum::http::header::CONTENT_TYPE;
use futures_util::{Stream, StreamExt, stream};
use http_body_util::LengthLimitError;
use multer::{Constraints, Multipart, SizeLimit};
use service::{Error, Result};
use tokio::io::{AsyncWrite, AsyncWriteExt};

use super::fields::Fields;
use super::upload::{MAX_BODY_BYTES, Spooled, Uploads};

/// A field of two bytes takes fifty in memory.
const MAX_FIELDS: usize = 2_000;
/// What an upload may have besides its file.
const MAX_BESIDES_FILE: usize = 64 << 10;
/// The multipart parser keeps all that it reads until it finds the boundary or the blank line that it is
/// waiting for, and it reads ahead. Without this limit, that could be the whole of an upload.
const MAX_HELD_BYTES: usize = 8 << 20;

pub async fn read_body(body: Body, limit: usize) -> Result<Bytes> {
    axum::body::to_bytes(body, limit).await.map_err(|error| {
        if error.into_inner().is::<LengthLimitError>() { too_large(limit) } else { broken() }
    })
}

/// The names and values of a form in either encoding, without its files.
pub async fn read_form_texts(headers: &HeaderMap, body: Body) -> Result<Vec<(String, String)>> {
    let mut fields = Fields::default();
    read_form(headers, body, Uploads::SMALL, &mut fields).await?;
    Ok(fields.texts)
}

/// Gives the body again, for a server function to read. If a file is refused, the fields before it are kept.
pub(super) async fn read_form(
    headers: &HeaderMap,
    body: Body,
    uploads: Uploads<'_>,
    fields: &mut Fields,
) -> Result<Bytes> {
    let media_type = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    if let Ok(boundary) = multer::parse_boundary(media_type) {
        return read_multipart(body, boundary, uploads, fields).await.map(|()| Bytes::new());
    }
    let body = read_body(body, MAX_BODY_BYTES).await?;
    if body.split(|byte| *byte == b'&').nth(MAX_FIELDS).is_some() {
        return Err(too_many_fields());
    }
    *fields = Fields::parse(&body);
    Ok(body)
}

async fn read_multipart(
    body: Body,
    boundary: String,
    uploads: Uploads<'_>,
    fields: &mut Fields,
) -> Result<()> {
    let Uploads { limit, spool } = uploads;
    // The bytes that have arrived, less those that have gone to a file.
    let held = &AtomicUsize::new(0);
    let chunks = one_at_a_time(body).map(|chunk| {
        let chunk = chunk.map_err(|_| broken())?;
        let total = held.fetch_add(chunk.len(), Relaxed) + chunk.len();
        if total > MAX_HELD_BYTES { Err(too_large(MAX_BODY_BYTES)) } else { Ok(chunk) }
    });
    let whole = if limit > MAX_BODY_BYTES { limit + MAX_BESIDES_FILE } else { limit };
    let sizes = SizeLimit::new().whole_stream(whole as u64).per_field(MAX_BODY_BYTES as u64);
    let constraints = Constraints::new().size_limit(sizes.for_field("file", limit as u64));
    let mut parts = Multipart::with_constraints(chunks, boundary, constraints);

    while let Some(part) = parts.next_field().await.map_err(unreadable)? {
        if part.index() >= MAX_FIELDS {
            return Err(too_many_fields());
        }
        let name = part.name().unwrap_or_default().to_owned();
        match (part.file_name().map(String::from), spool) {
            (Some(file_name), Some(pith)) => {
                let mut file = tokio::fs::File::from_std(pith.store.scratch_file().map_err(no_room)?);
                copy(part, &mut file, held).await?;
                fields.spooled = Some(Spooled { name: file_name, file: file.into_std().await.into() });
            }
            (Some(_), None) => {
                let mut bytes = Vec::new();
                copy(part, &mut bytes, held).await.map_err(|error| blame_file(&name, error))?;
                fields.files.push((name, bytes.into()));
            }
            (None, _) => fields.texts.push((name, part.text().await.map_err(unreadable)?)),
        }
    }
    Ok(())
}

/// The parser takes every chunk that is ready before it looks at any. It also mistakes a form for an empty
/// one if the whole of it, and its end, arrive just after it has first looked. A pause before each read
/// prevents both.
fn one_at_a_time(body: Body) -> impl Stream<Item = Result<Bytes, axum::Error>> {
    stream::unfold(body.into_data_stream(), |mut chunks| async move {
        tokio::task::yield_now().await;
        Some((chunks.next().await?, chunks))
    })
}

async fn copy(
    mut part: multer::Field<'_>,
    to: &mut (impl AsyncWrite + Unpin),
    held: &AtomicUsize,
) -> Result<()> {
    while let Some(chunk) = part.chunk().await.map_err(unreadable)? {
        to.write_all(&chunk).await.map_err(no_room)?;
        held.fetch_sub(chunk.len(), Relaxed);
    }
    to.flush().await.map_err(no_room)
}

fn blame_file(field: &str, error: Error) -> Error {
    match (field, error) {
        ("logo", Error::TooLarge { mib }) => {
            Error::invalid("logo", format!("A logo can have at most {mib} MiB."))
        }
        (_, error) => error,
    }
}

fn unreadable(error: multer::Error) -> Error {
    match error {
        multer::Error::StreamSizeExceeded { limit } | multer::Error::FieldSizeExceeded { limit, .. } => {
            too_large(limit as usize)
        }
        multer::Error::StreamReadFailed(cause) => cause.downcast().map_or_else(|_| broken(), |ours| *ours),
        _ => broken(),
    }
}

fn too_large(limit: usize) -> Error {
    Error::TooLarge { mib: limit >> 20 }
}

fn too_many_fields() -> Error {
    Error::Refused("A form can have at most 2,000 fields.".into())
}

fn broken() -> Error {
    Error::Refused("The request didn’t arrive whole. Send it again.".into())
}

fn no_room(error: std::io::Error) -> Error {
    Error::Refused(format!("The server can’t store the file: {error}."))
}
