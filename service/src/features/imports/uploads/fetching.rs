//! Making an import's file from an old server's pages. Each page is stored with the position after it, so a
//! fetch goes on where it stopped.

use std::fs::File;
use std::io::Write;
use std::sync::Arc;
use std::time::{Duration, Instant};

use flate2::Compression;
use flate2::write::GzEncoder;
use sea_orm::ActiveValue::Set;
use sea_orm::{
    ColumnTrait, DatabaseTransaction, EntityTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect,
};
use serde::{Deserialize, Serialize};

use super::entity::import::{ActiveModel, Column, Entity, Model, Stage};
use super::entity::key;
use super::entity::piece::Kind;
use super::job::{self, RunImport};
use super::record::{self, Progress, stored, theirs};
use super::{MAX_BYTES, pieces};
use crate::access::Permission::WriteLinks;
use crate::clock::DAY;
use crate::features::imports::servers::{self, Client, Position, Step};
use crate::features::imports::{Importer, OldServer, Options, Preview};
use crate::identity::workspaces;
use crate::links::bulk;
use crate::storage::events::json;
use crate::storage::jobs::{self, Job, Outcome};
use crate::{Actor, Error, ImportId, Operator, Result};

/// After a passing failure it waits a second, and then twice as long each time.
const MOST_RETRIES: u32 = 5;
/// Then other imports have theirs.
const TURN: Duration = Duration::from_secs(20);
const MAX_KEY_BYTES: usize = 1_024;

/// Stored as JSON, so a field is never renamed.
#[derive(Serialize, Deserialize)]
pub(super) struct Source {
    pub server: OldServer,
    position: Position,
    /// As stored, compressed.
    bytes: usize,
    is_whole: bool,
}

#[derive(Clone, Copy)]
pub struct Fetched {
    pub links: u64,
    pub links_in_all: Option<u64>,
    pub visits: u64,
}

impl Source {
    pub fn fetched(&self) -> Fetched {
        let Position { links, links_in_all, visits, .. } = self.position;
        Fetched { links, links_in_all, visits }
    }
}

pub struct Fetch {
    importer: Arc<Importer>,
    row: Model,
    source: Source,
    client: Client,
    key: String,
    most_bytes: usize,
    failures: u32,
}

fn checked(key: &str) -> Result<String> {
    match key.trim() {
        "" => Err(Error::invalid("key", "Give the old server’s API key.")),
        key if key.len() > MAX_KEY_BYTES || !key.bytes().all(|byte| byte.is_ascii_graphic()) => {
            Err(Error::invalid("key", "That isn’t an API key. Copy it again, with nothing round it."))
        }
        key => Ok(key.into()),
    }
}

/// Has a job fetch it, through the guard. The key is kept until that ends, one way or the other.
pub async fn fetch(
    importer: &Importer,
    actor: &Actor,
    (shortener, url): (&str, &str),
    key: &str,
    options: &Options,
) -> Result<ImportId> {
    actor.require(WriteLinks)?;
    let server = OldServer::parse(shortener.parse()?, url)?;
    let secret = checked(key)?;
    Client::guarded(&importer.outgoing, &server)?;
    let (txn, row) = open(importer, actor, server, options).await?;
    let is_under_way = key::Entity::delete_by_id(row.id).exec(&txn).await?.rows_affected > 0;
    let key = key::Model { import_id: row.id, secret };
    key::Entity::insert(key.into_active_model()).exec_without_returning(&txn).await?;
    if !is_under_way {
        jobs::enqueue(&txn, importer.store.now(), [RunImport { import: row.id, prepares: true }.to_queue()])
            .await?;
    }
    txn.commit().await?;
    importer.store.wake_jobs();
    Ok(row.id)
}

