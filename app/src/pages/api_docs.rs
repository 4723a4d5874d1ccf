//! The API's reference page, drawn from its OpenAPI document.

use axum::response::Response;
use leptos::prelude::*;
use serde_json::Value;

use crate::paths;
use crate::ui::{Logo, standalone};
use crate::web::Assets;

pub fn page(assets: Assets, document: &Value) -> Response {
    let operations: Vec<_> = entries(&document["paths"])
        .flat_map(|(path, methods)| {
            entries(methods).map(move |(method, operation)| (path, method, operation))
        })
        .collect();
    let group = |tag: &Value| {
        let own = operations.iter().filter(|(.., operation)| operation["tags"][0] == tag["name"]);
        view! {
            <h2>{text(&tag["name"])}</h2>
            <div class="card rows">
                {own.map(|(path, method, it)| operation(path, method, it)).collect_view()}
            </div>
        }
    };
    let shapes = entries(&document["components"]["schemas"]).map(|(name, it)| shape(name, it, document));
    let content = view! {
        <header class="top">
            <Logo />
            <nav aria-label="Main">
                <a href=paths::KEYS>"API keys"</a>
                <a href=paths::API_OPENAPI>"OpenAPI"</a>
            </nav>
        </header>
        <main class="stack reference">
            <h1>{text(&document["info"]["title"])}</h1>
            {text(&document["info"]["description"]).split("\n\n").map(|paragraph| view! {
                <p>{prose(paragraph)}</p>
            }).collect_view()}
            {items(&document["tags"]).map(group).collect_view()}
            <h2>"Messages to a webhook"</h2>
            <div class="card rows">
                {entries(&document["webhooks"]).map(|(name, it)| message(name, &it["post"])).collect_view()}
            </div>
            <h2>"Shapes"</h2>
            {shapes.collect_view()}
        </main>
    };
    standalone(assets, "API reference", content.into_any())
}

fn operation(path: &str, method: &str, operation: &Value) -> AnyView {
    let parameters = items(&operation["parameters"])
        .map(|it| term(text(&it["name"]), &it["schema"], it["required"] == true, &it["description"]));
    let body = entries(&operation["requestBody"]["content"])
        .map(|(_, it)| term("body".into(), &it["schema"], true, &Value::Null));
    let responses = entries(&operation["responses"]).map(|(status, it)| {
        let schema = entries(&it["content"]).next().map_or(&Value::Null, |(_, content)| &content["schema"]);
        term(format!("→ {status}"), schema, false, &it["description"])
    });
    view! {
        <details>
            <summary>
                <span class="badge">{method.to_uppercase()}</span>
                <code>{path.to_owned()}</code>
                <span class="muted">{text(&operation["summary"])}</span>
            </summary>
            <p>{prose(&text(&operation["description"]))}</p>
            <dl>{parameters.chain(body).chain(responses).collect_view()}</dl>
        </details>
    }
    .into_any()
}

/// A shape can be made of others, which it holds or refers to.
fn fields(schema: &Value, document: &Value) -> Vec<AnyView> {
    let schema = schema["$ref"].as_str().and_then(|path| document.pointer(&path[1..])).unwrap_or(schema);
    let is_required = |field: &str| items(&schema["required"]).any(|required| required == field);
    let own = entries(&schema["properties"])
        .map(|(field, it)| term(field.clone(), it, is_required(field), &it["description"]));
    own.chain(items(&schema["allOf"]).flat_map(|part| fields(part, document))).collect()
}

fn shape(name: &str, schema: &Value, document: &Value) -> AnyView {
    view! {
        <section class="card" id=name.to_owned()>
            <h3>{name.to_owned()}</h3>
            <p class="muted">{prose(&text(&schema["description"]))}</p>
            <dl>{fields(schema, document)}</dl>
            {example(schema)}
        </section>
    }
    .into_any()
}

fn first_example(of: &Value) -> Option<&Value> {
    items(&of["examples"]).chain([&of["example"]]).find(|it| !it.is_null())
}

fn example(of: &Value) -> Option<AnyView> {
    let example = first_example(of)?;
    Some(view! { <pre tabindex="0"><code>{format!("{example:#}")}</code></pre> }.into_any())
}

fn message(name: &str, post: &Value) -> AnyView {
    view! {
        <details>
            <summary>
                <code>{name.to_owned()}</code>
                <span class="muted">{text(&post["summary"])}</span>
            </summary>
            {example(&post["requestBody"]["content"]["application/json"])}
        </details>
    }
    .into_any()
}

fn term(name: String, schema: &Value, is_required: bool, description: &Value) -> AnyView {
    let example = first_example(schema).map(|it| it.as_str().map_or_else(|| it.to_string(), String::from));
    view! {
        <dt>
            <code>{name}</code> " "
            <span class="muted">{type_of(schema)} {is_required.then_some(", required")}</span>
        </dt>
        <dd>{prose(&text(description))} {example.map(|it| view! { " For example: " <code>{it}</code> })}</dd>
    }
    .into_any()
}

fn type_of(schema: &Value) -> AnyView {
    if let Some(name) = schema["$ref"].as_str().and_then(|path| path.rsplit('/').next()) {
        view! { <a href=format!("#{name}")>{name.to_owned()}</a> }.into_any()
    } else if let Some(inner) = items(&schema["oneOf"]).find(|it| it["type"] != "null") {
        type_of(inner)
    } else if schema["items"].is_object() {
        view! { "list of " {type_of(&schema["items"])} }.into_any()
    } else {
        items(&schema["type"]).next().map_or_else(|| text(&schema["type"]), text).into_any()
    }
}

/// The only Markdown in the descriptions is `code`.
fn prose(text: &str) -> Vec<AnyView> {
    let part = |(at, part): (usize, &str)| match at % 2 {
        0 => part.to_owned().into_any(),
        _ => view! { <code>{part.to_owned()}</code> }.into_any(),
    };
    text.split('`').enumerate().map(part).collect()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}
