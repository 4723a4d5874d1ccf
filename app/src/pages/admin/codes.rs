//! How codes are made, how full their space is, and how likely they are to collide.

use domain::code::{Alphabet, Lengths, Recipe, Strategy, odds};
use leptos::prelude::*;
use serde::Deserialize;
use service::links::{self, LengthUse};
use service::{Error, Result};

use super::tabs::tabs;
use crate::ui::{Field, Menu, Panel, count, grouped};
use crate::web::{Member, Parsed, Reply};

pub async fn page(member: Member) -> Reply {
    let lengths = links::code_space(&member.pith.store, &member.actor).await?;
    let recipe = member.pith.store.link_settings().codes.clone();
    let query: WorkOutOdds = member.query.read();
    let content = move || {
        view! {
            {tabs()}
            <p class="muted">{about(&recipe)}</p>
            <div class="lengths">
                {lengths.into_iter().map(|(length, used)| card(&recipe, length, used)).collect_view()}
            </div>
            <p class="note">
                "“Full” is also the chance that a guess finds a link, and that the next drawn code is taken. \
                 A collision only costs a retry: no two links ever share a code. The figures assume today’s \
                 strategy."
            </p>
            {calculator(recipe, query)}
        }
    };
    member.render("Codes", content).await
}

fn about(recipe: &Recipe) -> String {
    let how = match recipe.strategy {
        Strategy::Random => "drawn at random",
        Strategy::Hash => {
            "the MurmurHash3 of the destination, so anyone who knows the destination can work them out"
        }
        Strategy::HashChain => {
            "the MD5 of the destination, so anyone who knows the destination can work them out"
        }
        Strategy::SaltedHash => "the SHA-256 of a random salt and the destination",
        Strategy::Sequence if recipe.key.is_some() => "counted, and shuffled by a key",
        Strategy::Sequence => "counted, so anyone can find every link",
    };
    let Alphabet { no_look_alikes, .. } = recipe.alphabet;
    format!(
        "Codes are {how}. They use {} characters{}. The setting is PITH_CODES={}.{}",
        recipe.alphabet.digits().len(),
        if no_look_alikes { ", without the look-alikes" } else { "" },
        recipe.strategy.name(),
        recipe
            .class
            .map(|class| format!(" This node takes the numbers of class {class}."))
            .unwrap_or_default()
    )
}

fn card(recipe: &Recipe, length: u8, LengthUse { codes, collisions }: LengthUse) -> AnyView {
    let space = recipe.space(length);
    // A counter never meets itself.
    let drawn = if recipe.strategy == Strategy::Sequence { 0 } else { codes };
    let facts = [
        ("Codes made", grouped(codes as i64)),
        ("Possible", i64::try_from(space).map_or_else(|_| format!("{:.2e}", space as f64), grouped)),
        ("Full", chance(codes as f64 / space as f64)),
        ("Any collision", chance(odds::of_any_collision(drawn, space))),
        ("Retries expected", format!("{:.1}", odds::expected_collisions(drawn, space))),
        ("Retries seen", grouped(collisions as i64)),
    ];
    view! {
        <section class="card">
            <h2>{count(length, "character")}</h2>
            <dl>
                {facts.map(|(name, text)| view! {
                    <div>
                        <dt>{name}</dt>
                        <dd>{text}</dd>
                    </div>
                })}
            </dl>
        </section>
    }
    .into_any()
}

/// To four significant digits, and as odds where a percentage would be all zeros.
fn chance(chance: f64) -> String {
    match chance {
        0.0 => "0%".into(),
        ..1e-6 if chance > 1e-18 => format!("1 in {}", grouped(chance.recip().round() as i64)),
        ..1e-6 => format!("{chance:.1e}"),
        _ => format!("{:.*}%", (1.0 - chance.log10().floor()) as usize, chance.min(1.0) * 100.0),
    }
}

#[derive(Deserialize)]
struct WorkOutOdds {
    links: Parsed<Option<i64>>,
    length: String,
}

fn calculator(recipe: Recipe, query: WorkOutOdds) -> AnyView {
    let length = query.length.parse().ok().filter(|it| Lengths::ALLOWED.contains(it));
    let length = length.unwrap_or(recipe.lengths.shortest());
    let answer = |links: i64| -> Result<String> {
        let links = u64::try_from(links).map_err(|_| Error::invalid("links", "Type a whole number."))?;
        let odds = chance(odds::of_any_collision(links, recipe.space(length)));
        Ok(format!(
            "Among {} of {length} characters, the chance that any two collide is {odds}.",
            count(links, "drawn code")
        ))
    };
    let answer = query.links.get().transpose().map(|links| match links.and_then(answer) {
        Ok(text) => view! { <p class="good" role="status">{text}</p> },
        Err(refusal) => view! { <p class="bad" role="alert">{refusal.to_string()}</p> },
    });
    let typed = query.links.text().to_owned();
    let options = Lengths::ALLOWED.map(|it| (it.to_string(), count(it, "character"))).collect();
    view! {
        <Panel title="Work out the odds">
            <form class="pairs">
                <Field name="links" label="Links" value=typed placeholder="100,000" />
                <Menu name="length" label="Length" options value=length.to_string() />
                <button class="button">"Work it out"</button>
            </form>
            {answer}
        </Panel>
    }
    .into_any()
}
