use std::time::Duration;

use rand::SeedableRng;
use service::features::machines::shards;
use service::identity::accounts::{Email, keys, operator};
use service::storage::LinkSettings;
use service::storage::shards::NewShard;
use service::{Clock, Config, Operator, Pith, Scope};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use super::{Client, TestDatabase};

pub const PASSWORD: &str = "plum orchard lantern ferry";

/// A server in this process. It trusts loopback as a proxy, so a test can come from any address.
pub struct App {
    pub pith: Pith,
    pub clock: Clock,
    pub database: TestDatabase,
    /// Someone with no session and no key.
    pub visitor: Client,
}

pub struct Settings {
    pub config: Config,
    pub links: LinkSettings,
    pub http: pith::http::Options,
}

impl App {
    pub async fn start() -> Self {
        Self::with(|_| {}).await
    }

    pub async fn with(adjust: impl FnOnce(&mut Settings)) -> Self {
        let app = Self::on(TestDatabase::migrated().await, adjust).await;
        if std::env::var_os("PITH_TEST_SHARDS").is_some() {
            add_shard(&app, "one", "0-4,a-h,A-H", None).await;
            add_shard(&app, "two", "5-7,i-q,I-Q", None).await;
        }
        app
    }

    pub async fn on(database: TestDatabase, adjust: impl FnOnce(&mut Settings)) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let base = format!("http://{}", listener.local_addr().unwrap());
        let mut settings = Settings {
            config: Config {
                random: SeedableRng::seed_from_u64(1),
                ..Config::new(database.url.parse().unwrap(), database.data_dir())
            },
            links: LinkSettings {
                base_url: base.parse().unwrap(),
                fetch_titles: false,
                check_hours: Some(0),
                ..Default::default()
            },
            http: http_options(),
        };
        adjust(&mut settings);

        let clock = settings.config.clock.clone();
        let pith = Pith::new(settings.config);
        serve(listener, &pith, settings.links, settings.http).await;
        Self { pith, clock, database, visitor: Client::new(&base) }
    }

    /// Starts another node on the same database, and returns its address.
    pub async fn second_node(&self) -> String {
        self.node(|_| {}).await
    }

    pub async fn node(&self, adjust: impl FnOnce(&mut Config)) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let base = format!("http://{}", listener.local_addr().unwrap());
        let folder = self.database.data_dir().join(listener.local_addr().unwrap().port().to_string());
        let mut config =
            Config { clock: self.clock.clone(), ..Config::new(self.database.url.parse().unwrap(), folder) };
        adjust(&mut config);
        let pith = Pith::new(config);
        serve(listener, &pith, LinkSettings::clone(&self.pith.store.link_settings()), http_options()).await;
        base
    }

    /// A new user, `NAME@example.com`, with a session and a write key.
    pub async fn user(&self, name: &str) -> Client {
        self.add(name, Scope::Write).await
    }

    /// A new admin, `admin@example.com`, with a session and an admin key.
    pub async fn admin(&self) -> Client {
        self.add("admin", Scope::Admin).await
    }

    async fn add(&self, name: &str, scope: Scope) -> Client {
        operator::add_user(&self.pith.identity, Operator, &email(name), PASSWORD, scope == Scope::Admin)
            .await
            .unwrap();
        let client = self.key(name, scope).await;
        assert_eq!(client.sign_in(name, PASSWORD).await.status, 303);
        client
    }

    /// A client with a new key of an existing user's, and no session.
    pub async fn key(&self, name: &str, scope: Scope) -> Client {
        self.browser().with_key(
            &keys::create(&self.pith.store, &self.actor(name).await, "test", scope, None).await.unwrap(),
        )
    }

    /// A new user, whose session and key are in their new shared workspace, "Print".
    pub async fn team(&self, name: &str) -> Client {
        let owner = self.user(name).await;
        let made = owner.form("/app/account/workspaces", &[("name", "Print")]).await.expect(303);
        owner.switch(made.header("location")).await
    }

    /// The same, in someone else's.
    pub async fn teammate(&self, owner: &Client, name: &str, role: &str) -> Client {
        let member = self.user(name).await;
        let token = owner.invite(role, "").await;
        let joined = member.form("/app/join", &[("token", &token)]).await.expect(303);
        member.switch(joined.header("location")).await
    }

    /// Puts the clock forward, and waits for the standing job that falls due.
    pub async fn pass(&self, time: Duration, task: &str) {
        let is_done = async || {
            let due = format!(
                "job WHERE task LIKE '%{task}%' AND (attempts > 0 OR run_at <= {})",
                self.clock.now().0 + 2_000
            );
            self.database.count(&due).await == 0
        };
        super::eventually(true, is_done).await;
        self.clock.advance(time);
        super::eventually(true, is_done).await;
        // After a long jump it waits a day, in case the clock is wrong.
        let now = self.clock.now().0;
        let put_off = format!("task LIKE '%{task}%' AND run_at > {}", now + 80_000_000);
        self.database.execute(&format!("UPDATE job SET run_at = {now} WHERE {put_off}")).await;
        super::eventually(true, is_done).await;
    }

    pub async fn actor(&self, name: &str) -> service::Actor {
        operator::act_as(&self.pith.identity, Operator, &email(name), None).await.unwrap()
    }

    pub fn browser(&self) -> Client {
        Client::new(&self.visitor.base)
    }
}

/// A new database, which takes the links that end in these characters.
pub async fn add_shard(app: &App, name: &str, characters: &str, region: Option<&str>) -> TestDatabase {
    let database = TestDatabase::new().await;
    let url = Some(database.url.clone());
    let region = region.map(String::from);
    let keys = characters.parse().ok();
    shards::add(
        &app.pith.store,
        Operator,
        NewShard { name: name.into(), url, direct_url: None, region, keys },
    )
    .await
    .unwrap();
    database
}

/// The server ends with the test's runtime.
async fn serve(listener: TcpListener, pith: &Pith, links: LinkSettings, http: pith::http::Options) {
    pith.claim_data_folder().await.unwrap();
    pith.start(links).await.unwrap();
    tokio::spawn(pith::http::serve(
        vec![pith::http::Listener::new(Some(listener), false)],
        pith.clone(),
        http,
        CancellationToken::new(),
    ));
}

fn http_options() -> pith::http::Options {
    let trusted_proxies = vec!["127.0.0.1/32".parse().unwrap()];
    pith::http::Options {
        trusted_proxies,
        location_header: None,
        city_header: None,
        idle_timeout: Duration::from_mins(10),
    }
}

fn email(name: &str) -> Email {
    Email::parse(&format!("{name}@example.com")).unwrap()
}
