use std::io::Cursor;

use crate::rig::App;

/// The image's width, the text that it holds, and its error correction as the format spells it.
fn scan(png: &[u8]) -> (usize, String, u16) {
    let mut decoder = png::Decoder::new(Cursor::new(png));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let side = reader.next_frame(&mut pixels).unwrap().width as usize;
    let mut image = rqrr::PreparedImage::prepare_from_greyscale(side, side, |x, y| pixels[y * side + x]);
    let (about, text) = image.detect_grids()[0].decode().unwrap();
    (side, text, about.ecc_level)
}

#[tokio::test]
async fn a_code_holds_the_short_link_at_the_size_and_correction_asked_for() {
    let app = App::start().await;
    let ana = app.user("ana").await;
    let link = ana.link("봄", "https://a.example/").await;
    let text = format!("{}/%EB%B4%84?qr=1", ana.base);
    for (query, size, level) in
        [("", 512, 0), ("format=png&size=300&ecc=l", 300, 1), ("size=333&ecc=H", 333, 2)]
    {
        let image = ana.get(&format!("/api/v1{link}/qr?{query}")).await.expect(200);
        assert_eq!(
            (image.header("content-type"), scan(&image.bytes)),
            ("image/png", (size, text.clone(), level))
        );
    }
    let svg =
        ana.get(&format!("/api/v1{link}/qr?format=svg&size=200")).await.says(r#"width="200" height="200""#);
    assert_eq!(svg.header("content-type"), "image/svg+xml");
    for query in ["size=63", "size=4097", "ecc=X", "format=gif"] {
        let field = query.split('=').next().unwrap();
        assert_eq!(
            ana.get(&format!("/api/v1{link}/qr?{query}")).await.problem(),
            format!("422 invalid_request {field}")
        );
    }
}

#[tokio::test]
async fn the_page_warns_only_when_a_phone_could_not_follow_the_code() {
    for (base, is_warned) in
        [("http://localhost:3000", true), ("http://[::1]", true), ("http://go.example", false)]
    {
        let app = App::with(|it| it.links.base_url = base.parse().unwrap()).await;
        let ana = app.user("ana").await;
        let link = ana.link("sale", "https://a.example/").await;
        assert_eq!(
            ana.get(&format!("/app{link}")).await.text.contains("A phone can’t open"),
            is_warned,
            "{base}"
        );
    }
}
