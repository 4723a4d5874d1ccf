//! The real binary, run as an operator runs it.

use std::fs;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};

use tokio::io::AsyncWriteExt;
use tokio::process::{Child, Command};

use super::{Client, PASSWORD, TestDatabase, eventually, postgres_server};

const BINARY: &str = env!("CARGO_BIN_EXE_pith");

/// A database, a data folder and the settings that go with them.
pub struct Install {
    pub database: TestDatabase,
    settings: Vec<(&'static str, String)>,
    /// A command that `serve` is run under.
    pub wrapper: Vec<String>,
}

pub struct Server {
    pub visitor: Client,
    pub child: Child,
    output: PathBuf,
}

impl Install {
    /// Its database is a copy of the template, and so has the same instance id as every other copy.
    pub async fn migrated() -> Self {
        Self::on(TestDatabase::migrated().await)
    }

    /// For a test of a first start, a migration or a restore, or of two instances that must differ.
    pub async fn empty() -> Self {
        Self::on(TestDatabase::new().await)
    }

    pub fn on(database: TestDatabase) -> Self {
        let settings = vec![
            ("DATABASE_URL", database.url.clone()),
            ("PITH_DATA_DIR", database.data_dir().display().to_string()),
            ("PITH_LISTEN", "127.0.0.1:0".into()),
            ("PITH_FETCH_TITLES", "false".into()),
            ("PITH_CHECK_HOURS", "0".into()),
        ];
        Self { database, settings, wrapper: Vec::new() }
    }

    /// The same settings, with a data folder of its own.
    pub fn another_node(&self, name: &str) -> Self {
        let mut node =
            Self { settings: self.settings.clone(), ..Self::on(TestDatabase::at(&self.database.url)) };
        node.set("PITH_DATA_DIR", node.database.data_dir().display())
            .set("PITH_NODE_NAME", format!("node-{name}"));
        node
    }

    /// Writes a file beside the data folder, and gives its path.
    pub fn file(&self, name: &str, contents: impl AsRef<[u8]>) -> String {
        let path = self.database.data_dir().with_file_name(name);
        fs::write(&path, contents).unwrap();
        path.display().to_string()
    }

    pub async fn output(&self, arguments: &str) -> std::process::Output {
        self.command(&[]).args(arguments.split(' ')).output().await.unwrap()
    }

    pub fn spawn(&self, arguments: &str) -> Child {
        self.command(&[]).args(arguments.split(' ')).spawn().unwrap()
    }

    pub fn set(&mut self, name: &'static str, value: impl ToString) -> &mut Self {
        self.settings.push((name, value.to_string()));
        self
    }

    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.settings.iter().map(|(name, _)| *name)
    }

    pub fn unset(&mut self, name: &str) {
        self.settings.retain(|(other, _)| *other != name);
    }

    /// Adds `admin@example.com`, whose links `sale` and `news` lead to `https://a.example/ALIAS`, and
    /// returns their admin key.
    pub async fn populate(&self) -> String {
        self.run("user add admin@example.com --admin").await.unwrap();
        for alias in ["sale", "news"] {
            self.shorten(alias).await;
        }
        self.run("key add admin@example.com --scope admin").await.unwrap()
    }

    /// On PostgreSQL, moves half of the links to a new shard.
    pub async fn shard_if_possible(&self) {
        if postgres_server().is_some() {
            self.run(&format!("shard add one {}", TestDatabase::new().await.url)).await.unwrap();
        }
    }

    pub async fn shorten(&self, alias: &str) -> String {
        self.run(&format!("shorten https://a.example/{alias} --user admin@example.com --alias {alias}"))
            .await
            .unwrap()
    }

    pub async fn run(&self, arguments: &str) -> Result<String, String> {
        self.run_with(arguments, PASSWORD).await
    }

    /// What a command printed: to standard output if it succeeded, and to standard error if not.
    pub async fn run_with(&self, arguments: &str, input: &str) -> Result<String, String> {
        let mut command = self.command(&[]);
        command
            .args(arguments.split(' '))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let _ = child.stdin.take().unwrap().write_all(format!("{input}\n").as_bytes()).await;
        let output = child.wait_with_output().await.unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap().trim_end().to_owned();
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    }

    pub async fn serve(&self) -> Server {
        let server = self.launch().await;
        eventually(200, async || server.visitor.get("/api/ready").await.status).await;
        server
    }

    /// Returns once it is listening, ready or not.
    pub async fn launch(&self) -> Server {
        let output = self.database.data_dir().with_file_name(format!("output-{}", rand::random::<u32>()));
        let file = fs::File::create(&output).unwrap();
        let child = self
            .command(&self.wrapper)
            .arg("serve")
            .stdout(file.try_clone().unwrap())
            .stderr(file)
            .spawn()
            .unwrap();
        let address = || {
            Some(
                fs::read_to_string(&output).ok()?.split_once("running at ")?.1.split_once('\n')?.0.to_owned(),
            )
        };
        eventually(Ok(()), async || address().map(drop).ok_or_else(|| fs::read_to_string(&output).unwrap()))
            .await;
        Server { visitor: Client::new(&address().unwrap()), child, output }
    }

    /// The journal's segments, oldest first.
    pub fn segments(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.database.data_dir().join("journal")).unwrap();
        let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "clicks"));
        paths.sort();
        paths
    }

    pub fn command(&self, wrapper: &[String]) -> Command {
        let mut words = wrapper.iter().map(String::as_str).chain([BINARY]);
        let mut command = Command::new(words.next().unwrap());
        command.args(words).env_clear().envs(std::env::var("PATH").map(|path| ("PATH", path)));
        command.envs(self.settings.clone()).kill_on_drop(true);
        command
    }
}

impl Server {
    pub fn output(&self) -> String {
        fs::read_to_string(&self.output).unwrap()
    }

    pub async fn kill(mut self) {
        self.child.kill().await.unwrap();
    }

    pub async fn terminate(&mut self) -> ExitStatus {
        Command::new("sh")
            .args(["-c", &format!("kill -TERM {}", self.child.id().unwrap())])
            .status()
            .await
            .unwrap();
        self.child.wait().await.unwrap()
    }

    /// Waits until it has every link on its disk.
    pub async fn has_snapshot(&self, key: &str) {
        eventually(1.0, async || super::metric(&self.visitor.with_key(key), "pith_snapshot_whole").await)
            .await;
    }

    /// The admin, with their key and a session.
    pub async fn admin(&self, key: &str) -> Client {
        let admin = Client::new(&self.visitor.base).with_key(key);
        admin.sign_in("admin", PASSWORD).await.expect(303);
        admin
    }
}
