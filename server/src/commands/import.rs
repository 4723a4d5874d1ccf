use std::fs::File;
use std::io::{Write, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use indicatif::{ProgressBar, ProgressStyle};
use service::features::imports::{self, DateOrder, Options, Preview, RowCounts, Run};
use service::storage::Schema;
use service::{Actor, Pith, domains};

use super::database::{act_as, with_database};
use super::input::seekable;
use crate::settings::{Links, Storage};

#[derive(clap::Args)]
pub struct Import {
    /// An export of Bitly, Shlink, Dub, YOURLS, Kutt, Rebrandly or Pith, a spreadsheet or a list; - for
    /// standard input
    file: PathBuf,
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
    /// How to read a date such as 01/02/2024, if no other in the file shows it
    #[arg(long, value_name = "ORDER")]
    dates: Option<Dates>,
    /// The IANA zone of times that name none [default: UTC]
    #[arg(long, value_name = "NAME")]
    zone: Option<String>,
    /// Write a CSV with every row's short link, or why it was refused
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    #[command(flatten)]
    links: Links,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Dates {
    DayFirst,
    MonthFirst,
}

impl Import {
    pub fn run(self, storage: &Storage) -> Result<()> {
        with_database(storage, Schema::Require, async |pith| {
            pith.store.use_link_settings(self.links.over(&pith.store.link_settings())?);
            let actor = act_as(pith, &self.user, self.workspace.as_deref()).await?;
            let import = imports::Import::survey(&actor, seekable(&self.file)?).await?;
            let options = self.options(&import.preview);
            let run = import.run(&pith.importer, &actor, &options, self.dry_run)?;
            let report = self.report.as_deref().map(begin_report).transpose()?;
            describe(pith, &actor, &import.preview, &options)?;
            self.sum_up(&follow(run, import.preview.rows, report).await?)
        })
    }

    /// Any refused row makes it a failure, so that a script notices.
    fn sum_up(&self, tally: &RowCounts) -> Result<String> {
        let counts = tally.in_words(|count| count.to_string());
        let summary = if self.dry_run {
            format!("Nothing was changed. A real run would end with: {counts}.")
        } else {
            counts + "."
        };
        match tally.remarks.iter().find(|it| it.outcome == imports::Outcome::Refused) {
            Some(first) => bail!("{summary} The first refused is line {}: {}", first.line, first.reason),
            None if tally.refused > 0 => bail!(summary),
            None => Ok(summary),
        }
    }

    fn options(&self, preview: &Preview) -> Options {
        let pairs = |mapping: &String| match mapping.split_once('=') {
            Some((theirs, ours)) => vec![(theirs.into(), ours.into())],
            None => preview.domains.keys().map(|theirs| (theirs.clone(), mapping.clone())).collect(),
        };
        Options {
            domains: self.domain.iter().flat_map(pairs).collect(),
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

fn begin_report(path: &Path) -> Result<File> {
    let mut file = File::create_new(path)
        .with_context(|| format!("can't make the report as a new file, {}", path.display()))?;
    file.write_all(&imports::csv_heading())?;
    Ok(file)
}

/// Runs it to its end under a progress bar, and prints each remark as it comes.
async fn follow(mut run: Run, rows: u64, mut report: Option<File>) -> Result<RowCounts> {
    let style = ProgressStyle::with_template("{wide_bar} {human_pos} of {human_len}, {eta} left")?;
    let bar = ProgressBar::new(rows).with_style(style);
    let mut tally = RowCounts::default();
    let cut_short =
        |tally: &RowCounts| format!("stopped after {} rows; run it again for the rest", tally.rows());
    while let Some(lines) = run.next().await.with_context(|| cut_short(&tally))? {
        tally.add(&lines);
        if let Some(file) = &mut report {
            file.write_all(&imports::csv_of(&lines))?;
        }
        let mut remarks = lines.iter().filter(|it| !it.reason.is_empty());
        bar.suspend(|| {
            remarks.try_for_each(|it| {
                writeln!(stdout(), "Line {} {}: {}", it.line, it.outcome.name(), it.reason)
            })
        })?;
        bar.inc(lines.len() as u64);
    }
    bar.finish_and_clear();
    Ok(tally)
}

fn describe(pith: &Pith, actor: &Actor, preview: &Preview, options: &Options) -> Result<()> {
    let mut out = stdout().lock();
    if preview.rows == 0 {
        return Ok(writeln!(out, "The file has no rows.")?);
    }
    writeln!(out, "This is {}. Rows: {}.", preview.product, preview.rows)?;
    for (heading, meaning) in &preview.columns {
        writeln!(out, "  {heading} → {}", meaning.as_deref().unwrap_or("not used"))?;
    }
    for (theirs, rows) in &preview.domains {
        let chosen =
            options.domains.iter().rfind(|(host, _)| host.eq_ignore_ascii_case(theirs)).map(|(_, ours)| ours);
        let ours = domains::named(&pith.domains, actor, chosen.unwrap_or(theirs))
            .unwrap_or_default()
            .base_url(&pith.domains);
        writeln!(
            out,
            "  {rows} on {} → {}",
            if theirs.is_empty() { "no domain" } else { theirs },
            ours.authority()
        )?;
    }
    if preview.doubtful_date.is_some() && preview.date_order().or(options.date_order).is_none() {
        writeln!(out, "Some dates can be read two ways. Add --dates day-first or --dates month-first.")?;
    }
    Ok(())
}
