//! Opening the database, starting the background work, and stopping it.

use crate::events::Cursor;
use crate::{LinkSettings, OpenError, Pith, Schema};
use crate::{clicks, domains, health, instance, jobs, moderation, nodes, resolve, store, webhooks};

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
        self.spawn(resolve::follow(self.clone(), cursor));
        self.spawn(jobs::work(self.clone()));
        self.spawn(webhooks::work(self.clone()));
        store::watch(self);
        if nodes::reports(self) {
            self.spawn(nodes::keep_reporting(self.clone()));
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

    /// Runs background work, which is dropped at any await point when the node stops.
    pub(crate) fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.tasks.spawn(self.stopping.clone().run_until_cancelled_owned(work));
    }
}
