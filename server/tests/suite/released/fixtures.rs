//! Files that each release wrote, by `scripts/freeze.sh`. They are never made again.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::rig::{App, Client, Install, PASSWORD, TestDatabase, eventually};

fn releases() -> Vec<PathBuf> {
    let entries = fs::read_dir(super::in_checkout("server/tests/released")).unwrap();
    let releases = Vec::from_iter(entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()));
    assert!(!releases.is_empty());
    releases
}

fn unzipped(path: PathBuf) -> Vec<u8> {
    let mut bytes = Vec::new();
    flate2::read::GzDecoder::new(fs::File::open(path).unwrap()).read_to_end(&mut bytes).unwrap();
    bytes
}

/// A later release may say more, and nothing less.
#[track_caller]
fn holds(now: &Value, then: &Value, place: &str) {
    match then {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, it)| holds(&now[name], it, &format!("{place}.{name}")))
        }
        Value::Array(items) => {
            assert_eq!(now.as_array().map(Vec::len), Some(items.len()), "{place}");
            items.iter().enumerate().for_each(|(at, it)| holds(&now[at], it, &format!("{place}[{at}]")));
        }
        _ => assert_eq!(now, then, "{place}"),
    }
}

pub fn answers(release: &Path) -> Value {
    serde_json::from_slice(&fs::read(release.join("answers.json")).unwrap()).unwrap()
}

/// The release's journal holds one more click on `/late`.
pub fn add_journal(install: &Install, release: &Path) {
    let journal = install.database.data_dir().join("journal");
    fs::create_dir_all(&journal).unwrap();
    for entry in fs::read_dir(release.join("journal")).unwrap().flatten() {
        fs::copy(entry.path(), journal.join(entry.file_name())).unwrap();
    }
}

/// Serves a release's database, which has its journal beside it.
pub async fn is_whole(mut install: Install, release: &Path) {
    let is_first_release = release.ends_with("0.1.0");
    if !is_first_release {
        // No setting keeps these for longer.
        let now = jiff::Timestamp::now().as_millisecond();
        install.database.execute(&format!("UPDATE bulk_change SET created_at = {now}")).await;
        install.database.execute(&format!("UPDATE unknown_address SET last_at = {now}")).await;
    }
    install.set("PITH_VISIT_DAYS", 36_500).set("PITH_HISTORY_DAYS", 36_500);
    let server = install.set("PITH_BASE_URL", "http://pith.example").serve().await;
    let answers = answers(release);
    let admin = Client::new(&server.visitor.base).with_key(answers["key"].as_str().unwrap());
    for (path, then) in answers["api"].as_object().unwrap() {
        holds(&admin.read(path).await, then, path);
    }
    eventually(json!(1), async || admin.read("/links?q=late").await["items"][0]["clicks"].take()).await;
    admin.sign_in("admin", PASSWORD).await.expect(303);

    admin.get("/app/admin/audit").await.says("bad.example");
    assert_eq!(
        [admin.follow("/aB").await, admin.follow("/Ab").await],
        ["https://a.example/1", "https://a.example/2"]
    );
    admin.form("/shut", &[("password", "sesame")]).await.expect(303);
    admin.link("newer", "https://a.example/newer").await;
    if !is_first_release {
        has_what_0_2_added(&admin, &server.visitor, &answers).await;
    }

    // These would differ if a released migration had been edited.
    let fresh = Install::empty().await;
    fresh.run("migrate").await.unwrap();
    assert_eq!(schema_of(&install.database).await, schema_of(&fresh.database).await);
}

async fn has_what_0_2_added(admin: &Client, visitor: &Client, answers: &Value) {
    let secret = |name: &str| answers[name].as_str().unwrap().to_owned();
    let orphans = visitor.with("x-api-key", secret("key")).get("/rest/v3/visits/orphan").await.expect(200);
    holds(&orphans.json(), &answers["orphans"], "orphans");
    let misprints = json!([{ "address": "slae", "visits": 1 }]);
    holds(&admin.read("/unknown-addresses").await["items"], &misprints, "misprints");
    // Its click id is read only with the key that signed it. A repeat is answered however old the click is.
    admin.api("POST", "/conversions", answers["conversion"].clone()).await.expect(200);

    for (path, expected) in [
        ("/wiki/Team", "https://a.example/w/Team"),
        ("/moved?ref=poster", "https://a.example/moved?ref=poster"),
        ("/moved/qr-code", "200"),
        ("/ticket", "200"),
        ("/junk", "410"),
    ] {
        assert_eq!(visitor.follow(path).await, expected, "{path}");
    }
    assert_eq!(visitor.press("/ticket").await.header("location"), "https://a.example/ticket");
    assert_eq!(admin.follow("/hr").await, "https://a.example/hr");
    assert!(visitor.follow("/hr").await.starts_with("http://pith.example/app/"));
    visitor.with("host", "go.example").get("/.well-known/assetlinks.json").await.says("example.app");
    visitor.get(&format!("/app/shared?token={}", secret("share"))).await.expect(200);
    admin.get("/app/admin/reports").await.says("It asks for my PIN");
    let terms = json!({ "links_for_members": true, "editors_change_own": true });
    holds(&visitor.with_key(&secret("team_key")).read("/workspace").await, &terms, "terms");
}

