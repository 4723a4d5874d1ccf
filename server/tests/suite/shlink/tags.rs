use serde_json::{Value, json};

use super::{call, make, problem, read, start};

#[tokio::test]
async fn tags_are_counted_renamed_and_removed() {
    let (_app, ann) = start().await;
    for (slug, tags) in
        [("cherry", json!(["red", "small"])), ("apple", json!(["red"])), ("plum", json!(["blue"]))]
    {
        make(&ann, slug, json!({ "tags": tags })).await;
    }
    call(&ann, "DELETE", "/short-urls/plum", Value::Null).await.expect(204);
    assert_eq!(read(&ann, "/tags").await["tags"]["data"], json!(["red", "small"]));
    assert_eq!(read(&ann, "/tags?searchTerm=MAL").await["tags"]["data"], json!(["small"]));
    let most = read(&ann, "/tags/stats?orderBy=shortUrlsCount-DESC&itemsPerPage=1").await;
    assert_eq!(most["tags"]["data"][0]["shortUrlsCount"], 2);
    assert_eq!(most["tags"]["pagination"]["totalItems"], 2);

    for (old, new, expected) in [
        ("red", "small", "409 tag-conflict"),
        ("blue", "navy", "404 tag-not-found"),
        ("red", "a,b", "400 invalid-data newName"),
    ] {
        assert_eq!(
            problem(call(&ann, "PUT", "/tags", json!({ "oldName": old, "newName": new })).await),
            expected
        );
    }
    call(&ann, "PUT", "/tags", json!({ "oldName": "red", "newName": "Red" })).await.expect(204);
    assert_eq!(read(&ann, "/short-urls/cherry").await["tags"], json!(["Red", "small"]));
    call(&ann, "DELETE", "/tags?tags[]=red&tags[]=unknown", Value::Null).await.expect(204);
    assert_eq!(read(&ann, "/tags").await["tags"]["data"], json!(["small"]));
}
