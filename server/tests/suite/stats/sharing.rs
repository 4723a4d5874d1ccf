use serde_json::json;

use super::{recorded, tagged};
use crate::rig::App;

#[tokio::test]
async fn a_public_address_shows_one_subjects_figures_until_it_is_revoked() {
    let app = App::start().await;
    let (ana, stranger) = (app.user("ana").await, app.browser());
    let (sale, private) = (tagged(&ana, "sale", &["Print"]).await, tagged(&ana, "private", &[]).await);
    for alias in ["sale", "private"] {
        app.visitor.with("referer", format!("https://from-{alias}.example/")).get(&format!("/{alias}")).await;
    }
    recorded(&ana, 2).await;

    for forms in [format!("/app{sale}"), "/app/stats".into()] {
        let share =
            async || ana.form(&format!("{forms}/share"), &[("value", "print")]).await.expect(200).token();
        let (replaced, token) = (share().await, share().await);
        let get = async |path: &str, query: &str| {
            stranger.get(&format!("/app/shared{path}?token={token}&{query}")).await
        };
        stranger.get(&format!("/app/shared?token={replaced}")).await.expect(404);

        for query in ["", "browser=Firefox", "tag=", "alias=private"] {
            let page = get("", query).await.expect(200);
            assert_eq!(page.text.contains("from-sale"), !query.contains("private"));
            assert!(
                ["from-private", "Recent visits", "ana@"].iter().all(|secret| !page.text.contains(secret))
            );
            assert_eq!(page.header("set-cookie"), "");
        }
        get("", &format!("link={}", &private["/links/".len()..])).await.expect(404);
        get("/csv", "table=visits").await.expect(403);
        assert!(!get("/csv", "table=links").await.says("/sale").text.contains("private"));

        ana.get("/app/stats").await.says("Revoke");
        ana.form(&format!("{forms}/unshare"), &[("value", "PRINT")]).await.expect(303);
        get("", "").await.expect(404);
        get("/csv", "").await.expect(404);
    }
    ana.form("/app/stats/share", &[("value", " ")]).await.expect(404);
}

#[tokio::test]
async fn a_public_address_stops_with_its_link_or_its_owner() {
    let app = App::start().await;
    let (ana, admin) = (app.user("ana").await, app.admin().await);
    let sale = tagged(&ana, "sale", &["print"]).await;
    let of_link = ana.form(&format!("/app{sale}/share"), &[]).await.token();
    let of_tag = ana.form("/app/stats/share", &[("value", "print")]).await.token();
    let status = async |token: &str| app.visitor.get(&format!("/app/shared?token={token}")).await.status;

    ana.delete(&sale).await;
    assert_eq!(status(&of_link).await, 404);
    assert_eq!(status(&format!("{of_tag}&link={}", &sale["/links/".len()..])).await, 404);
    assert!(
        !app.visitor.get(&format!("/app/shared?token={of_tag}")).await.expect(200).text.contains(">sale<")
    );
    ana.api("POST", &format!("{sale}/restore"), json!(null)).await;
    assert_eq!([status(&of_link).await, status(&of_tag).await], [200; 2]);
    admin.form("/app/admin/users/1", &[("value", "ban")]).await.expect(303);
    assert_eq!([status(&of_link).await, status(&of_tag).await], [404; 2]);
}