pub async fn schema_of(database: &TestDatabase) -> Vec<String> {
    let query = match database.url.starts_with("sqlite") {
        true => "SELECT sql FROM sqlite_schema WHERE sql IS NOT NULL ORDER BY name",
        false => {
            "SELECT indexdef FROM pg_indexes WHERE schemaname = 'public' UNION
             SELECT concat_ws(' ', table_name, column_name, data_type, is_nullable, column_default)
             FROM information_schema.columns WHERE table_schema = 'public' ORDER BY 1"
        }
    };
    database.column(query).await
}

/// The release's database, of the kind that the tests are running on.
pub async fn opened(release: &Path) -> Install {
    let install = Install::empty().await;
    if crate::rig::postgres_server().is_some() {
        let dump = String::from_utf8(unzipped(release.join("postgres.sql.gz"))).unwrap();
        install.database.execute(&dump).await;
    } else {
        fs::create_dir_all(install.database.data_dir()).unwrap();
        install.file("data/pith.db", unzipped(release.join("sqlite.db.gz")));
    }
    install
}

#[tokio::test]
async fn databases_open_whole() {
    for release in releases() {
        let install = opened(&release).await;
        add_journal(&install, &release);
        is_whole(install, &release).await;
    }
}

#[tokio::test]
async fn the_first_releases_waiting_upload_and_imported_rows_are_taken_up() {
    let release = super::in_checkout("server/tests/released/0.1.0");
    let install = opened(&release).await;
    let file = hex::encode("url\nhttps://a.example/1\nhttps://a.example/fresh");
    let is_sqlite = install.database.url.starts_with("sqlite");
    let bytes = if is_sqlite { format!("x'{file}'") } else { format!("decode('{file}', 'hex')") };
    let link = "FROM url WHERE destination = 'https://a.example/1'";
    let now = jiff::Timestamp::now().as_millisecond();
    let stored = format!(
        "INSERT INTO import
         SELECT 77, workspace_id, account_id, 'Left', 'waiting', '{{}}', '', '{{}}', {now} {link};
         INSERT INTO import_part VALUES (77, false, 0, {bytes});
         INSERT INTO imported_row SELECT workspace_id, 5, 2, id {link}"
    );
    install.database.execute(&stored).await;
    let server = install.serve().await;
    let admin = Client::new(&server.visitor.base);
    admin.sign_in("admin", PASSWORD).await.expect(303);
    let preview = async || admin.get("/app/imports/77").await.text;
    eventually(true, async || preview().await.contains("would be 1 imported, 1 already here")).await;
}

#[tokio::test]
async fn backups_restore_whole() {
    for release in releases() {
        let install = Install::empty().await;
        let backup = install.file("backup", fs::read(release.join("pith.backup")).unwrap());
        install.run(&format!("restore {backup}")).await.unwrap();
        add_journal(&install, &release);
        is_whole(install, &release).await;
    }
}

#[tokio::test]
async fn exports_import_whole() {
    for (release, name) in releases().iter().flat_map(|it| [(it, "export.csv"), (it, "export.json")]) {
        let app =
            App::with(|settings| settings.links.base_url = "http://pith.example".parse().unwrap()).await;
        let admin = app.admin().await;
        admin.api("POST", "/domains", json!({ "host": "go.example" })).await.expect(201);
        admin.import(fs::read(release.join(name)).unwrap(), &[]).await;
        let then: Value = serde_json::from_slice(&fs::read(release.join("export.json")).unwrap()).unwrap();
        holds(&admin.read("/export?format=json").await["links"], &then["links"], name);
    }
}
