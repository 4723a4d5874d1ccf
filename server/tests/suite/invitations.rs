use crate::rig::{App, PASSWORD};

#[tokio::test]
async fn a_second_invitation_does_not_let_a_removed_member_back_in() {
    for email in ["ana@example.com", ""] {
        let app = App::start().await;
        let owner = app.team("owner").await;
        let ana = app.user("ana").await;
        let first = owner.invite("editor", email).await;
        let second = owner.invite("editor", email).await;
        ana.form("/app/join", &[("token", &second)]).await.expect(303);
        owner.form("/app/workspace/members/2/remove", &[]).await.expect(303);
        ana.form("/app/join", &[("token", &first)]).await.expect(403);
        ana.form("/app/join", &[("token", &owner.invite("viewer", email).await)]).await.expect(303);
    }
}

#[tokio::test]
async fn one_that_cannot_work_says_why_and_can_be_sent_again() {
    let app = App::start().await;
    let owner = app.team("owner").await;
    let ana = app.teammate(&owner, "ana", "owner").await;
    let bo = app.user("bo").await;
    ana.invite("editor", "bo@example.com").await;
    owner.form("/app/workspace/members/2/role", &[("role", "editor")]).await.expect(303);
    let page = owner.get("/app/workspace").await.says("It no longer works");
    let token = owner.form_in(&page, "/again").send().await.token();
    bo.form("/app/join", &[("token", &token)]).await.expect(303);

    owner.invite("editor", "new@example.com").await;
    owner.get("/app/workspace").await.says("They have no account and can’t make one");
}

#[tokio::test]
async fn it_holds_from_signing_up_over_to_signing_in() {
    let app = App::start().await;
    let owner = app.team("owner").await;
    app.admin().await.form("/app/admin/sign-up", &[("mode", "open")]).await.expect(303);
    app.user("ana").await;
    let browser = app.browser();
    let mut page = format!("/app/join?token={}", owner.invite("editor", "").await);
    for next in ["/app/sign-up", "/app/sign-in"] {
        let query = browser.get(&page).await.between(&format!(r#"href="{next}"#), "\"");
        page = format!("{next}{}", query.replace("&amp;", "&"));
    }
    let form =
        browser.open(&page, "/sign-in").await.with("email", "ana@example.com").with("password", PASSWORD);
    let back = form.send().await.expect(303);
    browser.open(back.header("location"), "/join").await.send().await.expect(303);
    owner.get("/app/workspace").await.says("ana@example.com");
}
