use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::rig::{Client, Install, PASSWORD, eventually, free_address};

#[track_caller]
fn fails_with(outcome: Result<String, String>, words: &str) {
    let message = outcome.unwrap_err();
    assert!(message.contains(words) && message.lines().count() == 1, "{message}");
}

#[tokio::test]
async fn serve_prints_a_set_up_link_logs_no_secret_and_stops_cleanly() {
    let mut install = Install::empty().await;
    let mut server = install.set("PITH_LOG_FORMAT", "json").set("PITH_LOG", "debug").serve().await;
    eventually(true, async || server.output().contains("/app/setup?token=")).await;
    let token = server.output().split_once("?token=").unwrap().1[..32].to_owned();
    let admin = &server.visitor;
    admin.get(&format!("/app/setup?token={token}")).await.expect(200);
    admin
        .form("/app/setup", &[("token", &token), ("email", "admin@example.com"), ("password", PASSWORD)])
        .await
        .expect(303);
    let key = install.run("key add admin@example.com").await.unwrap();
    admin.with_key(&key).link("sale", "https://a.example/?private").await;
    admin.get("/sale?private").await.expect(302);

    assert!(server.terminate().await.success());
    assert_eq!(install.database.column::<i64>("SELECT clicks FROM link_total").await, [1]);
    assert_eq!(install.segments().len(), 0);
    let output = server.output();
    let log: Vec<Value> = output.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    assert!(log.iter().any(|line| line["path"] == "/app/setup" && line["status"] == 303), "{output}");
    assert!(
        [&token, &key, PASSWORD, "private"].iter().all(|secret| !json!(log).to_string().contains(secret)),
        "{output}"
    );
}

#[tokio::test]
async fn serve_goes_on_when_nothing_can_be_written_to_its_output() {
    let mut install = Install::migrated().await;
    let address = free_address();
    let (reader, closed_pipe) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = install.set("PITH_LISTEN", &address).command(&[]);
    let _server = command.arg("serve").stdout(closed_pipe).stderr(Stdio::null()).spawn().unwrap();
    eventually(true, async || tokio::net::TcpStream::connect(&address).await.is_ok()).await;
    let visitor = Client::new(&format!("http://{address}"));
    eventually(200, async || visitor.get("/api/ready").await.status).await;
}

#[tokio::test]
async fn what_pith_writes_is_private() {
    let install = Install::empty().await;
    let _server = install.serve().await;
    let files = std::fs::read_dir(install.database.data_dir()).unwrap().map(|entry| entry.unwrap().path());
    for path in files.chain(install.segments()) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}

#[tokio::test]
async fn only_some_commands_create_or_upgrade_a_database_and_none_touches_a_newer_one() {
    let install = Install::empty().await;
    let place = install.database.url.rsplit('/').next().unwrap();
    for command in
        ["key add a@example.com", "user passwd a@example.com", "shorten a.example --user a@example.com"]
    {
        fails_with(install.run(command).await, &format!("{place}; run `pith serve`"));
    }
    assert!(!install.database.data_dir().exists());
    let (first, second) = tokio::join!(install.run("migrate"), install.run("migrate"));
    assert_eq!(first.unwrap(), second.unwrap());

    install.database.execute("DELETE FROM seaql_migrations WHERE version LIKE 'm04%'").await;
    fails_with(install.run("user add a@example.com").await, "older release");
    install.database.execute("INSERT INTO seaql_migrations VALUES ('m99_future', 0)").await;
    for command in ["migrate", "serve", "user add a@example.com"] {
        fails_with(install.run(command).await, "newer release");
    }
    assert_eq!(install.database.count("seaql_migrations WHERE version LIKE 'm04%'").await, 0);
}

#[tokio::test]
async fn commands_fail_with_one_clear_line() {
    let mut install = Install::migrated().await;
    install.populate().await;
    fails_with(install.run("user add ADMIN@example.com").await, "already uses");
    fails_with(install.run_with("user add a@example.com", "password").await, "too easy");
    fails_with(install.run("key add nobody@example.com").await, "nobody@example.com");
    fails_with(
        install.run("key add admin@example.com --scope all").await,
        "read, write, members, admin or metrics",
    );
    fails_with(install.run("shorten b.example --user admin@example.com --alias sale").await, "taken");
    fails_with(install.run("shorten b.example --user admin@example.com --alias login").await, "reserved");
    fails_with(install.run("serve --code-length 3").await, "from 4 to 12");
    assert!(install.run("serve --schemes https,javascript").await.unwrap_err().contains("can run code"));
    fails_with(
        install.set("DATABASE_URL", "mysql://me:secret@db/x").run("migrate").await,
        "must look like postgres://",
    );
}

#[tokio::test]
async fn commands_work_beside_a_server_with_the_settings_that_it_recorded() {
    let mut install = Install::migrated().await;
    let key = install.populate().await;
    let server = install.set("PITH_BASE_URL", "http://go.example").set("PITH_CODE_LENGTH", 9).serve().await;
    let admin = server.admin(&key).await;
    for name in ["PITH_BASE_URL", "PITH_CODE_LENGTH", "DATABASE_URL"] {
        install.unset(name);
    }
    let url_file = install.database.data_dir().join("url");
    std::fs::write(&url_file, format!("{}\n", install.database.url)).unwrap();
    install.set("DATABASE_URL_FILE", url_file.display());

    let short_url = install.run("shorten b.example --user admin@example.com").await.unwrap();
    let code = short_url.strip_prefix("http://go.example/").unwrap();
    assert_eq!((code.len(), &*server.visitor.follow(&format!("/{code}")).await), (9, "https://b.example/"));
    let told = install
        .run("shorten b.example --user admin@example.com --alias b --base-url https://other.example")
        .await;
    assert_eq!(told.unwrap(), "https://other.example/b");

    install.run_with("user passwd admin@example.com", "quiet harbour maple drum\r").await.unwrap();
    assert!(!admin.is_signed_in().await);
    admin.sign_in("admin", "quiet harbour maple drum").await.expect(303);
}

#[tokio::test]
async fn a_second_server_on_one_data_folder_is_refused() {
    let install = Install::migrated().await;
    let first = install.serve().await;
    fails_with(install.run("serve").await, "another Pith server is using the data folder");
    first.kill().await;
    install.serve().await;
}
