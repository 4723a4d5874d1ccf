//! Opening the database, starting the background work, and stopping it.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use sea_orm::DbErr;
use sea_orm::sea_query::OnConflict;

use super::{Parts, Pith};
use crate::domains::admin;
use crate::features::backup::{self, BackupError, Occasion};
use crate::features::machines::nodes::keep_reporting;
use crate::features::machines::shortage;
use crate::features::{moderation, webhooks};
use crate::redirect::{click_id, journal, resolve};
use crate::statistics::{counting, own_database, unknown};
use crate::storage::events::Cursor;
use crate::storage::settings::{self, InstanceId, get, insert};
use crate::storage::{self, LinkSettings, OpenError, Schema, jobs, nodes};
use crate::tasks::Task;

impl Pith {
    /// Checks the database, and loads the link settings that the last server recorded.
    pub async fn open(&self, schema: Schema) -> Result<(), OpenError> {
        self.connect(schema).await?;
        self.load_rules().await.map_err(|error| self.store.unreachable(error))
    }

    async fn connect(&self, schema: Schema) -> Result<(), OpenError> {
        self.store.check_schema(schema).await?;
        let load = async {
            let id = establish(self).await?;
            self.store.instance_id.get_or_init(|| id);
            self.store.use_link_settings(settings::get(self.store.read()).await?.unwrap_or_default());
            Ok::<_, sea_orm::DbErr>(())
        };
        load.await.map_err(|error| self.store.unreachable(error))
    }

    /// For a database that is about to be migrated, where backups are on. It tries once in a process.
    pub async fn back_up_before_upgrade(&self) -> Result<(), BackupError> {
        if self.backups.schedule.is_on()
            && matches!(self.store.check_schema(Schema::Require).await, Err(OpenError::Older(_)))
            && !self.has_backed_up.swap(true, Relaxed)
        {
            let saved = self.backups.make(Occasion::Upgrade).await?;
            tracing::info!(file = %saved.file, "made a backup before upgrading the database");
        }
        Ok(())
    }

    async fn load_rules(&self) -> Result<(), DbErr> {
        self.link_store.reload_rules().await?;
        self.rules.reload_block_lists().await
    }

    /// Makes this the only server of its data folder, until it stops. From then on it answers visitors from
    /// its snapshot, if it has one, and says whether it does.
    pub async fn claim_data_folder(&self) -> Result<bool, OpenError> {
        self.redirector.journal.claim()?;
        self.store.keep_local_files(self.keeps_snapshot);
        self.store.set_answering(false);
        let has_snapshot = resolve::recall(&self.redirector).await;
        if let Some(instance_id) = self.redirector.resolver.snapshot.instance_id() {
            self.certificates.recall(instance_id);
            click_id::recall_key(&self.redirector, instance_id);
        }
        self.certificates.start_reading_files(&self.tasks);
        journal::start(&self.redirector).await;
        self.tasks.supervise(Task::DiskWatcher, &self.nodes, shortage::watch);
        if has_snapshot {
            self.redirector.resolver.begin_answering();
        }
        Ok(has_snapshot)
    }

    /// Opens the database as a server does, and starts the background work. If it fails with
    /// [`OpenError::Unreachable`], it can be called again.
    pub async fn start(&self, settings: LinkSettings) -> Result<(), OpenError> {
        self.try_to_start(settings).await.inspect_err(|_| self.redirector.resolver.make_do_with_snapshot())
    }

    async fn try_to_start(&self, mut settings: LinkSettings) -> Result<(), OpenError> {
        if let Err(error) = self.back_up_before_upgrade().await {
            // The upgrade is all or nothing, and without it no link would work.
            tracing::error!(%error, "the database is being upgraded with no backup");
        }
        self.connect(Schema::Upgrade).await?;
        settings.idling = settings.idling.following(self.store.link_settings().idling, self.store.now());
        let prepare = async {
            // A restart with the same settings needn't write, and so works on a locked or full database.
            if *self.store.link_settings() != settings {
                admin::remember_main(&self.store, &settings.base_url).await?;
                settings::set(self.store.write(), &settings).await?;
            }
            // The rules are read after the cursor, so that no change falls between the two.
            let cursor = resolve::resume(&self.redirector).await?;
            resolve::recall_edits(&self.redirector).await?;
            click_id::load_key(&self.redirector).await?;
            self.load_rules().await.map(|()| cursor)
        };
        let cursor = prepare.await.map_err(|error| self.store.unreachable(error))?;
        self.store.use_link_settings(settings);
        self.start_tasks(cursor).await;
        self.store.mark_started();
        self.redirector.resolver.begin_answering();
        Ok(())
    }

    /// All that a server does for as long as it runs. Each task is under the supervisor.
    async fn start_tasks(&self, cursor: Cursor) {
        let Parts { store, redirector, tasks, .. } = &**self;
        journal::keep_journal(redirector).await;
        store.set_answering(true);
        counting::start(redirector);
        resolve::start_following(redirector, cursor);
        tasks.spawn(backup::catch_up(self.backups.clone()));
        tasks.supervise(Task::Jobs, self, |pith| jobs::work(pith.store.clone(), pith.jobs.clone()));
        tasks.supervise(Task::Webhooks, &self.webhooks, webhooks::watch);
        tasks.supervise(Task::UnknownAddresses, redirector, unknown::keep_saving);
        storage::watch(store, tasks);
        own_database::watch(store, tasks);
        self.certificates.start(tasks).await;
        if nodes::are_reported(store) {
            tasks.supervise(Task::NodeReport, &self.nodes, keep_reporting);
        }
    }

    /// Ends the background work, counts the last clicks and closes the database.
    pub async fn stop(&self) {
        let finish = async {
            self.tasks.stop().await;
            journal::close(&self.redirector).await;
            self.redirector.resolver.snapshot.sync().await;
            if self.store.has_started() {
                // Another node can take them up at once. If this fails, their claims run out instead.
                let _ = tokio::time::timeout(Duration::from_secs(1), jobs::hand_back(&self.store)).await;
                counting::finish(&self.redirector).await;
                let _ = tokio::time::timeout(Duration::from_secs(1), unknown::save_waiting(&self.redirector))
                    .await;
            }
            self.store.close().await;
        };
        if tokio::time::timeout(self.drain_timeout, finish).await.is_err() {
            tracing::warn!(
                "stopping with clicks still in the journal; the next start counts them, \
                 or `pith journal drain`"
            );
        }
        self.store.data_folder.release();
    }
}

/// Gives a new database its id and its defaults, once.
pub(crate) async fn establish(pith: &Pith) -> Result<InstanceId, DbErr> {
    loop {
        if let Some(id) = get(pith.store.read()).await? {
            return Ok(id);
        }
        let txn = pith.store.begin().await?;
        if insert(&txn, &InstanceId(rand::random()), OnConflict::new().do_nothing().to_owned()).await? == 1 {
            moderation::add_default_words(&txn, pith.store.now()).await?;
            jobs::enqueue(&txn, pith.store.now(), pith.jobs.recurring.clone()).await?;
        }
        txn.commit().await?;
    }
}
