//! What MCP requires of a server over Streamable HTTP. The browser tests use the tools, with a real client.

use serde_json::{Value, json};

use crate::rig::{App, Client, Reply};

const PATH: &str = "/api/mcp";
const INVALID_PARAMS: i64 = -32_602;

async fn send(client: &Client, message: Value) -> Reply {
    let client = client.with("accept", "application/json, text/event-stream");
    client.with("content-type", "application/json").send("POST", PATH, message.to_string()).await
}

async fn ask(client: &Client, method: &str, params: Value) -> Reply {
    send(client, json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })).await
}

#[tokio::test]
async fn the_transport_answers_as_the_protocol_says() {
    let app = App::start().await;
    let ann = app.user("ann").await;
    let list = async |client: &Client| ask(client, "tools/list", json!({})).await;

    assert_eq!(list(&app.visitor).await.expect(401).header("www-authenticate"), "Bearer");
    for client in [&ann, &app.visitor] {
        for origin in ["https://other.example", "null"] {
            assert_eq!(list(&client.with("origin", origin)).await.problem(), "403 forbidden");
        }
    }
    list(&ann.with("origin", &ann.base)).await.expect(200).says("shorten_link");
    list(&ann.with("mcp-protocol-version", "1999-01-01")).await.expect(400);
    ann.get(PATH).await.expect(405);
    let notification = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
    assert_eq!(send(&ann, notification).await.expect(202).text, "");

    let second_page = ask(&ann, "tools/list", json!({ "cursor": "2" })).await.json();
    assert_eq!(second_page["error"]["code"], INVALID_PARAMS);
    let unknown_tool = ask(&ann, "tools/call", json!({ "name": "none" })).await.json();
    assert_eq!(unknown_tool["error"]["code"], INVALID_PARAMS);
    // A model can mend its arguments, so it is told in a result.
    let no_url = ask(&ann, "tools/call", json!({ "name": "shorten_link" })).await.json();
    assert_eq!(no_url["result"]["isError"], true);

    // This version has no handshake.
    let newest = ann.with("mcp-protocol-version", "2026-07-28").with("mcp-method", "tools/list");
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": { "name": "test", "version": "1" },
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let tools = ask(&newest, "tools/list", json!({ "_meta": meta })).await.expect(200).json();
    assert_eq!(tools["result"]["resultType"], "complete");
    assert!(tools["result"]["ttlMs"].is_number() && tools["result"]["cacheScope"].is_string(), "{tools}");
}
