//! Real servers of one test's own, on loopback.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use tokio::net::TcpStream;
use tokio::process::{Child, Command};

use super::{TestDatabase, eventually, host_of};

pub struct Postgres {
    pub url: String,
    pub folder: TempDir,
}

impl Postgres {
    pub fn start() -> Self {
        Self::made_by("start", &[])
    }

    /// A streaming replica of this one.
    pub fn replica(&self) -> Self {
        Self::made_by("follow", &[self.folder.path().to_str().unwrap()])
    }

    fn made_by(action: &str, more: &[&str]) -> Self {
        let mut postgres = Self { url: String::new(), folder: tempfile::tempdir().unwrap() };
        postgres.url = postgres.control(action, more);
        postgres
    }

    pub fn control(&self, action: &str, more: &[&str]) -> String {
        let mut script = std::process::Command::new(in_checkout("scripts/postgres.sh"));
        let output = script.arg(action).arg(self.folder.path()).args(more).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().trim().into()
    }

    pub fn database(&self) -> TestDatabase {
        TestDatabase::at(&self.url)
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.control("stop", &["immediate"]);
    }
}

/// It is killed when this is dropped.
pub struct Daemon {
    pub url: String,
    running: (Child, TempDir),
}

impl Daemon {
    pub async fn valkey() -> Self {
        let address = free_address();
        let mut command = Command::new("valkey-server");
        command.args(["--bind", "127.0.0.1", "--port", port_of(&address), "--save", ""]);
        Self::start(format!("redis://{address}"), command, tempfile::tempdir().unwrap()).await
    }

    /// A name server that has one TXT record, and asks no other.
    pub async fn dnsmasq(address: &str, name: &str, value: &str) -> Self {
        let mut command = Command::new("dnsmasq");
        command.args([
            "--no-daemon",
            "--conf-file=/dev/null",
            "--no-resolv",
            "--no-hosts",
            "--local=/example/",
            "--bind-interfaces",
        ]);
        command.args([
            "--listen-address=127.0.0.1",
            "--port",
            port_of(address),
            &format!("--txt-record={name},{value}"),
        ]);
        Self::start(format!("dns://{address}"), command, tempfile::tempdir().unwrap()).await
    }

    /// A mail server at `smtp`, which asks for a password. Its own URL is that of its API.
    pub async fn mailpit(smtp: &str, flags: &[String]) -> Self {
        let address = free_address();
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new("mailpit");
        command
            .args(["--listen", &address, "--smtp", smtp, "--disable-version-check", "--smtp-disable-rdns"])
            .args(flags);
        command.arg("--database").arg(folder.path().join("mail")).env("MP_SMTP_AUTH", "pith:p@ss");
        Self::start(format!("http://{address}"), command, folder).await
    }