/// The workspace's fetch from that server that stopped in the last day, or else a new one.
async fn open(
    importer: &Importer,
    actor: &Actor,
    server: OldServer,
    options: &Options,
) -> Result<(DatabaseTransaction, Model)> {
    let store = &importer.store;
    let position = first_position(importer, actor, &server).await?;
    let txn = store.begin().await?;
    workspaces::lock(&txn, [actor.workspace_id]).await?;
    for row in theirs(actor).filter(Column::Stage.eq(Stage::Fetching)).all(&txn).await? {
        let Some(source) = source_of(&row).filter(|it| it.server == server) else { continue };
        if !source.is_whole && store.now().since(row.created_at) < DAY {
            let resumed =
                ActiveModel { account_id: Set(actor.account_id), ..Progress::default().at(Stage::Fetching) };
            row.save(&txn, resumed).await?;
            return Ok((txn, row));
        }
        key::Entity::delete_by_id(row.id).exec(&txn).await?;
        Entity::delete_by_id(row.id).exec(&txn).await?;
    }
    record::require_room(&txn, actor).await.map_err(|error| error.at("url"))?;
    let name = format!("{} at {}", server.shortener().name(), server.host());
    let source = Source { server, position, bytes: 0, is_whole: false };
    let row = record::insert(store, &txn, actor, &name, options, Some(&source)).await?;
    Ok((txn, row))
}

fn source_of(row: &Model) -> Option<Source> {
    stored(row.source.as_deref()?).ok()
}

/// It leaves out the visits that the last import from there brought in, if all of that stands.
async fn first_position(importer: &Importer, actor: &Actor, server: &OldServer) -> Result<Position> {
    let ended = theirs(actor).filter(Column::Stage.eq(Stage::Ended)).filter(Column::Source.is_not_null());
    let ended = ended.order_by_desc(Column::Id).limit(50).all(importer.store.read()).await?;
    let from_there =
        |row: &Model| Some((source_of(row).filter(|it| it.server == *server)?, stored(&row.progress).ok()?));
    if let Some((source, Progress { fault: None, change: Some(change), tally, .. })) =
        ended.iter().find_map(from_there)
        && tally.refused == 0
        && let Some(change) = bulk::find_import(&importer.store, actor, change).await?
        && change.progress.undone_by.is_none()
    {
        return Ok(Position::since(&source.position));
    }
    Ok(Position::default())
}

/// The job's turn.
pub(super) async fn carry_on(importer: &Arc<Importer>, row: Model) -> Result<Outcome> {
    let store = &importer.store;
    let key = key::Entity::find_by_id(row.id).one(store.read()).await?.map(|key| key.secret);
    let mut latest = row.clone();
    let turn = async {
        job::actor_of(importer, &row).await?.require(WriteLinks)?;
        let lost = || Error::refused("The fetch was cut short. Give the key again, and it goes on.");
        let (source, key) = source_of(&row).zip(key).ok_or_else(lost)?;
        let client = Client::guarded(&importer.outgoing, &source.server)?;
        let importer = importer.clone();
        let mut fetch =
            Fetch { importer, row: row.clone(), source, client, key, most_bytes: MAX_BYTES, failures: 0 };
        let began = Instant::now();
        loop {
            let pause = fetch.next().await;
            latest = fetch.row.clone();
            match pause? {
                Some(pause) if fetch.failures > 0 || began.elapsed() + pause < TURN => {
                    tokio::time::sleep(pause).await
                }
                pause => return Ok(pause),
            }
        }
    };
    let (stage, fault) = match turn.await {
        Ok(Some(pause)) => return Ok(Outcome::RepeatIn(pause)),
        Ok(None) => (Stage::Planning, None),
        Err(error) => (Stage::Fetching, Some(job::fault_of(&row, error)?)),
    };
    let txn = store.begin().await?;
    latest.save(&txn, Progress { fault, ..Progress::default() }.at(stage)).await?;
    key::Entity::delete_by_id(row.id).exec(&txn).await?;
    txn.commit().await?;
    Ok(if stage == Stage::Planning { Outcome::RepeatIn(Duration::ZERO) } else { Outcome::Done })
}

