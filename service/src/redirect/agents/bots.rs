//! Tells programs from people.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use super::lines;

/// What each pattern may keep to go faster.
const MOST_CACHE_BYTES: usize = 1 << 20;

struct Rules {
    harmless: Regex,
    plain: Regex,
    /// The few that look ahead or behind, which only a slower engine can. Each has a quick form that doesn't,
    /// and so matches at least as much.
    others: Vec<(Regex, fancy_regex::Regex)>,
}

static RULES: LazyLock<Rules> = LazyLock::new(|| {
    const TESTED: &str = "the rules are tested";
    let any_of = |patterns: Vec<&str>| {
        RegexBuilder::new(&patterns.join("|")).unicode(false).dfa_size_limit(MOST_CACHE_BYTES).build()
    };
    let looking_around = Regex::new(r"\(\?<?[=!](?:[^()]|\([^()]*\))*\)").expect(TESTED);
    let both_forms = |pattern: &str| {
        let quick = looking_around.replace_all(pattern.as_bytes(), b"");
        (any_of(vec![&String::from_utf8_lossy(&quick)]).expect(TESTED), pattern.parse().expect(TESTED))
    };
    let all = lines(include_str!("rules/bots.txt")).chain(lines(include_str!("rules/more-bots.txt")));
    let (others, plain): (Vec<_>, _) = all.partition(|pattern| looking_around.is_match(pattern.as_bytes()));
    Rules {
        harmless: any_of(lines(include_str!("rules/harmless.txt")).collect()).expect(TESTED),
        plain: any_of(plain).expect(TESTED),
        others: others.into_iter().map(both_forms).collect(),
    }
});

/// `agent` is in lower case. Every browser sends one, so a request with none is a program's.
pub(super) fn is_bot(agent: &str) -> bool {
    // What stands in its place matches no rule, even alone.
    let rest = RULES.harmless.replace_all(agent.as_bytes(), b"[x]");
    let fits = |(quick, exact): &(Regex, fancy_regex::Regex)| {
        quick.is_match(&rest) && exact.is_match(&String::from_utf8_lossy(&rest)).unwrap_or(false)
    };
    agent.trim().is_empty() || RULES.plain.is_match(&rest) || RULES.others.iter().any(fits)
}
