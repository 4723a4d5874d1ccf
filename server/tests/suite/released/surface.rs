//! Every name that a program can rely on, a line each.

use std::collections::BTreeSet;

use clap::{Command, CommandFactory};
use serde_json::Value;

use crate::rig::App;

const SNAPSHOT: &str = "server/tests/released/surface.txt";

fn commands(path: &str, command: &Command, lines: &mut BTreeSet<String>) {
    let path = format!("{path} {}", command.get_name());
    for argument in command.get_arguments() {
        let name =
            argument.get_long().map_or_else(|| format!("#{}", argument.get_id()), |long| format!("--{long}"));
        lines.insert(format!("{path} {name}"));
        lines.extend(argument.get_env().map(|variable| format!("variable {}", variable.display())));
        if argument.get_action().takes_values() {
            lines.extend(
                argument
                    .get_possible_values()
                    .iter()
                    .map(|value| format!("{path} {name} {}", value.get_name())),
            );
        }
    }
    command.get_subcommands().for_each(|inner| commands(&path, inner, lines));
    lines.insert(path);
}

/// The fields of a schema, with their types.
fn fields(path: &str, schema: &Value, lines: &mut BTreeSet<String>) {
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        fields(&format!("{path}.{name}"), field, lines);
    }
    let parts = ["allOf", "oneOf"].into_iter().filter_map(|kind| schema[kind].as_array()).flatten();
    parts.chain(schema.get("items")).for_each(|part| fields(path, part, lines));
    let kinds = schema["type"].as_array().into_iter().flatten().chain([&schema["type"], &schema["$ref"]]);
    lines.extend(kinds.filter_map(|kind| Some(format!("{path}: {}", kind.as_str()?.rsplit('/').next()?))));
}

fn api(document: &Value, lines: &mut BTreeSet<String>) {
    let entries = |object: &Value| object.as_object().cloned().into_iter().flatten();
    for (path, methods) in entries(&document["paths"]) {
        for (method, operation) in entries(&methods) {
            let route = format!("api {} {path}", method.to_uppercase());
            let parameters = operation["parameters"].as_array().into_iter().flatten();
            lines.extend(
                parameters
                    .filter(|it| it["in"] == "query")
                    .map(|it| format!("{route} ?{}", it["name"].as_str().unwrap())),
            );
            let bodies =
                entries(&operation["responses"]).chain([("takes".into(), operation["requestBody"].clone())]);
            for (status, body) in
                bodies.filter(|(status, body)| !body.is_null() && !status.starts_with(['4', '5']))
            {
                lines.insert(format!("{route} {status}"));
                entries(&body["content"])
                    .for_each(|(_, it)| fields(&format!("{route} {status}"), &it["schema"], lines));
            }
        }
    }
    let schemas = &document["components"]["schemas"];
    entries(schemas).for_each(|(name, schema)| fields(&format!("json {name}"), &schema, lines));
    let codes = schemas["Problem"]["properties"]["code"]["description"].as_str().unwrap();
    lines.extend(codes.split('`').skip(1).step_by(2).map(|code| format!("error {code}")));
}

#[tokio::test]
async fn nothing_is_taken_from_the_api_or_the_command_line() {
    let mut now = BTreeSet::new();
    commands("command", &pith::Cli::command(), &mut now);
    api(&App::start().await.visitor.read("/openapi.json").await, &mut now);
    let snapshot = std::fs::read_to_string(super::in_checkout(SNAPSHOT)).unwrap();
    assert_eq!(
        Vec::from_iter(snapshot.lines().filter(|line| !now.contains(*line))),
        [""; 0],
        "these were removed"
    );
    super::is_current(SNAPSHOT, &String::from_iter(now.into_iter().map(|line| line + "\n")));
}