impl Fetch {
    /// For a command, which reaches any address and stores no key.
    pub async fn here(
        importer: &Arc<Importer>,
        _: Operator,
        actor: &Actor,
        server: OldServer,
        key: &str,
    ) -> Result<Self> {
        actor.require(WriteLinks)?;
        let (key, client) = (checked(key)?, Client::unguarded()?);
        let (txn, row) = open(importer, actor, server, &Options::default()).await?;
        let fault =
            Some("A command began this fetch. If that has stopped, run it again or go on here.".into());
        row.save(&txn, Progress { fault, ..Progress::default() }.at(Stage::Fetching)).await?;
        txn.commit().await?;
        let source = source_of(&row).ok_or(Error::NotFound)?;
        Ok(Self { importer: importer.clone(), row, source, client, key, most_bytes: usize::MAX, failures: 0 })
    }

    pub fn fetched(&self) -> Fetched {
        self.source.fetched()
    }

    /// Takes one step, and says how long to wait before the next, if there is one.
    pub async fn next(&mut self) -> Result<Option<Duration>> {
        let step = servers::step(&self.client, &self.source.server, &self.key, &self.source.position).await;
        let failures = std::mem::take(&mut self.failures);
        match step {
            Ok(Step::Page(lines, position)) => {
                self.source.position = position;
                self.keep(&lines).await.map(|()| Some(Duration::ZERO))
            }
            Ok(Step::Wait(pause)) => Ok(Some(pause)),
            Ok(Step::Done) if self.source.position.links == 0 => {
                self.start_again(Error::refused("The old server shows that key no links.")).await
            }
            Ok(Step::Done) => {
                self.source.is_whole = true;
                self.keep(&[]).await.map(|()| None)
            }
            Err(error) if servers::is_passing(&error) && failures < MOST_RETRIES => {
                self.failures = failures + 1;
                Ok(Some(Duration::from_secs(1 << failures)))
            }
            Err(error) if servers::is_passing(&error) => Err(Error::refused(error)),
            Err(error) if servers::must_start_again(&error) => self.start_again(error).await,
            Err(error) => Err(error),
        }
    }

    async fn start_again<T>(&mut self, why: Error) -> Result<T> {
        pieces::clear(self.importer.store.write(), self.row.id, Kind::File).await?;
        (self.source.position, self.source.bytes) = (Position::default(), 0);
        self.keep(&[]).await.and(Err(why))
    }

    /// Files of gzip can be joined end to end.
    async fn keep(&mut self, lines: &[u8]) -> Result<()> {
        let mut packed = Vec::new();
        if !lines.is_empty() {
            let mut gzip = GzEncoder::new(&mut packed, Compression::fast());
            gzip.write_all(lines).and_then(|()| gzip.try_finish()).map_err(Error::internal)?;
        }
        self.source.bytes += packed.len();
        if self.source.bytes > self.most_bytes {
            return Err(Error::refused(
                "The old server has more than 256 MiB to give. Use pith import --from.",
            ));
        }
        let source = Some(json(&self.source));
        let txn = self.importer.store.begin().await?;
        if !self.row.save(&txn, ActiveModel { source: Set(source.clone()), ..Default::default() }).await? {
            return Err(Error::refused("The import has been discarded, or is being fetched somewhere else."));
        }
        pieces::append(&txn, self.row.id, Kind::File, packed).await?;
        txn.commit().await?;
        self.row.source = source;
        Ok(())
    }

    /// On PostgreSQL, a command may have no data folder to put it in.
    pub async fn file(&self) -> Result<File> {
        pieces::load_file(&self.importer.store, self.row.id, tempfile::tempfile().map_err(Error::internal)?)
            .await
    }

    /// Records what a command made of it, so that the next fetches only what is new. A dry run has no change.
    pub async fn end(self, preview: &Preview, progress: Progress) -> Result<()> {
        if progress.change.is_none() {
            return self.discard().await;
        }
        let store = &self.importer.store;
        let ended = Progress { is_by_command: true, ..progress }.at(Stage::Ended);
        self.row.save(store.write(), ActiveModel { preview: Set(json(preview)), ..ended }).await?;
        Ok(pieces::delete_orphans(store).await?)
    }

    pub async fn discard(self) -> Result<()> {
        super::forget(&self.importer.store, self.row.id).await
    }
}
