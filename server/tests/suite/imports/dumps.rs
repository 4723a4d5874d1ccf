//! YOURLS's database, as the usual tools write it.

use std::io::Write;

use serde_json::json;

use super::summary;
use crate::rig::App;

const MYSQLDUMP: &str = r"-- MySQL dump 10.13
/*!40101 SET NAMES utf8mb4 */;
DROP TABLE IF EXISTS `yourls_log`;
CREATE TABLE `yourls_log` (
  `click_id` int NOT NULL AUTO_INCREMENT,
  `click_time` datetime NOT NULL,
  `shorturl` varchar(100) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL,
  `referrer` varchar(200) NOT NULL,
  `user_agent` varchar(255) NOT NULL,
  `ip_address` varchar(41) NOT NULL,
  `country_code` char(2) NOT NULL,
  PRIMARY KEY (`click_id`),
  KEY `shorturl` (`shorturl`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4;
LOCK TABLES `yourls_log` WRITE;
INSERT INTO `yourls_log` VALUES (1,'2024-03-06 10:00:00','sale','direct','$','192.0.2.1','SE'),
(2,'2024-03-06 11:00:00','gone','direct','$','192.0.2.1','SE');
UNLOCK TABLES;
INSERT INTO `yourls_options` VALUES (1,'active_plugins','a:0:{}');
INSERT INTO `yourls_url` VALUES ('sale','https://a.example/?a=1;b','It\'s on;','2024-03-05 14:30:00','::1',3);
-- Dump completed";

const PHPMYADMIN: &str = "-- phpMyAdmin SQL Dump
SET SQL_MODE = \"NO_AUTO_VALUE_ON_ZERO\";
START TRANSACTION;
INSERT INTO <go_url> (<keyword>, <url>, <title>, <timestamp>, <ip>, <clicks>) VALUES
('sale', 'https://a.example/?a=1;b', 'It''s on;', '2024-03-05 14:30:00', '::1', 3);
INSERT INTO <go_log> (<click_id>, <click_time>, <shorturl>, <referrer>, <user_agent>, <country_code>) VALUES
(1, '2024-03-06 10:00:00', 'sale', 'direct', '$', 'SE');
ALTER TABLE <go_url> ADD PRIMARY KEY (<keyword>);
COMMIT;";

#[tokio::test]
async fn links_and_clicks_come_from_any_kind_of_dump() {
    let browser = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0";
    let table = |name, row| json!({ "type": "table", "name": name, "database": "yourls", "data": [row] });
    let as_json = json!([
        { "type": "header", "version": "5.2.1", "comment": "Export to JSON plugin for PHPMyAdmin" },
        { "type": "database", "name": "yourls" },
        table("yourls_log", json!({
            "click_id": "1", "click_time": "2024-03-06 10:00:00", "shorturl": "sale", "user_agent": "$",
        })),
        table("yourls_options", json!({ "option_id": "1", "option_name": "version", "option_value": "1.9" })),
        table("yourls_url", json!({
            "keyword": "sale", "url": "https://a.example/?a=1;b", "title": "It's on;",
            "timestamp": "2024-03-05 14:30:00", "ip": "::1", "clicks": "3",
        })),
    ]);
    let quoted = |open, close| PHPMYADMIN.replace('<', open).replace('>', close);
    let texts = [
        MYSQLDUMP.into(),
        MYSQLDUMP.replace('\n', "\r"),
        quoted("`", "`"),
        quoted("\"", "\""),
        quoted("[", "]"),
        quoted("", ""),
        as_json.to_string(),
    ];
    let mut files = Vec::from(texts.map(|text| text.replace('$', browser).into_bytes()));
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(&files[0]).unwrap();
    files.push(gzip.finish().unwrap());
    for (n, file) in files.into_iter().enumerate() {
        let app = App::start().await;
        let user = app.user("ada").await;
        let page = user.preview(file).await;
        user.get(&page).await.says("would be 1 imported, 1 past click added.");
        user.accept(&page, &[]).await;
        user.get(&page).await.says("1 imported, 1 past click added.");
        assert_eq!(
            summary(&user).await,
            ["sale|https://a.example/?a=1;b|It's on;||3|2024-03-05T14:30:00"],
            "{n}"
        );
        assert_eq!(user.links().await[0]["imported_clicks"], 2, "{n}");
    }
}

#[tokio::test]
async fn the_zone_that_a_dump_sets_is_that_of_its_links_and_not_of_its_clicks() {
    let app = App::start().await;
    let user = app.user("ada").await;
    let link = |set: &str, keyword: &str| {
        let row = format!("'{keyword}','https://a.example/','','2024-03-05 14:30:00','::1',0");
        format!("{set};\nINSERT INTO yourls_url VALUES ({row});\n")
    };
    let browser = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0";
    let dump = [
        link("/*!40103 SET TIME_ZONE='+00:00' */;\n/*!40103 SET @OLD_TIME_ZONE=@@TIME_ZONE */", "a"),
        format!("INSERT INTO yourls_log VALUES (1,'2024-03-07 03:00:00','a','','{browser}','::1','SE');\n"),
        link("SET time_zone = \"-02:00\"", "b"),
        link("/*!40103 SET TIME_ZONE=@OLD_TIME_ZONE */", "c"),
    ];
    user.import(dump.concat(), &[("zone", "Asia/Tokyo")]).await;
    let expected = [("c", "05"), ("a", "14"), ("b", "16")]
        .map(|(keyword, hour)| json!([keyword, format!("2024-03-05T{hour}:30:00.000Z")]));
    let links = user.links().await;
    assert_eq!(Vec::from_iter(links.iter().map(|it| json!([it["aliases"][0], it["created_at"]]))), expected);
    let id = links[1]["id"].as_str().unwrap();
    let stats = user.read(&format!("/links/{id}/stats?from=2024-03-06&to=2024-03-08&interval=day")).await;
    assert_eq!(stats["series"][0]["clicks"], 1, "{stats}");
}

#[tokio::test]
async fn a_refused_links_clicks_go_to_no_other_link_at_its_address() {
    let app = App::start().await;
    let user = app.user("ada").await;
    user.link("sale", "b.example").await;
    let report = user.import(MYSQLDUMP, &[]).await;
    assert_eq!(super::outcomes(&report), ["refused", "skipped", "skipped"]);
    assert_eq!(user.links().await[0]["clicks"], 0);
}
