//! Shlink's redirect rules. All of a rule's conditions must hold, and Pith's rules have one of each kind.

use std::mem::replace;

use axum::Json;
use domain::routing::{Conditions, Rule};
use serde::Deserialize;
use serde_json::{Value, json};
use service::links::{self, Change, ControlsEdit, Edit, Link, RuleText};
use service::{Error, Pith, Result, Time};

use super::problem::Reply;
use super::request::{Addressed, Body, Caller, read_time, write_time};

const SYSTEMS: [&str; 6] = ["android", "ios", "windows", "macos", "linux", "chromeos"];
/// What Shlink's `mobile` covers.
const MOBILE: [&str; 2] = ["mobile", "tablet"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TheirRule {
    long_url: String,
    conditions: Vec<TheirCondition>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TheirCondition {
    r#type: String,
    match_key: Option<String>,
    match_value: Option<String>,
}

pub async fn list(Addressed(_, link): Addressed) -> Json<Value> {
    Json(show(&link))
}

pub async fn set(Addressed(Caller { pith, actor }, link): Addressed, body: Body) -> Reply {
    if link.controls.rules.iter().any(|rule| their_conditions(&rule.when).is_none()) {
        let refusal =
            "This link has rules that Shlink’s API can’t show, and they would be lost. Edit them in Pith.";
        return Err(Error::invalid("rules", refusal).into());
    }
    let given: Vec<TheirRule> = body.get("redirectRules")?.unwrap_or_default();
    let controls = ControlsEdit { rules: Some(parse_all(&pith, given)?), ..ControlsEdit::default() };
    let change = Change::from(Edit { controls, ..Edit::default() });
    Ok(Json(show(&links::change(&pith.link_store, &actor, link.id, change).await?)))
}

fn show(link: &Link) -> Value {
    let shown = |(priority, rule): (u32, &Rule)| {
        let conditions = their_conditions(&rule.when)?;
        Some(json!({ "priority": priority, "longUrl": rule.destination.as_str(), "conditions": conditions }))
    };
    let rules: Vec<Value> = (1..).zip(&link.controls.rules).filter_map(shown).collect();
    json!({ "defaultLongUrl": link.destination.as_str(), "redirectRules": rules })
}

/// `None` if Shlink's form can't say exactly this.
fn their_conditions(when: &Conditions) -> Option<Vec<Value>> {
    let Conditions { devices, systems, countries, languages, query, days, hours, zone: _, from, until } =
        when;
    let has_a_choice = [systems, countries, languages].iter().any(|list| list.len() > 1);
    if has_a_choice || !days.is_empty() || hours.is_some() {
        return None;
    }
    let device = match devices.join(" ").as_str() {
        "" => None,
        "mobile tablet" => Some("mobile".to_owned()),
        "desktop" => Some("desktop".to_owned()),
        _ => return None,
    };
    let system = systems.first().map(|system| system.to_lowercase());
    if system.as_deref().is_some_and(|system| !SYSTEMS.contains(&system)) {
        return None;
    }
    let mut all = Vec::new();
    for (kind, value) in [
        ("device", device),
        ("device", system),
        ("language", languages.first().cloned()),
        ("geolocation-country-code", countries.first().cloned()),
        ("after-date", from.map(Time).map(write_time)),
        ("before-date", until.map(Time).map(write_time)),
    ] {
        all.extend(value.map(|value| json!({ "type": kind, "matchKey": null, "matchValue": value })));
    }
    if let Some(query) = query {
        let (key, value) = serde_html_form::from_str::<Vec<(String, String)>>(query).ok()?.pop()?;
        let (kind, value) = match (query.contains('='), value.is_empty()) {
            (false, _) => ("any-value-query-param", None),
            (true, true) => ("valueless-query-param", None),
            (true, false) => ("query-param", Some(value)),
        };
        all.push(json!({ "type": kind, "matchKey": key, "matchValue": value }));
    }
    Some(all)
}

fn parse_all(pith: &Pith, rules: Vec<TheirRule>) -> Result<Vec<Rule>> {
    let parse = |rule: TheirRule| -> Result<Rule> {
        let mut text = RuleText { url: rule.long_url, ..RuleText::default() };
        rule.conditions.iter().try_for_each(|condition| add(&mut text, condition))?;
        text.parse(&pith.store)
    };
    let numbered = |(n, rule): (u32, TheirRule)| {
        parse(rule).map_err(|error| error.within("rules", format!("Rule {n}: ")))
    };
    (1..).zip(rules).map(numbered).collect()
}

fn add(text: &mut RuleText, condition: &TheirCondition) -> Result<()> {
    let kind = condition.r#type.as_str();
    let key = filled("matchKey", condition.match_key.as_deref());
    let value = filled("matchValue", condition.match_value.as_deref());
    let fill = |list: &mut Vec<String>, names: &[&str]| {
        !replace(list, names.iter().copied().map(String::from).collect()).is_empty()
    };
    let was_set = match kind {
        "device" => match value? {
            "mobile" => fill(&mut text.devices, &MOBILE),
            "desktop" => fill(&mut text.devices, &["desktop"]),
            system if SYSTEMS.contains(&system) => fill(&mut text.systems, &[system]),
            _ => return Err(refusal(format!("A device is mobile, desktop, {}.", SYSTEMS.join(", ")))),
        },
        "language" => fill(&mut text.languages, &[value?]),
        "geolocation-country-code" => fill(&mut text.countries, &[value?]),
        "after-date" => text.from.replace(read_time("rules", value?)?).is_some(),
        "before-date" => text.until.replace(read_time("rules", value?)?).is_some(),
        "query-param" | "valueless-query-param" | "any-value-query-param" => {
            let pair = vec![(key?, if kind == "query-param" { value? } else { "" })];
            let mut query = serde_html_form::to_string(pair).map_err(refusal)?;
            if kind == "any-value-query-param" {
                query.pop();
            }
            !replace(&mut text.query, query).is_empty()
        }
        _ => return Err(refusal(format!("Pith has no condition of the type “{kind:.40}”."))),
    };
    if was_set { Err(refusal("A rule can have only one condition of each kind.")) } else { Ok(()) }
}

fn filled<'a>(name: &str, text: Option<&'a str>) -> Result<&'a str> {
    text.filter(|text| !text.trim().is_empty())
        .ok_or_else(|| refusal(format!("This condition needs a {name}.")))
}

fn refusal(detail: impl ToString) -> Error {
    Error::invalid("rules", detail)
}
