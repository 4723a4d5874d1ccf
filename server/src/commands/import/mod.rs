//! `pith import`.

mod fetching;
mod telling;

use std::fs::File;
use std::io::{Write, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use service::features::imports::uploads::Progress;
use service::features::imports::{self, DateOrder, EVERY_DOMAIN, OldServer, Options, Shortener};
use service::links::bulk::{self, Asker};
use service::storage::Schema;
use service::{Actor, BulkChangeId, Pith};

use super::database::{act_as, with_database};
use super::input::seekable;
use crate::settings::{Links, Storage};

#[derive(clap::Args)]
pub struct Import {
    /// Another shortener's export or Pith's, a spreadsheet, a list, redirects or bookmarks; - for standard
    /// input. With --from, the old server's address
    #[arg(required_unless_present = "undo")]
    file: Option<PathBuf>,
    /// Fetch everything from a server of this kind: shlink, yourls, kutt or bitly. Its key is asked for, or
    /// read from standard input
    #[arg(long, value_name = "KIND")]
    from: Option<Shortener>,
    /// Take back an earlier import, by the number that it printed
    #[arg(long, value_name = "NUMBER", conflicts_with_all = ["file", "from", "dry_run"])]
    undo: Option<i64>,
    /// Whose links they become
    #[arg(long, value_name = "EMAIL")]
    user: String,
    /// The shared workspace to put them in [default: their own]
    #[arg(long, value_name = "NAME")]
    workspace: Option<String>,
    /// Say what would happen, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Change the links that are here already to what the file says
    #[arg(long)]
    update: bool,
    /// Give every link this tag; repeat it for more
    #[arg(long)]
    tag: Vec<String>,
    /// Put one domain's links on one of the workspace's, or with no THEIRS= all of them [default: the same
    /// domain if the workspace has it, or else the main one]
    #[arg(long, value_name = "THEIRS=OURS")]
    domain: Vec<String>,
    /// Take a column, named by its heading or its number, for a field such as url, alias or title, or for
    /// none
    #[arg(long, value_name = "THEIRS=OURS", value_parser = column)]
    column: Vec<(String, String)>,
    /// The encoding of text that has no byte-order mark, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// How to read a date such as 01/02/2024, if no other in the file shows it
    #[arg(long, value_name = "ORDER")]
    dates: Option<Dates>,
    /// The IANA zone of times that name none [default: UTC]
    #[arg(long, value_name = "NAME")]
    zone: Option<String>,
    /// Write a CSV with every row's short link, or why it was refused
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Write a CSV of the refused rows, to correct and import
    #[arg(long, value_name = "FILE")]
    refused: Option<PathBuf>,
    #[command(flatten)]
    links: Links,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Dates {
    DayFirst,
    MonthFirst,
}

fn column(text: &str) -> Result<(String, String), &'static str> {
    let (theirs, ours) = text.rsplit_once('=').ok_or("write it as \"Short name=alias\"")?;
    Ok((theirs.into(), ours.into()))
}

impl Import {
    pub fn run(self, storage: &Storage) -> Result<()> {
        with_database(storage, Schema::Require, async |pith| {
            pith.store.use_link_settings(self.links.over(&pith.store.link_settings())?);
            let actor = act_as(pith, &self.user, self.workspace.as_deref()).await?;
            let Some(source) = &self.file else {
                return undo(pith, &actor, BulkChangeId(self.undo.unwrap_or_default())).await;
            };
            let fetch = match self.from {
                Some(kind) => Some(
                    fetching::fetch(pith, &actor, OldServer::parse(kind, &source.to_string_lossy())?).await?,
                ),
                None => None,
            };
            let file = if let Some(fetch) = &fetch { fetch.file().await? } else { seekable(source)? };
            let options = self.options();
            let import = imports::Import::survey(&pith.importer, &actor, file, &options).await?;
            telling::describe(&import, &options)?;
            let progress = self.bring_in(pith, &actor, &import).await?;
            if let Some(path) = self.refused.as_ref().filter(|_| progress.tally.to_correct == 0) {
                std::fs::remove_file(path)?;
            }
            let summary = self.sum_up(&progress);
            if let Some(fetch) = fetch {
                fetch.end(&import.preview, progress).await?;
            }
            summary
        })
    }

    async fn bring_in(&self, pith: &Pith, actor: &Actor, import: &imports::Import) -> Result<Progress> {
        let report = self.report.as_deref().map(|path| begin(path, &imports::csv_heading())).transpose()?;
        let refused =
            self.refused.as_deref().map(|path| begin(path, &import.heading_of_refused())).transpose()?;
        let rows = import.preview.rows;
        if self.dry_run {
            let tally = telling::follow(import.dry_run()?, rows, report, refused).await?;
            return Ok(Progress { tally, ..Progress::default() });
        }
        let change = bulk::begin_import(&pith.store, actor).await?;
        writeln!(stdout(), "For a week, --undo {change} takes this import back.")?;
        let tally = telling::follow(import.run(change)?, rows, report, refused).await?;
        let proof = Some(telling::prove(import).await?);
        Ok(Progress { tally, change: Some(change), proof, ..Progress::default() })
    }

    /// A refused row or an old address that has strayed makes it a failure, so that a script notices.
    fn sum_up(&self, Progress { tally, proof, .. }: &Progress) -> Result<String> {
        let strays = proof.as_ref().map_or(0, |proof| proof.unintended);
        let counts = tally.in_words(|count| count.to_string());
        let summary = if self.dry_run {
            format!("Nothing was changed. A real run would end with: {counts}.")
        } else {
            counts + "."
        };
        match tally.remarks.iter().find(|it| it.outcome == imports::Outcome::Refused) {
            Some(first) => bail!("{summary} The first refused is line {}: {}", first.line, first.reason),
            None if strays > 0 => bail!("{summary} Old addresses that don’t lead where they did: {strays}."),
            None => Ok(summary),
        }
    }

    fn options(&self) -> Options {
        let pair = |mapping: &String| {
            let (theirs, ours) = mapping.split_once('=').unwrap_or((EVERY_DOMAIN, mapping));
            (theirs.into(), ours.into())
        };
        Options {
            domains: self.domain.iter().map(pair).collect(),
            columns: self.column.clone(),
            encoding: self.encoding.clone(),
            tags: self.tag.join(","),
            updates: self.update,
            date_order: self.dates.map(|dates| match dates {
                Dates::DayFirst => DateOrder::DayFirst,
                Dates::MonthFirst => DateOrder::MonthFirst,
            }),
            zone: self.zone.clone(),
        }
    }
}

fn begin(path: &Path, heading: &[u8]) -> Result<File> {
    let mut file =
        File::create_new(path).with_context(|| format!("can't make {} as a new file", path.display()))?;
    file.write_all(heading)?;
    Ok(file)
}

async fn undo(pith: &Pith, actor: &Actor, id: BulkChangeId) -> Result<String> {
    if bulk::find_import(&pith.store, actor, id).await?.is_none() {
        bail!("that workspace has had no import {id} in the last week");
    }
    let undoing = bulk::undo(&pith.link_store, actor, id, Asker::Polls).await?;
    let progress = bulk::finish(&pith.link_store, actor, undoing.id).await?.progress;
    for skip in &progress.skips {
        writeln!(stdout(), "/{}: {}", skip.address, skip.reason)?;
    }
    let summary = format!("{} undone, {} left as they are.", progress.changed, progress.refused);
    progress.stopped.map_or(Ok(summary.clone()), |why| bail!("{summary} Then it stopped: {why}"))
}
