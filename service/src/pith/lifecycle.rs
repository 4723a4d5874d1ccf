//! Opening the database, starting the background work, and stopping it.

use crate::events::Cursor;
use crate::supervisor::Task;
use crate::{
    LinkSettings, OpenError, Pith, Schema, clicks, domains, health, instance, jobs, moderation, nodes,
    resolve, store, webhooks,
};
use std::time::Duration;

impl Pith {
    /// Checks the database, and loads the link settings that the last server recorded.
    pub async fn open(&self, schema: Schema) -> Result<(), OpenError> {
        self.connect(schema).await?;
        moderation::reload_all(self).await.map_err(|error| self.store.unreachable(error))
    }

    async fn connect(&self, schema: Schema) -> Result<(), OpenError> {
        self.store.check_schema(schema).await?;
        let load = async {
            let id = instance::establish(self).await?;
            self.instance_id.get_or_init(|| id);
            self.use_link_settings(instance::get(self.store.read()).await?.unwrap_or_default());
            Ok::<_, sea_orm::DbErr>(())
        };
        load.await.map_err(|error| self.store.unreachable(error))
    }

    /// Makes this the only server of its data folder, until it stops.
    pub fn claim_data_folder(&self) -> Result<(), OpenError> {
        self.journal.claim()
    }

    /// Opens the database as a server does, and starts the background work. If it fails with
    /// [`OpenError::Unreachable`], it can be called again.
    pub async fn start(&self, mut settings: LinkSettings) -> Result<(), OpenError> {
        self.connect(Schema::Upgrade).await?;
        settings.idling = settings.idling.following(self.link_settings().idling, self.now());
        let prepare = async {
            // A restart with the same settings needn't write, and so works on a locked or full database.
            if *self.link_settings() != settings {
                domains::remember_main(self, &settings.base_url).await?;
                instance::set(self.store.write(), &settings).await?;
            }
            // The rules are read after the cursor, so that no change falls between the two.
            let cursor = Cursor::now(&self.store).await?;
            resolve::recall_edits(self).await?;
            moderation::reload_all(self).await.map(|()| cursor)
        };
        let cursor = prepare.await.map_err(|error| self.store.unreachable(error))?;
        self.use_link_settings(settings);

        clicks::start(self).await;
        resolve::start_following(self, cursor);
        self.supervise(Task::Jobs, jobs::work);
        self.supervise(Task::Webhooks, webhooks::work);
        store::watch(self);
        if nodes::reports(self) {
            self.supervise(Task::NodeReport, nodes::keep_reporting);
        }
        self.health.mark_started();
        Ok(())
    }

    /// Ends the background work, counts the last clicks and closes the database.
    pub async fn stop(&self) {
        self.stopping.cancel();
        self.tasks.close();
        let finish = async {
            self.tasks.wait().await;
            if health::has_started(self) {
                // Another node can take them up at once. If this fails, their claims run out instead.
                let _ = tokio::time::timeout(Duration::from_secs(1), jobs::hand_back(self)).await;
                clicks::finish(self).await;
            }
            self.store.close().await;
        };
        if tokio::time::timeout(self.drain_timeout, finish).await.is_err() {
            tracing::warn!(
                "stopping with clicks still in the journal; the next start counts them, or `pith journal drain`"
            );
        }
        self.journal.data_folder.release();
    }

    /// Runs a task until the node stops, starting it again if it panics.
    pub(crate) fn supervise<F>(&self, task: Task, start: impl Fn(Pith) -> F + Send + Sync + 'static)
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let pith = self.clone();
        self.spawn(async move { pith.supervisor.run(task, || start(pith.clone())).await });
    }

    /// Runs background work, which is dropped at any await point when the node stops.
    pub(crate) fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.tasks.spawn(self.stopping.clone().run_until_cancelled_owned(work));
    }
}
