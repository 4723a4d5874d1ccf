//! A set as a ZIP file: an image for each link, and then a CSV that lists them.

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};
use std::sync::Arc;

use domain::address::fold;
use futures_util::stream::{self, StreamExt};
use parking_lot::Mutex;
use zip::ZipWriter;
use zip::write::{SimpleFileOptions, StreamWriter};

use super::Set;
use crate::links::{Link, LinkId};
use crate::{Download, Error, Result, Time, Zone, spreadsheet};

/// File systems allow 255, and a number and an extension are still to come.
const MAX_STEM_BYTES: usize = 240;
/// Windows keeps these for devices, with any digit or extension after them.
const DEVICES: [&str; 6] = ["aux", "com", "con", "lpt", "nul", "prn"];

struct Archive {
    /// `None` once it is finished.
    zip: Option<ZipWriter<StreamWriter<Outbox>>>,
    outbox: Outbox,
    options: SimpleFileOptions,
    /// Each link's file, and the short link that is in it.
    files: HashMap<LinkId, [String; 2]>,
    folded_names: HashSet<String>,
}

impl Set {
    pub fn zip(self) -> Download {
        let set = Arc::new(self);
        let archive = Arc::new(Mutex::new(Archive::new(set.pith.now())));

        let (writer, pith, format) = (archive.clone(), set.pith.clone(), set.format);
        let images = set.clone().draw(move |link, drawing| {
            writer.lock().add_image(&link, link.short_url(&pith), format.extension(), &format.draw(&drawing))
        });
        let images = images.map(|page| page?.into_iter().collect::<io::Result<()>>().map_err(broken));

        // The links are read a second time, since their destinations could take 160 MB.
        let writer = archive.clone();
        let heading = stream::once(async move { writer.lock().begin_list().map_err(broken) });
        let writer = archive.clone();
        let rows = stream::iter(set.pages()).then(move |ids| {
            let (set, writer) = (set.clone(), writer.clone());
            async move {
                let links = set.links(&ids).await?;
                writer.lock().list(links).map_err(broken)
            }
        });
        let writer = archive.clone();
        let end = stream::once(async move { writer.lock().finish().map_err(broken) });

        let steps = images.chain(heading).chain(rows).chain(end);
        let chunks = steps
            .map(move |step: Result<()>| step.map(|()| std::mem::take(&mut *archive.lock().outbox.0.lock())));
        Download { file_name: "qr-codes.zip".into(), media_type: "application/zip", chunks: chunks.boxed() }
    }
}

impl Archive {
    fn new(now: Time) -> Self {
        let (outbox, at) = (Outbox::default(), Zone::default().local(now));
        let [month, day, hour, minute] = [at.month(), at.day(), at.hour(), at.minute()].map(i8::unsigned_abs);
        let at = zip::DateTime::from_date_and_time(at.year().unsigned_abs(), month, day, hour, minute, 0);
        Self {
            zip: Some(ZipWriter::new_stream(outbox.clone())),
            outbox,
            options: SimpleFileOptions::default().last_modified_time(at.unwrap_or_default()),
            files: HashMap::new(),
            folded_names: HashSet::new(),
        }
    }

    fn add_image(&mut self, link: &Link, short_url: String, extension: &str, bytes: &[u8]) -> io::Result<()> {
        let stem = stem_of(link);
        // `aB3` and `Ab3` are two codes, and on most computers one file.
        let mut names = (1..).map(|n| {
            if n == 1 { format!("{stem}.{extension}") } else { format!("{stem} ({n}).{extension}") }
        });
        let name = names.find(|name| self.folded_names.insert(fold(name))).unwrap_or_default();
        self.start(&name)?.write_all(bytes)?;
        self.files.insert(link.id, [name, short_url]);
        Ok(())
    }

    fn begin_list(&mut self) -> io::Result<()> {
        self.start("links.csv")?.write_all(&spreadsheet::rows([["file", "short_url", "url", "title"]]))
    }

    fn list(&mut self, links: Vec<Link>) -> io::Result<()> {
        let rows = spreadsheet::rows(links.into_iter().filter_map(|link| {
            let [file, short_url] = self.files.remove(&link.id)?;
            Some([file, short_url, link.destination.as_str().into(), link.title.unwrap_or_default()])
        }));
        self.zip.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(&rows)
    }

    fn start(&mut self, name: &str) -> io::Result<&mut impl Write> {
        let zip = self.zip.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        zip.start_file(name, self.options)?;
        Ok(zip)
    }

    fn finish(&mut self) -> io::Result<()> {
        Ok(self.zip.take().map(ZipWriter::finish).transpose().map(drop)?)
    }
}

/// The address, as far as a file's name can hold it. A spreadsheet would take a leading `-` for a formula.
fn stem_of(link: &Link) -> String {
    let address = if link.address().len() > MAX_STEM_BYTES { &link.code } else { link.address() };
    let first = address.split('.').next().unwrap_or_default().to_ascii_lowercase();
    let is_device = DEVICES.contains(&first.strip_suffix(|c: char| c.is_ascii_digit()).unwrap_or(&first));
    let stem = address.replace(|c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c), "_");
    if is_device || stem.starts_with('-') { format!("_{stem}") } else { stem }
}

fn broken(error: io::Error) -> Error {
    Error::invalid("format", format!("The archive couldn’t be written: {error}."))
}

/// What has been written and not yet sent.
#[derive(Clone, Default)]
struct Outbox(Arc<Mutex<Vec<u8>>>);

impl Write for Outbox {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
