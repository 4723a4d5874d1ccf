//! The first reading of a file, which changes nothing.

use std::fs::File;
use std::sync::Arc;

use domain::BaseUrl;
use tokio::sync::{Semaphore, mpsc};

use super::addresses::Addresses;
use super::cells::quoted;
use super::columns::Columns;
use super::fields::Field;
use super::preview::Preview;
use super::read::{Beyond, Reader, Record, refusal};
use super::repeats::{Repeats, Sightings};
use super::terms::Terms;
use super::{Importer, Options, cautions};
use crate::access::Permission::WriteLinks;
use crate::links::FileAddresses;
use crate::tasks::off_thread;
use crate::{Actor, Error, Result};

/// A small workbook can unpack to a large one, so files take turns.
static SURVEYING: Semaphore = Semaphore::const_new(1);

/// A file that has been read through once, with the options that it is to come in by.
#[derive(Clone)]
pub struct Import {
    pub preview: Preview,
    pub(super) importer: Arc<Importer>,
    pub(super) terms: Arc<Terms>,
    /// The main domain's.
    pub(super) main: Arc<BaseUrl>,
    pub(super) file: Arc<File>,
    pub(super) reader: Reader,
    pub(super) file_addresses: Arc<FileAddresses>,
    pub(super) repeats: Arc<Repeats>,
    /// Its rows name the product that they are from.
    pub(super) has_source: bool,
}

#[derive(Default)]
struct Survey {
    preview: Preview,
    /// Of the last link and of the last click, since the next most likely has the same.
    last: [Option<Columns>; 2],
    file_addresses: FileAddresses,
    sightings: Sightings,
    /// The columns that the user has assigned, and that the file has yet to show.
    unmet: Vec<String>,
}

impl Survey {
    fn add(&mut self, columns: &Columns, record: &Record, main: &BaseUrl) -> Result<()> {
        let last = &mut self.last[usize::from(record.is_click)];
        if last.as_ref() != Some(columns) {
            *last = Some(columns.clone());
            self.unmet.retain(|theirs| !columns.answers_to(theirs));
            if !record.is_click {
                self.preview.add_columns(columns);
            }
        }
        let addresses = Addresses::of(record, main);
        if !record.is_click {
            let spellings = addresses.spellings.iter().map(|it| it.trim_end_matches('/'));
            spellings.chain([record.get(Field::Code)]).for_each(|it| self.file_addresses.add(it));
            self.sightings.add(record, &addresses);
        }
        self.preview.add_row(record, &addresses)
    }

    fn read(&mut self, file: &File, reader: &Reader, main: &BaseUrl) -> Result<()> {
        let Beyond { total, sheets } =
            match reader.read(file, &mut |columns, record| self.add(columns, &record, main)) {
                Err(unread) if unread.field() == Some("encoding") => {
                    self.preview = Preview::default();
                    (self.preview.question, self.preview.needs_encoding) = (Some(unread.to_string()), true);
                    return Ok(());
                }
                beyond => beyond?,
            };
        let preview = &mut self.preview;
        if let [None, Some(of_clicks)] = &self.last {
            preview.add_columns(of_clicks);
        }
        let links = preview.rows - preview.clicks;
        if let Some(total) = total.filter(|total| *total > links) {
            return Err(refusal(format!(
                "The file says that its server has {total} links, and holds {links}: {} are missing. Import \
                 straight from the server, which fetches every page: pith import --from.",
                total - links
            )));
        }
        if preview.product.is_empty() && preview.rows > 0 {
            preview.product = "a table of links".into();
            preview.question = Some("No field is taken for the destination. Say which one has it.".into());
        }
        preview.cautions.extend(cautions::of_sheets(&sheets));
        match self.unmet.first().filter(|_| preview.rows > 0) {
            Some(theirs) => {
                Err(Error::invalid("column", format!("The file has no column {}.", quoted(theirs))))
            }
            None => Ok(()),
        }
    }
}

impl Import {
    pub async fn survey(
        importer: &Arc<Importer>,
        actor: &Actor,
        file: File,
        options: &Options,
    ) -> Result<Self> {
        actor.require(WriteLinks)?;
        let reader = Reader::new(options)?;
        let (importer, actor, options) = (importer.clone(), actor.clone(), options.clone());
        let turn = SURVEYING.acquire().await;
        off_thread(move || {
            let _turn = turn;
            let unmet = options.columns.iter().map(|(theirs, _)| theirs.clone()).collect();
            let mut survey = Survey { unmet, ..Survey::default() };
            let main = importer.store.link_settings().base_url.clone();
            survey.read(&file, &reader, &main)?;
            let Survey { mut preview, last: [last, _], file_addresses, sightings, .. } = survey;
            let terms = Terms::new(&importer.link_store, &actor, &preview, &options)?;
            let source = last.map_or("", |columns| columns.product.source);
            if !preview.is_click_log() {
                preview.cautions.extend(cautions::of(&preview, source, &terms));
            }
            Ok(Self {
                preview,
                importer,
                terms: terms.into(),
                main: main.into(),
                file: file.into(),
                reader,
                file_addresses: file_addresses.sorted().into(),
                repeats: sightings.end().into(),
                has_source: !source.is_empty(),
            })
        })
        .await
    }

    /// Of the domain here that gets the links of one in the file.
    pub fn host_for(&self, theirs: &str) -> String {
        self.terms.host_for(theirs)
    }

    /// Has a thread of its own work through the file, a little ahead of whoever takes what it sends. If they
    /// go away, its next send fails and ends the work. Nobody sees that error.
    pub(super) fn read_ahead<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self, &dyn Fn(T) -> Result<()>) -> Result<()> + Send + 'static,
    ) -> Result<mpsc::Receiver<Result<T>>> {
        if let Some(question) = &self.preview.question {
            return Err(Error::invalid(
                if self.preview.needs_encoding { "encoding" } else { "column" },
                question,
            ));
        }
        let (sender, receiver) = mpsc::channel(1);
        let import = self.clone();
        tokio::task::spawn_blocking(move || {
            let send = |next| sender.blocking_send(Ok(next)).map_err(|_| Error::outage());
            if let Err(error) = work(&import, &send) {
                let _ = sender.blocking_send(Err(error));
            }
        });
        Ok(receiver)
    }

    /// Its links, or else its clicks.
    pub(super) fn each_row(&self, of_clicks: bool, mut take: impl FnMut(Record) -> Result<()>) -> Result<()> {
        if self.preview.clicks == if of_clicks { 0 } else { self.preview.rows } {
            return Ok(());
        }
        let sink = &mut |_: &Columns, record: Record| {
            if record.is_click == of_clicks { take(record) } else { Ok(()) }
        };
        self.reader.read(&self.file, sink).map(drop)
    }
}