    /// Pools transactions over fewer connections than one node would open. Logins are by MD5, since debug
    /// builds that log in together by SCRAM can take longer than a visitor waits.
    pub async fn pgbouncer(database: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let address = free_address();
        let users = folder.path().join("users");
        let settings = folder.path().join("pgbouncer.ini");
        let text = format!(
            "[databases]\n* = host=127.0.0.1 port={}\n[pgbouncer]\n\
             listen_addr = 127.0.0.1\nlisten_port = {}\n\
             unix_socket_dir =\nauth_type = md5\nauth_file = {}\npool_mode = transaction\n\
             default_pool_size = 8\nserver_round_robin = 1\n",
            port_of(host_of(database)),
            port_of(&address),
            users.display()
        );
        fs::write(&users, format!(r#""pith" "{}""#, password_of(database)))
            .and(fs::write(&settings, text))
            .unwrap();
        fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).unwrap();
        let mut command = Command::new("pgbouncer");
        command.args(rustix::process::geteuid().is_root().then_some("--user=nobody")).arg(settings);
        Self::start(database.replace(host_of(database), &address), command, folder).await
    }

    /// HAProxy, as `deploy` sets it before nodes.
    pub async fn balancer(nodes: &[String; 3]) -> Self {
        let address = free_address();
        let mut command = Command::new("haproxy");
        command.arg("-f").arg(in_checkout("deploy/haproxy-nodes.cfg")).env("FRONT", &address);
        command.envs(["NODE_1", "NODE_2", "NODE_3"].into_iter().zip(nodes));
        Self::start(format!("http://{address}"), command, tempfile::tempdir().unwrap()).await
    }

    /// HAProxy, as `deploy` sets it before PostgreSQL.
    pub async fn to_the_primary(first: &Postgres, second: &Postgres) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let address = free_address();
        let mut command = Command::new("haproxy");
        let check = folder.path().join("is-primary.sh");
        std::os::unix::fs::symlink(in_checkout("deploy/is-primary.sh"), &check).unwrap();
        fs::write(
            folder.path().join("postgres-login"),
            format!("user=pith password={}", password_of(&first.url)),
        )
        .unwrap();
        let path = ["POSTGRES_BIN", "PATH"].map(|name| std::env::var(name).unwrap_or_default()).join(":");
        command
            .arg("-f")
            .arg(in_checkout("deploy/haproxy-postgres.cfg"))
            .env("IS_PRIMARY", check)
            .env("PATH", path);
        command.envs([
            ("PRIMARY", &*address),
            ("POSTGRES_1", host_of(&first.url)),
            ("POSTGRES_2", host_of(&second.url)),
        ]);
        let daemon = Self::start(first.url.replace(host_of(&first.url), &address), command, folder).await;
        eventually(true, async || daemon.log().contains("primary/second is DOWN")).await;
        daemon
    }

    /// nginx, with this in its one server block.
    pub async fn nginx(included: &[u8]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let address = free_address();
        let at = folder.path().display();
        let temporary =
            ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(|it| format!("{it}_temp_path {at};"));
        let settings = format!(
            "daemon off; master_process off; pid {at}/pid; events {{}}
             http {{ access_log off; {}
                    server {{ listen {address}; root {at}/none; include {at}/links; }} }}",
            temporary.concat()
        );
        fs::write(folder.path().join("links"), included)
            .and(fs::write(folder.path().join("conf"), settings))
            .unwrap();
        let mut command = Command::new("nginx");
        command.args(["-e", "stderr", "-c"]).arg(folder.path().join("conf"));
        Self::start(format!("http://{address}"), command, folder).await
    }

    /// Caddy, with this in its one site block.
    pub async fn caddy(imported: &[u8]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let address = free_address();
        let settings = format!(
            "{{\n admin off\n}}\n:{} {{\n bind 127.0.0.1\n import links\n respond 404\n}}\n",
            port_of(&address)
        );
        fs::write(folder.path().join("links"), imported)
            .and(fs::write(folder.path().join("Caddyfile"), settings))
            .unwrap();
        let mut command = Command::new("caddy");
        command.arg("run").current_dir(&folder).env("HOME", folder.path()).env("SECRET", "leaked");
        Self::start(format!("http://{address}"), command, folder).await
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.running.1.path().join("log")).unwrap()
    }

    pub async fn start(url: String, mut command: Command, folder: TempDir) -> Self {
        let log = fs::File::create(folder.path().join("log")).unwrap();
        let child = command.stdout(log.try_clone().unwrap()).stderr(log).kill_on_drop(true).spawn().unwrap();
        let log = || fs::read_to_string(folder.path().join("log")).unwrap();
        eventually(Ok(()), async || TcpStream::connect(host_of(&url)).await.map(drop).map_err(|_| log()))
            .await;
        Self { url, running: (child, folder) }
    }
}

/// Below the range that the system hands out, so that nothing takes it while a server restarts.
pub fn free_address() -> String {
    let addresses = std::iter::repeat_with(|| format!("127.0.0.1:{}", rand::random_range(5_000..15_000)));
    addresses.into_iter().find(|address| std::net::TcpListener::bind(address).is_ok()).unwrap()
}

pub fn port_of(address: &str) -> &str {
    address.rsplit(':').next().unwrap()
}

fn password_of(url: &str) -> &str {
    url.split([':', '@']).nth(2).unwrap()
}

pub fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}
